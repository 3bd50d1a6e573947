//! Nothing private is in the folder of a season or a league.
#![cfg(unix)]

use std::io::Read;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use chicane::replay::Replay;
use flate2::read::DeflateDecoder;

use crate::scratch::{Scratch, assert_has, in_repository};

/// Every marker has this in it, in any case.
const MARKER: &str = "secret";
const READY: &str = r#"read -r session; echo '{"tick": -1, "protocol": 1}'; read -r tick"#;

/// Entries that say something private in each way that they can, in a folder with a private name.
fn with_talkative_entries() -> Scratch {
    let scratch = Scratch::new();
    let debug = r#"{"tick": 0, "alpha_rad": 0, "vc_fps": 9, "debug": {"values": {"secret": 1}}}"#;
    for (entry, script) in [
        ("key", "echo \"KeyError: secret_source in $PWD\" >&2; exit 3".to_owned()),
        ("json", "echo 'json.decoder.JSONDecodeError: secret' >&2; exit 1".into()),
        ("word", "echo SecretError >&2; exit 1".into()),
        ("garbled", r#"echo '{"tick": 0, "alpha_rad": "secret"}'; read -r tick"#.into()),
        ("debug", format!("echo '{debug}'; read -r tick; echo secret >&2; kill -ABRT $$")),
    ] {
        let file = "# secret\ndriver = 'exec:sh secret.sh --secret'";
        scratch.write(&format!("secret-home/{entry}/entry.toml"), file);
        scratch.write(&format!("secret-home/{entry}/secret.sh"), format!("{READY}; {script}"));
    }
    scratch.write("secret-tracks/oval.trk", scratch.read("oval.trk"));
    scratch.write("secret-tools/typed.sh", format!("{READY}; echo \"$0 $1\" >&2"));
    scratch
}

const FIELD: &str = "secret-tracks/oval.trk --entries secret-home -d novice --laps 1 --seed 1 \
    -d 'exec:sh secret-tools/typed.sh -I/secret/x --key=secret' --driver-logs secret-logs --replays";

fn inflated(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    let _ = DeflateDecoder::new(bytes).read_to_end(&mut plain);
    plain
}

/// Every name and byte in a folder, and all that its replays and their pages unpack to.
fn everything_in(scratch: &Scratch, folder: &str) -> String {
    let mut all = Vec::new();
    for (path, bytes) in scratch.files(folder) {
        all.extend(path.as_os_str().as_encoded_bytes());
        if path.extension().is_some_and(|extension| extension == "replay") {
            let replay = Replay::open(&scratch.path(folder).join(&path)).unwrap();
            assert!(!replay.has_debug());
            all.extend(serde_json::to_vec(replay.header()).unwrap());
            all.extend((0..bytes.len()).flat_map(|start| inflated(&bytes[start..])));
        }
        let words = bytes.split(|byte| b"<>\n".contains(byte));
        let packed = words.filter_map(|word| BASE64_STANDARD_NO_PAD.decode(word).ok());
        let unpacked = Vec::from_iter(packed.flat_map(|packed| inflated(&packed)));
        if path.starts_with("replays") && path.extension().unwrap() == "html" {
            assert_has(&String::from_utf8_lossy(&unpacked), &["\"label\""]);
        }
        all.extend(unpacked.into_iter().chain(bytes));
    }
    String::from_utf8_lossy(&all).into_owned()
}

/// Gives all that was searched.
fn assert_publishable(scratch: &Scratch, folder: &str) -> String {
    let all = everything_in(scratch, folder);
    // The scratch folder has "$folder" in its name.
    for line in all.lines() {
        assert!(!line.to_lowercase().contains(MARKER) && !line.contains("$folder"), "{line:.300}");
    }
    all
}

const CAUSES: [&str; 4] = [
    "the driver exited (KeyError)",
    "the driver exited (JSONDecodeError)",
    "the driver sent a bad reply",
    "on tick 1, the driver",
];

#[test]
fn a_season_tells_its_organiser_what_it_does_not_publish() {
    let scratch = with_talkative_entries();
    let command = format!("season {FIELD} --qualify-laps 1 --qualify-cut off --out out");
    assert_has(&scratch.notes(&command), &["secret_source"]);
    assert_has(&scratch.run("season --out out --json"), &["secret_source", "SecretError"]);
    assert_eq!(scratch.files("out/replays").len(), 2);
    assert_has(&assert_publishable(&scratch, "out"), &CAUSES);
}

#[test]
fn a_league_publishes_no_word_of_an_entry_that_fails_or_is_rejected() {
    let scratch = with_talkative_entries();
    for (entry, file) in [
        ("a", "driver = 'novice'\nparams = 'secret=0.93'"),
        ("b", "secret = 1"),
        ("c", "driver = 'champion'\nparams = { secret = 1 }"),
        ("d", "driver = 'exec:secret'"),
        ("e", "driver = 'secret.py'"),
        ("f", "driver = 'novice'\nfiles = ['secret']"),
        ("g", "driver = 'exec:sh secret.sh'"),
    ] {
        scratch.write(&format!("secret-home/{entry}/entry.toml"), file);
    }
    scratch.write("secret-home/g/secret.sh", "echo SecretError >&2");
    let league = scratch.json(&format!("league out {FIELD} --races 1 --field 7"));
    assert_eq!(league["rejected"].as_array().unwrap().len(), 7);
    assert_has(&league["rejected"].to_string(), &["secret=0.93", "SecretError"]);
    assert_eq!(scratch.files("out/replays").len(), 2);
    assert_has(&assert_publishable(&scratch, "out"), &CAUSES);
}

/// A released folder in which the last car of one `race` has retired for this `reason`.
fn released_with(race: &str, reason: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&in_repository("tests/released/ba59fa1"), ".");
    let mut file: serde_json::Value = serde_json::from_str(&scratch.read(race)).unwrap();
    let car = file["result"]["cars"].as_array_mut().unwrap().last_mut().unwrap();
    (car["status"], car["reason"]) = ("retired".into(), reason.into());
    scratch.write(race, file.to_string());
    scratch
}

#[test]
fn a_released_season_becomes_fit_to_publish_and_loses_no_word() {
    let reason = "on tick 7, the driver crashed (aborted) after saying '/secret/a.cpp:3: secret'";
    let scratch = released_with("season/races/1-hook-2.json", reason);
    scratch.write("season/drivers.json", r#"{"version": 2, "flags": ["--driver=/secret/ant"]}"#);
    scratch.write("season/report.html", reason);
    assert_has(&scratch.notes("season --out season"), &["/secret/ant"]);
    assert_has(&assert_publishable(&scratch, "season"), &["on tick 7, the driver crashed"]);
    assert_has(&scratch.run("season --out season --json"), &[reason]);
}

#[test]
fn a_released_league_becomes_fit_to_publish() {
    let reason = "on tick 7, the driver exited with status 1 (SecretError)";
    let scratch = released_with("league/races/0001-001-hook.json", reason);
    let rejected = r#""rejected": [{"name": "bee", "reason": "invalid type: secret=0.93"}]"#;
    let settings = scratch.read("league/league.json").replace("\"rejected\": []", rejected);
    scratch.write("league/league.json", settings);
    assert_eq!(scratch.json("league league")["rejected"][0]["name"], "bee");
    assert_has(&assert_publishable(&scratch, "league"), &["on tick 7, the driver exited"]);
}

#[test]
fn namesakes_are_numbered_and_publish_no_argument_or_folder() {
    let scratch = Scratch::new();
    scratch.write("t.sh", READY);
    scratch.write("secret-a/ant.toml", "driver = 'novice'");
    scratch.write("secret-b/ant.toml", "driver = 'novice'");
    let field = "oval -d 'exec:sh t.sh ../secret/w.bin' -d 'exec:sh t.sh --key=secret' \
        -d secret-a/ant.toml -d secret-b/ant.toml --laps 1 --seed 1";
    for (command, folder) in [("season --out final", "final"), ("league ladder", "ladder")] {
        assert_has(&scratch.notes(&format!("{command} {field} --races 1")), &["races as t #2"]);
        assert!(!scratch.notes(&format!("{command} {field} --races 2")).contains("dropped"));
        assert_has(&assert_publishable(&scratch, folder), &["\"t #2\"", "\"ant #2\""]);
    }
}

#[test]
fn a_released_season_that_lacks_its_drivers_keeps_no_old_summary() {
    let scratch = Scratch::new();
    scratch.copy(&in_repository("tests/released/ba59fa1/season"), "old");
    scratch.write(
        "old/settings.json",
        scratch.read("old/settings.json").replace("\"ant\"", "\"t /x\""),
    );
    std::fs::remove_dir_all(scratch.path("old/races")).unwrap();
    scratch.write("old/ant.py", "");
    let output = scratch.command("season --out old").output().unwrap();
    assert!(!output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stderr), &["'t /x'", "season's own: ant.py"]);
    for summary in chicane::meeting::season::SeasonFolder::SUMMARIES {
        assert!(!scratch.path("old").join(summary).exists(), "{summary}");
    }
}

#[test]
fn a_private_file_in_a_season_s_folder_is_refused() {
    let scratch = Scratch::new();
    scratch.write("out/ant.toml", "driver = 'novice'");
    for flags in ["-d out/ant.toml", "-d novice --driver-logs out/logs"] {
        scratch.refuses(&format!("season oval {flags} --out out"), 2, &["would be published"]);
    }
    scratch.run("season oval -d novice --laps 1 --out final");
    scratch.refuses("race oval -d novice --driver-logs final/logs", 2, &["would be published"]);
}
