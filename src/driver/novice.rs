//! A driver that plans nothing: it keeps to a lane, and brakes for the corners that it can see.

use super::{Crew, Driver, Failure, traffic};
use crate::sim::model::GRAVITY;
use crate::sim::{self, Controls, Situation};

/// The share of the tyres' grip that is used. More is the first way to go faster, and to crash.
const BRAVERY: f64 = 0.75;

/// The driver to copy when writing your own.
#[derive(Clone, Default)]
pub struct Novice {
    crew: Crew,
}

impl Driver for Novice {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let mut controls = sim::recover(situation.me).unwrap_or_else(|| race(situation));
        self.crew.attend(situation, situation.track.length() / 80.0, &mut controls);
        Ok(controls)
    }

    fn duplicate(&self) -> Option<Box<dyn Driver>> {
        Some(Box::new(self.clone()))
    }
}

fn race(situation: &Situation) -> Controls {
    let Situation { me, track, settings, .. } = situation;
    let grip = BRAVERY * GRAVITY * settings.surface.peak_friction();
    let lane = track.width() / 2.0;

    // Sideways, the tyres must follow the bend, and pull the car gently towards its lane.
    let bend = me.speed.powi(2) * situation.segment(0).curvature(lane);
    let wanted_cross_speed = (lane - me.road.to_right).clamp(-0.1 * me.speed, 0.1 * me.speed);
    let sideways = bend + 3.0 * (wanted_cross_speed - me.road.cross_speed);

    // Tyres push only by slipping: sideways when the wheel is turned by alpha, forwards when its
    // surface speed vc is above the car's.
    let friction = (sideways.abs() / GRAVITY).min(0.9 * settings.surface.peak_friction());
    let side_slip = settings.surface.slip_for(friction).copysign(sideways);
    let speed = corner_speed(situation, lane, grip).min(traffic::safe_speed(situation, |_| lane));
    let spare = if friction * GRAVITY > grip / 2.0 { 3.0 } else { 8.0 };
    let spin = (speed - me.speed).clamp(-8.0, spare);
    Controls::new(libm::atan2(side_slip, me.speed + spin), libm::hypot(side_slip, me.speed + spin))
}

/// The highest speed from which every corner within braking distance can be taken.
fn corner_speed(situation: &Situation, lane: f64, grip: f64) -> f64 {
    let me = situation.me;
    let braking = 0.8 * grip;
    let speed_in = |ahead| (grip / situation.segment(ahead).curvature(lane).abs()).sqrt();
    let mut speed = speed_in(0);
    let mut distance = me.road.to_end * situation.segment(0).scale;
    for ahead in 1..=situation.track.segments().len() {
        if distance > me.speed.powi(2) / braking {
            break;
        }
        let room = (distance - 0.2 * me.speed).max(0.0);
        speed = speed.min((speed_in(ahead).powi(2) + 2.0 * braking * room).sqrt());
        distance += situation.segment(ahead).length;
    }
    speed
}
