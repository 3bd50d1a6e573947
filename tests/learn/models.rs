//! Each model against its energy balance: what the motors put in and friction does not take out
//! must be found as kinetic and potential energy. The energies are written from the geometry alone.

use chicane::learn::mechanism::{Model, Simulation, within};
use chicane::learn::{Rng, Task, Termination};
use chicane::task::thesis::{Swimmer, System};
use glam::{DVec2, dvec2};
use rand::SeedableRng;

/// `power` is that of the motors less that of friction, given the state and the control.
fn check_balance(
    system: System,
    energy: impl Fn(&[f64]) -> f64,
    power: impl Fn(&[f64], &[f64]) -> f64,
) {
    const STEP_S: f64 = 1e-4;
    let simulation = Simulation::new(system.mechanism(), Model::default());
    let rng = &mut Rng::seed_from_u64(1);
    let mut state: Vec<_> = simulation.uniform_state(rng).iter().map(|x| 0.4 * x).collect();
    let (first, mut work, mut turnover) = (energy(&state), 0.0, 0.0);
    for _ in 0..10 {
        let control: Vec<_> = (0..simulation.control_count()).map(|_| within(1.0, rng)).collect();
        for _ in 0..500 {
            let before = power(&state, &control);
            simulation.advance(&mut state, &control, STEP_S);
            work += STEP_S * (before + power(&state, &control)) / 2.0;
            turnover += STEP_S * before.abs();
        }
    }
    let error = energy(&state) - first - work;
    assert!(
        error.abs() < 1e-5 * turnover,
        "{system:?}: {error} J of {turnover} J are unaccounted for"
    );
}

/// The kinetic energy of a uniform rod of unit length.
fn rod(mass: f64, velocity: DVec2, spin: f64) -> f64 {
    mass * (velocity.length_squared() + spin * spin / 12.0) / 2.0
}

/// The velocity of the tip of a unit link that is at `angle` from the vertical.
fn swing(angle: f64, spin: f64) -> DVec2 {
    -spin * DVec2::from_angle(angle)
}

#[test]
fn pendulum() {
    check_balance(
        System::Pendulum,
        |x| x[1] * x[1] / 2.0 + 9.81 * x[0].cos(),
        |x, u| (5.0 * u[0] - 0.01 * x[1]) * x[1],
    );
}

#[test]
fn cartpole() {
    check_balance(
        System::CartPole,
        |x| {
            let pole = rod(0.1, dvec2(x[2], 0.0) + swing(x[1], x[3]) / 2.0, x[3]);
            x[2] * x[2] / 2.0 + pole + 0.1 * 9.8 * 0.5 * x[1].cos()
        },
        |x, u| 10.0 * u[0] * x[2] - 0.0005 * x[2].abs() - 0.000_002 * x[3] * x[3],
    );
}

#[test]
fn acrobot() {
    check_balance(
        System::Acrobot,
        |x| {
            let (hips, legs) = (swing(x[0], x[2]), swing(x[1], x[3]));
            let heights = 0.5 * x[0].cos() + (x[0].cos() + 0.5 * x[1].cos());
            rod(1.0, hips / 2.0, x[2]) + rod(1.0, hips + legs / 2.0, x[3]) + 9.81 * heights
        },
        |x, u| 2.0 * u[0] * (x[3] - x[2]) - 0.05 * (x[2] * x[2] + x[3] * x[3]),
    );
}

/// Each segment's normal, the velocity of its centre, and its spin.
fn segments(state: &[f64]) -> Vec<(DVec2, DVec2, f64)> {
    let (positions, speeds) = state.split_at(state.len() / 2);
    let mut joint = DVec2::ZERO;
    let segment = |(&angle, &spin): (&f64, &f64)| {
        let normal = DVec2::from_angle(angle).perp();
        joint += spin * normal;
        (normal, joint - spin * normal / 2.0, spin)
    };
    let segments: Vec<_> = positions[2..].iter().zip(&speeds[2..]).map(segment).collect();
    let mean = segments.iter().map(|segment| segment.1).sum::<DVec2>() / segments.len() as f64;
    let shift = dvec2(speeds[0], speeds[1]) - mean;
    segments.into_iter().map(|(normal, velocity, spin)| (normal, velocity + shift, spin)).collect()
}

#[test]
fn swimmers() {
    for count in [2, 3, 5, 20] {
        check_balance(
            System::Swimmer { segments: count },
            |x| segments(x).into_iter().map(|(_, velocity, spin)| rod(1.0, velocity, spin)).sum(),
            |x, u| {
                let segments = segments(x);
                let motors =
                    segments.windows(2).zip(u).map(|(pair, u)| 5.0 * u * (pair[1].2 - pair[0].2));
                let drags = segments
                    .iter()
                    .map(|(n, v, spin)| 10.0 * (v.dot(*n).powi(2) + spin * spin / 12.0));
                motors.sum::<f64>() - drags.sum::<f64>()
            },
        );
    }
}

#[test]
fn a_swimmer_moves_alike_whichever_way_it_points() {
    let simulation = Simulation::new(System::Swimmer { segments: 4 }.mechanism(), Model::default());
    let mut plain = simulation.start(&mut Rng::seed_from_u64(1));
    let mut turned = plain.clone();
    Swimmer::turn(&mut turned, 2.0);
    for state in [&mut plain, &mut turned] {
        simulation.advance(state, &[1.0, -0.5, 0.2], 0.02);
    }
    Swimmer::turn(&mut turned, -2.0);
    assert!(plain.iter().zip(turned).all(|(plain, turned)| (plain - turned).abs() < 1e-12));
}

#[test]
fn the_cart_crashes_at_the_end_of_its_track() {
    let simulation = Simulation::new(System::CartPole.mechanism(), Model::default());
    let step = simulation.advance_finely(&mut vec![2.39, 0.0, 1.5, 0.0], &[0.0], 4);
    assert_eq!(step.termination, Termination::Terminal(-1.0));
    assert!(step.reward.abs() < 1e-6, "upright for half of the step, and crashed for the rest");
}
