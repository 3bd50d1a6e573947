//! A league or a season counts a race only while its driver would still drive it.

use std::collections::BTreeSet;
use std::fs;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::scratch::{Scratch, assert_has};

const RULES: &str = "--laps 1 --seed 1 --threads 8";
const SEED: u64 = 1;

/// A driver that gives up on the tick that the shell word `last` gives, and so signs each race.
fn quitter(last: &str) -> String {
    format!(
        r#"read -r session; echo '{{"tick": -1, "protocol": 1}}'
        for tick in $(seq 0 $(({last} - 1))); do
            read -r line || exit; echo '{{"tick": '$tick', "alpha_rad": 0, "vc_fps": 30}}'
        done; read -r line; exit 3
        "#
    )
}

fn submit(scratch: &Scratch, folder: &str, script: &str) {
    scratch.write(&format!("{folder}/entry.toml"), "driver = 'exec:sh main.sh'");
    scratch.write(&format!("{folder}/main.sh"), script);
}

/// The notes of a run of the league in `out`, with these tracks and drivers.
fn league(scratch: &Scratch, arguments: &str) -> String {
    scratch.notes(&format!("league out {arguments} {RULES} --races 2 --no-replays"))
}

fn page_of(scratch: &Scratch, name: &str) -> String {
    let pages =
        scratch.files("out/pages").into_values().map(|page| String::from_utf8(page).unwrap());
    pages.into_iter().find(|page| page.contains(&format!("<h1><bdi>{name}</bdi>"))).unwrap()
}

/// The ticks on which a text says that a driver gave up.
fn last_ticks(text: &str) -> BTreeSet<usize> {
    let ticks = text.split("on tick ").skip(1);
    ticks.map(|rest| rest.split([',', '<']).next().unwrap().parse().unwrap()).collect()
}

#[test]
fn another_built_in_driver_is_a_new_entry_and_a_new_name_is_not() {
    let scratch = Scratch::new();
    league(&scratch, "oval -d k1999 -d novice");
    assert_has(&league(&scratch, "oval -d k1999-tuned -d novice"), &["no longer racing: k1999;"]);
    assert_eq!(scratch.files("out/races").len(), 4);
    league(&scratch, "oval -d Kay=k1999 -d novice");
    assert_eq!(scratch.files("out/races").len(), 4);
    assert_has(&page_of(&scratch, "Kay"), &["2 races"]);
}

#[test]
fn an_edit_that_changes_no_driving_keeps_the_races_whatever_the_rivals_do() {
    let scratch = Scratch::new();
    for (entry, last) in [("ann", "3"), ("bob", "4"), ("cat", "5")] {
        submit(&scratch, &format!("in/{entry}"), &quitter(last));
    }
    league(&scratch, "oval --entries in");
    for litter in ["Thumbs.db", "main.sh~", "README.md"] {
        scratch.write(&format!("in/ann/{litter}"), "litter");
    }
    submit(&scratch, "in/ann", &format!("# A comment.\n{}", quitter("3")));
    submit(&scratch, "in/bob", &quitter("6"));
    let notes = league(&scratch, "oval --entries in");
    assert_has(&notes, &["dropped 2 races of bob, as it has changed", "found 2 races"]);
    assert_eq!(notes.matches("dropped").count(), 1, "{notes}");
    assert!(!league(&scratch, "oval --entries in").contains("checking"));
}

#[test]
fn a_change_that_shows_only_in_traffic_is_found() {
    let scratch = Scratch::new();
    submit(&scratch, "in/ann", &quitter("3"));
    league(&scratch, "oval --entries in -d novice -d k1999");
    submit(
        &scratch,
        "in/ann",
        &quitter("$(case $session in *entries?:3*) echo 4;; *) echo 3;; esac)"),
    );
    assert_has(
        &league(&scratch, "oval --entries in -d novice -d k1999"),
        &["dropped 2 races of ann", "heat 1.1"],
    );
}

#[test]
fn a_command_whose_data_has_changed_races_again() {
    let scratch = Scratch::new();
    scratch.write("main.sh", quitter("$(cat $1.csv)"));
    let arguments = "oval -d 'A=exec:sh main.sh a' -d 'B=exec:sh main.sh b' -d novice";
    ["a.csv", "b.csv"].iter().for_each(|file| scratch.write(file, "3"));
    league(&scratch, arguments);
    scratch.write("b.csv", "4");
    let notes = league(&scratch, arguments);
    assert!(notes.contains("dropped 2 races of B") && !notes.contains("races of A"), "{notes}");
    assert_eq!(last_ticks(&page_of(&scratch, "B")), [4].into());
}

#[cfg(target_os = "linux")]
#[test]
fn an_entry_races_again_once_it_has_the_grant_that_it_needs() {
    let scratch = Scratch::new();
    let data = tempfile::tempdir().unwrap();
    fs::write(data.path().join("last"), "7").unwrap();
    submit(
        &scratch,
        "in/ann",
        &quitter(&format!("$(cat {}/last || echo 1)", data.path().display())),
    );
    league(&scratch, "oval --entries in -d novice");
    let notes =
        league(&scratch, &format!("oval --entries in -d novice --grant {}", data.path().display()));
    assert_has(&notes, &["dropped 2 races of ann"]);
    assert_eq!(last_ticks(&page_of(&scratch, "ann")), [7].into());
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_field_that_is_too_large_for_a_robot_is_refused_before_any_race() {
    let scratch = Scratch::new();
    scratch.run("driver new robot.cpp");
    let crowd = "-d novice ".repeat(34);
    scratch.refuses(
        &format!("league out parkland -d robot.cpp {crowd} --field 35"),
        1,
        &["up to 32 cars"],
    );
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_track_that_is_edited_under_its_old_name_is_another_track() {
    let scratch = Scratch::new();
    league(&scratch, "oval -d novice -d B=novice");
    scratch.write("oval.trk", scratch.read("oval.trk").replace("200", "210"));
    league(&scratch, "oval -d novice -d B=novice");
    assert_has(&scratch.run("league out"), &["4 races of 1 lap on 2 tracks"]);
    assert_has(&page_of(&scratch, "B"), &["<bdi>oval.trk</bdi>", "oval.trk (layout 2)"]);
}

#[test]
fn a_late_namesake_takes_neither_the_name_nor_the_page_of_the_first() {
    let scratch = Scratch::new();
    scratch.write("sm/Ann/entry.toml", "driver = 'k1999'");
    league(&scratch, "oval --entries sm -d novice");
    let pages = scratch.files("out/pages");
    scratch.write("late/Ann/entry.toml", "driver = 'novice'");
    let notes = league(&scratch, "oval --entries late --entries sm -d novice");
    assert_has(&notes, &["late/Ann races as Ann #2", "found 2 races"]);
    assert!(pages.keys().all(|page| scratch.path("out/pages").join(page).exists()));
    assert_eq!(scratch.json("league out")["ratings"][0]["name"], "Ann");
    let site: String =
        scratch.files("out").values().map(|bytes| String::from_utf8_lossy(bytes)).collect();
    assert!(!site.contains("sm/") && !site.contains("late/"));
}

/// Two entries and a command, which are edited, moved and restored at random.
struct Garage {
    scratch: Scratch,
    random: Xoshiro256PlusPlus,
    /// By driver, the last tick on the oval and on the bullring.
    last: [[usize; 2]; 3],
    folder: usize,
}

impl Garage {
    const NAMES: [&str; 3] = ["cat", "ann", "bob"];
    const ORIGINAL: [[usize; 2]; 3] = [[2, 2], [3, 3], [4, 4]];

    fn new(seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let garage = Self { scratch: Scratch::new(), random, last: Self::ORIGINAL, folder: 0 };
        (0..3).for_each(|driver| garage.write(driver, 0));
        garage
    }

    /// The command keeps its numbers in a file that no bundle holds.
    fn write(&self, driver: usize, comment: u32) {
        let [oval, bullring] = self.last[driver];
        let last = format!("case $session in *bullring*) echo {bullring};; *) echo {oval};; esac");
        if driver == 0 {
            self.scratch.write("cat.sh", format!("# {comment}\n{}", quitter("$(. ./numbers)")));
            self.scratch.write("numbers", last);
        } else {
            let script = format!("# {comment}\n{}", quitter(&format!("$({last})")));
            submit(&self.scratch, &format!("in{}/{}", self.folder, Self::NAMES[driver]), &script);
        }
    }

    fn change(&mut self) {
        let (driver, mut comment) = (self.random.random_range(0..3), 0);
        match self.random.random_range(0..6) {
            0 => comment = self.random.random(),
            1 => {
                let [from, to] =
                    [0, 1].map(|step| self.scratch.path(&format!("in{}", self.folder + step)));
                fs::rename(from, to).unwrap();
                self.folder += 1;
            }
            2..=3 => {
                self.last[driver][self.random.random_range(0..2)] = self.random.random_range(5..20)
            }
            _ => {
                self.last = Self::ORIGINAL;
                (0..3).for_each(|driver| self.write(driver, 0));
            }
        }
        self.write(driver, comment);
    }

    fn arguments(&self) -> String {
        format!("oval bullring -d 'cat=exec:sh cat.sh' --entries in{}", self.folder)
    }
}

#[test]
fn a_resumed_league_counts_only_what_its_drivers_would_drive() {
    let mut garage = Garage::new(SEED);
    let (mut before, mut changes) = (garage.last, 0);
    for step in 0..10 {
        let notes = league(&garage.scratch, &garage.arguments());
        for (driver, name) in Garage::NAMES.iter().enumerate() {
            let page = page_of(&garage.scratch, name);
            assert_eq!(last_ticks(&page), garage.last[driver].into(), "{name} at {step}: {notes}");
            let is_same = before[driver] == garage.last[driver];
            assert!(!(is_same && notes.contains(&format!("of {name}, as"))), "at {step}: {notes}");
            changes += usize::from(!is_same);
        }
        before = garage.last;
        (0..3).for_each(|_| garage.change());
    }
    assert!(changes >= 4, "{changes}");
}

#[test]
fn a_resumed_season_counts_only_what_its_drivers_would_drive() {
    let mut garage = Garage::new(SEED);
    let mut statuses = BTreeSet::new();
    for races in 1..=10 {
        let command =
            format!("season {} {RULES} --races {races} --out out --json", garage.arguments());
        let status = i32::from(garage.last != Garage::ORIGINAL);
        let (printed, notes) = garage.scratch.ends(&command, status);
        match status {
            0 => assert_eq!(last_ticks(&printed), [2, 3, 4].into()),
            _ => assert!(printed.is_empty() && notes.contains("has changed"), "{notes}"),
        }
        statuses.insert(status);
        garage.change();
    }
    assert_eq!(statuses.len(), 2);
}

#[test]
fn heats_that_new_rules_would_change_are_dropped_for_every_entry() {
    let scratch = Scratch::new();
    let drivers = "oval -d novice -d B=novice -d C=novice --field 2";
    league(&scratch, drivers);
    scratch.write(
        "out/league.json",
        scratch.read("out/league.json").replace("\"rules\": ", "\"rules\": 9"),
    );
    for (name, race) in scratch.files("out/races") {
        let other = String::from_utf8(race).unwrap().replace("\"damage\": 0", "\"damage\": 1");
        scratch.write(&format!("out/races/{}", name.display()), other);
    }
    assert_eq!(league(&scratch, drivers).matches("or a rule has changed: heat").count(), 3);
}

#[test]
fn a_change_in_traffic_is_found_though_the_rival_has_changed_too() {
    let scratch = Scratch::new();
    submit(&scratch, "in/ann", &quitter("3"));
    submit(&scratch, "in/bob", &quitter("5"));
    league(&scratch, "oval --entries in");
    let in_traffic = "$(case $session in *entries?:2*) echo 4;; *) echo 3;; esac)";
    submit(&scratch, "in/ann", &quitter(in_traffic));
    submit(&scratch, "in/bob", &quitter("6"));
    league(&scratch, "oval --entries in");
    assert_eq!(last_ticks(&page_of(&scratch, "ann")), [4].into());
}

#[test]
fn no_command_puts_logs_or_kept_data_in_a_league() {
    let scratch = Scratch::new();
    league(&scratch, "oval -d novice -d B=novice");
    for command in ["race oval -d novice", "compare novice k1999 oval"] {
        for flag in ["--driver-logs", "--driver-data"] {
            scratch.refuses(&format!("{command} {flag} out/private"), 2, &["would be published"]);
        }
    }
}
