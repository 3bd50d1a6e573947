//! The minimum-time line, and the driver that races on it.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::sync::Arc;

use chicane::driver::{Champion, Conditions, DebugData, Driver, Entrant, Field, Params};
use chicane::line::{Envelope, Margins, min_time};
use chicane::meeting::{Outcome, RaceResult, Session, bench, seed};
use chicane::sim::{Controls, Settings, Simulator, Situation, Stage, Surface};
use chicane::track::generate;
use glam::DVec2;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::racing::races::{Script, built_in_tracks, custom, drivers, noisy, race, track};
use crate::scratch::{Scratch, succeed};

#[test]
fn on_a_circle_the_fastest_line_is_the_inside_at_the_limit_of_grip() {
    let circle = custom(60.0, &[(260.0, PI), (260.0, PI)]);
    for surface in [Surface::Loose, Surface::Hard, Surface::Asphalt] {
        let envelope = Envelope::new(surface, 1.0);
        let solution = min_time::plan(&circle, &envelope, Margins::even(1.0));
        let expected = 2.0 * PI * (201.0 / envelope.grip).sqrt();
        assert!(solution.has_converged);
        assert!(
            (solution.line.lap_time() / expected - 1.0).abs() < 0.002,
            "{surface:?}: {}",
            solution.line.lap_time()
        );
    }
}

#[test]
fn the_line_is_held_to_inches_on_every_surface() {
    let parkland = track("parkland");
    for surface in [Surface::Loose, Surface::Hard, Surface::Asphalt] {
        let plan = chicane::entry::find("champion")
            .unwrap()
            .plan(&parkland, Conditions { surface, random_traction: false });
        let mut drivers = [Arc::clone(&plan).driver()];
        let mut session = Session::new(
            Arc::clone(&parkland),
            Settings { surface, ..Settings::race(1, 2) },
            &mut drivers,
        )
        .unwrap();
        let mut worst = 0.0_f64;
        while !session.is_over() {
            session.decide();
            let car = &session.sim().cars()[0];
            if car.timing.laps_done == 1 {
                worst = worst.max(plan.line().unwrap().deviation(car).offset.abs());
            }
            session.advance();
        }
        assert!(worst > 0.0 && worst < 0.5, "{surface:?}: {worst} ft");
        assert_eq!(session.sim().cars()[0].damage, 0, "{surface:?}");
    }
}

#[test]
fn awkward_tracks_are_lapped() {
    let one_foot_hairpins = custom(60.0, &[(0.0, 1300.0), (61.0, PI), (0.0, 1300.0), (61.0, PI)]);
    let narrow = custom(4.0, &[(0.0, 900.0), (150.0, PI), (0.0, 900.0), (150.0, PI)]);
    let far_from_closed =
        custom(80.0, &[(0.0, 900.0), (200.0, PI), (0.0, 850.0), (215.0, PI + 0.05)]);
    for awkward in [one_foot_hairpins, narrow, far_from_closed] {
        for name in ["k1999", "champion"] {
            let car = race(&awkward, &[name], Settings::race(1, 3)).cars.remove(0);
            assert!(car.laps == 3 && car.damage < 500, "{} ft wide: {car:?}", awkward.width());
        }
    }
}

#[test]
fn a_hairpin_at_walking_pace_is_not_taken_for_being_stuck() {
    let hairpins = custom(10.0, &[(0.0, 900.0), (11.0, PI), (0.0, 900.0), (11.0, PI)]);
    let car = race(&hairpins, &["champion"], Settings::race(1, 3)).cars.remove(0);
    assert_eq!((car.laps, car.damage), (3, 0));
}

#[test]
fn where_the_solver_stops_short_it_keeps_a_line_on_the_road_and_says_so() {
    let thread = custom(1.0, &[(0.0, 900.0), (1.01, PI), (0.0, 900.0), (1.01, PI)]);
    let plan = chicane::entry::find("champion").unwrap().plan(&thread, Conditions::default());
    assert!(plan.caveat(false).unwrap().contains("did not converge"));
    for node in plan.line().unwrap().nodes() {
        assert!((0.0..=1.0).contains(&node.to_right) && node.speed > 0.0, "{node:?}");
    }
}

#[test]
fn it_wins_from_behind_seven_novices() {
    let names = [["novice"; 7].as_slice(), &["champion"]].concat();
    for name in ["hook", "trioval"] {
        let winner = race(&track(name), &names, noisy(8, 4)).cars.remove(0);
        assert_eq!((winner.driver.as_str(), winner.start), ("champion", 8));
    }
}

#[test]
fn it_goes_round_a_car_that_is_parked_on_its_line() {
    let (heath, settings) = (track("heath"), noisy(2, 1));
    let plan = chicane::entry::find("champion").unwrap().plan(&heath, (&settings).into());
    for node in plan.line().unwrap().nodes()[200..800].iter().step_by(10) {
        let parked = Script(|_: &Situation| Controls::default());
        let mut drivers: [Box<dyn Driver>; 2] = [Arc::clone(&plan).driver(), Box::new(parked)];
        let mut session = Session::new(Arc::clone(&heath), settings.clone(), &mut drivers).unwrap();
        session.sim_mut().car_mut(1).place(&heath, node.distance, node.to_right, 0.0);
        session.run_for(1050);
        let [champion, parked] = session.sim().cars() else { unreachable!() };
        assert!(parked.is_running() && champion.road.distance > node.distance + 100.0);
        assert_eq!((champion.damage, parked.damage), (0, 0), "at {} ft", node.distance);
    }
}

#[test]
fn knocked_on_to_the_grass_it_lets_the_traffic_by_and_rejoins() {
    let (heath, settings) = (track("heath"), noisy(2, 1));
    let mut drivers = drivers(&heath, &["k1999", "champion"], &settings);
    for case in 0..20 {
        let mut session = Session::new(Arc::clone(&heath), settings.clone(), &mut drivers).unwrap();
        session.run_for(200 + 30 * case);
        let rival = &session.sim().cars()[0];
        let (distance, side) = (rival.road.distance + 2.0 * rival.speed, [-1.0, 1.0][case % 2]);
        let half_width = 0.5 * heath.width();
        let car = session.sim_mut().car_mut(1);
        car.place(&heath, distance, half_width + side * (half_width + 2.0), 28.0);
        car.velocity = car.velocity.rotate(DVec2::from_angle(side * 0.4 * (1 + case % 5) as f64));
        let damage = session.sim().cars()[0].damage;
        session.run_for(300);
        let [rival, champion] = session.sim().cars() else { unreachable!() };
        assert!(rival.damage == damage && champion.damage < 1500, "case {case}: {champion:?}");
        assert!(champion.road.distance > distance + 500.0, "case {case}: {champion:?}");
    }
}

#[test]
fn it_races_the_same_without_vector_instructions() {
    let (here, race) =
        (Scratch::new(), "race oval -d champion -d champion --laps 1 --seed 1 --json");
    let mut plain = here.command(race);
    plain.env("CHICANE_NO_SIMD", "1");
    assert_eq!(here.run(race), succeed(plain));
}

#[test]
fn the_plan_and_the_forecast_that_it_shows_come_true() {
    let (heath, settings) = (track("heath"), noisy(2, 1));
    let mut drivers = drivers(&heath, &["k1999", "champion"], &settings);
    let mut sim = Simulator::new(heath, settings).unwrap();
    let (mut data, mut paths) = (DebugData::default(), [vec![], vec![]]);
    for tick in 0..150 {
        sim.observe();
        for (entry, driver) in drivers.iter_mut().enumerate() {
            let situation = sim.situation(entry).unwrap();
            let controls = driver.drive(&situation).unwrap();
            if tick == 100 {
                driver.debug(&situation, &mut data);
            }
            paths[entry].push(situation.me.position);
            sim.control(entry, controls);
        }
        sim.advance();
    }
    for (name, path) in ["forecast", "plan"].iter().zip(paths) {
        let shape = data.shapes().iter().find(|shape| shape.name == *name).unwrap();
        for point in &shape.points[1..3] {
            let miss = path.iter().map(|place| place.distance(*point)).fold(f64::MAX, f64::min);
            assert!(miss < 6.0, "{name}: {miss} ft");
        }
    }
}

#[test]
fn it_carries_little_more_fuel_than_it_needs() {
    let trioval = track("trioval");
    for stage in [Stage::Qualifying, Stage::Race] {
        let car = race(&trioval, &["champion"], Settings { stage, ..noisy(1, 7) }).cars.remove(0);
        assert!(
            car.laps == 7 && car.pit_stops == 0 && (0.0..2.5).contains(&car.fuel_lb),
            "{car:?}"
        );
    }
}

#[test]
fn a_driver_that_has_raced_before_races_as_a_fresh_one() {
    let (hook, names) = (track("hook"), ["k1999", "novice", "champion"]);
    let mut drivers = drivers(&hook, &names, &noisy(3, 2));
    let [first, second] = [(); 2].map(|()| {
        let mut session = Session::new(Arc::clone(&hook), noisy(3, 2), &mut drivers).unwrap();
        session.run();
        session.result(&names, 0)
    });
    assert_eq!(first, second);
}

/// A lap of `hook` from behind two other cars.
fn race_with(champion: Champion) -> RaceResult {
    let (hook, settings) = (track("hook"), noisy(3, 1));
    let mut drivers = drivers(&hook, &["novice", "novice"], &settings);
    drivers.extend(Field::plan(&[Arc::new(champion)], &hook, (&settings).into()).drivers());
    let mut session = Session::new(hook, settings, &mut drivers).unwrap();
    session.run();
    session.result(&["novice", "novice", "champion"], 0)
}

#[test]
fn parameters_change_the_race_and_the_fingerprint() {
    let built_in = chicane::entry::find("champion").unwrap().fingerprint();
    assert_eq!(Champion::default().fingerprint(), built_in);
    for (name, range) in Params::RANGES {
        let params = Params::default().with([(name, range.start().midpoint(*range.end()) + 1e-3)]);
        assert_ne!(Champion::new(params.unwrap()).unwrap().fingerprint(), built_in, "{name}");
    }

    let usual = race(&track("hook"), &["novice", "novice", "champion"], noisy(3, 1));
    assert_eq!(race_with(Champion::default()), usual);
    let wary = Params::default().with(&BTreeMap::from([("room_across".to_owned(), 20.0)])).unwrap();
    assert_eq!(serde_json::from_str::<Params>(r#"{"room_across": 20}"#).unwrap(), wary);
    assert_ne!(race_with(Champion::new(wary).unwrap()), usual);
}

#[test]
fn a_wrong_parameter_is_refused_by_name() {
    let error =
        |name: &str, value: f64| Params::default().with([(name, value)]).unwrap_err().to_string();
    assert_eq!(
        error("tuch_cost", 1.0),
        "no parameter is called 'tuch_cost'; did you mean 'touch_cost'?"
    );
    assert_eq!(error("touch_cost", -1.0), "touch_cost must be from 0 to 20, not -1");
    assert_eq!(error("touch_cost", f64::NAN), "touch_cost must be from 0 to 20, not NaN");
    assert!(Champion::new(Params { pass_period: 0.0, ..Params::default() }).is_err());
    assert!(serde_json::from_str::<Params>(r#"{"tuch_cost": 1}"#).is_err());
}

#[test]
fn no_parameters_within_their_ranges_make_it_fail() {
    for case in 0..12 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(case);
        let ends = Params::RANGES
            .iter()
            .map(|(name, range)| (name, if random.random() { range.start() } else { range.end() }));
        let champion = Champion::new(Params::default().with(ends).unwrap()).unwrap();
        let (hook, settings) = (track("hook"), noisy(2, 1));
        let entrants = [chicane::entry::find("novice").unwrap(), Arc::new(champion)];
        let mut drivers = Field::plan(&entrants, &hook, (&settings).into()).drivers();
        let mut session = Session::new(hook, settings, &mut drivers).unwrap();
        session.run_for(150);
        assert!(session.sim().cars()[1].is_running(), "case {case}");
    }
}

#[test]
#[ignore = "slow"]
fn it_laps_500_generated_tracks_unharmed() {
    let champion = chicane::entry::find("champion").unwrap();
    (0..500).into_par_iter().for_each(|seed| {
        let mut bench = bench::Bench::new(vec![generate(seed).into()], vec![champion.clone()]);
        bench.regulations.length = chicane::meeting::Length::Laps(2);
        let result = bench.run(&Default::default(), || ()).results.remove(0);
        assert_eq!((result.laps, result.damage, result.caveat), (2, 0, None), "seed {seed}");
    });
}

#[test]
#[ignore = "slow"]
fn it_wins_most_races_against_the_built_in_rivals() {
    let names = ["champion", "k1999", "k1999", "novice"];
    let tracks = built_in_tracks();
    let wins = tracks.par_iter().enumerate().filter(|&(index, track)| {
        let settings = Settings { grid: seed::random_grid(4, index as u64), ..noisy(4, 10) };
        race(track, &names, settings).cars[0].entry == 0
    });
    assert!(wins.count() >= 9);
}

#[test]
#[ignore = "slow"]
fn twelve_of_it_finish_200_miles() {
    let trioval = track("trioval");
    for car in race(&trioval, &["champion"; 12], noisy(12, trioval.laps_in(200.0))).cars {
        assert_eq!(car.status, Outcome::Finished, "{car:?}");
    }
}
