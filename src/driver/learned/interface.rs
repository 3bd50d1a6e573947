//! What an outside policy sees, and what its outputs mean, in both training and racing.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::cockpit::Sensors;
use crate::driver::Tyres;
use crate::sim::model::CAR_WIDTH;
use crate::sim::{Car, Controls, Surface};

/// The most ticks for which an action is held.
pub const MAX_FRAME_SKIP: u32 = 100;

/// Feet beyond a wall at which an episode usually ends. A policy has never seen a car further off.
pub const OFF_ROAD_LIMIT: f64 = CAR_WIDTH;

/// How a policy is joined to a car.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    /// What the policy sees.
    #[serde(flatten)]
    pub sensors: Sensors,
    /// What the policy's first two outputs mean.
    pub action: ActionKind,
    /// The ticks for which an action is held.
    pub frame_skip: u32,
    /// Who calls the car in. With `None`, nobody does in an episode, and the crew does in a race.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pits: Option<Pits>,
}

impl Default for Interface {
    fn default() -> Self {
        let (sensors, action) = Default::default();
        Self { sensors, action, frame_skip: 1, pits: None }
    }
}

impl Interface {
    /// Says which setting cannot work, if one cannot, for a policy that `has_base` or has none.
    pub fn check(&self, has_base: bool) -> Result<(), String> {
        let ticks = self.frame_skip;
        if !(1..=MAX_FRAME_SKIP).contains(&ticks) {
            return Err(format!("frame_skip must be from 1 to {MAX_FRAME_SKIP}, not {ticks}"));
        } else if has_base != (self.action == ActionKind::Residual) {
            return Err("action=\"residual\" and base need each other".into());
        }
        self.sensors.check()
    }

    /// How many numbers an action has.
    pub fn action_size(&self) -> usize {
        if self.pits == Some(Pits::Agent) { 5 } else { 2 }
    }
}

/// Who decides on pit stops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pits {
    /// A [`Crew`](crate::driver::Crew).
    Crew,
    /// The policy, by three more numbers from −1 to 1: a stop if above 0, the fuel to add from none
    /// to a tankful, and the damage to repair from none to all.
    Agent,
}

/// What an action's first two numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ActionKind {
    /// The leftward and the forward acceleration, as shares of grip from −1 to 1. The shares are
    /// rounded to `f32`, so that a policy drives the same in single and double precision.
    #[default]
    Acceleration,
    /// The simulator's own `alpha` and `vc`.
    Raw,
    /// As `Acceleration`, but added to the acceleration that a base driver asks for.
    Residual,
}

/// Turns one car's actions into controls.
#[derive(Clone, Debug)]
pub struct Actuator {
    pub(super) action: ActionKind,
    pub(super) tyres: Tyres,
    /// The raw action, or the acceleration that the tyres can give.
    wanted: DVec2,
    /// The wheel's velocity that gives that acceleration.
    wheel: DVec2,
}

impl Actuator {
    /// For a car at the start of a session.
    pub fn new(action: ActionKind, surface: Surface) -> Self {
        Self { action, tyres: Tyres::new(surface), wanted: DVec2::ZERO, wheel: DVec2::ZERO }
    }

    /// The tyres' last slip speed, which is all that one tick leaves to the next.
    pub(crate) fn slip_mut(&mut self) -> &mut f64 {
        &mut self.tyres.slip
    }

    /// Takes this tick's action, and the acceleration of any `base` driver.
    #[inline(always)]
    pub fn set_action(&mut self, car: &Car, [first, second]: [f64; 2], base: Option<DVec2>) {
        let share = |value: f64| f64::from((value as f32).clamp(-1.0, 1.0));
        self.wanted = match self.action {
            ActionKind::Raw => DVec2::new(first, second),
            ActionKind::Acceleration | ActionKind::Residual => {
                let wanted = DVec2::new(share(second), share(first)) * self.tyres.grip();
                self.tyres.attainable(car, base.map_or(wanted, |base| base + wanted))
            }
        };
    }

    /// Comes between `set_action` and `controls`. A batch is quicker for taking each step in turn.
    #[inline(always)]
    pub fn aim_wheel(&mut self, car: &Car) {
        self.wheel = self.tyres.wheel_for(car, self.wanted);
    }

    /// The controls for the action last set. They ask for a full tank.
    #[inline(always)]
    pub fn controls(&self, car: &Car) -> Controls {
        match self.action {
            ActionKind::Raw => Controls::new(self.wanted.x, self.wanted.y),
            _ => self.tyres.controls_for(car, self.wanted, self.wheel),
        }
    }
}
