//! The flags that say what happens at each meeting.

use clap::value_parser;

use crate::cli::options::{Distance, Rules};
use crate::meeting::season::MAX_RACES;
use crate::meeting::{
    Grid, Length, Programme, QualifyingMode, QualifyingRules, Regulations, Scoring,
};
use crate::sim::{MAX_CARS, MAX_LAPS};

#[derive(clap::Args)]
pub struct ProgrammeFlags {
    /// Races at each track
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=MAX_RACES as i64))]
    races: u32,
    #[command(flatten)]
    distance: Distance,
    /// Laps of practice, free of damage, before each meeting
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_LAPS)))]
    practice: Option<u32>,
    /// Set each meeting's grid by runs alone; a car slower than the best / 1.2 does not start
    #[arg(long)]
    qualify: bool,
    /// What ranks the cars in qualifying, which this and the next two turn on [default: best-lap]
    #[arg(long, value_name = "MODE")]
    qualify_mode: Option<QualifyingMode>,
    /// Laps in a qualifying run [default: 7]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_LAPS)))]
    qualify_laps: Option<u32>,
    /// Qualifying runs for each car, of which the best counts [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(QualifyingRules::MAX_SESSIONS)))]
    qualify_sessions: Option<u32>,
    /// The starting order without qualifying; a random one is reversed for every second race
    #[arg(long, value_enum, default_value_t = Grid::Random)]
    grid: Grid,
    /// Cars in a grid row [default: the track's own]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=MAX_CARS as i64))]
    cars_per_row: Option<u8>,
    /// Do not let drivers see the cars beside them
    #[arg(long)]
    no_side_vision: bool,
    /// The system of points
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true, default_value_t)]
    scoring: Scoring,
    #[command(flatten)]
    pub rules: Rules,
}

impl ProgrammeFlags {
    pub fn programme(&self) -> Programme {
        let usual = QualifyingRules::default();
        let qualifies = self.qualify
            || self.qualify_mode.is_some()
            || self.qualify_laps.or(self.qualify_sessions).is_some();
        Programme {
            regulations: Regulations {
                cars_per_row: self.cars_per_row.map(usize::from),
                side_vision: !self.no_side_vision,
                ..self.rules.regulations(self.distance.or(Length::default()), self.grid)
            },
            practice_laps: self.practice.filter(|&laps| laps > 0),
            qualifying: qualifies.then(|| QualifyingRules {
                mode: self.qualify_mode.unwrap_or(usual.mode),
                laps: self.qualify_laps.unwrap_or(usual.laps),
                sessions: self.qualify_sessions.unwrap_or(usual.sessions),
            }),
            races: self.races as usize,
            scoring: self.scoring,
        }
    }
}
