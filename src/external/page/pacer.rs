//! Deciding whether Chicane and a driver yield before they sleep.
//!
//! A yield is cheaper than sleeping and being woken. But it burns the processor while a slow driver
//! thinks, and gives a busy program a whole time slice, where a woken sleeper would run at once.
//! Both show as slow ticks, so a leaky bucket of lateness decides. No result depends on it.

use std::time::{Duration, Instant};

/// How long to go on yielding. It must outlast the waking of another processor, or else one
/// sleeper would keep all the others falling asleep.
const PATIENCE: Duration = Duration::from_micros(200);
/// A tick that takes longer is late, and has little to gain from yielding.
const QUICK_TICK: Duration = Duration::from_micros(250);
/// The most that one tick counts for. The two ticks on which drivers plan must not fill the bucket.
const MAX_TICK: Duration = Duration::from_millis(2);
const MAX_LATENESS: Duration = Duration::from_millis(5);
/// A rest from yielding is long beside the time slices that are lost in trying again.
const REST: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Pacer {
    /// When the last tick began or, if that is still to come, when the rest ends.
    since: Option<Instant>,
    lateness: Duration,
}

impl Pacer {
    /// How long to yield in the tick that begins now.
    pub fn next_patience(&mut self) -> Duration {
        let now = Instant::now();
        let Some(tick) = now.checked_duration_since(self.since.unwrap_or(now)) else {
            return Duration::ZERO;
        };
        self.lateness = (self.lateness + tick.min(MAX_TICK)).saturating_sub(QUICK_TICK);
        if self.lateness > MAX_LATENESS {
            // After the rest, one lost time slice starts another.
            (self.since, self.lateness) = (Some(now + REST), MAX_LATENESS - MAX_TICK / 2);
            return Duration::ZERO;
        }
        self.since = Some(now);
        PATIENCE
    }
}
