//! From a value function to an acceleration.

use glam::{DVec2, Vec4Swizzles};

use super::{CarModel, Cockpit, Motion, Observation};
use crate::learn::Policy;
use crate::sim::Situation;

/// Behind another car, the policy is told that it goes this much faster than it does. A slipstream
/// takes away drag that it counts on for braking.
const SLIPSTREAM_CAUTION: f64 = 1.02;

/// A policy with the working memory to drive by it.
#[derive(Clone, Debug)]
pub struct Pilot {
    policy: Policy,
    model: CarModel,
    observation: Observation,
    inputs: Vec<f64>,
    gradient: Vec<f64>,
}

impl Pilot {
    /// The policy must take the cockpit's inputs.
    pub fn new(policy: Policy, cockpit: &Cockpit) -> Self {
        let [inputs, gradient] = [(); 2].map(|()| vec![0.0; cockpit.input_count()]);
        let (model, observation) = (cockpit.model.clone(), Observation::default());
        Self { policy, model, observation, inputs, gradient }
    }

    /// The greedy acceleration: x along the velocity, y to its left.
    pub fn acceleration(&mut self, cockpit: &Cockpit, situation: &Situation) -> DVec2 {
        let Situation { me, nearby, .. } = *situation;
        let mut motion = Motion::from(me);
        if nearby.first().is_some_and(|nearest| nearest.offset.y < me.speed) {
            motion.speed *= SLIPSTREAM_CAUTION;
        }
        cockpit.look(&mut motion, &mut self.observation);
        self.observation.widen(&mut self.inputs);
        self.policy.evaluate(&self.inputs, &mut self.gradient);
        self.model.set_mass(me.mass());
        let slope = self.observation.costate(&self.gradient).zw().as_dvec2();
        self.model.greedy(motion.speed, slope, self.policy.law)
    }
}
