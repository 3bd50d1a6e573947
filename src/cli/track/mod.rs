//! `chicane track`

mod close;
mod import;
mod show;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::claim::{Force, kind};
use super::options::Tracks;
use super::{UsageError, fail_on, output, split_errors};
use crate::meeting::seed;
use crate::text::printable;
use crate::track::{self, FEET_PER_MILE, Source, Track, trk};
use crate::{files, report};

/// List, check, draw, import, mend and generate tracks
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane track list
  chicane track show kidney --png kidney.png")]
pub struct Args {
    #[command(subcommand)]
    action: TrackCommand,
    #[command(flatten)]
    tracks: Tracks,
}

#[derive(clap::Subcommand)]
enum TrackCommand {
    /// List the tracks that can be raced by name
    #[command(before_help = "Example:\n  chicane track list --tracks ~/rars/tracks")]
    List,
    /// Measure tracks, and say what is wrong with them
    ///
    /// A file that cannot be read fails the check. A track that does not close, crosses itself, has
    /// an inner radius of 0 or less, or has a pit lane that cannot work gets a warning. It can
    /// still be raced, unless its ends are more than the road's width apart.
    #[command(before_help = "Example:\n  chicane track check mine.trk --strict")]
    Check {
        /// Tracks, or folders of them
        #[arg(value_name = "TRACK", required = true)]
        names: Vec<PathBuf>,
        /// Fail on warnings too
        #[arg(long)]
        strict: bool,
        /// Print the reports as JSON
        #[arg(long)]
        json: bool,
    },
    Show(show::Args),
    Import(import::Args),
    Close(close::Args),
    /// Make a random track that closes, never crosses itself and has a working pit lane
    #[command(before_help = "Example:\n  chicane track generate --seed 7 -o seven.trk")]
    Generate {
        /// The same seed gives the same track [default: a new one, which is printed]
        #[arg(long, value_name = "S")]
        seed: Option<u64>,
        /// Make it narrow and flowing, as real circuits are
        #[arg(long)]
        flowing: bool,
        /// The .trk file to write [default: standard output]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        force: Force,
    },
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.action {
        TrackCommand::List => list(&args.tracks),
        TrackCommand::Check { names, strict, json } => check(&args.tracks, &names, strict, json),
        TrackCommand::Show(action) => show::run(&action, &args.tracks),
        TrackCommand::Import(action) => import::run(action),
        TrackCommand::Close(action) => close::run(&action, &args.tracks),
        TrackCommand::Generate { seed, flowing, output, force } => {
            force.claims().output(&output, kind::ORIGINAL).check()?;
            generate(seed.unwrap_or_else(seed::choose), flowing, output.as_deref())
        }
    }
}

fn list(tracks: &Tracks) -> anyhow::Result<()> {
    let load = |source: Source| Some((source.load().map_err(output::note).ok()?, source));
    let sources = tracks.catalogue().sources()?;
    Ok(output::print(report::track::list(sources.into_iter().filter_map(load)))?)
}

fn check(tracks: &Tracks, names: &[PathBuf], strict: bool, json: bool) -> anyhow::Result<()> {
    let checked = tracks.catalogue().check(names).into_iter();
    let (reports, mut failures) = split_errors(checked.map(|one| one.map_err(Tracks::explain)));
    if json {
        output::print_json(&BTreeMap::from([("tracks", &reports)]))?;
    } else {
        reports.iter().map(report::track::describe).try_for_each(output::print)?;
    }
    if reports.iter().any(|report| report.is_open) {
        output::note(Tracks::TO_CLOSE);
    }
    let flawed = reports.iter().filter(|report| strict && !report.warnings.is_empty());
    failures.extend(flawed.map(|report| format!("{} has warnings", report.track)));
    fail_on(&failures)
}

fn generate(seed: u64, flowing: bool, path: Option<&Path>) -> anyhow::Result<()> {
    let (track, flag) = match flowing {
        true => (track::generate_flowing(seed), " --flowing"),
        false => (track::generate(seed), ""),
    };
    let command = format!("generate{flag} --seed {seed}");
    let Some(path) = path else { return Ok(output::print(text(&track, &command).trim_end())?) };
    save(&track, &command, path)?;
    let (miles, segments) = (track.length() / FEET_PER_MILE, track.segments().len());
    output::note(format_args!(
        "wrote {}: {miles:.2} miles, {segments} segments, seed {seed}",
        path.display()
    ));
    Ok(())
}

/// The content of a track's file, which ends with the `command` that made it.
fn text(track: &Track, command: &str) -> String {
    format!("{}\nMade by: chicane track {}\n", trk::write(track.layout()), printable(command))
}

fn save(track: &Track, command: &str, path: &Path) -> anyhow::Result<()> {
    let is_xml = files::has_extension(path, &["trx"]);
    ensure!(!is_xml, UsageError("tracks are written as .trk, not .trx".into()));
    Ok(files::write_atomically(path, text(track, command).as_bytes())?)
}
