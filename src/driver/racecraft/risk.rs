//! The price of being near a rival, in seconds: the chance of contact times the harm.
//!
//! *Violence* is the squared speed of an impact, which damage is in proportion to.

use glam::DVec2;

use super::forecast::Forecast;
use crate::driver::Params;
use crate::sim::math::{greater, lesser};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};

/// One over each of the [`Params`] that rollouts divide by most often. Callers name it `per`, so
/// that `x * per.escape_room` reads as a division.
pub struct Reciprocals {
    unit_impact_squared: f64,
    escape_room: f64,
    blow_time: f64,
    crash_time: f64,
    squeeze_time: f64,
    shove_room: f64,
    shove_time: f64,
    pub spun_speed: f64,
    pub twice_heeding_braking: f64,
    pub twice_crossing_room: f64,
}

impl Reciprocals {
    pub fn new(params: &Params) -> Self {
        Self {
            unit_impact_squared: 1.0 / params.unit_impact.powi(2),
            escape_room: 1.0 / params.escape_room,
            blow_time: 1.0 / params.blow_time,
            crash_time: 1.0 / params.crash_time,
            squeeze_time: 1.0 / params.squeeze_time,
            shove_room: 1.0 / params.shove_room,
            shove_time: 1.0 / params.shove_time,
            spun_speed: 1.0 / params.spun_speed,
            twice_heeding_braking: 0.5 / params.heeding_braking,
            twice_crossing_room: 0.5 / params.crossing_room,
        }
    }
}

/// A rival that is close to the car.
pub struct Proximity {
    /// Feet ahead of the car's body, and to its left.
    pub apart: DVec2,
    /// The sine of the angle between the two headings, without its sign.
    pub skew: f64,
    /// The square of the speed at which the cars would meet.
    pub impact_squared: f64,
    /// Feet that the rival would come towards the car by returning to the racing line.
    pub exposure: f64,
    /// Feet by which the car could be pushed away from the rival, and stay on the road.
    pub escape: f64,
    /// The rival's room to escape, if the rival stays beside the car's path.
    pub rival_escape: f64,
}

impl Proximity {
    /// The price of each second this close, `time` seconds from now.
    #[inline(always)]
    pub fn risk(&self, rival: &Forecast, time: f64, params: &Params, per: &Reciprocals) -> f64 {
        let violence =
            lesser(self.impact_squared, params.max_impact.powi(2)) * per.unit_impact_squared;
        let doubt = rival.doubt
            * (lesser(time, params.doubt_time) + 0.1)
            * (1.0 + params.doubt_of_violence * lesser(violence, 2.0));
        let gap_along = self.apart.x.abs() - CAR_LENGTH;
        let gap_across = self.apart.y.abs() - CAR_WIDTH - 0.5 * CAR_LENGTH * self.skew;
        let nearness = |gap: f64, room: f64| 1.0 - greater(gap, 0.0) / room;
        let along = nearness(gap_along, params.room_along + params.room_along_growth * doubt);
        let room_across = params.room_across
            + (params.room_across_growth + params.exposure_growth * self.exposure) * doubt;
        let within = |gap: f64| greater(lesser(along, nearness(gap, room_across)), 0.0);
        let chance = within(gap_across).powi(3)
            + params.overlap_chance * greater(-greater(gap_along, gap_across), 0.0);

        let counted = |per_half_time: f64| 1.0 / (1.0 + (time * per_half_time).powi(2));
        let blame = lesser(greater(1.0 + self.apart.x * params.blame_slope, params.min_blame), 1.0);
        let harm = (params.touch_cost + params.impact_cost * violence) * counted(per.blow_time)
            + params.crash_cost * violence * violence * counted(per.crash_time);
        // A nudge from alongside is harmless, unless the grass is next for either car.
        let sideways = (self.apart.y.abs() + greater(-gap_along, 0.0)) * (1.0 / CAR_WIDTH);
        let widening = 1.0 + params.ease_room * rival.ease;
        let squeeze = (params.squeeze_cost * (1.0 + params.ease_squeeze * rival.ease))
            * within(gap_across - params.leaning * widening)
            * greater(1.0 - self.escape * (per.escape_room / widening), 0.0)
            * counted(per.squeeze_time);
        let shove = params.shove_cost
            * chance
            * (1.0 - self.rival_escape * per.shove_room).clamp(0.0, 1.0)
            * counted(per.shove_time);
        chance * blame * harm + lesser(params.punt + sideways, 1.0) * (squeeze + shove)
    }
}
