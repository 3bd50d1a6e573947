//! Refusing [`Settings`] that make no sense, or that would not fit in time or memory.

use super::settings::{ApproximatorKind, Method};
use super::{Parameters, Settings, SettingsError, Task};

/// The most nodes of a grid or centres of a Gaussian network; 2000 × 2000 fits.
const MAX_NODES: usize = 1 << 22;

/// The most nodes that one value may depend on: 5 inputs for Gaussians, and 12 for a grid.
const MAX_ACTIVE_NODES: f64 = 8000.0;

/// The most numbers that a learner may keep to work on, which is 1 GB.
const MAX_WORKING_NUMBERS: f64 = (1 << 28) as f64;

type Checked = Result<(), SettingsError>;

fn require(holds: bool, setting: &'static str, otherwise: impl ToString) -> Checked {
    SettingsError::new(setting, otherwise).unless(holds)
}

impl Settings {
    /// Whether `task` can be learned with these settings.
    pub fn check<T: Task>(&self, task: &T) -> Result<(), SettingsError> {
        self.check_ranges()?;
        let problem = format!("must be at least the time step, {}", self.time_step);
        require(self.trial_length >= self.time_step, "trial_length", problem)?;
        let features = task.feature_count();
        match self.method {
            Method::Fast => self.check_fast(task),
            Method::ValueIteration | Method::PolicyIteration => {
                let on_grid = self.approximator == ApproximatorKind::Grid;
                require(on_grid, "approximator", "grid is needed for value and policy iteration")?;
                let is_plain = task.state_at(&vec![0.0; features]).is_some();
                require(is_plain, "features", "state is needed for value and policy iteration")?;
                self.check_approximator(features)?;
                let actions = 3_f64.powi(task.control_count() as i32);
                let numbers = self.nodes(features) * actions * (2 + features) as f64;
                let problem =
                    format!("is too large: {actions} actions would pass the limit of 1 GB");
                require(numbers <= MAX_WORKING_NUMBERS, "grid", problem)
            }
            _ => self.check_approximator(features),
        }
    }

    fn check_approximator(&self, features: usize) -> Checked {
        // The nodes along each input on which one value depends.
        let reach: f64 = match self.approximator {
            ApproximatorKind::Dense => return Ok(()),
            ApproximatorKind::Cascade => {
                let problem = format!("must be {} or more for {features} inputs", features + 2);
                return require(self.neurons >= features + 2, "neurons", problem);
            }
            ApproximatorKind::Gaussian => 6.0,
            ApproximatorKind::Grid => 2.0,
        };
        let problem = format!("takes one size, or {features}: one for each input");
        require([1, features].contains(&self.grid.len()), "grid", problem)?;
        require(self.grid.iter().all(|&nodes| nodes >= 2), "grid", "sizes must be 2 or more")?;
        let nodes = self.nodes(features);
        let size = format!("{nodes:.3e} nodes over {features} inputs");
        let problem = format!("is too large: {size}, and the limit is {MAX_NODES}");
        require(nodes <= MAX_NODES as f64, "grid", problem)?;
        let most = MAX_ACTIVE_NODES.log(reach) as usize;
        let problem =
            format!("of this kind takes up to {most} inputs, and the task has {features}");
        require(features <= most, "approximator", problem)
    }

    fn nodes(&self, features: usize) -> f64 {
        self.grid.iter().cycle().take(features).map(|&nodes| nodes as f64).product()
    }

    fn check_fast<T: Task>(&self, task: &T) -> Checked {
        require(self.anneal > 0, "anneal", "must be 1 or more for the fast method")?;
        let dense = self.approximator == ApproximatorKind::Dense;
        require(dense, "approximator", "dense is needed for the fast method")?;
        let problem = "filippov and second-order are not for the fast method";
        require(!self.law().looks_ahead(), "control", problem)?;
        let able = self.costate_weight == 0.0 || task.differentiable().is_some();
        require(able, "costate_weight", "must be 0, because this task has no derivatives")?;
        let weights = self.layers * self.width * self.width;
        let samples = self.shards * self.lanes * self.horizon;
        let numbers = samples * (3 * task.feature_count() + 16) + 8 * self.shards * weights;
        let problem = "would pass the limit of 1 GB, with these shards and this horizon";
        require(numbers as f64 <= MAX_WORKING_NUMBERS, "lanes", problem)
    }
}
