//! The acceleration that keeps a car on its line, at the line's speed.

use glam::DVec2;

use crate::driver::Params;
use crate::driver::tyres::tightening;
use crate::line::Deviation;
use crate::sim::math::{greater, lesser};
use crate::sim::{Car, model};

/// Feet a second of drift towards the line, for each foot off it.
const OFFSET_GAIN: f64 = 2.5;
/// Acceleration for each foot a second of error in drift, and in speed. Above 1/Δ = 18 the
/// simulator's integrator would oscillate.
const DRIFT_GAIN: f64 = 8.0;
const SPEED_GAIN: f64 = 8.0;
/// The steepest angle at which the line is approached, in radians.
const APPROACH: f64 = 0.4;
/// The sideways deceleration with which a car that is far from its line arrives on it.
const EASING: f64 = 4.0;
/// The sideways deceleration with which a car comes up to a wall.
const WALL_EASING: f64 = 12.0;
/// Within this many feet, a car counts as on its line.
const ON_LINE: f64 = 1.0;

/// What to ask of the tyres: x along the velocity, y to its left. The car uses the share `caution`
/// of the speed limit's square.
#[inline(always)]
pub fn acceleration(car: &Car, line: &Deviation, mut caution: f64, grip: f64) -> DVec2 {
    let speed_squared = car.speed * car.speed;
    let drift_error = if line.offset.abs() > ON_LINE {
        rejoin(car, line)
    } else {
        -OFFSET_GAIN * line.offset - line.drift
    };
    let lateral = speed_squared * line.curvature + DRIFT_GAIN * drift_error;

    // Off the line, counting a second of drift, the line's speed limit is no longer safe.
    let straying = line.offset.abs() + line.drift.abs() - 2.0 * ON_LINE;
    if straying > 0.0 {
        caution /= 1.0 + 0.025 * straying;
    }
    let gain = 0.5 * SPEED_GAIN / car.speed;
    let for_line =
        caution * line.limit_acceleration + gain * (caution * line.limit_squared - speed_squared);
    let forward = for_line + model::drag(car.speed, car.damage) / car.mass();
    let forward = lesser(forward, tightening(lateral, grip, &Params::DEFAULT));
    DVec2::new(greater(forward, -grip), lateral)
}

/// The change of drift that takes a car back to its line, clear of the walls.
#[inline(never)]
fn rejoin(car: &Car, line: &Deviation) -> f64 {
    let gap = line.offset.abs();
    let closing = (OFFSET_GAIN * gap).min((2.0 * EASING * gap).sqrt()).min(APPROACH * car.speed);
    let error = -closing.copysign(line.offset) - line.drift;

    // The line may be heading for a wall that this car is much nearer to.
    let road = &car.road;
    let safe_closing = |room: f64| (2.0 * WALL_EASING * (room - ON_LINE).max(0.0)).sqrt();
    if line.offset > 0.0 {
        error.min(safe_closing(road.to_left) - road.cross_speed)
    } else {
        error.max(-safe_closing(road.to_right) - road.cross_speed)
    }
}
