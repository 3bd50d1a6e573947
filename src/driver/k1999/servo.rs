//! The acceleration that keeps a car on its line, at the line's speed.

use glam::DVec2;

use crate::line::Deviation;
use crate::sim::math::{greater, lesser};
use crate::sim::model::{self, CAR_LENGTH, CAR_WIDTH};
use crate::sim::{Car, Situation};

/// Feet a second of drift towards the line, for each foot off it.
const OFFSET_GAIN: f64 = 2.5;
/// Acceleration for each foot a second of error in drift, and in speed. Above 1/Δ = 18 the
/// simulator's integrator would oscillate.
const DRIFT_GAIN: f64 = 8.0;
const SPEED_GAIN: f64 = 8.0;
/// Braking for each ft/s² by which a turn asks for more grip than there is.
const TIGHTENING: f64 = 8.0;
/// The steepest angle at which the line is approached, in radians.
const APPROACH: f64 = 0.4;
/// The sideways deceleration with which a car that is far from its line arrives on it.
const EASING: f64 = 4.0;
/// The same, for coming up to a wall.
const WALL_EASING: f64 = 12.0;
/// Within this many feet, a car counts as on its line.
const ON_LINE: f64 = 1.0;

/// What other cars add to the line's own limits.
pub struct Traffic {
    speed_squared: f64,
    /// The share of the speed limit's square that is used. A slipstream takes away drag that
    /// the line counts on for braking.
    caution: f64,
    /// The range of drift from the line that keeps clear of the cars alongside.
    min_drift: f64,
    max_drift: f64,
}

impl Traffic {
    pub const CLEAR: Self =
        Self { speed_squared: 1e9, caution: 1.0, min_drift: -1e9, max_drift: 1e9 };

    #[inline]
    pub fn around(situation: &Situation, safe_speed: f64) -> Self {
        let mut traffic = Self { speed_squared: safe_speed * safe_speed, ..Self::CLEAR };
        let Some(nearest) = situation.nearby.first() else { return traffic };
        if nearest.offset.y < situation.me.speed {
            traffic.caution = 0.96;
        }
        for neighbour in
            situation.nearby.iter().take_while(|other| other.offset.y < CAR_LENGTH + 5.0)
        {
            // How much more this car may drift towards the other than it does now.
            let (side, gap) = (neighbour.offset.x.signum(), neighbour.offset.x.abs());
            let allowed = 1.5 * (gap - CAR_WIDTH - 2.0) + side * neighbour.relative_velocity.x;
            if side > 0.0 {
                traffic.min_drift = traffic.min_drift.max(-allowed);
            } else {
                traffic.max_drift = traffic.max_drift.min(allowed);
            }
        }
        traffic
    }
}

/// How far a car is from being on its line: its offset, and a second of its drift.
#[inline]
pub fn straying(line: &Deviation) -> f64 {
    line.offset.abs() + line.drift.abs()
}

/// The share of the speed limit's square that is safe for a car that may be off its line.
#[inline]
pub fn off_line_caution(line: &Deviation) -> f64 {
    let excess = straying(line) - 2.0 * ON_LINE;
    if excess > 0.0 { 1.0 / (1.0 + 0.025 * excess) } else { 1.0 }
}

/// What to ask of the tyres: x along the velocity, y to its left.
#[inline(always)]
pub fn acceleration(car: &Car, line: &Deviation, traffic: &Traffic, grip: f64) -> DVec2 {
    let speed_squared = car.speed * car.speed;
    let mut drift_error = -OFFSET_GAIN * line.offset - line.drift;
    if line.offset.abs() > ON_LINE
        || drift_error < traffic.min_drift
        || drift_error > traffic.max_drift
    {
        drift_error = rejoin(car, line, traffic);
    }
    let lateral = speed_squared * line.curvature + DRIFT_GAIN * drift_error;

    let gain = 0.5 * SPEED_GAIN / car.speed;
    let caution = traffic.caution * off_line_caution(line);
    let for_line =
        caution * line.limit_acceleration + gain * (caution * line.limit_squared - speed_squared);
    let for_traffic = gain * (traffic.speed_squared - speed_squared);
    let mut forward =
        lesser(for_line, for_traffic) + model::drag(car.speed, car.damage) / car.mass();
    // A little braking costs next to no cornering force, and soon tightens the turn.
    forward = lesser(forward, greater(TIGHTENING * (grip - lateral.abs()), -0.1 * grip));
    DVec2::new(greater(forward, -grip), lateral)
}

/// The change of drift that takes a car back to its line, clear of other cars and of the walls.
#[inline(never)]
fn rejoin(car: &Car, line: &Deviation, traffic: &Traffic) -> f64 {
    let gap = line.offset.abs();
    let closing = (OFFSET_GAIN * gap).min((2.0 * EASING * gap).sqrt()).min(APPROACH * car.speed);
    let error = -closing.copysign(line.offset) - line.drift;
    let error = error.max(traffic.min_drift).min(traffic.max_drift);

    // The line may be heading for a wall that this car is much nearer to.
    let road = &car.road;
    let safe_closing = |room: f64| (2.0 * WALL_EASING * (room - ON_LINE).max(0.0)).sqrt();
    if line.offset > 0.0 {
        error.min(safe_closing(road.to_left) - road.cross_speed)
    } else {
        error.max(-safe_closing(road.to_right) - road.cross_speed)
    }
}
