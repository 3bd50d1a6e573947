//! `chicane league`

use std::path::PathBuf;

use clap::value_parser;

use super::claim::Force;
use super::options::{Drivers, Tracks};
use super::season::flags::RacingFlags;
use super::season::shared::{self, KEPT};
use super::season::typed::Typed;
use super::threads::Threads;
use super::{interrupt, output};
use crate::meeting::league::{LeagueRequest, Replays};
use crate::meeting::season::MAX_RACES;
use crate::meeting::series::calendar::claim_tracks;
use crate::meeting::series::{RunOptions, SeriesError, SeriesEvent, SeriesOptions, Shard};
use crate::report::league as report;
use crate::sim::MAX_CARS;
use crate::text::counted;

/// Run a standing competition: heats, ratings, and a site to publish
///
/// Heats are run until every entry has had its races. Run it again when entries have been added or
/// changed, and only they race; a broken one is listed with its reason. Settings that are not given
/// are the folder's. With no drivers, it shows the league as it stands. Races are 10 laps long unless
/// told otherwise.
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane league spring --entries submissions --title 'Spring cup'
  chicane league spring heath kidney --entries submissions -d k1999 --races 30 --field 8
  chicane league spring --json")]
pub struct Args {
    /// The league's folder, which is also its site
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Tracks, as for `season` [default: the built-in tracks]
    #[arg(value_name = "TRACK")]
    names: Vec<PathBuf>,
    /// Races for each entry, shared equally among the tracks [default: 20]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_RACES as i64))]
    races: Option<u32>,
    /// Cars in a heat [default: 6]
    #[arg(long, value_name = "K", value_parser = value_parser!(u8).range(2..=MAX_CARS as i64))]
    field: Option<u8>,
    /// The heading of the site
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    racing: RacingFlags,
    /// Keep a replay of every heat, and not only a few for each entry
    #[arg(long)]
    replays: bool,
    /// Keep no replays
    #[arg(long, conflicts_with = "replays")]
    no_replays: bool,
    /// Run only share I of N of each round; the command without it then finishes the league
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    force: Force,
    /// Print the ratings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    drivers: Drivers,
}

pub fn run(args: Args, matches: &clap::ArgMatches) -> anyhow::Result<()> {
    args.threads.start()?;
    let Drivers { names, entries, external } = &args.drivers;
    let bar = output::progress(0, "races");
    let on_event = &|event: SeriesEvent| shared::show(&bar, event);
    let request = LeagueRequest {
        folder: args.folder.clone(),
        sources: entries.after(names)?,
        entry_folders: entries.folders.clone(),
        driver_options: external.options(),
        title: args.title.clone(),
        field: args.field.map(usize::from),
        races: args.races.map(|races| races as usize),
        replays: match (args.replays, args.no_replays) {
            (true, _) => Replays::All,
            (_, true) => Replays::None,
            _ => Replays::Featured,
        },
        options: SeriesOptions {
            seed: args.racing.rules.seed,
            calendar: shared::calendar(&args.names, &args.tracks)?,
            programme: &|base| args.racing.apply(Typed::of(matches), base),
            claims: claim_tracks(args.force.claims(), &args.names, &args.tracks.folders()),
            run: RunOptions { shard: args.shard, stop: interrupt::token(), on_event },
        },
    };
    interrupt::catch()?;
    let outcome = request.run();
    bar.finish_and_clear();
    let outcome = match outcome {
        Err(SeriesError::Stopped) => return Ok(()),
        outcome => outcome.map_err(|error| shared::explain(error, true))?,
    };
    let results = &outcome.results;
    if let to_go @ 1.. = results.heats_to_go() {
        let how = match args.shard {
            _ if interrupt::requested() => KEPT,
            Some(_) if !args.drivers.is_empty() => "the command without --shard runs them",
            _ => "name the entries to run them",
        };
        output::note(format_args!("{} or more to go; {how}", counted(to_go, "heat")));
    }
    if args.shard.is_none() && outcome.is_writable {
        let page = report::save_site(&args.folder, results, &interrupt::token())?;
        output::note(format_args!("the site is {}", page.display()));
    }
    match args.json {
        true => output::print_json(&report::LeagueDocument::new(results, &outcome.rejected)),
        false => Ok(output::print(report::overview(results))?),
    }
}
