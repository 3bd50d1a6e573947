//! How fast the car may close on a rival ahead. Following is a rule rather than a price, so that
//! every manoeuvre brakes in time, and the search need only choose a path.

use super::lanes::select;
use super::risk::Reciprocals;
use crate::driver::Params;
use crate::sim::math::{greater, lesser};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};

/// The feet between two cars' centres at which one may pass the other at a `closing` speed.
pub fn berth(closing: f64, doubt: f64, params: &Params) -> f64 {
    CAR_WIDTH + params.berth * doubt * greater(closing - params.brush_speed, 0.0).sqrt()
}

/// A rival whose centre is ahead of the car's.
pub struct CarAhead {
    /// Feet between the centres, less the manoeuvre's extra gap.
    pub gap: f64,
    pub is_alongside: bool,
    /// Feet from the car's path to the rival, now and `foresight` seconds later. Past the path is negative.
    pub aside: f64,
    pub aside_soon: f64,
    pub closing: f64,
    pub rival_acceleration: f64,
}

impl CarAhead {
    #[inline(always)]
    pub fn max_acceleration(
        &self,
        speed: f64,
        doubt: f64,
        params: &Params,
        per: &Reciprocals,
    ) -> f64 {
        let room =
            self.gap - CAR_LENGTH - params.following_gap - params.following_time * speed * doubt;
        let closing_down_to =
            |last: f64| (last * last + 2.0 * params.closing_braking * greater(room, 0.0)).sqrt();
        let clearance = greater(lesser(self.aside, self.aside_soon) - CAR_WIDTH, 0.0);
        let crossing = greater(self.aside - self.aside_soon - params.crossing_distance, 0.0);
        let intrusion =
            (CAR_WIDTH + params.crossing_room - self.aside_soon) * per.twice_crossing_room;
        let following = lesser(room, closing_down_to(0.0));
        let passing =
            closing_down_to(params.brush_speed + (clearance / (params.berth * doubt)).powi(2))
                - params.yielding * crossing * intrusion.clamp(0.0, 1.0);
        let allowed =
            select((self.aside < params.in_the_way) & !self.is_alongside, following, passing);
        self.rival_acceleration + params.following_gain * (allowed - self.closing)
    }
}
