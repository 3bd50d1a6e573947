//! What the car can do: the limits that grip and power put on its acceleration.

use glam::DVec2;

use crate::sim::Surface;
use crate::sim::math::{greater, lesser};
use crate::sim::model::{self, GRAVITY, MAX_POWER, TANK};

/// Just short of full power, because a request beyond that is cut to 99.75%.
const POWER: f64 = 0.9995 * MAX_POWER;

/// The tyres and engine of a car of some mass. Accelerations are those that the tyres give, drag
/// aside, with x along the velocity and y to its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Envelope {
    /// What the tyres run on.
    pub surface: Surface,
    /// Slugs.
    pub mass: f64,
    /// Points, which add to the drag.
    pub damage: u32,
    /// The largest acceleration that is used.
    pub grip: f64,
}

impl Envelope {
    /// A car with a full tank that uses a `share` of the useful grip. More slip would give a little
    /// more, but costs power and is slow to steer out of.
    pub fn new(surface: Surface, share: f64) -> Self {
        let slip = match surface {
            Surface::Loose => 22.0,
            Surface::Hard | Surface::Asphalt => 14.0,
        };
        Self {
            surface,
            mass: model::mass(TANK),
            damage: 0,
            grip: share * GRAVITY * surface.friction(slip),
        }
    }

    /// The same car with other `fuel` and `damage`.
    pub fn with_load(&self, fuel: f64, damage: u32) -> Self {
        Self { mass: model::mass(fuel), damage, ..*self }
    }

    /// The engine's power for each slug of the car.
    #[inline]
    pub fn power(&self) -> f64 {
        POWER / self.mass
    }

    /// The deceleration from the air.
    #[inline]
    pub fn drag(&self, speed: f64) -> f64 {
        model::drag(speed, self.damage) / self.mass
    }

    /// The grip that is left for changing speed while turning with `lateral`.
    #[inline]
    pub fn spare_grip(&self, lateral: f64) -> f64 {
        greater(self.grip * self.grip - lateral * lateral, 0.0).sqrt()
    }

    /// The most forward acceleration, up to `wanted.x`, that the engine can give along with
    /// `wanted.y`; and the slip speed needed. `wanted` must be within grip.
    ///
    /// Power is mass · (speed · forward + slip · |acceleration|), which is convex in the forward
    /// part. Newton's method solves for that part, starting from `slip_guess`.
    #[inline(always)]
    pub fn within_power(&self, speed: f64, wanted: DVec2, slip_guess: f64) -> (f64, f64) {
        let budget = self.power();

        let mut forward = lesser(wanted.x, greater((budget - slip_guess * self.grip) / speed, 0.0));
        let mut steps_left = 8;
        loop {
            let total = (forward * forward + wanted.y * wanted.y + 1e-18).sqrt();
            let friction = total * (1.0 / GRAVITY);
            let slip = self.surface.slip_for(friction);
            let surplus = budget - speed * forward - slip * total;
            if (surplus >= 0.0 && forward >= wanted.x) || steps_left == 0 {
                return (forward, slip);
            }
            let total_slope = forward / total;
            let slip_slope = total_slope / (GRAVITY * self.surface.friction_slope(friction));
            let step = surplus / (speed + slip * total_slope + total * slip_slope);
            forward = lesser(forward + step, wanted.x);
            if surplus.abs() < 0.02 * budget && forward < wanted.x {
                return (forward, slip + slip_slope * step);
            }
            steps_left -= 1;
        }
    }
}
