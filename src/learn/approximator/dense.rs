//! The fast learner's network: equal hidden layers in single precision, and a linear output.
//!
//! [`Dense`] holds the weights, and a [`Propagation`] takes a block of samples through them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Approximator, Propagation, initial_weight};
use crate::learn::Rng;
use crate::learn::vector::Aligned;
use crate::learn::weights::{Dimensions, WeightStore};

/// A network of equal layers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dense {
    pub(super) store: WeightStore<1>,
    /// Working memory for one sample at a time.
    #[serde(skip)]
    single: Option<(Propagation, Vec<f32>)>,
}

impl Dimensions<1> {
    /// Where the output neuron's weights are.
    pub(super) fn output(self) -> Range<usize> {
        self.matrix(self.layers)
    }

    pub(super) fn output_bias(self) -> usize {
        self.output().end
    }
}

impl Dense {
    /// `width` must be a multiple of 16. The function starts close to zero.
    pub fn new(inputs: usize, layers: usize, width: usize, rng: &mut Rng) -> Self {
        let shape = Dimensions { inputs, layers, width };
        let mut weights = Aligned::zeros(shape.weight_count());
        let mut draw = |range: Range<usize>, fan_in, gain: f64| {
            weights[range].fill_with(|| (gain * initial_weight(fan_in, rng)) as f32);
        };
        for layer in 0..layers {
            draw(shape.matrix(layer), shape.fan_in(layer), 1.5);
            draw(shape.biases(layer), 1, 0.3);
        }
        draw(shape.output(), width, 0.05);
        Self { store: WeightStore::new(shape, weights), single: None }
    }

    /// All the weights, layer by layer.
    pub fn weights(&self) -> &[f32] {
        &self.store.weights
    }

    /// Changes the weights.
    pub fn edit(&mut self, change: impl FnOnce(&mut [f32])) {
        self.store.edit(change);
    }

    pub(super) fn scale(&mut self, factor: f32) {
        let output = self.store.shape.output().start;
        self.edit(|weights| weights[output..].iter_mut().for_each(|weight| *weight *= factor));
    }

    /// Makes the function the same for inputs that are multiplied by `signs`. Neurons 2i and
    /// 2i + 1 become mirror images, by taking the mean of each weight and its counterpart.
    pub fn symmetrise(&mut self, signs: &[f32]) {
        let shape = self.store.shape;
        self.edit(|weights| {
            let old = weights.to_vec();
            let mut join = |row: usize, twin_row: usize, sign: f32| {
                for neuron in 0..shape.width {
                    weights[row + neuron] =
                        (old[row + neuron] + sign * old[twin_row + (neuron ^ 1)]) / 2.0;
                }
            };
            for layer in 0..shape.layers {
                let row = |input: usize| shape.matrix(layer).start + input * shape.width;
                if layer == 0 {
                    for (input, &sign) in signs.iter().enumerate() {
                        join(row(input), row(input), sign);
                    }
                } else {
                    (0..shape.width).for_each(|input| join(row(input), row(input ^ 1), 1.0));
                }
                join(shape.biases(layer).start, shape.biases(layer).start, 1.0);
            }
            join(shape.output().start, shape.output().start, 1.0);
        });
    }

    fn with_single<R>(&mut self, work: impl FnOnce(&Self, &mut Propagation, &mut [f32]) -> R) -> R {
        let fresh =
            |network: &Self| (Propagation::new(network, 1), vec![0.0; network.store.shape.inputs]);
        let (mut propagation, mut inputs) = self.single.take().unwrap_or_else(|| fresh(self));
        let result = work(self, &mut propagation, &mut inputs);
        self.single = Some((propagation, inputs));
        result
    }
}

impl Approximator for Dense {
    fn input_count(&self) -> usize {
        self.store.shape.inputs
    }

    fn weight_count(&self) -> usize {
        self.weights().len()
    }

    fn value(&mut self, inputs: &[f64]) -> f64 {
        self.with_single(|network, propagation, rounded| {
            rounded.iter_mut().zip(inputs).for_each(|(rounded, input)| *rounded = *input as f32);
            let mut value = [0.0];
            propagation.forward(network, rounded, &mut value);
            value[0].into()
        })
    }

    fn input_gradient(&mut self, gradient: &mut [f64]) {
        self.with_single(|network, propagation, _| {
            let slopes = propagation.input_gradient_by_sample(network);
            gradient.iter_mut().zip(slopes).for_each(|(wide, slope)| *wide = f64::from(*slope));
        });
    }

    fn add_weight_gradient(&mut self, scale: f64, along: Option<&[f64]>, sum: &mut [f64]) {
        let along: Option<Vec<_>> = along.map(|along| along.iter().map(|x| *x as f32).collect());
        self.with_single(|network, propagation, inputs| {
            let mut gradient = Aligned::zeros(sum.len());
            propagation.input_gradient_by_sample(network);
            propagation.backward(network, inputs, &[scale as f32], along.as_deref(), &mut gradient);
            sum.iter_mut().zip(gradient.iter()).for_each(|(sum, term)| *sum += f64::from(*term));
        });
    }

    fn shift(&mut self, scale: f64, direction: &[f64]) {
        self.edit(|weights| {
            for (weight, way) in weights.iter_mut().zip(direction) {
                *weight += (scale * way) as f32;
            }
        });
    }

    fn relative_rates(&self) -> Vec<f64> {
        let mut rates = vec![1.0; self.weights().len()];
        let neurons = self.store.shape.layers * self.store.shape.width;
        rates[self.store.shape.output().start..].fill(1.0 / (neurons as f64).sqrt());
        rates
    }
}
