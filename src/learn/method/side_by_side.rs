//! Algorithm 4.3 for [`LANES`] trials at once.
//!
//! Each trial has its own state and its own eligibility traces. They share the weights, to which
//! every step adds what each of them would have added on its own.

use super::td::trace_decay;
use super::{Extremes, interval_hamiltonian};
use crate::learn::approximator::{Cascade, CascadeLanes};
use crate::learn::policy::filippov_share;
use crate::learn::task::feature_change;
use crate::learn::vector::{LANES, Lanes};
use crate::learn::{Law, Rng, Settings, Task, Termination};

/// Learns V from a trial in each lane, at these `rates`, and adds to `changes` what unit rates
/// would have changed. A trial that ends early leaves the rest of its time to a new one.
pub fn trials<T: Task>(
    task: &T,
    settings: &Settings,
    network: &mut Cascade,
    law: Law,
    rates: &[f64],
    changes: &mut [f64],
    rng: &mut Rng,
) -> Extremes {
    let &Settings { s_gamma, time_step, .. } = settings;
    let mut network = CascadeLanes::new(network);
    let mut states: Vec<_> = (0..LANES).map(|_| task.start(rng)).collect();
    let [mut features, mut gradient] = [(); 2].map(|()| Lanes::zeros(task.feature_count()));
    let mut controls = Lanes::zeros(task.control_count());
    let mut filippov = (law == Law::Filippov).then(|| Filippov::new(task, &states));
    let usual_decay = Lanes::splat(trace_decay(settings) as f32);
    let mut decay = usual_decay;
    let mut extremes = Extremes::default();
    task.features_in_lanes(&states, &mut features);
    for _ in 0..settings.trial_steps() {
        let before = network.values(&features);
        network.input_gradient(&mut gradient);
        network.trace(std::mem::replace(&mut decay, usual_decay));
        match &mut filippov {
            Some(filippov) => {
                filippov.control(task, &mut network, &states, time_step, &mut controls)
            }
            None => task.greedy_in_lanes(&states, &gradient, law, &mut controls),
        }
        let steps = task.advance_in_lanes(&mut states, &controls, time_step);
        for lane in (0..LANES).filter(|&lane| steps[lane].termination != Termination::Running) {
            (states[lane], decay.0[lane]) = (task.start(rng), 0.0);
        }
        task.features_in_lanes(&states, &mut features);
        let after = network.values(&features);
        let errors = Lanes::from_fn(|lane| {
            let [before, after] = [before.0[lane], after.0[lane]].map(|v| s_gamma * f64::from(v));
            extremes.record(before, steps[lane]);
            let after = match steps[lane].termination {
                Termination::Running => after,
                Termination::Terminal(after) => after,
                Termination::Abandoned => return 0.0,
            };
            // One time step is the weights' own, and the other is left out of the traces.
            (interval_hamiltonian(steps[lane].reward, before, after, settings)
                * time_step
                * time_step) as f32
        });
        network.learn(errors, rates, changes);
    }
    extremes
}

/// Working memory for Algorithm 4.1.
struct Filippov<T: Task> {
    ahead: Vec<T::State>,
    /// The features after a step with no effort, and with all of it.
    drifted: Vec<Lanes>,
    pushed: Vec<Lanes>,
    gradient: Vec<Lanes>,
}

impl<T: Task> Filippov<T> {
    fn new(task: &T, states: &[T::State]) -> Self {
        let [drifted, pushed, gradient] = [(); 3].map(|()| Lanes::zeros(task.feature_count()));
        Self { ahead: states.to_vec(), drifted, pushed, gradient }
    }

    fn control(
        &mut self,
        task: &T,
        network: &mut CascadeLanes,
        states: &[T::State],
        seconds: f64,
        controls: &mut [Lanes],
    ) {
        let Self { ahead, drifted, pushed, gradient } = self;
        let step = |ahead: &mut [T::State], controls: &[Lanes], features: &mut [Lanes]| {
            ahead.clone_from_slice(states);
            task.advance_in_lanes(ahead, controls, seconds);
            task.features_in_lanes(ahead, features);
        };
        controls.fill(Lanes::default());
        step(ahead, controls, drifted);
        let drifted_values = network.values(drifted);
        network.input_gradient(gradient);
        task.greedy_in_lanes(ahead, gradient, Law::Filippov, controls);
        step(ahead, controls, pushed);
        let pushed_values = network.values(pushed);
        for lane in 0..LANES {
            let gain = |i: usize| {
                let [slope, from, to] =
                    [&gradient[i], &drifted[i], &pushed[i]].map(|row| f64::from(row.0[lane]));
                slope * feature_change(task, i, from, to)
            };
            let effective = pushed_values.0[lane] - drifted_values.0[lane];
            let share = filippov_share((0..gradient.len()).map(gain).sum(), effective.into());
            controls.iter_mut().for_each(|control| control.0[lane] *= share as f32);
        }
    }
}
