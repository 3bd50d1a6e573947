//! Outputs that are pipes, devices and the shell's redirections.

use super::RACE;
use crate::scratch::{PROGRAM, Scratch, assert_has, end};

/// Runs a script, in which `$0` is the program, and gives its stdout and stderr.
fn shell(scratch: &Scratch, script: &str) -> (String, String) {
    end(scratch.start("sh", &["-c", script, PROGRAM]), 0)
}

#[test]
fn a_stream_is_appended_to_and_the_table_makes_way() {
    let scratch = Scratch::new();
    let table = scratch.run(&format!("{RACE} --telemetry t.csv --record race"));
    let telemetry = scratch.read("t.csv");
    let race = format!("\"$0\" {RACE} --telemetry");

    let (printed, messages) = shell(&scratch, &format!("{race} /dev/stdout"));
    assert!(printed == telemetry && messages.ends_with(&table), "{messages}");
    shell(&scratch, &format!("(echo first; {race} /dev/stdout; echo last) > log"));
    assert!(shell(&scratch, &format!("{race} /dev/stdout >> log")).1.ends_with(&table));
    assert_eq!(shell(&scratch, &format!("{race} /dev/fd/3 3>> log")).0, table);
    assert!(scratch.read("log") == format!("first\n{telemetry}last\n{telemetry}{telemetry}"));

    shell(&scratch, &format!("echo first > log; \"$0\" {RACE} --record /dev/stdout >> log"));
    assert!(scratch.bytes("log") == [b"first\n".to_vec(), scratch.bytes("race")].concat());
    let piped = shell(&scratch, &format!("mkfifo pipe; {race} pipe > /dev/null & cat pipe"));
    assert!(piped.0 == telemetry);
}

#[test]
fn stdout_takes_one_output_and_the_null_device_any() {
    let scratch = Scratch::new();
    scratch.refuses(&format!("{RACE} --telemetry /dev/stdout --json"), 2, &["--json"]);
    scratch.refuses("line oval --csv /dev/stdout --png /dev/fd/1", 2, &["another output"]);
    scratch.refuses(&format!("{RACE} --records /dev/stdout"), 2, &["read back"]);
    let discarded = format!("{RACE} --telemetry /dev/null --record /dev/null");
    assert_has(&scratch.run(&discarded), &["novice"]);
    assert!(!shell(&scratch, &format!("\"$0\" {discarded} > /dev/null")).1.contains("novice"));
}

#[test]
fn files_are_saved_though_nobody_reads_the_result() {
    let scratch = Scratch::new();
    for (line, file) in [
        (&*format!("{RACE} --json --record race --records h.json"), "h.json"),
        ("replay race --verify --size 64x64 --png a.png", "a.png"),
        ("season oval -d novice --laps 1 --json --records s.json", "s.json"),
        ("classic 1 1 oval -nd --records c.json", "c.json"),
    ] {
        let (mut command, (reader, writer)) = (scratch.command(line), std::io::pipe().unwrap());
        drop(reader);
        command.stdout(writer);
        end(command, 0);
        assert!(!scratch.bytes(file).is_empty());
    }
}
