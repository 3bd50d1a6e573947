//! `chicane bench`

use std::path::PathBuf;

use anyhow::ensure;
use rayon::prelude::*;

use super::claim::Claims;
use super::options::{Distance, Drivers, Road, Tracks, fuel};
use super::result_table::clock;
use super::threads::Threads;
use super::{interrupt, output};
use crate::meeting::bench::{self, BenchResult};
use crate::meeting::seed;
use crate::sim::Settings;
use crate::text::spreadsheet_cell;

const DEFAULT_DRIVERS: &[&str] = &["novice", "k1999"];

/// Time each driver alone on each track
///
/// Each run has 5 laps, a full tank and steady grip, unless told otherwise. A track that cannot be
/// read is reported, the others are still run, and the exit status is 1.
#[derive(clap::Args)]
#[command(after_help = "Examples:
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
    let entrants = args.drivers.entrants(DEFAULT_DRIVERS)?;
    Claims::default().drivers(&args.drivers.external, &entrants).check()?;
    let (mut runs, mut failures) = (Vec::new(), Vec::new());
    for track in args.tracks.load_each(&args.names) {
        match track {
            Ok(track) => runs.extend(entrants.iter().map(|entrant| (track.clone(), entrant))),
            Err(error) => failures.push(error.to_string()),
        }
    }

    interrupt::catch()?;
    let defaults = bench::default_settings();
    let progress = output::progress(runs.len() as u64, "runs");
    let outcomes: Vec<_> = (runs.par_iter().with_max_len(1))
        .filter(|_| !interrupt::requested())
        .map(|(track, entrant)| {
            let mut settings = Settings {
                laps: args.distance.laps_on(track, defaults.laps),
                surface: args.road.surface,
                fuel: Some(args.fuel),
                traction_seed: args.noise.then_some(seed::traction(args.seed)),
                ..defaults.clone()
            };
            settings.briefing.miles = args.distance.miles;
            let outcome = bench::run(track, &***entrant, settings, &interrupt::token());
            progress.inc(1);
            outcome.map_err(|error| format!("{}: {error}", track.name()))
        })
        .filter(|_| !interrupt::requested())
        .collect();
    drop(progress);
    if interrupt::requested() {
        output::note("interrupted: these are the runs that had ended");
    }

    let mut results = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(result) => results.push(result),
            Err(failure) => failures.push(failure),
        }
    }
    for BenchResult { driver, track, caveat, .. } in &results {
        caveat
            .iter()
            .for_each(|caveat| output::note(format_args!("{driver} on {track}: {caveat}")));
    }
    if args.json {
        output::print_json(&Document { results: &results })?;
    } else if args.csv {
        output::print(csv(&results)?.trim_end())?;
    } else if !results.is_empty() {
        output::print(table(&results))?;
    }
    ensure!(failures.is_empty(), failures.join("\nerror: "));
    Ok(())
}

#[derive(serde::Serialize)]
struct Document<'a> {
    results: &'a [BenchResult],
}

fn csv(results: &[BenchResult]) -> anyhow::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let cell = |text: &String| spreadsheet_cell(text).into_owned();
    for result in results {
        writer.serialize(BenchResult {
            track: cell(&result.track),
            driver: cell(&result.driver),
            reason: result.reason.as_ref().map(cell),
            ..result.clone()
        })?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn table(results: &[BenchResult]) -> String {
    let row = |result: &BenchResult| {
        vec![
            result.track.clone(),
            result.driver.clone(),
            result.laps.to_string(),
            output::or_dash(result.best_lap_s.map(clock)),
            output::or_dash(result.best_mph.map(|mph| format!("{mph:.3}"))),
            result.damage.to_string(),
            format!("{:.3}", result.plan_s),
            result.reason.as_ref().map(|reason| format!("retired: {reason}")).unwrap_or_default(),
        ]
    };
    let headings = ["<Track", "<Driver", "Laps", "Best lap", "Best mph", "Damage", "Plan s", "<"];
    output::table(&headings, results.iter().map(row))
}
