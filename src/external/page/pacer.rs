//! Deciding whether Chicane and a driver yield before they sleep.
//!
//! A yield is several times cheaper than sleeping and being woken. But it burns the processor while
//! a slow driver thinks, and gives a busy program a whole time slice, where a woken sleeper would
//! run at once. Both show as slow replies. The choice changes how long a race takes, and no result.

use std::time::{Duration, Instant};

/// How long to go on yielding: the time of a few turns of a field that shares a core.
const PATIENCE: Duration = Duration::from_micros(30);
/// A reply that takes longer has gained nothing from yielding.
const SLOW: Duration = Duration::from_micros(500);
/// About this many quick replies make up for a lost time slice.
const PAYBACK_REPLIES: u32 = 100;
/// A rest from yielding is this many times as long as the slow reply, which bounds the share of
/// time that is lost in trying again.
const REST_FACTOR: u32 = 200;
const MAX_REST: Duration = Duration::from_secs(2);

pub struct Pacer {
    /// The quick replies since the last slow one.
    streak: u32,
    resting_until: Option<Instant>,
}

impl Pacer {
    /// The first slow reply is excused, as it is usually the driver's planning.
    pub fn new() -> Self {
        Self { streak: PAYBACK_REPLIES, resting_until: None }
    }

    pub fn patience(&self) -> Duration {
        if self.resting_until.is_some() { Duration::ZERO } else { PATIENCE }
    }

    /// Notes how long a reply was waited for.
    pub fn record(&mut self, wait: Duration) {
        if self.resting_until.is_some() {
            self.resting_until.take_if(|end| Instant::now() > *end);
        } else if wait < SLOW {
            self.streak = self.streak.saturating_add(1);
        } else if std::mem::take(&mut self.streak) < PAYBACK_REPLIES {
            self.resting_until = Some(Instant::now() + MAX_REST.min(wait * REST_FACTOR));
        }
    }
}
