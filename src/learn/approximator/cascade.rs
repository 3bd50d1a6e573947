//! The fully connected cascade network of Coulom 2002, Appendix A.
//!
//! Every neuron feeds all that follow it: yᵢ = xᵢ + σ(aᵢ), with aᵢ = Σ wᵢⱼ yⱼ over j < i. The first
//! neuron is the constant 1, the next ones receive the inputs, and the last is the linear output,
//! so n neurons have n(n − 1)/2 weights. The sigmoid is a/√(1 + a²).

use serde::{Deserialize, Serialize};

use super::{Approximator, WRONG_WEIGHT_COUNT, add_scaled, dot, initial_weight};
use crate::learn::Rng;
use crate::learn::numpy::Array;

/// A network in which every neuron feeds all that follow it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredCascade", into = "StoredCascade")]
pub struct Cascade {
    inputs: usize,
    /// The weights out of neuron 0, then those out of neuron 1, and so on.
    pub(super) weights: Vec<f64>,
    /// y, σ′(a) and σ″(a) at the last inputs.
    outputs: Vec<f64>,
    slopes: Vec<f64>,
    curvatures: Vec<f64>,
    /// ∂V/∂*y and ∂V/∂*a.
    alphas: Vec<f64>,
    deltas: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredCascade(usize, u16, Vec<f64>);

impl From<Cascade> for StoredCascade {
    fn from(network: Cascade) -> Self {
        Self(network.inputs, network.neurons() as u16, network.weights)
    }
}

impl TryFrom<StoredCascade> for Cascade {
    type Error = &'static str;

    fn try_from(
        StoredCascade(inputs, neurons, weights): StoredCascade,
    ) -> Result<Self, Self::Error> {
        let neurons = usize::from(neurons);
        let fits =
            inputs < neurons.saturating_sub(1) && weights.len() == neurons * (neurons - 1) / 2;
        fits.then(|| Self::with_weights(inputs, neurons, weights)).ok_or(WRONG_WEIGHT_COUNT)
    }
}

impl Cascade {
    /// `neurons` counts the constant, the inputs and the output too.
    pub fn new(inputs: usize, neurons: usize, rng: &mut Rng) -> Self {
        assert!(neurons >= inputs + 2);
        let targets = (0..neurons).flat_map(|source| source + 1..neurons);
        Self::with_weights(inputs, neurons, targets.map(|i| initial_weight(i, rng)).collect())
    }

    fn with_weights(inputs: usize, neurons: usize, weights: Vec<f64>) -> Self {
        let [outputs, slopes, curvatures, alphas, deltas] = [(); 5].map(|()| vec![0.0; neurons]);
        Self { inputs, weights, outputs, slopes, curvatures, alphas, deltas }
    }

    pub(super) fn neurons(&self) -> usize {
        self.outputs.len()
    }

    pub(super) fn scale(&mut self, factor: f64) {
        for source in 0..self.neurons() - 1 {
            let to_output = self.fan_out(source).end - 1;
            self.weights[to_output] *= factor;
        }
    }

    /// The matrix of the wᵢⱼ.
    pub(super) fn array(&self) -> Array {
        let neurons = self.neurons();
        let weight = |i, j| if j < i { self.weights[self.fan_out(j)][i - j - 1] } else { 0.0 };
        let values = (0..neurons * neurons).map(|place| weight(place / neurons, place % neurons));
        Array::new("weights", &[neurons, neurons], values)
    }

    /// Where the weights out of neuron `source` are.
    fn fan_out(&self, source: usize) -> std::ops::Range<usize> {
        let later = self.neurons() - 1 - source;
        let start = self.weights.len() - later * (later + 1) / 2;
        start..start + later
    }

    /// §A.2, with the output in the place of the error.
    fn backpropagate(&mut self) {
        let last = self.neurons() - 1;
        self.deltas[last] = 1.0;
        for i in (1..last).rev() {
            self.alphas[i] = dot(&self.weights[self.fan_out(i)], &self.deltas[i + 1..]);
            self.deltas[i] = self.alphas[i] * self.slopes[i];
        }
    }

    /// Differential backpropagation (§A.4) for the error `along`·∂V/∂x. One derivative network is
    /// enough, as the error is linear; its α′ and δ′ are the α and δ of plain backpropagation.
    fn add_differential_gradient(&self, along: &[f64], sum: &mut [f64]) {
        let neurons = self.neurons();
        let [mut activations, mut outputs, mut deltas] = [(); 3].map(|()| vec![0.0; neurons]);
        for i in 1..neurons - 1 {
            outputs[i] = along.get(i - 1).unwrap_or(&0.0) + self.slopes[i] * activations[i];
            add_scaled(&mut activations[i + 1..], outputs[i], &self.weights[self.fan_out(i)]);
        }
        for i in (0..neurons - 1).rev() {
            let alpha = dot(&self.weights[self.fan_out(i)], &deltas[i + 1..]);
            deltas[i] =
                self.slopes[i] * alpha + self.curvatures[i] * activations[i] * self.alphas[i];
            let sum = &mut sum[self.fan_out(i)];
            add_scaled(sum, self.outputs[i], &deltas[i + 1..]);
            add_scaled(sum, outputs[i], &self.deltas[i + 1..]);
        }
    }
}

impl Approximator for Cascade {
    fn input_count(&self) -> usize {
        self.inputs
    }

    fn weight_count(&self) -> usize {
        self.weights.len()
    }

    fn value(&mut self, inputs: &[f64]) -> f64 {
        // Each entry gathers a neuron's activation, until that neuron's turn makes it an output.
        let last = self.neurons() - 1;
        self.outputs[0] = 1.0;
        self.outputs[1..].copy_from_slice(&self.weights[..last]);
        for i in 1..last {
            let activation = self.outputs[i];
            let shrink = 1.0 / (1.0 + activation * activation).sqrt();
            let output = inputs.get(i - 1).unwrap_or(&0.0) + activation * shrink;
            self.outputs[i] = output;
            self.slopes[i] = shrink * shrink * shrink;
            self.curvatures[i] = -3.0 * activation * shrink * shrink * self.slopes[i];
            let weights = &self.weights[self.fan_out(i)];
            add_scaled(&mut self.outputs[i + 1..], output, weights);
        }
        self.outputs[last]
    }

    fn input_gradient(&mut self, gradient: &mut [f64]) {
        self.backpropagate();
        gradient.copy_from_slice(&self.alphas[1..=self.inputs]);
    }

    fn add_weight_gradient(&mut self, scale: f64, along: Option<&[f64]>, sum: &mut [f64]) {
        self.backpropagate();
        for j in 0..self.neurons() - 1 {
            add_scaled(&mut sum[self.fan_out(j)], scale * self.outputs[j], &self.deltas[j + 1..]);
        }
        if let Some(along) = along {
            self.add_differential_gradient(along, sum);
        }
    }

    fn shift(&mut self, scale: f64, direction: &[f64]) {
        add_scaled(&mut self.weights, scale, direction);
    }

    fn relative_rates(&self) -> Vec<f64> {
        let mut rates = vec![1.0; self.weights.len()];
        for source in 0..self.neurons() - 1 {
            rates[self.fan_out(source).end - 1] = 1.0 / (self.neurons() as f64).sqrt();
        }
        rates
    }
}
