//! The drivers of `driver new`, and the tutorial that builds on one.

use std::path::Path;
use std::{env, fs};

use serde_json::Value;

use crate::scratch::{PROGRAM, Scratch, assert_has, in_repository, succeed};

const PYTHON: &str = "exec:python3 ant.py";

/// Writes a driver, runs the command that is printed, and puts the driver through its paces.
fn try_out(language: &str) {
    let scratch = Scratch::empty();
    let printed = scratch.run(&["driver", "new", "my bots/it's \"1\"", "--lang", language]);
    let programs = Path::new(PROGRAM).parent().unwrap();
    let mut shell = scratch.start("sh", &["-c", &format!("{} --laps 1 --json", printed.trim())]);
    shell.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
    shell.env("CARGO_NET_OFFLINE", "true").env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
    let race: Value = serde_json::from_str(&succeed(shell)).unwrap();
    assert!(race["cars"].as_array().unwrap().iter().all(|car| car["status"] == "finished"));

    let words = shell_words::split(&printed).unwrap();
    let driver = &words[words.len() - 3];
    let bench = scratch.json(&["bench", "-d", driver, "--laps", "1"]);
    for run in bench["results"].as_array().unwrap() {
        assert!(run["laps"] == 1 && run["damage"] == 0, "{run}");
    }
    assert_eq!(advice(&scratch, driver), [""; 0]);
}

/// The checks on which `driver check` has advice.
fn advice(scratch: &Scratch, driver: &str) -> Vec<String> {
    let report = scratch.json(&["driver", "check", driver]);
    let findings = report["findings"].as_array().unwrap().iter();
    let faulted = findings.filter(|finding| finding["verdict"] != "ok");
    faulted.map(|finding| finding["check"].as_str().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs python3"]
fn the_python_driver_laps_every_track() {
    try_out("python");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_cpp_driver_laps_every_track() {
    try_out("cpp");
}

#[test]
#[ignore = "builds serde_json from Cargo's cache"]
fn the_rust_driver_laps_every_track() {
    try_out("rust");
}

fn example() -> String {
    fs::read_to_string(in_repository("drivers/examples/driver.py")).unwrap()
}

#[test]
#[ignore = "needs python3"]
fn check_advises_a_careless_driver_without_failing_it() {
    let scratch = Scratch::empty();
    let careless = example()
        .replace("car[\"recovery\"] or", "car[\"recovery\"] and dict(alpha_rad=2, vc_fps=0) or")
        .replace(
            "if self.needs_fuel(car):",
            "if car['tick'] == 9:\n            reply['alpha_rad'] = 2\n        if False:",
        )
        .replace("BRAVERY = 0.6", "BRAVERY = 0.6 + __import__('random').random() / 100");
    scratch.write("ant.py", careless);
    let expected = [
        "answers in range",
        "gives the same laps twice",
        "recovers from the grass",
        "stops for fuel",
    ];
    assert_eq!(advice(&scratch, PYTHON), expected);
}

#[test]
#[ignore = "needs python3"]
fn the_tutorial_ends_in_a_win_from_behind() {
    let scratch = Scratch::empty();
    let winner = |driver: &str| {
        scratch.write("ant.py", driver);
        let race = "race kidney --laps 5 --grid entry --seed 1 -d novice -d".split(' ');
        scratch.json(&race.chain([PYTHON]).collect::<Vec<_>>())["cars"][0]["driver"].clone()
    };
    let tutorial = fs::read_to_string(in_repository("docs/write/protocol-tutorial.md")).unwrap();
    let mut driver = example();
    for block in tutorial.split("```diff\n").skip(1) {
        assert_eq!(winner(&driver), "novice");
        let side = |marker| {
            let lines = block.split("```").next().unwrap().lines();
            let kept = lines.filter_map(|line| line.strip_prefix([marker, ' ']));
            kept.collect::<Vec<_>>().join("\n")
        };
        assert!(driver.contains(&side('-')), "{}", side('-'));
        driver = driver.replace(&side('-'), &side('+'));
    }
    assert_eq!(winner(&driver), "ant");
}

#[test]
#[ignore = "needs python3"]
fn an_external_driver_works_wherever_a_built_in_one_does() {
    let scratch = Scratch::empty();
    scratch.write("ant.py", example());
    let season = ["season", "kidney", "-d", PYTHON, "-d", PYTHON, "--laps", "1", "--seed", "1"];
    let meeting = [&season[..], &["--races", "2", "--practice", "1", "--qualify"]].concat();
    let season = scratch.json(&meeting);
    assert!((0..2).all(|race| season["races"][race]["cars"][1]["status"] == "finished"));
    let compare = ["compare", PYTHON, "novice", "kidney", "--solo", "--laps", "1", "--seed", "1"];
    assert_eq!(scratch.json(&compare)["verdict"], "b");
    assert_has(
        &scratch.run(&["classic", "1", "1", "kidney", "-nd", "-ni", "-d", PYTHON]),
        &["ant"],
    );
}
