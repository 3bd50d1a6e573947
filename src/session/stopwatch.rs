//! How long drivers think.

use std::time::{Duration, Instant};

use super::Observer;
use crate::sim::Situation;

/// Wall-clock times of one driver. An external driver's times include the trip through its pipes.
#[derive(Clone, Copy, Default)]
pub struct ThinkingTime {
    /// Start-up and first ticks.
    pub first: Duration,
    /// The slowest of the later ticks.
    pub slowest: Duration,
    later: Duration,
    later_ticks: u64,
}

impl ThinkingTime {
    /// The mean of the later ticks.
    pub fn mean(&self) -> Duration {
        self.later.div_f64(self.later_ticks.max(1) as f64)
    }

    /// All ticks together.
    pub fn total(&self) -> Duration {
        self.first + self.later
    }
}

/// Times each driver of the sessions that it observes.
#[derive(Default)]
pub struct Stopwatch {
    times: Vec<ThinkingTime>,
    started: Option<Instant>,
}

impl Stopwatch {
    /// The time of one entry so far.
    pub fn time(&self, entry: usize) -> ThinkingTime {
        self.times.get(entry).copied().unwrap_or_default()
    }
}

impl Observer for Stopwatch {
    fn times_drivers(&self) -> bool {
        true
    }

    fn before_drive(&mut self, situation: &Situation) {
        self.times.resize(situation.cars.len(), ThinkingTime::default());
        self.started = Some(Instant::now());
    }

    fn after_drive(&mut self, situation: &Situation) {
        let elapsed = self.started.take().map_or(Duration::ZERO, |started| started.elapsed());
        let time = &mut self.times[situation.me.index];
        if situation.is_starting() {
            time.first += elapsed;
        } else {
            time.slowest = time.slowest.max(elapsed);
            time.later += elapsed;
            time.later_ticks += 1;
        }
    }
}
