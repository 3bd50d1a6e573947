//! Season folders that earlier versions wrote.

use std::fs;

use serde_json::Value;

use crate::scratch::{Scratch, assert_has, in_repository};

const RELEASED: &str =
    "season hook kidney -d k1999 -d novice -d neural --laps 2 --races 2 --qualify --out old";

fn with_copy_of(folder: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&in_repository(folder), "old");
    scratch
}

#[test]
fn a_finished_season_gives_its_standings_whatever_has_become_of_its_drivers() {
    let scratch = with_copy_of("tests/released/654e5be/season");
    let (races, standings) = (scratch.files("old/races"), scratch.read("old/standings.json"));
    for summary in ["standings.json", "report.html"] {
        fs::remove_file(scratch.path("old").join(summary)).unwrap();
    }
    let then = fs::read(in_repository("tests/released/654e5be/season.json")).unwrap();
    assert_eq!(scratch.json(RELEASED), serde_json::from_slice::<Value>(&then).unwrap());
    assert!(scratch.files("old/races") == races && scratch.read("old/standings.json") == standings);
    assert!(scratch.read("old/report.html").contains("neural"));

    // As if the built-in drivers had been slower then.
    let race = "old/races/1-hook-1.json";
    scratch.write(race, scratch.read(race).replace("24.11563", "25.11563"));
    assert_has(&scratch.notes(RELEASED), &["neural", "shown as it was driven then"]);
    fs::remove_file(scratch.path("old/races/2-kidney-2.json")).unwrap();
    let races = scratch.files("old/races");
    scratch.refuses(RELEASED, 1, &["neural", "has changed"]);
    assert!(scratch.files("old/races") == races);
}

#[test]
fn an_unfinished_season_of_any_format_goes_on_if_its_drivers_drive_the_same() {
    let command =
        "season bullring -d novice -d novice --laps 1 --races 2 --qualify-laps 1 --seed 1";
    for sample in ["unfinished-1", "unfinished-2"] {
        let scratch = with_copy_of(&format!("tests/season/samples/{sample}"));
        let (old, new) = (scratch.json(&format!("{command} --out old")), scratch.json(command));
        assert_eq!((&old["standings"], &old["races"][1]), (&new["standings"], &new["races"][1]));
    }
}
