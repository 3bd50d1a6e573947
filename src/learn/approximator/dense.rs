//! The fast learner's network: equal hidden layers in single precision, and a linear output.
//!
//! [`Dense`] holds the weights, and a [`Propagation`] takes a block of samples through them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Approximator, MISFIT, Propagation, initial_weight};
use crate::learn::Rng;
use crate::learn::numpy::Array;
use crate::learn::vector::{Aligned, COLUMN_UNIT};

/// A network of equal layers.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Dense {
    pub(super) shape: Dimensions,
    /// For each layer a row of weights from each input, then a row of biases; then the output's
    /// weights and bias.
    pub(super) weights: Aligned,
    /// Each layer's weights by neuron, for the way back.
    pub(super) transposed: Vec<Aligned>,
    /// Working memory for one sample at a time.
    single: Option<(Propagation, Vec<f32>)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Dimensions {
    pub inputs: usize,
    pub layers: usize,
    pub width: usize,
}

impl Dimensions {
    pub fn fan_in(self, layer: usize) -> usize {
        if layer == 0 { self.inputs } else { self.width }
    }

    pub fn padded_fan_in(self, layer: usize) -> usize {
        self.fan_in(layer).next_multiple_of(COLUMN_UNIT)
    }

    fn start(self, layer: usize) -> usize {
        (0..layer).map(|earlier| (self.fan_in(earlier) + 1) * self.width).sum()
    }

    pub fn matrix(self, layer: usize) -> Range<usize> {
        self.start(layer)..self.biases(layer).start
    }

    pub fn biases(self, layer: usize) -> Range<usize> {
        let end = self.start(layer + 1);
        end - self.width..end
    }

    pub fn output(self) -> Range<usize> {
        let start = self.start(self.layers);
        start..start + self.width
    }

    pub fn output_bias(self) -> usize {
        self.output().end
    }
}

#[derive(Serialize, Deserialize)]
struct Stored([u16; 3], Aligned);

impl From<Dense> for Stored {
    fn from(Dense { shape, weights, .. }: Dense) -> Self {
        Self([shape.inputs, shape.layers, shape.width].map(|size| size as u16), weights)
    }
}

impl TryFrom<Stored> for Dense {
    type Error = &'static str;

    fn try_from(Stored(sizes, weights): Stored) -> Result<Self, Self::Error> {
        let [inputs, layers, width] = sizes.map(usize::from);
        let shape = Dimensions { inputs, layers, width };
        let fits = !sizes.contains(&0)
            && width.is_multiple_of(COLUMN_UNIT)
            && weights.len() == shape.output_bias() + 1;
        fits.then(|| Self::with_weights(shape, weights)).ok_or(MISFIT)
    }
}

impl Dense {
    /// `width` must be a multiple of 16. The function starts close to zero.
    pub fn new(inputs: usize, layers: usize, width: usize, rng: &mut Rng) -> Self {
        let shape = Dimensions { inputs, layers, width };
        let mut weights = Aligned::zeros(shape.output_bias() + 1);
        let mut draw = |range: Range<usize>, fan_in, gain: f64| {
            weights[range].fill_with(|| (gain * initial_weight(fan_in, rng)) as f32);
        };
        for layer in 0..layers {
            draw(shape.matrix(layer), shape.fan_in(layer), 1.5);
            draw(shape.biases(layer), 1, 0.3);
        }
        draw(shape.output(), width, 0.05);
        Self::with_weights(shape, weights)
    }

    fn with_weights(shape: Dimensions, weights: Aligned) -> Self {
        let room = |layer| Aligned::zeros(shape.width * shape.padded_fan_in(layer));
        let transposed = (0..shape.layers).map(room).collect();
        let mut network = Self { shape, weights, transposed, single: None };
        network.edit(|_| ());
        network
    }

    /// All the weights, layer by layer.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// Changes the weights.
    pub fn edit(&mut self, change: impl FnOnce(&mut [f32])) {
        change(&mut self.weights);
        for (layer, transposed) in self.transposed.iter_mut().enumerate() {
            let rows = self.weights[self.shape.matrix(layer)].chunks_exact(self.shape.width);
            let stride = self.shape.padded_fan_in(layer);
            for (input, row) in rows.enumerate() {
                let column = transposed[input..].iter_mut().step_by(stride);
                column.zip(row).for_each(|(copy, weight)| *copy = *weight);
            }
        }
    }

    pub(super) fn scale(&mut self, factor: f32) {
        self.weights[self.shape.output().start..].iter_mut().for_each(|weight| *weight *= factor);
    }

    /// Each layer's matrix, with a row for each input, and its biases. The output's come last.
    pub fn arrays(&self) -> Vec<Array> {
        let Self { shape, weights, .. } = self;
        let mut rest = weights.iter().copied();
        let mut arrays = Vec::new();
        for layer in 0..=shape.layers {
            let (rows, columns) =
                (shape.fan_in(layer), if layer == shape.layers { 1 } else { shape.width });
            let matrix = rest.by_ref().take(rows * columns);
            arrays.push(Array::new(format!("weights_{layer}"), &[rows, columns], matrix));
            let biases = rest.by_ref().take(columns);
            arrays.push(Array::new(format!("biases_{layer}"), &[columns], biases));
        }
        arrays
    }

    /// Makes the function the same for inputs that are multiplied by `signs`. Neurons 2i and
    /// 2i + 1 become mirror images, by taking the mean of each weight and its counterpart.
    pub fn symmetrise(&mut self, signs: &[f32]) {
        let shape = self.shape;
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
                    signs
                        .iter()
                        .enumerate()
                        .for_each(|(input, &sign)| join(row(input), row(input), sign));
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
            |network: &Self| (Propagation::new(network, 1), vec![0.0; network.shape.inputs]);
        let (mut pass, mut inputs) = self.single.take().unwrap_or_else(|| fresh(self));
        let result = work(self, &mut pass, &mut inputs);
        self.single = Some((pass, inputs));
        result
    }
}

impl Approximator for Dense {
    fn input_count(&self) -> usize {
        self.shape.inputs
    }

    fn weight_count(&self) -> usize {
        self.weights.len()
    }

    fn value(&mut self, inputs: &[f64]) -> f64 {
        self.with_single(|network, pass, rounded| {
            rounded.iter_mut().zip(inputs).for_each(|(rounded, input)| *rounded = *input as f32);
            let mut value = [0.0];
            pass.forward(network, rounded, &mut value);
            value[0].into()
        })
    }

    fn input_gradient(&mut self, gradient: &mut [f64]) {
        self.with_single(|network, pass, _| {
            let slopes = pass.input_gradient_by_sample(network);
            gradient.iter_mut().zip(slopes).for_each(|(wide, slope)| *wide = f64::from(*slope));
        });
    }

    fn add_weight_gradient(&mut self, scale: f64, along: Option<&[f64]>, sum: &mut [f64]) {
        let along: Option<Vec<_>> = along.map(|along| along.iter().map(|x| *x as f32).collect());
        self.with_single(|network, pass, inputs| {
            let mut gradient = Aligned::zeros(sum.len());
            pass.input_gradient_by_sample(network);
            pass.backward(network, inputs, &[scale as f32], along.as_deref(), &mut gradient);
            sum.iter_mut().zip(gradient.iter()).for_each(|(sum, term)| *sum += f64::from(*term));
        });
    }

    fn shift(&mut self, scale: f64, direction: &[f64]) {
        self.edit(|weights| {
            weights
                .iter_mut()
                .zip(direction)
                .for_each(|(weight, way)| *weight += (scale * way) as f32);
        });
    }

    fn relative_rates(&self) -> Vec<f64> {
        let mut rates = vec![1.0; self.weights.len()];
        let neurons = self.shape.layers * self.shape.width;
        rates[self.shape.output().start..].fill(1.0 / (neurons as f64).sqrt());
        rates
    }
}
