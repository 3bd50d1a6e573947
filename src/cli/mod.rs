//! The command line. Each command's file parses its arguments, calls the library and prints.

mod bench;
mod claim;
mod classic;
mod compare;
mod driver;
mod eval;
mod film;
mod interrupt;
mod league;
mod line;
mod options;
mod output;
mod race;
mod records;
mod replay;
mod score;
mod season;
mod tasks;
mod threads;
mod track;
mod train;
mod tune;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// Race robot drivers under the rules of RARS, benchmark them, and train new ones.
#[derive(Parser)]
#[command(name = "chicane", version, max_term_width = 100)]
#[command(before_help = "Examples:
  chicane race kidney -d champion -d k1999 --html race.html
  chicane driver new ant
  chicane race --help")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Race(race::Args),
    Bench(bench::Args),
    Line(line::Args),
    Track(track::Args),
    Replay(replay::Args),
    Season(season::Args),
    League(league::Args),
    Compare(compare::Args),
    Tune(tune::Args),
    Score(score::Args),
    Records(records::Args),
    Classic(classic::Args),
    Driver(driver::Args),
    Train(Box<train::Args>),
    Eval(eval::Args),
    /// Print a script that lets a shell complete these commands
    #[command(before_help = "Example:\n  source <(chicane completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Arguments that parse but do not make sense together. Exits with status 2, as clap's errors do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

impl UsageError {
    fn of(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// The values, and the message of each error.
fn split_errors<T>(
    results: impl IntoIterator<Item = Result<T, impl ToString>>,
) -> (Vec<T>, Vec<String>) {
    let (mut values, mut failures) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => failures.push(error.to_string()),
        }
    }
    (values, failures)
}

/// Fails if there are `failures`, each of which is then printed as an error of its own.
fn fail_on(failures: &[String]) -> anyhow::Result<()> {
    anyhow::ensure!(failures.is_empty(), failures.join("\nerror: "));
    Ok(())
}

/// The commands and their flags.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    run(std::env::args_os().collect()).into()
}

/// Runs the program, once in a process, and gives the exit status. `arguments` start with its name.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let matches = command().get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        Command::Race(args) => race::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Line(args) => line::run(args),
        Command::Track(args) => track::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Season(args) => season::run(args, &matches),
        Command::League(args) => league::run(args, &matches),
        Command::Compare(args) => compare::run(args, &matches),
        Command::Tune(args) => tune::run(args),
        Command::Score(args) => score::run(args),
        Command::Records(args) => records::run(args),
        Command::Classic(args) => classic::run(args),
        Command::Driver(args) => driver::run(args),
        Command::Train(args) => train::run(*args),
        Command::Eval(args) => eval::run(args),
        Command::Completions { shell } => completions(shell),
    };
    match outcome.map_err(|error| error.downcast().map_or_else(|other| other, claim::explain)) {
        Ok(()) if interrupt::requested() => interrupt::EXIT_STATUS,
        Ok(()) => 0,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            if error.is::<UsageError>() { 2 } else { 1 }
        }
    }
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "chicane", &mut script);
    Ok(output::print(String::from_utf8(script)?)?)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
