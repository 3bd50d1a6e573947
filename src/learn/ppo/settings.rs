//! The numbers by which [`Ppo`](super::Ppo) learns.

use crate::learn::limits::check_ranges;
use crate::learn::vector::COLUMN_UNIT;
use crate::learn::{SettingsError, stored};

/// The numbers by which [`Ppo`](super::Ppo) learns.
#[derive(Clone, Debug, PartialEq)]
pub struct PpoSettings {
    /// Hidden layers of the network.
    pub layers: usize,
    /// Neurons in each, a multiple of 16.
    pub width: usize,
    /// Episodes that are played between two rounds of learning.
    pub episodes: usize,
    /// Steps in a minibatch.
    pub batch: usize,
    /// The discount of one step.
    pub gamma: f64,
    /// The share of an advantage that is passed to the step before. More is truer, and noisier.
    pub lambda: f64,
    /// Adam's learning rate at the start.
    pub rate: f64,
    /// The weight of the choices' entropy at the start. More explores for longer.
    pub entropy: f64,
    /// Trials over which the rate and that weight fall.
    pub anneal: u64,
    /// The share of the policy that outlasts a round of learning. More evens out more noise.
    pub averaging: f64,
}

stored! { PpoSettings {
    layers: usize, width: usize, episodes: usize, batch: usize, gamma: f64, lambda: f64, rate: f64,
    entropy: f64, anneal: u64, averaging: f64,
} }

impl PpoSettings {
    /// Refuses settings that make no sense, or that would not fit in memory.
    pub fn check(&self) -> Result<(), SettingsError> {
        check_ranges(&[
            ("layers", self.layers as f64, 1.0, 8.0),
            ("width", self.width as f64, 16.0, 512.0),
            ("episodes", self.episodes as f64, 1.0, 256.0),
            ("batch", self.batch as f64, 16.0, 8192.0),
            ("gamma", self.gamma, 0.0, 0.9999),
            ("lambda", self.lambda, 0.0, 1.0),
            ("rate", self.rate, 0.0, 1.0),
            ("entropy", self.entropy, 0.0, 1.0),
            ("anneal", self.anneal as f64, 1.0, 1e12),
            ("averaging", self.averaging, 0.0, 0.9999),
        ])?;
        if self.width.is_multiple_of(COLUMN_UNIT) {
            return Ok(());
        }
        let problem = format!("must be a multiple of {COLUMN_UNIT}, not {}", self.width);
        Err(SettingsError { setting: "width", problem })
    }
}
