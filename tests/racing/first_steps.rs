//! What a newcomer tries first: the help, names for surfaces, `--param` and a RARS folder.

use chicane::sim::Surface;

use crate::scratch::{Scratch, assert_has, succeed};

/// The words of the `chicane` command in a line of shell.
fn command_in(line: &str) -> Vec<String> {
    let command = &line[line.find("chicane ").unwrap_or_else(|| panic!("no command in {line}"))..];
    let command = command.split(['>', ')']).next().unwrap().split(":::").next().unwrap();
    shell_words::split(&command.replace("{}", "1")).unwrap()
}

fn check_examples(command: &mut clap::Command, path: &[&str]) {
    for help in [command.render_help().to_string(), command.render_long_help().to_string()] {
        assert!(help.starts_with("Example"), "{path:?}: {help}");
        let lines = help.lines().skip(1).take_while(|line| !line.is_empty());
        let examples: Vec<_> = lines.map(command_in).collect();
        assert!(examples.iter().any(|words| words.iter().take(path.len()).eq(path)), "{path:?}");
        for words in examples {
            if let Err(error) = chicane::cli::command().try_get_matches_from(&words) {
                assert_eq!(error.exit_code(), 0, "{words:?}: {error}");
            }
        }
    }
    for inner in command.get_subcommands_mut().filter(|inner| inner.get_name() != "help") {
        let name = inner.get_name().to_owned();
        check_examples(inner, &[path, &[&name]].concat());
    }
}

#[test]
fn every_help_starts_with_examples_that_parse() {
    check_examples(&mut chicane::cli::command(), &["chicane"]);
    let scratch = Scratch::empty();
    let help = scratch.run("classic -h");
    scratch.run(&command_in(help.lines().nth(1).unwrap())[1..]);
}

#[test]
fn a_surface_has_a_name_and_a_number() {
    let scratch = Scratch::new();
    let race = |road| scratch.run(&format!("race oval -d novice --seed 1 --json --surface {road}"));
    assert_eq!(["loose", "hard", "Asphalt"].map(race), ["0", "1", "2"].map(race));
    assert_ne!(race("loose"), race("hard"));
    for command in ["race", "train racer -o a.policy", "train racecraft -o a.policy"] {
        scratch.refuses(&format!("{command} --surface ice"), 2, &["loose", "hard", "asphalt"]);
    }
    let read: Vec<Surface> = serde_json::from_str(r#"["loose", 2]"#).unwrap();
    assert_eq!(serde_json::to_string(&read).unwrap(), "[0,2]");
    assert!(serde_json::from_str::<Surface>("1.5").is_err());
}

#[test]
fn a_param_does_what_an_entry_file_does() {
    let scratch = Scratch::new();
    scratch
        .write("a.toml", "name = 'champion'\ndriver = 'champion'\nparams = { careful_grip = 0.8 }");
    let race = |flags| scratch.ends(&format!("race oval --laps 2 --seed 1 --json {flags}"), 0);
    let (result, notes) = race("-d novice -d champion -d b=champion --param careful_grip=.8");
    assert_has(&notes, &["champion: careful_grip = 0.8"]);
    assert_eq!(result, race("-d novice -d a.toml -d b=champion").0);
    assert_ne!(result, race("-d novice -d champion -d b=champion").0);
    assert_eq!(
        race("-d a.toml --param careful_grip=0.9").0,
        race("-d champion --param careful_grip=0.9").0
    );
}

#[test]
fn a_param_that_would_do_nothing_is_refused() {
    let scratch = Scratch::new();
    for (flags, status, phrase) in [
        ("--param urge=1", 2, "--driver"),
        ("-d champion --param urge", 2, "NAME=VALUE"),
        ("-d champion --param urge=nan", 2, "finite"),
        ("-d novice --param urge=1", 2, "no -d driver has a parameter 'urge'"),
        ("-d novice -d champion --param urg=1", 1, "urge"),
        ("-d champion --param urge=high", 1, "must be a number"),
    ] {
        scratch.refuses(&format!("race oval {flags}"), status, &[phrase]);
    }
}

#[test]
fn a_rars_folder_gives_the_tracks_that_are_found_nowhere_else() {
    let scratch = Scratch::new();
    for name in ["rars/tracks/Far.trk", "rars/tracks/hook.trk", "tracks/near.trk"] {
        scratch.write(name, scratch.read("oval.trk"));
    }
    let race = |words| scratch.json(&format!("race -d novice --laps 1 --seed 1 {words}"));
    assert_eq!(race("near")["track"], "near.trk");
    assert_eq!(race("far --rars rars")["track"], "Far.trk");
    assert_eq!(race("hook --rars rars"), race("hook"));
    for line in ["race far -d novice --laps 1", "classic 1 1 far -nd -d novice"] {
        let mut command = scratch.command(line);
        command.env("CHICANE_RARS", scratch.path("rars"));
        assert_has(&succeed(command), &["Far.trk"]);
    }
    scratch.refuses("race --rars rars/tracks", 1, &["no RARS folder"]);
}

#[test]
#[ignore = "needs g++"]
fn a_rars_folder_gives_robots_by_name() {
    let scratch = Scratch::new();
    let robot = r#"#include "car.h"
        con_vec Bee(situation &s) {
            con_vec c = {}; c.vc = chicane_param("speed", 20); c.fuel_amount = 9; return c;
        }"#;
    scratch.write("rars/robots/b01.cpp", robot);
    scratch.write("rars/robots/novice.cpp", "not C++");
    let race = |flags| scratch.json(&format!("race oval --laps 1 --seed 1 --rars rars {flags}"));
    let by_name = race("-d novice -d Wasp=bee");
    assert_eq!(by_name, race("-d novice -d Wasp=rars/robots/b01.cpp"));
    assert_ne!(by_name, race("-d novice -d Wasp=bee --param speed=25"));
    scratch.refuses("race oval --rars rars -d bee --param sped=25", 2, &["'sped', only speed"]);
}
