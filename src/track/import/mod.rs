//! Tracks from centre lines: surveys, maps, GPS logs and drawings.
//!
//! A file is read into lines of points, one of which is cleaned into a closed lap. Straights and
//! arcs are fitted to that, and a finish line, a grid and a pit lane are added.
//!
//! ```
//! use chicane::track::import::{ImportOptions, import};
//!
//! let drawing = r#"<svg><path d="M0,0 h300 a60,60 0 0 0 0,-120 h-300 a60,60 0 0 0 0,120 z"/></svg>"#;
//! let oval = import("oval.trk", drawing.as_bytes(), &ImportOptions::default())?;
//! assert_eq!(oval.track.segments().len(), 4);
//! # Ok::<(), chicane::track::import::ImportError>(())
//! ```

mod chain;
mod check;
mod choice;
mod error;
mod fit;
mod glitches;
mod lap;
mod network;
mod polyline;
mod read;
mod segmentation;

use std::f64::consts::TAU;

use glam::DVec2;

pub use error::ImportError;
pub use read::Coordinates;

use super::layout::{self, rounded};
use super::start_and_pits::{MainStraight, RUN_OUT, add_start_and_pits};
use super::{FEET_PER_MILE, Pose, Shape, Track, close};
use chain::{FitTarget, Piece};
use fit::Tolerance;
use lap::SourceLap;
use polyline::{angle_between, perimeter, quantile, resample, round_corners, steps};

/// The largest file that should be read for [`import`].
pub const MAX_FILE_BYTES: u64 = 64 << 20;
/// The most points that a file may have.
pub const MAX_POINTS: usize = 500_000;
/// The width in feet of a road whose source gives none.
pub const DEFAULT_WIDTH: f64 = 40.0;
const MAX_MILES: f64 = 100.0;

// These lengths are in feet.
const MIN_LAP: f64 = 700.0;
const USUAL_LAP: f64 = 3000.0;
/// Room for two cars, side by side.
const MIN_WIDTH: f64 = 20.0;
const MIN_INNER_RADIUS: f64 = 5.0;
/// The distance between the samples that are fitted.
const SPACING: f64 = 8.0;
/// Points that are further apart than this only sketch the road.
const SPARSE_STEP: f64 = 33.0;
/// A straight that has room for the grid and the pits.
const MAIN_STRAIGHT: f64 = 700.0;

/// Facts that a file does not give, and overrides for facts that it does.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// The road's width in feet, in place of the source's mean.
    pub width: Option<f64>,
    /// A factor for the source's lengths and widths.
    pub scale: Option<f64>,
    /// Whether to drive against the source's direction.
    pub reverse: bool,
    /// What the numbers in a CSV or GeoJSON file are.
    pub coordinates: Option<Coordinates>,
    /// The columns of a CSV file that are east and north: their names, or their numbers from 1.
    pub columns: Option<[String; 2]>,
    /// Which of several lines: its number, from 1, or its name.
    pub path: Option<String>,
    /// Whether to join the ends of an open path.
    pub close: bool,
}

/// A track, and how well it follows its source.
#[derive(Clone, Debug)]
pub struct Import {
    /// The track, which closes and has north up.
    pub track: Track,
    /// The lap that was fitted, in the track's coordinates.
    pub source: Vec<DVec2>,
    /// How many laps of a log were averaged to give `source`.
    pub laps: usize,
    /// Whether the road is [`DEFAULT_WIDTH`] wide for want of a width.
    pub has_default_width: bool,
    /// The root mean square of the source's distance from the centre line.
    pub rms_error_ft: f64,
    /// The furthest that either line is from the other.
    pub max_error_ft: f64,
    /// What was dropped, passed over or assumed in reading the file.
    pub notes: Vec<String>,
}

/// Makes a track called `name` from the content of a CSV, GeoJSON, GPX, KML or SVG file.
pub fn import(name: &str, bytes: &[u8], options: &ImportOptions) -> Result<Import, ImportError> {
    // A remedy is offered only once it has been tried.
    let works = |options: ImportOptions| attempt(name, bytes, &options).is_ok();
    attempt(name, bytes, options).map_err(|mut error| {
        use ImportError::{Length, Misfit, Narrow, TooTight};
        if let Narrow { scale: Some(_), can_widen, .. } = &mut error {
            *can_widen = works(ImportOptions { width: Some(DEFAULT_WIDTH), ..options.clone() });
        }
        if let Narrow { scale, .. }
        | Length { scale, .. }
        | TooTight { scale, .. }
        | Misfit { scale, .. } = &mut error
        {
            *scale = scale
                .filter(|&scale| works(ImportOptions { scale: Some(scale), ..options.clone() }));
        }
        error
    })
}

fn attempt(name: &str, bytes: &[u8], options: &ImportOptions) -> Result<Import, ImportError> {
    let (lines, mut notes) = (read::lines(bytes, options)?, Vec::new());
    let (mut lap, source) = choice::choose(&lines, options.path.as_deref(), &mut notes)?;
    notes.extend_from_slice(&source.notes);
    let turns = lap.points.array_windows().map(|&[a, b, c]| angle_between(b - a, c - b).abs());
    if lap.points.len() > 40 && quantile(turns, 0.5) > 1.0 {
        return Err(ImportError::NoCentreLine);
    }
    if let Some(gap_ft) = lap.gap.filter(|_| !options.close || lap.points.len() < 3) {
        return Err(ImportError::Open { gap_ft });
    }
    let width = rounded(options.width.or(source.width).unwrap_or(DEFAULT_WIDTH), 100.0);
    let length_ft = perimeter(&lap.points);
    let rescaled = |factor: f64| round_up(factor * options.scale.unwrap_or(1.0));
    if width < MIN_WIDTH {
        let scale = rescaled(DEFAULT_WIDTH / width).filter(|_| options.width.is_none());
        return Err(ImportError::Narrow { width_ft: width, scale, can_widen: false });
    }
    // Degrees give a true size, so a scale is no cure for them unless the circuit is simply small.
    let is_to_scale = source.is_geographic && options.scale.is_none();
    if !(MIN_LAP..=MAX_MILES * FEET_PER_MILE).contains(&length_ft) {
        let scale = rescaled(USUAL_LAP / length_ft).filter(|_| !is_to_scale || length_ft < MIN_LAP);
        return Err(ImportError::Length { length_ft, scale });
    }
    layout::width(width)?;
    let scale =
        rescaled(2.0 * USUAL_LAP / length_ft).filter(|_| !is_to_scale && length_ft < USUAL_LAP);
    if options.reverse {
        lap.points[1..].reverse();
    }
    // The track lies above and to the right of the origin, as RARS's own do.
    let corner = lap.points.iter().copied().fold(DVec2::INFINITY, DVec2::min) - 3.0 * width;
    lap.points.iter_mut().for_each(|point| *point -= corner);

    let min_radius = width / 2.0 + MIN_INNER_RADIUS;
    let line = round_corners(&lap.points, 1.2 * min_radius);
    let length = perimeter(&line);
    let samples = resample(&line, (length / SPACING).round() as usize);
    let target = FitTarget {
        samples: &samples,
        spacing: length / samples.len() as f64,
        max_curvature: min_radius.recip(),
        bending: 15.0 * lap.noise,
    };
    let mut pieces = fit::fit(&target, tolerance(&lap));
    let track = lay_out(name, &mut pieces, &target, width)
        .ok_or(ImportError::TooTight { width_ft: width, scale })?;
    let ([rms_error_ft, max_error_ft], fault) = check::compare(&track, &lap.points);
    let has_default_width = options.width.or(source.width).is_none();
    let SourceLap { points: source, laps, .. } = lap;
    let import =
        Import { track, source, laps, has_default_width, rms_error_ft, max_error_ft, notes };
    match fault {
        Some(fault) => Err(ImportError::Misfit { import: Box::new(import), fault, scale }),
        None => Ok(import),
    }
}

/// The next round number: 1, 2 or 5 times a power of ten.
fn round_up(least: f64) -> Option<f64> {
    let power = libm::exp10(libm::log10(least).floor());
    [1.0, 2.0, 5.0, 10.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|&round| round >= least && round.is_finite())
}

fn tolerance(lap: &SourceLap) -> Tolerance {
    let is_rough = lap.noise > 0.0 || quantile(steps(&lap.points), 0.75) > SPARSE_STEP;
    let (rms, max) = if is_rough { (4.0, 16.0) } else { (1.9, 7.5) };
    Tolerance { rms, max, noise_penalty: 10.0 * lap.noise }
}

/// Puts the main straight first, and makes a track that closes.
fn lay_out(name: &str, pieces: &mut [Piece], target: &FitTarget, width: f64) -> Option<Track> {
    let shapes = pieces.iter().map(|piece| Shape::along(piece.length, piece.curvature, width));
    let mut shapes = close::closed(&shapes.collect::<Vec<_>>(), width)?;
    // The feet from the start of a piece to that of the source.
    let to_start = |piece: &Piece| {
        let middle = piece.first as f64 + piece.count as f64 / 2.0;
        piece.length / 2.0 - libm::remainder(middle, target.samples.len() as f64) * target.spacing
    };
    let unsuitability = |&index: &usize| {
        let (straight, wanted) =
            (MainStraight::at(index, &shapes, width), to_start(&pieces[index]));
        let lacking = |length: f64| (MAIN_STRAIGHT - length).max(0.0);
        (straight.finish(wanted) - wanted).abs()
            + 2.0 * lacking(straight.room())
            + lacking(pieces[index].length) / 2.0
    };
    let straights = (0..pieces.len()).filter(|&index| pieces[index].is_straight());
    let main = straights.min_by(|a, b| unsuitability(a).total_cmp(&unsuitability(b)))?;
    pieces.rotate_left(main);
    shapes.rotate_left(main);

    let middle = pieces[0].start;
    let wall = middle.position - middle.direction().perp() * width / 2.0;
    let heading = rounded(middle.heading.rem_euclid(TAU), 1e9);
    let start = Pose { position: wall.map(|feet| rounded(feet, 1e3)), heading };
    add_start_and_pits(name, width, start, shapes, to_start(&pieces[0]), RUN_OUT).ok()
}

fn rms_and_max(errors: impl Iterator<Item = f64>) -> [f64; 2] {
    let (mut count, mut squares, mut max) = (0.0, 0.0, 0.0_f64);
    for error in errors {
        (count, squares, max) = (count + 1.0, squares + error * error, max.max(error.abs()));
    }
    [f64::sqrt(squares / count), max]
}
