//! The price of being near a rival, in seconds: the chance of touching it, times the harm of that.

use glam::DVec2;

use crate::sim::math::{greater, lesser};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};

/// The gaps, in feet, beyond which there is no chance of contact, and their growth with each second
/// of doubt. A forecast is no worse after `DOUBT_TIME`, by when the car can answer what it sees.
const ROOM_ALONG: f64 = 3.9;
const ROOM_ALONG_GROWTH: f64 = 2.5;
const ROOM_ACROSS: f64 = 5.3;
const ROOM_ACROSS_GROWTH: f64 = 1.5;
const DOUBT_TIME: f64 = 1.4;
/// More growth for each foot of exposure, and more doubt for each unit of violence.
const EXPOSURE_GROWTH: f64 = 0.057;
const DOUBT_OF_VIOLENCE: f64 = 0.3;
/// The chance that each foot of overlap adds, so that the search can find the way out of one.
const DEPTH: f64 = 0.22;

/// Violence is the squared speed of an impact, as damage is. It is 1 at this speed, and has a cap.
const UNIT_IMPACT: f64 = 20.0;
const MAX_IMPACT: f64 = 65.0;
/// The harm of any contact, of each unit of violence, and of each squared unit.
const TOUCH: f64 = 0.36;
const IMPACT: f64 = 1.7;
const CRASH: f64 = 0.94;
/// The car behind takes most of the damage. The car's share falls so much a foot, to this.
const BLAME_SLOPE: f64 = 0.04;
const LEAST_BLAME: f64 = 0.38;

/// The harm of being between a rival and the grass, and of putting a rival there. It starts with
/// fewer feet than these to escape into, and a rival may lean over by so many more.
const SQUEEZE: f64 = 1.3;
const SHOVE: f64 = 0.15;
const ESCAPE_ROOM: f64 = 6.0;
const LEANING: f64 = 5.5;
/// The share of a push that goes sideways even when the cars are in line.
const PUNT: f64 = 0.065;

/// The seconds after which each harm counts half, because there is time to avoid it.
const BLOW_TIME: f64 = 0.75;
const CRASH_TIME: f64 = 1.5;
const SQUEEZE_TIME: f64 = 1.2;

/// A rival that is close to the car.
pub struct Approach {
    /// Feet ahead of the car's body, and to its left.
    pub apart: DVec2,
    /// The sine of the angle between their courses, without its sign.
    pub skew: f64,
    /// The square of the speed at which they would meet.
    pub impact_squared: f64,
    /// Feet that the rival would come towards the car by returning to the racing line.
    pub exposure: f64,
    /// Feet by which each could be pushed away from the other, and stay on the road.
    pub escape: f64,
    pub its_escape: f64,
}

impl Approach {
    /// The price of each second of this, `time` seconds from now.
    #[inline]
    pub fn risk(&self, doubt: f64, time: f64) -> f64 {
        let violence =
            lesser(self.impact_squared, MAX_IMPACT.powi(2)) * (1.0 / (UNIT_IMPACT * UNIT_IMPACT));
        let doubt = doubt
            * (lesser(time, DOUBT_TIME) + 0.1)
            * (1.0 + DOUBT_OF_VIOLENCE * lesser(violence, 2.0));
        let gap_along = self.apart.x.abs() - CAR_LENGTH;
        let gap_across = self.apart.y.abs() - CAR_WIDTH - 0.5 * CAR_LENGTH * self.skew;
        let nearness = |gap: f64, room: f64| 1.0 - greater(gap, 0.0) / room;
        let along = nearness(gap_along, ROOM_ALONG + ROOM_ALONG_GROWTH * doubt);
        if along <= 0.0 {
            return 0.0;
        }
        let room_across =
            ROOM_ACROSS + (ROOM_ACROSS_GROWTH + EXPOSURE_GROWTH * self.exposure) * doubt;
        let within = |gap: f64| greater(lesser(along, nearness(gap, room_across)), 0.0);
        let chance =
            within(gap_across).powi(3) + DEPTH * greater(-greater(gap_along, gap_across), 0.0);

        let counted = |half_time: f64| 1.0 / (1.0 + (time * (1.0 / half_time)).powi(2));
        let blame = (1.0 + self.apart.x * BLAME_SLOPE).clamp(LEAST_BLAME, 1.0);
        let harm = (TOUCH + IMPACT * violence) * counted(BLOW_TIME)
            + CRASH * violence * violence * counted(CRASH_TIME);
        chance * blame * harm
            + within(gap_across - LEANING) * self.squeeze() * counted(SQUEEZE_TIME)
    }

    /// A nudge from alongside is harmless, unless the grass is next.
    #[inline]
    fn squeeze(&self) -> f64 {
        let trapped = |escape: f64| greater(1.0 - escape * (1.0 / ESCAPE_ROOM), 0.0);
        lesser(PUNT + self.apart.y.abs() * (1.0 / CAR_WIDTH), 1.0)
            * (SQUEEZE * trapped(self.escape) + SHOVE * trapped(self.its_escape))
    }
}
