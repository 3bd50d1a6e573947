//! `race`, `bench`, `line` and `track`, as a user runs them.

use std::fs;

use serde_json::Value;

use crate::scratch::{Scratch, assert_has, end, succeed};

const KIDNEY: &str = include_str!("../../tracks/kidney.trk");

#[test]
fn a_race_needs_no_arguments_and_prints_its_seed() {
    assert_has(&Scratch::empty().run("race"), &["seed", " ace ", "k1999", "novice"]);
}

#[test]
fn race_json_has_the_public_fields() {
    let race =
        Scratch::empty().json("race KIDNEY -d k1999 -d k1999 --miles 1 --grid entry --seed 3");
    assert_eq!((&race["track"], &race["seed"]), (&"kidney.trk".into(), &3.into()));
    assert!(race["length_ft"].is_f64() && race["ticks"].is_u64());
    let car = &race["cars"][1];
    assert_eq!(
        [&car["entry"], &car["start"], &car["place"], &car["laps"], &car["pit_stops"]],
        [1, 2, 2, 3, 0]
    );
    assert_eq!((&car["status"], &car["reason"]), (&"finished".into(), &Value::Null));
    let laps: Vec<f64> = serde_json::from_value(car["lap_times_s"].clone()).unwrap();
    assert_eq!((laps.len(), laps.into_iter().reduce(f64::min)), (3, car["best_lap_s"].as_f64()));
    assert!(car["best_mph"].is_f64() && car["fuel_lb"].is_f64() && car["damage"].is_u64());
}

#[test]
fn a_retirement_is_a_result() {
    let race = Scratch::empty().json("race highlands -d k1999 --fuel 1");
    let car = &race["cars"][0];
    assert_eq!([&car["status"], &car["reason"]], ["retired", "out of fuel"]);
    assert!(car["best_lap_s"].is_null());
}

#[test]
fn the_seed_decides_the_bytes_and_threads_do_not() {
    let folder = Scratch::empty();
    let race = |flags| {
        folder.run(&format!("race hook -d k1999 -d novice -d champion --laps 2 --json {flags}"))
    };
    assert_eq!(race("--seed 5 --threads 1"), race("--seed 5 --threads 2"));
    assert_ne!(race("--seed 5").replace("\"seed\": 5", "\"seed\": 6"), race("--seed 6"));

    let bench = |threads| {
        let mut results = folder.json(&format!("bench hook kidney --noise --threads {threads}"));
        results["results"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|result| result["plan_s"] = Value::Null);
        results
    };
    assert_eq!(bench(1), bench(2));
}

#[test]
fn telemetry_has_a_row_for_each_car_and_tick() {
    let folder = Scratch::empty();
    let race = folder.json("race hook -d novice -d k1999 --laps 1 --telemetry t.csv");
    let telemetry = folder.read("t.csv");
    assert!(telemetry.starts_with("tick,time_s,entry,driver,"));
    assert_eq!(telemetry.lines().count() as u64, 1 + 2 * race["ticks"].as_u64().unwrap());
    folder.refuses("race hook --telemetry missing/t.csv", 1, &["cannot write missing/t.csv"]);
}

#[test]
fn slips_get_a_suggestion_and_limits_are_usage_errors() {
    let folder = Scratch::empty();
    folder.refuses("race kidny", 1, &["did you mean 'kidney'?"]);
    folder.refuses("race hook -d k199", 1, &["did you mean 'k1999'?"]);
    for flags in [
        "--laps 0",
        "--laps 100001",
        "--miles 1e30",
        "--miles NaN",
        "--fuel 151",
        "--surface 3",
        "--laps 2 --miles 2",
    ] {
        folder.ends(&format!("race hook {flags}"), 2);
    }
    folder.refuses(&format!("race heath{}", " -d novice".repeat(65)), 2, &["1 to 64 cars"]);
}

#[test]
fn one_bad_track_does_not_lose_the_others() {
    let folder = Scratch::empty();
    folder.write("bad.trk", KIDNEY.replace("70 ", "-70 "));
    folder.write("=good.TRK", KIDNEY);
    let (csv, message) = folder.ends("bench . -d novice --csv", 1);
    assert_has(
        &csv,
        &["track,driver,laps,best_lap_s,best_mph,damage,plan_s", "\n'=good.TRK,novice,5,"],
    );
    assert_has(&message, &["bad.trk: line 3: the width"]);
    assert_has(&folder.ends("track check . --json", 1).0, &["\"track\": \"=good.TRK\""]);
}

#[test]
fn a_generated_track_checks_and_is_found_in_a_folder() {
    let folder = Scratch::empty();
    fs::create_dir(folder.path("mine")).unwrap();
    assert_has(&folder.notes("track generate --seed 9 -o mine/nine.trk"), &["seed 9"]);
    assert_eq!(folder.run("track generate --seed 9"), folder.read("mine/nine.trk"));
    let report = &folder.json("track check NINE --tracks mine")["tracks"][0];
    assert!(
        report["gap_ft"].as_f64().unwrap() < 0.01 && report["warnings"] == Value::Array(vec![])
    );
    let mut list = folder.command("track list");
    list.env("CHICANE_TRACKS", "mine");
    assert_has(&succeed(list), &["nine.trk"]);
}

#[test]
fn warnings_fail_only_a_strict_check() {
    let folder = Scratch::empty();
    assert_has(&folder.run("track check hook"), &["warning: does not close"]);
    folder.ends("track check hook --strict", 1);
}

#[test]
fn line_writes_its_points_in_order() {
    let folder = Scratch::empty();
    assert_has(&folder.run("line hook --csv line.csv"), &["k1999 on hook.trk: a lap in"]);
    let csv = folder.read("line.csv");
    let distances: Vec<f64> =
        csv.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect();
    assert!(distances.len() > 100 && distances.is_sorted());
    folder.refuses("line hook -d novice", 1, &["novice plans no line"]);
}

#[test]
fn completions_name_the_commands() {
    assert_has(&Scratch::empty().run("completions bash"), &["bench"]);
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (folder, (reader, writer)) = (Scratch::empty(), std::io::pipe().unwrap());
    drop(reader);
    let mut list = folder.command("track list");
    list.stdout(writer);
    assert_eq!(end(list, 0).1, "");
}
