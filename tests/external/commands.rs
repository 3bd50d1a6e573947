//! `driver list`, `new` and `check`, and drivers that cannot be entered.

use std::fs;

use crate::external::mock;
use crate::scratch::{Scratch, assert_has, end};

#[test]
fn the_list_has_every_built_in_driver() {
    let list = Scratch::empty().run("driver list");
    assert_has(&list, &["exec:COMMAND"]);
    assert!(chicane::driver::BUILT_IN.iter().all(|driver| list.contains(driver.summary)));
}

#[test]
fn new_overwrites_nothing() {
    let scratch = Scratch::empty();
    scratch.write("ant.cpp", "mine");
    scratch.refuses("driver new ant.cpp", 1, &["ant.cpp already exists"]);
    assert_eq!(fs::read(scratch.path("ant.cpp")).unwrap(), b"mine");
    scratch.write("bee/src/main.rs", "mine");
    scratch.refuses("driver new bee --lang rust", 1, &["main.rs already exists"]);
    assert_eq!(scratch.files("bee").into_values().collect::<Vec<_>>(), [b"mine"]);
    scratch.ends("driver new bots/", 2);
}

#[test]
fn a_driver_that_cannot_be_entered_is_an_error_before_the_race() {
    let scratch = Scratch::empty();
    scratch.write("ant.py", "");
    scratch.write("bee.cpp", "");
    for (driver, message) in [
        ("exec:", "give a command"),
        ("exec:no-such-program", "no program 'no-such-program'"),
        ("exec:ant.py", "put its interpreter first"),
        ("exec:sh 'open", "missing closing quote"),
        ("cat.py", "cannot read cat.py"),
        ("ant.cpp", "cannot read ant.cpp"),
        ("bee.cpp", "apt install g++"),
    ] {
        let mut race = scratch.command(&["race", "-d", driver]);
        race.env("CXX", "no-such-compiler");
        let (stdout, stderr) = end(race, 1);
        assert_eq!(stdout, "");
        assert_has(&stderr, &[message]);
    }
    scratch.ends("race --tick-timeout 0", 2);
}

#[test]
fn check_passes_a_good_driver() {
    let report = Scratch::empty().json(&["driver", "check", "novice"]);
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 9);
    assert!(findings.iter().all(|finding| finding["verdict"] == "ok"), "{report:#}");
}

#[test]
fn check_fails_a_broken_protocol() {
    let place = "the car was in segment 0, ";
    for (habit, phrases) in [
        ("future", &["starts  FAILED"][..]),
        ("hang", &["answers in time  FAILED", "on tick 3", place]),
        ("garbage", &["keeps to the protocol  FAILED", "on tick 3", place]),
        ("nan", &["sends finite numbers  FAILED", "on tick 3", place]),
        ("null", &["sends finite numbers  FAILED", "on tick 3", place]),
    ] {
        let check = ["driver", "check", &mock(habit), "--tick-timeout", "0.7"];
        assert_has(&Scratch::empty().ends(&check, 1).0, phrases);
    }
}
