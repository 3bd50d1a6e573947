//! Every choice that steers a value-based learner.

use serde::{Deserialize, Serialize};

use super::approximator::{Axis, Cascade, Dense, Function, Lattice, LatticeBasis};
use super::parameters::Condition;
use super::vector::{COLUMN_UNIT, LANES};
use super::{Law, Overrides, Rng, SettingsError, Task, choices, parameters};

choices! {
    /// A set of defaults.
    pub enum Preset {
        /// Our own learner and parameters.
        Fast = "fast",
        /// The published algorithm and parameters.
        Thesis = "thesis" | "paper",
    }
}

#[allow(clippy::derivable_impls, reason = "`choices!` takes no attribute on a variant")]
impl Default for Preset {
    fn default() -> Self {
        Self::Fast
    }
}

choices! {
    /// A way to learn a value function.
    pub enum Method {
        /// λ-returns from many trials side by side, fitted by Adam.
        Fast = "fast",
        /// Continuous TD(λ), one trial at a time (§3.2.3).
        Td = "td" | "td-lambda",
        /// Finite differences on a grid (Algorithm 1.4).
        ValueIteration = "value-iteration",
        /// The same grid, under Algorithm 1.3.
        PolicyIteration = "policy-iteration",
        /// Value iteration with an approximator (§3.1.1).
        ValueGradient = "value-gradient",
        /// Gradient descent on the squared Hamiltonian (§3.1.3).
        ResidualGradient = "residual-gradient",
    }
}

choices! {
    /// A form of value function.
    pub enum ApproximatorKind {
        /// The layered network of the fast preset.
        Dense = "dense",
        /// The thesis's fully connected network.
        Cascade = "cascade",
        /// A normalised Gaussian network.
        Gaussian = "gaussian",
        /// Multilinear interpolation.
        Grid = "grid",
    }
}

choices! {
    /// A [`Law`], without its gain.
    pub enum Control {
        /// The sign of the slope.
        BangBang = "bang-bang",
        /// tanh(gain × slope).
        Smooth = "smooth",
        /// gain × slope, up to the limit.
        Linear = "linear",
        /// Algorithm 4.1; it eases several controls alike.
        Filippov = "filippov",
        /// The same idea, with each control eased on its own.
        SecondOrder = "second-order",
    }
}

choices! {
    /// How TD(λ) estimates its error.
    pub enum Hamiltonian {
        /// From the value's gradient (Algorithm 4.2).
        Gradient = "gradient" | "4.2",
        /// From the values at both ends of the step (Algorithm 4.3).
        Interval = "interval" | "4.3",
    }
}

choices! {
    /// How TD(λ) shares its learning rate among the weights.
    pub enum Rates {
        /// One rate for all weights.
        Uniform = "uniform",
        /// 1/√n of it for the output's weights (§4.3.3).
        Sqrt = "sqrt",
        /// Inverse to the noise in each weight (§4.3.2).
        VarioEta = "vario-eta",
        /// A step of Adam after each trial.
        Adam = "adam",
    }
}

const DENSE: Condition<Settings> = ("approximator", |s| s.approximator == ApproximatorKind::Dense);
const CASCADE: Condition<Settings> =
    ("approximator", |s| s.approximator == ApproximatorKind::Cascade);
const LATTICE: Condition<Settings> = ("approximator", |s| s.approximator.is_lattice());
const HAS_GAIN: Condition<Settings> =
    ("control", |s| matches!(s.control, Control::Smooth | Control::Linear));
const FAST: Condition<Settings> = ("method", |s| s.method == Method::Fast);
const TD: Condition<Settings> = ("method", |s| s.method == Method::Td);
const FAST_OR_TD: Condition<Settings> =
    ("method", |s| matches!(s.method, Method::Fast | Method::Td));
const HAS_TRIALS: Condition<Settings> = ("method", |s| !s.method.is_dynamic_programming());

parameters! {
    /// The parameters of a [`ValueLearner`](super::ValueLearner). Checkpoints store the fields in
    /// this order, without their names.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Settings {
        /// How to learn the value function.
        method: Method => "METHOD",
        /// What holds the value function.
        approximator: ApproximatorKind => "APPROXIMATOR",
        /// Hidden layers of a dense network.
        layers: usize => "N" range(1.0..=8.0) condition(DENSE),
        /// Neurons in each of them, a multiple of 16.
        width: usize => "N" range(16.0..=1024.0) multiple_of(COLUMN_UNIT) condition(DENSE),
        /// Neurons of a cascade network, with its inputs and output.
        neurons: usize => "N" range(3.0..=1000.0) condition(CASCADE),
        /// Nodes or Gaussians along each input: 15, or 7x15x7x15.
        grid: Vec<usize> => "N" separator('x') condition(LATTICE),
        /// How the value's slope becomes a control.
        control: Control => "CONTROL",
        /// The gain of smooth and linear control, in seconds.
        ///
        /// More comes closer to bang-bang control, and chatters more.
        gain: f64 => "G" range(1e-6..=1e9) condition(HAS_GAIN),
        /// The discount, per second.
        ///
        /// More makes the policy more short-sighted, and the value easier to learn.
        s_gamma: f64 => "S" range(1e-4..=100.0),
        /// How fast eligibility fades, per second.
        ///
        /// More trusts the value function sooner, and the trajectory less.
        s_lambda: f64 => "S" range(0.0..=1e4) condition(FAST_OR_TD),
        /// The learning rate η.
        rate: f64 => "R" alias("eta") range(1e-12..=1e12) condition(HAS_TRIALS),
        /// Seconds between two controls in training.
        time_step: f64 => "S" range(1e-4..=1.0) condition(HAS_TRIALS),
        /// Seconds in a trial.
        ///
        /// Shorter trials spend more time near the start states.
        trial_length: f64 => "S" range(1e-4..=3600.0) condition(HAS_TRIALS),
        /// td: how to estimate the Hamiltonian.
        hamiltonian: Hamiltonian => "HAMILTONIAN" condition(TD),
        /// td: how to share the learning rate among the weights.
        rates: Rates => "RATES" condition(TD),
        /// td: whether a cascade runs 32 trials at once, which is many times faster.
        ///
        /// Running side by side is less stable at a high rate. See [`Self::can_run_side_by_side`].
        #[serde(with = "json_only")]
        side_by_side: bool => "BOOL",
        /// fast: groups of trials, each of which can keep one thread busy.
        shards: usize => "N" range(1.0..=256.0) condition(FAST),
        /// fast: passes of learning that each group makes before their networks are averaged.
        ///
        /// More keep threads busier, and let the groups drift apart.
        passes: usize => "N" range(1.0..=64.0) condition(FAST),
        /// fast: trials side by side in each group, a multiple of 32.
        lanes: usize => "N" range(32.0..=4096.0) multiple_of(LANES) condition(FAST),
        /// fast: steps between two passes of learning.
        horizon: usize => "N" range(1.0..=4096.0) condition(FAST),
        /// fast: samples behind each step of Adam, a multiple of 32.
        batch: usize => "N" range(32.0..=65536.0) multiple_of(LANES) condition(FAST),
        /// Trials over which the rate falls, and the default budget; td keeps its rate with 0.
        ///
        /// Another budget leaves this as it is, so a short run is the beginning of a long one.
        anneal: u64 => "N" range(0.0..=1e15) condition(FAST_OR_TD),
        /// fast: the share of the run over which weights are averaged.
        averaging: f64 => "SHARE" range(0.0..=1.0) condition(FAST),
        /// fast: the most that exploration adds to a control.
        noise: f64 => "SHARE" range(0.0..=100.0) condition(FAST),
        /// fast: the weight of errors in the value's gradient; 0 learns values alone.
        costate_weight: f64 => "W" range(0.0..=1e6) condition(FAST),
        /// fast: as `s_lambda`, for the value's gradient.
        ///
        /// Keep this above the rate at which neighbouring trajectories part.
        s_costate: f64 => "S" range(0.0..=1e4) condition(FAST),
    }
}

/// For `#[serde(with)]`: a field that JSON has, and that a checkpoint leaves out.
mod json_only {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &bool, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.serialize_bool(*value) } else { to.serialize_unit() }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
        if from.is_human_readable() { bool::deserialize(from) } else { Ok(false) }
    }
}

impl Method {
    pub(crate) fn is_dynamic_programming(self) -> bool {
        matches!(self, Self::ValueIteration | Self::PolicyIteration)
    }
}

impl ApproximatorKind {
    pub(crate) fn is_lattice(self) -> bool {
        matches!(self, Self::Gaussian | Self::Grid)
    }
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

    /// Applies the `overrides`, and refuses one that would have no effect.
    pub(crate) fn apply(&mut self, overrides: &Overrides) -> Result<(), SettingsError> {
        overrides.apply(self)?;
        self.side_by_side &= self.can_run_side_by_side();
        let needs = "needs a cascade, the interval Hamiltonian, no second-order control, and";
        let error = SettingsError::new("side_by_side", needs).with("method", "td");
        overrides.require(self.can_run_side_by_side(), error)
    }

    /// These settings, with the value function's form and size taken from `other`.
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

    pub(super) fn lattice<T: Task>(&self, task: &T, basis: LatticeBasis) -> Lattice {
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
                Function::Lattice(self.lattice(task, LatticeBasis::Gaussian).into())
            }
            ApproximatorKind::Grid => {
                Function::Lattice(self.lattice(task, LatticeBasis::Multilinear).into())
            }
        }
    }
}

/// The choices on which a task's other defaults depend. Choices left open follow from the rest.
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
    /// The choices that a user has made.
    pub(crate) fn given(preset: Preset, overrides: &Overrides) -> Self {
        let (method, rates) = (overrides.get("method"), overrides.get("rates"));
        Self { preset, method, rates, approximator: overrides.get("approximator") }
    }

    /// If the `overrides` change the method or the rates of `settings`, the recipe for the new
    /// defaults on the same approximator.
    pub(crate) fn changed(settings: &Settings, overrides: &Overrides) -> Option<Self> {
        let given = Self::given(Preset::default(), overrides);
        let method = given.method.unwrap_or(settings.method);
        let is_new =
            method != settings.method || given.rates.is_some_and(|new| new != settings.rates);
        is_new.then_some(Self {
            method: Some(method),
            approximator: Some(settings.approximator),
            ..given
        })
    }

    pub(crate) fn method(self) -> Method {
        self.method.unwrap_or(match (self.preset, self.approximator) {
            (Preset::Fast, None | Some(ApproximatorKind::Dense)) => Method::Fast,
            _ => Method::Td,
        })
    }
}
