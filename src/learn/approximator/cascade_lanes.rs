//! A [`Cascade`] at the states of [`LANES`] trials at once, in single precision.
//!
//! Each neuron waits for the one before it, so one state leaves vector registers nearly idle. Here
//! the registers run across the trials instead.

use super::{Approximator, Cascade};
use crate::learn::vector::{LANES, Lanes};
use crate::simd::vectorised;

/// A network, what it computed for the last inputs, and each trial's eligibility traces.
pub struct CascadeLanes<'a> {
    network: &'a mut Cascade,
    /// The network's weights, rounded.
    weights: Vec<f32>,
    /// y, σ′(a) and ∂V/∂*a.
    outputs: Vec<Lanes>,
    slopes: Vec<Lanes>,
    deltas: Vec<Lanes>,
    traces: Vec<Lanes>,
}

impl<'a> CascadeLanes<'a> {
    pub fn new(network: &'a mut Cascade) -> Self {
        let [outputs, slopes, deltas] = [(); 3].map(|()| Lanes::zeros(network.neurons()));
        let weights = network.weights.iter().map(|&weight| weight as f32).collect();
        let traces = Lanes::zeros(network.weight_count());
        Self { network, weights, outputs, slopes, deltas, traces }
    }

    /// V at `inputs`.
    pub fn values(&mut self, inputs: &[Lanes]) -> Lanes {
        let Self { weights, outputs, slopes, .. } = self;
        vectorised(
            #[inline(always)]
            || propagate(weights, inputs, outputs, slopes),
        )
    }

    /// Writes ∂V/∂x at the last inputs.
    pub fn input_gradient(&mut self, gradient: &mut [Lanes]) {
        let Self { weights, slopes, deltas, .. } = self;
        vectorised(
            #[inline(always)]
            || backpropagate(weights, slopes, deltas, gradient),
        );
    }

    /// Keeps the share `decay` of each trace, and adds ∂V/∂w where the
    /// [input gradient](Self::input_gradient) was last taken.
    pub fn trace(&mut self, decay: Lanes) {
        let Self { outputs, deltas, traces, .. } = self;
        vectorised(
            #[inline(always)]
            || trace(traces, decay, outputs, deltas),
        );
    }

    /// Sums `errors` × traces over the trials. Adds the sum to `changes`, and at these `rates` to
    /// the weights.
    pub fn learn(&mut self, errors: Lanes, rates: &[f64], changes: &mut [f64]) {
        let Self { network, weights, traces, .. } = self;
        vectorised(
            #[inline(always)]
            || {
                sum_over_lanes(traces, errors, weights);
                let exact = network.weights.iter_mut().zip(rates);
                for ((sum, change), (exact, rate)) in weights.iter_mut().zip(changes).zip(exact) {
                    *change += f64::from(*sum);
                    *exact += rate * f64::from(*sum);
                    *sum = *exact as f32;
                }
            },
        );
    }
}

#[inline(always)]
fn add_scaled(sum: &mut Lanes, scale: f32, term: &Lanes) {
    // The compiler does not vectorise this sum in place.
    let mut copy = *sum;
    for lane in 0..LANES {
        copy.0[lane] += scale * term.0[lane];
    }
    *sum = copy;
}

#[inline(always)]
fn propagate(
    mut weights: &[f32],
    inputs: &[Lanes],
    outputs: &mut [Lanes],
    slopes: &mut [Lanes],
) -> Lanes {
    // Each entry gathers a neuron's activation, until that neuron's turn makes it an output.
    let last = outputs.len() - 1;
    outputs.fill(Lanes::default());
    for i in 0..last {
        let activation = outputs[i];
        let mut output =
            if i == 0 { Lanes::splat(1.0) } else { inputs.get(i - 1).copied().unwrap_or_default() };
        let mut slope = Lanes::default();
        for lane in 0..LANES {
            let shrink = 1.0 / (1.0 + activation.0[lane] * activation.0[lane]).sqrt();
            output.0[lane] += activation.0[lane] * shrink;
            slope.0[lane] = shrink * shrink * shrink;
        }
        (outputs[i], slopes[i]) = (output, slope);
        let fan_out;
        (fan_out, weights) = weights.split_at(last - i);
        for (activation, &weight) in outputs[i + 1..].iter_mut().zip(fan_out) {
            add_scaled(activation, weight, &output);
            keep_in_lanes();
        }
    }
    outputs[last]
}

#[inline(always)]
fn backpropagate(
    mut weights: &[f32],
    slopes: &[Lanes],
    deltas: &mut [Lanes],
    alphas: &mut [Lanes],
) {
    let last = deltas.len() - 1;
    deltas[last] = Lanes::splat(1.0);
    for i in (1..last).rev() {
        let fan_out;
        (weights, fan_out) = weights.split_at(weights.len() - (last - i));
        let mut alpha = Lanes::default();
        // Backwards, so that the newest delta is the last to be waited for.
        for (delta, &weight) in deltas[i + 1..].iter().zip(fan_out).rev() {
            add_scaled(&mut alpha, weight, delta);
            keep_in_lanes();
        }
        let mut delta = slopes[i];
        for lane in 0..LANES {
            delta.0[lane] *= alpha.0[lane];
        }
        deltas[i] = delta;
        if let Some(of_input) = alphas.get_mut(i - 1) {
            *of_input = alpha;
        }
    }
}

#[inline(always)]
fn trace(mut traces: &mut [Lanes], decay: Lanes, outputs: &[Lanes], deltas: &[Lanes]) {
    for (source, &output) in outputs.iter().enumerate() {
        let (deltas, fan_out) = (&deltas[source + 1..], deltas.len() - source - 1);
        for (trace, &delta) in traces[..fan_out].iter_mut().zip(deltas) {
            for lane in 0..LANES {
                trace.0[lane] = decay.0[lane] * trace.0[lane] + output.0[lane] * delta.0[lane];
            }
            keep_in_lanes();
        }
        traces = &mut traces[fan_out..];
    }
}

/// Each sum folds its lanes in halves, which is the same order on every processor.
#[inline(always)]
fn sum_over_lanes(traces: &[Lanes], errors: Lanes, sums: &mut [f32]) {
    for (sum, trace) in sums.iter_mut().zip(traces) {
        let mut terms = *trace;
        for lane in 0..LANES {
            terms.0[lane] *= errors.0[lane];
        }
        // Unless it must have all eight sums, the compiler works on two lanes at a time.
        let quarter = fold::<4>(&std::hint::black_box(fold::<8>(&fold::<16>(&terms.0))));
        *sum = (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
        keep_in_lanes();
    }
}

#[inline(always)]
fn fold<const HALF: usize>(terms: &[f32]) -> [f32; HALF] {
    let mut sums = [0.0; HALF];
    for i in 0..HALF {
        sums[i] = terms[i] + terms[HALF + i];
    }
    sums
}

/// Stops the compiler from vectorising the loop over the weights, by gathers, in place of the
/// loops over the lanes.
#[inline(always)]
fn keep_in_lanes() {
    std::hint::black_box(());
}
