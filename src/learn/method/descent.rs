//! The value-gradient and continuous residual-gradient algorithms (Coulom 2002, §3.1).
//!
//! Both take gradient steps at random states and follow no trajectory, which is why the thesis
//! finds them wanting. A trial is as many states as a trial of TD(λ) has steps.

use serde::{Deserialize, Serialize};

use super::{Extremes, HamiltonianTerms, bellman_backup};
use crate::learn::settings::Method;
use crate::learn::{Policy, Rng, Settings, Task, Termination};

#[derive(Serialize, Deserialize)]
pub struct Descent {
    pub policy: Policy,
    pub trials: u64,
    rng: Rng,
}

impl Descent {
    pub fn new<T: Task>(task: &T, settings: &Settings, mut rng: Rng) -> Self {
        let policy = Policy::new(settings.function(task, &mut rng), settings.law());
        Self { policy, trials: 0, rng }
    }

    pub fn trial<T: Task>(&mut self, task: &T, settings: &Settings) -> Extremes {
        let &Settings { s_gamma, rate, time_step, .. } = settings;
        let policy = &mut self.policy;
        let rates = policy.function.relative_rates();
        let mut direction = vec![0.0; rates.len()];
        let mut extremes = Extremes::default();
        for _ in 0..settings.trial_steps() {
            let state = task.start(&mut self.rng);
            let control = policy.control(task, &state, time_step).to_vec();
            let mut next = state.clone();
            let step = task.advance(&mut next, &control, time_step);
            direction.fill(0.0);
            if settings.method == Method::ResidualGradient
                && step.termination == Termination::Running
            {
                let HamiltonianTerms { value, mut feature_rates, hamiltonian } =
                    HamiltonianTerms::at(task, policy, &state, &control, s_gamma, 1.0);
                extremes.record(value, step);
                feature_rates.iter_mut().for_each(|rate| *rate *= -hamiltonian / s_gamma);
                policy.function.add_weight_gradient(
                    hamiltonian,
                    Some(&feature_rates),
                    &mut direction,
                );
            } else {
                let later = match step.termination {
                    Termination::Running => policy.value(task, &next),
                    Termination::Terminal(after) => after,
                    Termination::Abandoned => continue,
                };
                let value = policy.value(task, &state);
                extremes.record(value, step);
                let error = bellman_backup(step.reward, later, s_gamma, time_step) - value;
                policy.function.add_weight_gradient(error, None, &mut direction);
            }
            direction.iter_mut().zip(&rates).for_each(|(direction, rate)| *direction *= rate);
            policy.function.shift(rate, &direction);
        }
        self.trials += 1;
        extremes
    }
}
