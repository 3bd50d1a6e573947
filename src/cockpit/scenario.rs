//! What a driver was trained for.

use serde::{Deserialize, Serialize};

use super::{Features, Losses};
use crate::learn::{ParameterValue, parameters};
use crate::sim::Surface;
use crate::track::Track;

const MAX_TRACKS: usize = 1000;

parameters! {
    /// The part of a trained file's setup that racing needs.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct Scenario {
        /// What the value function sees.
        features: Features => "FEATURES",
        /// The [version](Features::version) of the features in training.
        #[serde(default = "first_version")]
        features_version: u32,
        /// What takes engine power in the model.
        losses: Losses => "LOSSES",
        /// The road: loose (0), hard (1) or asphalt (2).
        surface: Surface => "SURFACE",
        /// The training tracks that were named.
        tracks: Vec<Track>,
        /// How many generated tracks to train on.
        generated: usize => "N",
        /// The share of generated tracks that are narrow: 30 to 52 ft wide, as real circuits are.
        #[serde(default)]
        narrow: f64 => "SHARE" range(0.0..=1.0),
        /// Whether [`Features::Dac`] omits z even on one track, to match a policy being fine-tuned.
        #[serde(default)]
        hides_z: bool,
        /// dac: whether to add eight inputs: the feet to each side, and functions such as v²/D.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        derived_inputs: bool => "BOOL",
    }
}

impl ParameterValue for Surface {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(String::from)
    }

    fn text(&self) -> String {
        u8::from(*self).to_string()
    }
}

fn first_version() -> u32 {
    1
}

/// Why nothing can be trained or raced in a scenario.
#[derive(Debug, thiserror::Error)]
pub enum ScenarioError {
    /// The scenario has this many tracks, which is none or too many.
    #[error("a racer trains on 1 to {MAX_TRACKS} tracks, not {0}")]
    TrackCount(usize),
    /// [`Features::Plain`] was chosen with several tracks.
    #[error("the plain features know the road only by z, so they need exactly one track")]
    NeedsOneTrack,
    /// The features' version is not this program's.
    #[error("it sees version {1} of the {name} features, which this program lacks", name = .0.text())]
    Version(Features, u32),
}

impl Scenario {
    /// The name, in trained files, of the task whose setup holds a scenario.
    pub const TASK: &str = "racer";

    /// A scenario on the usual surface, with tyres that slip.
    pub fn new(features: Features, tracks: Vec<Track>, generated: usize) -> Self {
        let (features_version, losses, surface) = (features.version(), Losses::Slip, Surface::Hard);
        Self {
            features,
            features_version,
            losses,
            surface,
            tracks,
            generated,
            narrow: 0.0,
            hides_z: false,
            derived_inputs: false,
        }
    }

    pub(crate) fn track_count(&self) -> usize {
        self.tracks.len().saturating_add(self.generated)
    }

    /// Whether z is an input, which ties the policy to its one track.
    pub fn sees_z(&self) -> bool {
        self.features == Features::Plain
            || self.features == Features::Dac && self.track_count() == 1 && !self.hides_z
    }

    pub(crate) fn input_count(&self) -> usize {
        match self.features {
            Features::Plain => 5,
            Features::Dac => {
                6 + 2 * usize::from(self.sees_z()) + 8 * usize::from(self.derived_inputs)
            }
            Features::Ahead | Features::Line => 48,
        }
    }

    /// Whether a driver can be trained and raced like this.
    pub fn check(&self) -> Result<(), ScenarioError> {
        match self.track_count() {
            count if !(1..=MAX_TRACKS).contains(&count) => Err(ScenarioError::TrackCount(count)),
            2.. if self.features == Features::Plain => Err(ScenarioError::NeedsOneTrack),
            _ if self.features_version == self.features.version() => Ok(()),
            _ => Err(ScenarioError::Version(self.features, self.features_version)),
        }
    }
}
