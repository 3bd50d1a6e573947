//! The car model and its greedy control.

use chicane::cockpit::{CarModel, Losses, Motion};
use chicane::driver::Tyres;
use chicane::learn::{Law, Rng};
use chicane::sim::model::{GRAVITY, TICK};
use chicane::sim::{Settings, Simulator, Surface};
use glam::DVec2;
use rand::{RngExt, SeedableRng};

const FOOT: f64 = 0.3048;

#[test]
fn the_constants_are_those_of_the_thesis() {
    let model = CarModel::new(Surface::Hard, Losses::None);
    assert!((model.grip() * FOOT - 10.30).abs() < 0.03);
    // The thesis weighs the car without fuel.
    let mut empty = model.clone();
    empty.set_mass(75.0);
    assert!((empty.power() * FOOT * FOOT - 123.9).abs() < 0.4);
}

#[test]
fn no_allowed_control_beats_the_greedy_one() {
    let mut rng = Rng::seed_from_u64(1);
    let cases = [
        (Surface::Hard, Losses::None, Law::BangBang),
        (Surface::Hard, Losses::None, Law::Linear { gain: 2.0 }),
        (Surface::Hard, Losses::Slip, Law::BangBang),
        (Surface::Hard, Losses::Slip, Law::Linear { gain: 2.0 }),
        (Surface::Loose, Losses::Slip, Law::Linear { gain: 2.0 }),
        (Surface::Asphalt, Losses::Slip, Law::Linear { gain: 2.0 }),
    ];
    for (surface, losses, law) in cases {
        let model = CarModel::new(surface, losses);
        for _ in 0..100 {
            let speed = rng.random_range(15.0..240.0);
            let slope =
                DVec2::from_angle(rng.random_range(-3.2..3.2)) * rng.random_range(0.001..0.1);
            let worth = |u: DVec2| slope.dot(u) - 0.5 * model.effort_cost(law) * u.length_squared();
            let power = |u: DVec2| match losses {
                Losses::None => speed * u.x,
                Losses::Slip => speed * u.x + u.length() * surface.slip_for(u.length() / GRAVITY),
            };
            let greedy = model.greedy(speed, slope, law);
            assert!(
                greedy.length() <= 1.000001 * model.grip() && power(greedy) <= 1.01 * model.power()
            );

            let grid = (0..=30).flat_map(|size| (0..180).map(move |angle| (size, 2 * angle)));
            let best = grid
                .map(|(size, angle)| {
                    DVec2::from_angle(f64::from(angle).to_radians())
                        * model.grip()
                        * f64::from(size)
                        / 30.0
                })
                .filter(|&u| power(u) <= model.power())
                .fold(f64::MIN, |best, u| best.max(worth(u)));
            let tolerance = 0.002 * slope.length() * model.grip();
            assert!(
                worth(greedy) >= best - tolerance,
                "{surface:?} {losses:?} {law:?} at {speed}, {slope}"
            );
        }
    }
}

#[test]
fn the_model_keeps_with_the_simulator_through_a_slalom() {
    let mut sim = Simulator::new(crate::racer::built_in("speedway"), Settings::race(1, 1)).unwrap();
    let (model, mut tyres) =
        (CarModel::new(Surface::Hard, Losses::Slip), Tyres::new(Surface::Hard));
    let mut modelled = None;
    for tick in 0..160 {
        sim.observe();
        let car = &sim.cars()[0];
        let phase = f64::from(tick.max(100) - 100);
        let wanted = DVec2::new(if tick < 135 { 30.0 } else { -20.0 }, 25.0 * (0.4 * phase).sin());
        if tick >= 100 {
            let motion = modelled.get_or_insert_with(|| Motion::from(car));
            let errors = (motion.position - car.position, motion.speed - Motion::from(car).speed);
            assert!(errors.0.length() < 1.5 && errors.1.abs() < 0.5, "tick {tick}: {errors:?}");
            model.advance(motion, model.limit(motion.speed, wanted), TICK);
        }
        let controls = tyres.controls(car, wanted);
        sim.control(0, controls);
        sim.advance();
    }
}
