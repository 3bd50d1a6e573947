//! What a run of racecraft learns on.

use serde::{Deserialize, Serialize};

use super::RacecraftReward;
use crate::cockpit::racecraft::VERSION;
use crate::learn::ppo::PpoSettings;
use crate::learn::{Parameters, SettingsError, parameters};
use crate::sim::Surface;
use crate::track::Track;

/// The cars in a scene, and in a full field.
pub(super) const SCENE_CARS: usize = 3;
pub(super) const CROWD_CARS: usize = 12;

parameters! {
    /// All that is needed to train again in the same way, besides the rivals themselves.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct RacecraftSetup {
        /// The version of the inputs that the network learns on.
        observation_version: u32,
        /// The given tracks. None means the built-in ones.
        tracks: Vec<Track>,
        /// How many generated tracks to train on as well.
        generated: usize => "N" range(0.0..=1000.0),
        /// The road: loose (0), hard (1) or asphalt (2).
        surface: Surface => "SURFACE",
        /// Sizes of field, from which each episode draws one.
        cars: Vec<usize> => "N,N..." separator(',') range(1.0..=16.0),
        /// The names of the fixed rivals, from which each rival's car draws one.
        rivals: Vec<String>,
        /// The chance that a car other than the first is a fixed rival.
        rival_share: f64 => "P" range(0.0..=1.0),
        /// The chance that one of the rest is a pacer, which drives a slower line.
        pacer_share: f64 => "P" range(0.0..=1.0),
        /// The share of each batch that is scenes: a slow rival that brakes, swerves, spins or stands.
        #[serde(default)]
        scene_share: f64 => "P" range(0.0..=1.0),
        /// The share of each batch that has a full field of twelve cars.
        #[serde(default)]
        crowd_share: f64 => "P" range(0.0..=1.0),
        /// What a learner is paid.
        reward: RacecraftReward,
        /// Races in each test of the policy, half in a pack and half duels.
        test_races: usize => "N" range(2.0..=10_000.0),
        /// The learner's hyperparameters.
        settings: PpoSettings,
    }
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
            scene_share: 0.0,
            crowd_share: 0.0,
            reward: RacecraftReward::default(),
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
        self.check_ranges()?;
        let error = SettingsError::new("crowd_share", "is more than is left of a batch by");
        (error.with("scene_share", self.scene_share))
            .unless(self.scene_share + self.crowd_share <= 1.0)?;
        self.reward.check_ranges()?;
        self.settings.check_ranges()
    }

    /// The most cars that an episode can have.
    pub(super) fn largest_field(&self) -> usize {
        let fixed = [(self.scene_share, SCENE_CARS), (self.crowd_share, CROWD_CARS)];
        let fixed = fixed.into_iter().filter_map(|(share, cars)| (share > 0.0).then_some(cars));
        fixed.chain(self.cars.iter().copied()).max().unwrap_or(1)
    }
}
