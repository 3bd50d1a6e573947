//! How long drivers think. It wraps them, so that a race without it never reads the clock.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::driver::{Abort, Driver, Failure};
use crate::sim::{Controls, Situation};

/// Wall-clock times of one driver. An external one's include the trip through its pipes.
#[derive(Clone, Copy, Default)]
pub struct Times {
    /// Start-up and first ticks.
    pub first: Duration,
    /// Of the later ticks.
    pub slowest: Duration,
    total: Duration,
    ticks: u64,
}

impl Times {
    pub fn mean(&self) -> Duration {
        self.total.div_f64(self.ticks.max(1) as f64)
    }
}

/// The times of each entry.
#[derive(Clone)]
pub struct Stopwatch(Arc<Mutex<Vec<Times>>>);

impl Stopwatch {
    /// Times `drivers` from now on.
    pub fn attach(drivers: &mut Vec<Box<dyn Driver>>) -> Self {
        let stopwatch = Self(Arc::new(Mutex::new(vec![Times::default(); drivers.len()])));
        let wrap = |driver| Box::new(Timed { driver, stopwatch: stopwatch.clone() }) as _;
        *drivers = drivers.drain(..).map(wrap).collect();
        stopwatch
    }

    pub fn times(&self) -> MutexGuard<'_, Vec<Times>> {
        self.0.lock().expect("no driver runs while the times are locked")
    }
}

struct Timed {
    driver: Box<dyn Driver>,
    stopwatch: Stopwatch,
}

impl Driver for Timed {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let started = Instant::now();
        let answer = self.driver.drive(situation);
        let time = started.elapsed();
        let times = &mut self.stopwatch.times()[situation.me.entry];
        if situation.is_starting() {
            times.first += time;
        } else {
            times.slowest = times.slowest.max(time);
            times.total += time;
            times.ticks += 1;
        }
        answer
    }

    fn abort(&self) -> Option<Abort> {
        self.driver.abort()
    }
}
