//! `race`, `bench`, `line` and `track`, as a user runs them.

use std::fs;
use std::process::Stdio;

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin;
use predicates::str::contains;
use serde_json::Value;
use tempfile::TempDir;

/// An empty folder to run in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(cargo_bin!("chicane"));
        command.current_dir(self.0.path()).env_remove("CHICANE_TRACKS").args(line.split(' '));
        command
    }

    fn run(&self, line: &str) -> Assert {
        assert_cmd::Command::from_std(self.command(line)).assert()
    }

    fn stdout(&self, line: &str) -> String {
        String::from_utf8(self.run(line).success().get_output().stdout.clone()).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(line)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

const KIDNEY: &str = include_str!("../../tracks/kidney.trk");

#[test]
fn a_race_needs_no_arguments_and_prints_its_seed() {
    Folder::new()
        .run("race")
        .success()
        .stdout(contains("seed"))
        .stdout(contains("k1999"))
        .stdout(contains("novice"));
}

#[test]
fn race_json_has_the_public_fields() {
    let race =
        Folder::new().json("race KIDNEY -d k1999 -d k1999 --miles 1 --grid entry --seed 3 --json");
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
    let race = Folder::new().json("race highlands -d k1999 --fuel 1 --json");
    let car = &race["cars"][0];
    assert_eq!([&car["status"], &car["reason"]], ["retired", "out of fuel"]);
    assert!(car["best_lap_s"].is_null());
}

#[test]
fn the_seed_decides_the_bytes_and_threads_do_not() {
    let folder = Folder::new();
    let race = |flags| {
        folder.stdout(&format!("race hook -d k1999 -d novice -d champion --laps 2 --json {flags}"))
    };
    assert_eq!(race("--seed 5 --threads 1"), race("--seed 5 --threads 2"));
    assert_ne!(race("--seed 5").replace("\"seed\": 5", "\"seed\": 6"), race("--seed 6"));

    let bench = |threads| {
        let mut results =
            folder.json(&format!("bench hook kidney --noise --json --threads {threads}"));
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
    let folder = Folder::new();
    let race = folder.json("race hook -d novice -d k1999 --laps 1 --telemetry t.csv --json");
    let telemetry = folder.read("t.csv");
    assert!(telemetry.starts_with("tick,time_s,entry,driver,"));
    assert_eq!(telemetry.lines().count() as u64, 1 + 2 * race["ticks"].as_u64().unwrap());
    folder
        .run("race hook --telemetry missing/t.csv")
        .code(1)
        .stderr(contains("cannot write missing/t.csv"));
}

#[test]
fn slips_get_a_suggestion_and_limits_are_usage_errors() {
    let folder = Folder::new();
    folder.run("race kidny").code(1).stderr(contains("did you mean 'kidney'?"));
    folder.run("race hook -d k199").code(1).stderr(contains("did you mean 'k1999'?"));
    for flags in [
        "--laps 0",
        "--laps 100001",
        "--miles 1e30",
        "--miles NaN",
        "--fuel 151",
        "--surface 3",
        "--laps 2 --miles 2",
    ] {
        folder.run(&format!("race hook {flags}")).code(2);
    }
    folder
        .run(&format!("race heath{}", " -d novice".repeat(65)))
        .code(2)
        .stderr(contains("1 to 64 cars"));
}

#[test]
fn one_bad_track_does_not_lose_the_others() {
    let folder = Folder::new();
    folder.write("bad.trk", &KIDNEY.replace("70 ", "-70 "));
    folder.write("=good.TRK", KIDNEY);
    folder
        .run("bench . -d novice --csv")
        .code(1)
        .stdout(contains("track,driver,laps,best_lap_s,best_mph,damage,plan_s"))
        .stdout(contains("\n'=good.TRK,novice,5,"))
        .stderr(contains("bad.trk: line 3: the width"));
    folder.run("track check . --json").code(1).stdout(contains("\"track\": \"=good.TRK\""));
}

#[test]
fn a_generated_track_checks_and_is_found_in_a_folder() {
    let folder = Folder::new();
    fs::create_dir(folder.0.path().join("mine")).unwrap();
    folder.run("track generate --seed 9 -o mine/nine.trk").success();
    assert_eq!(folder.stdout("track generate --seed 9"), folder.read("mine/nine.trk"));
    let report = &folder.json("track check NINE --tracks mine --json")["tracks"][0];
    assert!(
        report["gap_ft"].as_f64().unwrap() < 0.01 && report["warnings"] == Value::Array(vec![])
    );
    let listed = folder.command("track list").env("CHICANE_TRACKS", "mine").output().unwrap();
    assert!(String::from_utf8(listed.stdout).unwrap().contains("nine.trk"));
}

#[test]
fn warnings_fail_only_a_strict_check() {
    let folder = Folder::new();
    folder.run("track check hook").success().stdout(contains("warning: does not close"));
    folder.run("track check hook --strict").code(1);
}

#[test]
fn line_writes_its_points_in_order() {
    let folder = Folder::new();
    folder
        .run("line hook --csv line.csv")
        .success()
        .stdout(contains("k1999 on hook.trk: a lap in"));
    let csv = folder.read("line.csv");
    let distances: Vec<f64> =
        csv.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect();
    assert!(distances.len() > 100 && distances.is_sorted());
    folder.run("line hook -d novice").code(1).stderr(contains("novice plans no line"));
}

#[test]
fn completions_name_the_commands() {
    Folder::new().run("completions bash").success().stdout(contains("bench"));
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (folder, (reader, writer)) = (Folder::new(), std::io::pipe().unwrap());
    drop(reader);
    let output =
        folder.command("track list").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
