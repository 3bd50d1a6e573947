//! The replay, the result and the lap records of each release.

use chicane::meeting::RaceResult;
use chicane::replay::{self, Completeness, Replay, Verification};

use crate::replay::races::forge_header;
use crate::scratch::{Scratch, in_repository};

const RELEASES: [&str; 2] = ["654e5be", "ba59fa1"];

fn released(release: &str, name: &str) -> Vec<u8> {
    std::fs::read(in_repository("tests/released").join(release).join(name)).unwrap()
}

#[test]
fn the_replay_plays_and_verifies_to_its_result() {
    for release in RELEASES {
        let path = in_repository("tests/released").join(release).join("race.replay");
        let result: RaceResult = serde_json::from_slice(&released(release, "race.json")).unwrap();
        let replay = Replay::open(&path).unwrap();
        assert_eq!((replay.completeness(), replay.ticks()), (Completeness::Whole, result.ticks));
        let Verification::Genuine(sim) = replay::verify(&path).unwrap().1 else {
            panic!("not genuine")
        };
        for car in &result.cars {
            let again = &sim.cars()[car.entry];
            assert_eq!((again.place + 1, again.damage), (car.place, car.damage));
            assert_eq!(
                (Some(again.timing.best_lap), again.fuel_left()),
                (car.best_lap_s, car.fuel_lb)
            );
            assert_eq!(replay.laps(car.entry).count(), car.laps);
        }
    }
}

#[test]
fn the_result_gains_no_figure_that_it_did_not_have() {
    for release in RELEASES {
        let stored: serde_json::Value =
            serde_json::from_slice(&released(release, "race.json")).unwrap();
        let result: RaceResult = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::to_value(result).unwrap(), stored);
    }
}

#[test]
fn the_lap_record_stands_against_a_slower_lap() {
    for release in RELEASES {
        let scratch = Scratch::new();
        scratch.write("laps.json", released(release, "laps.json"));
        scratch.run("race hook -d novice --laps 1 --records laps.json");
        let records = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
        assert_eq!(
            records(scratch.read("laps.json").as_bytes()),
            records(&released(release, "laps.json"))
        );
    }
}

#[test]
fn a_replay_that_a_new_rule_affects_plays_and_is_not_called_false() {
    let scratch = Scratch::new();
    for name in ["cut-road.replay", "open-road.replay"] {
        scratch.write(name, released(RELEASES[0], name));
        scratch.run(&format!("replay {name} --png {name}.png"));
    }
    let verdict = scratch.run("replay cut-road.replay --verify");
    assert!(verdict.starts_with("a rule has changed") && verdict.contains("contact"), "{verdict}");
    scratch.refuses("replay open-road.replay --verify", 1, &["a rule has changed", "not close"]);
}

#[test]
fn a_changed_rule_excuses_no_forgery() {
    let scratch = Scratch::new();
    let forgeries = [(r#""surface":1"#, r#""surface":0"#), (r#""names""#, r#""rules":2,"names""#)];
    for (from, to) in forgeries {
        scratch.write(
            "forged.replay",
            forge_header(&released(RELEASES[0], "cut-road.replay"), from, to),
        );
        scratch.refuses("replay forged.replay --verify", 1, &["differs on"]);
    }
}
