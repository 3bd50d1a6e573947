//! Continuous TD(λ), as Coulom 2002 has it: equation 3.2.1 under Algorithm 4.2 or 4.3.

use serde::{Deserialize, Serialize};

use super::adam::Adam;
use super::{Extremes, HamiltonianTerms, interval_hamiltonian, side_by_side};
use crate::learn::approximator::Function;
use crate::learn::settings::{Hamiltonian, Rates};
use crate::learn::vector::LANES;
use crate::learn::{Policy, Rng, Settings, Task, Termination};

/// Vario-η's β, ε and v(0).
const VARIANCE_DECAY: f64 = 0.01;
const MIN_VARIANCE: f64 = 1e-8;
const FIRST_VARIANCE: f64 = 1.0;

/// The thesis's learner. Its function is V itself, so that its rates mean what the thesis's do.
#[derive(Serialize, Deserialize)]
pub struct Td {
    policy: Policy,
    pub trials: u64,
    /// Each weight's variance over a trial at unit rate. Only Vario-η has variances.
    variances: Vec<f64>,
    rng: Rng,
    side_by_side: bool,
    adam: Option<Adam>,
}

impl Td {
    /// A learner whose `function` is V after so many `trials`.
    pub fn new(function: Function, trials: u64, settings: &Settings, rng: Rng) -> Self {
        let weights = function.weight_count();
        let measured = if settings.rates == Rates::VarioEta { weights } else { 0 };
        Self {
            policy: Policy::new(function, settings.law().for_values_times(1.0 / settings.s_gamma)),
            trials,
            variances: vec![FIRST_VARIANCE; measured],
            rng,
            side_by_side: settings.side_by_side && settings.can_run_side_by_side(),
            adam: (settings.rates == Rates::Adam).then(|| Adam::new(weights)),
        }
    }

    pub fn policy(&self, settings: &Settings) -> Policy {
        let mut function = self.policy.function.clone();
        function.scale(settings.s_gamma);
        Policy::new(function, settings.law())
    }

    pub fn adopt(&mut self, settings: &Settings, mut function: Function) {
        function.scale(1.0 / settings.s_gamma);
        self.policy.function = function;
    }

    /// One trial, or one in each lane.
    pub fn round<T: Task>(&mut self, task: &T, settings: &Settings) -> Extremes {
        let rate = settings.rate_at(self.trials);
        let mut rates = self.relative_rates(settings);
        // What the trials would change in each weight at unit rate.
        let mut changes = vec![0.0; rates.len()];
        let (trials, extremes) = match &mut self.policy {
            Policy { function: Function::Cascade(network), law, .. } if self.side_by_side => {
                rates.iter_mut().for_each(|relative| *relative *= rate);
                let rng = &mut self.rng;
                let extremes =
                    side_by_side::trials(task, settings, network, *law, &rates, &mut changes, rng);
                (LANES, extremes)
            }
            _ => (1, self.trial(task, settings, rate, &rates, &mut changes)),
        };
        self.trials += trials as u64;
        for (variance, change) in self.variances.iter_mut().zip(&changes) {
            *variance += VARIANCE_DECAY * (change * change / trials as f64 - *variance);
        }
        if let Some(adam) = &mut self.adam {
            let mut gradient: Vec<_> = changes.iter().map(|change| -change as f32).collect();
            let mut step = vec![0.0; gradient.len()];
            adam.step(&mut step, &mut gradient, 1.0);
            self.policy.function.shift(rate, &Vec::from_iter(step.into_iter().map(f64::from)));
        }
        extremes
    }

    /// Each weight's learning rate within a trial, as a multiple of η (§4.3).
    fn relative_rates(&self, settings: &Settings) -> Vec<f64> {
        match settings.rates {
            Rates::Uniform => vec![1.0; self.policy.function.weight_count()],
            Rates::Sqrt => self.policy.function.relative_rates(),
            Rates::VarioEta => {
                self.variances.iter().map(|v| 1.0 / (v + MIN_VARIANCE).sqrt()).collect()
            }
            Rates::Adam => vec![0.0; self.policy.function.weight_count()],
        }
    }

    fn trial<T: Task>(
        &mut self,
        task: &T,
        settings: &Settings,
        rate: f64,
        rates: &[f64],
        changes: &mut [f64],
    ) -> Extremes {
        let &Settings { s_gamma, time_step, .. } = settings;
        let [mut traces, mut direction] = [(); 2].map(|()| vec![0.0; rates.len()]);
        let trace_decay = trace_decay(settings);
        let policy = &mut self.policy;
        let mut extremes = Extremes::default();
        let mut state = task.start(&mut self.rng);
        for _ in 0..settings.trial_steps() {
            let control = policy.control(task, &state, time_step).to_vec();
            let terms = (settings.hamiltonian == Hamiltonian::Gradient)
                .then(|| HamiltonianTerms::at(task, policy, &state, &control, s_gamma, s_gamma));
            let before = (terms.as_ref())
                .map_or_else(|| s_gamma * policy.value(task, &state), |at| at.value);
            // The traces go first, so that a step's error also corrects the step's own state.
            traces.iter_mut().for_each(|trace| *trace *= trace_decay);
            policy.function.add_weight_gradient(time_step, None, &mut traces);

            let step = task.advance(&mut state, &control, time_step);
            extremes.record(before, step);
            let until = |after| interval_hamiltonian(step.reward, before, after, settings);
            let hamiltonian = match (step.termination, terms) {
                (Termination::Abandoned, _) => break,
                (Termination::Terminal(after), _) => until(after),
                (Termination::Running, None) => until(s_gamma * policy.value(task, &state)),
                (Termination::Running, Some(terms)) => terms.hamiltonian,
            };
            let error = hamiltonian * time_step;
            for ((direction, rate), trace) in direction.iter_mut().zip(rates).zip(&traces) {
                *direction = rate * trace;
            }
            policy.function.shift(rate * error, &direction);
            changes.iter_mut().zip(&traces).for_each(|(change, trace)| *change += error * trace);
            if step.termination != Termination::Running {
                break;
            }
        }
        extremes
    }
}

/// The share of a trace that lasts one step.
pub fn trace_decay(settings: &Settings) -> f64 {
    (1.0 - (settings.s_gamma + settings.s_lambda) * settings.time_step).max(0.0)
}
