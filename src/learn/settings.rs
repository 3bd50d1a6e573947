//! Every choice that steers a value-based learner.

use serde::{Deserialize, Serialize};

use super::approximator::{Axis, Basis, Cascade, Dense, Function, Lattice};
use super::{Law, Rng, Task};

/// A set of defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// Our own learner and parameters.
    #[default]
    Fast,
    /// The published algorithm and parameters.
    Thesis,
}

/// A way to learn a value function.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// λ-returns from many trials side by side, fitted by Adam.
    Fast,
    /// Continuous TD(λ), one trial at a time (§3.2.3).
    Td,
    /// Finite differences on a grid (Algorithm 1.4).
    ValueIteration,
    /// The same grid, under Algorithm 1.3.
    PolicyIteration,
    /// Value iteration with an approximator (§3.1.1).
    ValueGradient,
    /// Gradient descent on the squared Hamiltonian (§3.1.3).
    ResidualGradient,
}

/// A form of value function.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ApproximatorKind {
    /// The layered network of the fast preset.
    Dense,
    /// The thesis's fully connected network.
    Cascade,
    /// A normalised Gaussian network.
    Gaussian,
    /// Multilinear interpolation.
    Grid,
}

/// A [`Law`], without its gain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    /// The sign of the slope.
    BangBang,
    /// tanh(gain × slope).
    Smooth,
    /// gain × slope, up to the limit.
    Linear,
    /// Algorithm 4.1.
    Filippov,
    /// Its extension to several controls.
    SecondOrder,
}

/// How TD(λ) estimates its error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hamiltonian {
    /// From the value's gradient (Algorithm 4.2).
    Gradient,
    /// From the values at both ends of the step (Algorithm 4.3).
    Interval,
}

/// How TD(λ) shares its learning rate among the weights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rates {
    /// One rate for all weights.
    Uniform,
    /// 1/√n of it for the output's weights (§4.3.3).
    Sqrt,
    /// Inverse to the noise in each weight (§4.3.2).
    VarioEta,
    /// A step of Adam after each trial, along the change that the trial asks for.
    Adam,
}

/// The parameters of a [`ValueLearner`](super::ValueLearner).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// How to learn.
    pub method: Method,
    /// What holds the value function.
    pub approximator: ApproximatorKind,
    /// Hidden layers of a dense network.
    pub layers: usize,
    /// Neurons in each of them.
    pub width: usize,
    /// Neurons of a cascade, counting the constant, the inputs and the output.
    pub neurons: usize,
    /// Nodes or centres along each feature; one number stands for all.
    pub grid: Vec<usize>,
    /// How the value's slope becomes a control.
    pub control: Control,
    /// Seconds. More comes closer to bang-bang control, and chatters more.
    pub gain: f64,
    /// Per second. More makes the policy more short-sighted, and the value easier to learn.
    pub s_gamma: f64,
    /// Per second. More trusts the value function sooner, and the trajectory less.
    pub s_lambda: f64,
    /// η, or Adam's step at the start.
    pub rate: f64,
    /// Seconds between two controls.
    pub time_step: f64,
    /// Seconds. Shorter trials spend more time near the start states.
    pub trial_length: f64,
    /// How TD(λ) estimates its error.
    pub hamiltonian: Hamiltonian,
    /// How it shares its learning rate.
    pub rates: Rates,
    /// Whether TD(λ) runs 32 trials at once, each with its own traces, on the same weights. That is
    /// many times faster, and less stable at a high rate. See [`Self::can_run_side_by_side`].
    pub side_by_side: bool,
    /// Groups of trials that learn apart for a round, each on one thread at most.
    pub shards: usize,
    /// Passes that a shard makes in a round. More keep threads busier, and let the shards drift apart.
    pub passes: usize,
    /// Trials side by side in each shard.
    pub lanes: usize,
    /// Steps that each trial makes in a pass.
    pub horizon: usize,
    /// Samples behind each step of Adam.
    pub batch: usize,
    /// Trials over which the rate falls to its floor; with 0, it stays. It is not the budget, so
    /// that a short run is the beginning of a long one.
    pub anneal: u64,
    /// The policy's weights are a mean over about this share of the run so far.
    pub averaging: f64,
    /// The most that exploration adds to a control.
    pub noise: f64,
    /// The weight of errors in the value's gradient, beside those in the value. It needs a
    /// [`Differentiable`](super::Differentiable) task.
    pub costate_weight: f64,
    /// What `s_lambda` is to the value, for its gradient. Keep it above the rate at which
    /// neighbouring trajectories part.
    pub s_costate: f64,
}

/// The fast learner, with parameters that suit a small task.
impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Fast,
            approximator: ApproximatorKind::Dense,
            layers: 2,
            width: 64,
            neurons: 30,
            grid: vec![15],
            control: Control::Linear,
            gain: 100.0,
            s_gamma: 1.0,
            s_lambda: 3.0,
            rate: 3e-3,
            time_step: 0.02,
            trial_length: 4.0,
            hamiltonian: Hamiltonian::Interval,
            rates: Rates::Sqrt,
            side_by_side: false,
            shards: 2,
            passes: 1,
            lanes: 64,
            horizon: 50,
            batch: 128,
            anneal: 20_000,
            averaging: 0.03,
            noise: 0.0,
            costate_weight: 0.0,
            s_costate: 10.0,
        }
    }
}

impl Settings {
    /// What the thesis's experiments have in common (chapter 5).
    pub fn thesis() -> Self {
        Self {
            method: Method::Td,
            approximator: ApproximatorKind::Cascade,
            control: Control::Filippov,
            s_lambda: 2.0,
            rate: 0.01,
            trial_length: 5.0,
            anneal: 0,
            ..Self::default()
        }
    }

    /// Whether [`side_by_side`](Self::side_by_side) has any effect.
    pub fn can_run_side_by_side(&self) -> bool {
        (self.method, self.approximator) == (Method::Td, ApproximatorKind::Cascade)
            && self.hamiltonian == Hamiltonian::Interval
            && self.control != Control::SecondOrder
    }

    /// The same settings, with the value function's form and size taken from `other`.
    pub fn with_approximator_of(self, other: &Self) -> Self {
        let Self { approximator, layers, width, neurons, .. } = *other;
        Self { approximator, layers, width, neurons, grid: other.grid.clone(), ..self }
    }

    /// The learning rate after so many trials.
    pub(super) fn rate_at(&self, trials: u64) -> f64 {
        /// The share of the rate that is left after annealing.
        const FLOOR: f64 = 0.03;
        let annealed = if self.anneal == 0 { 0.0 } else { trials as f64 / self.anneal as f64 };
        self.rate * (1.0 - annealed).max(FLOOR)
    }

    pub(crate) fn law(&self) -> Law {
        match self.control {
            Control::BangBang => Law::BangBang,
            Control::Smooth => Law::Smooth { gain: self.gain },
            Control::Linear => Law::Linear { gain: self.gain },
            Control::Filippov => Law::Filippov,
            Control::SecondOrder => Law::SecondOrder,
        }
    }

    /// The steps in a trial.
    pub fn trial_steps(&self) -> u64 {
        ((self.trial_length / self.time_step).round() as u64).max(1)
    }

    pub(super) fn dense<T: Task>(&self, task: &T, rng: &mut Rng) -> Dense {
        Dense::new(task.feature_count(), self.layers, self.width, rng)
    }

    pub(super) fn lattice<T: Task>(&self, task: &T, basis: Basis) -> Lattice {
        let sizes = self.grid.iter().cycle().take(task.feature_count()).enumerate();
        let axis = |(feature, &nodes)| Axis { nodes, periodic: task.is_periodic(feature) };
        Lattice::new(basis, sizes.map(axis).collect())
    }

    /// The untrained value function.
    pub(super) fn function<T: Task>(&self, task: &T, rng: &mut Rng) -> Function {
        match self.approximator {
            ApproximatorKind::Dense => Function::Dense(self.dense(task, rng).into()),
            ApproximatorKind::Cascade => {
                Function::Cascade(Cascade::new(task.feature_count(), self.neurons, rng).into())
            }
            ApproximatorKind::Gaussian => {
                Function::Lattice(self.lattice(task, Basis::Gaussian).into())
            }
            ApproximatorKind::Grid => {
                Function::Lattice(self.lattice(task, Basis::Multilinear).into())
            }
        }
    }
}

/// The choices on which a task's other defaults depend. Those left open follow from the rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recipe {
    /// Whose parameters to start from.
    pub preset: Preset,
    /// How to learn.
    pub method: Option<Method>,
    /// What holds the value function.
    pub approximator: Option<ApproximatorKind>,
    /// How TD(λ) shares its learning rate.
    pub rates: Option<Rates>,
}

impl Recipe {
    pub(crate) fn method(self) -> Method {
        self.method.unwrap_or(match (self.preset, self.approximator) {
            (Preset::Fast, None | Some(ApproximatorKind::Dense)) => Method::Fast,
            _ => Method::Td,
        })
    }
}
