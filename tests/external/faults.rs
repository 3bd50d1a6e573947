//! Chicane's own failure, or the machine's, is never a driver's result.

use std::process::Stdio;

use chicane::driver::{Abort, Conditions, Driver, Failure};
use chicane::external::Options;
use chicane::meeting::{Outcome, Session};
use chicane::sim::{Controls, Settings, Situation};

use crate::external::{entrant, eventually, exec, fixture, kidney, mock};
use crate::scratch::{PROGRAM, Scratch, assert_has, end, succeed};

/// A command, run under a `ulimit`, with twelve drivers that exit on tick 3.
fn crowded(scratch: &Scratch, limit: &str, arguments: &str) -> std::process::Command {
    let drivers = if arguments.starts_with("classic") { r#""$1" "# } else { r#"-d "$1" "# };
    let script = format!(r#"ulimit {limit}; exec "$0" {arguments} {}"#, drivers.repeat(12));
    scratch.start("sh", &["-c", &script, PROGRAM, &mock("exit")])
}

#[test]
fn the_limit_on_open_files_is_raised() {
    let result = succeed(crowded(&Scratch::empty(), "-Sn 32", "race kidney --laps 1 --json"));
    assert_eq!(result.matches(r#""reason": "on tick 3, the driver exited"#).count(), 12);
}

#[test]
fn a_full_table_of_open_files_stops_every_command_and_is_not_stored() {
    let scratch = Scratch::empty();
    let season = "season kidney --laps 1 --seed 1 --json --replays --out out";
    for command in [
        "race kidney --laps 1 --json",
        season,
        "season kidney --laps 1 --practice 1",
        "compare novice novice kidney --laps 1",
        "classic 12 1 kidney -nd -d",
    ] {
        let (stdout, stderr) = end(crowded(&scratch, "-n 32", command), 1);
        assert_has(&stderr, &["cannot run the driver mock", "Too many open files"]);
        assert!(!stdout.contains("open files"), "{stdout}");
    }
    let resumed = succeed(crowded(&scratch, "-Sn 32", season));
    assert_eq!(resumed.matches(r#""reason": "on tick 3, the driver exited"#).count(), 12);
}

#[test]
fn a_signal_that_reaches_a_driver_first_is_no_retirement() {
    for habit in ["once-hang", "tidy-hang"] {
        let (scratch, driver) = (Scratch::empty(), mock(habit));
        let season =
            |out| ["season", "kidney", "--laps=1", "--seed=1", "-d", &driver, "--out", out];
        let mut command = scratch.command(&season("broken"));
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        assert!(eventually(|| scratch.path("family.pid").exists()));
        let script = format!("kill $(cat family.pid); sleep 0.1; kill {}", run.id());
        succeed(scratch.start("sh", &["-c", &script]));
        assert_eq!(run.wait().unwrap().code(), Some(130));
        assert_eq!(scratch.json(&season("broken")), scratch.json(&season("whole")));
    }
}

#[test]
fn a_stop_aborts_the_session_and_retires_nobody() {
    let options = Options::default();
    let entrant = chicane::entry::find_with(&mock("hang"), &options).unwrap();
    let mut drivers = [entrant.plan(&kidney(), Conditions::default()).driver()];
    let mut session = Session::new(kidney(), Settings::race(1, 1), &mut drivers).unwrap();
    session.run_for(3);
    options.stop.stop();
    session.run();
    assert_eq!((session.check(), session.sim().tick()), (Err(Abort::Stopped), 3));
    assert_eq!(session.result(&[""], 0).cars[0].status, Outcome::Running);
}

/// Passes on only what a wrapper must.
struct Wrapper(Box<dyn Driver>);

impl Driver for Wrapper {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        Ok(Controls { side_vision: true, ..self.0.drive(situation)? })
    }
}

#[test]
fn an_abort_passes_through_a_wrapper() {
    let options = Options::default();
    let entrant = chicane::entry::find_with(&mock("hang"), &options).unwrap();
    let wrapper = Wrapper(entrant.plan(&kidney(), Conditions::default()).driver());
    let mut session =
        Session::owning(kidney(), Settings::race(1, 1), vec![Box::new(wrapper)]).unwrap();
    session.run_for(3);
    options.stop.stop();
    session.run();
    assert_eq!(session.check(), Err(Abort::Stopped));
    assert_eq!(session.result(&[""], 0).cars[0].status, Outcome::Running);
}

#[test]
fn a_driver_that_cannot_start_is_found_without_a_race() {
    let scratch = Scratch::empty();
    let start = |name: &str| {
        chicane::entry::check_start(&*entrant(&scratch, name), &kidney(), &Settings::race(2, 1))
    };
    assert_eq!(start(&mock("crash")), Ok(()));
    let failure = start("exec:sh missing.sh").unwrap_err().unless_abort().unwrap();
    assert_has(&failure.to_string(), &["at start-up", "missing.sh"]);
}

#[test]
fn a_command_names_its_files() {
    let (script, table) = (fixture("mock.sh"), fixture("reasons.txt"));
    let inner = shell_words::join(["sh", &script]);
    let command = exec(["sh", "-c", &inner, &format!("--table={table}")]);
    let files = chicane::entry::files_of(&*entrant(&Scratch::empty(), &command));
    assert!(files.contains(&script.into()) && files.contains(&table.into()), "{files:?}");
}
