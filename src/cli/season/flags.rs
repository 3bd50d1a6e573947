//! The flags that say what happens at each meeting. A flag that is not given changes nothing.

use clap::{ValueEnum, value_parser};

use super::typed::Typed;
use crate::cli::options::{Distance, Rules};
use crate::meeting::season::MAX_RACES;
use crate::meeting::{Cut, Grid, Programme, QualifyingMode, QualifyingRules, Regulations, Scoring};
use crate::sim::{MAX_CARS, MAX_LAPS};

const MAX_POINTS: u32 = 1000;

/// What a season's meetings and a league's heats have in common.
#[derive(clap::Args)]
pub struct RacingFlags {
    #[command(flatten)]
    distance: Distance,
    /// Laps of practice, free of damage, before each meeting
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_LAPS)))]
    practice: Option<u32>,
    /// Cars in a grid row [default: the track's own]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=MAX_CARS as i64))]
    cars_per_row: Option<u8>,
    /// Do not let drivers see the cars beside them
    #[arg(long)]
    no_side_vision: bool,
    #[command(flatten)]
    pub rules: Rules,
}

impl RacingFlags {
    pub fn apply(&self, typed: Typed, base: Programme) -> Programme {
        let (old, rules) = (&base.regulations, &self.rules);
        Programme {
            regulations: Regulations {
                length: self.distance.or(old.length),
                grid: old.grid,
                surface: if typed.has("surface") { rules.road.surface } else { old.surface },
                noise: old.noise && !rules.no_noise,
                fuel_lb: rules.fuel.or(old.fuel_lb),
                cars_per_row: self.cars_per_row.map(usize::from).or(old.cars_per_row),
                side_vision: old.side_vision && !self.no_side_vision,
            },
            practice_laps: self.practice.or(base.practice_laps).filter(|&laps| laps > 0),
            ..base
        }
    }
}

#[derive(clap::Args)]
pub struct ProgrammeFlags {
    /// Races at each track [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_RACES as i64))]
    races: Option<u32>,
    /// Set each meeting's grid by runs alone
    #[arg(long)]
    qualify: bool,
    /// What ranks the cars in qualifying, which this and the next three turn on [default: best-lap]
    #[arg(long, value_name = "MODE")]
    qualify_mode: Option<QualifyingMode>,
    /// Laps in a qualifying run [default: 7]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_LAPS)))]
    qualify_laps: Option<u32>,
    /// Qualifying runs for each car, of which the best counts [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(QualifyingRules::MAX_SESSIONS)))]
    qualify_sessions: Option<u32>,
    /// A car slower than the best / RATIO does not start; with `off`, all do [default: 1.2]
    #[arg(long, value_name = "RATIO|off", value_parser = cut)]
    qualify_cut: Option<Cut>,
    /// The starting order without qualifying; a random one is reversed for every second race
    /// [default: random]
    #[arg(long, value_enum)]
    grid: Option<Grid>,
    /// indycar, f1, btcc, nascar, or points by place such as 25,18,15 [default: indycar]
    #[arg(long, visible_alias = "points", value_name = "NAME|POINTS", value_parser = scoring)]
    scoring: Option<Scoring>,
    #[command(flatten)]
    pub racing: RacingFlags,
}

impl ProgrammeFlags {
    pub fn apply(&self, typed: Typed, base: Programme) -> Programme {
        let base = self.racing.apply(typed, base);
        let old = base.qualifying.unwrap_or_default();
        let qualifies = self.qualify
            || base.qualifying.is_some()
            || self.qualify_mode.is_some()
            || self.qualify_cut.is_some()
            || self.qualify_laps.or(self.qualify_sessions).is_some();
        Programme {
            regulations: Regulations {
                grid: self.grid.unwrap_or(base.regulations.grid),
                ..base.regulations
            },
            qualifying: qualifies.then(|| QualifyingRules {
                mode: self.qualify_mode.unwrap_or(old.mode),
                laps: self.qualify_laps.unwrap_or(old.laps),
                sessions: self.qualify_sessions.unwrap_or(old.sessions),
                cut: self.qualify_cut.unwrap_or(old.cut),
            }),
            races: self.races.map_or(base.races, |races| races as usize),
            scoring: self.scoring.clone().unwrap_or(base.scoring),
            practice_laps: base.practice_laps,
        }
    }
}

fn cut(text: &str) -> Result<Cut, &'static str> {
    if text.eq_ignore_ascii_case("off") {
        return Ok(Cut::Off);
    }
    let ratio = text.parse().ok().filter(|ratio| (1.0..=100.0).contains(ratio));
    ratio.map(Cut::Ratio).ok_or("give a number from 1 to 100, such as 1.07, or off")
}

fn scoring(text: &str) -> Result<Scoring, String> {
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    let table: Option<Vec<u32>> =
        words.map(|word| word.parse().ok().filter(|&points| points <= MAX_POINTS)).collect();
    let table = table.filter(|table| !table.is_empty()).map(Scoring::Table);
    Scoring::from_str(text, true).ok().or(table).ok_or(format!(
        "give indycar, f1, btcc, nascar, or whole points up to {MAX_POINTS} by place, such as 25,18,15"
    ))
}
