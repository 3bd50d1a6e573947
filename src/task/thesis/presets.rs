//! The default parameters of each method on each task.
//!
//! TD(λ)'s are from chapter 5 of the thesis, which gives no s_γ but the pendulum's, and for the
//! swimmers nothing but the network's size; those values are ours.

use super::{System, ThesisSetup};
use crate::learn::mechanism::{FeatureSet, Integrator, Model};
use crate::learn::settings::{ApproximatorKind, Control, Method, Rates, Recipe};
use crate::learn::{Header, Settings};

impl ThesisSetup {
    /// The defaults that go with these choices.
    pub fn new(recipe: Recipe, system: System) -> Self {
        let method = recipe.method();
        if method == Method::Fast {
            return Self { system, model: Model::default(), settings: fast(system) };
        }
        let on_grid = method.is_dynamic_programming();
        let usual = if on_grid { ApproximatorKind::Grid } else { ApproximatorKind::Cascade };
        let approximator = recipe.approximator.unwrap_or(usual);
        let linear = approximator.is_lattice();

        let mut settings = Settings { method, approximator, ..thesis(system) };
        settings.rates = recipe.rates.unwrap_or(settings.rates);
        settings.rate = match (method, linear) {
            (Method::ValueGradient, true) => 1.0,
            (Method::ValueGradient, false) => 0.05,
            (Method::ResidualGradient, true) => 0.003,
            (Method::ResidualGradient, false) => 0.001,
            _ if settings.rates == Rates::VarioEta => 0.003,
            _ if settings.rates == Rates::Adam => 0.003,
            (_, true) if approximator == ApproximatorKind::Grid => 5.0,
            (_, true) => 30.0,
            (_, false) if approximator == ApproximatorKind::Dense => settings.rate / 10.0,
            (_, false) => settings.rate,
        };
        settings.side_by_side &= settings.can_run_side_by_side();
        if on_grid {
            // Filippov control fits a parabola, which the sharp ridges of a fine grid defeat.
            settings.control = Control::BangBang;
            settings.grid = vec![if system == System::Pendulum { 1600 } else { 31 }];
        }
        let swimmer = matches!(system, System::Swimmer { .. });
        let model = Model {
            features: if linear { FeatureSet::State } else { FeatureSet::Circular },
            // These speeds stay far below their ranges, and the thesis normalised its inputs.
            speed_gain: match system {
                System::Swimmer { .. } if !linear => 4.0,
                System::Acrobot if !linear => 2.0,
                _ => 1.0,
            },
            tailored_starts: system == System::CartPole,
            // Faster starts have large errors of their own, which drown what there is to learn.
            start_speed: match system {
                System::Swimmer { .. } => 0.0,
                System::Acrobot => 0.5,
                _ => 1.0,
            },
            integrator: Integrator::Split,
            substeps: if swimmer { 8 } else { 1 },
            lead: 0.0,
            shaping: 0.0,
            mirror: false,
        };
        Self { system, model, settings }
    }

    /// The points of the learning curve, which are fewer where they cost more.
    pub fn curve_points(&self) -> u64 {
        if matches!(self.system, System::Swimmer { .. }) { 20 } else { Header::CURVE_POINTS }
    }

    /// The budget of a run that is given none.
    pub fn default_trials(&self) -> u64 {
        match self.settings.method {
            Method::Fast | Method::Td if self.settings.anneal > 0 => self.settings.anneal,
            // The grid methods stop when they have converged.
            Method::ValueIteration | Method::PolicyIteration => 2000,
            _ if self.settings.side_by_side => 200_000,
            _ => 100_000,
        }
    }
}

fn fast(system: System) -> Settings {
    let usual = Settings { passes: 4, ..Settings::default() };
    match system {
        System::Pendulum => Settings {
            s_gamma: 0.7,
            trial_length: 2.0,
            costate_weight: 5.0,
            anneal: 24_000,
            ..usual
        },
        System::CartPole => Settings {
            trial_length: 3.0,
            horizon: 25,
            costate_weight: 1.0,
            s_costate: 30.0,
            anneal: 25_000,
            ..usual
        },
        System::Acrobot => Settings {
            layers: 3,
            noise: 0.6,
            gain: 1000.0,
            s_gamma: 0.2,
            s_lambda: 0.8,
            rate: 4e-3,
            trial_length: 8.0,
            lanes: 128,
            horizon: 100,
            batch: 512,
            anneal: 200_000,
            ..usual
        },
        System::Swimmer { .. } => Settings {
            gain: 3000.0,
            s_gamma: 0.15,
            s_lambda: 1.0,
            rate: 1e-3,
            trial_length: 3.0,
            lanes: 128,
            horizon: 10,
            costate_weight: 300.0,
            s_costate: 30.0,
            anneal: 80_000,
            ..usual
        },
    }
}

fn thesis(system: System) -> Settings {
    // Doya's tanh(10·∂f/∂u·∂V/∂x), for a torque of 5.
    let usual = Settings { gain: 2.0, ..Settings::thesis() };
    match system {
        System::Pendulum => Settings {
            neurons: 12,
            rate: 1.0,
            trial_length: 1.0,
            time_step: 0.03,
            s_lambda: 5.0,
            ..usual
        },
        System::CartPole => Settings { neurons: 19, rate: 0.03, grid: vec![7, 15, 7, 15], ..usual },
        System::Acrobot => Settings { neurons: 28, s_gamma: 0.25, side_by_side: true, ..usual },
        System::Swimmer { segments } => Settings {
            neurons: if segments <= 3 { 30 } else { 60.max(3 * segments + 20) },
            control: Control::BangBang,
            s_gamma: 0.5,
            side_by_side: true,
            ..usual
        },
    }
}
