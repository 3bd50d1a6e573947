//! `chicane bench`

use std::path::PathBuf;

use super::claim::Force;
use super::options::{Distance, Drivers, Road, Tracks, fuel};
use super::threads::Threads;
use super::{fail_on, interrupt, output, split_errors};
use crate::meeting::Regulations;
use crate::meeting::bench::Bench;
use crate::report;

/// Time each driver alone on each track
///
/// Each run has 5 laps, a full tank and steady grip, unless told otherwise. A track that cannot be
/// read is reported, the others are still run, and the exit status is 1.
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane bench
  chicane bench ~/rars/tracks -d k1999 -d k1999-tuned --csv > laps.csv")]
pub struct Args {
    /// Tracks, or folders of them [default: the built-in tracks]
    #[arg(value_name = "TRACK")]
    names: Vec<PathBuf>,
    #[command(flatten)]
    drivers: Drivers,
    #[command(flatten)]
    distance: Distance,
    #[command(flatten)]
    road: Road,
    /// Pounds of starting fuel
    #[arg(long, value_name = "LB", default_value = "150", value_parser = fuel)]
    fuel: f64,
    /// Vary grip at random each tick, as a race does
    #[arg(long, overrides_with = "no_noise")]
    noise: bool,
    /// Keep grip steady (the default)
    #[arg(long, overrides_with = "noise")]
    no_noise: bool,
    /// The seed of --noise
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Keep a replay of each run in this folder, as TRACK-DRIVER.replay
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Print the results as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.threads.start()?;
    let entrants = args.drivers.pool(Bench::DEFAULT_DRIVERS)?;
    let (tracks, mut failures) = split_errors(args.tracks.load_each(&args.names));
    let mut bench =
        Bench { seed: args.seed, replays: args.replays, ..Bench::new(tracks, entrants) };
    bench.regulations = Regulations {
        length: args.distance.or(bench.regulations.length),
        surface: args.road.surface,
        noise: args.noise,
        fuel_lb: Some(args.fuel),
        ..bench.regulations
    };
    let claims = args.force.claims().tracks(&args.tracks.catalogue(), &args.names);
    bench.claim(claims.drivers(&bench.entrants, &args.drivers.external.driver_logs))?;

    interrupt::catch()?;
    let progress = output::progress((bench.tracks.len() * bench.entrants.len()) as u64, "runs");
    let timed = bench.run(&interrupt::token(), || progress.inc(1));
    drop(progress);
    if interrupt::requested() {
        output::note("interrupted: these are the runs that had ended");
    }
    failures.extend(timed.failures.iter().map(|(track, error)| format!("{track}: {error}")));
    let results = &timed.results;
    timed.caveats().for_each(output::note);
    if args.json {
        output::print_json(&timed)?;
    } else if args.csv {
        output::print(report::bench::csv(results))?;
    } else if !results.is_empty() {
        output::print(report::bench::table(results))?;
    }
    fail_on(&failures)
}
