//! The list of tasks, and the trained files that users can name.

use std::path::Path;

use super::{thesis, tracking};
use crate::cockpit::Scenario;
use crate::driver::{Ace, built_in_file};
use crate::learn::{TrainedFile, TrainedFileError};

/// A task that can be trained and evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TaskKind {
    /// One of the thesis's mechanisms. The parameter `segments` changes a swimmer's size.
    Thesis(thesis::System),
    /// A plant with a teacher.
    Tracking(tracking::PlantKind),
    /// Driving alone.
    Racer,
    /// Racing among other cars.
    Racecraft,
}

impl TaskKind {
    /// Every task, with a line that describes it.
    pub const ALL: [(Self, &str); 9] = {
        use thesis::System::{Acrobot, CartPole, Pendulum, Swimmer};
        use tracking::PlantKind::{Pitch, Turbine, Underwater};
        let swimmer = Swimmer { segments: thesis::Swimmer::DEFAULT.segments };
        [
            (Self::Thesis(Pendulum), "Swing a pendulum up with a weak motor"),
            (Self::Thesis(CartPole), "Swing a pole up on a cart, and balance it"),
            (Self::Thesis(Acrobot), "Swing a two-link gymnast up into a handstand"),
            (Self::Thesis(swimmer), "Swim as far as possible"),
            (
                Self::Tracking(Pitch),
                "Hold an airliner's pitch at a set-point, starting from a teacher",
            ),
            (
                Self::Tracking(Underwater),
                "Hold an underwater vehicle's speed at a set-point, starting from a teacher",
            ),
            (
                Self::Tracking(Turbine),
                "Hold a wind turbine at its rated power, starting from a teacher",
            ),
            (Self::Racer, "Drive a racing car; the file can then be entered in races"),
            (
                Self::Racecraft,
                "Race among other cars, by self-play; the file can then be entered in races",
            ),
        ]
    };

    /// The task's name in trained files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Thesis(system) => system.name(),
            Self::Tracking(system) => system.spec().name,
            Self::Racer => Scenario::TASK,
            Self::Racecraft => Ace::TASK,
        }
    }

    /// The task with this name.
    pub fn find(name: &str) -> Option<Self> {
        Self::ALL.into_iter().map(|(task, _)| task).find(|task| task.name() == name)
    }
}

/// The trained file at `path`, or else the built-in one of that name.
pub(super) fn load_file(path: &Path) -> Result<TrainedFile, TrainedFileError> {
    let built_in = path.to_str().filter(|_| !path.is_file()).and_then(built_in_file);
    built_in.map_or_else(|| TrainedFile::load(path), Ok)
}
