//! The weights of a multilayer perceptron, for the fast learner's network and for PPO's.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::numpy::Array;
use super::vector::{Aligned, COLUMN_UNIT};

/// Equal hidden layers and then a layer of `OUTPUTS` neurons, whose index is `layers`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dimensions<const OUTPUTS: usize> {
    pub inputs: usize,
    pub layers: usize,
    pub width: usize,
}

impl<const OUTPUTS: usize> Dimensions<OUTPUTS> {
    pub fn fan_in(self, layer: usize) -> usize {
        if layer == 0 { self.inputs } else { self.width }
    }

    pub fn padded_fan_in(self, layer: usize) -> usize {
        self.fan_in(layer).next_multiple_of(COLUMN_UNIT)
    }

    pub fn neurons(self, layer: usize) -> usize {
        if layer == self.layers { OUTPUTS } else { self.width }
    }

    /// Where a layer's weights are, with a row for each input.
    pub fn matrix(self, layer: usize) -> Range<usize> {
        let earlier_rows =
            layer.checked_sub(1).map_or(0, |hidden| self.inputs + 1 + hidden * (self.width + 1));
        let start = earlier_rows * self.width;
        start..start + self.fan_in(layer) * self.neurons(layer)
    }

    /// Where a layer's biases are: straight after its matrix.
    pub fn biases(self, layer: usize) -> Range<usize> {
        let start = self.matrix(layer).end;
        start..start + self.neurons(layer)
    }

    pub fn weight_count(self) -> usize {
        self.biases(self.layers).end
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "([u16; 3], Aligned)", into = "([u16; 3], Aligned)")]
pub(crate) struct WeightStore<const OUTPUTS: usize> {
    pub shape: Dimensions<OUTPUTS>,
    /// Change these only through [`edit`](Self::edit).
    pub weights: Aligned,
    /// Each layer's matrix with a padded row for each neuron, for backpropagation.
    pub transposed: Vec<Aligned>,
}

impl<const OUTPUTS: usize> From<WeightStore<OUTPUTS>> for ([u16; 3], Aligned) {
    fn from(WeightStore { shape, weights, .. }: WeightStore<OUTPUTS>) -> Self {
        ([shape.inputs, shape.layers, shape.width].map(|size| size as u16), weights)
    }
}

impl<const OUTPUTS: usize> TryFrom<([u16; 3], Aligned)> for WeightStore<OUTPUTS> {
    type Error = &'static str;

    fn try_from((sizes, weights): ([u16; 3], Aligned)) -> Result<Self, Self::Error> {
        let [inputs, layers, width] = sizes.map(usize::from);
        let shape = Dimensions { inputs, layers, width };
        let fits = !sizes.contains(&0)
            && width.is_multiple_of(COLUMN_UNIT)
            && weights.len() == shape.weight_count();
        fits.then(|| Self::new(shape, weights)).ok_or("the weights do not fit the network")
    }
}

impl<const OUTPUTS: usize> WeightStore<OUTPUTS> {
    pub fn new(shape: Dimensions<OUTPUTS>, weights: Aligned) -> Self {
        let zeros = |layer| Aligned::zeros(shape.neurons(layer) * shape.padded_fan_in(layer));
        let mut store =
            Self { shape, weights, transposed: (0..=shape.layers).map(zeros).collect() };
        store.edit(|_| ());
        store
    }

    /// Changes the weights, and brings their transposes up to date.
    pub fn edit(&mut self, change: impl FnOnce(&mut [f32])) {
        change(&mut self.weights);
        for (layer, transposed) in self.transposed.iter_mut().enumerate() {
            let rows =
                self.weights[self.shape.matrix(layer)].chunks_exact(self.shape.neurons(layer));
            let stride = self.shape.padded_fan_in(layer);
            for (input, row) in rows.enumerate() {
                let column = transposed[input..].iter_mut().step_by(stride);
                column.zip(row).for_each(|(copy, weight)| *copy = *weight);
            }
        }
    }

    /// Each layer's matrix and biases, for NumPy.
    pub fn arrays(&self) -> Vec<Array> {
        let part = |range: Range<usize>| self.weights[range].iter().copied();
        let arrays = |layer| {
            let size @ [_, neurons] = [self.shape.fan_in(layer), self.shape.neurons(layer)];
            [
                Array::new(format!("weights_{layer}"), &size, part(self.shape.matrix(layer))),
                Array::new(format!("biases_{layer}"), &[neurons], part(self.shape.biases(layer))),
            ]
        };
        (0..=self.shape.layers).flat_map(arrays).collect()
    }
}
