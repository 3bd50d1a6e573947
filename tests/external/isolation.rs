//! A bad driver harms only itself.

use std::time::{Duration, UNIX_EPOCH};
use std::{fs, thread};

use chicane::driver::{Driver, Failure, Novice};
use chicane::meeting::{Outcome, Session};
use chicane::sim::{Controls, Settings, Situation};

use crate::external::{driver, kidney, logs, mock};
use crate::scratch::{PROGRAM, Scratch, assert_has, succeed};

/// Why `driver` retired from a race that novice went on to finish.
pub fn reason(scratch: &Scratch, driver: &str, flags: &[&str]) -> String {
    let race = ["race", "kidney", "--laps", "1", "--seed", "1", "-d", driver, "-d", "novice"];
    let result = scratch.json(&[&race, flags].concat());
    let [winner, loser] = [&result["cars"][0], &result["cars"][1]];
    assert!(winner["driver"] == "novice" && winner["status"] == "finished", "{result}");
    assert_eq!(loser["status"], "retired");
    loser["reason"].as_str().unwrap().to_owned()
}

#[test]
fn each_failure_retires_the_car_with_its_reason() {
    let scratch = Scratch::empty();
    thread::scope(|scope| {
        for line in include_str!("reasons.txt").lines() {
            let (scratch, (habit, expected)) = (&scratch, line.split_once(": ").unwrap());
            scope.spawn(move || assert_eq!(reason(scratch, &mock(habit), &[]), expected));
        }
    });
}

#[test]
fn a_failure_has_a_kind_and_a_tick_and_keeps_the_drivers_words_apart() {
    let scratch = Scratch::empty();
    for (habit, kind, tick, words) in [
        ("crash", "crashed", Some(3), None),
        ("exit", "exited", Some(3), Some("no such file: lines.dat")),
        ("misspelt", "bad_reply", Some(3), Some(r#"{"tick": 3, "alpha": 0, "vc_fps": 20}"#)),
        ("future", "bad_reply", None, None),
        ("hang", "timed_out", Some(3), None),
    ] {
        let result = scratch.json(&["race", "kidney", "--tick-timeout", "0.7", "-d", &mock(habit)]);
        let (failure, reason) = (&result["cars"][0]["failure"], &result["cars"][0]["reason"]);
        let parts = (failure["kind"].as_str(), failure["tick"].as_u64(), failure["words"].as_str());
        assert_eq!(parts, (Some(kind), tick, words));
        let summary = failure["summary"].as_str().unwrap();
        assert!(reason.as_str().unwrap().starts_with(summary), "{result}");
        assert!(!summary.contains("lines.dat") && !summary.contains("alpha"), "{summary}");
    }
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
        let reason = reason(&Scratch::empty(), &mock(habit), &[flag, "0.7"]);
        assert!(reason.contains(expected) && reason.ends_with("in 0.7 s"), "{habit}: {reason}");
    }
}

#[test]
fn messages_go_to_a_log_that_is_named_and_has_a_limit() {
    let scratch = Scratch::empty();
    assert_has(&scratch.notes(&["bench", "kidney", "-d", &mock("exit")]), &["cache/logs/mock"]);
    assert_eq!(logs(&scratch), "== kidney.trk, entry 0 ==\nno such file: lines.dat\n");

    let scratch = Scratch::empty();
    let mut drivers = [driver(&scratch, &mock("chatty"))];
    let mut session = Session::new(kidney(), Settings::race(1, 1), &mut drivers).unwrap();
    session.run_for(5);
    assert!(session.sim().cars()[0].is_running());
    drop(drivers);
    let log = logs(&scratch);
    assert!(log.len() < 17 << 20 && log.ends_with("the rest is dropped ==\n"));
}

#[test]
fn only_old_logs_are_removed_from_the_cache() {
    let scratch = Scratch::empty();
    let write_old = |name: &str, text: &str, age: u64| {
        let name = format!("cache/logs/{name}");
        scratch.write(&name, text);
        let file = fs::File::options().write(true).open(scratch.path(&name)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(1000 - age)).unwrap();
    };
    (0..52).for_each(|age| write_old(&format!("ant-{age}.log"), "== a.trk, entry 0 ==\n", age));
    write_old("server-1.log", "mine", 99);
    scratch.run(&["bench", "kidney", "-d", &mock("exit")]);
    let exists = |name| scratch.path("cache/logs").join(name).exists();
    assert!(exists("server-1.log") && exists("ant-49.log") && !exists("ant-50.log"));
}

#[test]
fn a_log_is_never_an_existing_file() {
    let scratch = Scratch::empty();
    let script =
        r#"echo mine > mock_exit_family-$$.log; exec "$0" bench kidney --driver-logs . -d "$1""#;
    succeed(scratch.start("sh", &["-c", script, PROGRAM, &mock("exit")]));
    let files: Vec<_> = scratch.files("").into_values().collect();
    assert!(files.len() == 2 && files.contains(&b"mine\n".to_vec()), "{files:?}");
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
