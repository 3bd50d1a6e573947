//! Refusing [`Settings`] that make no sense, or that would not fit in time or memory.

use super::settings::{ApproximatorKind, Control, Method};
use super::vector::{COLUMN_UNIT, LANES};
use super::{Settings, Task};

/// The most nodes of a grid or centres of a Gaussian network; 2000 × 2000 fits.
const MOST_NODES: usize = 1 << 22;

/// The most of them that one value may depend on: 5 inputs for Gaussians, and 12 for a grid.
const MOST_ACTIVE_NODES: f64 = 8000.0;

/// The most numbers that a learner may keep to work on, which is 1 GB.
const MOST_WORKING_NUMBERS: f64 = (1 << 28) as f64;

/// Settings that make no sense, alone or for the task.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadSettings(String);

fn require(holds: bool, otherwise: impl ToString) -> Result<(), BadSettings> {
    if holds { Ok(()) } else { Err(BadSettings(otherwise.to_string())) }
}

impl Settings {
    pub fn check<T: Task>(&self, task: &T) -> Result<(), BadSettings> {
        self.check_ranges()?;
        if matches!(self.method, Method::ValueIteration | Method::PolicyIteration) {
            let on_grid = self.approximator == ApproximatorKind::Grid;
            require(on_grid, "value and policy iteration need --approximator grid")?;
            let origin = task.state_at(&vec![0.0; task.feature_count()]);
            require(
                origin.is_some(),
                "value and policy iteration need the plain state as features (--features state)",
            )?;
        }
        self.check_approximator(task.feature_count())?;
        match self.method {
            Method::Fast => self.check_fast(task),
            Method::ValueIteration | Method::PolicyIteration => {
                let actions = 3_f64.powi(task.control_count() as i32);
                let numbers =
                    self.nodes(task.feature_count()) * actions * (2 + task.feature_count()) as f64;
                require(
                    numbers <= MOST_WORKING_NUMBERS,
                    format!(
                        "the grid is too large: with {actions} actions it would pass the limit of 1 GB"
                    ),
                )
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
            ("passes", self.passes as f64, 1.0, 64.0),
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
                let nodes = self.nodes(features);
                require(
                    nodes <= MOST_NODES as f64,
                    format!(
                        "the grid is too large: {nodes:.3e} nodes over {features} inputs, \
                         and the limit is {MOST_NODES}"
                    ),
                )?;
                let reach: f64 =
                    if self.approximator == ApproximatorKind::Grid { 2.0 } else { 6.0 };
                require(
                    reach.powi(features as i32) <= MOST_ACTIVE_NODES,
                    format!(
                        "{features} inputs are too many for this approximator: the limit is {}",
                        MOST_ACTIVE_NODES.log(reach).floor()
                    ),
                )
            }
        }
    }

    fn nodes(&self, features: usize) -> f64 {
        self.grid.iter().cycle().take(features).map(|&nodes| nodes as f64).product()
    }

    fn check_fast<T: Task>(&self, task: &T) -> Result<(), BadSettings> {
        let dense = self.approximator == ApproximatorKind::Dense;
        require(dense, "--method fast needs --approximator dense")?;
        require(self.control != Control::Filippov, "--method fast has no Filippov control")?;
        let able = self.costate_weight == 0.0 || task.differentiable().is_some();
        require(able, "this task has no derivatives, so --costate-weight must be 0")?;
        let weights = self.layers * self.width * self.width;
        let samples = self.shards * self.lanes * self.horizon;
        require(
            (samples * (3 * task.feature_count() + 16) + 8 * self.shards * weights) as f64
                <= MOST_WORKING_NUMBERS,
            "these --shards, --lanes and --horizon would pass the limit of 1 GB",
        )
    }
}
