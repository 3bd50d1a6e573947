//! Commands that are interrupted as they write.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::RACE;
use crate::scratch::{PROGRAM, Scratch, in_repository};

const LONG_RACE: &str = "race oval -d novice --laps 100000 --telemetry t.csv";

/// Starts a command, and waits until it has written something to a temporary file.
fn writing(scratch: &Scratch, mut command: Command) -> Child {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_for_more_than(0, scratch, &mut child);
    child
}

fn wait_for_more_than(bytes: u64, scratch: &Scratch, child: &mut Child) {
    while partial_bytes(scratch).is_none_or(|written| written <= bytes) {
        assert!(child.try_wait().unwrap().is_none(), "it has ended");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn partial_bytes(scratch: &Scratch) -> Option<u64> {
    let mut entries = std::fs::read_dir(scratch.path(".")).unwrap().flatten();
    let partial =
        entries.find(|entry| entry.path().extension().is_some_and(|end| end == "partial"));
    Some(partial?.metadata().ok()?.len())
}

fn send(signal: i32, child: &Child) {
    // SAFETY: the child has not been waited for, so its id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

fn interrupt(mut child: Child) {
    send(libc::SIGINT, &child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn ctrl_c_keeps_an_old_file_or_else_the_part_that_was_written() {
    let scratch = Scratch::new();
    let policy = in_repository("tests/released/654e5be/swimmer.policy");
    scratch.write("swimmer", std::fs::read(policy).unwrap());
    scratch.run("race oval -d novice --laps 40 --record race");
    for (line, file) in [
        (LONG_RACE, "t.csv"),
        ("replay race --to 1000 --gif a.gif", "a.gif"),
        ("eval swimmer --gif b.gif", "b.gif"),
    ] {
        interrupt(writing(&scratch, scratch.command(line)));
        let old = [scratch.bytes(file), b"old".to_vec()].concat();
        assert!(old.len() > 100);
        scratch.write(file, &old);
        interrupt(writing(&scratch, scratch.command(line)));
        assert!(scratch.bytes(file) == old && partial_bytes(&scratch).is_none(), "{line}");
    }
}

#[test]
fn ctrl_c_during_planning_gives_no_result() {
    let scratch = Scratch::new();
    let pi = std::f64::consts::PI;
    let long =
        crate::racing::races::custom(80.0, &[(0.0, 1e6), (200.0, pi), (0.0, 1e6), (200.0, pi)]);
    scratch.write("long.trk", chicane::track::trk::write(long.layout()));
    let mut command = scratch.command("race long -d k1999-tuned --json --telemetry t.csv");
    let mut race = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while partial_bytes(&scratch).is_none() {
        assert!(race.try_wait().unwrap().is_none(), "it has ended");
        std::thread::sleep(Duration::from_millis(2));
    }
    send(libc::SIGINT, &race);
    let output = race.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(130), 0));
    assert!(!scratch.path("t.csv").exists() && partial_bytes(&scratch).is_none());
}

#[test]
fn what_a_killed_run_left_goes_with_the_next() {
    let scratch = Scratch::new();
    let mut race = writing(&scratch, scratch.command(LONG_RACE));
    race.kill().unwrap();
    race.wait().unwrap();
    assert!(partial_bytes(&scratch).is_some());
    scratch.run(&format!("{RACE} --record race"));
    assert_eq!(partial_bytes(&scratch), None);
}

#[test]
fn a_hang_up_stops_a_run_unless_it_is_ignored() {
    let scratch = Scratch::new();
    let under = |option: &str| {
        let mut command =
            scratch.start("sh", &["-c", &format!("{option} exec \"$0\" {LONG_RACE}")]);
        command.arg(PROGRAM);
        writing(&scratch, command)
    };
    let mut race = under("trap '' HUP;");
    send(libc::SIGHUP, &race);
    wait_for_more_than(partial_bytes(&scratch).unwrap() + 5_000_000, &scratch, &mut race);
    interrupt(race);

    let mut race = under("");
    send(libc::SIGHUP, &race);
    assert_eq!(race.wait().unwrap().code(), Some(130));
}
