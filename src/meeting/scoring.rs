//! Systems of points.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CarResult, RaceResult};

/// A system of points.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// 20 16 14 12 10 8 6 5 4 3 2 1; 1 for pole, 1 for most laps led
    #[default]
    Indycar,
    /// 10 6 4 3 2 1
    F1,
    /// 15 12 10 8 6 5 4 3 2 1; 1 for pole
    Btcc,
    /// 175 down to 31; 5 for leading a lap, 5 more for most
    Nascar,
    /// These points by place, and no bonus
    #[serde(untagged)]
    Table(Vec<u32>),
}

impl Scoring {
    /// The system's name in files and in text.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Indycar => "indycar",
            Self::F1 => "f1",
            Self::Btcc => "btcc",
            Self::Nascar => "nascar",
            Self::Table(_) => "custom",
        }
    }

    /// Each car's points, in finishing order. `pole` is the entry that qualified fastest.
    pub fn points(&self, race: &RaceResult, pole: Option<usize>) -> Vec<u32> {
        let most_led = race.cars.iter().map(|car| car.laps_led).max();
        let (for_pole, for_leading, for_leading_most) = match self {
            Self::Indycar => (1, 0, 1),
            Self::F1 | Self::Table(_) => (0, 0, 0),
            Self::Btcc => (1, 0, 0),
            Self::Nascar => (0, 5, 5),
        };
        let points = |(ahead, car): (usize, &CarResult)| {
            let has_led = car.laps_led > 0;
            self.for_place(ahead)
                + for_pole * u32::from(pole == Some(car.entry))
                + for_leading * u32::from(has_led)
                + for_leading_most * u32::from(has_led && Some(car.laps_led) == most_led)
        };
        race.cars.iter().enumerate().map(points).collect()
    }

    /// The points for finishing behind `ahead` other cars.
    fn for_place(&self, ahead: usize) -> u32 {
        let listed = |table: &[u32]| table.get(ahead).copied().unwrap_or(0);
        match (self, ahead as u32) {
            (Self::Indycar, _) => listed(&[20, 16, 14, 12, 10, 8, 6, 5, 4, 3, 2, 1]),
            (Self::F1, _) => listed(&[10, 6, 4, 3, 2, 1]),
            (Self::Btcc, _) => listed(&[15, 12, 10, 8, 6, 5, 4, 3, 2, 1]),
            (Self::Nascar, ahead @ 0..=5) => 175 - 5 * ahead,
            (Self::Nascar, ahead @ 6..=10) => 150 - 4 * (ahead - 5),
            (Self::Nascar, ahead @ 11..=43) => 130 - 3 * (ahead - 10),
            (Self::Nascar, _) => 0,
            (Self::Table(table), _) => listed(table),
        }
    }
}

impl fmt::Display for Scoring {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self::Table(table) = self else { return formatter.write_str(self.name()) };
        formatter.write_str(&table.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
    }
}
