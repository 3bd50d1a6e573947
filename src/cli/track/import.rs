//! `chicane track import`

use std::path::PathBuf;

use anyhow::anyhow;

use super::save;
use crate::cli::claim::{Force, kind};
use crate::cli::options::positive;
use crate::cli::output;
use crate::files::{self, file_name};
use crate::report;
use crate::track::import::{self, Coordinates, DEFAULT_WIDTH, ImportError, ImportOptions};
use crate::view::sheet::TrackSheet;

/// Make a track from a centre line: CSV, GeoJSON, GPX or SVG
///
/// A CSV has x and y in metres, perhaps with widths, or latitude and longitude. One unit of an SVG
/// drawing is a metre. A GPS log may have several laps. The limit is 500,000 points.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chicane track import Spa.csv -o spa.trk --png spa.png
  chicane track import sketch.svg -o sketch.trk --scale 3 --width 50")]
pub struct Args {
    /// The centre line
    file: PathBuf,
    /// The .trk file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The road's width in feet [default: the source's mean, or 40]
    #[arg(long, value_name = "FT", value_parser = positive)]
    width: Option<f64>,
    /// Multiply the source's lengths and widths by this
    #[arg(long, value_name = "X", value_parser = positive)]
    scale: Option<f64>,
    /// Drive against the source's direction
    #[arg(long)]
    reverse: bool,
    /// What the numbers of a CSV or GeoJSON file are [default: what the file says, or metres]
    #[arg(long, value_name = "KIND")]
    coordinates: Option<Coordinates>,
    /// Which of several circuits in the file: its number, from 1, or its name
    #[arg(long, value_name = "N|NAME")]
    path: Option<String>,
    /// Join the ends of an open path with a straight line
    #[arg(long)]
    close: bool,
    /// Draw the source's line over the track
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { file, output: path, width, scale, reverse, coordinates, close, .. } = args;
    args.force
        .claims()
        .input([&file], "centre line")
        .output([&path], kind::ORIGINAL)
        .output(&args.png, kind::PICTURE)
        .json(args.json)
        .check()?;
    let bytes = files::read_limited(&file, import::MAX_FILE_BYTES)?;
    let options = ImportOptions { width, scale, reverse, coordinates, path: args.path, close };
    let import = import::import(&file_name(&path), &bytes, &options)
        .map_err(|error| anyhow!("{}: {error}{}", file.display(), remedy(&error)))?;
    save(&import.track, &format!("import {}", file_name(&file)), &path)?;
    if let Some(png) = &args.png {
        TrackSheet::of_import(&import).save_png(png)?;
    }

    if import.has_default_width {
        output::note(format_args!(
            "the file gives no width, so the road is {DEFAULT_WIDTH} ft wide; --width sets another"
        ));
    }
    match args.json {
        true => output::print_json(&report::track::import_json(&import)),
        false => Ok(output::print(report::track::import(&import))?),
    }
}

/// The flag that gets past the `error`.
fn remedy(error: &ImportError) -> String {
    match error {
        ImportError::Bad(_) | ImportError::TooManyPoints => String::new(),
        ImportError::MetresOrDegrees => {
            "; give --coordinates lat-lon or --coordinates lon-lat, or else --coordinates metres and a --scale".into()
        }
        ImportError::NotDegrees { .. } => "; --coordinates says what they are: metres, feet, lat-lon or lon-lat".into(),
        ImportError::Several(_) | ImportError::NoSuchPath(_) => "\nChoose one by its number or name, as in --path 1".into(),
        ImportError::Open { .. } => "; --close joins its ends with a straight line".into(),
        ImportError::Narrow { scale: Some(scale), can_widen: true, .. } => format!(
            "; --scale {scale} enlarges the whole circuit, and --width {DEFAULT_WIDTH} widens only the road"
        ),
        ImportError::Narrow { scale: Some(scale), .. } => format!("; --scale {scale} would do"),
        ImportError::Narrow { scale: None, .. } => format!("; give a width in feet, such as --width {DEFAULT_WIDTH}"),
        ImportError::Length { scale, .. } => format!("; --scale {scale} would do"),
        ImportError::TooTight { .. } => "; give a larger --scale, or a smaller --width".into(),
    }
}
