//! Every flag that takes a path, from clap's own description. A new one fails here until it is
//! listed as an input or given a row as an output, and the row is then tried.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::{Arg, Command, value_parser};

use crate::scratch::{Scratch, assert_has, in_repository};

/// Paths that are only read. A leading `*` stands for any command.
const INPUTS: &[&str] = &[
    "* TRACK",
    "* --entries",
    "* --track",
    "* --tracks",
    "* --rars",
    "* --profile",
    "* --grant",
    // Written to, but only in folders of Chicane's own naming. `external::confinement` tries it.
    "* --driver-data",
    "eval FILE",
    "records --import",
    "replay --against",
    "replay FILE",
    "track import FILE",
    "train --from",
];

/// Flags that name a folder to add files to, each with a command that ends in it.
const FOLDERS: &[(&str, &str)] = &[
    ("bench --driver-logs", "bench oval -d novice --laps 1 --driver-logs"),
    ("bench --replays", "bench oval -d novice --laps 1 --replays"),
    ("compare --replays", "compare novice novice oval --laps 1 --pairs 1 --replays"),
    ("compare --driver-logs", "compare novice novice oval --laps 1 --pairs 1 --driver-logs"),
    ("driver check --driver-logs", "driver check novice --track oval --driver-logs"),
    ("league --driver-logs", "league site oval -d novice -d a=novice --laps 1 --driver-logs"),
    ("league DIR", "league -d novice -d a=novice --laps 1"),
    ("line --driver-logs", "line oval --driver-logs"),
    ("race --driver-logs", "race oval -d novice --laps 1 --driver-logs"),
    ("score --driver-logs", "score novice --driver-logs"),
    ("score --replays", "score novice --replays"),
    ("season --driver-logs", "season oval -d novice --laps 1 --driver-logs"),
    ("season --out", "season oval -d novice --laps 1 --out"),
    ("train racecraft --driver-logs", "train racecraft -o a.policy --driver-logs"),
    ("tune --driver-logs", "tune champion oval --param urge=0..1 -o a.toml --driver-logs"),
];

/// A flag that names a file to write.
struct Output {
    flag: &'static str,
    /// A quick command, which the file's name completes.
    line: &'static str,
    /// The files that this command reads.
    inputs: &'static [&'static str],
    /// Whether it replaces what it wrote before, with no `--force`.
    repeats: bool,
}

impl Output {
    fn command(&self, name: &str) -> String {
        self.line.replace("/dev/null", chicane::files::NULL_DEVICE) + name
    }
}

const fn output(flag: &'static str, line: &'static str, inputs: &'static [&'static str]) -> Output {
    Output { flag, line, inputs, repeats: true }
}

const fn original(
    flag: &'static str,
    line: &'static str,
    inputs: &'static [&'static str],
) -> Output {
    Output { flag, line, inputs, repeats: false }
}

const TRACK: &[&str] = &["oval.trk"];
const REPLAY: &[&str] = &["race.replay"];
const POLICY: &[&str] = &["sub.policy", "profile.csv"];

#[rustfmt::skip]
const OUTPUTS: &[Output] = &[
    output("eval --csv", "eval sub.policy --profile profile.csv --duration 2 --csv ", POLICY),
    output("eval --curve", "eval sub.policy --profile profile.csv --duration 2 --curve ", POLICY),
    output("eval --weights", "eval sub.policy --profile profile.csv --duration 2 --weights ", POLICY),
    output("eval --gif", "eval sub.policy --profile profile.csv --duration 2 --gif ", POLICY),
    output("eval --png", "eval sub.policy --profile profile.csv --duration 2 --png ", POLICY),
    output("line --csv", "line oval --csv ", TRACK),
    output("line --png", "line oval --png ", TRACK),
    output("race --html", "race oval -d novice --laps 1 --html ", TRACK),
    output("race --record", "race oval -d novice --laps 1 --record ", TRACK),
    output("race --records", "race oval -d novice --laps 1 --records ", TRACK),
    output("race --telemetry", "race oval -d novice --laps 1 --telemetry ", TRACK),
    output("records FILE", "records --import records1.dat ", &["records1.dat"]),
    output("replay --gif", "replay race.replay --size 64x64 --to 1 --gif ", REPLAY),
    output("replay --html", "replay race.replay --html ", REPLAY),
    output("replay --laps-html", "replay race.replay --laps-html ", REPLAY),
    output("replay --telemetry", "replay race.replay --telemetry ", REPLAY),
    output("replay --laps-png", "replay race.replay --size 400x300 --laps-png ", REPLAY),
    output("replay --movie", "replay race.replay --movie ", REPLAY),
    output("replay --png", "replay race.replay --size 64x64 --png ", REPLAY),
    output("season --records", "season oval -d novice --laps 1 --records ", TRACK),
    original("track close --output", "track close oval -o ", TRACK),
    original("track import --output", "track import ring.svg -o ", &["ring.svg"]),
    output("track import --png", "track import ring.svg -o /dev/null --png ", &["ring.svg"]),
    output("track show --png", "track show oval --png ", TRACK),
    original("track generate --output", "track generate -o ", &[]),
    original("train --output", "train pitch --profile profile.csv --duration 2 --trials 1 --lessons 1 -o ", &["profile.csv"]),
    original("tune --output", "tune champion oval --solo --laps 1 --param urge=0..1 --races 4 --pairs 2 --no-noise --png /dev/null -o ", TRACK),
    output("tune --png", "tune champion oval --solo --laps 1 --param urge=0..1 --races 4 --pairs 2 --no-noise -o /dev/null --png ", TRACK),
    // These take words that clap does not see as paths.
    output("", "classic 1 1 oval -nd --records ", TRACK),
    output("", "classic 1 1 oval -nd -mr", TRACK),
];

/// Such as `race --record` and `replay FILE`.
fn path_flags(command: &Command, prefix: &str, found: &mut BTreeSet<String>) {
    for arg in command.get_arguments().filter(|arg| is_path(arg)) {
        let name = arg.get_long().map_or_else(|| value_name(arg), |long| format!("--{long}"));
        found.insert(format!("{prefix}{name}"));
    }
    for inner in command.get_subcommands() {
        path_flags(inner, &format!("{prefix}{} ", inner.get_name()), found);
    }
}

fn is_path(arg: &Arg) -> bool {
    arg.get_value_parser().type_id() == value_parser!(PathBuf).type_id()
        || ["FILE", "OUT", "DIR", "PATH", "FOLDER"]
            .iter()
            .any(|word| value_name(arg).starts_with(word))
            && arg.get_action().takes_values()
}

fn value_name(arg: &Arg) -> String {
    arg.get_value_names().map_or(arg.get_id().as_str(), |names| &names[0]).to_uppercase()
}

#[test]
fn no_two_flags_clash() {
    chicane::cli::command().debug_assert();
}

#[test]
fn every_path_is_known_as_an_input_or_an_output() {
    let mut found = BTreeSet::new();
    path_flags(&chicane::cli::command(), "", &mut found);
    let is_input = |flag: &String| {
        let anywhere = format!("* {}", flag.rsplit(' ').next().unwrap());
        INPUTS.contains(&flag.as_str()) || INPUTS.contains(&anywhere.as_str())
    };
    found.retain(|flag| !is_input(flag));
    let files = OUTPUTS.iter().map(|output| output.flag).filter(|flag| !flag.is_empty());
    let tried = files.chain(FOLDERS.iter().map(|(flag, _)| *flag));
    assert_eq!(found, tried.map(String::from).collect());
}

fn furnished() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("{} --record race.replay", super::RACE));
    let policy = in_repository("tests/conditioned/underwater-format-1.policy");
    scratch.write("sub.policy", std::fs::read(policy).unwrap());
    scratch.write(
        "ring.svg",
        r#"<svg><path d="M0,0h99a40,40 0 0 0 0,-80h-99a40,40 0 0 0 0,80"/></svg>"#,
    );
    scratch.write("profile.csv", "0,0.1\n1,0.2\n");
    scratch.write("records1.dat", "1\nother.trk 5.5\tOld\n");
    scratch
}

/// A name that the flag takes as it is.
fn name_for(output: &Output) -> &'static str {
    match output.flag {
        "tune --output" => "out.toml",
        _ if output.line.ends_with("--movie ") || output.line.ends_with("-mr") => "out.xy",
        _ => "out",
    }
}

#[test]
fn no_output_replaces_an_input_even_by_force() {
    let scratch = furnished();
    for output in OUTPUTS {
        for input in output.inputs {
            let name = name_for(output);
            std::fs::hard_link(scratch.path(input), scratch.path(name)).unwrap();
            let before = scratch.files(".");
            scratch.refuses(&(output.command(name) + " --force"), 2, &[name, "itself"]);
            assert!(scratch.files(".") == before, "{}", output.line);
            std::fs::remove_file(scratch.path(name)).unwrap();
        }
    }
}

#[test]
fn only_force_replaces_a_file_of_another_kind() {
    let scratch = furnished();
    for output in OUTPUTS {
        let name = name_for(output);
        let line = output.command(name);
        scratch.write(name, "my notes");
        let before = scratch.files(".");
        scratch.refuses(&line, 1, &[name, "--force"]);
        assert!(scratch.files(".") == before, "{line}");

        scratch.run(&format!("{line} --force"));
        assert_ne!(scratch.bytes(name), b"my notes", "{line}");
        scratch.ends(&line, if output.repeats { 0 } else { 1 });
    }
}

#[test]
fn a_path_that_cannot_be_written_is_found_first() {
    let scratch = furnished();
    let before = scratch.files(".");
    for output in OUTPUTS {
        let (printed, message) = scratch.ends(&output.command("nowhere/out"), 1);
        assert_eq!(printed, "");
        assert_has(&message, &["cannot write nowhere/out"]);
    }
    for (_, line) in FOLDERS {
        scratch.refuses(&format!("{line} profile.csv"), 1, &["profile.csv"]);
    }
    assert!(scratch.files(".") == before);
}
