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
mod error;
mod fit;
mod lap;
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
use crate::text::printable;
use chain::{FitTarget, Piece};
use fit::Tolerance;
use lap::SourceLap;
use polyline::{nearest_points, perimeter, quantile, resample, round_corners, steps};

/// The largest file that should be read for [`import`].
pub const MAX_FILE_BYTES: u64 = 64 << 20;
/// The most points that a file may have.
pub const MAX_POINTS: usize = 500_000;
/// The width in feet of a road whose source gives none.
pub const DEFAULT_WIDTH: f64 = 40.0;
const MAX_MILES: f64 = 100.0;

// These lengths are in feet.
const MIN_LAP: f64 = 700.0;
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
}

/// Makes a track called `name` from the content of a CSV, GeoJSON, GPX or SVG file.
pub fn import(name: &str, bytes: &[u8], options: &ImportOptions) -> Result<Import, ImportError> {
    let scale = options.scale.unwrap_or(1.0);
    let lines = read::lines(bytes, options.coordinates, scale)?;
    let (mut lap, source_width) = choose(&lines, options.path.as_deref())?;
    if let Some(gap_ft) = lap.gap.filter(|_| !options.close || lap.points.len() < 3) {
        return Err(ImportError::Open { gap_ft });
    }
    let width = rounded(options.width.or(source_width).unwrap_or(DEFAULT_WIDTH), 100.0);
    let length = perimeter(&lap.points);
    let can_widen = || {
        import(name, bytes, &ImportOptions { width: Some(DEFAULT_WIDTH), ..options.clone() })
            .is_ok()
    };
    check_size(width, length, options, can_widen)?;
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
    let too_tight = ImportError::TooTight { width_ft: width };
    let Some(track) = lay_out(name, &mut pieces, &target, width) else { return Err(too_tight) };
    let [rms_error_ft, max_error_ft] = errors(&track, &lap.points);
    if !(rms_error_ft < width && (0.8..1.1).contains(&(track.length() / length))) {
        return Err(too_tight);
    }
    let has_default_width = options.width.or(source_width).is_none();
    Ok(Import {
        track,
        source: lap.points,
        laps: lap.laps,
        has_default_width,
        rms_error_ft,
        max_error_ft,
    })
}

/// The lap that is `wanted`, or else the only closed one, with its width.
fn choose(
    lines: &[read::SourceLine],
    wanted: Option<&str>,
) -> Result<(SourceLap, Option<f64>), ImportError> {
    let laps = lines.iter().flat_map(|line| {
        SourceLap::all_in(&line.points, line.is_drawn).into_iter().map(move |lap| (lap, line))
    });
    let laps: Vec<_> = laps.collect();
    let chosen = laps.iter().zip(1..).filter(|((lap, line), number)| match wanted {
        Some(wanted) => {
            wanted.parse().map_or(line.name.eq_ignore_ascii_case(wanted), |n: usize| n == *number)
        }
        None => lap.gap.is_none() || laps.len() == 1,
    });
    let describe = |(lap, line): &(SourceLap, &read::SourceLine)| {
        let size = match lap.gap {
            Some(_) => "an open path".into(),
            None => format!("{:.2} miles", perimeter(&lap.points) / FEET_PER_MILE),
        };
        format!("{size}  {}", printable(&line.name)).trim_end().into()
    };
    match chosen.collect::<Vec<_>>()[..] {
        [((lap, line), _)] => Ok((lap.clone(), line.width)),
        [] if wanted.is_some() => Err(ImportError::NoSuchPath(laps.iter().map(describe).collect())),
        _ => Err(ImportError::Several(laps.iter().map(describe).collect())),
    }
}

fn check_size(
    width_ft: f64,
    length_ft: f64,
    options: &ImportOptions,
    can_widen: impl Fn() -> bool,
) -> Result<(), ImportError> {
    // The next round number: 1, 2 or 5 times a power of ten.
    let round_scale = |factor: f64| {
        let least = factor * options.scale.unwrap_or(1.0);
        let power = libm::exp10(libm::log10(least).floor());
        [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|&scale| scale >= least)
            .unwrap_or(10.0 * power)
    };
    if width_ft < MIN_WIDTH {
        let scale = round_scale(DEFAULT_WIDTH / width_ft);
        let scale = Some(scale).filter(|scale| options.width.is_none() && scale.is_finite());
        return Err(ImportError::Narrow {
            width_ft,
            scale,
            can_widen: scale.is_some() && can_widen(),
        });
    }
    if !(MIN_LAP..=MAX_MILES * FEET_PER_MILE).contains(&length_ft) {
        return Err(ImportError::Length { length_ft, scale: round_scale(3000.0 / length_ft) });
    }
    Ok(layout::width(width_ft).map(drop)?)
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

fn errors(track: &Track, source: &[DVec2]) -> [f64; 2] {
    let source = resample(source, (2.0 * perimeter(source) / SPACING) as usize);
    let spacing = track.length() / source.len() as f64;
    let place = |index| track.pose_at(index as f64 * spacing, track.width() / 2.0).position;
    let mut centre: Vec<_> = (0..source.len()).map(place).collect();
    // Two points tell the roads at a crossing apart, as one cannot.
    let apart = |&from: &usize| -> f64 {
        [0, 40].map(|on| centre[(from + on) % centre.len()].distance(source[on])).iter().sum()
    };
    let start = (0..centre.len()).min_by(|a, b| apart(a).total_cmp(&apart(b))).unwrap_or(0);
    centre.rotate_left(start);
    let from = |points: &[DVec2], other: &[DVec2]| {
        // Start a little early, as a corner at the start may have been cut.
        let other = [&other[other.len() - 50..], &other[..other.len() - 50]].concat();
        let feet = nearest_points(points, &other, 150);
        rms_and_max(points.iter().zip(feet).map(|(point, foot)| point.distance(foot)))
    };
    let ([rms, max], [_, back]) = (from(&source, &centre), from(&centre, &source));
    [rms, max.max(back)]
}

fn rms_and_max(errors: impl Iterator<Item = f64>) -> [f64; 2] {
    let (mut count, mut squares, mut max) = (0.0, 0.0, 0.0_f64);
    for error in errors {
        (count, squares, max) = (count + 1.0, squares + error * error, max.max(error.abs()));
    }
    [f64::sqrt(squares / count), max]
}
