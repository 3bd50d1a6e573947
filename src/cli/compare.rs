//! `chicane compare`

use std::path::PathBuf;

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::claim::Claims;
use super::options::{Distance, Drivers, Rules, Tracks};
use super::threads::Threads;
use super::{UsageError, interrupt, output};
use crate::meeting::compare::{
    Company, CompareError, Comparison, Count, DEFAULT_LENGTH, DEFAULT_MAX_PAIRS, Event, PAIRS,
};
use crate::meeting::{Grid, seed};
use crate::report;
use crate::report::rerun::{self, TypedComparison};

/// Find out whether driver A is better than driver B, and how sure that is
///
/// Runs pairs of 5-lap races with the same track and seed and the grid swapped, until the verdict
/// is sure. The better driver finishes ahead more often or, if that is level, laps faster. Between
/// equal drivers, the chance that a winner is named is at most 5%. Drivers entered with -d are
/// rivals, who join every race.
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane compare k1999-tuned k1999 --solo
  chicane compare 'exec:python3 new.py' 'exec:python3 old.py' heath hook -d k1999 -d novice
  chicane compare k1999 novice kidney --pairs 200 --json")]
pub struct Args {
    /// The driver in question
    a: String,
    /// The driver that it is measured against
    b: String,
    /// Tracks, or folders of them [default: the built-in tracks]
    #[arg(value_name = "TRACK")]
    names: Vec<PathBuf>,
    /// Run each alone against the clock, instead of head to head
    #[arg(long, conflicts_with_all = ["driver", "entries"])]
    solo: bool,
    #[command(flatten)]
    rivals: Drivers,
    /// Run exactly this many pairs, taking the tracks in turn; only whole rounds are judged
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(PAIRS))]
    pairs: Option<u64>,
    /// Give up, undecided, after this many pairs
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_PAIRS, conflicts_with = "pairs",
        value_parser = clap::value_parser!(u64).range(PAIRS))]
    max_pairs: u64,
    /// Win rates within this many points of 50% are level
    #[arg(long, value_name = "POINTS", default_value = "5", value_parser = margin)]
    margin: f64,
    #[command(flatten)]
    distance: Distance,
    #[command(flatten)]
    rules: Rules,
    /// The starting order among rivals
    #[arg(long, value_enum, default_value_t = Grid::Random)]
    grid: Grid,
    /// Keep the replays of the retirements and of A's worst losses in this folder
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    threads: Threads,
}

fn margin(text: &str) -> Result<f64, &'static str> {
    let points = text.parse().ok().filter(|points: &f64| (0.0..50.0).contains(points));
    points.map(|points| points / 100.0).ok_or("give a number from 0 to below 50")
}

pub fn run(args: Args, matches: &ArgMatches) -> anyhow::Result<()> {
    args.threads.start()?;
    let tracks = Tracks::all_or_none(args.tracks.load_each(&args.names))?;
    let names = [&args.a, &args.b].into_iter().chain(&args.rivals.names).map(String::as_str);
    let names: Vec<_> = names.collect();
    let mut entrants = args.rivals.find_all(&names)?;
    Claims::default()
        .drivers(&entrants, &args.rivals.external.driver_logs)
        .folder(&args.replays)
        .check()?;
    let regulations = args.rules.regulations(args.distance.or(DEFAULT_LENGTH), args.grid);
    let comparison = Comparison {
        drivers: [entrants.remove(0), entrants.remove(0)],
        company: if args.solo { Company::Solo } else { Company::Rivals(entrants) },
        tracks,
        regulations: regulations.clone(),
        seed: args.rules.seed.unwrap_or_else(seed::choose),
        count: args.pairs.map_or(Count::UntilSure(args.max_pairs), Count::Fixed),
        margin: args.margin,
        replays: args.replays.clone(),
    };
    interrupt::catch()?;
    let progress = show_progress(comparison.tracks.len());
    let outcome = comparison.run(&interrupt::token(), progress);
    let summary = match outcome {
        Err(CompareError::Unraceable(error)) => anyhow::bail!(UsageError::of(error)),
        Err(_) if interrupt::requested() => {
            output::note("interrupted before the first pair");
            return Ok(());
        }
        outcome => outcome?,
    };
    if interrupt::requested() {
        output::note("interrupted: these are the pairs that had ended");
    }
    let typed = TypedComparison {
        drivers: &names,
        tracks: &args.names,
        folders: args.tracks.folders(),
        regulations: &regulations,
        driver_words: driver_flags(matches.subcommand().expect("this is a command").1),
    };
    let commands = typed.commands(&summary);
    let text = report::compare::render_with(&summary, &commands);
    output::print_result(args.json, &rerun::document(&summary, &commands), text)
}

/// Shows the events of a comparison on so many `tracks`. Dropping the function clears its bars.
pub fn show_progress(tracks: usize) -> impl Fn(Event) + Sync {
    let planning = output::progress(tracks as u64, "tracks planned");
    let pairs = output::progress(0, "pairs at most");
    move |event| match event {
        Event::Planned => planning.inc(1),
        Event::Caveat(caveat) => planning.suspend(|| output::note(caveat)),
        Event::Started(most) => {
            planning.finish_and_clear();
            pairs.set_length(most);
            pairs.reset_eta();
        }
        Event::Round(summary) => {
            pairs.set_position(summary.overall.pairs);
            pairs.set_message(format!("A wins {}", report::compare::win_rate(&summary.overall)));
        }
    }
}

/// The flags of [`Drivers`] as they were typed, except for the rivals' names.
fn driver_flags(matches: &ArgMatches) -> Vec<String> {
    let mut words = Vec::new();
    for argument in <Drivers as clap::Args>::augment_args(clap::Command::new("")).get_arguments() {
        let id = argument.get_id().as_str();
        let name = format!("--{}", argument.get_long().unwrap_or_default());
        if id == "driver" || matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        } else if argument.get_action().takes_values() {
            let values = matches.get_raw(id).into_iter().flatten();
            words.extend(values.flat_map(|value| rerun::flag(&name, value.display())));
        } else {
            words.push(name);
        }
    }
    words
}
