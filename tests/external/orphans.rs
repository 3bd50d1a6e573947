//! Nothing that a driver starts outlives it. Only Linux can follow what leaves the process group.

use std::fs;
use std::process::{Command, Stdio};

use crate::external::isolation::reason;
use crate::external::{eventually, mock};
use crate::scratch::Scratch;

/// The processes that the mock noted and that still exist.
fn survivors(scratch: &Scratch) -> usize {
    let family = fs::read_to_string(scratch.path("family")).unwrap();
    assert_eq!(family.lines().count(), 3);
    family.lines().filter(|process| signal("0", process)).count()
}

fn signal(name: &str, process: &str) -> bool {
    let script = ["-c", "kill -s $0 $1", name, process];
    Command::new("sh").args(script).stderr(Stdio::null()).status().unwrap().success()
}

#[test]
fn nothing_outlives_a_driver_that_exits() {
    let scratch = Scratch::empty();
    assert_eq!(
        reason(&scratch, &mock("family"), &[]),
        "on tick 3, the driver exited with status 0"
    );
    assert_eq!(survivors(&scratch), 0);
}

#[test]
fn nothing_outlives_a_race_that_is_interrupted_or_killed() {
    for (name, status) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let scratch = Scratch::empty();
        let mut race =
            scratch.command(&["race", "-d", &mock("family-hang"), "--tick-timeout", "900"]);
        let mut race = race.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        assert!(eventually(|| scratch.path("family").exists()));
        assert_eq!(survivors(&scratch), 3);
        assert!(signal(name, &race.id().to_string()));
        assert_eq!(race.wait().unwrap().code(), status);
        // Only a program that is killed outright cannot wait for its drivers' end.
        assert!(
            survivors(&scratch) == 0 || (name == "KILL" && eventually(|| survivors(&scratch) == 0))
        );
    }
}
