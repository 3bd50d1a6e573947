//! The car as the learner knows it, and its greedy control (Coulom 2002, §6.1–6.2).
//!
//! The control is the acceleration that the tyres give: x along the velocity, y to its left. Grip
//! keeps the control in a disc, from which the engine's power cuts off the front (Figure 6.1).

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::learn::{Law, choices};
use crate::line::Envelope;
use crate::sim::model::{GRAVITY, TICK};
use crate::sim::{Car, Surface};

/// The equations need a speed above 0 (6.2.1). In a race, recovery takes over before this.
pub(super) const MIN_SPEED: f64 = 10.0;

/// The length of the table of power lost to slip.
const SLIPS: u32 = 64;

choices! {
    /// Where the engine's power goes.
    pub enum Losses {
        /// All of it speeds the car up, as in the thesis.
        None = "none",
        /// Slipping tyres take their part, as in a race.
        Slip = "slip",
    }
}

/// The state of a car.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Motion {
    /// Feet, on the track's map.
    pub position: DVec2,
    /// The unit vector along the velocity.
    pub heading: DVec2,
    /// Feet a second.
    pub speed: f64,
    /// The segment's index. As in a race, the index only moves forward.
    pub segment: usize,
}

impl From<&Car> for Motion {
    /// The simulator's two-step rule is the same as [`CarModel::advance`] for a velocity that lags by
    /// half a tick. So the model needs no memory of the last control.
    #[inline(always)]
    fn from(car: &Car) -> Self {
        let velocity = car.velocity - 0.5 * TICK * car.previous_acceleration;
        Self {
            position: car.position,
            heading: velocity.try_normalize().unwrap_or_else(|| car.body_direction()),
            speed: velocity.length().max(MIN_SPEED),
            segment: car.road.segment,
        }
    }
}

/// The power that slip takes from each slug at some acceleration, and the loss's derivative with
/// respect to the acceleration's square.
#[derive(Clone, Copy, Debug, Default)]
struct SlipLoss {
    acceleration_squared: f64,
    power: f64,
    slope: f64,
}

/// A point mass with the grip, power and drag of the simulator's car.
#[derive(Clone, Debug)]
pub struct CarModel {
    envelope: Envelope,
    /// From no slip up to full grip. Empty without losses.
    slip_losses: Vec<SlipLoss>,
}

impl CarModel {
    /// A car with a full tank.
    pub fn new(surface: Surface, losses: Losses) -> Self {
        let mut model = Self { envelope: Envelope::new(surface, 1.0), slip_losses: Vec::new() };
        if losses == Losses::Slip {
            let step = surface.slip_for(model.grip() / GRAVITY) / f64::from(SLIPS);
            let loss = |i| model.loss(GRAVITY * surface.friction(step * f64::from(i)));
            model.slip_losses = (1..=SLIPS).map(loss).collect();
        }
        model
    }

    /// The thesis's a_t.
    pub fn grip(&self) -> f64 {
        self.envelope.grip
    }

    /// Sets the car's mass. A new model has a full tank.
    pub fn set_mass(&mut self, slugs: f64) {
        self.envelope.mass = slugs;
    }

    /// The thesis's P/m.
    pub fn power(&self) -> f64 {
        self.envelope.power()
    }

    fn loss(&self, acceleration: f64) -> SlipLoss {
        let (surface, friction) = (self.envelope.surface, acceleration / GRAVITY);
        let slip = surface.slip_for(friction);
        let stiffness = GRAVITY * surface.friction_slope(friction);
        SlipLoss {
            acceleration_squared: acceleration * acceleration,
            power: acceleration * slip,
            slope: 0.5 * (slip / acceleration.max(1e-9) + 1.0 / stiffness),
        }
    }

    fn loss_of(&self, control: DVec2) -> SlipLoss {
        if self.slip_losses.is_empty() { SlipLoss::default() } else { self.loss(control.length()) }
    }

    /// The c of the cost c·|u|²/2 for which `law` is the best control. For bang-bang it is nearly 0.
    pub fn effort_cost(&self, law: Law) -> f64 {
        match law {
            Law::Linear { gain } | Law::Smooth { gain } => 1.0 / (gain * self.grip().powi(2)),
            Law::BangBang | Law::Filippov | Law::SecondOrder => 1e-15,
        }
    }

    /// The control that makes the most of `slope`, the value's gradient with respect to velocity.
    pub fn greedy(&self, speed: f64, slope: DVec2, law: Law) -> DVec2 {
        let size = self.grip() * law.effort(self.grip() * slope.length());
        let free = size * slope.normalize_or_zero();
        if free.x <= 0.0 || speed * free.x + self.loss_of(free).power <= self.power() {
            return free;
        }
        let cost = self.effort_cost(law);
        let at = |loss: &SlipLoss| {
            let forward = (self.power() - loss.power) / speed;
            let price = power_price(speed, forward, slope.x - cost * forward, loss);
            DVec2::new(forward, slope.y / (cost + 2.0 * price * loss.slope))
        };
        // The slip loss depends on the control, so search the table for the consistent pair.
        let excess = |loss: &SlipLoss| at(loss).length_squared() - loss.acceleration_squared;
        let enough = self.slip_losses.partition_point(|loss| excess(loss) > 0.0);
        let control = match &self.slip_losses[enough.saturating_sub(1)..] {
            [] => at(&SlipLoss::default()),
            [below, above, ..] if enough > 0 => {
                at(below).lerp(at(above), excess(below) / (excess(below) - excess(above)))
            }
            [nearest, ..] => at(nearest),
        };
        let forward = control.x.min(self.grip());
        let spare = self.envelope.spare_grip(forward);
        DVec2::new(forward, control.y.min(spare).max(-spare))
    }

    /// The control nearest to `control` that grip and power allow.
    pub fn limit(&self, speed: f64, control: DVec2) -> DVec2 {
        let control = control.clamp_length_max(self.grip());
        control.with_x(match self.slip_losses.is_empty() {
            true => control.x.min(self.power() / speed),
            false if control.x <= 0.0 => control.x,
            false => self.envelope.within_power(speed, control, 3.0).0,
        })
    }

    /// Equation 6.1.1, for a control within limits: first the velocity, then the position.
    pub fn advance(&self, motion: &mut Motion, control: DVec2, seconds: f64) {
        let (speed, turn) = self.velocity_change(motion.speed, control, seconds);
        (motion.speed, motion.heading) = (speed, motion.heading.rotate(turn).normalize());
        motion.position += motion.heading * (speed * seconds);
    }

    /// The new speed, and the cosine and sine of the angle through which the velocity turns.
    pub fn velocity_change(&self, speed: f64, control: DVec2, seconds: f64) -> (f64, DVec2) {
        let next = (speed + (control.x - self.envelope.drag(speed)) * seconds).max(MIN_SPEED);
        let half = control.y * seconds / (speed + next);
        (next, DVec2::new(1.0 - half * half, 2.0 * half) / (1.0 + half * half))
    }

    /// The gradient of `slope` · acceleration with respect to the velocity, under a greedy
    /// `control`: more speed brings drag and leaves less power, and the control turns with the car.
    pub fn velocity_effect(&self, speed: f64, control: DVec2, slope: DVec2, law: Law) -> DVec2 {
        let loss = self.loss_of(control);
        let is_flat_out = speed * control.x + loss.power > 0.98 * self.power();
        let worth = if is_flat_out { slope.x - self.effort_cost(law) * control.x } else { 0.0 };
        let price = power_price(speed, control.x.max(0.0), worth, &loss);
        let drag = self.envelope.drag(speed);
        DVec2::new(
            -2.0 * drag / speed * slope.x - price * control.x,
            (control - DVec2::new(drag, 0.0)).perp_dot(slope) / speed,
        )
    }
}

/// The power limit's Lagrange multiplier, given the `worth` of more `forward` acceleration.
fn power_price(speed: f64, forward: f64, worth: f64, loss: &SlipLoss) -> f64 {
    (worth / (speed + 2.0 * loss.slope * forward)).max(0.0)
}
