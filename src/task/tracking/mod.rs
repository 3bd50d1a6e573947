//! The tracking tasks of Fernandez-Gauna, Osa and Graña 2018, in SI units.
//!
//! A [`PlantKind`] names a plant, whose [`PlantSpec`] holds its constants, its teacher and its
//! profiles. A *profile* is the set-point or the wind over time; a user's own is a
//! [`SignalProfile`]. A [`PlantEpisode`] takes a plant through one profile, and [`Tracking`] is the
//! problem that the learner sees. A [`TrackingSetup`] has all the choices of a training run.
//! Trained files store it, and [`TrainedPlant`] opens them.

mod choice;
mod episode;
mod pitch;
mod presets;
mod problem;
mod profile;
mod profile_file;
mod spec;
mod trained;
mod turbine;
mod underwater;

use serde::{Deserialize, Serialize};

pub use choice::ProfileChoice;
pub use episode::{PlantEpisode, Response, ResponseSample, SampledProfile};
pub use presets::{Practice, TrackingSetup};
pub use problem::Tracking;
pub use profile::SignalProfile;
pub use profile_file::{ParseError, ProfileError};
pub use spec::{PlantSpec, Quantity};
pub use trained::{TeacherComparison, TrackingScores, TrainedPlant};
pub use turbine::aerodynamic_torque;

/// One of the paper's plants.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlantKind {
    /// An airliner's pitch.
    Pitch,
    /// An underwater vehicle's speed.
    Underwater,
    /// A wind turbine's power.
    Turbine,
}

impl PlantKind {
    /// Every plant.
    pub const ALL: [Self; 3] = [Self::Pitch, Self::Underwater, Self::Turbine];

    /// The plant's constants, teacher and profiles.
    pub fn spec(self) -> &'static PlantSpec {
        match self {
            Self::Pitch => &pitch::SPEC,
            Self::Underwater => &underwater::SPEC,
            Self::Turbine => &turbine::SPEC,
        }
    }
}
