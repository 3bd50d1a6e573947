//! Every derivative against finite differences.

use chicane::learn::approximator::{
    Approximator, Axis, Cascade, Dense, Lattice, LatticeBasis, Propagation,
};
use chicane::learn::mechanism::{Model, Simulation, within};
use chicane::learn::symbolic::{Tape, gradient};
use chicane::learn::vector::{LANES, Lanes};
use chicane::learn::{Differentiable, Law, Rng, Task};
use chicane::task::thesis::System;
use rand::SeedableRng;

fn random(count: usize, range: f64, rng: &mut Rng) -> Vec<f64> {
    (0..count).map(|_| within(range, rng)).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn moved(from: &[f64], by: f64, direction: &[f64]) -> Vec<f64> {
    from.iter().zip(direction).map(|(from, way)| from + by * way).collect()
}

/// The derivative of `function` at zero.
fn slope(step: f64, mut function: impl FnMut(f64) -> f64) -> f64 {
    (function(step) - function(-step)) / (2.0 * step)
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance * (1.0 + expected.abs()),
        "{found} is not {expected}"
    );
}

/// Checks the input gradient, backpropagation and differential backpropagation.
fn check(function: &mut dyn Approximator, step: f64, tolerance: f64) {
    let rng = &mut Rng::seed_from_u64(1);
    let (inputs, weights) = (function.input_count(), function.weight_count());
    function.shift(1.0, &random(weights, 0.3, rng));
    for _ in 0..10 {
        let (at, along) = (random(inputs, 1.0, rng), random(inputs, 1.0, rng));
        let measure = |function: &mut dyn Approximator| {
            let (value, mut gradient) = (function.value(&at), vec![0.0; inputs]);
            function.input_gradient(&mut gradient);
            (value, dot(&gradient, &along))
        };
        let expected = slope(step, |by| function.value(&moved(&at, by, &along)));
        assert_close(measure(function).1, expected, tolerance);

        let direction = random(weights, 1.0, rng);
        for differential in [0.0, 1.0] {
            let expected = slope(step, |by| {
                function.shift(by, &direction);
                let (value, derivative) = measure(function);
                function.shift(-by, &direction);
                0.7 * value + differential * derivative
            });
            let mut sum = vec![0.0; weights];
            function.value(&at);
            function.add_weight_gradient(0.7, (differential > 0.0).then_some(&along), &mut sum);
            assert_close(dot(&sum, &direction), expected, tolerance);
        }
    }
}

#[test]
fn cascade() {
    let mut network = Cascade::new(3, 12, &mut Rng::seed_from_u64(1));
    assert_eq!(network.weight_count(), 66);
    check(&mut network, 1e-6, 1e-7);
}

#[test]
fn lattices() {
    for basis in [LatticeBasis::Multilinear, LatticeBasis::Gaussian] {
        let axes =
            [(7, true), (4, false), (9, false)].map(|(nodes, periodic)| Axis { nodes, periodic });
        check(&mut Lattice::new(basis, axes.into()), 1e-7, 1e-6);
    }
}

#[test]
fn a_gaussian_network_is_symmetric_and_its_slope_does_not_jump_at_a_node() {
    let mut network =
        Lattice::new(LatticeBasis::Gaussian, vec![Axis { nodes: 9, periodic: false }]);
    network.shift(1.0, &[16.0, 9.0, 4.0, 1.0, 0.0, 1.0, 4.0, 9.0, 16.0]);
    let mut slope_at = |input| {
        let mut gradient = [0.0];
        network.value(&[input]);
        network.input_gradient(&mut gradient);
        gradient[0]
    };
    for node in [0.0, 0.25, 0.5] {
        assert_close(slope_at(node), -slope_at(-node), 1e-12);
        assert_close(slope_at(node - 1e-9), slope_at(node + 1e-9), 1e-6);
    }
}

#[test]
fn dense() {
    for (layers, width) in [(1, 96), (2, 64), (3, 48)] {
        check(&mut Dense::new(5, layers, width, &mut Rng::seed_from_u64(1)), 1e-4, 2e-2);
    }
}

#[test]
fn a_block_through_the_dense_network_is_its_samples_one_by_one() {
    let rng = &mut Rng::seed_from_u64(1);
    let mut network = Dense::new(19, 2, 48, rng);
    let mut block =
        |rows| (0..rows).map(|_| Lanes::from_fn(|_| within(1.0, rng) as f32)).collect::<Vec<_>>();
    let (inputs, along, scales) = (block(19), block(19), block(1)[0]);
    let (mut pass, mut values, mut gradients) =
        (Propagation::new(&network, LANES), [0.0; LANES], Lanes::zeros(19));
    let mut sum = vec![0.0; network.weight_count()];
    pass.forward(&network, Lanes::flat(&inputs), &mut values);
    pass.input_gradient(&network, Lanes::flat_mut(&mut gradients));
    pass.backward(&network, Lanes::flat(&inputs), &scales.0, Some(Lanes::flat(&along)), &mut sum);

    let mut expected_sum = vec![0.0; sum.len()];
    for (lane, value) in values.into_iter().enumerate() {
        assert_eq!(network.value(&lane_of(&inputs, lane)), f64::from(value));
        let mut gradient = [0.0; 19];
        network.input_gradient(&mut gradient);
        assert_eq!(lane_of(&gradients, lane), gradient);
        network.add_weight_gradient(
            scales.0[lane].into(),
            Some(&lane_of(&along, lane)),
            &mut expected_sum,
        );
    }
    sum.iter()
        .zip(expected_sum)
        .for_each(|(&found, expected)| assert_close(found.into(), expected, 1e-4));
}

#[test]
fn a_symmetrised_network_cannot_tell_a_state_from_its_mirror_image() {
    let rng = &mut Rng::seed_from_u64(1);
    let mut network = Dense::new(3, 3, 16, rng);
    network.symmetrise(&[-1.0, 1.0, -1.0]);
    let value = network.value(&[0.9, 0.5, -0.7]);
    assert_close(network.value(&[-0.9, 0.5, 0.7]), value, 1e-7);
    assert!((network.value(&[0.9, -0.5, -0.7]) - value).abs() > 1e-5);
}

fn lane_of(rows: &[Lanes], lane: usize) -> Vec<f64> {
    rows.iter().map(|row| row.0[lane].into()).collect()
}

fn splat(numbers: &[f64]) -> Vec<Lanes> {
    numbers.iter().map(|&number| Lanes::splat(number as f32)).collect()
}

#[test]
fn formulas_have_the_same_values_and_gradients_in_lanes() {
    let program = Tape::record([2], |[x]| {
        let formula = (x[0].sin() * x[1].cos() + 2.0).sqrt() / (1.0 + x[0].squared())
            - x[1].limited(3.0)
            + (2.0 * x[0]).wrapped();
        [vec![formula], gradient(formula, x)].concat()
    });
    let run = |at: &[f64]| {
        let mut outputs = [0.0; 3];
        program.run(&[at], &mut outputs);
        outputs
    };
    let rng = &mut Rng::seed_from_u64(1);
    for _ in 0..200 {
        let (at, along) = (random(2, 7.0, rng), random(2, 1.0, rng));
        assert_close(
            dot(&run(&at)[1..], &along),
            slope(1e-6, |by| run(&moved(&at, by, &along))[0]),
            1e-7,
        );
        let mut lanes = Lanes::zeros(3);
        program.run(&[&splat(&at)], &mut lanes);
        lane_of(&lanes, 5)
            .into_iter()
            .zip(run(&at))
            .for_each(|(found, expected)| assert_close(found, expected, 1e-5));
    }
}

const SYSTEMS: [System; 4] =
    [System::Pendulum, System::CartPole, System::Acrobot, System::Swimmer { segments: 4 }];

#[test]
fn the_adjoint_is_the_gradient_of_a_step() {
    let rng = &mut Rng::seed_from_u64(1);
    for system in SYSTEMS {
        let simulation =
            Simulation::new(system.mechanism(), Model { substeps: 2, ..Model::default() });
        let size = simulation.dimension();
        let [state, along, later] = [(); 3].map(|()| random(size, 1.0, rng));
        let control = random(simulation.control_count(), 1.0, rng);
        let expected = slope(1e-6, |by| {
            let mut next = moved(&state, by, &along);
            0.4 * simulation.advance(&mut next, &control, 0.02).reward + dot(&later, &next)
        });
        let mut costate = Lanes::zeros(size);
        simulation.step_back(
            &splat(&state),
            &splat(&control),
            0.02,
            0.4,
            &splat(&later),
            &mut costate,
        );
        assert_close(dot(&lane_of(&costate, 0), &along), expected, 1e-4);
    }
}

#[test]
fn the_greedy_control_follows_each_controls_effect_on_the_value() {
    let rng = &mut Rng::seed_from_u64(1);
    for system in SYSTEMS {
        let simulation =
            Simulation::new(system.mechanism(), Model { lead: 0.0, ..Model::default() });
        let (state, gradient) =
            (simulation.start(rng), random(simulation.feature_count(), 1.0, rng));
        let along = random(simulation.control_count(), 1.0, rng);
        let (instant, gain) = (1e-6, 1e-5);
        let expected = slope(0.5, |by| {
            let (mut next, mut features) = (state.clone(), gradient.clone());
            simulation.advance(&mut next, &moved(&vec![0.0; along.len()], by, &along), instant);
            simulation.features(&next, &mut features);
            dot(&gradient, &features) / instant
        });
        let mut control = along.clone();
        simulation.greedy(&state, &gradient, Law::Linear { gain }, &mut control);
        assert_close(dot(&control, &along) / gain, expected, 1e-3);
    }
}
