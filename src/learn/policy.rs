//! Greedy control: a [`Policy`] is a value function and the [`Law`] that turns its slope into effort.

use serde::{Deserialize, Serialize};

use super::Task;
use super::approximator::{Function, Propagation, dot};
use super::task::feature_change;
use super::vector::LANES;

/// How hard to push, given how much the value gains by it (Coulom 2002, §4.2.1).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Law {
    /// Full control, one way or the other.
    BangBang,
    /// Doya's hyperbolic tangent.
    Smooth {
        /// Seconds. More comes closer to bang-bang.
        gain: f64,
    },
    /// In proportion, up to the limit: the best control when effort has a quadratic cost.
    Linear {
        /// Seconds. More comes closer to bang-bang.
        gain: f64,
    },
    /// Bang-bang, eased where the value would peak within the step (Algorithm 4.1).
    Filippov,
    /// The controls that make the most of a quadratic model of the value after the step. Each is
    /// eased on its own, where [`Filippov`](Self::Filippov) eases them all alike.
    SecondOrder,
}

impl Law {
    /// Whether the law tries controls out on the task's model, and so needs more than a slope.
    pub fn looks_ahead(self) -> bool {
        matches!(self, Self::Filippov | Self::SecondOrder)
    }

    /// The law that gives the same controls from a value function `factor` times as large.
    pub(super) fn for_values_times(self, factor: f64) -> Self {
        match self {
            Self::Smooth { gain } => Self::Smooth { gain: gain / factor },
            Self::Linear { gain } => Self::Linear { gain: gain / factor },
            other => other,
        }
    }

    /// The share of the full control, from −1 to 1, given the value's gain a second at full control.
    #[inline(always)]
    pub fn effort(self, slope: f64) -> f64 {
        match self {
            Self::BangBang | Self::Filippov | Self::SecondOrder => 1_f64.copysign(slope),
            Self::Smooth { gain } => libm::tanh(gain * slope),
            Self::Linear { gain } => (gain * slope).clamp(-1.0, 1.0),
        }
    }
}

/// A controller. It carries its own working memory, so give each thread a clone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    /// The value function.
    pub function: Function,
    /// How the function's slope becomes effort.
    pub law: Law,
    #[serde(skip)]
    scratch: Scratch,
}

#[derive(Clone, Debug, Default)]
struct Scratch {
    features: Vec<f64>,
    gradient: Vec<f64>,
    control: Vec<f64>,
}

impl Policy {
    pub(crate) fn new(function: Function, law: Law) -> Self {
        Self { function, law, scratch: Scratch::default() }
    }

    /// Whether the function takes `task`'s features. The other methods panic if it does not.
    pub fn fits<T: Task>(&self, task: &T) -> bool {
        self.function.input_count() == task.feature_count()
    }

    /// The value at `features`, and its gradient. It allocates nothing after the first call.
    pub fn evaluate(&mut self, features: &[f64], gradient: &mut [f64]) -> f64 {
        let value = self.function.value(features);
        self.function.input_gradient(gradient);
        value
    }

    /// The value at each row of `features`, and the gradients in rows alike. A dense network takes
    /// several rows at once, which is much quicker than [`evaluate`](Self::evaluate) on each.
    pub(super) fn evaluate_all(&self, features: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (size, mut gradients) = (self.function.input_count(), vec![0.0; features.len()]);
        let Function::Dense(network) = &self.function else {
            let mut policy = self.clone();
            let rows = features.chunks(size).zip(gradients.chunks_mut(size));
            return (
                rows.map(|(row, gradient)| policy.evaluate(row, gradient)).collect(),
                gradients,
            );
        };
        let (mut propagation, mut values) = (Propagation::new(network, LANES), Vec::new());
        let (mut inputs, mut slopes) = (vec![0.0; size * LANES], vec![0.0; size * LANES]);
        // The network's layout has a row for each feature, with a lane for each sample.
        let places: Vec<_> = (0..size * LANES).map(|at| at % size * LANES + at / size).collect();
        for (batch, gradients) in
            features.chunks(size * LANES).zip(gradients.chunks_mut(size * LANES))
        {
            batch.iter().zip(&places).for_each(|(&feature, &at)| inputs[at] = feature as f32);
            let mut outputs = [0.0; LANES];
            propagation.forward(network, &inputs, &mut outputs);
            propagation.input_gradient(network, &mut slopes);
            values.extend(outputs[..batch.len() / size].iter().copied().map(f64::from));
            gradients.iter_mut().zip(&places).for_each(|(slope, &at)| *slope = slopes[at].into());
        }
        (values, gradients)
    }

    /// The value of a state.
    pub fn value<T: Task>(&mut self, task: &T, state: &T::State) -> f64 {
        self.scratch.features.resize(task.feature_count(), 0.0);
        task.features(state, &mut self.scratch.features);
        self.function.value(&self.scratch.features)
    }

    /// The control to hold for the next `seconds`.
    pub fn control<T: Task>(&mut self, task: &T, state: &T::State, seconds: f64) -> &[f64] {
        self.scratch.control.resize(task.control_count(), 0.0);
        match self.law {
            Law::Filippov => self.filippov(task, state, seconds),
            Law::SecondOrder => self.second_order(task, state, seconds),
            _ => _ = self.greedy(task, state),
        }
        &self.scratch.control
    }

    fn greedy<T: Task>(&mut self, task: &T, state: &T::State) -> f64 {
        let value = self.value(task, state);
        let Scratch { gradient, control, .. } = &mut self.scratch;
        gradient.resize(task.feature_count(), 0.0);
        self.function.input_gradient(gradient);
        task.greedy(state, gradient, self.law, control);
        value
    }

    /// Coulom 2002, Algorithm 4.1. With several controls, it scales them all alike.
    fn filippov<T: Task>(&mut self, task: &T, state: &T::State, seconds: f64) {
        const NUDGE: f64 = 1e-5;
        let after = |control: &[f64]| {
            let mut next = state.clone();
            task.advance(&mut next, control, seconds);
            next
        };
        self.scratch.control.fill(0.0);
        let drifted = after(&self.scratch.control);
        let drifted_value = self.greedy(task, &drifted);

        let Scratch { features, gradient, control } = &self.scratch;
        let nudge: Vec<_> = control.iter().map(|full| full * NUDGE).collect();
        let mut nudged = vec![0.0; features.len()];
        task.features(&after(&nudge), &mut nudged);
        let gain = |i: usize| gradient[i] * feature_change(task, i, features[i], nudged[i]);
        let promised = (0..features.len()).map(gain).sum::<f64>() / NUDGE;

        let pushed = after(control);
        let effective = self.value(task, &pushed) - drifted_value;
        let share = filippov_share(promised, effective);
        self.scratch.control.iter_mut().for_each(|control| *control *= share);
    }

    /// The value after the step is modelled as slopes·u + u·curvatures·u/2, from its gradient with
    /// no effort and with each control at its most. Coordinate ascent finds the best u in the box.
    fn second_order<T: Task>(&mut self, task: &T, state: &T::State, seconds: f64) {
        const SWEEPS: usize = 8;
        let (controls, size) = (task.control_count(), task.feature_count());
        let mut probe = |pushed: Option<usize>| {
            let control: Vec<_> = (0..controls).map(|i| f64::from(pushed == Some(i))).collect();
            let (mut next, mut features, mut gradient) =
                (state.clone(), vec![0.0; size], vec![0.0; size]);
            task.advance(&mut next, &control, seconds);
            task.features(&next, &mut features);
            self.evaluate(&features, &mut gradient);
            (features, gradient)
        };
        let (drifted, gradient) = probe(None);
        let effect = |control| {
            let (features, pushed) = probe(Some(control));
            let moved = (0..size).map(|i| feature_change(task, i, drifted[i], features[i]));
            let turned = pushed.iter().zip(&gradient).map(|(pushed, drifted)| pushed - drifted);
            (moved.collect(), turned.collect())
        };
        let (moves, turns): (Vec<Vec<_>>, Vec<Vec<_>>) = (0..controls).map(effect).unzip();
        let slopes: Vec<_> = moves.iter().map(|moved| dot(&gradient, moved)).collect();
        let curvature = |i: usize, j: usize| dot(&turns[i], &moves[j]) / 2.0;
        let row = |i| (0..controls).map(|j| curvature(i, j) + curvature(j, i)).collect();
        let curvatures: Vec<Vec<_>> = (0..controls).map(row).collect();

        let control = &mut self.scratch.control;
        control.fill(0.0);
        for i in (0..controls).cycle().take(SWEEPS * controls) {
            control[i] = 0.0;
            let (slope, bend) = (slopes[i] + dot(&curvatures[i], control), -curvatures[i][i]);
            control[i] = if bend > slope.abs() { slope / bend } else { 1_f64.copysign(slope) };
        }
    }
}

/// The share of the full control at which the value peaks, given the gain that its gradient
/// `promised` and the `effective` one (Algorithm 4.1).
#[inline]
pub(super) fn filippov_share(promised: f64, effective: f64) -> f64 {
    let peaks_early = promised > 0.0 && 2.0 * effective < promised;
    if peaks_early { promised / (2.0 * (promised - effective)) } else { 1.0 }
}
