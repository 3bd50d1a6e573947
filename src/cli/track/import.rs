//! `chicane track import`

use std::path::PathBuf;

use anyhow::bail;

use super::save;
use crate::cli::claim::{Force, kind};
use crate::cli::options::positive;
use crate::cli::output;
use crate::files::{self, file_name};
use crate::report;
use crate::track::import::{self, Coordinates, DEFAULT_WIDTH, ImportError, ImportOptions};
use crate::view::sheet::TrackSheet;

const MAX_NOTES: usize = 10;

/// Make a track from a centre line: CSV, GeoJSON, GPX, KML or SVG
///
/// A CSV has x and y in metres, perhaps with widths, or latitude and longitude. One unit of an SVG
/// drawing is a metre. A GPS log may have several laps. The limit is 500,000 points.
#[derive(clap::Args)]
#[command(before_help = "Examples:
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
    /// The CSV's columns for east and north, by name or by number from 1
    #[arg(long, value_name = "X,Y", value_parser = two_columns)]
    columns: Option<[String; 2]>,
    /// Which of several circuits in the file: its number, from 1, or its name
    #[arg(long, value_name = "N|NAME")]
    path: Option<String>,
    /// Join the ends of an open path with a straight line
    #[arg(long)]
    close: bool,
    /// Draw the source's line over the track, also if the track strays too far to be saved
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: Force,
}

fn two_columns(text: &str) -> Result<[String; 2], &'static str> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().into()).collect();
    names.try_into().or(Err("it must be two columns with a comma between them, such as x,z"))
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { file, output: path, width, scale, reverse, coordinates, columns, close, .. } = args;
    args.force
        .claims()
        .input([&file], "centre line")
        .output([&path], kind::ORIGINAL)
        .output(&args.png, kind::PICTURE)
        .json(args.json)
        .check()?;
    let bytes = files::read_limited(&file, import::MAX_FILE_BYTES)?;
    let options =
        ImportOptions { width, scale, reverse, coordinates, columns, path: args.path, close };
    let import = match import::import(&file_name(&path), &bytes, &options) {
        Ok(import) => import,
        Err(error) => {
            if let (ImportError::Misfit { import, fault, .. }, Some(png)) = (&error, &args.png) {
                let mut sheet = TrackSheet::of_import(import);
                sheet.warn(fault.clone());
                sheet.save_png(png)?;
            }
            bail!("{}: {error}{}", file.display(), remedy(&error));
        }
    };
    save(&import.track, &format!("import {}", file_name(&file)), &path)?;
    if let Some(png) = &args.png {
        TrackSheet::of_import(&import).save_png(png)?;
    }

    import.notes.iter().take(MAX_NOTES).for_each(|note| output::note(format_args!("{note}")));
    if import.notes.len() > MAX_NOTES {
        output::note(format_args!(
            "and {} more, which --json lists",
            import.notes.len() - MAX_NOTES
        ));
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
        ImportError::Bad(_)
        | ImportError::TooManyPoints
        | ImportError::TooManyJunctions
        | ImportError::NoCentreLine
        | ImportError::UnknownProjection(_)
        | ImportError::Length { scale: None, .. } => String::new(),
        ImportError::UnknownUnit { .. } => "; if they are metres or feet, --coordinates says so".into(),
        ImportError::UnclearHeight([x, _, z]) => format!("; name the other two, as in --columns {x},{z}"),
        ImportError::MetresOrDegrees => {
            "; give --coordinates lat-lon or --coordinates lon-lat, or else --coordinates metres and a --scale".into()
        }
        ImportError::NotDegrees { .. } => "; --coordinates says what they are: metres, feet, lat-lon or lon-lat. Web Mercator's are not true metres: export those as WGS 84".into(),
        ImportError::Several(_) | ImportError::NoSuchPath(_) => "\nChoose one by its number or name, as in --path 1".into(),
        ImportError::Open { .. } => "; --close joins its ends with a straight line".into(),
        ImportError::Narrow { scale: Some(scale), can_widen: true, .. } => format!(
            "; --scale {scale} enlarges the whole circuit, and --width {DEFAULT_WIDTH} widens only the road"
        ),
        ImportError::Narrow { scale: Some(scale), .. }
        | ImportError::Length { scale: Some(scale), .. }
        | ImportError::TooTight { scale: Some(scale), .. }
        | ImportError::Misfit { scale: Some(scale), .. } => format!("; --scale {scale} would do"),
        ImportError::Narrow { scale: None, .. } => format!("; give a width in feet, such as --width {DEFAULT_WIDTH}"),
        ImportError::TooTight { .. } => "; round its sharpest turns, or give a smaller --width".into(),
        ImportError::Misfit { .. } => "; --png shows the place. Mend the line there, or give a smaller --width if it is a tight turn".into(),
    }
}
