//! The movies of RARS: `NAME.xy` with the cars' positions, and `NAME.ang` with their headings.
//!
//! Both files hold a sample every nine ticks. A [`Movie`] keeps the samples as the files do. A movie
//! is recorded from a session or a [`Replay`](super::Replay), and becomes a replay to be played.

mod play;
mod read;
mod write;

use std::path::{Path, PathBuf};

use glam::DVec2;

use crate::sim::Stage;

const TICKS_PER_SAMPLE: u64 = 9;
/// One sample in this many is a key frame, with whole positions. The others give changes.
const SAMPLES_PER_KEY: usize = 10;
const STEPS_PER_RADIAN: f64 = 256.0 / std::f64::consts::TAU;

/// The content of a movie's two files.
#[derive(Clone, Debug, PartialEq)]
pub struct Movie {
    /// The track's file name. The track itself is not in the movie.
    pub track: String,
    /// The cars, by entry.
    pub cars: Vec<MovieCar>,
    /// The entry in each slot.
    pub grid: Vec<usize>,
    /// Practice or race.
    pub stage: Stage,
    positions: Vec<u8>,
    angles: Vec<u8>,
    /// While recording: where each car truly was at the last sample, and whether all positions fitted.
    last_sample: Vec<DVec2>,
    is_in_range: bool,
}

/// How a movie shows a car.
#[derive(Clone, Debug, PartialEq)]
pub struct MovieCar {
    /// The driver's name.
    pub name: String,
    /// An EGA colour number, from 0 to 15.
    pub nose_colour: u8,
    /// An EGA colour number, like the nose's.
    pub tail_colour: u8,
}

impl Movie {
    /// Whether `path` names one of a movie's two files.
    pub fn is_named(path: &Path) -> bool {
        crate::files::has_extension(path, &["xy", "ang"])
    }

    /// The `.xy` and `.ang` files of a movie, which is given by either or by their stem.
    pub fn paths(name: &Path) -> [PathBuf; 2] {
        let is_upper = name.extension().is_some_and(|ending| ending == "XY" || ending == "ANG");
        (if is_upper { ["XY", "ANG"] } else { ["xy", "ang"] }).map(|ending| {
            if Self::is_named(name) {
                name.with_extension(ending)
            } else {
                name.with_added_extension(ending)
            }
        })
    }
}
