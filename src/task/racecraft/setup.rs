//! What a run of `train racecraft` learns on.

use serde::{Deserialize, Serialize};

use super::Reward;
use crate::cockpit::racecraft::VERSION;
use crate::learn::SettingsError;
use crate::learn::limits::check_ranges;
use crate::learn::ppo::PpoSettings;
use crate::sim::Surface;
use crate::track::Track;

const MAX_TRACKS: usize = 1000;
const MAX_FIELD: usize = 16;

/// All that is needed to train again in the same way, besides the rivals themselves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RacecraftSetup {
    /// The version of the inputs that the network learns on.
    pub observation_version: u32,
    /// The tracks that it was given. None means the built-in ones.
    pub tracks: Vec<Track>,
    /// How many generated tracks it has besides.
    pub generated: usize,
    /// What the roads are made of.
    pub surface: Surface,
    /// The sizes of field, from which each episode draws one.
    pub cars: Vec<usize>,
    /// The names of the fixed rivals, from which each of their seats draws one.
    pub rivals: Vec<String>,
    /// The chance that a car other than the first is a fixed rival, and not a learner.
    pub rival_share: f64,
    /// The chance that one of the rest is a pacer, which drives a slower line and makes way for nobody.
    pub pacer_share: f64,
    /// What a learner is paid.
    pub reward: Reward,
    /// The races in each test of the policy.
    pub test_races: usize,
    /// How it learns.
    pub settings: PpoSettings,
}

impl Default for RacecraftSetup {
    fn default() -> Self {
        Self {
            observation_version: VERSION,
            tracks: Vec::new(),
            generated: 100,
            surface: Surface::Hard,
            cars: vec![2, 2, 2, 2, 3, 4, 6],
            rivals: vec!["novice".into()],
            rival_share: 0.06,
            pacer_share: 0.6,
            reward: Reward::default(),
            test_races: 26,
            settings: PpoSettings {
                layers: 3,
                width: 96,
                episodes: 48,
                batch: 512,
                gamma: 0.993,
                lambda: 0.9,
                rate: 6e-4,
                entropy: 0.01,
                anneal: 100_000,
                averaging: 0.9,
            },
        }
    }
}

impl RacecraftSetup {
    /// Refuses values that make no sense.
    pub fn check(&self) -> Result<(), SettingsError> {
        let Reward { progress, passing, contact, damage, off_road, foul } = self.reward;
        let smallest = self.cars.iter().min().map_or(0.0, |cars| *cars as f64);
        let largest = self.cars.iter().max().map_or(0.0, |cars| *cars as f64);
        check_ranges(&[
            ("generated", self.generated as f64, 0.0, MAX_TRACKS as f64),
            ("cars", smallest, 1.0, MAX_FIELD as f64),
            ("cars", largest, 1.0, MAX_FIELD as f64),
            ("rival_share", self.rival_share, 0.0, 1.0),
            ("pacer_share", self.pacer_share, 0.0, 1.0),
            ("test_races", self.test_races as f64, 2.0, 10_000.0),
            ("progress", progress, 0.0, 100.0),
            ("passing", passing, 0.0, 100.0),
            ("contact", contact, 0.0, 100.0),
            ("damage", damage, 0.0, 100.0),
            ("off_road", off_road, 0.0, 100.0),
            ("foul", foul, 0.0, 100.0),
        ])?;
        self.settings.check()
    }
}
