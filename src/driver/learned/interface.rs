//! What an outside policy sees, and what its outputs mean, in both training and racing.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::cockpit::{MAX_NEIGHBOURS, Sensors};
use crate::driver::Tyres;
use crate::sim::model::CAR_WIDTH;
use crate::sim::{Car, Controls, Surface};

/// The most ticks for which an action is held.
pub const MAX_FRAME_SKIP: u32 = 100;

/// Feet beyond a wall at which an episode usually ends. A policy has never seen a car further off.
pub const OFF_ROAD_LIMIT: f64 = CAR_WIDTH;

/// How a policy is joined to a car.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    /// What the policy sees.
    #[serde(flatten)]
    pub sensors: Sensors,
    /// What the policy's two outputs mean.
    pub action: ActionKind,
    /// The ticks for which an action is held.
    pub frame_skip: u32,
}

impl Default for Interface {
    fn default() -> Self {
        Self { sensors: Sensors::default(), action: ActionKind::default(), frame_skip: 1 }
    }
}

impl Interface {
    /// Says which number is outside its limits, if one is.
    pub fn check(&self) -> Result<(), String> {
        let (ticks, cars) = (self.frame_skip, self.sensors.neighbours);
        if !(1..=MAX_FRAME_SKIP).contains(&ticks) {
            return Err(format!("frame_skip must be from 1 to {MAX_FRAME_SKIP}, not {ticks}"));
        } else if cars > MAX_NEIGHBOURS {
            return Err(format!("neighbours must be from 0 to {MAX_NEIGHBOURS}, not {cars}"));
        }
        Ok(())
    }
}

/// What an action's two numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ActionKind {
    /// The leftward and the forward acceleration, as shares of grip from −1 to 1. The shares are
    /// rounded to `f32`, so that a policy drives the same in single and double precision.
    #[default]
    Acceleration,
    /// The simulator's own `alpha` and `vc`.
    Raw,
}

/// Turns one car's actions into controls.
#[derive(Clone, Debug)]
pub struct Actuator {
    action: ActionKind,
    tyres: Tyres,
    /// The raw action, or the acceleration that the tyres can give.
    wanted: DVec2,
}

impl Actuator {
    /// For a car at the start of a session.
    pub fn new(action: ActionKind, surface: Surface) -> Self {
        Self { action, tyres: Tyres::new(surface), wanted: DVec2::ZERO }
    }

    /// Takes this tick's action.
    #[inline(always)]
    pub fn set_action(&mut self, car: &Car, [first, second]: [f64; 2]) {
        let share = |value: f64| f64::from((value as f32).clamp(-1.0, 1.0));
        self.wanted = match self.action {
            ActionKind::Raw => DVec2::new(first, second),
            ActionKind::Acceleration => {
                let wanted = DVec2::new(share(second), share(first)) * self.tyres.grip();
                self.tyres.attainable(car, wanted)
            }
        };
    }

    /// The controls for the action last set. They ask for a full tank.
    #[inline(always)]
    pub fn controls(&self, car: &Car) -> Controls {
        match self.action {
            ActionKind::Raw => Controls::new(self.wanted.x, self.wanted.y),
            ActionKind::Acceleration => self.tyres.controls_for(car, self.wanted),
        }
    }
}
