//! Mechanisms, such as the thesis's pendulum and swimmer, as environments.

use std::any::Any;
use std::sync::Arc;

use rand::SeedableRng;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Batch, EnvError, EnvShape, Environment, Outputs};
use crate::learn::mechanism::{CONTROL_INTERVAL_S, SUBSTEPS, Simulation};
use crate::learn::{Rng, Task, Termination};
use crate::stop::StopToken;

/// Where a mechanism's episodes start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MechanismStart {
    /// Where training trials start.
    #[default]
    Random,
    /// Where the test starts.
    Test,
}

/// A mechanism, stepped as in its test. A step's reward is the integral of the reward rate.
#[derive(Clone)]
pub struct MechanismEnv {
    simulation: Arc<Simulation>,
    start: MechanismStart,
    state: Vec<f64>,
    control: Vec<f64>,
    features: Vec<f64>,
    /// The reward and the termination of the step that has yet to be reported.
    reward: f64,
    has_just_ended: bool,
    is_active: bool,
}

impl MechanismEnv {
    /// No observed value is further from 0 than this.
    pub const LIMIT: f32 = 100.0;

    /// Makes `count` environments, which see the features of the simulation's model.
    pub fn batch(
        simulation: Simulation,
        start: MechanismStart,
        count: usize,
    ) -> Result<Batch, EnvError> {
        let simulation = Arc::new(simulation);
        Batch::new(count, || Self {
            simulation: Arc::clone(&simulation),
            start,
            state: Vec::new(),
            control: vec![0.0; simulation.control_count()],
            features: vec![0.0; simulation.feature_count()],
            reward: 0.0,
            has_just_ended: false,
            is_active: false,
        })
    }

    /// The positions, then the speeds; nothing before the first reset.
    pub fn state(&self) -> &[f64] {
        &self.state
    }

    /// The control that was last held.
    pub fn control(&self) -> &[f64] {
        &self.control
    }

    fn act(&mut self, actions: &[f64]) {
        for (control, &action) in self.control.iter_mut().zip(actions) {
            *control = (action as f32).clamp(-1.0, 1.0).into();
        }
        let step = self.simulation.advance_finely(&mut self.state, &self.control, SUBSTEPS);
        self.reward = step.reward * CONTROL_INTERVAL_S;
        if let Termination::Terminal(for_ever) = step.termination {
            // Charge the rest of the test, or crashing would be a way to escape negative rewards.
            self.reward += for_ever * self.simulation.mechanism().test().seconds;
            (self.has_just_ended, self.is_active) = (true, false);
        }
    }
}

impl Environment for MechanismEnv {
    fn shape(&self) -> EnvShape {
        let (observation, action) = (self.features.len(), self.control.len());
        EnvShape { agents: 1, observation, action, info: &[], info_lists: Default::default() }
    }

    fn reset(&mut self, seed: u64, _: &StopToken) -> Result<(), EnvError> {
        self.state = match self.start {
            MechanismStart::Random => self.simulation.start(&mut Rng::seed_from_u64(seed)),
            MechanismStart::Test => self.simulation.mechanism().test().start,
        };
        self.control.fill(0.0);
        self.is_active = true;
        Ok(())
    }

    fn step(group: &mut Vec<(&mut Self, &[f64])>) -> Result<(), EnvError> {
        group.iter_mut().for_each(|(environment, actions)| environment.act(actions));
        Ok(())
    }

    fn observe(group: &mut [&mut Self], observations: &mut [f32]) {
        let mut values = observations.iter_mut();
        for Self { simulation, state, features, .. } in group {
            simulation.features(state, features);
            for (&feature, value) in features.iter().zip(&mut values) {
                *value = (feature as f32).clamp(-Self::LIMIT, Self::LIMIT);
            }
        }
    }

    fn report(&mut self, outputs: &mut Outputs) {
        outputs.rewards[0] = std::mem::take(&mut self.reward);
        outputs.terminated[0] = std::mem::take(&mut self.has_just_ended);
    }

    fn is_active(&self, _: usize) -> bool {
        self.is_active
    }

    fn snapshot(&self) -> Result<Box<dyn Any + Send>, EnvError> {
        Ok(Box::new(self.clone()))
    }

    fn restore(&mut self, snapshot: &dyn Any) -> Result<(), EnvError> {
        self.clone_from(snapshot.downcast_ref().ok_or(EnvError::ForeignSnapshot)?);
        Ok(())
    }

    fn save(&self) -> Value {
        json!((&self.state, &self.control, self.is_active))
    }

    fn load(&mut self, saved: Value, _: &StopToken) -> Result<(), EnvError> {
        (self.state, self.control, self.is_active) =
            serde_json::from_value(saved).map_err(|_| EnvError::ForeignSnapshot)?;
        Ok(())
    }
}
