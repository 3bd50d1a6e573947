//! The shipped drivers in the simulator. Neither was trained on a built-in track.

use std::sync::Arc;

use chicane::cockpit::Features;
use chicane::driver::{self, Field};
use chicane::meeting::{CarResult, Session};
use chicane::sim::{Settings, Surface};
use chicane::task::racer::RacerSetup;
use chicane::track::Track;

use crate::racer::{built_in, five_laps};

/// The cars in finishing order, after `prepare` has had the session.
pub fn race(
    track: &Arc<Track>,
    names: &[&str],
    settings: Settings,
    prepare: impl FnOnce(&mut Session),
) -> Vec<CarResult> {
    let entrants: Vec<_> = names.iter().map(|name| chicane::entry::find(name).unwrap()).collect();
    let mut drivers = Field::plan(&entrants, track, (&settings).into()).drivers();
    let mut session = Session::new(Arc::clone(track), settings, &mut drivers).unwrap();
    prepare(&mut session);
    session.run();
    session.result(names, 0).cars
}

fn alone(track: &str, name: &str, settings: Settings) -> CarResult {
    race(&built_in(track), &[name], settings, |_| ()).remove(0)
}

#[test]
fn neural_runs_with_k1999_and_td_gets_round() {
    for track in ["hook", "esses", "trioval", "switchback"] {
        let [k1999, neural, td] =
            ["k1999", "neural", "td"].map(|name| alone(track, name, five_laps()));
        let share = |car: &CarResult| car.best_mph.unwrap() / k1999.best_mph.unwrap();
        assert!(share(&neural) > 0.98 && neural.damage == 0, "{track}: {neural:?}");
        assert!(share(&td) > 0.75 && td.laps == 5, "{track}: {td:?}");
    }
}

#[test]
fn td_has_learned_from_values_alone_and_the_wall_ahead() {
    let setup: RacerSetup = driver::built_in_file("td").unwrap().setup().unwrap();
    assert!(setup.learns_values_alone() && setup.scenario.features == Features::Dac);
    assert!(setup.scenario.tracks.is_empty());
}

#[test]
fn neural_copes_with_the_other_surfaces() {
    for surface in [Surface::Loose, Surface::Asphalt] {
        let car = alone("hook", "neural", Settings { surface, ..five_laps() });
        assert_eq!((car.laps, car.damage), (5, 0), "{surface:?}");
    }
}

#[test]
fn neural_stops_for_fuel() {
    let car = alone("kidney", "neural", Settings { fuel: Some(4.0), ..Settings::race(1, 12) });
    assert_eq!((car.laps, car.pit_stops, car.damage), (12, 1, 0));
}

#[test]
fn neural_comes_back_from_the_grass() {
    let track = built_in("kidney");
    let cars = race(&track, &["neural"], Settings::race(1, 2), |session| {
        session.run_for(100);
        let car = session.sim_mut().car_mut(0);
        car.place(&track, car.road.distance, -25.0, 40.0);
    });
    assert!(cars[0].laps == 2 && cars[0].damage > 0, "{cars:?}");
}

#[test]
fn neural_gets_past_a_slow_car_with_little_harm() {
    for track in ["hook", "speedway"] {
        let cars = race(&built_in(track), &["novice", "neural"], Settings::race(2, 10), |_| ());
        assert!(cars[0].driver == "neural" && cars[0].damage < 500, "{track}: {cars:?}");
    }
}
