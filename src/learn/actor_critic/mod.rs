//! Actor-critic learning that starts from a teacher (Fernandez-Gauna, Osa and Graña 2018).
//!
//! A [`TaughtProblem`] is a control task in discrete time that comes with a teacher. A
//! [`GridActor`] is a policy for it and a [`Critic`] the value of that policy; both are linear in
//! the features of one [`SparseGrid`], and keep weights only for the cells that they have met.
//! [`ActorCritic`] is the [`Learner`](super::Learner) that conditions the two on the teacher and
//! then improves them, as its [`ActorCriticSettings`] say.
//!
//! Unlike the rest of `learn`, values here are discounted *sums* of rewards, as in the paper.

mod actor;
mod critic;
mod grid;
mod learner;
mod settings;

use serde::{Deserialize, Serialize};

pub use actor::GridActor;
pub use critic::{Critic, Feature, Rule};
pub use grid::SparseGrid;
pub use learner::ActorCritic;
pub use settings::{ActorCriticSettings, Conditioning, LinearSchedule};

use super::{Assessment, Rng};

/// What the agent sees. A problem with fewer inputs leaves the last ones at zero.
pub type Inputs = [f64; 4];

/// What the agent does. A problem with one action leaves the other at zero.
pub type ControlValues = [f64; 2];

/// A control task in discrete time, with a teacher.
pub trait TaughtProblem {
    /// One episode of the problem.
    type Episode: TaughtEpisode;

    /// The limits of each action.
    fn action_ranges(&self) -> &[Range];

    /// What the teacher would do, within those limits.
    fn teacher(&self, inputs: &Inputs) -> ControlValues;

    /// Draws an episode to train on.
    fn episode(&self, rng: &mut Rng) -> Self::Episode;

    /// Tries an actor out, always in the same way.
    fn assess(&self, actor: &mut GridActor) -> Assessment;
}

/// A run of fixed length.
pub trait TaughtEpisode {
    /// The number of steps.
    fn steps(&self) -> usize;

    /// What the agent sees now.
    fn inputs(&self) -> Inputs;

    /// Holds an action for one step, and returns the reward.
    fn advance(&mut self, action: ControlValues) -> f64;

    /// Whether the state jumped in the last step, for a cause that no action affects.
    fn has_jumped(&self) -> bool;
}

/// The least and the most of an input or an action.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range(pub f64, pub f64);

impl Range {
    /// The range from `middle − half_width` to `middle + half_width`.
    pub const fn around(middle: f64, half_width: f64) -> Self {
        Self(middle - half_width, middle + half_width)
    }

    pub(crate) fn half_width(self) -> f64 {
        (self.1 - self.0) / 2.0
    }

    /// Whether `value` is within the range, ends included.
    pub fn contains(self, value: f64) -> bool {
        (self.0..=self.1).contains(&value)
    }

    #[inline]
    pub(crate) fn clip(self, value: f64) -> f64 {
        value.clamp(self.0, self.1)
    }
}
