//! Training, scoring and racing from the command line.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

pub fn chicane(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chicane"));
    command.current_dir(folder).args(words.split(' '));
    command
}

pub fn json(command: &mut Command) -> Value {
    serde_json::from_slice(&command.arg("--json").assert().success().get_output().stdout).unwrap()
}

#[test]
fn a_trained_file_is_scored_drawn_and_raced() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| chicane(folder.path(), words);
    run("train racer --track kidney -o mine.policy --anneal 8000 --assess-every 2000")
        .assert()
        .success()
        .stderr(contains("mph").and(contains("excursions")));

    let score = json(&mut run("eval mine.policy --png path.png"))["score"].as_f64().unwrap();
    assert!(fs::read(folder.path().join("path.png")).unwrap().starts_with(b"\x89PNG"));
    let results = &json(&mut run("bench kidney -d mine.policy -d k1999"))["results"];
    assert_eq!(results[0]["driver"], "mine");
    assert_eq!(results[0]["best_mph"], score);
    assert!(score > 0.95 * results[1]["best_mph"].as_f64().unwrap(), "{results}");

    let race = |rest: &str| run(&format!("race -d mine.policy --laps 1 {rest}")).assert().success();
    race("kidney").stderr(contains("trained for").not());
    race("hook").stderr(contains("trained for kidney.trk only"));
    race("kidney --surface 2").stderr(contains("trained for surface 1, not 2"));
}

#[test]
fn resuming_and_threads_change_no_byte() {
    let folder = tempfile::tempdir().unwrap();
    let train = |rest: &str| chicane(folder.path(), &format!("train racer {rest}")).assert();
    train("--features ahead --generated 2 -o whole --trials 400 --threads 2").success();
    train("--features ahead --generated 2 -o parts --trials 200 --threads 1").success();
    train("-o parts --resume --trials 400").success();
    let [whole, parts] = ["whole", "parts"].map(|name| fs::read(folder.path().join(name)).unwrap());
    assert!(whole == parts);
    train("-o parts --resume --features line").code(2).stderr(contains("cannot be resumed"));
}

#[test]
fn the_thesis_preset_means_dac_and_the_cascade() {
    let folder = tempfile::tempdir().unwrap();
    chicane(folder.path(), "train racer --preset thesis --track kidney --trials 20 -o f")
        .assert()
        .success();
    let setup = &json(&mut chicane(folder.path(), "eval f"))["setup"];
    assert_eq!(setup["features"], "dac");
    assert_eq!(setup["settings"]["approximator"], "cascade");
    assert_eq!(setup["settings"]["hamiltonian"], "interval");
}

#[test]
fn what_cannot_be_trained_or_raced_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| chicane(folder.path(), words).assert();
    run("train racer --features plain -o f").code(2).stderr(contains("exactly one --track"));
    run("train racer --generated 0 -o f").code(2).stderr(contains("1 to 1000 tracks"));
    run("train racer --track kidny -o f").code(1).stderr(contains("kidney"));
    run("train pendulum --trials 1 -o swing.policy").success();
    run("race -d swing.policy").code(1).stderr(contains("trained on the task pendulum"));
}

#[test]
fn vector_instructions_do_not_change_a_lap() {
    let bench = || {
        chicane(
            Path::new(env!("CARGO_MANIFEST_DIR")),
            "bench hook esses -d neural -d drivers/td.policy",
        )
    };
    let runs = [json(&mut bench()), json(bench().env("CHICANE_NO_SIMD", "1"))];
    for row in 0..4 {
        let [with, without] =
            runs.each_ref().map(|run| run["results"][row]["best_lap_s"].as_f64().unwrap());
        assert!((with / without - 1.0).abs() < 0.001, "row {row}: {with} and {without}");
    }
}
