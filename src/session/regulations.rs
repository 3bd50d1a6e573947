//! What all the races of a season or a comparison have in common.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::seed;
use crate::driver::Conditions;
use crate::sim::model::TANK;
use crate::sim::{Briefing, Settings, SetupError, Simulator, Surface};
use crate::track::Track;

/// How long a race is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Length {
    /// This many laps.
    Laps(u32),
    /// The fewest laps that go further than this many miles.
    Miles(f64),
}

impl Default for Length {
    /// As in RARS.
    fn default() -> Self {
        Self::Miles(200.0)
    }
}

/// How cars line up when they have not qualified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grid {
    /// In the order in which the drivers are given
    Entry,
    /// Drawn from the seed
    Random,
}

/// The [`Settings`] of a race, less what its track, its entries and its seed decide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regulations {
    /// How long each race is.
    pub length: Length,
    /// The starting order.
    pub grid: Grid,
    /// The road.
    pub surface: Surface,
    /// Whether grip varies at random each tick.
    pub noise: bool,
    /// Starting fuel for every car, in place of the drivers' own choice.
    pub fuel_lb: Option<f64>,
    /// Cars in a grid row, in place of the track's own number.
    pub cars_per_row: Option<usize>,
    /// Whether drivers may see the cars beside them.
    pub side_vision: bool,
}

/// A track on which the races cannot be held.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("cannot race on {track}: {cause}")]
pub struct Unraceable {
    /// The track's name.
    pub track: String,
    /// What keeps a race from starting.
    pub cause: SetupError,
}

impl Regulations {
    /// RARS's defaults, for races of this `length`.
    pub fn new(length: Length) -> Self {
        Self {
            length,
            grid: Grid::Random,
            surface: Surface::default(),
            noise: true,
            fuel_lb: None,
            cars_per_row: None,
            side_vision: true,
        }
    }

    /// The regulations of a run against the clock: five laps, with a full tank and steady grip.
    pub fn time_trial() -> Self {
        Self { grid: Grid::Entry, noise: false, fuel_lb: Some(TANK), ..Self::new(Length::Laps(5)) }
    }

    /// The laps of a race on this track.
    pub fn laps_on(&self, track: &Track) -> u32 {
        match self.length {
            Length::Laps(laps) => laps,
            Length::Miles(miles) => track.laps_in(miles),
        }
    }

    /// What drivers plan for.
    pub fn conditions(&self) -> Conditions {
        Conditions { surface: self.surface, random_traction: self.noise }
    }

    /// The settings of a race with this seed. A [setup](super::SessionSetup) adds who drives.
    pub fn settings(&self, track: &Track, entries: usize, seed: u64) -> Settings {
        Settings {
            surface: self.surface,
            traction_seed: self.noise.then_some(seed::traction(seed)),
            grid: match self.grid {
                Grid::Entry => (0..entries).collect(),
                Grid::Random => seed::random_grid(entries, seed),
            },
            cars_per_row: self.cars_per_row,
            fuel: self.fuel_lb,
            side_vision: self.side_vision,
            briefing: Briefing {
                miles: if let Length::Miles(miles) = self.length { Some(miles) } else { None },
                ..Briefing::default()
            },
            ..Settings::race(entries, self.laps_on(track))
        }
    }

    /// Finds what would keep a race of this many cars from starting.
    pub fn check(&self, track: &Arc<Track>, entries: usize) -> Result<(), Unraceable> {
        Simulator::new(Arc::clone(track), self.settings(track, entries, 0))
            .map(drop)
            .map_err(|cause| Unraceable { track: track.name().to_owned(), cause })
    }
}
