//! What a driver asks for, and the limits on those controls.

use serde::{Deserialize, Serialize};

use super::Car;
use super::math::{greater, lesser};
use super::model::{COOL_DOWN_RATIO, MAX_DAMAGE, STEERING_STEP, TANK};

/// A cap on `vc`: far above any useful value, but small enough to square.
const MAX_VC: f64 = 1e9;

/// A driver's answer for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// The angle from the velocity to the wheel, left positive. The angle is kept within ±1, and
    /// moves by at most [`STEERING_STEP`] a tick.
    pub alpha: f64,
    /// The wheel's surface speed: above the car's speed to accelerate, below it to brake.
    pub vc: f64,
    /// Pounds of starting fuel, read on the first tick only. Outside 1 to 150 means a full tank.
    pub fuel: f64,
    /// Asks for a stop. The request is taken only in the 100 ft after the pit entry.
    pub pit: Option<PitOrder>,
    /// Whether the next tick's nearby list should include cars alongside.
    pub side_vision: bool,
}

/// The work to be done at a pit stop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PitOrder {
    /// Pounds to add, at 0.05 s each.
    pub fuel: f64,
    /// Damage points to repair meanwhile, at 0.005 s each.
    pub repair: u32,
}

impl Controls {
    /// Steering and wheel speed, with nothing else asked for.
    #[inline]
    pub fn new(alpha: f64, vc: f64) -> Self {
        Self { alpha, vc, ..Self::default() }
    }

    #[inline]
    pub(super) fn is_finite(&self) -> bool {
        // Infinity times zero is NaN, as is anything that NaN enters.
        self.alpha * 0.0 + self.vc * 0.0 == 0.0
            && self.pit.is_none_or(|order| order.fuel.is_finite())
    }
}

pub(super) fn fill_tank(car: &mut Car, fuel: f64) {
    car.fuel = if (1.0..=TANK).contains(&fuel) { fuel } else { TANK };
}

#[inline(always)]
pub(super) fn apply(car: &mut Car, controls: Controls) {
    car.request = controls;
    if car.progress.is_wrecked_by_reversing() {
        car.set_damage(MAX_DAMAGE);
    }
    steer(car, controls.alpha);
    car.vc = if car.is_cooling_down() {
        COOL_DOWN_RATIO * car.speed
    } else {
        controls.vc.clamp(-MAX_VC, MAX_VC)
    };
}

/// Releases the controls of a car that is not running.
pub(super) fn release(car: &mut Car) {
    steer(car, 0.0);
    car.vc = 0.0;
}

#[inline(always)]
fn steer(car: &mut Car, alpha: f64) {
    let reachable = lesser(
        greater(alpha, car.steered_alpha - STEERING_STEP),
        car.steered_alpha + STEERING_STEP,
    );
    car.steered_alpha = reachable.clamp(-1.0, 1.0);
    car.alpha = car.steered_alpha;
}
