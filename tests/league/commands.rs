//! `chicane league`, its folder and its site.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::scratch::{Scratch, assert_has, end, in_repository};

const LEAGUE: &str = "oval --entries in --laps 1 --field 3 --races 4 --seed 1";

fn with_entries(count: usize) -> Scratch {
    let scratch = Scratch::new();
    (0..count).for_each(|entry| scratch.write(&format!("in/e{entry}.toml"), "driver = 'novice'"));
    scratch
}

fn races_of(league: &Value, name: &str) -> Option<u64> {
    league["ratings"].as_array()?.iter().find(|row| row["name"] == name)?["races"].as_u64()
}

#[test]
fn a_new_or_changed_entry_runs_only_its_own_heats_and_a_broken_one_is_listed() {
    let scratch = with_entries(6);
    let command = format!("league out {LEAGUE} --no-replays");
    let first = scratch.json(&command);
    assert_eq!((&first["races"], races_of(&first, "e5")), (&8.into(), Some(4)));
    assert_eq!(scratch.json(&command), first);
    assert_eq!(scratch.json("league out"), first);

    let before = scratch.files("out/races");
    scratch.write("in/e0.toml", "driver = 'k1999'");
    scratch.write("in/bad.toml", "driver = ");
    let second = scratch.json(&command);
    assert_eq!((&second["races"], races_of(&second, "e0")), (&12.into(), Some(4)));
    assert_eq!(second["ratings"][0]["name"], "e0");
    assert_eq!(second["rejected"][0]["name"], "bad");
    assert!(before.iter().all(|(file, bytes)| scratch.files("out/races")[file] == *bytes));

    // A namesake changes an entry's name, and not its races.
    scratch.write("in/late/entry.toml", "name = 'e0'\ndriver = 'novice'");
    assert_eq!(scratch.json(&command)["races"], 16);
    assert_eq!(scratch.files("out/pages").len(), 7 + scratch.files("out/rounds").len());
    scratch.refuses(&format!("{command} --surface 2"), 1, &["different league", "surface: was 1"]);
}

#[test]
fn threads_shards_and_kills_change_no_byte() {
    let scratch = with_entries(9);
    let command = |out: &str| {
        format!("league {out} {} --no-replays", LEAGUE.replace("--races 4", "--races 9"))
    };
    scratch.run(&format!("{} --threads 1", command("whole")));
    thread::scope(|scope| {
        for shard in ["1/2", "2/2"] {
            let (scratch, line) = (&scratch, format!("{} --shard {shard}", command("shared")));
            scope.spawn(move || scratch.run(&line));
        }
    });
    assert!(scratch.files("shared/races").len() >= 12);
    for wanted in [2, 14] {
        let mut child = scratch
            .command(&command("killed"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let races = || fs::read_dir(scratch.path("killed/races")).map_or(0, Iterator::count);
        while races() < wanted && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    for out in ["shared", "killed"] {
        scratch.run(&format!("{} --threads 3", command(out)));
        assert!(scratch.files(out) == scratch.files("whole"), "{out}");
    }
}

#[cfg(unix)]
#[test]
fn the_site_keeps_names_as_text_and_gives_away_no_source_or_path() {
    let scratch = with_entries(1);
    scratch.write("in/x.toml", "name = '../../<script>'\ndriver = 'novice'");
    let last_words = "echo \"KeyError: SECRET in $PWD\" >&2; exit 3";
    let quitter = format!(
        "read -r session; echo '{{\"tick\": -1, \"protocol\": 1}}'; read -r tick; {last_words}"
    );
    for (entry, script) in [("quitter", &*quitter), ("dead", last_words)] {
        scratch.write(&format!("in/{entry}/entry.toml"), "driver = 'exec:sh main.sh'");
        scratch.write(&format!("in/{entry}/main.sh"), script);
    }
    let league = scratch.json(&format!("league out {LEAGUE} --title '<b>Cup'"));
    assert_has(league["rejected"][0]["reason"].as_str().unwrap(), &["SECRET"]);
    let files = scratch.files("out");
    let all: String = files.values().map(|bytes| String::from_utf8_lossy(bytes)).collect();
    assert!(!all.contains("SECRET") && !all.contains("$folder") && !all.contains("main.sh"));
    let index = scratch.read("out/index.html");
    assert_has(&index, &["&lt;b&gt;Cup", "../../&lt;script&gt;", "exited (KeyError)"]);
    let pages: String = scratch
        .files("out/pages")
        .into_values()
        .map(|page| String::from_utf8(page).unwrap())
        .collect();
    assert_has(
        &pages,
        &["on tick 0, the driver exited (KeyError)", "Head to head", "oval.trk", "../replays/"],
    );
    assert!(!index.contains("<script") && !pages.contains("<script"));
    for link in index.split("<a href=\"").skip(1).map(|rest| rest.split(['"', '#']).next().unwrap())
    {
        assert!(files.contains_key(std::path::Path::new(link)), "{link}");
    }
}

#[cfg(unix)]
#[test]
fn an_entry_races_from_its_copy_and_only_its_own_files_change_it() {
    let scratch = with_entries(2);
    let script = r#"# not marks.json
        read -r session; echo '{"tick": -1, "protocol": 1}'; read -r tick; sleep 0.05; exit 3"#;
    scratch.write("in/ant/entry.toml", "driver = 'exec:sh main.sh'");
    scratch.write("in/ant/main.sh", script);
    let command = format!("league out {LEAGUE} --no-replays --threads 1");
    let mut child =
        scratch.command(&command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !scratch.path("out/rounds/0001.json").exists() && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    scratch.write("in/ant/main.sh", "exit 4");
    assert!(child.wait().unwrap().success());
    let races = scratch.files("out/races");
    assert!(
        races
            .values()
            .all(|race| String::from_utf8_lossy(race).contains("on tick 0, the driver exited"))
    );

    scratch.write("in/ant/main.sh", script);
    scratch.write("marks.json", "[]");
    assert_eq!(scratch.json(&command)["races"], races.len());
}

#[cfg(unix)]
#[test]
fn a_result_stands_when_its_replay_is_added_and_any_copied_file_changes_an_entry() {
    let scratch = Scratch::new();
    let script = r#"# It may load "lines/oval.csv".
        read -r session; echo '{"tick": -1, "protocol": 1}'
        for tick in 0 1 2; do
            read -r line; echo '{"tick": '$tick', "alpha_rad": 0, "vc_fps": 21.'$$'}'
        done"#;
    scratch.write("random.sh", script);
    scratch.write("lines/oval.csv", "1");
    let command = "league out oval -d 'exec:sh random.sh' --confine -d novice --laps 1 --races 2";
    scratch.run(&format!("{command} --no-replays"));
    let before = scratch.files("out/races");
    for flag in ["", "--replays"] {
        scratch.run(&format!("{command} {flag}"));
        assert!(scratch.files("out/races") == before && scratch.files("out/replays").is_empty());
    }
    scratch.write("lines/oval.csv", "2");
    scratch.run(&format!("{command} --no-replays"));
    assert_eq!(scratch.files("out/races").len(), 4);
}

#[test]
fn a_folder_that_would_lose_or_publish_something_is_refused() {
    let scratch = with_entries(2);
    scratch.refuses(&format!("league . {LEAGUE}"), 2, &["in would be published"]);
    scratch.refuses(&format!("league in/site {LEAGUE}"), 2, &["would be an entry"]);
    scratch.write("home/index.html", "mine");
    scratch.refuses(&format!("league home {LEAGUE}"), 1, &["index.html", "--force"]);
    scratch.refuses("league out oval -d novice", 2, &["2 to 500 entries"]);
    scratch.refuses("league out oval -d novice -d nobody", 1, &["nobody"]);
    scratch.refuses("league out oval -d novice -d k1999 -d gone.py", 1, &["gone.py"]);
    scratch.refuses("league out oval -d novice -d k1999 -d exec:pythn3", 1, &["pythn3"]);
    scratch.write("site/bad.toml", "driver =");
    scratch.refuses("league site oval -d novice -d B=site/bad.toml", 2, &["would be published"]);
    scratch.write("site/ant.toml", "driver = 'novice'");
    scratch.refuses("league site oval -d novice -d A=site/ant.toml", 2, &["would be published"]);
    scratch.run("league spring oval -d novice -d B=novice --laps 1 --races 1 --no-replays");
    for flags in ["--out spring/final", "--out final --driver-logs spring/new/logs"] {
        scratch.refuses(&format!("season oval -d novice {flags}"), 2, &["would be published"]);
    }
    scratch.write("in/ant.py", "");
    let mut command = scratch.command(&format!("league out {LEAGUE}"));
    command.env("PATH", scratch.path("site"));
    assert_has(&end(command, 1).1, &["a Python driver needs"]);
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_stored_league_opens() {
    let scratch = Scratch::empty();
    scratch.copy(&in_repository("tests/league/samples/league-2"), "old");
    let league = scratch.json("league old");
    assert_eq!((&league["races"], &league["ratings"][0]["name"]), (&2.into(), &"k1999".into()));
}
