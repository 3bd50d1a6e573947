//! The tracking tasks of Fernandez-Gauna, Osa and Graña 2018, in SI units.
//!
//! A [`System`] names a plant, whose [`Model`] holds its constants, its teacher and its profiles.
//! A *profile* is the set-point or the wind over time; a user's own is a [`Profile`]. A [`Run`]
//! takes a plant through one profile, and [`Tracking`] is the problem that the learner sees. A
//! [`Setup`] has all the choices of a training run. Trained files store it, and [`Trained`] opens
//! them.

mod model;
mod pitch;
mod presets;
mod problem;
mod profile;
mod run;
mod sheet;
mod trained;
mod turbine;
mod underwater;

use serde::{Deserialize, Serialize};

pub use model::{Model, Quantity};
pub use presets::{Practice, Setup};
pub use problem::Tracking;
pub use profile::Profile;
pub use run::{Course, Moment, Response, Run};
pub use sheet::{BadProfile, Fault};
pub use trained::{Comparison, Figures, Trained};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Pitch,
    Underwater,
    Turbine,
}

impl System {
    pub const ALL: [Self; 3] = [Self::Pitch, Self::Underwater, Self::Turbine];

    pub fn model(self) -> &'static Model {
        match self {
            Self::Pitch => &pitch::MODEL,
            Self::Underwater => &underwater::MODEL,
            Self::Turbine => &turbine::MODEL,
        }
    }
}
