//! Where in a replay the viewer is, and how that changes.

use crate::sim::model::TICK;

/// The moment that is shown, and how time runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    /// Seconds since the start.
    pub time: f64,
    /// Seconds of the race for each second of viewing.
    pub speed: f64,
    /// Whether time runs backwards.
    pub is_reversed: bool,
    /// Whether time stands still.
    pub is_paused: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Self { time: 0.0, speed: 1.0, is_reversed: false, is_paused: false }
    }
}

impl Playback {
    /// The lowest speed.
    pub const SLOWEST: f64 = 0.125;
    /// The highest speed.
    pub const FASTEST: f64 = 64.0;

    pub(super) fn advance(&mut self, seconds: f64) {
        if !self.is_paused {
            self.time += seconds * if self.is_reversed { -self.speed } else { self.speed };
        }
    }

    /// Keeps the time within the replay. Running back into its start pauses it, facing forward.
    pub(super) fn clamp(&mut self, duration: f64) {
        if self.time < 0.0 && self.is_reversed {
            (self.is_reversed, self.is_paused) = (false, true);
        }
        self.time = self.time.clamp(0.0, duration);
    }

    /// Pauses, and moves by whole ticks.
    pub(super) fn step(&mut self, ticks: f64) {
        self.is_paused = true;
        self.time = ((self.time / TICK).round() + ticks) * TICK;
    }

    pub(super) fn change_speed(&mut self, factor: f64) {
        self.speed = (self.speed * factor).clamp(Self::SLOWEST, Self::FASTEST);
    }
}
