//! `chicane track show`

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::anyhow;

use super::describe;
use crate::cli::claim::{Force, kind};
use crate::cli::options::Tracks;
use crate::cli::output;
use crate::files;
use crate::track::{Report, Source};
use crate::view::sheet::TrackSheet;
use crate::view::{Canvas, Window};

/// How often the window reads the file again. Editors save in too many ways to be told of it.
const POLL: Duration = Duration::from_millis(200);

/// Draw a track with its numbered segments, direction, grid and pits, and mark what is wrong
#[derive(clap::Args)]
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
    match &args.png {
        Some(png) if !args.watch => {
            let track = source.load()?;
            save_picture(&TrackSheet::new(&track), png)?;
            Ok(output::print(describe(&Report::of(&track)))?)
        }
        png => watch(&source, png.as_deref()),
    }
}

pub fn save_picture(sheet: &TrackSheet, path: &Path) -> anyhow::Result<()> {
    let mut canvas = Canvas::new(1400, 1100);
    sheet.draw(&mut canvas);
    Ok(files::write_atomically(path, &canvas.png())?)
}

/// A file that cannot be read is only one that is half written, so the window stays.
fn watch(source: &Source, png: Option<&Path>) -> anyhow::Result<()> {
    let mut window = Window::open(&format!("Chicane: {}", source.name()), 1100, 800)
        .map_err(|error| anyhow!("{error}; `chicane track show TRACK --png OUT` needs none"))?;
    let (mut sheet, mut shown) = (TrackSheet::default(), None);
    loop {
        let loaded = source.load().map_err(|error| error.to_string());
        if shown.as_ref() != Some(&loaded) {
            match &loaded {
                Ok(track) => {
                    sheet.show(track);
                    png.map(|path| save_picture(&TrackSheet::new(track), path)).transpose()?;
                    output::print(describe(&Report::of(track)))?;
                }
                Err(error) => {
                    sheet.show_error(error);
                    output::note(error);
                }
            }
            shown = Some(loaded);
        }
        let read_at = Instant::now();
        while read_at.elapsed() < POLL {
            if !window.show(&mut sheet)? {
                return Ok(());
            }
        }
    }
}
