//! `chicane track close`

use std::path::PathBuf;

use serde::Serialize;

use super::save;
use crate::cli::claim::{Force, kind};
use crate::cli::options::Tracks;
use crate::cli::output;
use crate::files::file_name;
use crate::report::track::{closing, describe};
use crate::track::{Report, SizeChange};

/// Make a track's ends meet, by the least change to its lengths and angles
///
/// The radii stay as they are, and the pit lane keeps its place beside the finish line.
#[derive(clap::Args)]
#[command(before_help = "Example:
  chicane track close sketch.trk -o closed.trk")]
pub struct Args {
    /// A built-in track, a file, or a name in a folder of tracks
    track: PathBuf,
    /// The .trk file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: Force,
}

#[derive(Serialize)]
struct ClosingJson {
    gap_ft: f64,
    changes: Vec<SizeChange>,
    warnings: Vec<String>,
}

pub fn run(args: &Args, tracks: &Tracks) -> anyhow::Result<()> {
    let open = tracks.catalogue().load(&args.track).map_err(Tracks::explain)?;
    let claims = args.force.claims().tracks(&tracks.catalogue(), [&args.track]).json(args.json);
    claims.output([&args.output], kind::ORIGINAL).check()?;
    let closed = open.closed()?;
    save(&closed, &format!("close {}", open.name()), &args.output)?;

    let (before, changes) = (Report::of(&open), open.changes_to(&closed));
    let after = Report { track: file_name(&args.output), ..Report::of(&closed) };
    if args.json {
        let (gap_ft, warnings) = (before.gap_ft, after.warnings);
        return output::print_json(&ClosingJson { gap_ft, changes, warnings });
    }
    Ok(output::print(format_args!("{}\n{}", closing(&before, &changes), describe(&after)))?)
}
