//! What only Windows has: job objects, drives and backslashes, and files that cannot be replaced
//! while they are open.

#![cfg(windows)]

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::scratch::{PROGRAM, Scratch, assert_has, end, succeed};

const MOCK: &str = include_str!("mock.py");
const TEMPLATE_RACE: &str = "race oval --laps 1 --seed 1 -d";

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(20));
        condition()
    })
}

/// The result of one driver's lap, without its name.
fn lap(scratch: &Scratch, driver: &str, flags: &[&str]) -> Value {
    let words =
        Vec::from_iter(TEMPLATE_RACE.split(' ').chain([driver]).chain(flags.iter().copied()));
    let mut car = scratch.json(&words)["cars"][0].take();
    car["driver"].take();
    car
}

#[test]
#[ignore = "needs python3"]
fn a_driver_that_fails_retires_with_the_reason() {
    let scratch = Scratch::new();
    scratch.write("mock.py", MOCK);
    for (habit, reason) in [
        ("exit", "exited with status 3 after saying"),
        ("crash", "crashed (access violation)"),
        ("garbage", "hello"),
        ("hang", "answered"),
    ] {
        let flags = ["--tick-timeout=3", "--start-timeout=60"];
        let car = lap(&scratch, &format!("exec:python mock.py {habit}"), &flags);
        assert_has(car["reason"].as_str().unwrap(), &["on tick 3", reason]);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_drivers_children_end_with_its_race_or_with_chicane() {
    for habit in ["family", "family-hang"] {
        let scratch = Scratch::new();
        scratch.write("mock.py", MOCK);
        let is_held =
            || File::options().read(true).share_mode(0).open(scratch.path("held")).is_err();
        let line = format!("{TEMPLATE_RACE} 'exec:python mock.py {habit}' --tick-timeout 600");
        let mut race = scratch.command(&line).stdout(Stdio::null()).spawn().unwrap();
        assert!(eventually(|| scratch.path("ready").exists()));
        if habit == "family-hang" {
            assert!(is_held());
            race.kill().unwrap();
        }
        race.wait().unwrap();
        assert!(eventually(|| !is_held()), "{habit}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_driver_is_found_by_drive_and_backslash() {
    let scratch = Scratch::new();
    scratch.run(&["driver", "new", r"my bots\ant"]);
    scratch.write("my bots/ant.toml", r#"driver = 'exec:python ".\ant.py"'"#);
    scratch.write("team/src/ant.py", scratch.read("my bots/ant.py"));
    scratch.write("team/entry.toml", r"driver = 'exec:python src\ant.py'");
    let whole = scratch.path(r"my bots\ant.py").display().to_string();
    let expected = lap(&scratch, "my bots/ant.py", &[]);
    assert_eq!(expected["status"], "finished");
    let [named, command] = [format!("Ant={whole}"), format!("exec:python \"{whole}\"")];
    for driver in [r"MY BOTS\ANT.PY", &whole, &named, &command, r"my bots\ant.toml", r".\team\"] {
        assert_eq!(lap(&scratch, driver, &[]), expected, "{driver}");
    }
    // A run that keeps data has a private copy of the bundle.
    assert_eq!(lap(&scratch, "team", &["--driver-data", r"kept\data"]), expected);
}

#[test]
#[ignore = "needs python3"]
fn a_tuned_command_and_a_league_keep_their_backslashes() {
    let scratch = Scratch::new();
    scratch.run(&["driver", "new", r"in\ant"]);
    scratch.write("out/keep", "");
    let tune = r"tune 'exec:python in\ant.py' oval --solo --laps 1 --races 4 --pairs 9 --seed 1";
    scratch.run(&format!(r"{tune} --param bravery=0.5..0.6 -o 'out\ant.toml'"));
    assert_has(&scratch.read("out/ant.toml"), &["python ../in/ant.py"]);
    assert_eq!(lap(&scratch, r"out\ant.toml", &[])["status"], "finished");

    let league = r"league 'site\2027' oval --entries '.\in' -d novice --laps 1 --races 2";
    assert_has(&end(scratch.start(PROGRAM, league), 1).1, &["--trust"]);
    assert_has(&scratch.run(league), &["ant", "novice"]);
    for (path, bytes) in scratch.files("site") {
        assert!(!String::from_utf8_lossy(&bytes).contains("$folder"), "{}", path.display());
    }
}

#[test]
fn files_are_found_by_drive_and_backslash_in_any_case() {
    let scratch = Scratch::new();
    scratch.write("tracks/far/Ring.trk", scratch.read("oval.trk"));
    let whole = |name| scratch.path(name).display().to_string();
    let (track, replay) = (whole(r"tracks\far\ring.TRK"), whole(r"tracks\a.replay"));
    assert_eq!(&track[1..3], r":\");
    scratch.run(&["race", &track, "-d", "novice", "--laps=1", "--record", &replay]);
    assert_has(&scratch.run(&["replay", r"TRACKS\A.REPLAY", "--verify"]), &["genuine"]);

    let mut race = scratch.command("race ring -d novice --laps 1");
    race.env("CHICANE_TRACKS", format!("{};{}", whole("tracks"), whole(r"tracks\far")));
    assert_has(&succeed(race), &["Ring.trk"]);
    let onto_input = ["race", &track, "--telemetry", "tracks/far/RING.trk", "--force"];
    assert!(!scratch.command(&onto_input).output().unwrap().status.success());
    assert_eq!(scratch.read("tracks/far/Ring.trk"), scratch.read("oval.trk"));
    assert!(!chicane::files::resolve(track.as_ref()).to_str().unwrap().starts_with(r"\\?"));
}

#[test]
fn a_file_is_replaced_once_its_reader_lets_go() {
    const SHARE_READ: u32 = 1;
    let scratch = Scratch::empty();
    scratch.write("standings.csv", "old");
    let path = scratch.path("standings.csv");
    let reader = File::options().read(true).share_mode(SHARE_READ).open(&path).unwrap();
    thread::scope(|scope| {
        let writer = scope.spawn(|| chicane::files::write_atomically(&path, b"new"));
        thread::sleep(Duration::from_millis(200));
        assert_eq!(scratch.read("standings.csv"), "old");
        drop(reader);
        writer.join().unwrap().unwrap();
    });
    assert_eq!(scratch.read("standings.csv"), "new");
}
