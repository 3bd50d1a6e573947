//! What a driver sees.

use super::{Car, Neighbour, Settings};
use crate::track::{Segment, Track};

/// One car's view of one tick. Every driver, built in or not, sees the same.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// The driver's own car.
    pub me: &'a Car,
    /// Up to five cars ahead within braking range, nearest first.
    pub nearby: &'a [Neighbour],
    /// Every car, by index. Cars with a lower index already have this tick's controls.
    pub cars: &'a [Car],
    /// The track.
    pub track: &'a Track,
    /// What is fixed for the session.
    pub settings: &'a Settings,
    /// Ticks since the session began.
    pub tick: u64,
    /// Seconds since the session began.
    pub time: f64,
}

impl<'a> Situation<'a> {
    /// Whether this is a session's first tick, on which the starting fuel is chosen.
    #[inline]
    pub fn is_starting(&self) -> bool {
        self.tick == 0
    }

    /// The car's own segment for 0, the next for 1, and so on.
    pub fn segment(&self, ahead: usize) -> &'a Segment {
        self.track.segment_after(self.me.road.segment, ahead)
    }

    /// The laps from here to the finish, as a fraction.
    pub fn laps_left(&self) -> f64 {
        f64::from(self.laps_to_go()) - self.me.road.distance / self.track.length()
    }

    /// Crossings of the line that are still to come, the finish included.
    pub fn laps_to_go(&self) -> i32 {
        self.settings.laps as i32 - self.me.timing.laps_done
    }
}
