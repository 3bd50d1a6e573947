//! Running recorded races again.

use chicane::replay::{self, Verification};
use chicane::sim::{Settings, Simulator, Stage};

use crate::replay::races::*;

fn verdict(bytes: &[u8]) -> Verification {
    replay::verify_from(bytes).unwrap().1
}

#[test]
fn a_race_with_stops_and_failed_drivers_is_genuine() {
    let race = eventful();
    assert!(race.result.cars.iter().any(|car| car.pit_stops > 0));
    let Verification::Genuine(sim) = verdict(&race.bytes) else {
        panic!("{}", verdict(&race.bytes))
    };
    assert_eq!(sim.tick(), race.result.ticks);
    assert!(sim.order().iter().eq(race.result.cars.iter().map(|car| &car.entry)));
}

#[test]
fn qualifying_with_absent_cars_is_genuine() {
    let settings = Settings { stage: Stage::Qualifying, grid: vec![1], ..Settings::race(3, 2) };
    let race = record("hook", settings, novices(3), |_| {});
    assert!(matches!(verdict(&race.bytes), Verification::Genuine(_)));
    let replay = race.replay();
    assert!(replay.traces(&[replay.best_lap(1, f64::MAX).unwrap()])[0].len() > 200);
}

#[test]
fn a_cheat_is_named_by_tick_and_car() {
    let cheats: [(fn(&mut Simulator), _); 3] = [
        (|sim| sim.car_mut(1).position.x += 0.1, "x is"),
        (|sim| sim.car_mut(1).fuel += 1.0, "fuel is"),
        (|sim| sim.car_mut(1).request.vc = 0.0, "is"),
    ];
    for (cheat, what) in cheats {
        let race = record("kidney", Settings::race(3, 1), novices(3), |sim| {
            if sim.tick() == 301 {
                cheat(sim);
            }
        });
        let verdict = verdict(&race.bytes).to_string();
        assert!(verdict.starts_with("car 1 (car 1) differs on tick 300: "), "{verdict}");
        assert!(verdict.contains(what), "{verdict}");
    }
}

#[test]
fn a_forged_lap_time_is_found() {
    let race = record("kidney", Settings::race(1, 1), novices(1), |sim| {
        let timing = &mut sim.car_mut(0).timing;
        timing.last_crossing -=
            if timing.has_just_crossed && timing.has_finished { 0.001 } else { 0.0 };
    });
    assert!(verdict(&race.bytes).to_string().ends_with("its time at the line is not the same"));
}

#[test]
fn forged_settings_are_found() {
    let bytes = &eventful().bytes;
    let seed = forge_header(bytes, r#""traction_seed":7"#, r#""traction_seed":8"#);
    assert!(matches!(verdict(&seed), Verification::Differs { tick: Some(0..5), .. }));
    let grid = forge_header(bytes, "[0,1,2,3,4]", "[1,0,2,3,4]");
    assert!(matches!(verdict(&grid), Verification::Differs { tick: None, entry: 0, .. }));
}

#[test]
fn a_file_that_is_cut_short_fails_even_by_one_byte() {
    let bytes = &eventful().bytes;
    for length in [bytes.len() / 2, bytes.len() - 1] {
        assert!(matches!(verdict(&bytes[..length]), Verification::CutShort { ticks: 256.. }));
    }
}
