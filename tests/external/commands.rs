//! `driver list`, `new` and `check`, and drivers that cannot be entered.

use std::fs;

use predicates::str::contains;

use crate::external::{Desk, mock};

#[test]
fn the_list_has_every_built_in_driver() {
    let list = Desk::new().run(&["driver", "list"]).success().stdout(contains("exec:COMMAND"));
    let list = String::from_utf8_lossy(&list.get_output().stdout);
    assert!(chicane::driver::BUILT_IN.iter().all(|driver| list.contains(driver.summary)));
}

#[test]
fn new_overwrites_nothing() {
    let desk = Desk::new();
    desk.write("ant.cpp", "mine");
    desk.run(&["driver", "new", "ant.cpp"]).code(1).stderr(contains("ant.cpp already exists"));
    assert_eq!(fs::read(desk.path("ant.cpp")).unwrap(), b"mine");
    desk.run(&["driver", "new", "bots/"]).code(2);
}

#[test]
fn a_driver_that_cannot_be_entered_is_an_error_before_the_race() {
    let desk = Desk::new();
    desk.write("ant.py", "");
    desk.write("bee.cpp", "");
    for (driver, message) in [
        ("exec:", "give a command"),
        ("exec:no-such-program", "no program 'no-such-program'"),
        ("exec:ant.py", "put its interpreter first"),
        ("exec:sh 'open", "missing closing quote"),
        ("ant.py", "exec:"),
        ("ant.cpp", "cannot read ant.cpp"),
        ("bee.cpp", "apt install g++"),
    ] {
        let mut race = desk.command(&["race", "-d", driver]);
        let race = assert_cmd::assert::OutputAssertExt::assert(race.env("CXX", "no-such-compiler"));
        race.code(1).stdout("").stderr(contains(message));
    }
    desk.run(&["race", "--tick-timeout", "0"]).code(2);
}

#[test]
fn check_passes_a_good_driver() {
    let report = Desk::new().json(&["driver", "check", "novice"]);
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 9);
    assert!(findings.iter().all(|finding| finding["verdict"] == "ok"), "{report:#}");
}

#[test]
fn check_fails_a_broken_protocol() {
    for (habit, line) in [("future", "starts  FAILED"), ("nan", "answers in time  FAILED")] {
        Desk::new().run(&["driver", "check", &mock(habit)]).code(1).stdout(contains(line));
    }
}
