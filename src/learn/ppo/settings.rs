//! The hyperparameters of [`Ppo`](super::Ppo).

use serde::{Deserialize, Serialize};

use crate::learn::parameters;
use crate::learn::vector::COLUMN_UNIT;

parameters! {
    /// The hyperparameters of [`Ppo`](super::Ppo). Checkpoints store the fields in this order,
    /// without their names.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct PpoSettings {
        /// Hidden layers.
        layers: usize => "N" range(1.0..=8.0),
        /// Neurons in each, a multiple of 16.
        width: usize => "N" range(16.0..=512.0) multiple_of(COLUMN_UNIT),
        /// Episodes between two rounds of learning.
        episodes: usize => "N" range(1.0..=256.0),
        /// Steps in a minibatch.
        batch: usize => "N" range(16.0..=8192.0),
        /// The discount of one step.
        gamma: f64 => "G" range(0.0..=0.9999),
        /// The share of an advantage that is passed to the step before.
        lambda: f64 => "L" range(0.0..=1.0),
        /// The learning rate at the start.
        rate: f64 => "R" range(0.0..=1.0),
        /// The weight of exploration at the start.
        entropy: f64 => "W" range(0.0..=1.0),
        /// Trials over which those two fall; also the default budget.
        anneal: u64 => "N" range(1.0..=1e12),
        /// The share of the policy that outlasts a round of learning.
        averaging: f64 => "A" range(0.0..=0.9999),
    }
}
