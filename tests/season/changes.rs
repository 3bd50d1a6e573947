//! A season notices a change in how a driver drives, and nothing else.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use crate::scratch::{Scratch, assert_has};

const SEASON: &str = "season oval -d 'exec:sh bot/main.sh' -d novice --laps 1 --races 4 --seed 1";

/// Drives straight on, and gives up after 30 ticks. The `pace` of its module sets `vc`.
const MAIN: &str = r#"
. bot/lib/gears.sh
read -r session; echo '{"tick": -1, "protocol": 1}'
for tick in $(seq 0 29); do
    read -r line || exit; pace
    echo "{\"tick\": $tick, \"alpha_rad\": 0, \"vc_fps\": $vc}"
done
"#;
const STEADY: &str = "pace() { vc=30; }\n";
const LATE_CHANGE: &str = "pace() { vc=30; [ $tick = 28 ] && vc=31; }\n";
const RANDOM: &str = "pace() { vc=30.$$; }\n";

fn with_module(module: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("bot/main.sh", MAIN);
    scratch.write("bot/lib/gears.sh", module);
    scratch
}

fn half_run(module: &str) -> Scratch {
    let scratch = with_module(module);
    scratch.run(&format!("{SEASON} --out out --shard 1/2"));
    scratch
}

fn resume() -> String {
    format!("{SEASON} --out out")
}

/// A module that runs `command` when its driver is started for the fifth time.
fn during_the_run(command: &str) -> String {
    format!("echo >> starts.log; [ $(wc -l < starts.log) = 5 ] && {command}\n")
}

#[test]
fn an_edited_module_is_refused_until_it_is_put_back() {
    let scratch = half_run(STEADY);
    let before = scratch.files("out");
    scratch.write("bot/lib/gears.sh", LATE_CHANGE);
    scratch.refuses(&resume(), 1, &["driver main has changed", "out/races/1-oval-"]);
    assert!(scratch.files("out") == before);
    scratch.write("bot/lib/gears.sh", STEADY);
    assert_eq!(scratch.json(&resume())["races_finished"], 4);
}

#[test]
fn a_comment_or_a_stray_file_changes_nothing() {
    let scratch = half_run(STEADY);
    scratch.write("bot/main.sh", format!("# a comment{MAIN}"));
    scratch.write("bot/notes.txt", "stray");
    let before = scratch.files("out/races");
    assert_eq!(scratch.json(&resume()), scratch.json(SEASON));
    assert!(before.iter().all(|(file, bytes)| scratch.files("out/races")[file] == *bytes));
    assert!(!scratch.notes(&resume()).contains("checking"));
}

#[test]
fn a_change_that_no_file_name_betrays_is_found_by_driving() {
    let scratch = with_module("read -r speed < speed.txt; pace() { vc=$speed; }\n");
    scratch.write("speed.txt", "30\n");
    scratch.run(&format!("{SEASON} --out out --shard 1/2"));
    scratch.write("speed.txt", "31\n");
    scratch.refuses(&resume(), 1, &["driver main has changed"]);
}

#[test]
fn a_random_driver_is_known_by_its_id_and_its_results_stand() {
    let scratch = half_run(RANDOM);
    scratch.write("bot/main.sh", MAIN.replace("29", "28"));
    scratch.refuses(&resume(), 1, &["driver main has changed"]);
    scratch.write("bot/main.sh", MAIN);
    let (season, races) = (scratch.json(&resume()), scratch.files("out/races"));
    assert_eq!(season["races_finished"], 4);
    assert_has(&scratch.notes(&format!("{} --replays", resume())), &["gets no replay"]);
    assert!(scratch.files("out/races") == races && scratch.files("out/replays").is_empty());
    assert_eq!(scratch.json("season --out out"), season);
}

#[test]
fn an_edit_during_the_run_stops_it_only_if_it_changes_the_driving() {
    let command = format!("{} --threads 1", resume());
    let scratch = with_module(&(during_the_run("echo '# hm' >> bot/main.sh") + STEADY));
    assert_eq!(scratch.json(&command)["races_finished"], 4);

    let scratch = with_module(&(during_the_run("cp next.log bot/main.sh") + STEADY));
    scratch.write("next.log", MAIN.replace("29", "28"));
    scratch.refuses(&command, 1, &["driver main has changed"]);
    scratch.write("bot/main.sh", MAIN);
    assert_eq!(scratch.json(&command), scratch.json(SEASON));
}

#[test]
fn races_of_two_versions_are_never_added_up() {
    let module = during_the_run("echo 31 > speed.txt") + "read -r vc < speed.txt; pace() { :; }";
    let scratch = with_module(&module);
    for _ in 0..2 {
        scratch.write("speed.txt", "30\n");
        scratch.refuses(&format!("{} --threads 1", resume()), 1, &["driver main has changed"]);
    }
    assert!(!scratch.path("out/standings.json").exists());
}

#[test]
fn races_under_other_rules_count_only_if_they_come_out_the_same() {
    let scratch = Scratch::new();
    let command = "season oval -d novice --laps 1 --races 6 --seed 1 --out out";
    scratch.run(command);
    let (whole, race) = (scratch.files("out"), "out/races/1-oval-4.json");
    let other_rules = scratch.read(race).replace("\"rules\": ", "\"rules\": 9");
    scratch.write(race, &other_rules);
    assert_has(&scratch.notes(command), &["checking 1 stored race"]);
    assert_eq!(scratch.read(race), other_rules);
    scratch.write(race, other_rules.replace("\"damage\": ", "\"damage\": 1"));
    scratch.refuses(command, 1, &["a rule of the simulator has changed", race]);
    fs::remove_file(scratch.path(race)).unwrap();
    scratch.run(command);
    assert!(scratch.files("out") == whole);
}

#[test]
fn a_comparison_is_of_one_version() {
    let scratch = with_module(&(during_the_run("cp next.log bot/main.sh") + STEADY));
    scratch.write("next.log", MAIN.replace("29", "28"));
    let command = "compare 'exec:sh bot/main.sh' novice oval --laps 1 --threads 1";
    scratch.refuses(command, 1, &["driver main was edited"]);
}

#[test]
fn a_driver_that_cannot_start_is_refused_before_the_first_race() {
    let scratch = Scratch::new();
    for command in [
        "season oval --out out -d novice -d",
        "season oval -d",
        "compare novice",
        "classic oval -nd -d",
    ] {
        scratch.refuses(
            &format!("{command} 'exec:sh missing.sh'"),
            1,
            &["cannot start", "missing.sh"],
        );
    }
    assert!(!scratch.path("out").exists() && !scratch.path("result_oval.txt").exists());
}

#[test]
fn a_race_that_a_signal_to_the_job_cut_short_is_run_again() {
    let scratch = with_module(&(during_the_run("echo $$ > driver.pid && exec sleep 9") + STEADY));
    let mut command = scratch.command(&format!("{} --threads 1", resume()));
    let mut chicane = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let driver = || fs::read_to_string(scratch.path("driver.pid")).unwrap_or_default();
    while !driver().ends_with('\n') && chicane.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(5));
    }
    let signals = format!("kill {}; sleep 0.05; kill {}", driver().trim(), chicane.id());
    scratch.start("sh", &["-c", &signals]).status().unwrap();
    assert_eq!(chicane.wait().unwrap().code(), Some(130));
    assert_eq!(scratch.files("out/races").len(), 2);
    assert_eq!(scratch.json(&resume()), scratch.json(SEASON));
}

#[test]
fn a_change_that_shows_on_one_track_is_found_on_every_resume() {
    let on_hook = "case $session in *hook*) read -r vc < hook.txt;; *) vc=30;; esac";
    let scratch = with_module(&format!("pace() {{ {on_hook}; }}\n"));
    let command = "season oval hook kidney -d 'exec:sh bot/main.sh' --laps 1 --races 2 --out out";
    scratch.write("hook.txt", "30\n");
    scratch.run(command);
    fs::remove_file(scratch.path("out/races/3-kidney-2.json")).unwrap();
    scratch.write("hook.txt", "31\n");
    scratch.refuses(command, 1, &["driver main has changed", "hook"]);
}

#[test]
fn a_season_that_was_finished_under_other_rules_is_not_taken_for_an_edited_driver_s() {
    let scratch = with_module(STEADY);
    scratch.run(&resume());
    for (name, race) in scratch.files("out/races") {
        let other = String::from_utf8(race).unwrap().replace("\"rules\": ", "\"rules\": 9");
        scratch.write(&format!("out/races/{}", name.display()), other);
    }
    scratch.write("bot/main.sh", MAIN.replace("29", "28"));
    scratch.refuses(&resume(), 1, &["driver main has changed"]);
}

#[test]
fn a_file_that_a_command_names_is_never_an_output() {
    let scratch = with_module(STEADY);
    let race = "race oval -d 'exec:sh bot/main.sh' --telemetry bot/main.sh --force";
    scratch.refuses(race, 2, &["main.sh", "driver"]);
    assert_eq!(scratch.read("bot/main.sh"), MAIN);
}

#[test]
fn a_renamed_driver_goes_on_under_its_stored_name_and_another_is_refused() {
    let scratch = Scratch::new();
    let command = "season oval --laps 1 --seed 1 --out out -d novice -d";
    scratch.run(&format!("{command} k1999"));
    scratch.refuses(&format!("{command} td"), 1, &["drivers added: td", "removed: k1999"]);
    assert_eq!(
        scratch.json(&format!("{command} Kay=k1999 --races 2"))["standings"][0]["driver"],
        "k1999"
    );
}

#[test]
fn a_path_starts_from_where_it_is_typed_though_the_drivers_were_named_elsewhere() {
    let scratch = Scratch::new();
    scratch.write(
        "first/ant.sh",
        "read -r line; echo hello >&2; echo '{\"tick\": -1, \"protocol\": 1}'",
    );
    let mut first = scratch.command("season kidney --laps 1 -d 'exec:sh ant.sh' --out ../out");
    assert!(first.current_dir(scratch.path("first")).output().unwrap().status.success());
    scratch.run("season --out out --races 2 --driver-logs logs");
    assert!(scratch.path("logs").exists() && !scratch.path("first/logs").exists());
}
