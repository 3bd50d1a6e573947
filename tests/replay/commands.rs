//! The commands, as a user with no display runs them.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use assert_cmd::assert::Assert;
use assert_cmd::prelude::*;
use predicates::str::contains;
use tiny_skia::Pixmap;

use crate::replay::races::{Scratch, eventful, sample};

pub fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chicane"));
    command.args(line.split(' ')).current_dir(folder);
    for variable in ["DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "CHICANE_TRACKS"] {
        command.env_remove(variable);
    }
    command
}

impl Scratch {
    fn run(&self, line: &str) -> Assert {
        command(self.folder.path(), line).assert()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }

    fn png_size(&self, name: &str) -> (u32, u32) {
        let picture = Pixmap::decode_png(&self.read(name)).unwrap();
        (picture.width(), picture.height())
    }
}

#[test]
fn recording_changes_no_result_and_gives_the_same_bytes_each_time() {
    let here = Scratch::new("a", b"older");
    let race = "race kidney -d novice -d novice --laps 2 --seed 5 --json";
    let plain = here.run(race).success().get_output().stdout.clone();
    here.run(&format!("{race} --record a")).success().stdout(plain.clone());
    here.run(&format!("{race} --record b --telemetry t.csv")).success().stdout(plain);
    assert!(here.read("a") == here.read("b"));
    here.run("replay a --verify")
        .success()
        .stdout(contains("genuine"))
        .stdout(contains("novice #1"));
}

#[test]
fn pictures_show_the_car_time_and_size_asked_for() {
    let here = eventful().file();
    let shot = |options: &str| {
        here.run(&format!("replay race.replay --png a.png --size 640x360 {options}")).success();
        here.read("a.png")
    };
    assert!(shot("--at 65 --car 1") == shot("--at 1:05 --car #1"));
    assert!(shot("--at 65 --car 1") != shot("--at 65 --car 2"));
    assert!(shot("--at 65") != shot("--at 66"));
    assert_eq!(here.png_size("a.png"), (640, 360));

    here.run("replay race.replay --gif a.gif --from 10 --to 14 --speed 4 --size 320x200").success();
    let bytes = here.read("a.gif");
    let decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    assert_eq!((decoder.width(), decoder.height()), (320, 200));
    assert_eq!(decoder.into_iter().map(|frame| frame.unwrap().delay).sum::<u16>(), 100);

    here.run("replay race.replay --laps-png laps.png").success();
    here.run("line kidney --png line.png").success();
    assert_eq!([here.png_size("laps.png"), here.png_size("line.png")], [(1400, 900), (1400, 1100)]);
}

#[test]
fn mistakes_get_their_cause_and_harm_nothing() {
    let here = eventful().file();
    let cases = [
        ("--png a.png --car nobody", 2, "the cars are 0 (car 0), 1"),
        ("--png a.png --at 9999", 2, "after the replay's end"),
        ("--png a.png --at NaN", 2, "give seconds"),
        ("--png a.png --size 99999x10", 2, "from 64 to 8000"),
        ("--gif a.gif --from 5 --to 4", 2, "later than"),
        ("--png race.replay", 2, "is the replay itself"),
        ("--png missing/a.png", 1, "cannot write missing/a.png"),
        ("--laps-png a.png --car 4", 1, "car 4 completed no lap"),
    ];
    for (options, status, cause) in cases {
        here.run(&format!("replay race.replay {options}")).code(status).stderr(contains(cause));
    }
    assert_eq!(fs::read_dir(here.folder.path()).unwrap().count(), 1);
    assert!(here.read("race.replay") == eventful().bytes);
}

#[test]
fn with_no_display_one_line_points_to_pictures_before_any_race() {
    let here = eventful().file();
    for line in ["replay race.replay", "race --watch --record new --laps 100000"] {
        let output = here.run(line).code(1).stdout("").get_output().clone();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            message.lines().count() == 1 && message.contains("--png") && message.contains("--gif"),
            "{message}"
        );
    }
    assert_eq!(fs::read_dir(here.folder.path()).unwrap().count(), 1);
}

#[test]
fn a_killed_race_plays_but_does_not_verify_or_destroy() {
    let here = Scratch::new("old", b"older");
    for (name, written) in [("new", "new"), ("old", "old.partial")] {
        let line = format!("race kidney -d novice --laps 100000 --record {name}");
        let mut race = command(here.folder.path(), &line).stdout(Stdio::null()).spawn().unwrap();
        let length = || fs::metadata(here.folder.path().join(written)).map_or(0, |file| file.len());
        while length() < 20_000 && race.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(2));
        }
        race.kill().unwrap();
        race.wait().unwrap();
        here.run(&format!("replay {written} --png a.png")).success().stderr(contains("cut short"));
        here.run(&format!("replay {written} --verify")).code(1).stderr(contains("cut short"));
    }
    assert_eq!(here.read("old"), b"older");
}

#[test]
fn movies_are_exported_and_played_on_their_own_track() {
    let here = eventful().file();
    here.run("replay race.replay --movie out").success();
    here.run("replay out.xy --png a.png").success().stderr("");
    fs::copy(sample("pack.xy"), here.folder.path().join("pack.xy")).unwrap();
    here.run("replay pack.xy --laps-png a.png").success().stderr(contains("pack.ang is missing"));
    here.run("replay pack.xy --verify").code(1).stderr(contains("holds no controls"));
    here.run("replay pack.xy --png a.png --track lemniscate")
        .code(1)
        .stderr(contains("do not start on"));
}
