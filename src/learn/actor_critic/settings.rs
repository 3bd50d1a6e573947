//! Every choice that steers the actor-critic learner.

use serde::{Deserialize, Serialize};

use super::{Range, Rule, SparseGrid};
use crate::learn::limits::check_ranges;
use crate::learn::{SettingsError, stored};

/// How an agent starts from its teacher.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Conditioning {
    /// Start from nothing.
    None,
    /// The teacher drives first, and the actor learns to imitate it.
    Supervised,
    /// Each cell starts with the teacher's action at its centre.
    Direct,
    /// As direct, and the critic learns that policy's value before the actor changes it.
    DirectCritic,
}

impl Conditioning {
    pub(crate) fn copies_teacher(self) -> bool {
        matches!(self, Self::Direct | Self::DirectCritic)
    }

    /// Whether episodes are run before the trials.
    pub fn has_lessons(self) -> bool {
        matches!(self, Self::Supervised | Self::DirectCritic)
    }
}

/// A number that moves in a straight line, step by step, over [`ActorCriticSettings::anneal`] trials.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// Its value at the first step.
    pub first: f64,
    /// The share of `first` that it ends at, and then keeps.
    pub last_share: f64,
}

stored! { Schedule { first: f64, last_share: f64 } }

impl Schedule {
    pub(crate) const fn constant(first: f64) -> Self {
        Self { first, last_share: 1.0 }
    }

    pub(crate) const fn to_zero(first: f64) -> Self {
        Self { first, last_share: 0.0 }
    }

    /// `progress` runs from 0 to 1.
    pub fn at(self, progress: f64) -> f64 {
        self.first * (1.0 - progress.min(1.0) * (1.0 - self.last_share))
    }
}

/// The parameters of an [`ActorCritic`](super::ActorCritic).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActorCriticSettings {
    /// How to start from the teacher.
    pub conditioning: Conditioning,
    /// How to learn the policy's value.
    pub critic: Rule,
    /// Along each input. More copy the teacher better, and each of them learns more seldom.
    pub centres: usize,
    /// What the grid spans of each input. Beyond it, the input counts as at the edge.
    pub ranges: Vec<Range>,
    /// How many times closer the centres are in the middle of each range, where a good controller
    /// spends its time. At 1 they are evenly spaced.
    pub focus: f64,
    /// The discount of one step. More looks further ahead, and makes the TD error noisier.
    pub gamma: f64,
    /// More trusts the rewards met, and the critic's own estimates less.
    pub lambda: f64,
    /// The *variance* of exploration, for an action whose range is −1 to 1.
    pub noise: Schedule,
    /// The actor's learning rate.
    pub actor_rate: Schedule,
    /// The critic's learning rate.
    pub critic_rate: Schedule,
    /// Whether to learn nothing from a step in which the set-point jumps. Such rare, large losses
    /// drag the values down until δ is nearly always positive, and then tells the actor nothing.
    pub skip_jumps: bool,
    /// The trials that the schedules span; also the default budget.
    pub anneal: u64,
    /// Episodes of conditioning, which come before the trials and do not count among them.
    pub lessons: u64,
    /// As `noise`, while the teacher drives. More shows the actor more cells.
    pub lesson_noise: f64,
}

impl ActorCriticSettings {
    pub(crate) fn grid(&self) -> SparseGrid {
        SparseGrid::new(self.centres, &self.ranges, self.focus)
    }

    /// Whether the noise fades to zero, after which the actor has nothing to move towards.
    pub fn stops_exploring(&self) -> bool {
        self.noise.at(1.0) == 0.0
    }

    /// Whether each number is within its limits.
    pub fn check(&self) -> Result<(), SettingsError> {
        check_ranges(&[
            // With four inputs, a cell's number still fits 64 bits.
            ("centres", self.centres as f64, 3.0, 50_000.0),
            ("focus", self.focus, 1.0, 1000.0),
            ("gamma", self.gamma, 0.0, 0.999),
            ("lambda", self.lambda, 0.0, 1.0),
            ("noise", self.noise.first, 0.0, 10.0),
            ("actor_rate", self.actor_rate.first, 0.0, 1.0),
            ("critic_rate", self.critic_rate.first, 0.0, 1.0),
            ("anneal", self.anneal as f64, 1.0, 1e9),
            ("lessons", self.lessons as f64, 0.0, 1000.0),
            ("lesson_noise", self.lesson_noise, 0.0, 10.0),
        ])
    }
}
