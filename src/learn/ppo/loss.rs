//! What PPO minimises, and its gradient.

use super::experience::{Decision, Sample};
use super::network::{OUTPUTS, VALUE};
use super::{Action, Activations, Network, OPTIONS, PpoSettings};
use crate::learn::vector::Aligned;

/// The value for which the network's output is 1.
pub const VALUE_UNIT: f32 = 2.0;

/// A step stops counting once the chance of its action has moved by this share, the way it should.
const CLIP: f32 = 0.2;

/// Logits further below the highest count as this far, which keeps subnormal numbers out.
const MAX_LOGIT_GAP: f32 = 20.0;

/// The chances of one choice's options.
pub struct Odds {
    pub chances: [f32; OPTIONS],
    logs: [f32; OPTIONS],
}

impl Odds {
    /// The softmax of each choice's logits.
    pub fn of(outputs: &[f32; OUTPUTS]) -> [Self; 2] {
        [0, 1].map(|choice| {
            let logits = outputs.as_chunks::<OPTIONS>().0[choice];
            let highest = logits.into_iter().fold(f32::MIN, f32::max);
            let logits = logits.map(|logit| (logit - highest).max(-MAX_LOGIT_GAP));
            let weights = logits.map(decay);
            let sum: f32 = weights.iter().sum();
            let log_sum = libm::logf(sum);
            Self {
                chances: weights.map(|weight| weight / sum),
                logs: logits.map(|logit| logit - log_sum),
            }
        })
    }

    pub fn log_chance([first, second]: &[Self; 2], action: Action) -> f32 {
        first.logs[action[0]] + second.logs[action[1]]
    }

    fn entropy(&self) -> f32 {
        self.chances.iter().zip(self.logs).map(|(chance, log)| -chance * log).sum()
    }
}

/// e to a power from −[`MAX_LOGIT_GAP`] to 0, by arithmetic that vector instructions can do.
#[inline(always)]
fn decay(power: f32) -> f32 {
    let x = power / 32.0;
    let root = 1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x / 120.0))));
    (0..5).fold(root, |power, _| power * power)
}

/// The clipped surrogate, less the entropy, plus half the squared error of the value.
pub struct Loss {
    /// Those of the batch's advantages.
    mean: f32,
    deviation: f32,
    entropy: f32,
    /// What each step counts for.
    weight: f32,
}

impl Loss {
    /// For a batch of `samples`, with a share of the annealing `left`.
    pub fn new(samples: &[Sample], settings: &PpoSettings, left: f64) -> Self {
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            let terms = samples.iter().map(|(_, decision)| term(decision.advantage.into()));
            terms.sum::<f64>() / samples.len() as f64
        };
        let mean = mean_of(&|advantage| advantage);
        Self {
            mean: mean as f32,
            deviation: mean_of(&|advantage| (advantage - mean).powi(2)).sqrt() as f32 + 1e-6,
            entropy: (settings.entropy * left) as f32,
            weight: 1.0 / settings.batch as f32,
        }
    }

    /// The derivatives by the network's `outputs`, for one step.
    fn slopes(&self, outputs: &[f32; OUTPUTS], decision: &Decision) -> [f32; OUTPUTS] {
        let odds = Odds::of(outputs);
        let ratio = libm::expf(Odds::log_chance(&odds, decision.action) - decision.log_chance);
        let advantage = (decision.advantage - self.mean) / self.deviation;
        let is_clipped = if advantage > 0.0 { ratio > 1.0 + CLIP } else { ratio < 1.0 - CLIP };
        let pull = if is_clipped { 0.0 } else { advantage * ratio };

        let mut slopes = [0.0; OUTPUTS];
        for (choice, odds) in odds.iter().enumerate() {
            let entropy = odds.entropy();
            for (option, (chance, log)) in odds.chances.into_iter().zip(odds.logs).enumerate() {
                let taken = f32::from(option == decision.action[choice]);
                slopes[choice * OPTIONS + option] =
                    pull * (chance - taken) + self.entropy * chance * (log + entropy);
            }
        }
        slopes[VALUE] = outputs[VALUE] - (decision.value + decision.advantage) / VALUE_UNIT;
        slopes.map(|slope| slope * self.weight)
    }
}

/// One thread's part of a minibatch.
#[derive(Default)]
pub struct Shard {
    pub gradient: Aligned,
    inputs: Vec<f32>,
    slopes: Vec<[f32; OUTPUTS]>,
    activations: Activations,
    errors: Activations,
}

impl Shard {
    pub fn differentiate(&mut self, network: &Network, samples: &[Sample], loss: &Loss) {
        let Self { gradient, inputs, slopes, activations, errors } = self;
        if gradient.is_empty() {
            *gradient = Aligned::zeros(network.weights().len());
        }
        inputs.clear();
        samples.iter().for_each(|(row, _)| inputs.extend_from_slice(row));
        let outputs = network.forward(inputs, activations).iter().zip(samples);
        slopes.clear();
        slopes.extend(outputs.map(|(outputs, (_, decision))| loss.slopes(outputs, decision)));
        network.backward(inputs, activations, slopes, errors, gradient);
    }
}
