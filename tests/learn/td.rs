//! The thesis's TD(λ), held to its equations.

use chicane::learn::approximator::{Approximator, Cascade};
use chicane::learn::settings::{Control, Rates};
use chicane::learn::{Assessment, Law, Learner, Policy, Rng, Settings, Step, Task, ValueLearner};
use rand::SeedableRng;

/// A point that is pushed about a plane, always from the same place, and is paid its x.
struct Plane;

const START: [f64; 2] = [0.3, -0.4];

impl Task for Plane {
    type State = [f64; 2];

    fn feature_count(&self) -> usize {
        2
    }

    fn control_count(&self) -> usize {
        2
    }

    fn start(&self, _: &mut Rng) -> [f64; 2] {
        START
    }

    fn features(&self, state: &[f64; 2], features: &mut [f64]) {
        features.copy_from_slice(state);
    }

    fn greedy(&self, _: &[f64; 2], gradient: &[f64], law: Law, control: &mut [f64]) {
        control.iter_mut().zip(gradient).for_each(|(push, slope)| *push = law.effort(*slope));
    }

    fn advance(&self, state: &mut [f64; 2], control: &[f64], seconds: f64) -> Step {
        let reward = state[0];
        state.iter_mut().zip(control).for_each(|(place, push)| *place += push * seconds);
        Step { reward, ..Step::default() }
    }

    fn assess(&self, _: &mut Policy) -> Assessment {
        unreachable!("no training loop runs")
    }
}

fn settings() -> Settings {
    let usual = Settings::thesis();
    Settings { neurons: 9, s_gamma: 0.25, trial_length: 1.0, control: Control::BangBang, ..usual }
}

/// V at the start, before and after one round.
fn learned(settings: &Settings) -> [f64; 2] {
    let mut learner = ValueLearner::new(&Plane, settings, 1).unwrap();
    let before = learner.policy().value(&Plane, &START);
    learner.learn(&Plane).unwrap();
    [before, learner.policy().value(&Plane, &START)].map(|value| value / settings.s_gamma)
}

#[test]
fn a_trial_integrates_equation_3_2_1_on_v_itself() {
    let settings = Settings { rates: Rates::Uniform, ..settings() };
    let Settings { s_gamma, s_lambda, rate, time_step, .. } = settings;
    let mut network = Cascade::new(2, settings.neurons, &mut Rng::seed_from_u64(1));
    let (mut state, mut gradient, mut traces) = (START, [0.0; 2], vec![0.0; 36]);
    for _ in 0..settings.trial_steps() {
        let before = network.value(&state);
        network.input_gradient(&mut gradient);
        traces.iter_mut().for_each(|trace| *trace -= (s_gamma + s_lambda) * *trace * time_step);
        network.add_weight_gradient(time_step, None, &mut traces);
        let reward = Plane.advance(&mut state, &gradient.map(f64::signum), time_step).reward;
        let after = network.value(&state);
        let hamiltonian = reward - s_gamma * (after + before) / 2.0 + (after - before) / time_step;
        network.shift(rate * hamiltonian * time_step, &traces);
    }
    let [before, after] = learned(&settings);
    assert!((after - before).abs() > 1e-4 && (after - network.value(&START)).abs() < 1e-12);
}

#[test]
fn equal_trials_side_by_side_are_one_trial_at_32_times_the_rate() {
    for control in [Control::BangBang, Control::Smooth, Control::Filippov] {
        let alone = Settings { control, ..settings() };
        let together = Settings { side_by_side: true, rate: alone.rate / 32.0, ..alone.clone() };
        let ([before, alone], [_, together]) = (learned(&alone), learned(&together));
        assert!((together - alone).abs() < 1e-3 * (alone - before).abs(), "{control:?}");
    }
}

#[test]
fn second_order_control_rides_a_ridge_that_lies_along_one_control() {
    let mut settings = Settings { control: Control::SecondOrder, ..settings() };
    settings.approximator = chicane::learn::settings::ApproximatorKind::Gaussian;
    let mut policy = ValueLearner::new(&Plane, &settings, 1).unwrap().policy();
    // V = x − 5y² at the 15 × 15 centres.
    let place = |node: u32| f64::from(node) / 7.0 - 1.0;
    let weights: Vec<_> = (0..225).map(|i| place(i / 15) - 5.0 * place(i % 15).powi(2)).collect();
    policy.function.shift(1.0, &weights);
    let control = policy.control(&Plane, &[0.0, 0.005], 0.02).to_vec();
    assert!(control[0] == 1.0 && (control[1] + 0.25).abs() < 0.01, "{control:?}");
    policy.law = Law::Filippov;
    assert_eq!(policy.control(&Plane, &[0.0, 0.005], 0.02), [1.0, -1.0]);
}
