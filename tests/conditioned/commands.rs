//! `train` and `eval`, as a user runs them.

use std::fs;

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use predicates::str::contains;
use serde_json::Value;
use tempfile::TempDir;

/// A scratch folder to run commands in.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With `sample`, an underwater policy in the first version of the file format.
    fn with_sample() -> Self {
        let desk = Self::new();
        desk.write("sample", include_bytes!("underwater-format-1.policy"));
        desk
    }

    fn run(&self, line: &str) -> Assert {
        cargo_bin_cmd!("chicane").current_dir(&self.0).args(line.split(' ')).assert()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_slice(&self.run(line).success().get_output().stdout).unwrap()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }
}

#[test]
fn a_stored_file_opens_scores_and_resumes() {
    let desk = Desk::with_sample();
    let figures = desk.json("eval sample --json");
    assert_eq!(figures["task"], "underwater");
    assert_eq!(format!("{:.3}", figures["teacher_score"].as_f64().unwrap()), "-9.537");
    let curve = figures["curve"].as_array().unwrap();
    let kept = curve.iter().find(|point| point["trials"] == figures["kept_after_trials"]);
    assert_eq!(figures["score"], kept.unwrap()["score"]);
    desk.run("eval sample").success().stdout(contains("teacher_score"));
    desk.run("train underwater -o sample --resume --trials 21").stdout(contains("of 21 trials"));
}

#[test]
fn a_resumed_run_ends_with_the_bytes_of_an_unbroken_one() {
    for task in ["pitch", "underwater --critic td", "turbine --conditioning supervised"] {
        let desk = Desk::new();
        let start = format!("train {task} --duration 10 --seed 3 --assess-every 4");
        desk.run(&format!("{start} -o whole --trials 6")).success();
        desk.run(&format!("{start} -o parts --trials 3 --threads 1")).success();
        desk.run(&format!("{start} -o parts --trials 6 --resume")).success();
        assert!(desk.read("whole") == desk.read("parts"), "{task}");
    }
}

#[test]
fn the_turbines_finest_grid_stores_only_the_cells_that_it_meets() {
    let desk = Desk::new();
    desk.run("train turbine -o f --preset paper --centres 80 --conditioning direct --trials 2")
        .success();
    assert!((500..20_000).contains(&desk.json("eval f --json")["cells"].as_u64().unwrap()));
}

#[test]
fn a_users_profile_replaces_the_standard_one_in_eval_and_in_train() {
    let desk = Desk::with_sample();
    desk.write("rest.csv", "time,speed\n0,0\n");
    assert_eq!(desk.json("eval sample --json --profile rest.csv")["teacher_score"], 1.0);

    desk.run("train underwater -o f --profile rest.csv --duration 5 --trials 1").success();
    desk.write("rest.csv", "the trained file has its own copy");
    let figures = desk.json("eval f --json");
    assert_eq!(figures["teacher_score"], 1.0);
    assert_eq!(figures["setup"]["practice"], "scored");
}

#[test]
fn a_bad_profile_is_refused_by_name() {
    let desk = Desk::with_sample();
    desk.write("bad.csv", "0,1\n2,1\n1,1\n");
    desk.write("clock.csv", "1700000000,1\n1700000005,2\n");
    desk.run("eval sample --profile bad.csv").code(1).stderr(contains("bad.csv: line 3"));
    desk.run("train pitch -o f --profile bad.csv").code(1).stderr(contains("bad.csv: line 3"));
    desk.run("eval sample --profile clock.csv").code(1).stderr(contains("seconds from 0"));
}

#[test]
fn eval_writes_a_picture_and_the_steps() {
    let desk = Desk::with_sample();
    desk.run("eval sample --duration 3 --png p.png --csv steps.csv").success();
    assert!(desk.read("p.png").starts_with(b"\x89PNG"));
    let steps = String::from_utf8(desk.read("steps.csv")).unwrap();
    let lines: Vec<_> = steps.lines().collect();
    assert_eq!(
        lines[0],
        "time_s,set_point_m_per_s,speed_m_per_s,thrust_n,teacher_speed_m_per_s,teacher_thrust_n"
    );
    assert!(lines.len() == 101 && lines[1].starts_with("0.03,1.0,") && lines[1].ends_with(",30.0"));
}

#[test]
fn an_option_that_does_not_apply_is_bad_usage() {
    let desk = Desk::with_sample();
    desk.run("train pendulum -o pendulum --trials 0").success();
    for (line, complaint) in [
        ("train pendulum -o f --critic td", "--critic"),
        ("train pitch -o f --segments 3", "--segments"),
        ("train pitch -o f --centres 2", "--centres must be from 3"),
        ("train pitch -o f --noise NaN", "--noise must be from 0"),
        ("train pitch -o f --conditioning direct --lessons 5", "--lessons applies only"),
        ("train pitch -o f --lesson-noise 0.1", "--lesson-noise applies only"),
        ("train turbine -o f --practice constant", "only to pitch"),
        ("train turbine -o f --skip-jumps true", "does not apply to turbine"),
        ("train underwater -o sample --resume --centres 9", "cannot be resumed with 9"),
        ("eval pendulum --profile p.csv", "do not apply to pendulum"),
    ] {
        desk.run(line).code(2).stderr(contains(complaint));
    }
}
