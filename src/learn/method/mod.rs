//! The ways to learn a value function.
//!
//! [`ValueLearner`] is the [`Learner`] for every [`Task`]; its settings choose the method. `fast`
//! is our own. `td` is the thesis's, and `grid` and `descent` hold what the thesis compares it with.

pub(super) mod adam;
mod checkpoint;
mod descent;
mod fast;
mod grid;
mod rollout;
mod side_by_side;
mod td;

use rand::SeedableRng;

use super::approximator::{Function, dot};
use super::settings::Method;
use super::task::feature_rates;
use super::{
    Assessment, Diagnostics, Divergence, Learner, Policy, Rng, Settings, SettingsError, Step, Task,
    Termination,
};

/// The states behind the diagnostics of a task that has no sample of its own.
const SAMPLED_STARTS: usize = 500;

/// Learns a value function, by the method that its settings name.
pub struct ValueLearner<T: Task> {
    settings: Settings,
    engine: Engine<T>,
}

enum Engine<T: Task> {
    Fast(Box<fast::Fast<T>>),
    Td(td::Td),
    Grid(grid::GridSolver),
    Descent(descent::Descent),
}

impl<T: Task> ValueLearner<T> {
    /// An untrained learner, if the settings suit the task.
    pub fn new(task: &T, settings: &Settings, seed: u64) -> Result<Self, SettingsError> {
        settings.check(task)?;
        let mut rng = Rng::seed_from_u64(seed);
        let engine = match settings.method {
            Method::Fast => Engine::Fast(fast::Fast::new(task, settings, rng).into()),
            Method::Td => {
                Engine::Td(td::Td::new(settings.function(task, &mut rng), 0, settings, rng))
            }
            Method::ValueIteration | Method::PolicyIteration => {
                Engine::Grid(grid::GridSolver::new(task, settings))
            }
            Method::ValueGradient | Method::ResidualGradient => {
                Engine::Descent(descent::Descent::new(task, settings, rng))
            }
        };
        Ok(Self { settings: settings.clone(), engine })
    }
}

impl<T: Task> Learner<T> for ValueLearner<T> {
    type Policy = Policy;

    fn learn(&mut self, task: &T) -> Result<(), Divergence> {
        let settings = &self.settings;
        match &mut self.engine {
            Engine::Fast(fast) => fast.round(task, settings),
            Engine::Td(td) => td.round(task, settings),
            Engine::Grid(grid) => grid.sweep(task, settings),
            Engine::Descent(descent) => descent.trial(task, settings),
        }
        .check()
    }

    fn trials(&self) -> u64 {
        match &self.engine {
            Engine::Fast(fast) => fast.trials(&self.settings),
            Engine::Td(td) => td.trials,
            Engine::Grid(grid) => grid.sweeps,
            Engine::Descent(descent) => descent.trials,
        }
    }

    fn has_converged(&self) -> bool {
        matches!(&self.engine, Engine::Grid(grid) if grid.converged)
    }

    fn policy(&self) -> Policy {
        match &self.engine {
            Engine::Fast(fast) => fast.policy(&self.settings),
            Engine::Td(td) => td.policy(&self.settings),
            Engine::Grid(grid) => grid.policy(&self.settings),
            Engine::Descent(descent) => descent.policy.clone(),
        }
    }

    fn assess(task: &T, policy: &mut Policy) -> Assessment {
        task.assess(policy)
    }

    fn diagnose(&self, task: &T, policy: &Policy) -> Option<Diagnostics> {
        Some(match task.sample_states() {
            Some(states) => diagnose(task, policy, self.settings.s_gamma, &states),
            None => diagnose_steps(task, policy.clone(), &self.settings),
        })
    }

    fn adopt(&mut self, _: &T, Policy { function, .. }: Policy) -> Result<(), String> {
        let (given, own) = (function.describe(), self.policy().function.describe());
        match (&mut self.engine, function) {
            _ if given != own => return Err(format!("it has {given}, and this run has {own}")),
            (Engine::Fast(fast), Function::Dense(network)) => fast.adopt(*network),
            (Engine::Td(td), function) => td.adopt(&self.settings, function),
            (Engine::Grid(grid), Function::Lattice(lattice)) => grid.lattice = *lattice,
            (Engine::Descent(descent), function) => descent.policy.function = function,
            _ => return Err("this learner has been trained already".into()),
        }
        Ok(())
    }
}

/// The largest value and reward met. A value is a mean of rewards, so a far larger one has diverged.
#[derive(Clone, Copy, Default)]
struct Extremes {
    value: f64,
    reward: f64,
}

impl Extremes {
    #[inline]
    fn record(&mut self, value: f64, step: Step) {
        let reward =
            if let Termination::Terminal(after) = step.termination { after } else { step.reward };
        *self = self.join(Self { value: value.abs(), reward: reward.abs() });
    }

    #[inline]
    fn join(self, other: Self) -> Self {
        let worse = other.value > self.value || other.value.is_nan();
        Self {
            value: if worse { other.value } else { self.value },
            reward: self.reward.max(other.reward),
        }
    }

    fn check(self) -> Result<(), Divergence> {
        let Self { value, reward } = self;
        if value <= 1e4 * (1.0 + reward) {
            return Ok(());
        }
        let symptom = match value.is_finite() {
            true => format!("reached {value:.1e} where no reward passes {reward:.1}"),
            false => "is no longer a finite number".to_owned(),
        };
        Err(Divergence { symptom: format!("the value function {symptom}"), too_high: "rate" })
    }
}

/// The Hamiltonian H = r − s_γ·V + ∂V/∂x·f at a state (Coulom 2002, §3.1.3), with its parts.
struct HamiltonianTerms {
    value: f64,
    feature_rates: Vec<f64>,
    hamiltonian: f64,
}

impl HamiltonianTerms {
    /// Leaves the policy's function, which `to_mean` turns into s_γ·V, evaluated at `state`.
    fn at<T: Task>(
        task: &T,
        policy: &mut Policy,
        state: &T::State,
        control: &[f64],
        s_gamma: f64,
        to_mean: f64,
    ) -> Self {
        let [mut features, mut gradient, mut rates] =
            [(); 3].map(|()| vec![0.0; task.feature_count()]);
        task.features(state, &mut features);
        let value = to_mean * policy.evaluate(&features, &mut gradient);
        let step = feature_rates(task, state, &features, control, &mut rates);
        let hamiltonian = step.reward - value + to_mean * dot(&gradient, &rates) / s_gamma;
        Self { value, feature_rates: rates, hamiltonian }
    }
}

/// ⟨V⟩, and ⟨H²⟩ under bang-bang control, over the given states.
pub fn diagnose<T: Task>(
    task: &T,
    policy: &Policy,
    s_gamma: f64,
    states: &[T::State],
) -> Diagnostics {
    let size = task.feature_count();
    let mut features = vec![0.0; size * states.len()];
    for (state, features) in states.iter().zip(features.chunks_exact_mut(size)) {
        task.features(state, features);
    }
    let (values, gradients) = policy.evaluate_all(&features);
    let (mut control, mut rates) = (vec![0.0; task.control_count()], vec![0.0; size]);
    let measure = |(index, (state, value)): (usize, (&T::State, f64))| {
        let row = index * size..(index + 1) * size;
        let (features, gradient) = (&features[row.clone()], &gradients[row]);
        task.greedy(state, gradient, super::Law::BangBang, &mut control);
        let step = feature_rates(task, state, features, &control, &mut rates);
        (value, step.reward - value + dot(gradient, &rates) / s_gamma)
    };
    means(states.iter().zip(values).enumerate().map(measure), s_gamma)
}

/// ⟨V⟩ and ⟨H²⟩ over the first step of some trials, for features that jump (§4.2.3).
fn diagnose_steps<T: Task>(task: &T, mut policy: Policy, settings: &Settings) -> Diagnostics {
    let mut rng = Rng::seed_from_u64(3);
    let measure = |_| {
        let mut state = task.start(&mut rng);
        let before = policy.value(task, &state);
        let control = policy.control(task, &state, settings.time_step);
        let step = task.advance(&mut state, control, settings.time_step);
        let after = match step.termination {
            Termination::Terminal(after) => after,
            _ => policy.value(task, &state),
        };
        (before, interval_hamiltonian(step.reward, before, after, settings))
    };
    means((0..SAMPLED_STARTS).map(measure), settings.s_gamma)
}

/// Each sample is s_γ·V and H.
fn means(samples: impl ExactSizeIterator<Item = (f64, f64)>, s_gamma: f64) -> Diagnostics {
    let count = samples.len() as f64;
    let (values, squares) = samples.fold((0.0, 0.0), |(values, squares), (value, hamiltonian)| {
        (values + value, squares + hamiltonian * hamiltonian)
    });
    Diagnostics { mean_value: values / count / s_gamma, mean_squared_hamiltonian: squares / count }
}

/// The Hamiltonian over a step, from s_γ·V at its two ends (Coulom 2002, §4.2.3).
#[inline]
fn interval_hamiltonian(reward: f64, before: f64, after: f64, settings: &Settings) -> f64 {
    reward - (after + before) / 2.0 + (after - before) / (settings.s_gamma * settings.time_step)
}

/// Coulom 2002, equation 1.2.6: a state's value from the reward and the value `seconds` later.
#[inline]
fn bellman_backup(reward: f64, later: f64, s_gamma: f64, seconds: f64) -> f64 {
    let discount = s_gamma * seconds;
    (reward * discount + (1.0 - discount / 2.0) * later) / (1.0 + discount / 2.0)
}
