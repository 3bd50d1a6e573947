//! Continuous TD(λ), as Coulom 2002 has it: equation 3.2.1 under Algorithm 4.2 or 4.3.

use super::{Extremes, Instant};
use crate::learn::settings::{Hamiltonian, Rates};
use crate::learn::{Fate, Policy, Rng, Settings, Task, stored};

/// Vario-η's β, ε and v(0).
const VARIANCE_DECAY: f64 = 0.01;
const MIN_VARIANCE: f64 = 1e-8;
const FIRST_VARIANCE: f64 = 1.0;

pub struct Td {
    pub policy: Policy,
    pub trials: u64,
    /// Each weight's variance over a trial at unit rate. Only Vario-η has them.
    variances: Vec<f64>,
    rng: Rng,
}

stored! { Td { policy: Policy, trials: u64, variances: Vec<f64>, rng: Rng } }

impl Td {
    pub fn new<T: Task>(task: &T, settings: &Settings, mut rng: Rng) -> Self {
        let function = settings.function(task, &mut rng);
        let measured = if settings.rates == Rates::VarioEta { function.weight_count() } else { 0 };
        let variances = vec![FIRST_VARIANCE; measured];
        Self { policy: Policy::new(function, settings.law()), trials: 0, variances, rng }
    }

    /// Each weight's learning rate, as a multiple of η (§4.3).
    fn rates(&self, settings: &Settings) -> Vec<f64> {
        match settings.rates {
            Rates::Uniform => vec![1.0; self.policy.function.weight_count()],
            Rates::Sqrt => self.policy.function.relative_rates(),
            Rates::VarioEta => {
                self.variances.iter().map(|v| 1.0 / (v + MIN_VARIANCE).sqrt()).collect()
            }
        }
    }

    pub fn trial<T: Task>(&mut self, task: &T, settings: &Settings) -> Extremes {
        let &Settings { s_gamma, s_lambda, rate, time_step, .. } = settings;
        let rates = self.rates(settings);
        let [mut traces, mut direction] = [(); 2].map(|()| vec![0.0; rates.len()]);
        let mut changes = vec![0.0; self.variances.len()];
        let trace_decay = (1.0 - (s_gamma + s_lambda) * time_step).max(0.0);
        let policy = &mut self.policy;
        let mut extremes = Extremes::default();
        let mut state = task.start(&mut self.rng);
        for _ in 0..settings.trial_steps() {
            let control = policy.control(task, &state, time_step).to_vec();
            let instant = (settings.hamiltonian == Hamiltonian::Gradient)
                .then(|| Instant::at(task, policy, &state, &control, s_gamma));
            let before = instant.as_ref().map_or_else(|| policy.value(task, &state), |at| at.value);
            // The traces go first, so that a step's error also corrects the step's own state.
            traces.iter_mut().for_each(|trace| *trace *= trace_decay);
            policy.function.add_weight_gradient(time_step, None, &mut traces);

            let step = task.advance(&mut state, &control, time_step);
            extremes.see(before, step);
            let over_interval = |after| {
                step.reward - (after + before) / 2.0 + (after - before) / (s_gamma * time_step)
            };
            let hamiltonian = match (step.fate, instant) {
                (Fate::Abandoned, _) => break,
                (Fate::Ends(after), _) => over_interval(after),
                (Fate::Continues, None) => over_interval(policy.value(task, &state)),
                (Fate::Continues, Some(instant)) => instant.hamiltonian,
            };
            // The function is s_γ·V, so its error is s_γ times V's.
            let error = s_gamma * hamiltonian * time_step;
            for ((direction, rate), trace) in direction.iter_mut().zip(&rates).zip(&traces) {
                *direction = rate * trace;
            }
            policy.function.shift(rate * error, &direction);
            changes.iter_mut().zip(&traces).for_each(|(change, trace)| *change += error * trace);
            if step.fate != Fate::Continues {
                break;
            }
        }
        for (variance, change) in self.variances.iter_mut().zip(changes) {
            *variance += VARIANCE_DECAY * (change * change - *variance);
        }
        self.trials += 1;
        extremes
    }
}
