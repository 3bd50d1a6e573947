//! `chicane score`

use std::path::PathBuf;

use anyhow::bail;

use super::claim::Force;
use super::options::{Drivers, ExternalFlags};
use super::threads::Threads;
use super::{UsageError, interrupt, output};
use crate::meeting::score::{Suite, SuiteProgress};
use crate::report;

/// Give a driver one score out of 100, in the standard suite
///
/// The suite has its own six tracks and its own rivals, and no settings, so scores of one version
/// can be compared. Its events are a time trial, duels and a long race with a stop. A race from which
/// the car retires scores nothing.
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane score ant.py
  chicane score champion --json --replays champion")]
pub struct Args {
    /// The driver (see `chicane driver list`)
    driver: String,
    /// Keep a replay of each race in this folder
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Print the score, every race, and all that is needed to repeat them as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    external: ExternalFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.threads.start()?;
    if args.external.options().keep.is_some() {
        let why = "a score would depend on what earlier races had left";
        bail!(UsageError(format!("score does not take --driver-data: {why}")));
    }
    let drivers = Drivers { external: args.external, ..Drivers::default() };
    let mut entrants = drivers.find_all(&[&args.driver])?;
    let claims = args.force.claims().drivers(&entrants, &drivers.external.driver_logs);
    let mut suite = Suite::new(entrants.remove(0));
    suite.replays = args.replays;
    suite.claim(claims)?;

    interrupt::catch()?;
    let bar = output::progress(suite.races() as u64, "races");
    let outcome = suite.run(&interrupt::token(), |progress| match progress {
        SuiteProgress::Caveat(caveat) => bar.suspend(|| output::note(caveat)),
        SuiteProgress::Raced => bar.inc(1),
    });
    bar.finish_and_clear();
    if outcome.as_ref().is_err_and(|error| error.is_stop()) {
        output::note("interrupted: a part of the suite has no score");
        return Ok(());
    }
    let scored = outcome?;
    output::print_result(args.json, &scored, report::score::render(&scored))
}
