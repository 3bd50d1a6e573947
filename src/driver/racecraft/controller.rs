//! Holds the car on a path, at the edge of its speed limit.
//!
//! The simulator adds 1½ of this tick's acceleration to the velocity, less ½ of the last one's. The
//! *lagged* velocity, half a tick of the last acceleration earlier, therefore changes by just this
//! tick's. Controlling the lagged velocity takes the delay out of the loop, so the car can brake on
//! the last possible tick.

use glam::DVec2;

use super::coasting::Coasting;
use super::guard;
use super::route::Route;
use crate::driver::tyres::tightening;
use crate::driver::{Params, Tyres};
use crate::line::Deviation;
use crate::sim::model::{self, STEERING_STEP, TICK};
use crate::sim::{Car, Controls};

/// The share of the line's speed below which a car does not coast, but gets back up to speed.
const MIN_COASTING_PACE: f64 = 0.8;

/// What the car is to follow.
pub struct PathTarget {
    pub path: Deviation,
    /// The most that the car should accelerate, for the sake of other cars.
    pub max_acceleration: f64,
}

impl PathTarget {
    /// Takes the power off, if the `car` is to save fuel here.
    pub fn coast(&mut self, route: &Route, car: &Car, station: usize, coasting: &Coasting) {
        let station = &route.stations[station];
        if coasting.applies_at(station) && car.speed > MIN_COASTING_PACE * station.speed {
            let drag = model::drag(car.speed, car.damage) / car.mass();
            self.max_acceleration = self.max_acceleration.min(-drag);
        }
    }
}

/// The controls for the `target`. A car off its line or in traffic `is_guarded` from the walls.
pub fn controls(
    route: &Route,
    car: &Car,
    target: &PathTarget,
    is_guarded: bool,
    tyres: &mut Tyres,
) -> Controls {
    let mut wanted = acceleration(car, target, tyres.grip(), &route.params);
    if is_guarded {
        wanted = guard::stay_on_road(route, car, wanted, tyres.grip());
    }
    within_reach(car, tyres.controls(car, wanted))
}

/// What to ask of tyres that have this much `grip`.
#[inline(always)]
pub fn acceleration(
    car: &Car,
    PathTarget { path, max_acceleration }: &PathTarget,
    grip: f64,
    params: &Params,
) -> DVec2 {
    let turning = car.speed * car.speed * path.curvature;
    let lagged_drift = path.drift - 0.5 * TICK * (car.acceleration.y - turning).clamp(-10.0, 10.0);
    let lateral = turning - params.offset_gain * path.offset - params.drift_gain * lagged_drift;

    let lagged_speed = car.speed - 0.5 * TICK * car.acceleration.x;
    let lagged_limit =
        path.limit_squared.sqrt() - 0.5 * TICK * path.limit_acceleration.max(-2.0 * grip);
    let for_limit =
        path.limit_acceleration + params.speed_gain * (lagged_limit - lagged_speed) / TICK;
    let drag = model::drag(car.speed, car.damage) / car.mass();
    let tightening = tightening(lateral, grip, params);
    // Braking for a car ahead gets only the grip that the turn leaves, or nearly.
    let for_traffic = (max_acceleration + drag)
        .max(-(grip * grip - 0.98 * lateral.powi(2).min(grip * grip)).sqrt());
    let forward = (for_limit + drag).min(for_traffic).min(tightening).max(-grip);
    DVec2::new(forward, lateral)
}

/// The best controls within the angle that the wheel can reach in one tick.
#[inline(always)]
pub fn within_reach(car: &Car, wanted: Controls) -> Controls {
    let alpha =
        wanted.alpha.max(car.steered_alpha - STEERING_STEP).min(car.steered_alpha + STEERING_STEP);
    if alpha == wanted.alpha || car.is_cooling_down() {
        return wanted;
    }
    at_angle(car, wanted, alpha)
}

/// The controls with this `alpha` that come closest to the `wanted` ones.
#[inline(never)]
fn at_angle(car: &Car, wanted: Controls, alpha: f64) -> Controls {
    // Less slip in the same direction gives nearly the same force. If the wheel is still turned
    // too far, or the wrong way, only the forward slip can be kept.
    let ((sin, cos), (wanted_sin, wanted_cos)) = (libm::sincos(alpha), libm::sincos(wanted.alpha));
    let slip = DVec2::new(wanted.vc * wanted_cos - car.speed, wanted.vc * wanted_sin);
    let share = car.speed * sin / (slip.y * cos - slip.x * sin);
    let share = if (0.0..1.0).contains(&share) { share } else { 1.0 };
    Controls::new(alpha, (car.speed + share * slip.x) / cos)
}
