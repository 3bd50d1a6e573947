//! The interface and the constants of a plant.

use super::SignalProfile;
use crate::learn::Rng;
use crate::learn::actor_critic::{ControlValues, Inputs, Range};

/// A plant's state, and its equations of motion.
pub(super) trait Plant {
    /// One step of Euler's method. `signal` is the profile's value at its start.
    fn integrate(&mut self, action: ControlValues, signal: f64, seconds: f64);

    /// The grid's inputs.
    fn inputs(&self) -> Inputs;

    /// The tracking error.
    fn error(&self) -> f64;

    /// The quantity that is to follow the set-point.
    fn output(&self) -> f64;
}

/// How charts and tables label a number.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    pub(crate) name: &'static str,
    pub(crate) unit: &'static str,
}

impl Quantity {
    /// The quantity's heading in a CSV file, such as `speed_m_per_s`.
    pub fn column(self) -> String {
        let words = format!("{} {}", self.name, self.unit.replace('/', " per "));
        words.to_lowercase().replace([' ', '-'], "_")
    }
}

/// A plant's constants, teacher and profiles.
pub struct PlantSpec {
    /// The task's name in trained files.
    pub name: &'static str,
    /// How long an action is held.
    pub step_s: f64,
    /// The length of an episode.
    pub duration_s: f64,
    /// The error at which the reward is zero.
    pub tolerance: f64,
    /// The least and the most of each input.
    pub input_ranges: &'static [Range],
    pub(crate) action_ranges: &'static [Range],
    /// What each action is.
    pub actions: &'static [Quantity],
    /// What is to follow the set-point.
    pub output: Quantity,
    /// What a profile gives.
    pub signal: Quantity,
    pub(crate) signal_range: Range,
    /// The output's set-point, where the profile gives something else.
    pub fixed_set_point: Option<f64>,
    /// The profile that the score is taken on.
    pub standard: fn(f64) -> f64,
    /// A profile that no preset trains on or chooses its policy by.
    pub unseen: fn(f64) -> f64,
    /// Draws a profile of at least this many seconds to train on.
    pub(super) varied: fn(&mut Rng, f64) -> SignalProfile,
    /// The plant at the start, given the profile's first value.
    pub(super) start: fn(f64) -> Box<dyn Plant>,
    pub(super) control_law: fn(&Inputs) -> ControlValues,
}

impl PlantSpec {
    /// What the teacher would do.
    pub fn teacher(&self, inputs: &Inputs) -> ControlValues {
        self.clip((self.control_law)(inputs))
    }

    pub(crate) fn clip(&self, mut action: ControlValues) -> ControlValues {
        for (action, range) in action.iter_mut().zip(self.action_ranges) {
            *action = range.clip(*action);
        }
        action
    }

    pub(crate) fn reward(&self, error: f64) -> f64 {
        (1.0 - (error / self.tolerance).powi(2)).max(-100.0)
    }
}
