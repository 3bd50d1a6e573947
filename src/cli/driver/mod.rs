//! `chicane driver`

mod check;
mod new;

use super::output;
use crate::driver::BUILT_IN;

/// List drivers, start one of your own, and check it
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane driver new ant
  chicane driver check ant.py")]
pub struct Args {
    #[command(subcommand)]
    action: DriverCommand,
}

#[derive(clap::Subcommand)]
enum DriverCommand {
    /// List the built-in drivers, and the ways to enter your own
    #[command(before_help = "Example:\n  chicane driver list")]
    List,
    New(new::Args),
    Check(check::Args),
}

/// What else a DRIVER can be.
const FORMS: &[(&str, &str)] = &[
    ("FILE", "a driver that `chicane train racer` has trained"),
    ("FILE.py", "a Python program; `chicane driver new` writes one"),
    ("FILE.cpp[:Entry]", "a C++ robot for RARS, as it is"),
    ("exec:COMMAND", "a program in any language"),
    ("FILE.toml, FOLDER", "an entry: a driver with a name, parameters and files of its own"),
    ("NAME=DRIVER", "any of these, under another name"),
];

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.action {
        DriverCommand::List => list(),
        DriverCommand::New(args) => new::run(args),
        DriverCommand::Check(args) => check::run(args),
    }
}

fn list() -> anyhow::Result<()> {
    let built_in = BUILT_IN.iter().map(|driver| (driver.name, driver.summary));
    let rows = built_in.chain(FORMS.iter().copied());
    let rows = rows.map(|(name, summary)| vec![name.to_owned(), summary.to_owned()]);
    Ok(output::print(output::table(&["<Driver", "<What it is"], rows))?)
}
