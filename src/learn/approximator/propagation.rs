//! Propagation through a [`Dense`] network, for a block of samples at once.
//!
//! Callers store a block feature by feature, as [`Lanes`](crate::learn::vector::Lanes) do. Inside,
//! it is stored sample by sample, so that vectors run along a layer and every step is a
//! `multiply`. The activation is a ramp with a parabola for its corner, from −1 to 1: it costs
//! no division, and the control, which follows the gradient, is continuous.

use super::Dense;
use crate::learn::vector::{Addend, Aligned, COLUMN_UNIT, LeftFactor, multiply};
use crate::learn::weights::WeightStore;
use crate::simd::vectorised;

/// What the network computed for the last block.
#[derive(Clone, Debug)]
pub struct Propagation {
    samples: usize,
    layers: Vec<LayerBuffers>,
    input_gradient: Aligned,
    /// The error's gradient with respect to the activations of one layer, and of the one below.
    errors: [Aligned; 2],
}

#[derive(Clone, Debug)]
struct LayerBuffers {
    /// σ(a) and σ′(a).
    outputs: Aligned,
    slopes: Aligned,
    /// The value's gradient with respect to the outputs, and to the activations.
    alphas: Aligned,
    deltas: Aligned,
    /// The derivative network's outputs, and the term of its error that σ″ brings.
    tangents: Aligned,
    curvature_terms: Aligned,
}

impl Propagation {
    /// Working memory for blocks of this many samples.
    pub fn new(network: &Dense, samples: usize) -> Self {
        let block = || Aligned::zeros(samples * network.store.shape.width);
        let [outputs, slopes, alphas, deltas, tangents, curvature_terms] =
            [(); 6].map(|()| block());
        let layer = LayerBuffers { outputs, slopes, alphas, deltas, tangents, curvature_terms };
        Self {
            samples,
            layers: vec![layer; network.store.shape.layers],
            input_gradient: Aligned::zeros(samples * network.store.shape.padded_fan_in(0)),
            errors: [block(), block()],
        }
    }

    /// Writes the value of each sample.
    pub fn forward(&mut self, network: &Dense, inputs: &[f32], values: &mut [f32]) {
        let WeightStore { shape, weights, .. } = &network.store;
        let mut below = LeftFactor::ByColumns(inputs);
        for (index, LayerBuffers { outputs, slopes, .. }) in self.layers.iter_mut().enumerate() {
            let biases = Addend::Row(&weights[shape.biases(index)]);
            multiply(outputs, below, &weights[shape.matrix(index)], shape.width, biases);
            activate(outputs, slopes);
            below = LeftFactor::ByRows(outputs);
        }
        let top = &self.layers[shape.layers - 1].outputs;
        dot_rows(top, &weights[shape.output()], weights[shape.output_bias()], values);
    }

    /// The gradient of the values that [`forward`](Self::forward) gave.
    pub fn input_gradient(&mut self, network: &Dense, gradient: &mut [f32]) {
        let (samples, stride) = (self.samples, network.store.shape.padded_fan_in(0));
        let by_sample = self.input_gradient_by_sample(network);
        for (input, row) in gradient.chunks_exact_mut(samples).enumerate() {
            let column = by_sample[input..].iter().step_by(stride);
            row.iter_mut().zip(column).for_each(|(copy, slope)| *copy = *slope);
        }
    }

    pub(super) fn input_gradient_by_sample(&mut self, network: &Dense) -> &[f32] {
        let WeightStore { shape, weights, transposed } = &network.store;
        let top = &mut self.layers[shape.layers - 1].alphas;
        outer_product(top, std::iter::repeat(&1.0), &weights[shape.output()]);
        for index in (0..shape.layers).rev() {
            let (lower, upper) = self.layers.split_at_mut(index);
            let LayerBuffers { alphas, slopes, deltas, .. } = &mut upper[0];
            zip_with(deltas, alphas, slopes, |_, alpha, slope| alpha * slope);
            let below =
                lower.last_mut().map_or(&mut self.input_gradient, |layer| &mut layer.alphas);
            let columns = shape.padded_fan_in(index);
            multiply(below, LeftFactor::ByRows(deltas), &transposed[index], columns, Addend::Zero);
        }
        &self.input_gradient
    }

    /// Adds to `sum` the gradient, with respect to the weights, of Σ `scales`·V + `along`·∂V/∂x.
    /// With `along`, call this after [`input_gradient`](Self::input_gradient).
    pub fn backward(
        &mut self,
        network: &Dense,
        inputs: &[f32],
        scales: &[f32],
        along: Option<&[f32]>,
        sum: &mut [f32],
    ) {
        let WeightStore { shape, weights, transposed } = &network.store;
        if let Some(along) = along {
            self.differential(network, along, sum);
        }
        let top = LeftFactor::ByRows(scales);
        let top_outputs = &self.layers[shape.layers - 1].outputs;
        multiply(&mut sum[shape.output()], top, top_outputs, shape.width, Addend::Output);
        sum[shape.output_bias()] += scales.iter().sum::<f32>();

        let [errors, errors_below] = &mut self.errors;
        outer_product(errors, scales.iter(), &weights[shape.output()]);
        for (index, LayerBuffers { slopes, curvature_terms, .. }) in
            self.layers.iter().enumerate().rev()
        {
            match along {
                Some(_) => {
                    zip_with(errors, slopes, curvature_terms, |error, slope, curvature_term| {
                        error * slope + curvature_term
                    })
                }
                None => zip_with(errors, slopes, slopes, |error, slope, _| error * slope),
            }
            let below = match index {
                0 => LeftFactor::ByRows(inputs),
                _ => LeftFactor::ByColumns(&self.layers[index - 1].outputs),
            };
            multiply(&mut sum[shape.matrix(index)], below, errors, shape.width, Addend::Output);
            add_rows(&mut sum[shape.biases(index)], errors);
            if index > 0 {
                let above = LeftFactor::ByRows(errors);
                multiply(errors_below, above, &transposed[index], shape.width, Addend::Zero);
                std::mem::swap(errors, errors_below);
            }
        }
    }

    /// The derivative network's part in differential backpropagation (Coulom 2002, §A.4).
    fn differential(&mut self, network: &Dense, along: &[f32], sum: &mut [f32]) {
        let WeightStore { shape, weights, .. } = &network.store;
        let (mut below, mut below_transposed) =
            (LeftFactor::ByColumns(along), LeftFactor::ByRows(along));
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let LayerBuffers { slopes, alphas, deltas, tangents, curvature_terms, .. } = layer;
            let matrix = shape.matrix(index);
            let by_weight = &mut sum[matrix.clone()];
            multiply(by_weight, below_transposed, deltas, shape.width, Addend::Output);
            multiply(curvature_terms, below, &weights[matrix], shape.width, Addend::Zero);
            zip_with(tangents, curvature_terms, slopes, |_, activation, slope| activation * slope);
            zip_with(curvature_terms, alphas, slopes, |activation, alpha, slope| {
                let curvature = if slope * (1.0 - slope) > 0.0 { 0.5 } else { 0.0 };
                curvature * activation * alpha
            });
            (below, below_transposed) =
                (LeftFactor::ByRows(tangents), LeftFactor::ByColumns(tangents));
        }
        add_rows(&mut sum[shape.output()], &self.layers[shape.layers - 1].tangents);
    }
}

type Unit = [f32; COLUMN_UNIT];

#[inline(always)]
fn units(floats: &[f32]) -> &[Unit] {
    floats.as_chunks().0
}

#[inline(always)]
fn units_mut(floats: &mut [f32]) -> &mut [Unit] {
    floats.as_chunks_mut().0
}

/// Replaces activations by outputs.
fn activate(activations: &mut [f32], slopes: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (activation, slope) in activations.iter_mut().zip(slopes) {
                *slope = (0.5 * *activation + 0.5).clamp(0.0, 1.0);
                *activation = if *activation > 1.0 { *activation } else { *slope * *slope };
            }
        },
    );
}

fn zip_with(block: &mut [f32], a: &[f32], b: &[f32], combine: impl Fn(f32, f32, f32) -> f32) {
    vectorised(
        #[inline(always)]
        || {
            for ((entry, a), b) in block.iter_mut().zip(a).zip(b) {
                *entry = combine(*entry, *a, *b);
            }
        },
    );
}

fn outer_product<'a>(block: &mut [f32], column: impl Iterator<Item = &'a f32>, row: &[f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (products, &scale) in block.chunks_exact_mut(row.len()).zip(column) {
                for (products, &unit) in units_mut(products).iter_mut().zip(units(row)) {
                    for i in 0..COLUMN_UNIT {
                        products[i] = scale * unit[i];
                    }
                }
            }
        },
    );
}

fn add_rows(sum: &mut [f32], block: &[f32]) {
    let ones = [1.0; crate::learn::vector::LANES];
    let width = sum.len();
    for rows in block.chunks(ones.len() * width) {
        multiply(sum, LeftFactor::ByRows(&ones), rows, width, Addend::Output);
    }
}

fn dot_rows(block: &[f32], weights: &[f32], bias: f32, results: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (result, row) in results.iter_mut().zip(block.chunks_exact(weights.len())) {
                let mut sums = [0.0; COLUMN_UNIT];
                for (outputs, weights) in units(row).iter().zip(units(weights)) {
                    for i in 0..COLUMN_UNIT {
                        sums[i] += outputs[i] * weights[i];
                    }
                }
                *result = bias + sums.iter().sum::<f32>();
            }
        },
    );
}
