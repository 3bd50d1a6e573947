//! What counts as an input, as another output, and as another kind.

use std::io::Read;
use std::process::Stdio;

use super::RACE;
use crate::scratch::{Scratch, assert_has, in_repository};

/// Checks that a command is refused, and changes no file.
#[track_caller]
fn harms_nothing(scratch: &Scratch, line: &str, status: i32, phrase: &str) {
    let own_files = || {
        let mut files = scratch.files(".");
        files.retain(|path, _| !path.starts_with("cache"));
        files
    };
    let before = own_files();
    scratch.refuses(line, status, &[phrase]);
    assert!(own_files() == before, "{line}");
}

#[test]
fn a_track_is_spared_wherever_it_was_found() {
    let scratch = Scratch::new();
    scratch.write("mine/Far.trk", scratch.read("oval.trk"));
    scratch.write("mine/season", "far END");
    for line in [
        "line far --tracks mine --csv mine/../mine/Far.trk",
        "season mine -d novice --records mine/Far.trk",
        "season mine/season -d novice --records mine/Far.trk",
        "season mine/season -d novice --records mine/season",
        "train racer --track mine -o mine/Far.trk",
    ] {
        harms_nothing(&scratch, &format!("{line} --force"), 2, "itself");
    }
}

#[test]
fn a_drivers_files_are_spared() {
    let scratch = Scratch::new();
    scratch.write("ant.sh", "exit");
    for (file, sample) in [
        ("bee.cpp", "drivers/examples/driver.cpp"),
        ("cat.policy", "tests/released/654e5be/racer-line.policy"),
    ] {
        scratch.write(file, std::fs::read(in_repository(sample)).unwrap());
    }
    let mut drivers = vec![("cat.policy", "cat.policy")];
    if cfg!(unix) {
        drivers.push(("'exec:sh ant.sh'", "ant.sh"));
        drivers.extend(
            std::process::Command::new("g++").output().ok().map(|_| ("bee.cpp", "bee.cpp")),
        );
    } else {
        drivers.push(("'exec:cmd /c ant.sh'", "ant.sh"));
    }
    for (driver, file) in drivers {
        let line = format!("race oval -d {driver} --telemetry {file} --force");
        harms_nothing(&scratch, &line, 2, "is the driver itself");
    }
}

#[test]
fn a_movie_is_two_files_and_a_track() {
    let scratch = Scratch::new();
    scratch.run(&format!("{RACE} --record race"));
    scratch.run("replay race --movie mv");
    for flags in ["--png mv.ang", "--movie mv", "--png oval.trk"] {
        harms_nothing(&scratch, &format!("replay mv.xy {flags} --force"), 2, "itself");
    }
    harms_nothing(&scratch, "replay race --movie new --png new.ang", 2, "another output");
    scratch.write("notes.ang", "my notes");
    harms_nothing(&scratch, "replay race --movie notes", 1, "notes.ang");
    scratch.write("film-2.xy", "my notes");
    harms_nothing(&scratch, "classic 1 1 oval -nd -r2 -mrfilm", 1, "film-2.xy");
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let scratch = Scratch::new();
    scratch.run("season oval -d novice --laps 1 --out z");
    for line in [
        "race --record a --telemetry ./a",
        "race --record a --telemetry a.partial",
        "race --records a --telemetry a",
        "race --driver-logs a --record a",
        "line oval --csv x --png z/../x",
        "season oval -d novice --laps 1 --out z --records z/standings.json",
        "season oval -d novice --laps 1 --out z --records z/races/new.json",
        "classic 1 1 oval -nd --records result_oval.txt",
    ] {
        harms_nothing(&scratch, &format!("{line} --force"), 2, "another output");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_even_to_a_file_that_is_yet_to_be() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink("oval.trk", scratch.path("to-track")).unwrap();
    std::os::unix::fs::symlink("new", scratch.path("to-new")).unwrap();
    scratch.refuses(&format!("{RACE} --record to-track --force"), 2, &["is the track itself"]);
    scratch.refuses(&format!("{RACE} --record new --telemetry to-new"), 2, &["another output"]);
    scratch.run(&format!("{RACE} --telemetry to-new"));
    assert!(scratch.read("new").starts_with("tick,") && scratch.path("to-new").is_symlink());
}

#[test]
fn content_tells_the_kind_and_an_empty_file_has_none() {
    let scratch = Scratch::new();
    harms_nothing(&scratch, "race --record oval.trk", 1, "oval.trk exists and is not a replay");
    scratch.write("profile.csv", "time_s,speed\n0,1\n");
    harms_nothing(&scratch, &format!("{RACE} --telemetry profile.csv"), 1, "--force");
    scratch.write("saved.csv", "\u{feff}tick,time_s,entry,driver\r\n");
    scratch.write("empty", "");
    scratch.run(&format!("{RACE} --telemetry saved.csv --record empty"));
    scratch.run("replay empty --size 64x64 --to 1 --gif picture");
    scratch.run("replay empty --size 64x64 --png picture");
    harms_nothing(&scratch, "line oval --csv saved.csv", 1, "--force");
}

#[test]
fn files_whose_names_the_command_chooses_are_claimed_too() {
    let scratch = Scratch::new();
    for (line, file) in [
        ("classic 1 1 oval -nd", "result_oval.txt"),
        ("classic 1 1 oval -nd -q", "result_oval.html"),
        ("season oval -d novice --laps 1 --out z", "z/standings.csv"),
        ("driver new ant", "ant.py"),
        ("driver new bee --lang rust", "bee/src/main.rs"),
    ] {
        scratch.write(file, "my notes");
        harms_nothing(&scratch, line, 1, file);
        scratch.run(&format!("{line} --force"));
        assert_ne!(scratch.read(file), "my notes");
    }
    scratch.run("classic 1 1 oval -nd");
}

#[test]
fn a_read_only_file_stays_so() {
    let scratch = Scratch::new();
    scratch.run("line oval --csv line.csv");
    let mut permissions = scratch.path("line.csv").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(scratch.path("line.csv"), permissions).unwrap();
    harms_nothing(&scratch, "line hook --csv line.csv", 1, "read-only");
}

#[test]
fn an_output_is_refused_while_another_command_works_on_it() {
    let scratch = Scratch::new();
    let tune = "tune champion oval --solo --laps 1 --param careful_grip=0.8..1 -o new.toml";
    for (long, short) in [
        (format!("{tune} --races 100000"), format!("{tune} --races 4 --force")),
        ("train pendulum -o new --seconds 600".into(), "train pendulum -o new --trials 1".into()),
    ] {
        let mut command = scratch.command(&format!("{long} --threads 1"));
        let mut first = command.stderr(Stdio::piped()).spawn().unwrap();
        // A command says nothing until it has claimed its outputs.
        first.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let second = scratch.command(&short).output().unwrap();
        first.kill().unwrap();
        first.wait().unwrap();
        assert_has(&String::from_utf8_lossy(&second.stderr), &["another command", "new"]);
        assert_eq!(second.status.code(), Some(1));

        // A killed command holds nothing, and leaves nothing behind.
        scratch.run(&format!("{} --force", short.trim_end_matches(" --force")));
        assert!(scratch.files(".").keys().all(|path| !path.to_string_lossy().contains("partial")));
    }
}
