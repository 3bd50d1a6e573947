//! A person at the keyboard.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::dvec2;

use crate::driver::{Conditions, Driver, Entrant, Failure, Plan, Tyres};
use crate::sim::model::TICK;
use crate::sim::{Controls, Situation};
use crate::track::Track;

/// Seconds that the steering takes from straight to full, so that a tap turns only a little.
const STEERING_S: f64 = 0.3;
/// Feet. A slow car turns no tighter than this.
const LEAST_RADIUS: f64 = 25.0;
/// Feet a second. The brakes let go here, as a car that stands cannot be steered.
const MIN_BRAKING_SPEED: f64 = 5.0;

/// The entrant `human`, who asks for an acceleration with four keys. Clones share the keys.
#[derive(Clone)]
pub struct Human {
    name: String,
    keys: Arc<Mutex<Keys>>,
}

/// What a key asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrivingKey {
    /// All the power that the tyres have grip left for.
    Accelerate,
    /// All the braking.
    Brake,
    /// A turn to the left.
    Left,
    /// A turn to the right.
    Right,
}

/// The keyboard's state, indexed by [`DrivingKey`].
#[derive(Default)]
struct Keys {
    held: [bool; 4],
    /// Pressed since the last tick, though perhaps released again.
    tapped: [bool; 4],
    is_disconnected: bool,
}

impl Human {
    /// What the user types to enter one.
    pub const NAME: &str = "human";

    /// A person who races under this name.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), keys: Arc::default() }
    }

    /// A key has gone down, or come up.
    pub fn set(&self, action: DrivingKey, is_down: bool) {
        let mut keys = self.keys();
        keys.held[action as usize] = is_down;
        keys.tapped[action as usize] |= is_down;
    }

    /// There will be no more keys, so the car retires.
    pub fn leave(&self) {
        self.keys().is_disconnected = true;
    }

    fn keys(&self) -> MutexGuard<'_, Keys> {
        self.keys.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entrant for Human {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> String {
        Self::NAME.into()
    }

    fn plan(&self, _: &Arc<Track>, conditions: Conditions) -> Arc<dyn Plan> {
        Arc::new(HumanDriver {
            human: self.clone(),
            tyres: Tyres::new(conditions.surface),
            steering: 0.0,
        })
    }
}

#[derive(Clone)]
struct HumanDriver {
    human: Human,
    tyres: Tyres,
    /// The steering, from −1 for right to 1 for left.
    steering: f64,
}

impl Driver for HumanDriver {
    fn drive(&mut self, &Situation { me, .. }: &Situation) -> Result<Controls, Failure> {
        let mut keys = self.human.keys();
        if keys.is_disconnected {
            return Err(Failure("the window was closed".into()));
        }
        let tapped = std::mem::take(&mut keys.tapped);
        let [accelerate, brake, left, right] =
            std::array::from_fn(|key| f64::from(keys.held[key] || tapped[key]));
        let step = TICK / STEERING_S;
        self.steering += (left - right - self.steering).clamp(-step, step);
        let grip = self.tyres.grip();
        let forward = accelerate - if me.speed > MIN_BRAKING_SPEED { brake } else { 0.0 };
        let lateral = self.steering * grip.min(me.speed * me.speed / LEAST_RADIUS);
        Ok(self.tyres.controls(me, dvec2(forward * grip, lateral)))
    }
}
