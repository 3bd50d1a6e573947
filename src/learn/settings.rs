//! Every choice that steers a value-based learner. The field names are those of `train`'s flags.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::approximator::{Axis, Basis, Cascade, Dense, Function, Lattice};
use super::vector::{COLUMN_UNIT, LANES};
use super::{Law, Rng, Task};

/// The most nodes of a grid or centres of a Gaussian network; 2000 × 2000 fits.
pub const MOST_NODES: usize = 1 << 22;

/// The most numbers that the fast learner may keep of one round, which is 1 GB.
const MOST_ROLLOUT_NUMBERS: usize = 1 << 28;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// Our own learner and parameters
    #[default]
    Fast,
    /// The published algorithm and parameters
    #[value(alias = "paper")]
    Thesis,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// λ-returns from many trials side by side, fitted by Adam
    Fast,
    /// Continuous TD(λ), one trial at a time (§3.2.3)
    #[value(alias = "td-lambda")]
    Td,
    /// Finite differences on a grid (Algorithm 1.4)
    ValueIteration,
    /// The same grid, under Algorithm 1.3
    PolicyIteration,
    /// Value iteration with an approximator (§3.1.1)
    ValueGradient,
    /// Gradient descent on the squared Hamiltonian (§3.1.3)
    ResidualGradient,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ApproximatorKind {
    /// The layered network of the fast preset
    Dense,
    /// The thesis's fully connected network
    Cascade,
    /// A normalised Gaussian network
    Gaussian,
    /// Multilinear interpolation
    Grid,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    BangBang,
    /// tanh(gain × slope)
    Smooth,
    /// gain × slope, up to the limit
    Linear,
    /// Algorithm 4.1
    Filippov,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Hamiltonian {
    /// From the value's gradient (Algorithm 4.2)
    #[value(alias = "4.2")]
    Gradient,
    /// From the values at both ends of the step (Algorithm 4.3)
    #[value(alias = "4.3")]
    Interval,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Rates {
    /// One rate for all weights
    Uniform,
    /// 1/√n of it for the output's weights (§4.3.3)
    Sqrt,
    /// Inverse to the noise in each weight (§4.3.2)
    VarioEta,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub method: Method,
    pub approximator: ApproximatorKind,
    /// Hidden layers of a dense network, and neurons in each.
    pub layers: usize,
    pub width: usize,
    /// Neurons of a cascade, counting the constant, the inputs and the output.
    pub neurons: usize,
    /// Nodes or centres along each feature; one number stands for all.
    pub grid: Vec<usize>,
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
    pub hamiltonian: Hamiltonian,
    pub rates: Rates,
    /// Groups of trials that learn apart for a round, each on one thread at most.
    pub shards: usize,
    /// Trials side by side in each shard.
    pub lanes: usize,
    /// Steps that each trial makes in a round.
    pub horizon: usize,
    /// Samples behind each step of Adam.
    pub batch: usize,
    /// Trials over which Adam's step falls to its floor. It is not the budget, so that a short run
    /// is the beginning of a long one.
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
            shards: 2,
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

/// Settings that make no sense, alone or for the task.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadSettings(String);

fn require(holds: bool, otherwise: impl ToString) -> Result<(), BadSettings> {
    if holds { Ok(()) } else { Err(BadSettings(otherwise.to_string())) }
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
            ..Self::default()
        }
    }

    pub fn law(&self) -> Law {
        match self.control {
            Control::BangBang => Law::BangBang,
            Control::Smooth => Law::Smooth { gain: self.gain },
            Control::Linear => Law::Linear { gain: self.gain },
            Control::Filippov => Law::Filippov,
        }
    }

    pub fn trial_steps(&self) -> u64 {
        ((self.trial_length / self.time_step).round() as u64).max(1)
    }

    pub fn check<T: Task>(&self, task: &T) -> Result<(), BadSettings> {
        self.check_ranges()?;
        self.check_approximator(task.feature_count())?;
        match self.method {
            Method::Fast => self.check_fast(task),
            Method::ValueIteration | Method::PolicyIteration => {
                let on_grid = self.approximator == ApproximatorKind::Grid;
                require(on_grid, "value and policy iteration need --approximator grid")?;
                let origin = task.state_at(&vec![0.0; task.feature_count()]);
                require(origin.is_some(), "this task's states cannot be laid on a grid")
            }
            Method::Td | Method::ValueGradient | Method::ResidualGradient => Ok(()),
        }
    }

    fn check_ranges(&self) -> Result<(), BadSettings> {
        let ranges = [
            ("layers", self.layers as f64, 1.0, 8.0),
            ("width", self.width as f64, COLUMN_UNIT as f64, 1024.0),
            ("neurons", self.neurons as f64, 3.0, 1000.0),
            ("gain", self.gain, 1e-6, 1e9),
            ("s-gamma", self.s_gamma, 1e-4, 100.0),
            ("s-lambda", self.s_lambda, 0.0, 1e4),
            ("rate", self.rate, 1e-12, 1e12),
            ("time-step", self.time_step, 1e-4, 1.0),
            ("trial-length", self.trial_length, self.time_step, 3600.0),
            ("shards", self.shards as f64, 1.0, 256.0),
            ("lanes", self.lanes as f64, LANES as f64, 4096.0),
            ("horizon", self.horizon as f64, 1.0, 4096.0),
            ("batch", self.batch as f64, LANES as f64, 65536.0),
            ("anneal", self.anneal as f64, 1.0, 1e15),
            ("averaging", self.averaging, 0.0, 1.0),
            ("noise", self.noise, 0.0, 100.0),
            ("costate-weight", self.costate_weight, 0.0, 1e6),
            ("s-costate", self.s_costate, 0.0, 1e4),
        ];
        for (flag, value, least, most) in ranges {
            let inside = (least..=most).contains(&value);
            require(inside, format!("--{flag} must be from {least} to {most}, not {value}"))?;
        }
        let multiples = [
            ("width", self.width, COLUMN_UNIT),
            ("lanes", self.lanes, LANES),
            ("batch", self.batch, LANES),
        ];
        multiples.into_iter().try_for_each(|(flag, value, unit)| {
            require(value.is_multiple_of(unit), format!("--{flag} must be a multiple of {unit}"))
        })
    }

    fn check_approximator(&self, features: usize) -> Result<(), BadSettings> {
        match self.approximator {
            ApproximatorKind::Dense => Ok(()),
            ApproximatorKind::Cascade => require(
                self.neurons >= features + 2,
                format!("--neurons must be {} or more for {features} inputs", features + 2),
            ),
            ApproximatorKind::Gaussian | ApproximatorKind::Grid => {
                let sizes = [1, features].contains(&self.grid.len());
                require(
                    sizes,
                    format!("--grid takes one size, or {features}: one for each input"),
                )?;
                require(
                    self.grid.iter().all(|&nodes| nodes >= 2),
                    "--grid sizes must be 2 or more",
                )?;
                let nodes: f64 =
                    self.grid.iter().cycle().take(features).map(|&n| n as f64).product();
                require(
                    nodes <= MOST_NODES as f64,
                    format!(
                        "the grid is too large: {nodes:.3e} nodes over {features} inputs, \
                         and the limit is {MOST_NODES}"
                    ),
                )
            }
        }
    }

    fn check_fast<T: Task>(&self, task: &T) -> Result<(), BadSettings> {
        let dense = self.approximator == ApproximatorKind::Dense;
        require(dense, "--method fast needs --approximator dense")?;
        require(self.control != Control::Filippov, "--method fast has no Filippov control")?;
        let able = self.costate_weight == 0.0 || task.differentiable().is_some();
        require(able, "this task has no derivatives, so --costate-weight must be 0")?;
        let samples = self.shards * self.lanes * self.horizon;
        require(
            samples * (4 * task.feature_count() + 16) <= MOST_ROLLOUT_NUMBERS,
            "--shards × --lanes × --horizon is too large: a round would pass the limit of 1 GB",
        )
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
