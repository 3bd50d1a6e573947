//! The rules that no trace covers, and the places where RARS is wrong.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use chicane::driver::{Driver, Novice};
use chicane::meeting::{Outcome, Session};
use chicane::sim::model::{GOVERNED_POWER, GRAVITY, MAX_POWER, TICK, Wheel};
use chicane::sim::{
    Car, Controls, PitOrder, Retirement, Settings, SetupError, Simulator, Situation, Stage, Status,
    Surface, recover,
};
use glam::DVec2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::racing::races::{Script, custom, noisy, race, track};

/// Cars on `speedway`'s main straight, each at (distance, feet from the right wall, speed).
fn on_straight(stage: Stage, places: &[(f64, f64, f64)]) -> Simulator {
    let track = track("speedway");
    let mut sim =
        Simulator::new(Arc::clone(&track), Settings { stage, ..Settings::race(places.len(), 5) })
            .unwrap();
    for (entry, &(distance, to_right, speed)) in places.iter().enumerate() {
        sim.car_mut(entry).place(&track, distance, to_right, speed);
    }
    sim
}

pub fn tick(sim: &mut Simulator, mut drive: impl FnMut(&Situation) -> Controls) {
    sim.observe();
    for entry in 0..sim.cars().len() {
        if let Some(controls) = sim.situation(entry).map(|situation| drive(&situation)) {
            sim.control(entry, controls);
        }
    }
    sim.advance();
}

pub fn coast(situation: &Situation) -> Controls {
    Controls::new(0.0, situation.me.speed)
}

fn novice(situation: &Situation) -> Controls {
    Novice::default().drive(situation).unwrap()
}

/// Drives like the novice, but with a full tank and no stops of its own.
pub fn steady(situation: &Situation) -> Controls {
    Controls { fuel: 150.0, pit: None, ..novice(situation) }
}

pub fn run_out(sim: &mut Simulator, mut drive: impl FnMut(&Situation) -> Controls) {
    while !sim.is_over() {
        tick(sim, &mut drive);
    }
}

#[test]
fn grass_drags_and_harms_and_more_so_far_off() {
    for (to_right, friction) in [(-5.0, 1.4), (-91.0, 3.1)] {
        let mut sim = on_straight(Stage::Race, &[(100.0, to_right, 100.0)]);
        tick(&mut sim, coast);
        let car = &sim.cars()[0];
        let expected = friction * GRAVITY + 65.0 / car.mass();
        assert!((car.acceleration.x + expected).abs() < 1e-9, "{}", car.acceleration);
        assert_eq!(car.damage, (expected * expected / 50.0) as u32);
    }
}

#[test]
fn nothing_does_damage_in_practice() {
    let damage_in = |stage| {
        let mut sim =
            on_straight(stage, &[(100.0, -5.0, 100.0), (300.0, 40.0, 150.0), (325.0, 40.0, 20.0)]);
        (0..3).for_each(|_| tick(&mut sim, coast));
        sim.cars().iter().map(|car| car.damage > 0).collect::<Vec<_>>()
    };
    assert_eq!(damage_in(Stage::Race), [true; 3]);
    assert_eq!(damage_in(Stage::Practice), [false; 3]);
}

#[test]
fn cars_exactly_in_line_collide_once_and_share_their_momentum() {
    let mut sim = on_straight(Stage::Race, &[(300.0, 40.0, 100.0), (321.0, 40.0, 50.0)]);
    tick(&mut sim, coast);
    let [behind, ahead] = sim.cars() else { unreachable!() };
    let restitution = (-50.0_f64 / 200.0).exp();
    assert!((ahead.position.x - behind.position.x - 20.0).abs() < 1e-9);
    assert!((behind.velocity.x - (75.0 - 25.0 * restitution)).abs() < 0.1, "{}", behind.velocity);
    assert!((ahead.velocity.x - (75.0 + 25.0 * restitution)).abs() < 0.1, "{}", ahead.velocity);
    assert_eq!(behind.damage / 2, ahead.damage);
}

#[test]
fn leaning_on_a_car_is_one_contact_and_coming_back_is_another() {
    let mut sim = on_straight(Stage::Race, &[(300.0, 40.0, 52.0), (320.0, 40.0, 50.0)]);
    let contacts_after_pushing = |sim: &mut Simulator| {
        for _ in 0..30 {
            tick(sim, |now| Controls::new(0.0, if now.me.index == 0 { 60.0 } else { 50.0 }));
        }
        [0, 1].map(|entry| sim.cars()[entry].contacts)
    };
    assert_eq!(contacts_after_pushing(&mut sim), [1, 1]);
    let track = Arc::clone(sim.track());
    sim.car_mut(0).place(&track, 100.0, 40.0, 52.0);
    sim.car_mut(1).place(&track, 135.0, 40.0, 50.0);
    contacts_after_pushing(&mut sim);
    assert_eq!(contacts_after_pushing(&mut sim), [2, 2]);
}

#[test]
fn a_car_that_is_put_down_moves_at_its_speed() {
    let mut sim = on_straight(Stage::Race, &[(100.0, 40.0, 30.0)]);
    (0..5).for_each(|_| tick(&mut sim, |_| Controls::new(0.1, 90.0)));
    let track = Arc::clone(sim.track());
    sim.car_mut(0).place(&track, 300.0, 40.0, 100.0);
    let start = sim.cars()[0].position;
    tick(&mut sim, coast);
    let car = &sim.cars()[0];
    assert!((car.position.distance(start) - 100.0 * TICK).abs() < 1e-9);
    assert!(car.velocity.abs_diff_eq(DVec2::new(100.0, 0.0), 0.1), "{}", car.velocity);
}

#[test]
fn a_car_that_runs_dry_reports_an_empty_tank_and_its_damage() {
    let settings = Settings { fuel: Some(1.0), ..Settings::race(1, 9) };
    let mut drivers: [Box<dyn Driver>; 1] = [Box::new(Script(steady))];
    let mut session = Session::new(track("kidney"), settings, &mut drivers).unwrap();
    session.run();
    assert!(session.sim().cars()[0].fuel < 0.0);
    let car = session.result(&["dry"], 0).cars.remove(0);
    assert_eq!((car.fuel_lb, car.damage_taken, car.contacts), (0.0, Some(car.damage), Some(0)));
}

#[test]
fn reverse_gear_engages_only_below_20_feet_a_second() {
    for (speed, vc) in [(21.0, 0.0), (19.0, -15.0)] {
        let mut sim = on_straight(Stage::Race, &[(100.0, 40.0, speed)]);
        tick(&mut sim, |_| Controls::new(0.0, -15.0));
        assert_eq!(sim.cars()[0].vc, vc);
    }
}

#[test]
fn the_hundredth_backward_tick_wrecks_the_car_and_is_seen_a_tick_later() {
    let mut sim = on_straight(Stage::Race, &[(900.0, 40.0, -30.0)]);
    let mut seen = Vec::new();
    for _ in 0..102 {
        tick(&mut sim, |situation| {
            seen.push(situation.me.damage);
            coast(situation)
        });
    }
    assert_eq!(seen[99..], [0, 30_000, 30_000]);
    assert!(sim.cars()[0].is_running());
}

#[test]
fn a_wrecked_car_pulls_off_to_the_right_and_retires() {
    let mut sim = on_straight(Stage::Race, &[(100.0, 60.0, 80.0)]);
    sim.car_mut(0).damage = 30_001;
    run_out(&mut sim, steady);
    let car = &sim.cars()[0];
    assert_eq!((car.status, car.velocity), (Status::Retired(Retirement::Damage), DVec2::ZERO));
    assert!(car.road.to_right < 0.0);
}

#[test]
fn a_stop_repairs_no_more_than_the_damage_and_takes_its_time() {
    let mut sim = Simulator::new(track("kidney"), Settings::race(1, 2)).unwrap();
    sim.car_mut(0).damage = 2000;
    let mut ticks_in_box = 0;
    while !sim.is_over() {
        let wants_stop = sim.cars()[0].pit.stops == 0;
        let pit = wants_stop.then_some(PitOrder { fuel: 0.0, repair: 9000 });
        tick(&mut sim, |situation| Controls { pit, ..steady(situation) });
        ticks_in_box += u32::from(sim.cars()[0].status == Status::InPitBox);
    }
    let car = &sim.cars()[0];
    assert_eq!(
        (car.damage, car.pit.stops, car.pit.last_stop_lap, car.pit.total_time),
        (0, 1, 1, 10.0)
    );
    assert_eq!(car.damage_taken(), 2000);
    assert_eq!(ticks_in_box, (10.0 / TICK).ceil() as u32);
}

#[test]
fn a_parked_car_retires_after_a_minute_and_the_race_ends() {
    let mut sim = on_straight(Stage::Race, &[(100.0, 40.0, 0.0)]);
    run_out(&mut sim, |_| Controls::new(0.0, 0.0));
    assert_eq!(sim.cars()[0].status, Status::Retired(Retirement::Stalled));
    assert!((60.0..60.0 + 53.0 * TICK).contains(&sim.time()), "{}", sim.time());
}

#[test]
fn a_driver_that_fails_harms_only_itself() {
    let mut drivers: [Box<dyn Driver>; 4] = [
        Box::new(Script(|_: &Situation| Controls::new(f64::NAN, 30.0))),
        Box::new(Script(|_: &Situation| Controls::new(0.0, f64::INFINITY))),
        Box::new(Script(|_: &Situation| -> Controls { panic!("lost the map") })),
        Box::new(Novice::default()),
    ];
    let mut session = Session::new(track("kidney"), Settings::race(4, 1), &mut drivers).unwrap();
    session.run();
    let cars = session.result(&["nan", "infinite", "panic", "novice"], 0).cars;
    let reasons: Vec<_> = cars.iter().map(|car| car.reason.as_deref().unwrap_or("none")).collect();
    let not_finite = "controls were NaN or infinite";
    assert_eq!(reasons, ["none", not_finite, not_finite, "the driver panicked: lost the map"]);
    assert_eq!((cars[0].status, cars[0].damage), (Outcome::Finished, 0));
}

#[test]
fn a_grid_out_of_entry_order_has_the_same_slots() {
    let line_up = |grid: Vec<usize>| {
        Simulator::new(track("hook"), Settings { grid, ..Settings::race(3, 1) }).unwrap()
    };
    let (plain, shuffled) = (line_up(vec![0, 1, 2]), line_up(vec![2, 0, 1]));
    assert_eq!(shuffled.order(), [2, 0, 1]);
    for (slot, &entry) in shuffled.order().iter().enumerate() {
        assert_eq!(shuffled.cars()[entry].position, plain.cars()[slot].position);
    }
}

#[test]
fn impossible_sessions_are_refused() {
    let refusal = |settings| Simulator::new(track("kidney"), settings).unwrap_err();
    assert!(matches!(refusal(Settings::race(64, 1)), SetupError::GridTooLong { .. }));
    assert_eq!(refusal(Settings::race(65, 1)), SetupError::Cars(65));
    assert_eq!(refusal(Settings::race(1, 0)), SetupError::Laps(0));
    assert_eq!(refusal(Settings { grid: vec![1, 1], ..Settings::race(2, 1) }), SetupError::Grid);
}

#[test]
fn a_grid_that_reaches_round_the_lap_gives_its_tail_no_free_lap() {
    let mut sim = Simulator::new(track("kidney"), Settings::race(57, 1)).unwrap();
    tick(&mut sim, coast);
    let last = &sim.cars()[56];
    assert_eq!((last.road.segment, last.timing.laps_done), (0, -1));
    assert!(last.road.distance < 200.0);
}

#[test]
fn a_qualifier_runs_alone_from_the_start_of_the_first_segment_and_pulls_off() {
    let settings = Settings { stage: Stage::Qualifying, grid: vec![1], ..Settings::race(3, 2) };
    let mut sim = Simulator::new(track("kidney"), settings).unwrap();
    assert!(sim.cars()[1].position.abs_diff_eq(DVec2::new(300.0, 75.0), 1e-9));
    run_out(&mut sim, |situation| {
        assert!(situation.nearby.is_empty());
        steady(situation)
    });
    let car = &sim.cars()[1];
    assert_eq!((car.timing.laps_done, sim.cars()[0].status), (2, Status::Absent));
    assert_ne!(car.vc, car.request.vc, "the rules should have taken over");
}

#[test]
fn the_flag_stops_lapped_cars_in_a_race_but_not_in_practice() {
    let slowest = |stage| {
        race(&track("bullring"), &["k1999", "novice"], Settings { stage, ..Settings::race(2, 12) })
            .cars
            .remove(1)
    };
    let (raced, practised) = (slowest(Stage::Race), slowest(Stage::Practice));
    assert!(raced.status == Outcome::Finished && raced.laps < 12, "{raced:?}");
    assert_eq!(practised.status, Outcome::Running);
}

#[test]
fn a_finished_car_is_not_passed_or_counted_twice() {
    let mut sim = Simulator::new(track("kidney"), Settings::race(3, 1)).unwrap();
    run_out(&mut sim, |situation| match situation.me {
        Car { index: 0, timing, .. } if timing.has_finished => Controls::new(f64::NAN, 0.0),
        _ => steady(situation),
    });
    assert_eq!(sim.order()[0], 0);
    assert!(sim.cars().iter().all(|car| car.timing.has_finished));
    assert!(sim.cars()[2].road.distance > sim.cars()[0].road.distance);
    assert_eq!(sim.cars().iter().map(|car| car.timing.laps_led).collect::<Vec<_>>(), [1, 0, 0]);
}

#[test]
fn laps_are_timed_when_the_line_is_on_an_arc_and_arcs_may_pass_270_degrees() {
    for first in [PI, 5.6] {
        let circle = custom(80.0, &[(400.0, first), (400.0, TAU - first)]);
        let mut sim = Simulator::new(Arc::clone(&circle), Settings::race(1, 4)).unwrap();
        run_out(&mut sim, steady);
        let timing = &sim.cars()[0].timing;
        let speed = (0.75 * 1.05 * GRAVITY * 360.0).sqrt();
        assert!((timing.last_lap * speed / circle.length() - 1.0).abs() < 0.02, "{timing:?}");
        assert!((timing.last_lap - timing.best_lap).abs() < 0.1 * TICK, "{timing:?}");
    }
}

#[test]
fn a_copy_of_the_simulator_goes_on_bit_for_bit() {
    let mut sim = Simulator::new(track("hook"), noisy(6, 2)).unwrap();
    (0..300).for_each(|_| tick(&mut sim, steady));
    let mut copy = sim.clone();
    run_out(&mut sim, steady);
    run_out(&mut copy, steady);
    assert_eq!(sim.cars(), copy.cars());
}

#[test]
fn the_recovery_helper_follows_its_table() {
    let creep = |alpha| Some((alpha, 0.66667 * 12.0 + 10.0));
    let reverse = Some((0.0, 0.0));
    let cases = [
        // To the left wall of 60 ft of road, cross speed at 12 ft/s, backward, controls.
        (-1.0, 7.0, false, reverse),
        (-1.0, -5.0, true, reverse),
        (-1.0, -7.0, true, creep(0.03)),
        (-1.0, 0.0, false, creep(-0.03)),
        (61.0, -7.0, false, reverse),
        (61.0, 7.0, false, creep(-0.03)),
        (61.0, 0.0, false, creep(0.03)),
        (30.0, 11.0, true, creep(-0.03)),
        (30.0, 10.0, true, reverse),
        (10.0, -9.0, false, creep(-0.03)),
        (10.0, 0.0, false, creep(0.03)),
        (50.0, 9.0, false, creep(0.03)),
        (50.0, 0.0, false, creep(-0.03)),
    ];
    let controls = |speed, to_left, cross_speed, backward| {
        let mut car = Car::default();
        (car.speed, car.road.cross_speed, car.road.backward) = (speed, cross_speed, backward);
        (car.road.to_left, car.road.to_right) = (to_left, 60.0 - to_left);
        recover(&car).map(|controls| (controls.alpha, controls.vc))
    };
    for case @ (to_left, cross_speed, backward, expected) in cases {
        assert_eq!(controls(12.0, to_left, cross_speed, backward), expected, "{case:?}");
    }
    assert_eq!(controls(15.0, 30.0, 0.0, false), None);
    assert_eq!(controls(9.0, 30.0, 0.0, true), Some((0.0, -15.0)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_governor_finds_its_power(surface in 0..2_u8, speed in 0.0..300.0, alpha in -1.0..1.0_f64, log_vc in 1.0..9.0) {
        let surface = Surface::try_from(surface).unwrap();
        let wheel = Wheel { surface, load: 2500.0, speed, direction: DVec2::from_angle(alpha), slip_scale: 2.0 };
        let requested = wheel.grip(10_f64.powf(log_vc));
        if requested.power > MAX_POWER {
            let governed = wheel.govern(requested.vc);
            prop_assert!((governed.power - GOVERNED_POWER).abs() < 1e-3 && governed.vc < requested.vc);
        }
    }

    #[test]
    fn no_controls_make_the_state_non_finite(controls in prop::collection::vec((-2.0..2.0, any::<f64>()), 40)) {
        let mut sim = Simulator::new(track("hook"), noisy(4, 1)).unwrap();
        for (alpha, vc) in controls {
            (0..5).for_each(|_| tick(&mut sim, |situation| Controls::new(alpha * situation.me.index as f64, vc)));
        }
        prop_assert!(sim.cars().iter().all(|car| car.position.is_finite() && car.fuel.is_finite()));
    }
}
