//! The commands, as a user with no display runs them.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use tiny_skia::Pixmap;

use crate::replay::races::{eventful, sample};
use crate::scratch::{Scratch, assert_has};

/// A folder that holds `race.replay`.
pub fn with_replay() -> Scratch {
    let here = Scratch::empty();
    here.write("race.replay", &eventful().bytes);
    here
}

fn png_size(here: &Scratch, name: &str) -> (u32, u32) {
    let picture = Pixmap::decode_png(&here.bytes(name)).unwrap();
    (picture.width(), picture.height())
}

#[test]
fn recording_changes_no_result_and_gives_the_same_bytes_each_time() {
    let here = Scratch::empty();
    here.write("a", &eventful().bytes);
    let race = "race kidney -d novice -d novice --laps 2 --seed 5 --json";
    let plain = here.run(race);
    assert_eq!(here.run(&format!("{race} --record a")), plain);
    assert_eq!(here.run(&format!("{race} --record b --telemetry t.csv")), plain);
    assert!(here.bytes("a") == here.bytes("b"));
    assert_has(&here.run("replay a --verify"), &["genuine", "novice #1"]);
}

#[test]
fn pictures_show_the_car_time_and_size_asked_for() {
    let here = with_replay();
    let shot = |options: &str| {
        here.run(&format!("replay race.replay --png a.png --size 640x360 {options}"));
        here.bytes("a.png")
    };
    assert!(shot("--at 65 --car 1") == shot("--at 1:05 --car '#1'"));
    assert!(shot("--at 65 --car 1") != shot("--at 65 --car 2"));
    assert!(shot("--at 65") != shot("--at 66"));
    assert_eq!(png_size(&here, "a.png"), (640, 360));

    here.run("replay race.replay --gif a.gif --from 10 --to 14 --speed 4 --size 320x200");
    let bytes = here.bytes("a.gif");
    let decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    assert_eq!((decoder.width(), decoder.height()), (320, 200));
    assert_eq!(decoder.into_iter().map(|frame| frame.unwrap().delay).sum::<u16>(), 100);

    here.run("replay race.replay --laps-png laps.png");
    here.run("line kidney --png line.png");
    assert_eq!(
        [png_size(&here, "laps.png"), png_size(&here, "line.png")],
        [(1400, 900), (1400, 1100)]
    );
}

#[test]
fn mistakes_get_their_cause_and_harm_nothing() {
    let here = with_replay();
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
        here.refuses(&format!("replay race.replay {options}"), status, &[cause]);
    }
    assert_eq!(here.files(".").len(), 1);
    assert!(here.bytes("race.replay") == eventful().bytes);
}

/// Other systems always have a display.
#[cfg(target_os = "linux")]
#[test]
fn with_no_display_one_line_points_to_pictures_before_any_race() {
    let here = with_replay();
    for line in ["replay race.replay", "race --watch --record new --laps 100000"] {
        let (printed, message) = here.ends(line, 1);
        assert_eq!(printed, "");
        assert!(
            message.lines().count() == 1 && message.contains("--png") && message.contains("--gif"),
            "{message}"
        );
    }
    assert_eq!(here.files(".").len(), 1);
}

#[test]
fn a_killed_race_plays_but_does_not_verify_or_destroy() {
    let here = Scratch::empty();
    here.write("old", &eventful().bytes);
    for (name, written) in [("new", "new"), ("old", "old.partial")] {
        let line = format!("race kidney -d novice --laps 100000 --record {name}");
        let mut race = here.command(&line).stdout(Stdio::null()).spawn().unwrap();
        let length = || fs::metadata(here.path(written)).map_or(0, |file| file.len());
        while length() < 20_000 && race.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(2));
        }
        race.kill().unwrap();
        race.wait().unwrap();
        assert_has(&here.notes(&format!("replay {written} --png a.png")), &["cut short"]);
        here.refuses(&format!("replay {written} --verify"), 1, &["cut short"]);
    }
    assert!(here.bytes("old") == eventful().bytes);
}

#[test]
fn movies_are_exported_and_played_on_their_own_track() {
    let here = with_replay();
    here.run("replay race.replay --movie out");
    assert_eq!(here.notes("replay out.xy --png a.png"), "");
    fs::copy(sample("pack.xy"), here.path("pack.xy")).unwrap();
    assert_has(&here.notes("replay pack.xy --laps-png a.png"), &["pack.ang is missing"]);
    here.refuses("replay pack.xy --verify", 1, &["holds no controls"]);
    here.refuses("replay pack.xy --png a.png --track lemniscate", 1, &["do not start on"]);
}
