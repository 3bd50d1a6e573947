//! Opening a trained file of one of the thesis's tasks, and measuring its policy.

use std::f64::consts::PI;

use serde::Serialize;

use super::{Swimmer, System, ThesisSetup};
use crate::learn::mechanism::{SUBSTEPS, Simulation, Test, TestRun};
use crate::learn::method::diagnose;
use crate::learn::{Policy, TrainedFile, TrainedFileError};

const RANDOM_STARTS: usize = 256;

/// Radians a second below which an acrobot passes a pose slowly.
const SLOW: f64 = 1.5;

/// How good a policy is.
#[derive(Debug, Default, Serialize)]
pub struct MechanismScores {
    /// The score of the mechanism's test.
    pub score: f64,
    /// The mean change of a control from one step to the next, where its range is 2.
    pub chatter: f64,
    /// How long, up to the end, every pole has been upright.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upright_s: Option<f64>,
    /// How near an acrobot's worse link comes to the handstand while both turn at under 1.5 rad/s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slow_approach_rad: Option<f64>,
    /// The share of starts at rest, at random angles, that end upright.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub random_starts_upright: Option<f64>,
    /// ⟨H²⟩ over states that are drawn uniformly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_squared_hamiltonian: Option<f64>,
    /// A swimmer's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub segments: Option<usize>,
    /// How far back a swimmer gets in 50 s, when told to turn round at the end of its test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_m: Option<f64>,
}

/// A trained file for one of these tasks, ready to run.
pub struct Trained {
    /// The choices of the training.
    pub setup: ThesisSetup,
    /// The task.
    pub simulation: Simulation,
    /// The best policy of the training.
    pub policy: Policy,
}

impl Trained {
    /// Refuses a file whose parts do not fit each other.
    pub fn open(file: &TrainedFile) -> Result<Self, TrainedFileError> {
        let setup: ThesisSetup = file.setup()?;
        setup.check_ranges().map_err(|cause| TrainedFileError::malformed("setup", cause))?;
        let (simulation, policy) = (setup.simulation(), file.policy::<Policy>()?);
        if !policy.fits(&simulation) {
            let cause = "it does not take the task's features";
            return Err(TrainedFileError::malformed("policy", cause));
        }
        Ok(Self { setup, simulation, policy })
    }

    /// Measures the policy.
    pub fn figures(&mut self) -> MechanismScores {
        let Self { setup, simulation, policy } = self;
        let run = simulation.motion(policy);
        let mut figures = MechanismScores {
            score: run.score,
            chatter: run.chatter(),
            ..MechanismScores::default()
        };
        if let System::Swimmer { segments } = setup.system {
            figures.segments = Some(segments);
            figures.return_m = Some(self.swim_back(&run));
            return figures;
        }
        figures.upright_s = Some(run.upright_s);
        figures.random_starts_upright =
            Some(simulation.share_ending_upright(policy, RANDOM_STARTS));
        if setup.system == System::Acrobot {
            figures.slow_approach_rad = run.nearest_to_zero(SLOW);
        }
        let means =
            diagnose(simulation, policy, setup.settings.s_gamma, &simulation.uniform_states());
        MechanismScores {
            mean_squared_hamiltonian: Some(means.mean_squared_hamiltonian),
            ..figures
        }
    }

    /// The root mean square of the difference from the values of `truth`, over the state space.
    pub fn value_error(&mut self, truth: &Self) -> f64 {
        let mut true_policy = truth.policy.clone();
        let squared = |state| {
            (self.policy.value(&self.simulation, state)
                - true_policy.value(&truth.simulation, state))
            .powi(2)
        };
        let states = truth.simulation.uniform_states();
        (states.iter().map(squared).sum::<f64>() / states.len() as f64).sqrt()
    }

    fn swim_back(&mut self, outward: &TestRun) -> f64 {
        let mut start = outward.states.last().expect("a run has a start").clone();
        Swimmer::turn(&mut start, PI);
        let test = Test { start, ..self.simulation.mechanism().test() };
        self.simulation.run_test(&test, &mut self.policy, SUBSTEPS).score
    }
}
