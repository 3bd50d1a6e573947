//! What PPO minimises, and its gradient.

use super::experience::{Decision, StepSample};
use super::network::{OUTPUTS, VALUE};
use super::{ActionChoices, Activations, OPTIONS, PolicyNetwork, PpoSettings};
use crate::learn::vector::Aligned;

/// The value for which the network's output is 1.
pub const VALUE_UNIT: f32 = 2.0;

/// PPO's ε: the ratio of an action's new and old probabilities is clipped to 1 ± this.
const CLIP: f32 = 0.2;

/// Logits further below the highest count as this far, which keeps subnormal numbers out.
const MAX_LOGIT_GAP: f32 = 20.0;

/// The probabilities of one choice's options.
pub struct Softmax {
    pub probabilities: [f32; OPTIONS],
    log_probabilities: [f32; OPTIONS],
}

impl Softmax {
    /// The softmax of each choice's logits.
    pub fn of(outputs: &[f32; OUTPUTS]) -> [Self; 2] {
        [0, 1].map(|choice| {
            let logits = outputs.as_chunks::<OPTIONS>().0[choice];
            let highest = logits.into_iter().fold(f32::MIN, f32::max);
            let logits = logits.map(|logit| (logit - highest).max(-MAX_LOGIT_GAP));
            let weights = logits.map(fast_exp);
            let sum: f32 = weights.iter().sum();
            let log_sum = libm::logf(sum);
            Self {
                probabilities: weights.map(|weight| weight / sum),
                log_probabilities: logits.map(|logit| logit - log_sum),
            }
        })
    }

    pub fn log_probability([first, second]: &[Self; 2], action: ActionChoices) -> f32 {
        first.log_probabilities[action[0]] + second.log_probabilities[action[1]]
    }

    fn entropy(&self) -> f32 {
        let options = self.probabilities.iter().zip(self.log_probabilities);
        options.map(|(probability, log)| -probability * log).sum()
    }
}

/// e to a power from −[`MAX_LOGIT_GAP`] to 0, by arithmetic that vector instructions can do.
#[inline(always)]
fn fast_exp(power: f32) -> f32 {
    let x = power / 32.0;
    let root = 1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x / 120.0))));
    (0..5).fold(root, |power, _| power * power)
}

/// The clipped surrogate, less the entropy, plus half the squared error of the value.
pub struct Loss {
    /// The mean and the standard deviation of the batch's advantages.
    mean: f32,
    deviation: f32,
    entropy: f32,
    /// Each step's weight in the minibatch's mean.
    weight: f32,
}

impl Loss {
    /// For a batch of `samples`, with a share of the annealing `left`.
    pub fn new(samples: &[StepSample], settings: &PpoSettings, left: f64) -> Self {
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
        let softmax = Softmax::of(outputs);
        let ratio = libm::expf(
            Softmax::log_probability(&softmax, decision.action) - decision.log_probability,
        );
        let advantage = (decision.advantage - self.mean) / self.deviation;
        let is_clipped = if advantage > 0.0 { ratio > 1.0 + CLIP } else { ratio < 1.0 - CLIP };
        let policy_weight = if is_clipped { 0.0 } else { advantage * ratio };

        let mut slopes = [0.0; OUTPUTS];
        for (choice, softmax) in softmax.iter().enumerate() {
            let entropy = softmax.entropy();
            for (option, (probability, log)) in
                softmax.probabilities.into_iter().zip(softmax.log_probabilities).enumerate()
            {
                let taken = f32::from(option == decision.action[choice]);
                slopes[choice * OPTIONS + option] = policy_weight * (probability - taken)
                    + self.entropy * probability * (log + entropy);
            }
        }
        slopes[VALUE] = outputs[VALUE] - (decision.value + decision.advantage) / VALUE_UNIT;
        slopes.map(|slope| slope * self.weight)
    }
}

/// One thread's part of a minibatch.
#[derive(Default)]
pub struct GradientChunk {
    pub gradient: Aligned,
    inputs: Vec<f32>,
    slopes: Vec<[f32; OUTPUTS]>,
    activations: Activations,
    errors: Activations,
}

impl GradientChunk {
    pub fn differentiate(&mut self, network: &PolicyNetwork, samples: &[StepSample], loss: &Loss) {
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
