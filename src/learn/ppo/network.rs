//! A network of rectified linear layers, whose outputs are the logits of two choices and a value.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{ActionChoices, OPTIONS};
use crate::learn::Rng;
use crate::learn::numpy::Array;
use crate::learn::vector::{Addend, Aligned, COLUMN_UNIT, LeftFactor, multiply};
use crate::learn::weights::{Dimensions, WeightStore};
use crate::simd::vectorised;

/// The logits, the value, and unused outputs that fill a vector register.
pub(super) const OUTPUTS: usize = COLUMN_UNIT;
pub(super) const VALUE: usize = 2 * OPTIONS;

/// A policy and its value function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolicyNetwork {
    pub(super) store: WeightStore<OUTPUTS>,
}

/// Working memory: what each layer gave for some rows of inputs.
#[derive(Clone, Debug, Default)]
pub struct Activations {
    layers: Vec<Aligned>,
}

impl Activations {
    /// Makes room for `rows`, and returns each layer's buffer.
    fn reserve(&mut self, shape: Dimensions<OUTPUTS>, rows: usize) -> &mut [Aligned] {
        self.layers.resize_with(shape.layers + 1, Aligned::default);
        for (layer, buffer) in self.layers.iter_mut().enumerate() {
            if buffer.len() < rows * shape.neurons(layer) {
                *buffer = Aligned::zeros(rows * shape.neurons(layer));
            }
        }
        &mut self.layers
    }
}

impl PolicyNetwork {
    /// A network with He's initialisation, whose choices start close to the probabilities of the
    /// `prior`, and whose value is near 0.
    pub fn new(
        inputs: usize,
        layers: usize,
        width: usize,
        prior: [[f32; OPTIONS]; 2],
        rng: &mut Rng,
    ) -> Self {
        let shape = Dimensions { inputs, layers, width };
        let mut weights = Aligned::zeros(shape.weight_count());
        for layer in 0..=layers {
            let gain = if layer == layers { 0.02 } else { 1.0 };
            let bound = gain * (6.0 / shape.fan_in(layer) as f32).sqrt();
            weights[shape.matrix(layer)].fill_with(|| rng.random_range(-bound..bound));
        }
        for (bias, probability) in
            weights[shape.biases(layers)].iter_mut().zip(prior.as_flattened())
        {
            *bias = libm::logf(*probability);
        }
        Self { store: WeightStore::new(shape, weights) }
    }

    /// How many inputs the network takes.
    pub fn input_count(&self) -> usize {
        self.store.shape.inputs
    }

    /// All the weights, layer by layer.
    pub fn weights(&self) -> &[f32] {
        &self.store.weights
    }

    /// A matrix and a row of biases for each layer.
    pub fn arrays(&self) -> Vec<Array> {
        self.store.arrays()
    }

    /// Whether every weight is a finite number.
    pub fn is_finite(&self) -> bool {
        self.weights().iter().all(|weight| weight.is_finite())
    }

    /// The likeliest option of each choice, for one agent's `inputs`.
    pub fn likeliest(&self, inputs: &[f32], activations: &mut Activations) -> ActionChoices {
        let logits = self.forward(inputs, activations)[0].as_chunks::<OPTIONS>().0;
        [0, 1].map(|choice| {
            let logits = logits[choice];
            (0..OPTIONS)
                .fold(0, |best, option| if logits[option] > logits[best] { option } else { best })
        })
    }

    /// The outputs for each row of `inputs`.
    pub(super) fn forward<'a>(
        &self,
        inputs: &[f32],
        activations: &'a mut Activations,
    ) -> &'a [[f32; OUTPUTS]] {
        let WeightStore { shape, weights, .. } = &self.store;
        let rows = inputs.len() / shape.inputs;
        let buffers = activations.reserve(*shape, rows);
        let mut below = inputs;
        for (layer, buffer) in buffers.iter_mut().enumerate() {
            let (neurons, matrix) = (shape.neurons(layer), &weights[shape.matrix(layer)]);
            let biases = Addend::Row(&weights[shape.biases(layer)]);
            let sums = &mut buffer[..rows * neurons];
            multiply(sums, LeftFactor::ByRows(below), matrix, neurons, biases);
            if layer < shape.layers {
                vectorised(
                    #[inline(always)]
                    || sums.iter_mut().for_each(|sum| *sum = if *sum > 0.0 { *sum } else { 0.0 }),
                );
            }
            below = sums;
        }
        &buffers[shape.layers].as_chunks().0[..rows]
    }

    /// Writes the `gradient` by the weights, from the `slopes` by the outputs of the last
    /// [`forward`](Self::forward).
    pub(super) fn backward(
        &self,
        inputs: &[f32],
        Activations { layers: activations }: &Activations,
        slopes: &[[f32; OUTPUTS]],
        errors: &mut Activations,
        gradient: &mut [f32],
    ) {
        let rows = slopes.len();
        let WeightStore { shape, transposed, .. } = &self.store;
        let errors = errors.reserve(*shape, rows);
        errors[shape.layers][..rows * OUTPUTS].copy_from_slice(slopes.as_flattened());
        for layer in (0..=shape.layers).rev() {
            let (earlier, own) = errors.split_at_mut(layer);
            let (neurons, ones) = (shape.neurons(layer), vec![1.0; rows]);
            let own = &own[0][..rows * neurons];
            let below = if layer == 0 { inputs } else { &activations[layer - 1] };
            let by_weight = &mut gradient[shape.matrix(layer)];
            multiply(by_weight, LeftFactor::ByColumns(below), own, neurons, Addend::Zero);
            let by_bias = &mut gradient[shape.biases(layer)];
            multiply(by_bias, LeftFactor::ByRows(&ones), own, neurons, Addend::Zero);
            let Some(earlier) = earlier.last_mut() else { break };
            let earlier = &mut earlier[..rows * shape.width];
            let above = LeftFactor::ByRows(own);
            multiply(earlier, above, &transposed[layer], shape.width, Addend::Zero);
            vectorised(
                #[inline(always)]
                || {
                    for (error, activation) in earlier.iter_mut().zip(below) {
                        *error = if *activation > 0.0 { *error } else { 0.0 };
                    }
                },
            );
        }
    }
}
