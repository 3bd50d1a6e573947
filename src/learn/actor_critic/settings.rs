//! Every choice that steers the actor-critic learner.

use serde::{Deserialize, Serialize};

use super::{Range, Rule, SparseGrid};
use crate::learn::{ParameterValue, choices, parameters};

choices! {
    /// How an agent starts from its teacher.
    pub enum Conditioning {
        /// Start from nothing.
        None = "none",
        /// The teacher drives first, and the actor learns to imitate it.
        Supervised = "supervised",
        /// Each cell starts with the teacher's action at its centre.
        Direct = "direct",
        /// As direct, and the critic learns that policy's value before the actor changes it.
        DirectCritic = "direct-critic",
    }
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearSchedule {
    /// The value at the first step.
    pub first: f64,
    /// The share of `first` that the schedule ends at, and then keeps.
    pub last_share: f64,
}

impl LinearSchedule {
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

/// A user sets only the first value.
impl ParameterValue for LinearSchedule {
    fn parse(text: &str) -> Result<Self, String> {
        f64::parse(text).map(Self::constant)
    }

    fn text(&self) -> String {
        self.first.text()
    }

    fn set(&mut self, text: &str) -> Result<(), String> {
        self.first.set(text)
    }
}

parameters! {
    /// The parameters of an [`ActorCritic`](super::ActorCritic). Checkpoints store the fields in
    /// this order, without their names.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct ActorCriticSettings {
        /// How to start from the teacher.
        conditioning: Conditioning => "CONDITIONING",
        /// How to learn the value of the policy.
        critic: Rule => "CRITIC",
        /// Gaussians along each input.
        ///
        /// More copy the teacher better, and learn more slowly. The limit keeps a cell's number
        /// within 64 bits.
        centres: usize => "N" alias("centers") range(3.0..=50_000.0),
        /// What the grid spans of each input. An input outside its range counts as at the edge.
        ranges: Vec<Range>,
        /// How many times closer they are in the middle of a range; 1 spaces them evenly.
        focus: f64 => "F" range(1.0..=1000.0),
        /// The discount of one step.
        ///
        /// More looks further ahead, and makes the TD error noisier.
        gamma: f64 => "G" range(0.0..=0.999),
        /// The share of eligibility that lasts one step.
        lambda: f64 => "L" range(0.0..=1.0),
        /// Exploration at the start, for actions scaled to lie between -1 and 1.
        noise: LinearSchedule => "VARIANCE" range(0.0..=10.0),
        /// The actor's learning rate at the start.
        actor_rate: LinearSchedule => "R" range(0.0..=1.0),
        /// The critic's learning rate at the start.
        critic_rate: LinearSchedule => "R" range(0.0..=1.0),
        /// pitch, underwater: whether to learn nothing from a step in which the set-point jumps.
        ///
        /// Such rare, large losses drag the values down until δ is nearly always positive, and
        /// then tells the actor nothing.
        skip_jumps: bool => "BOOL",
        /// Trials over which the noise and the rates fall; also the default budget.
        anneal: u64 => "N" range(1.0..=1e9),
        /// supervised, direct-critic: episodes of conditioning, before the first trial.
        lessons: u64 => "N" range(0.0..=1000.0),
        /// supervised: as `noise`, while the teacher drives.
        lesson_noise: f64 => "VARIANCE" range(0.0..=10.0),
    }
}

impl ActorCriticSettings {
    pub(crate) fn grid(&self) -> SparseGrid {
        SparseGrid::new(self.centres, &self.ranges, self.focus)
    }

    /// Whether the noise fades to zero, after which the actor has nothing to move towards.
    pub fn stops_exploring(&self) -> bool {
        self.noise.at(1.0) == 0.0
    }
}
