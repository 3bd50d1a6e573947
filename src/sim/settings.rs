//! What is fixed for a session.

use std::mem::take;

use serde::{Deserialize, Serialize};

use super::Surface;
use super::model::TANK;
use crate::track::OpenTrack;

/// The most cars in a session. RARS takes 32.
pub const MAX_CARS: usize = 64;
/// The most laps in a session.
pub const MAX_LAPS: u32 = 100_000;

/// The kind of session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Nothing does damage, and each car runs its own laps.
    Practice,
    /// One car, which starts from the beginning of segment 0 and pulls off when it has done.
    Qualifying,
    /// Once the leader has finished, each car does at its next crossing.
    Race,
}

/// Everything besides the track that decides how a session runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The kind of session.
    pub stage: Stage,
    /// The session's length.
    pub laps: u32,
    /// What the road is made of.
    pub surface: Surface,
    /// The seed of random traction, or `None` for steady grip.
    pub traction_seed: Option<u32>,
    /// How many cars are entered. Cars that are not on the grid stay absent.
    pub entries: usize,
    /// The index of the car in each grid slot, from the pole back.
    pub grid: Vec<usize>,
    /// Cars in a grid row, in place of the track's own number.
    pub cars_per_row: Option<usize>,
    /// Pounds of starting fuel, in place of what the drivers ask for.
    pub fuel: Option<f64>,
    /// Whether drivers may ask to see cars beside them.
    pub side_vision: bool,
    /// What drivers are told besides. No rule depends on the briefing, so replays omit it.
    #[serde(skip)]
    pub briefing: Briefing,
}

/// What drivers are told of the meeting that a session belongs to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Briefing {
    /// Each car's driver's name. The list may be empty.
    pub names: Vec<String>,
    /// Each car's colours, if its driver chooses them. The list may be empty.
    pub liveries: Vec<Option<Livery>>,
    /// The laps of the race, if they may differ from those of this session.
    pub race_laps: Option<u32>,
    /// The laps of the meeting's practice, if it has one.
    pub practice_laps: Option<u32>,
    /// The laps of a qualifying run, if the meeting has them.
    pub qualifying_laps: Option<u32>,
    /// The race's distance, if it was asked for in miles.
    pub miles: Option<f64>,
    /// The speed of the track's lap record, if one is known.
    pub record_mph: Option<f64>,
    /// The driver's [own seed](Settings::own_seed), where the seed of traction is withheld.
    #[serde(skip)]
    pub own_seed: Option<u32>,
}

/// The red, green and blue of a car's nose, and of its tail.
pub type Livery = [[u8; 3]; 2];

/// Settings that no session can be run with.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum SetupError {
    #[error("a session takes 1 to {MAX_CARS} cars, not {0}")]
    Cars(usize),
    #[error("a session takes 1 to {MAX_LAPS} laps, not {0}")]
    Laps(u32),
    #[error("the tank takes 1 to {TANK} lb of starting fuel, not {0}")]
    Fuel(f64),
    #[error(
        "the grid must hold each car at most once, in rows of at least one, and a lone car in qualifying"
    )]
    Grid,
    #[error("a grid of {cars} cars is {needed_ft} ft long, and {track} has only {length_ft:.0} ft")]
    GridTooLong { cars: usize, needed_ft: f64, track: String, length_ft: f64 },
    #[error(transparent)]
    OpenTrack(#[from] OpenTrack),
}

impl Settings {
    /// A race from a grid in index order, on the hard surface, with steady grip.
    pub fn race(cars: usize, laps: u32) -> Self {
        Self {
            stage: Stage::Race,
            laps,
            surface: Surface::default(),
            traction_seed: None,
            entries: cars,
            grid: (0..cars).collect(),
            cars_per_row: None,
            fuel: None,
            side_vision: true,
            briefing: Briefing::default(),
        }
    }

    /// The seed of a driver's own random numbers, which differs from car to car.
    pub fn own_seed(&self, index: usize) -> u32 {
        const GOLDEN_RATIO: u32 = 0x9e37_79b9;
        let mixed = self.traction_seed.unwrap_or(0) ^ (index as u32 + 1).wrapping_mul(GOLDEN_RATIO);
        self.briefing.own_seed.unwrap_or(mixed)
    }

    /// Copies `other`, reusing the memory of the lists.
    pub(super) fn copy_from(&mut self, other: &Self) {
        let (mut grid, mut names) = (take(&mut self.grid), take(&mut self.briefing.names));
        grid.clone_from(&other.grid);
        names.clone_from(&other.briefing.names);
        let mut liveries = take(&mut self.briefing.liveries);
        liveries.clone_from(&other.briefing.liveries);
        *self = Self { grid, briefing: Briefing { names, liveries, ..other.briefing }, ..*other };
    }

    pub(super) fn validate(&self) -> Result<(), SetupError> {
        if !(1..=MAX_CARS).contains(&self.entries) {
            return Err(SetupError::Cars(self.entries));
        }
        if !(1..=MAX_LAPS).contains(&self.laps) {
            return Err(SetupError::Laps(self.laps));
        }
        if let Some(fuel) = self.fuel.filter(|fuel| !(1.0..=TANK).contains(fuel)) {
            return Err(SetupError::Fuel(fuel));
        }
        let slots = if self.stage == Stage::Qualifying { 1 } else { self.entries };
        let is_fresh = |(slot, index): (usize, &usize)| {
            *index < self.entries && !self.grid[..slot].contains(index)
        };
        let is_sound = (1..=slots).contains(&self.grid.len())
            && self.grid.iter().enumerate().all(is_fresh)
            && self.cars_per_row != Some(0);
        if is_sound { Ok(()) } else { Err(SetupError::Grid) }
    }
}
