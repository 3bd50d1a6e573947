//! A season that gains races and tracks, changes its scoring, or is gone on with by its folder alone.

use std::fs;

use crate::scratch::{Scratch, assert_has, end, in_repository};

const SEASON: &str = "season -d novice -d B=novice --laps 1 --seed 1";

#[test]
fn a_grown_season_keeps_its_races_and_ends_as_one_that_began_so() {
    let scratch = Scratch::new();
    scratch.run(&format!("{SEASON} oval --races 9 --out grown"));
    let whole = format!("{SEASON} --races 10 --scoring 7,3 --out");
    // The new track comes last, wherever it is named.
    assert_has(
        &scratch.notes(&format!("{whole} grown bullring oval")),
        &["9 races finished; 11 to go"],
    );
    let season = scratch.json(&format!("{whole} whole oval bullring"));
    assert!(scratch.files("grown") == scratch.files("whole"));
    let points = |entry: usize| season["standings"][entry]["points"].as_u64().unwrap();
    assert_eq!(points(0) + points(1), 20 * (7 + 3));
    scratch.refuses("season --out grown --races 9", 1, &["races: was 10, now 9"]);
    scratch.refuses("season --out grown bullring", 1, &["tracks removed: oval.trk"]);
}

#[test]
fn the_folder_alone_goes_on_from_anywhere_and_then_needs_no_driver() {
    let scratch = Scratch::new();
    scratch.write("in/ant.toml", "driver = 'novice'");
    let command = "season oval -d novice --entries in --laps 1 --races 2 --surface 2 --seed 1";
    scratch.run(&format!("{command} --out out --shard 1/2"));
    let mut elsewhere = scratch.command("season --out ../out --json");
    elsewhere.current_dir(scratch.path("in"));
    let whole = scratch.run(&format!("{command} --json"));
    assert_eq!(end(elsewhere, 0).0, whole);

    fs::remove_dir_all(scratch.path("in")).unwrap();
    assert_eq!(scratch.run("season --out out --json"), whole);
    assert_eq!(scratch.json("season --out out --scoring f1")["races"][0]["cars"][0]["points"], 10);
    scratch.refuses("season --out out --surface 1", 1, &["surface: was 2, now 1"]);
    scratch.refuses("season --out out --races 3", 1, &["name them with -d"]);
    assert_eq!(scratch.json("season --out out --races 2")["races_finished"], 2);
}

#[test]
fn a_season_of_format_1_is_shown_and_grows() {
    let scratch = Scratch::new();
    scratch.copy(&in_repository("tests/released/654e5be/season"), "released");
    assert_eq!(scratch.json("season --out released --scoring f1")["races_finished"], 4);
    assert_eq!(scratch.json("season --out released")["scoring"], "f1");

    scratch.copy(&in_repository("tests/season/samples/unfinished-1"), "old");
    let command = "season bullring oval -d novice -d novice --laps 1 --qualify-laps 1 --seed 1";
    let grown = scratch.json("season bullring oval --races 3 --out old");
    let new = scratch.json(&format!("{command} --races 3"));
    assert_eq!(grown["standings"], new["standings"]);
    // The stored race gains none of the figures that format 1 lacked.
    assert_eq!(grown["races"].as_array().unwrap()[1..], new["races"].as_array().unwrap()[1..]);
}

#[test]
fn the_qualifying_cut_can_be_moved_or_off() {
    let scratch = Scratch::new();
    let command = "season bullring -d novice -d k1999 --laps 1 --qualify-laps 1 --seed 1";
    let starters = |cut: &str| {
        let season = scratch.json(&format!("{command} --qualify-cut {cut} --out {cut}"));
        season["races"][0]["cars"].as_array().unwrap().len()
    };
    assert_eq!(["1", "3", "off"].map(starters), [1, 2, 2]);
    scratch.refuses("season --out off --qualify-cut 1.2", 1, &["cut: was off, now 1.2"]);
}

#[test]
fn the_report_links_each_kept_race_to_its_page() {
    let scratch = Scratch::new();
    scratch.run(&format!("{SEASON} oval --replays --out out"));
    scratch.run("season --out out --races 2");
    for page in ["replays/1-oval-1.html", "replays/1-oval-2.html"] {
        assert_has(&scratch.read("out/report.html"), &[&format!("href=\"{page}#car=")]);
        assert_has(&scratch.read(&format!("out/{page}")), &["<script"]);
    }
}
