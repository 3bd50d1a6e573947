//! The tyre model, inverted.

use glam::DVec2;

use super::Params;
use crate::line::Envelope;
use crate::sim::math::{greater, lesser, rough_angle, unit_vector};
use crate::sim::model::{COOL_DOWN_RATIO, GRAVITY, MAX_POWER, SLIP_SCALE, Wheel};
use crate::sim::{Car, Controls, Situation, Surface};

/// Slip is kept under this share of the car's speed, which keeps alpha within its limits.
const MAX_SLIP_RATIO: f64 = 0.75;

/// Turns the acceleration that a driver wants from the tyres into alpha and vc.
#[derive(Clone, Debug)]
pub struct Tyres {
    envelope: Envelope,
    /// The last tick's slip speed, from which this tick's is found in one step.
    pub(super) slip: f64,
}

impl Tyres {
    /// Tyres for one car on a `surface`.
    pub fn new(surface: Surface) -> Self {
        Self { envelope: Envelope::new(surface, 1.0), slip: 0.0 }
    }

    /// The largest acceleration that is given.
    pub fn grip(&self) -> f64 {
        self.envelope.grip
    }

    /// The controls that come closest to `wanted`: x along the velocity, y to its left, drag aside.
    ///
    /// Where grip or power is short, turning comes before speeding up, and shares with braking.
    #[inline(always)]
    pub fn controls(&mut self, car: &Car, wanted: DVec2) -> Controls {
        let attainable = self.attainable(car, wanted);
        self.controls_for(car, attainable, self.wheel_for(car, attainable))
    }

    /// The first step of [`controls`](Self::controls): the acceleration that grip and power allow.
    #[inline(always)]
    pub(super) fn attainable(&mut self, car: &Car, mut wanted: DVec2) -> DVec2 {
        if car.is_cooling_down() {
            return wanted;
        }
        self.envelope.mass = car.mass();
        let grip = self.envelope.grip;
        if wanted.length_squared() > grip * grip {
            if wanted.x > 0.0 {
                wanted.y = greater(lesser(wanted.y, grip), -grip);
                wanted.x = self.envelope.spare_grip(wanted.y);
            } else {
                wanted *= grip / wanted.length();
            }
        }
        (wanted.x, self.slip) = self.envelope.within_power(car.speed, wanted, self.slip);
        wanted
    }

    /// The second step: the wheel's velocity for the acceleration that `attainable` has just returned.
    #[inline(always)]
    pub(super) fn wheel_for(&self, car: &Car, wanted: DVec2) -> DVec2 {
        let slip = lesser(self.slip, MAX_SLIP_RATIO * car.speed + 1.0);
        wanted * (slip / (wanted.length() + 1e-12)) + DVec2::new(car.speed, 0.0)
    }

    /// The last step, which takes the results of the first two.
    #[inline(always)]
    pub(super) fn controls_for(&self, car: &Car, wanted: DVec2, wheel: DVec2) -> Controls {
        if car.is_cooling_down() {
            return self.steer_while_slowed(wanted.y);
        }
        Controls::new(rough_angle(wheel), wheel.length())
    }

    /// After the finish the rules brake the wheel, so the sideways slip must be in proportion.
    #[cold]
    fn steer_while_slowed(&self, lateral: f64) -> Controls {
        let braking = self.envelope.spare_grip(lateral).max(0.3 * self.grip());
        Controls::new((1.0 - COOL_DOWN_RATIO) * lateral / braking, 0.0)
    }
}

/// What the tyres give for some controls on steady grip: x along the velocity, and y to its left.
pub(super) fn acceleration(
    &Situation { me, settings, .. }: &Situation,
    controls: Controls,
) -> DVec2 {
    let wheel = Wheel {
        surface: settings.surface,
        load: me.mass() * GRAVITY,
        speed: me.speed,
        direction: unit_vector(controls.alpha.clamp(-1.0, 1.0)),
        slip_scale: SLIP_SCALE,
    };
    let asked = wheel.grip(controls.vc);
    let given = if asked.power > MAX_POWER { wheel.govern(controls.vc) } else { asked };
    given.force / me.mass()
}

/// The most forward acceleration for a car that asks for `lateral`. Past its `grip` the result is
/// light braking, which costs almost no cornering force and soon tightens the turn.
#[inline(always)]
pub(super) fn tightening(lateral: f64, grip: f64, params: &Params) -> f64 {
    greater(params.tightening_gain * (grip - lateral.abs()), -params.max_tightening * grip)
}
