//! Why a centre line could not be made into a track.

use super::{MAX_MILES, MAX_POINTS, MIN_LAP, MIN_WIDTH};
use crate::track::Fault;

/// A centre line that cannot be imported, or not without another of the [`ImportOptions`](super::ImportOptions).
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// The file's content is wrong.
    #[error(transparent)]
    Bad(#[from] Fault),
    /// The file has more than [`MAX_POINTS`].
    #[error("it has more than {MAX_POINTS} points, which is the limit")]
    TooManyPoints,
    /// Nothing says what unit the coordinates have, and their values do not settle the question.
    #[error("its columns could be either metres or degrees, and no header says which")]
    MetresOrDegrees,
    /// What should be a latitude and a longitude is not.
    #[error("{latitude} and {longitude} are not a latitude and a longitude")]
    NotDegrees {
        /// The first value that was taken for a latitude.
        latitude: f64,
        /// The longitude of the same point.
        longitude: f64,
    },
    /// The file has several lines, described here, and none was chosen.
    #[error("it holds several circuits or paths:{}", list(.0))]
    Several(Vec<String>),
    /// None of the file's lines, described here, has the number or the name that was asked for.
    #[error("it has no path of that number or name, only:{}", list(.0))]
    NoSuchPath(Vec<String>),
    /// The line does not come back to its start.
    #[error("it is an open path, not a circuit: it ends {gap_ft:.0} ft from its start")]
    Open {
        /// The distance between the line's ends.
        gap_ft: f64,
    },
    /// Two cars do not fit side by side.
    #[error("the road is {width_ft:.1} ft wide, and two cars need {MIN_WIDTH} ft")]
    Narrow {
        /// The road's width.
        width_ft: f64,
        /// A scale at which the road would be wide enough, unless the width was given.
        scale: Option<f64>,
        /// Whether the line's turns leave room for a road of the default width, with no other scale.
        can_widen: bool,
    },
    /// The lap is too short for a grid and pits, or too long.
    #[error("a lap is {length_ft:.0} ft long, and must be from {MIN_LAP} ft to {MAX_MILES} miles")]
    Length {
        /// The lap's length.
        length_ft: f64,
        /// A scale at which the lap would have a usual length.
        scale: f64,
    },
    /// No road of this width has the line's shape.
    #[error("a road {width_ft:.0} ft wide cannot follow the line, which turns too tightly for it")]
    TooTight {
        /// The road's width.
        width_ft: f64,
    },
}

fn list(paths: &[String]) -> String {
    const SHOWN: usize = 12;
    let rows =
        paths.iter().take(SHOWN).zip(1..).map(|(path, number)| format!("\n  {number}: {path}"));
    let more = (paths.len() > SHOWN).then(|| format!("\n  and {} more", paths.len() - SHOWN));
    rows.chain(more).collect()
}
