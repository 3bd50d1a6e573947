//! From a value function to an acceleration.

use glam::{DVec2, Vec4Swizzles};

use super::{CarModel, Cockpit, Motion, Observation};
use crate::learn::Policy;
use crate::sim::Situation;

/// Behind another car, a driver acts as if it went this many times as fast as it does. A slipstream
/// removes drag that braking relies on.
#[inline]
pub(crate) fn slipstream_caution(situation: &Situation) -> f64 {
    let is_towed =
        situation.nearby.first().is_some_and(|other| other.offset.y < situation.me.speed);
    if is_towed { 1.02 } else { 1.0 }
}

/// Drives greedily by a policy's value function, and holds the buffers for that.
#[derive(Clone, Debug)]
pub struct GreedyController {
    policy: Policy,
    model: CarModel,
    observation: Observation,
    inputs: Vec<f64>,
    gradient: Vec<f64>,
}

impl GreedyController {
    /// The policy must take the cockpit's inputs.
    pub fn new(policy: Policy, cockpit: &Cockpit) -> Self {
        let [inputs, gradient] = [(); 2].map(|()| vec![0.0; cockpit.input_count()]);
        let (model, observation) = (cockpit.model.clone(), Observation::default());
        Self { policy, model, observation, inputs, gradient }
    }

    /// The greedy acceleration: x along the velocity, y to its left.
    pub fn acceleration(&mut self, cockpit: &Cockpit, situation: &Situation) -> DVec2 {
        let me = situation.me;
        let mut motion = Motion::from(me);
        motion.speed *= slipstream_caution(situation);
        cockpit.observe_motion(&mut motion, &mut self.observation);
        self.observation.widen(&mut self.inputs);
        self.policy.evaluate(&self.inputs, &mut self.gradient);
        self.model.set_mass(me.mass());
        let slope = self.observation.costate(&self.gradient).zw().as_dvec2();
        self.model.greedy(motion.speed, slope, self.policy.law)
    }
}
