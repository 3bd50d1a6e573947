//! `season --out`: resuming, sharding, and what is refused.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use crate::scratch::{PROGRAM, Scratch, in_repository, succeed};

const SEASON: &str = "season oval bullring -d novice -d novice -d novice --laps 1 --races 3";

#[test]
fn threads_and_folders_change_no_byte() {
    let scratch = Scratch::new();
    let run = |flags: &str| scratch.run(&format!("{SEASON} --seed 4 --json {flags}"));
    let one = run("--threads 1");
    assert_eq!(one, run("--threads 3"));
    assert_eq!(one, run("--out out"));

    let season: serde_json::Value = serde_json::from_str(&one).unwrap();
    let standings: serde_json::Value =
        serde_json::from_str(&scratch.read("out/standings.json")).unwrap();
    assert_eq!(season["standings"], standings["standings"]);
    assert_eq!(scratch.read("out/results.csv").lines().count(), 1 + 6 * 3);

    // A race from a random grid can be run again by itself.
    let third = &season["races"][2];
    let alone =
        format!("race oval -d novice -d novice -d novice --laps 1 --seed {}", third["seed"]);
    assert_eq!(scratch.json(&alone)["cars"][1]["lap_times_s"], third["cars"][1]["lap_times_s"]);
}

#[test]
fn a_killed_season_keeps_its_races_and_ends_as_an_unbroken_one() {
    let scratch = Scratch::new();
    let command = "season oval -d novice -d novice --laps 3 --races 60 --qualify --replays";
    let races = || {
        let files = fs::read_dir(scratch.path("broken/races")).into_iter().flatten().flatten();
        let files = files.filter(|file| file.path().extension() == Some("json".as_ref()));
        files
            .map(|file| (file.path(), file.metadata().unwrap().modified().unwrap()))
            .collect::<Vec<_>>()
    };
    for wanted in [0, 3, 15, 30] {
        let mut start = scratch.start(PROGRAM, &format!("{command} --out broken --records a.json"));
        let mut child = start.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while races().len() < wanted && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let kept = races();
    // No seed is given, so the folder's own has to be taken up.
    let resumed = scratch.json(&format!("{command} --out broken --records a.json"));
    assert!(kept.len() >= 30 && kept.iter().all(|race| races().contains(race)));

    let seed = &resumed["seed"];
    assert_eq!(
        resumed,
        scratch.json(&format!("{command} --out whole --records b.json --seed {seed}"))
    );
    assert!(scratch.files("broken") == scratch.files("whole"));
    assert_eq!(scratch.read("a.json"), scratch.read("b.json"));
    scratch.run("replay broken/replays/1-oval-07.replay --verify");
}

#[test]
fn other_settings_are_refused_by_name() {
    let scratch = Scratch::new();
    scratch.run("season oval -d novice --laps 1 --seed 1 --out out");
    let before = scratch.files("out");
    let refuses = |flags: &str, phrases: &[&str]| {
        scratch.refuses(&format!("season --out out -d novice {flags}"), 1, phrases);
    };
    refuses("oval --laps 2 --seed 2", &["seed: was 1, now 2", "laps: was 1, now 2"]);
    refuses("oval --laps 1 --qualify", &["qualifying: was off"]);
    refuses("hook --laps 1 -d bee=k1999", &["drivers added: bee", "tracks removed: oval.trk"]);
    scratch.write("oval.trk", scratch.read("oval.trk").replacen("200", "201", 1));
    refuses("oval --laps 1", &["track oval.trk has changed"]);
    assert!(scratch.files("out") == before);
}

#[test]
fn shards_copied_together_merge_into_the_whole() {
    let scratch = Scratch::new();
    for shard in 1..=3 {
        let share = scratch.json(&format!("{SEASON} --out part{shard} --shard {shard}/4"));
        assert_eq!(share["races_finished"], [2, 2, 1][shard - 1]);
        scratch.copy(format!("part{shard}").as_ref(), "merged");
    }
    let seed = &scratch.json(&format!("{SEASON} --out merged"))["seed"];
    scratch.run(&format!("{SEASON} --out whole --seed {seed}"));
    assert!(scratch.files("merged") == scratch.files("whole"));
    scratch.refuses(&format!("{SEASON} --shard 0/4"), 2, &["from 1 to N"]);
}

#[test]
#[ignore = "needs GNU parallel"]
fn gnu_parallel_spreads_shards_over_one_folder() {
    let scratch = Scratch::new();
    let shards =
        format!("-q -j4 '{PROGRAM}' {SEASON} --qualify --out shared --shard {{}}/4 ::: 1 2 3 4");
    succeed(scratch.start("parallel", &shards));
    assert_eq!(scratch.files("shared/races").len(), 6);
    scratch.run(&format!("{SEASON} --qualify --out shared"));
    scratch.run(&format!("{SEASON} --qualify --out whole --seed 1"));
    assert!(scratch.files("shared") == scratch.files("whole"));
}

#[test]
fn a_foreign_or_damaged_race_is_named() {
    let scratch = Scratch::new();
    scratch.run(&format!("{SEASON} --out a --seed 1"));
    scratch.run(&format!("{SEASON} --out b --seed 2"));
    let (command, race) = (format!("{SEASON} --out a"), "a/races/1-oval-2.json");
    let good = scratch.read(race);
    for (content, phrase) in [
        (scratch.read("b/races/1-oval-2.json"), "other settings"),
        (scratch.read("a/races/1-oval-1.json"), "not the result of this race"),
        (good.replace("\"entry\": 0", "\"entry\": 9"), "not the result of this race"),
        (good[..100].to_owned(), "damaged"),
    ] {
        scratch.write(race, content);
        scratch.refuses(&command, 1, &[race, phrase, "remove it"]);
    }
    fs::remove_file(scratch.path(race)).unwrap();
    scratch.run(&command);
    assert_eq!(scratch.read(race), good);
}

#[test]
fn everything_is_checked_before_the_folder_is_made() {
    let scratch = Scratch::new();
    scratch.write("bad.trk", "4\nnonsense");
    scratch.refuses("season oval bad nowhere --out out", 1, &["bad.trk", "nowhere"]);
    scratch.refuses("season oval -d novice -d nobody --out out", 1, &["nobody"]);
    let crowd = "-d novice ".repeat(30);
    scratch.refuses(&format!("season heath oval {crowd} --out out"), 2, &["oval.trk", "grid"]);
    assert!(!scratch.path("out").exists());

    scratch.refuses("season oval -d novice --out oval.trk/out", 1, &["oval.trk/out"]);
    scratch.write("mine/report.html", "precious");
    scratch.refuses("season oval -d novice --out mine", 1, &["report.html"]);
    assert_eq!(scratch.read("mine/report.html"), "precious");
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_failed_write_is_explained_and_keeps_the_finished_races() {
    let scratch = Scratch::new();
    let command = format!("{SEASON} --seed 1 --out");
    let cramped = format!("-c \"trap '' XFSZ; ulimit -f 16; exec '{PROGRAM}' {command} out\"");
    let output = scratch.start("sh", &cramped).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("cannot write") && message.contains("races are kept"), "{message}");
    assert_eq!((output.status.code(), scratch.files("out/races").len()), (Some(1), 6));
    scratch.run(&format!("{command} out"));
    scratch.run(&format!("{command} whole"));
    assert!(scratch.files("out") == scratch.files("whole"));
}

#[test]
fn a_season_file_lists_tracks_up_to_its_end() {
    let scratch = Scratch::new();
    scratch.write("lists/beside.trk", scratch.read("oval.trk"));
    scratch.write("lists/season", "\u{feff}BESIDE  bullring.trk\r\n\trandom\r\nEND\r\nnotes\r\n");
    for names in ["lists/season", "season --tracks lists"] {
        let season = scratch.json(&format!("season {names} -d novice --laps 1 --seed 1"));
        let races = season["races"].as_array().unwrap();
        let tracks: Vec<_> = races.iter().map(|race| race["track"].as_str().unwrap()).collect();
        assert!(
            matches!(tracks[..], ["beside.trk", "bullring.trk", last] if last.starts_with("random-"))
        );
    }
    scratch.write("season", "END");
    scratch.refuses("season season", 1, &["names no track"]);
}

#[test]
fn a_folder_of_format_1_is_taken_up() {
    use chicane::meeting::season::{SeasonFolder, SeasonResults};

    let scratch = Scratch::new();
    scratch.copy(&in_repository("tests/season/samples/season-1"), "old");
    let season = crate::season::meetings::season(&[crate::season::drivers::Cruiser::at(40.0)], 1);
    let folder = SeasonFolder::open(&scratch.path("old"), &season, &Default::default()).unwrap();
    let totals = SeasonResults { season: &season, store: &folder, records: None }.totals().unwrap();
    assert_eq!((totals.races, totals.standings[0].points), (1, 21));
}

#[test]
fn two_equal_seasons_at_once_both_end_well() {
    let scratch = Scratch::new();
    for attempt in 0..4 {
        let command = format!("{SEASON} --replays --json --out out{attempt}");
        let [a, b] = std::thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| scratch.run(&command))).map(|run| run.join().unwrap())
        });
        assert_eq!((a, scratch.files(&format!("out{attempt}/replays")).len()), (b, 2 * 6));
    }
}

#[test]
fn nothing_that_a_folder_names_is_run() {
    let scratch = Scratch::new();
    scratch.run("season oval -d novice -d B=novice --laps 1 --races 2 --out mine --shard 1/2");
    scratch.copy("mine".as_ref(), "sent");
    let flags = r#"["--driver=novice=exec:touch ran", "--driver=B=novice", "--trust"]"#;
    scratch.write(
        "sent/drivers.json",
        format!(r#"{{"version": 1, "folder": "..", "flags": {flags}}}"#),
    );
    scratch.refuses("season --out sent", 1, &["name them with -d"]);
    let settings = scratch.read("sent/settings.json");
    scratch.write("named/settings.json", settings.replace("\"B\"", "\"exec:touch ran\""));
    scratch.refuses("season --out named", 1, &["name them with -d"]);
    assert!(!scratch.path("ran").exists());

    // The user's own folder goes on, and the other does once its drivers are typed.
    let typed = scratch.json("season oval -d novice -d B=novice --laps 1 --races 2 --out sent");
    assert_eq!(scratch.json("season --out mine"), typed);
    assert!(scratch.files("sent") == scratch.files("mine"));
}

#[test]
fn a_season_s_folder_holds_no_path() {
    let scratch = Scratch::new();
    scratch.write("private/ant.toml", "driver = 'novice'");
    scratch.run("season oval --entries private --driver-logs private-logs --laps 1 --out out");
    assert!(
        scratch
            .files("out")
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("private"))
    );
}

#[test]
fn a_race_that_is_run_again_loses_its_old_replay() {
    let scratch = Scratch::new();
    let command = "season oval -d novice --laps 1 --races 2 --out out";
    scratch.run(&format!("{command} --replays"));
    fs::remove_file(scratch.path("out/races/1-oval-1.json")).unwrap();
    scratch.run(command);
    let kept = Vec::from_iter(scratch.files("out/replays").into_keys());
    assert_eq!(kept, ["1-oval-2.html", "1-oval-2.replay"].map(std::path::PathBuf::from));
    assert!(!scratch.read("out/report.html").contains("1-oval-1.html"));
}

#[test]
fn a_foreign_page_among_the_replays_is_replaced_only_by_force() {
    let scratch = Scratch::new();
    for (command, page) in [
        ("season oval -d novice --laps 1 --replays --out a", "a/replays/1-oval-1.html"),
        ("league b oval -d novice -d B=novice --laps 1 --races 1", "b/replays/0001-001-oval.html"),
    ] {
        scratch.write(page, "precious");
        scratch.refuses(command, 1, &[page, "--force"]);
        assert_eq!(scratch.read(page), "precious");
        scratch.run(&format!("{command} --force"));
        assert!(scratch.read(page).contains("<script"));
    }
}

#[cfg(unix)]
#[test]
fn a_season_or_a_league_in_a_read_only_folder_is_shown() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::new();
    for (show, folder, summary) in
        [("season --out a", "a", "a/report.html"), ("league b", "b", "b/index.html")]
    {
        let table = scratch.json(&format!("{show} oval -d novice -d B=novice --laps 1 --races 1"));
        fs::remove_file(scratch.path(summary)).unwrap();
        let allow =
            |mode| fs::set_permissions(scratch.path(folder), fs::Permissions::from_mode(mode));
        allow(0o555).unwrap();
        assert_eq!(scratch.json(show), table);
        assert!(!scratch.path(summary).exists());
        allow(0o755).unwrap();
    }
}
