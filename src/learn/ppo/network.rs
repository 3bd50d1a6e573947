//! A network of rectified linear layers, whose outputs are the logits of two choices and a value.

use std::ops::Range;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Action, OPTIONS};
use crate::learn::Rng;
use crate::learn::numpy::Array;
use crate::learn::vector::{Aligned, COLUMN_UNIT, Left, Onto, multiply};
use crate::simd::vectorised;

/// The logits, the value, and unused outputs that fill a vector register.
pub(super) const OUTPUTS: usize = COLUMN_UNIT;
pub(super) const VALUE: usize = 2 * OPTIONS;

/// A policy and its value function.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Network {
    layers: Vec<Layer>,
    /// For each layer a row of weights from each input, then a row of biases.
    weights: Aligned,
    /// The weights of each layer but the first by neuron, for the way back.
    transposed: Aligned,
}

#[derive(Clone, Copy, Debug)]
struct Layer {
    inputs: usize,
    outputs: usize,
    /// Where its weights start, where its biases do, and where those end.
    start: usize,
    biases: usize,
    end: usize,
}

fn stack(inputs: usize, hidden: usize, width: usize) -> Vec<Layer> {
    let mut end = 0;
    let layer = |index: usize| {
        let inputs = if index == 0 { inputs } else { width };
        let outputs = if index == hidden { OUTPUTS } else { width };
        let (start, biases) = (end, end + inputs * outputs);
        end = biases + outputs;
        Layer { inputs, outputs, start, biases, end }
    };
    (0..=hidden).map(layer).collect()
}

/// The inputs, the hidden layers and their width; then the weights.
#[derive(Serialize, Deserialize)]
struct Stored([u16; 3], Aligned);

impl From<Network> for Stored {
    fn from(Network { layers, weights, .. }: Network) -> Self {
        let sizes = [layers[0].inputs, layers.len() - 1, layers[0].outputs];
        Self(sizes.map(|size| size as u16), weights)
    }
}

impl TryFrom<Stored> for Network {
    type Error = &'static str;

    fn try_from(Stored(sizes, weights): Stored) -> Result<Self, Self::Error> {
        let [inputs, hidden, width] = sizes.map(usize::from);
        let layers = stack(inputs, hidden, width);
        let fits = !sizes.contains(&0)
            && width.is_multiple_of(COLUMN_UNIT)
            && weights.len() == layers[hidden].end;
        fits.then(|| Self::with_weights(layers, weights))
            .ok_or("the weights do not fit the network")
    }
}

/// Working memory: what each layer gave for some rows of inputs.
#[derive(Clone, Debug, Default)]
pub struct Activations {
    layers: Vec<Aligned>,
}

impl Activations {
    /// Makes room for `rows`, and gives each layer's.
    fn fit(&mut self, network: &Network, rows: usize) -> &mut [Aligned] {
        self.layers.resize_with(network.layers.len(), Aligned::default);
        for (room, layer) in self.layers.iter_mut().zip(&network.layers) {
            if room.len() < rows * layer.outputs {
                *room = Aligned::zeros(rows * layer.outputs);
            }
        }
        &mut self.layers
    }
}

impl Network {
    /// A network whose choices start close to the odds of the `prior`, and whose value is near 0.
    pub fn new(
        inputs: usize,
        hidden: usize,
        width: usize,
        prior: [[f32; OPTIONS]; 2],
        rng: &mut Rng,
    ) -> Self {
        let layers = stack(inputs, hidden, width);
        let mut weights = Aligned::zeros(layers[hidden].end);
        for (index, layer) in layers.iter().enumerate() {
            let gain = if index == hidden { 0.02 } else { 1.0 };
            let bound = gain * (6.0 / layer.inputs as f32).sqrt();
            weights[layer.start..layer.biases].fill_with(|| rng.random_range(-bound..bound));
        }
        for (bias, odds) in weights[layers[hidden].biases..].iter_mut().zip(prior.as_flattened()) {
            *bias = libm::logf(*odds);
        }
        Self::with_weights(layers, weights)
    }

    fn with_weights(layers: Vec<Layer>, weights: Aligned) -> Self {
        let mut network = Self { layers, transposed: Aligned::zeros(weights.len()), weights };
        network.edit(|_| ());
        network
    }

    /// How many inputs it takes.
    pub fn input_count(&self) -> usize {
        self.layers[0].inputs
    }

    /// All the weights, layer by layer.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The same as a matrix and a row of biases for each layer.
    pub fn arrays(&self) -> Vec<Array> {
        let arrays = |(index, &Layer { inputs, outputs, start, biases, end }): (usize, _)| {
            let part = |range: Range<usize>| self.weights[range].iter().copied();
            [
                Array::new(format!("weights_{index}"), &[inputs, outputs], part(start..biases)),
                Array::new(format!("biases_{index}"), &[outputs], part(biases..end)),
            ]
        };
        self.layers.iter().enumerate().flat_map(arrays).collect()
    }

    /// Whether every weight is a finite number.
    pub fn is_finite(&self) -> bool {
        self.weights.iter().all(|weight| weight.is_finite())
    }

    /// Changes the weights.
    pub fn edit(&mut self, change: impl FnOnce(&mut [f32])) {
        change(&mut self.weights);
        for &Layer { inputs, outputs, start, biases, .. } in &self.layers[1..] {
            let (weights, transposed) =
                (&self.weights[start..biases], &mut self.transposed[start..biases]);
            for (output, row) in transposed.chunks_exact_mut(inputs).enumerate() {
                for (copy, from_input) in row.iter_mut().zip(weights.chunks_exact(outputs)) {
                    *copy = from_input[output];
                }
            }
        }
    }

    /// The likeliest option of each choice, for one agent's `inputs`.
    pub fn likeliest(&self, inputs: &[f32], activations: &mut Activations) -> Action {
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
        let rows = inputs.len() / self.input_count();
        let rooms = activations.fit(self, rows);
        let mut below = inputs;
        for (layer, room) in self.layers.iter().zip(rooms.iter_mut()) {
            let room = &mut room[..rows * layer.outputs];
            let (weights, biases) =
                (&self.weights[layer.start..layer.biases], &self.weights[layer.biases..layer.end]);
            multiply(room, Left::ByRows(below), weights, layer.outputs, Onto::Row(biases));
            if layer.end < self.weights.len() {
                vectorised(
                    #[inline(always)]
                    || room.iter_mut().for_each(|sum| *sum = if *sum > 0.0 { *sum } else { 0.0 }),
                );
            }
            below = room;
        }
        &rooms[self.layers.len() - 1].as_chunks().0[..rows]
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
        let errors = errors.fit(self, rows);
        errors[self.layers.len() - 1][..rows * OUTPUTS].copy_from_slice(slopes.as_flattened());
        for (index, layer) in self.layers.iter().enumerate().rev() {
            let (earlier, own) = errors.split_at_mut(index);
            let own = &own[0][..rows * layer.outputs];
            let below = if index == 0 { inputs } else { &activations[index - 1] };
            let (weights, biases) =
                gradient[layer.start..layer.end].split_at_mut(layer.biases - layer.start);
            multiply(weights, Left::ByColumns(below), own, layer.outputs, Onto::Zero);
            multiply(biases, Left::ByRows(&vec![1.0; rows]), own, layer.outputs, Onto::Zero);
            let Some(earlier) = earlier.last_mut() else { break };
            let earlier = &mut earlier[..rows * layer.inputs];
            let transposed = &self.transposed[layer.start..layer.biases];
            multiply(earlier, Left::ByRows(own), transposed, layer.inputs, Onto::Zero);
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
