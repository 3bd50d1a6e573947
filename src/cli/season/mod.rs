//! `chicane season`

pub mod flags;
pub mod shared;
pub mod typed;
mod values;

use std::path::{self, PathBuf};

use anyhow::Context;

use super::claim::{Force, kind};
use super::options::{Drivers, Tracks};
use super::records::RecordsFlag;
use super::threads::Threads;
use super::{interrupt, output};
use crate::meeting::season::{DriverSource, SeasonOutcome, SeasonRequest};
use crate::meeting::series::calendar::claim_tracks;
use crate::meeting::series::{
    Calendar, RunOptions, SeriesError, SeriesEvent, SeriesOptions, Shard,
};
use crate::report::season as report;
use flags::ProgrammeFlags;
use shared::{KEPT, explain};
use typed::Typed;

/// Run a championship: a meeting at each track, and the standings
///
/// Races are 200 miles long unless told otherwise. With --out, each race is kept as it ends, and
/// the same command goes on from there after Ctrl-C, a crash or a full disk. It may add races
/// and tracks, or change the scoring. With no driver named, it takes the drivers that you last
/// named for the folder, and the folder's settings for every flag that is not given.
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane season --laps 10 --out spring
  chicane season ~/rars/tracks/season -d k1999 -d bee.cpp --qualify --scoring f1 --out 2003
  chicane season --out spring --races 3 --scoring 25,18,15
  parallel chicane season --races 100 --out big --shard {}/4 ::: 1 2 3 4
  chicane season --races 100 --out big")]
pub struct Args {
    /// Tracks, folders of them, `random` for a generated one, or a list in a file called `season`
    /// [default: the built-in tracks]
    #[arg(value_name = "TRACK")]
    names: Vec<PathBuf>,
    #[command(flatten)]
    drivers: Drivers,
    #[command(flatten)]
    programme: ProgrammeFlags,
    /// Keep the races, the standings and a site to publish in this folder, or go on from it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The heading of the site
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Keep a replay of each race in the folder too
    #[arg(long, requires = "out")]
    replays: bool,
    /// Run only share I of N; the command without it then merges the shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    records: RecordsFlag,
    #[command(flatten)]
    force: Force,
    /// Print every race and the standings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(mut args: Args, matches: &clap::ArgMatches) -> anyhow::Result<()> {
    let typed = Typed::of(matches);
    args.threads.start()?;
    let drivers = match args.drivers.is_empty() {
        true => DriverSource::Stored,
        false => DriverSource::Named(args.drivers.entrants(&[])?, typed.driver_flags()),
    };
    let calendar = shared::calendar(&args.names, &args.tracks)?;
    interrupt::catch()?;
    let mut outcome = args.request(typed, drivers, &calendar)?;
    if let Err(error @ SeriesError::NeedsDrivers { arguments: Some(earlier), .. }) = &outcome {
        for path in [&mut args.out, &mut args.records.path].into_iter().flatten() {
            *path = path::absolute(&path)?;
        }
        let advice = || format!("{error}; name them with -d or --entries");
        args.drivers = typed.recall(earlier).with_context(advice)?;
        let entrants = args.drivers.entrants(&[]).with_context(advice)?;
        outcome = args.request(typed, DriverSource::Recalled(entrants), &calendar)?;
    }
    if matches!(outcome, Err(SeriesError::Stopped) | Ok(SeasonOutcome { is_stopped: true, .. })) {
        let lost = "these are the races that had ended; --out would keep them";
        output::note(format_args!("interrupted: {}", if args.out.is_some() { KEPT } else { lost }));
    }
    match outcome {
        Err(SeriesError::Stopped) => Ok(()),
        outcome => args.report(&outcome.map_err(|error| explain(error, args.out.is_some()))?),
    }
}

impl Args {
    fn request(
        &self,
        typed: Typed,
        drivers: DriverSource,
        calendar: &Option<Calendar>,
    ) -> anyhow::Result<Result<SeasonOutcome, SeriesError>> {
        let claims = claim_tracks(self.force.claims(), &self.names, &self.tracks.folders());
        let bar = output::progress(0, "races");
        let on_event = &|event: SeriesEvent| shared::show(&bar, event);
        let request = SeasonRequest {
            folder: self.out.clone(),
            title: self.title.clone(),
            drivers,
            driver_options: self.drivers.external.options(),
            replays: self.replays,
            records: self.records.read(self.force)?,
            options: SeriesOptions {
                seed: self.programme.racing.rules.seed,
                calendar: calendar.clone(),
                programme: &|base| self.programme.apply(typed, base),
                claims: claims.output(&self.records.path, kind::RECORDS),
                run: RunOptions { shard: self.shard, stop: interrupt::token(), on_event },
            },
        };
        Ok(request.run())
    }

    fn report(&self, outcome: &SeasonOutcome) -> anyhow::Result<()> {
        let results = outcome.results();
        let totals = results.totals()?;
        // A shard sees only some races, so it leaves records and summaries to the run that merges.
        if self.shard.is_none() {
            self.records
                .submit(self.force, totals.new_records.iter().map(|new| new.record.clone()))?;
            if let Some(out) = self.out.as_ref().filter(|_| outcome.is_writable) {
                let page = report::save_site(out, &results, &interrupt::token())
                    .with_context(|| format!("the season cannot be summed up, but {KEPT}"))?;
                output::note(format_args!("the site is {}", page.display()));
            }
        }
        match self.json {
            true => Ok(report::write_json(&mut output::results(), &results, &totals)?),
            false => Ok(output::print(report::overview(&results, &totals)?)?),
        }
    }
}
