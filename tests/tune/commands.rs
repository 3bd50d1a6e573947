//! `chicane tune`

use crate::scratch::{Scratch, assert_has};

const QUICK: &str = "oval --solo --laps 1 --seed 1";

#[test]
fn a_search_that_makes_no_sense_is_refused_before_any_race() {
    let scratch = Scratch::new();
    let before = scratch.files(".");
    for (rest, phrase) in [
        ("champion --param tuoch_cost=0..1 -o a.toml", "did you mean 'touch_cost'?"),
        ("champion --param touch_cost=1..1 -o a.toml", "the range is empty"),
        ("champion --param touch_cost=0..99 -o a.toml", "from 0 to 20"),
        ("champion --param urge=0..1 --param urge=1..2 -o a.toml", "more than one range"),
        ("champion --param urge=0..1 -o a.txt", "ends in .toml"),
        ("champion --param urge=0..1 -o a.toml --driver-data kept", "would pass for a gain"),
        ("champion --param urge=0..1 -o a.toml --pairs 8", "it takes at least 9"),
        ("champion --param urge=0..1 -o a.toml --max-pairs 1 --no-noise", "it takes at least 2"),
        ("novice --param urge=0..1 -o a.toml", "novice has no parameter"),
    ] {
        scratch.refuses(&format!("tune {rest} {QUICK}"), 2, &[phrase]);
    }
    assert!(scratch.files(".") == before);
}

#[test]
fn a_tuned_champion_is_a_driver_and_keeps_its_other_parameters() {
    let scratch = Scratch::new();
    scratch.write("shy.toml", "driver = 'champion'\n[params]\ncareful_grip = 0.6\nurge = 1\n");
    scratch.write("out/.bold.tune.json", "my notes");
    let line =
        format!("tune shy.toml {QUICK} --param careful_grip=0.8..1 --races 4 -o out/bold.toml");
    scratch.refuses(&line, 1, &["bold.tune.json", "--force"]);

    let tuned = scratch.json(&format!("{line} --force"));
    assert_eq!((&tuned["races"], &tuned["check"]["verdict"]), (&4.into(), &"a".into()));
    let grip = format!("careful_grip = {}", tuned["params"]["careful_grip"]);
    assert_has(&scratch.read("out/bold.toml"), &[&grip, "urge = 1\n"]);
    assert!(scratch.bytes("out/bold.tune.png").starts_with(b"\x89PNG"));
    assert!(!scratch.path("out/.bold.tune.json").exists());
    assert_eq!(scratch.json("race oval -d out/bold.toml --laps 1")["cars"][0]["driver"], "bold");
}

#[test]
fn an_undecided_search_is_kept_for_a_longer_check() {
    let scratch = Scratch::new();
    // Alone, `urge` changes nothing, and it takes many pairs to show that.
    let line = format!("tune champion {QUICK} --param urge=0..1 --races 4 -o a.toml");
    assert_has(&scratch.notes(&format!("{line} --pairs 9")), &["the search is kept"]);
    let undecided = scratch.read("a.toml");
    assert_has(&undecided, &["undecided"]);

    scratch.write("a.toml", format!("{undecided}# my note"));
    scratch.refuses(&line, 1, &["a.toml already exists"]);
    scratch.write("a.toml", undecided);
    assert_has(&scratch.notes(&line), &["resuming after 4 of 4 races"]);
    assert_has(&scratch.read("a.toml"), &["no gain was found"]);
    assert!(!scratch.path(".a.tune.json").exists());
}

/// A typed command whose speed is in a file that nothing names. With an argument it is edited, or
/// only commented on, as its twelfth race begins.
const READER: &str = r#"
import json, os, sys
speed = float(open("speed" + ".txt").read())
open("starts" + ".txt", "a").write("x")
if sys.argv[1:] and os.path.getsize("starts" + ".txt") == 12:
    text = open(__file__).read()
    open(__file__, "w").write(text.replace("speed =" + " float", sys.argv[1], 1))
for line in sys.stdin:
    told, reply = json.loads(line), {"protocol": 1}
    if told["tick"] == -1:
        middle = told["track"]["width_ft"] / 2
    else:
        drift = told["cross_speed_fps"] / max(told["speed_fps"], 1)
        reply = {"alpha_rad": 0.004 * (middle - told["to_right_ft"]) - drift, "vc_fps": speed}
    print(json.dumps(reply | {"tick": told["tick"]}), flush=True)
"#;

#[test]
#[ignore = "needs python3"]
fn a_driver_that_reads_beyond_its_bundle_is_checked_on_every_resume() {
    let scratch = Scratch::new();
    scratch.write("reader.py", READER);
    scratch.write("speed.txt", "30");
    let line = format!("tune 'exec:python3 reader.py' {QUICK} --param x=0..1 --races 4 --pairs 9");
    let line = format!("{line} -o a.toml");
    scratch.run(&line);
    assert_has(&scratch.notes(&line), &["resuming after 4 of 4 races"]);
    scratch.write("speed.txt", "31");
    scratch.refuses(&line, 1, &["no longer drives the races", "--force"]);
    assert_has(&scratch.notes(&format!("{line} --force")), &["starting again"]);
}

#[test]
#[ignore = "needs python3"]
fn an_edit_ends_a_comparison_only_if_the_driver_drives_differently() {
    for (edit, status) in [("speed=float", 0), ("speed=1+float", 1)] {
        let scratch = Scratch::new();
        scratch.write("reader.py", READER);
        scratch.write("speed.txt", "30");
        let line = format!("compare 'exec:python3 reader.py {edit}' novice {QUICK} --pairs 20");
        let (_, notes) = scratch.ends(&line, status);
        assert_eq!(notes.contains("was edited during the comparison"), status == 1, "{notes}");
        assert_ne!(scratch.read("reader.py"), READER);
    }
}

#[test]
#[ignore = "needs python3 and g++"]
fn both_templates_are_made_faster() {
    let scratch = Scratch::new();
    for (language, file) in [("python", "ant.py"), ("cpp", "ant.cpp")] {
        scratch.run(&format!("driver new ant --lang {language}"));
        let line = format!("tune {file} {QUICK} --races 30 -o {language}.toml --param");
        scratch.refuses(&format!("{line} bravrey=0.5..1"), 2, &["did you mean 'bravery'?"]);
        let tuned = scratch.json(&format!("{line} bravery=0.5..1"));
        assert!(tuned["check"]["lap_time_diff_pct"]["value"].as_f64().unwrap() < -10.0, "{tuned}");
        let compared = scratch.json(&format!("compare {language}.toml {file} {QUICK}"));
        assert_eq!(compared["verdict"], "a");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs python3"]
fn the_same_command_goes_on_after_a_signal() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    // The outputs lie among the entry's own files, and must not count as a change to it.
    let scratch = Scratch::new();
    scratch.write("ant/driver.py", include_str!("../../drivers/examples/driver.py"));
    let line = "tune ant oval --solo --laps 1 --races 28 --param bravery=0.5..1";
    scratch.run(&format!("{line} --seed 5 --threads 1 -o ant/whole.toml"));
    for (name, signal) in [("stopped", libc::SIGINT), ("killed", libc::SIGKILL)] {
        let line = format!("{line} -o ant/{name}.toml");
        let mut command = scratch.command(&format!("{line} --seed 5"));
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        notes.find(|note| note.starts_with("after ")).unwrap();
        // SAFETY: the process is this test's own child, and has not been waited for.
        unsafe { libc::kill(child.id() as i32, signal) };
        assert!(!child.wait().unwrap().success());
        assert!(!scratch.path(&format!("ant/{name}.toml")).exists());

        scratch.refuses(&format!("{line} --seed 6"), 1, &["seed: was 5, now 6", "--force"]);
        assert_has(&scratch.notes(&line), &["resuming after"]);
        for ending in ["toml", "tune.png"] {
            let bytes = |name| scratch.bytes(&format!("ant/{name}.{ending}"));
            assert!(bytes(name) == bytes("whole"), "{name}.{ending}");
        }
    }
}
