//! What a racer is paid for: progress, less what it costs to be near a wall or away from the line.
//!
//! Progress is counted in seconds: those that the planned line would take, or else feet of centre
//! line at a usual speed. A car that keeps up earns 0.

use glam::{DVec2, Vec4Swizzles};

use super::dual::Dual;
use super::road::Place;
use super::{Setup, Sight, knob};

#[derive(Clone, Copy, Debug)]
pub struct Reward {
    /// The reward for making progress at twice the usual rate.
    scale: f64,
    pub s_gamma: f64,
    /// Whether walls push back gradually. A learner of gradients sees nothing of a sudden end, and
    /// a learner of values does better with one.
    is_cushioned: bool,
}

impl Reward {
    pub fn new(setup: &Setup) -> Self {
        let s_gamma = setup.settings.s_gamma;
        let is_cushioned = setup.settings.costate_weight > 0.0 || knob("CUSH", 0.0) > 0.0;
        let second = knob("SECOND", if is_cushioned { 10.0 } else { 0.25 });
        Self { scale: second / s_gamma, s_gamma, is_cushioned }
    }

    /// The value of being a second ahead.
    pub fn second(&self) -> f64 {
        self.scale * self.s_gamma
    }

    /// What a lost car earns for ever after.
    pub fn when_lost(&self) -> f64 {
        -self.scale * knob!("LOST", 1.0)
    }

    pub fn is_lost(&self, place: &Place) -> bool {
        let least = if self.is_cushioned { knob!("DEEP", -12.0) } else { knob!("EDGE", 1.0) };
        f64::from(place.clearance()) < least || place.direction.x < -0.3
    }

    /// The reward, and its gradient with respect to the position when progress is paid for by
    /// the distance made (see `costates`).
    pub fn at(&self, speed: f64, place: &Place, sight: &Sight) -> (f64, DVec2) {
        let mut loss = straying(sight.stray);
        if self.is_cushioned {
            loss = loss + cushion(place.to_left) + cushion(place.to_right);
        }
        let pace = if knob!("VEL", 0.0) > 0.0 { place.direction.x / 120.0 } else { sight.pace.x };
        let reward = speed * pace - 1.0 - f64::from(loss.value);
        let slope = self.s_gamma * sight.pace - loss.slope.xy().as_dvec2();
        (self.scale * reward, self.scale * slope)
    }
}

/// Seconds lost each second for being this many feet from a wall.
fn cushion(clearance: Dual) -> Dual {
    let depth = clearance * -1.0 + knob!("CUSHION", 3.5) as f32;
    if depth.value <= 0.0 {
        return Dual::default();
    }
    let soft = knob!("SOFT", 8.0) as f32;
    depth * depth.squashed(soft) * (soft * knob!("WALL", 0.03) as f32)
}

/// The same for being this many feet from the line. It levels off, so that a car that is far from
/// the line rejoins it where that is quickest.
fn straying(offset: Dual) -> Dual {
    let reach = knob!("REACH", 8.0) as f32;
    let squashed = offset.squashed(reach);
    squashed * squashed * (reach * reach * knob!("STRAY", 0.006) as f32)
}
