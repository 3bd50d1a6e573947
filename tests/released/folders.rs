//! The season, the league, the trained files and the network of ba59fa1.

use serde_json::Value;

use crate::scratch::{Scratch, assert_has, in_repository};

const SEASON: &str = "season hook kidney -d entries/ant -d k1999 --out season";
const LEAGUE: &str = "league league --entries entries -d k1999 -d novice --no-replays";

fn released() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&in_repository("tests/released/ba59fa1"), ".");
    scratch
}

fn stored(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&scratch.read(name)).unwrap()
}

#[test]
fn the_season_and_the_league_open_with_the_same_tables() {
    let scratch = released();
    std::fs::remove_dir_all(scratch.path("entries")).unwrap();
    assert_eq!(scratch.json("season --out season"), stored(&scratch, "season.json"));
    assert_eq!(scratch.json("league league"), stored(&scratch, "league.json"));
}

#[test]
#[ignore = "needs python3"]
fn the_season_goes_on_once_its_drivers_are_named() {
    let scratch = released();
    let races = scratch.files("season/races");
    scratch.refuses("season --out season --races 3", 1, &["name them with -d"]);
    let programme = &stored(&scratch, "season/settings.json")["programme"];
    let (laps, qualifying) = (&programme["length"]["laps"], &programme["qualifying"]["laps"]);
    let command =
        format!("{SEASON} --laps {laps} --qualify-laps {qualifying} --qualify-cut off --races 3");
    assert_has(&scratch.notes(&command), &["checking 4 stored races", "4 races finished; 2 to go"]);
    assert!(races.iter().all(|(file, bytes)| scratch.files("season/races")[file] == *bytes));
    assert!(!scratch.path("season/drivers.json").exists());
    assert_eq!(scratch.json("season --out season")["races_finished"], 6);
}

#[test]
#[ignore = "needs python3"]
fn the_league_races_changed_drivers_again_and_keeps_the_rest() {
    let scratch = released();
    // `k1999` has changed in traffic since this league was stored.
    assert_has(&scratch.notes(LEAGUE), &["checking 6 stored races", "dropped 5 races of k1999"]);
    let notes = scratch.notes(LEAGUE);
    assert!(!notes.contains("dropped"), "{notes}");

    let ant = scratch.read("entries/ant/driver.py");
    scratch.write("entries/ant/driver.py", ant.replace("48", "50"));
    let notes = scratch.notes(LEAGUE);
    assert_has(&notes, &["dropped 5 races of ant", "found 6 races finished"]);
    assert_eq!(notes.matches("dropped").count(), 1, "{notes}");
}

#[test]
fn each_trained_file_keeps_its_score() {
    let scratch = released();
    let scores = stored(&scratch, "scores.json");
    assert_eq!(scores.as_object().unwrap().len(), 4);
    for (name, score) in scores.as_object().unwrap() {
        assert_eq!(scratch.json(&format!("eval {name}"))["score"], *score, "{name}");
    }
}

#[test]
fn each_trained_file_resumes_to_the_score_that_its_own_version_reaches() {
    let scratch = released();
    for (name, task, trials, score) in [
        ("cartpole-thesis", "cartpole", 402, -0.9808485872869047),
        ("pendulum-fast", "pendulum", 1024, 0.6793743117277049),
        ("racer-line", "racer", 1550, 74.54117504338106),
        ("racecraft", "racecraft", 144, 1.0),
    ] {
        scratch.run(&format!("train {task} --resume --trials {trials} -o {name}.policy"));
        let report = scratch.json(&format!("eval {name}.policy"));
        assert_eq!(report["trials"], trials, "{name}");
        let reached = report["last_score"].as_f64().unwrap();
        assert!((reached - score).abs() < 1e-12, "{name}: {reached}");
    }
}

#[test]
fn the_network_drives_its_lap_time() {
    let scratch = released();
    let bench = scratch.json("bench esses -d network.policy --laps 2");
    let then = stored(&scratch, "network.json");
    assert_eq!(bench["results"][0]["best_lap_s"], then["results"][0]["best_lap_s"]);
}
