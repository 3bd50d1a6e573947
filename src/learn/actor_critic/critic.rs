//! Linear TD(λ) with sparse features and a sparse trace.

use serde::{Deserialize, Serialize};

use crate::learn::choices;

/// One of the few features that are not zero: where its weight is kept, and its value.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    /// The index of the feature's weight.
    pub slot: usize,
    /// The feature's value.
    pub share: f64,
}

choices! {
    /// How a critic learns.
    pub enum Rule {
        /// TD(λ) with replacing traces.
        Td = "td" | "td-lambda",
        /// True Online TD(λ) (van Seijen and Sutton 2014).
        TrueOnline = "true-online" | "true-online-td" | "totd",
    }
}

/// Estimates the discounted sum of the rewards to come. Store it between episodes only.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Critic {
    rule: Rule,
    gamma: f64,
    lambda: f64,
    /// An entry of the trace is dropped once it has faded to this share of the learning rate.
    least_trace: f64,
    weights: Vec<f64>,
    /// The eligibility of each slot, times the learning rate.
    #[serde(skip)]
    trace: Vec<f64>,
    /// The slots whose trace is not zero.
    #[serde(skip)]
    eligible: Vec<usize>,
    /// The present state's value, as it was before the last update.
    #[serde(skip)]
    old_value: f64,
}

impl Critic {
    /// A critic with no slots yet.
    pub fn new(rule: Rule, gamma: f64, lambda: f64, least_trace: f64) -> Self {
        let (weights, trace, eligible) = Default::default();
        Self { rule, gamma, lambda, least_trace, weights, trace, eligible, old_value: 0.0 }
    }

    /// Makes room for this many slots. New weights are zero.
    pub fn grow(&mut self, slots: usize) {
        self.weights.resize(slots, 0.0);
        self.trace.resize(slots, 0.0);
    }

    /// The value of the state with these features.
    pub fn value(&self, features: &[Feature]) -> f64 {
        dot(&self.weights, features)
    }

    /// Clears the trace, at a state with these features.
    pub fn begin_episode(&mut self, features: &[Feature]) {
        self.eligible.drain(..).for_each(|slot| self.trace[slot] = 0.0);
        self.old_value = self.value(features);
    }

    /// Learns from one step, and returns its TD error δ.
    pub fn update(&mut self, before: &[Feature], reward: f64, after: &[Feature], rate: f64) -> f64 {
        let (value, next_value) = (self.value(before), self.value(after));
        let target = reward + self.gamma * next_value;
        let decay = self.gamma * self.lambda;
        let error = match self.rule {
            Rule::Td => {
                self.fade(decay, rate);
                for &Feature { slot, share } in before {
                    *self.eligibility(slot) = rate * share;
                }
                target - value
            }
            Rule::TrueOnline => {
                let gain = rate * (1.0 - decay * dot(&self.trace, before));
                self.fade(decay, rate);
                for &Feature { slot, share } in before {
                    *self.eligibility(slot) += gain * share;
                    self.weights[slot] += rate * (self.old_value - value) * share;
                }
                target - self.old_value
            }
        };
        for &slot in &self.eligible {
            self.weights[slot] += error * self.trace[slot];
        }
        self.old_value = next_value;
        error
    }

    fn fade(&mut self, decay: f64, rate: f64) {
        let least = self.least_trace * rate;
        self.eligible.retain(|&slot| {
            let faded = decay * self.trace[slot];
            let stays = faded.abs() > least;
            self.trace[slot] = if stays { faded } else { 0.0 };
            stays
        });
    }

    fn eligibility(&mut self, slot: usize) -> &mut f64 {
        if self.trace[slot] == 0.0 {
            self.eligible.push(slot);
        }
        &mut self.trace[slot]
    }
}

fn dot(numbers: &[f64], features: &[Feature]) -> f64 {
    features.iter().map(|feature| numbers[feature.slot] * feature.share).sum()
}
