//! A bad driver harms only itself.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use chicane::driver::{Driver, Failure, Novice};
use chicane::meeting::{Outcome, Session};
use chicane::sim::{Controls, Settings, Situation};
use predicates::str::contains;

use crate::external::{Desk, kidney, mock};

/// Why `driver` retired from a race that novice went on to finish.
fn reason(desk: &Desk, driver: &str, flags: &[&str]) -> String {
    let race = ["race", "kidney", "--laps", "1", "--seed", "1", "-d", driver, "-d", "novice"];
    let result = desk.json(&[&race, flags].concat());
    let [winner, loser] = [&result["cars"][0], &result["cars"][1]];
    assert!(winner["driver"] == "novice" && winner["status"] == "finished", "{result}");
    assert_eq!(loser["status"], "retired");
    loser["reason"].as_str().unwrap().to_owned()
}

#[test]
fn each_failure_retires_the_car_with_its_reason() {
    let desk = Desk::new();
    let habits = "crash exit close garbage nan null misspelt early future endless-line \
                  endless-replies endless-blanks";
    let line = |habit| format!("{habit}: {}\n", reason(&desk, &mock(habit), &[]));
    insta::assert_snapshot!(habits.split(' ').map(line).collect::<String>());
}

#[test]
fn each_time_limit_ends_its_own_hang() {
    for (habit, flag, expected) in [
        ("slow-start", "--start-timeout", "at start-up, the driver timed out"),
        ("slow-plan", "--plan-timeout", "on tick 0, the driver timed out"),
        ("hang", "--tick-timeout", "on tick 3, the driver timed out"),
        ("endless-messages", "--tick-timeout", "on tick 3, the driver timed out"),
        ("deaf", "--tick-timeout", "had not read its input"),
    ] {
        let reason = reason(&Desk::new(), &mock(habit), &[flag, "0.7"]);
        assert!(reason.contains(expected) && reason.ends_with("in 0.7 s"), "{habit}: {reason}");
    }
}

#[test]
fn messages_go_to_a_log_that_is_named_and_has_a_limit() {
    let desk = Desk::new();
    desk.run(&["bench", "kidney", "-d", &mock("exit")])
        .success()
        .stderr(contains("cache/logs/mock"));
    assert_eq!(desk.logs(), "== kidney.trk, entry 0 ==\nno such file: lines.dat\n");

    let desk = Desk::new();
    let mut drivers = [desk.driver(&mock("chatty"))];
    let mut session = Session::new(kidney(), Settings::race(1, 1), &mut drivers).unwrap();
    session.run_for(5);
    assert!(session.sim().cars()[0].is_running());
    drop(drivers);
    let log = desk.logs();
    assert!(log.len() < 17 << 20 && log.ends_with("the rest is dropped ==\n"));
}

#[test]
fn a_panic_retires_a_built_in_driver() {
    struct Nervous;
    impl Driver for Nervous {
        fn drive(&mut self, _: &Situation) -> Result<Controls, Failure> {
            panic!("too fast")
        }
    }
    let mut drivers: [Box<dyn Driver>; 2] = [Box::new(Nervous), Box::new(Novice::default())];
    let mut session = Session::new(kidney(), Settings::race(2, 1), &mut drivers).unwrap();
    session.run();
    let cars = session.result(&["nervous", "novice"], 0).cars;
    assert_eq!(cars[0].status, Outcome::Finished);
    assert_eq!(cars[1].reason.as_deref(), Some("the driver panicked: too fast"));
}

/// The processes that the mock noted and that still exist.
fn survivors(desk: &Desk) -> usize {
    let family = fs::read_to_string(desk.path("family")).unwrap();
    assert_eq!(family.lines().count(), 3);
    family.lines().filter(|process| signal("0", process)).count()
}

fn signal(name: &str, process: &str) -> bool {
    let script = ["-c", "kill -s $0 $1", name, process];
    Command::new("sh").args(script).stderr(Stdio::null()).status().unwrap().success()
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        condition()
    })
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_outlives_a_driver_that_exits() {
    let desk = Desk::new();
    assert_eq!(reason(&desk, &mock("family"), &[]), "on tick 3, the driver exited with status 0");
    assert_eq!(survivors(&desk), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_outlives_a_race_that_is_interrupted_or_killed() {
    for (name, status) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let desk = Desk::new();
        let mut race = desk.command(&["race", "-d", &mock("family-hang"), "--tick-timeout", "900"]);
        let mut race = race.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        assert!(eventually(|| desk.path("family").exists()));
        assert_eq!(survivors(&desk), 3);
        assert!(signal(name, &race.id().to_string()));
        assert_eq!(race.wait().unwrap().code(), status);
        // Only a program that is killed outright cannot wait for its drivers' end.
        assert!(survivors(&desk) == 0 || (name == "KILL" && eventually(|| survivors(&desk) == 0)));
    }
}
