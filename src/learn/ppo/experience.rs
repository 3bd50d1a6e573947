//! Playing an episode, and working out how much better than expected each step went.

use rand::RngExt;

use super::loss::{Odds, VALUE_UNIT};
use super::network::VALUE;
use super::{Action, Activations, Episode, Network, OPTIONS, PpoSettings, Progress};
use crate::learn::Rng;

/// One episode: a row of inputs and a [`Decision`] for each agent at each step.
#[derive(Default)]
pub struct Experience {
    inputs: Vec<f32>,
    decisions: Vec<Decision>,
    activations: Activations,
}

pub struct Decision {
    pub action: Action,
    /// The logarithm of the chance that the action had.
    pub log_chance: f32,
    pub value: f32,
    /// The step's reward, until the episode is over.
    pub advantage: f32,
}

pub type Sample<'a> = (&'a [f32], &'a Decision);

impl Experience {
    /// Plays `episode` in place of the last one, and says whether it could.
    pub fn gather(
        &mut self,
        mut episode: impl Episode,
        network: &Network,
        settings: &PpoSettings,
        rng: &mut Rng,
    ) -> bool {
        let Self { inputs, decisions, activations } = self;
        inputs.clear();
        decisions.clear();
        let agents = episode.agents();
        let (mut actions, mut rewards) = (vec![[0; 2]; agents], vec![0.0; agents]);
        let mut progress = Progress::Running;
        loop {
            let seen = inputs.len();
            inputs.resize(seen + agents * network.input_count(), 0.0);
            episode.observe(&mut inputs[seen..]);
            let outputs = network.forward(&inputs[seen..], activations);
            if progress == Progress::Over {
                inputs.truncate(seen);
                for (agent, last) in outputs.iter().enumerate() {
                    let own = decisions[agent..].iter_mut().step_by(agents);
                    estimate_advantages(own, VALUE_UNIT * last[VALUE], settings);
                }
                return true;
            }
            for (outputs, action) in outputs.iter().zip(&mut actions) {
                let odds = Odds::of(outputs);
                *action = odds.each_ref().map(|odds| draw(&odds.chances, rng));
                let log_chance = Odds::log_chance(&odds, *action);
                let value = VALUE_UNIT * outputs[VALUE];
                decisions.push(Decision { action: *action, log_chance, value, advantage: 0.0 });
            }
            progress = episode.step(&actions, &mut rewards);
            if progress == Progress::Void {
                return false;
            }
            for (decision, reward) in decisions.iter_mut().rev().zip(rewards.iter().rev()) {
                decision.advantage = *reward;
            }
        }
    }

    pub fn samples(&self) -> impl Iterator<Item = Sample<'_>> {
        self.inputs.chunks_exact(self.inputs.len() / self.decisions.len()).zip(&self.decisions)
    }
}

fn draw(chances: &[f32; OPTIONS], rng: &mut Rng) -> usize {
    let mut left: f32 = rng.random();
    let is_drawn = |chance: &f32| {
        left -= chance;
        left < 0.0
    };
    chances.iter().position(is_drawn).unwrap_or(0)
}

/// Generalised advantage estimation (Schulman et al. 2016), for one agent.
fn estimate_advantages<'a>(
    decisions: impl DoubleEndedIterator<Item = &'a mut Decision>,
    last_value: f32,
    settings: &PpoSettings,
) {
    let (gamma, lambda) = (settings.gamma as f32, settings.lambda as f32);
    let mut to_come = last_value;
    for decision in decisions.rev() {
        decision.advantage += gamma * to_come - decision.value;
        to_come = decision.value + lambda * decision.advantage;
    }
}
