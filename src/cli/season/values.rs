//! The words by which flags name the library's choices.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::meeting::{Grid, QualifyingMode, Scoring};

impl ValueEnum for Grid {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Entry, Self::Random]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Entry => word("entry", "In the order in which the drivers are given"),
            Self::Random => word("random", "Drawn from the seed"),
        })
    }
}

impl ValueEnum for QualifyingMode {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::BestLap, Self::Average]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::BestLap => word("best-lap", "The fastest lap (RARS's mode 1)").alias("1"),
            Self::Average => {
                word("average", "The average speed of a full run (RARS's mode 2)").alias("2")
            }
        })
    }
}

impl ValueEnum for Scoring {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Indycar, Self::F1, Self::Btcc, Self::Nascar]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let help = match self {
            Self::Indycar => "20 16 14 12 10 8 6 5 4 3 2 1; 1 for pole, 1 for most laps led",
            Self::F1 => "10 6 4 3 2 1",
            Self::Btcc => "15 12 10 8 6 5 4 3 2 1; 1 for pole",
            Self::Nascar => "175 down to 31; 5 for leading a lap, 5 more for most",
            Self::Table(_) => return None,
        };
        Some(word(self.name(), help))
    }
}

fn word(name: &'static str, help: &'static str) -> PossibleValue {
    PossibleValue::new(name).help(help)
}
