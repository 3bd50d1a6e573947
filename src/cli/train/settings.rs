//! A flag for each of the value-based learners' [`Settings`].

use clap::ValueEnum;

use crate::cli::UsageError;
use crate::learn::settings::{ApproximatorKind, Control, Hamiltonian, Method, Rates, Recipe};
use crate::learn::{Preset, Settings};

#[derive(clap::Args)]
#[command(next_help_heading = "Learner (defaults depend on the task and the preset)")]
pub struct SettingsArgs {
    /// How to learn the value function
    #[arg(long)]
    method: Option<Method>,
    /// What holds the value function
    #[arg(long)]
    approximator: Option<ApproximatorKind>,
    /// Hidden layers of a dense network
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// Neurons in each of them, a multiple of 16
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// Neurons of a cascade network, with its inputs and output
    #[arg(long, value_name = "N")]
    neurons: Option<usize>,
    /// Nodes or Gaussians along each input: 15, or 7x15x7x15
    #[arg(long, value_name = "N", value_delimiter = 'x')]
    grid: Option<Vec<usize>>,
    /// How the value's slope becomes a control
    #[arg(long)]
    control: Option<Control>,
    /// The gain of smooth and linear control, in seconds
    #[arg(long, value_name = "G")]
    gain: Option<f64>,
    /// The discount, per second
    #[arg(long, value_name = "S")]
    s_gamma: Option<f64>,
    /// How fast eligibility fades, per second
    #[arg(long, value_name = "S")]
    s_lambda: Option<f64>,
    /// The learning rate η
    #[arg(long, value_name = "R", alias = "eta")]
    rate: Option<f64>,
    /// Seconds between two controls in training
    #[arg(long, value_name = "S")]
    time_step: Option<f64>,
    /// Seconds in a trial
    #[arg(long, value_name = "S")]
    trial_length: Option<f64>,
    /// td: how to estimate the Hamiltonian
    #[arg(long)]
    hamiltonian: Option<Hamiltonian>,
    /// td: how to share the learning rate among the weights
    #[arg(long)]
    rates: Option<Rates>,
    /// td: whether a cascade runs 32 trials at once, which is many times faster
    #[arg(long, value_name = "BOOL")]
    side_by_side: Option<bool>,
    /// fast: groups of trials, each of which can keep one thread busy
    #[arg(long, value_name = "N")]
    shards: Option<usize>,
    /// fast: passes of learning that each group makes before their networks are averaged
    #[arg(long, value_name = "N")]
    passes: Option<usize>,
    /// fast: trials side by side in each group, a multiple of 32
    #[arg(long, value_name = "N")]
    lanes: Option<usize>,
    /// fast: steps between two passes of learning
    #[arg(long, value_name = "N")]
    horizon: Option<usize>,
    /// fast: samples behind each step of Adam, a multiple of 32
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// Trials over which the rate falls, and the default budget; td keeps its rate with 0
    #[arg(long, value_name = "N")]
    anneal: Option<u64>,
    /// fast: the share of the run over which weights are averaged
    #[arg(long, value_name = "SHARE")]
    averaging: Option<f64>,
    /// fast: the most that exploration adds to a control
    #[arg(long, value_name = "SHARE")]
    noise: Option<f64>,
    /// fast: the weight of errors in the value's gradient; 0 learns values alone
    #[arg(long, value_name = "W")]
    costate_weight: Option<f64>,
    /// fast: as --s-lambda, for the value's gradient
    #[arg(long, value_name = "S")]
    s_costate: Option<f64>,
}

impl SettingsArgs {
    /// The flags on which the other defaults depend.
    pub fn recipe(&self, preset: Preset) -> Recipe {
        Recipe { preset, method: self.method, approximator: self.approximator, rates: self.rates }
    }

    /// Overrides `settings` with the flags given, and refuses a flag that would have no effect.
    pub fn apply(&self, settings: &mut Settings) -> Result<(), UsageError> {
        override_with!(self, settings: method, approximator, control, s_gamma);
        let Settings { method, approximator, control, .. } = *settings;

        macro_rules! set {
            ($($field:ident),+ if $applies:expr, $flag:literal $choice:expr) => {$(
                if let Some(value) = &self.$field {
                    if !$applies {
                        return Err(misplaced(stringify!($field), $flag, &$choice));
                    }
                    settings.$field = value.clone();
                }
            )+};
        }
        let on_grid = matches!(method, Method::ValueIteration | Method::PolicyIteration);
        let linear = matches!(approximator, ApproximatorKind::Gaussian | ApproximatorKind::Grid);
        set!(layers, width if approximator == ApproximatorKind::Dense, "approximator" approximator);
        set!(neurons if approximator == ApproximatorKind::Cascade, "approximator" approximator);
        set!(grid if linear, "approximator" approximator);
        set!(gain if matches!(control, Control::Smooth | Control::Linear), "control" control);
        set!(s_lambda, anneal if matches!(method, Method::Fast | Method::Td), "method" method);
        set!(rate, time_step, trial_length if !on_grid, "method" method);
        set!(hamiltonian, rates if method == Method::Td, "method" method);
        set!(shards, passes, lanes, horizon, batch if method == Method::Fast, "method" method);
        set!(averaging, noise if method == Method::Fast, "method" method);
        set!(costate_weight, s_costate if method == Method::Fast, "method" method);
        if self.side_by_side.is_some() && !settings.can_run_side_by_side() {
            let needs =
                "--method td, a cascade, --hamiltonian interval and no second-order control";
            return Err(UsageError(format!("--side-by-side needs {needs}")));
        }
        override_with!(self, settings: side_by_side);
        settings.side_by_side &= settings.can_run_side_by_side();
        Ok(())
    }

    /// If the flags change what the other defaults depend on, the recipe for those defaults on the
    /// approximator of `settings`.
    pub fn new_recipe(&self, settings: &Settings) -> Option<Recipe> {
        let method = self.method.unwrap_or(settings.method);
        let is_new =
            method != settings.method || self.rates.is_some_and(|rates| rates != settings.rates);
        let (method, approximator) = (Some(method), Some(settings.approximator));
        is_new.then_some(Recipe { method, approximator, ..self.recipe(Preset::default()) })
    }
}

pub fn misplaced(field: &str, to: &str, choice: &impl ValueEnum) -> UsageError {
    let choice = choice.to_possible_value().expect("no choice is hidden");
    UsageError(format!("{} does not apply to --{to} {}", super::flag(field), choice.get_name()))
}
