//! The tasks of Coulom 2002, Appendix B, in SI units.
//!
//! Each is a [`Mechanism`]. A [`System`] names one, and a [`ThesisSetup`] adds all the choices that a
//! training run makes: trained files store it.

mod acrobot;
mod cartpole;
mod pendulum;
mod presets;
mod swimmer;
mod trained;

use std::fmt;

use serde::{Deserialize, Serialize};

use acrobot::Acrobot;
pub(crate) use cartpole::CartPole;
use pendulum::Pendulum;
pub use swimmer::Swimmer;
pub use trained::{MechanismScores, Trained};

use crate::learn::mechanism::{Mechanism, Model, Simulation};
use crate::learn::{
    Budget, Ending, Header, Overrides, Parameters, Settings, SettingsError, TrainedFile, Training,
    ValueLearner,
};

/// One of the thesis's mechanisms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    /// The pendulum (§B.1).
    Pendulum,
    /// The cart-pole (§B.3).
    CartPole,
    /// The acrobot (§B.2).
    Acrobot,
    /// The swimmer (§B.4).
    Swimmer {
        /// The number of segments.
        segments: usize,
    },
}

impl System {
    /// The task's name in trained files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pendulum => "pendulum",
            Self::CartPole => "cartpole",
            Self::Acrobot => "acrobot",
            Self::Swimmer { .. } => "swimmer",
        }
    }

    /// The same system, with the size that the `overrides` give a swimmer.
    pub(crate) fn resized(self, overrides: &Overrides) -> Result<Self, SettingsError> {
        let Self::Swimmer { segments } = self else { return Ok(self) };
        let mut swimmer = Swimmer { segments };
        overrides.apply(&mut swimmer)?;
        Ok(Self::Swimmer { segments: swimmer.segments })
    }

    /// The equations of motion.
    pub fn mechanism(self) -> Box<dyn Mechanism> {
        match self {
            Self::Pendulum => Box::new(Pendulum),
            Self::CartPole => Box::new(CartPole),
            Self::Acrobot => Box::new(Acrobot),
            Self::Swimmer { segments } => Box::new(Swimmer { segments }),
        }
    }
}

impl fmt::Display for System {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Swimmer { segments } => write!(formatter, "swimmer, {segments} segments"),
            other => formatter.write_str(other.name()),
        }
    }
}

/// All the choices of a training run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThesisSetup {
    /// The mechanism.
    pub system: System,
    /// How the mechanism is presented to the learner.
    pub model: Model,
    /// The learner's parameters.
    pub settings: Settings,
}

impl ThesisSetup {
    /// The task to learn.
    pub fn simulation(&self) -> Simulation {
        Simulation::new(self.system.mechanism(), self.model)
    }

    /// Trains in memory, assessing the policy `curve_points` times on the way.
    pub fn train(
        &self,
        seed: u64,
        trials: u64,
        curve_points: u64,
    ) -> Result<(TrainedFile, Ending), SettingsError> {
        let simulation = self.simulation();
        let header = Header {
            assess_every: trials / curve_points,
            ..Header::new(self.system.name(), self, seed, trials)
        };
        let learner = ValueLearner::new(&simulation, &self.settings, seed)?;
        let outcome = Training::start(&simulation, header, learner)
            .run(Budget { trials, time: None }, &mut ());
        Ok(outcome.expect("no file is written"))
    }

    fn check_ranges(&self) -> Result<(), SettingsError> {
        if let System::Swimmer { segments } = self.system {
            Swimmer { segments }.check_ranges()?;
        }
        self.model.check_ranges()
    }
}

/// The far end of a link that stands at `angle` from the vertical, anticlockwise.
fn link_end([x, y]: [f64; 2], length: f64, angle: f64) -> [f64; 2] {
    [x - length * libm::sin(angle), y + length * libm::cos(angle)]
}
