//! Playing an episode, and estimating each step's advantage.

use rand::RngExt;

use super::loss::{Softmax, VALUE_UNIT};
use super::network::VALUE;
use super::{
    ActionChoices, Activations, GameEpisode, OPTIONS, PolicyNetwork, PpoSettings, StepOutcome,
};
use crate::learn::Rng;

/// One episode: a row of inputs and a [`Decision`] for each agent at each step.
#[derive(Default)]
pub struct EpisodeBuffer {
    inputs: Vec<f32>,
    decisions: Vec<Decision>,
    activations: Activations,
}

pub struct Decision {
    pub action: ActionChoices,
    /// The logarithm of the action's probability when it was drawn.
    pub log_probability: f32,
    pub value: f32,
    /// The step's reward, until the episode is over.
    pub advantage: f32,
}

pub type StepSample<'a> = (&'a [f32], &'a Decision);

impl EpisodeBuffer {
    /// Plays `episode` in place of the last one, and returns false if it failed.
    pub fn collect_from(
        &mut self,
        mut episode: impl GameEpisode,
        network: &PolicyNetwork,
        settings: &PpoSettings,
        rng: &mut Rng,
    ) -> bool {
        let Self { inputs, decisions, activations } = self;
        inputs.clear();
        decisions.clear();
        let agents = episode.agents();
        let (mut actions, mut rewards) = (vec![[0; 2]; agents], vec![0.0; agents]);
        let mut outcome = StepOutcome::Running;
        loop {
            let seen = inputs.len();
            inputs.resize(seen + agents * network.input_count(), 0.0);
            episode.observe(&mut inputs[seen..]);
            let outputs = network.forward(&inputs[seen..], activations);
            if outcome == StepOutcome::Over {
                inputs.truncate(seen);
                for (agent, last) in outputs.iter().enumerate() {
                    let own = decisions[agent..].iter_mut().step_by(agents);
                    estimate_advantages(own, VALUE_UNIT * last[VALUE], settings);
                }
                return true;
            }
            for (outputs, action) in outputs.iter().zip(&mut actions) {
                let softmax = Softmax::of(outputs);
                *action = softmax.each_ref().map(|softmax| draw(&softmax.probabilities, rng));
                let log_probability = Softmax::log_probability(&softmax, *action);
                let value = VALUE_UNIT * outputs[VALUE];
                decisions.push(Decision {
                    action: *action,
                    log_probability,
                    value,
                    advantage: 0.0,
                });
            }
            outcome = episode.step(&actions, &mut rewards);
            if outcome == StepOutcome::Failed {
                return false;
            }
            for (decision, reward) in decisions.iter_mut().rev().zip(rewards.iter().rev()) {
                decision.advantage = *reward;
            }
        }
    }

    pub fn samples(&self) -> impl Iterator<Item = StepSample<'_>> {
        self.inputs.chunks_exact(self.inputs.len() / self.decisions.len()).zip(&self.decisions)
    }
}

fn draw(probabilities: &[f32; OPTIONS], rng: &mut Rng) -> usize {
    let mut left: f32 = rng.random();
    let is_drawn = |probability: &f32| {
        left -= probability;
        left < 0.0
    };
    probabilities.iter().position(is_drawn).unwrap_or(0)
}

/// Generalised advantage estimation (Schulman et al. 2016), for one agent.
fn estimate_advantages<'a>(
    decisions: impl DoubleEndedIterator<Item = &'a mut Decision>,
    last_value: f32,
    settings: &PpoSettings,
) {
    let (gamma, lambda) = (settings.gamma as f32, settings.lambda as f32);
    let mut lambda_return = last_value;
    for decision in decisions.rev() {
        decision.advantage += gamma * lambda_return - decision.value;
        lambda_return = decision.value + lambda * decision.advantage;
    }
}
