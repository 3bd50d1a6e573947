//! `chicane track show`

use std::path::PathBuf;

use anyhow::anyhow;

use crate::cli::claim::{Force, kind};
use crate::cli::options::Tracks;
use crate::cli::output;
use crate::report::track::describe;
use crate::track::{Report, Track};
use crate::view::Window;
use crate::view::sheet::TrackSheet;

/// Draw a track with its numbered segments, direction, grid and pits, and mark what is wrong
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane track show kidney --png kidney.png
  chicane track show mine.trk --watch")]
pub struct Args {
    /// A built-in track, a file, or a name in a folder of tracks
    track: PathBuf,
    /// Write the picture, instead of opening a window
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Open a window that redraws whenever the file is saved [default: unless --png is given]
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args, tracks: &Tracks) -> anyhow::Result<()> {
    let source = tracks.catalogue().find(&args.track).map_err(Tracks::explain)?;
    args.force
        .claims()
        .tracks(&tracks.catalogue(), [&args.track])
        .output(&args.png, kind::PICTURE)
        .check()?;
    let tell = |track: &Track| {
        args.png.iter().try_for_each(|path| TrackSheet::new(track).save_png(path))?;
        anyhow::Ok(output::print(describe(&Report::of(track)))?)
    };
    if args.png.is_some() && !args.watch {
        return tell(&source.load()?);
    }
    let window = Window::open(&format!("Chicane: {}", source.name()), 1100, 800)
        .map_err(|error| anyhow!("{error}; `chicane track show TRACK --png OUT` needs none"))?;
    TrackSheet::watch(&source, window, |loaded| {
        loaded.as_ref().map_err(output::note).map_or(Ok(()), tell)
    })
}
