//! `novice` and the two `k1999`s, and the parts that drivers share.

use std::f64::consts::PI;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use chicane::driver::{BUILT_IN, Conditions, Entrant, Field, Tyres};
use chicane::meeting::{CarResult, Outcome, Session};
use chicane::sim::model::{GRAVITY, MAX_POWER, Wheel};
use chicane::sim::{Car, Settings, Surface};
use chicane::stop::{StopToken, Stopped};
use chicane::track::generate;
use glam::DVec2;
use rayon::prelude::*;

use crate::racing::races::{built_in_tracks, custom, drivers, noisy, race, track};

const SURFACES: [Surface; 3] = [Surface::Loose, Surface::Hard, Surface::Asphalt];

#[test]
fn tyres_give_the_wanted_acceleration_or_all_the_power() {
    for surface in SURFACES {
        let mut car = Car::default();
        (car.speed, car.fuel) = (120.0, 150.0);
        let mut tyres = Tyres::new(surface);
        let mut outcome = |wanted| {
            let controls = tyres.controls(&car, wanted);
            let direction = DVec2::from_angle(controls.alpha);
            let grip = Wheel {
                surface,
                load: car.mass() * GRAVITY,
                speed: car.speed,
                direction,
                slip_scale: 2.0,
            }
            .grip(controls.vc);
            (grip.force / car.mass(), grip.power / MAX_POWER)
        };
        for wanted in [DVec2::new(3.0, -20.0), DVec2::new(-20.0, 15.0)] {
            assert!(outcome(wanted).0.abs_diff_eq(wanted, 0.01), "{surface:?}");
        }
        let (acceleration, power) = outcome(DVec2::new(100.0, 20.0));
        assert!(
            (acceleration.y - 20.0).abs() < 0.01 && (0.998..=1.0).contains(&power),
            "{acceleration} {power}"
        );
    }
}

#[test]
fn novice_and_k1999_lap_every_built_in_track_and_surface_unharmed() {
    built_in_tracks().par_iter().for_each(|track| {
        for surface in SURFACES {
            let [novice, k1999] = ["novice", "k1999"].map(|name| {
                race(track, &[name], Settings { surface, ..noisy(1, 2) }).cars.remove(0)
            });
            for car in [&novice, &k1999] {
                assert_eq!(
                    (car.laps, car.damage),
                    (2, 0),
                    "{} on {}, {surface:?}",
                    car.driver,
                    track.name()
                );
            }
            assert!(k1999.best_lap_s < novice.best_lap_s);
        }
    });
}

#[test]
fn novice_and_k1999_finish_200_generated_tracks() {
    (0..200).into_par_iter().for_each(|seed| {
        let result = race(&generate(seed).into(), &["k1999", "novice"], noisy(2, 2));
        assert!(result.cars.iter().all(|car| car.status == Outcome::Finished), "{result:?}");
    });
}

#[test]
fn planners_drive_the_lap_that_they_predict_and_optimising_beats_smoothing() {
    let hook = track("hook");
    let laps = ["k1999", "k1999-tuned", "champion"].map(|name| {
        let entrant = chicane::entry::find(name).unwrap();
        let predicted = entrant.plan(&hook, Conditions::default()).line().unwrap().lap_time();
        let result = super::time_trial(&hook, name, &Default::default()).unwrap();
        let driven = result.best_lap_s.unwrap();
        assert!(
            (driven / predicted - 1.0).abs() < 0.003 && result.damage == 0,
            "{predicted} {result:?}"
        );
        driven
    });
    assert!(laps[1].max(laps[2]) < 0.998 * laps[0], "{laps:?}");
}

#[test]
fn planning_that_is_stopped_on_the_way_gives_no_plan() {
    // Planning these 450 miles to the end takes every one of them seconds or minutes.
    let endless = custom(80.0, &[(0.0, 1.2e6), (200.0, PI), (0.0, 1.2e6), (200.0, PI)]);
    for name in ["k1999", "k1999-tuned", "neural", "champion"] {
        let (entrant, stop) = (chicane::entry::find(name).unwrap(), StopToken::default());
        let field = thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(Duration::from_millis(20));
                stop.stop();
            });
            Field::plan_until(&vec![entrant; 2], &endless, Conditions::default(), &stop)
        });
        assert_eq!(field.err(), Some(Stopped), "{name}");
        assert!(super::time_trial(&endless, name, &stop).is_none());
    }
}

#[test]
fn a_lap_does_not_depend_on_how_the_road_is_cut() {
    let whole = [(0.0, 900.0), (200.0, PI), (0.0, 900.0), (200.0, PI)];
    // The finish line is a share of the first segment, so that one stays whole.
    let pieces = whole[1..].iter().flat_map(|&(radius, size)| [(radius, size / 60.0); 60]);
    let sliced: Vec<_> = whole[..1].iter().copied().chain(pieces).collect();
    for driver in BUILT_IN {
        let [whole, sliced] = [&whole[..], &sliced].map(|shapes| {
            let car =
                race(&custom(80.0, shapes), &[driver.name()], Settings::race(1, 3)).cars.remove(0);
            car.best_lap_s.unwrap()
        });
        assert!((sliced / whole - 1.0).abs() < 0.002, "{}: {whole} s, {sliced} s", driver.name());
    }
}

#[test]
fn slow_cars_are_passed_without_touching_them() {
    for name in ["k1999", "neural", "td"] {
        let result = race(&track("parkland"), &["novice", "novice", name], noisy(3, 3));
        assert_eq!(result.cars[0].driver, name);
        assert!(result.cars.iter().all(|car| car.damage == 0), "{result:?}");
    }
}

#[test]
fn a_full_field_of_k1999s_does_not_jam() {
    let hook = track("hook");
    let last_lap = |car: &CarResult| car.lap_times_s[car.laps - 1];
    let alone = last_lap(&race(&hook, &["k1999"], noisy(1, 6)).cars[0]);
    let cars = race(&hook, &["k1999"; 32], noisy(32, 6)).cars;
    let mean = cars.iter().map(last_lap).sum::<f64>() / 32.0;
    // With the gaps of a small field, a lap takes 11% longer than alone.
    assert!(mean < 1.08 * alone, "{mean} s a lap, and {alone} s alone");
    assert!(cars.iter().all(|car| car.damage < 1000), "{cars:?}");
}

#[test]
#[ignore = "slow"]
fn traffic_costs_little_speed_and_damage() {
    let names = ["k1999", "k1999", "neural", "neural", "td", "td", "novice", "novice"];
    let speed = |car: &CarResult| car.laps as f64 / car.lap_times_s.iter().sum::<f64>();
    ["kidney", "speedway"].map(track).par_iter().for_each(|track| {
        let laps = track.laps_in(30.0);
        for car in race(track, &names, noisy(8, laps)).cars {
            let alone = race(track, &[&car.driver], noisy(1, laps)).cars.remove(0);
            assert!(speed(&car) > 0.95 * speed(&alone) && car.damage < 2000, "{car:?}");
        }
    });
}

#[test]
fn drivers_stop_for_fuel_and_for_heavy_damage() {
    let kidney = track("kidney");
    for name in ["novice", "k1999", "champion"] {
        let thirsty =
            race(&kidney, &[name], Settings { fuel: Some(5.0), ..noisy(1, 20) }).cars.remove(0);
        assert_eq!((thirsty.status, thirsty.pit_stops), (Outcome::Finished, 1), "{name}");

        let mut drivers = drivers(&kidney, &[name], &noisy(1, 20));
        let mut session = Session::new(Arc::clone(&kidney), noisy(1, 20), &mut drivers).unwrap();
        session.sim_mut().car_mut(0).damage = 26_000;
        session.run();
        let repaired = session.result(&[name], 0).cars.remove(0);
        assert!(repaired.laps == 20 && repaired.damage < 16_000, "{repaired:?}");
    }
}

#[test]
fn drivers_come_back_from_the_grass_and_from_a_spin() {
    let heath = track("heath");
    for name in ["novice", "k1999", "champion"] {
        let mut drivers = drivers(&heath, &[name], &noisy(1, 1));
        for (to_right, speed) in [(-40.0, 60.0), (150.0, 0.1), (50.0, -40.0)] {
            let mut session = Session::new(Arc::clone(&heath), noisy(1, 1), &mut drivers).unwrap();
            session.sim_mut().car_mut(0).place(&heath, -600.0, to_right, speed);
            session.run();
            let car = session.result(&[name], 0).cars.remove(0);
            assert!(car.laps == 1 && car.damage < 5000, "from {to_right} ft: {car:?}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn twelve_k1999s_finish_200_miles_of_every_built_in_track() {
    built_in_tracks().par_iter().for_each(|track| {
        for car in race(track, &["k1999"; 12], noisy(12, track.laps_in(200.0))).cars {
            assert!(
                car.status == Outcome::Finished && car.pit_stops > 0,
                "{}: {car:?}",
                track.name()
            );
        }
    });
}
