//! How fast the car may close on a rival ahead. It is a rule rather than a price, so that every
//! manoeuvre brakes in time, and the search need only choose a path.

use crate::sim::math::{greater, lesser};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};

/// A car within this many feet of the path is followed: at this gap, plus these seconds, and closing
/// on it no faster than this deceleration undoes.
const IN_THE_WAY: f64 = 3.2;
const FOLLOWING_GAP: f64 = 0.9;
const FOLLOWING_TIME: f64 = 0.01;
const CLOSING_BRAKING: f64 = 5.7;
/// Any other is passed at a speed at which a touch does little harm, plus the square of the gap
/// between the cars' sides in units of this many feet.
const BRUSH: f64 = 8.5;
const BERTH: f64 = 3.0;
/// The car drops back from one that will, within so many seconds, come over by more than these feet
/// and leave less room than these. It does so by this many ft/s a foot.
pub const FORESIGHT: f64 = 0.7;
const CROSSING: f64 = 8.1;
const CROSSING_ROOM: f64 = 3.0;
const YIELD: f64 = 0.5;
/// Acceleration for each ft/s by which the car closes more slowly than it may.
const FOLLOWING_GAIN: f64 = 4.3;

/// The feet between two cars' middles at which one may pass the other at a `closing` speed.
pub fn berth(closing: f64, doubt: f64) -> f64 {
    CAR_WIDTH + BERTH * doubt * greater(closing - BRUSH, 0.0).sqrt()
}

/// A rival whose middle is ahead of the car's.
pub struct Pursuit {
    /// Feet between their middles, less any that the manoeuvre leaves by choice.
    pub gap: f64,
    pub is_alongside: bool,
    /// Feet from the car's path to the rival, now and [`FORESIGHT`] later. Past the path is negative.
    pub aside: f64,
    pub aside_soon: f64,
    pub closing: f64,
    pub its_acceleration: f64,
}

impl Pursuit {
    #[inline]
    pub fn max_acceleration(&self, speed: f64, doubt: f64) -> f64 {
        let room = self.gap - CAR_LENGTH - FOLLOWING_GAP - FOLLOWING_TIME * speed * doubt;
        let closing_down_to =
            |last: f64| (last * last + 2.0 * CLOSING_BRAKING * greater(room, 0.0)).sqrt();
        let allowed = if self.aside < IN_THE_WAY && !self.is_alongside {
            lesser(room, closing_down_to(0.0))
        } else {
            let clearance = greater(lesser(self.aside, self.aside_soon) - CAR_WIDTH, 0.0);
            let crossing = greater(self.aside - self.aside_soon - CROSSING, 0.0);
            let intrusion = (CAR_WIDTH + CROSSING_ROOM - self.aside_soon) * (0.5 / CROSSING_ROOM);
            closing_down_to(BRUSH + (clearance / (BERTH * doubt)).powi(2))
                - YIELD * crossing * intrusion.clamp(0.0, 1.0)
        };
        self.its_acceleration + FOLLOWING_GAIN * (allowed - self.closing)
    }
}
