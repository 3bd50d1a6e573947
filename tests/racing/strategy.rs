//! The crew's choices over a long race.

use std::sync::Arc;

use chicane::driver::{Champion, Driver, Entrant, Params};
use chicane::session::{CarResult, Session};
use chicane::sim::{PitPhase, Settings};

use crate::racing::races::{drivers, noisy, race, track};

#[test]
fn the_champion_coasts_to_save_a_stop() {
    let speedway = track("speedway");
    let settings = noisy(1, speedway.laps_in(162.0));
    let run = |max_saving: f64| -> CarResult {
        let champion = Champion::new(Params { max_saving, ..Params::DEFAULT }).unwrap();
        let drivers = vec![champion.plan(&speedway, (&settings).into()).driver()];
        let mut session =
            Session::owning(Arc::clone(&speedway), settings.clone(), drivers).unwrap();
        session.run();
        session.result(&["champion"], 0).cars.remove(0)
    };
    let [stopping, coasting] = [0.0, Params::DEFAULT.max_saving].map(run);
    assert_eq!((stopping.pit_stops, coasting.pit_stops), (1, 0));
    assert!(coasting.time_s.unwrap() < stopping.time_s.unwrap(), "{coasting:?}");
}

#[test]
fn a_stop_comes_early_only_in_clear_air() {
    let oval = track("speedway");
    // The lap on which the champion stops, if a rival is so many feet behind it.
    let stop_lap = |behind: f64| {
        let settings = Settings { fuel: Some(20.0), ..noisy(2, 20) };
        let drivers: Vec<Box<dyn Driver>> = drivers(&oval, &["champion", "novice"], &settings);
        let mut session = Session::owning(Arc::clone(&oval), settings, drivers).unwrap();
        while !session.is_over() {
            let car = session.sim().cars()[0].clone();
            if car.pit.phase != PitPhase::None {
                return car.pit.last_stop_lap;
            }
            let distance = (car.road.distance - behind).rem_euclid(oval.length());
            let rival = session.sim_mut().car_mut(1);
            rival.place(&oval, distance, oval.width() / 2.0, 100.0);
            rival.timing.last_lap = car.timing.last_lap;
            session.observe();
            session.ask(|driver, situation| driver.drive(situation));
            session.advance();
        }
        panic!("the champion never stopped");
    };
    let (clear, followed) = (stop_lap(2500.0), stop_lap(400.0));
    assert!(clear < followed, "laps {clear} and {followed}");
}

#[test]
fn a_car_that_can_finish_does_not_stop() {
    for (name, laps) in [("champion", 2), ("ace", 2), ("k1999", 4)] {
        let car = race(&track("speedway"), &[name, "novice"], noisy(2, laps)).cars.remove(0);
        assert_eq!((car.driver.as_str(), car.pit_stops), (name, 0));
    }
}
