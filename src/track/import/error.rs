//! Why a centre line could not be made into a track.

use super::{Import, MAX_MILES, MAX_POINTS, MIN_LAP, MIN_WIDTH};
use crate::track::{Fault, Warning};

/// A centre line that cannot be imported, or not without another of the [`ImportOptions`](super::ImportOptions).
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ImportError {
    #[error(transparent)]
    Bad(#[from] Fault),
    #[error("it has more than {MAX_POINTS} points, which is the limit")]
    TooManyPoints,
    #[error("its columns could be either metres or degrees, and no header says which")]
    MetresOrDegrees,
    #[error("{latitude} and {longitude} are not a latitude and a longitude")]
    NotDegrees { latitude: f64, longitude: f64 },
    #[error("its column {column:.40?} is in {unit:.40?}, which is not a known unit")]
    UnknownUnit { column: String, unit: String },
    #[error("its projection, {0:.80?}, is not known; export it as WGS 84 (EPSG:4326)")]
    UnknownProjection(String),
    #[error("it is not clear which of its columns {} is the height", .0.join(", "))]
    UnclearHeight([String; 3]),
    #[error(
        "it is no centre line, but a map of cones or other points that do not follow one another"
    )]
    NoCentreLine,
    #[error(
        "its roads have too many junctions to search for circuits; keep only the circuit's ways"
    )]
    TooManyJunctions,
    /// The file has several lines, described here, and none was chosen.
    #[error("it holds several circuits or paths:{}", list(.0))]
    Several(Vec<String>),
    /// None of the file's lines, described here, has the number or the name that was asked for.
    #[error("it has no path of that number or name, only:{}", list(.0))]
    NoSuchPath(Vec<String>),
    #[error("it is an open path, not a circuit: it ends {gap_ft:.0} ft from its start")]
    Open { gap_ft: f64 },
    #[error("the road is {width_ft:.1} ft wide, and two cars need {MIN_WIDTH} ft")]
    Narrow {
        width_ft: f64,
        /// A scale at which the road would be wide enough, if that gives a track.
        scale: Option<f64>,
        /// Whether the line's turns leave room for a road of the default width, with no other scale.
        can_widen: bool,
    },
    #[error("a lap is {length_ft:.0} ft long, and must be from {MIN_LAP} ft to {MAX_MILES} miles")]
    Length {
        length_ft: f64,
        /// A scale at which the lap would have a usual length, if that gives a track.
        scale: Option<f64>,
    },
    #[error("a road {width_ft:.0} ft wide cannot follow the line, which turns too tightly for it")]
    TooTight {
        width_ft: f64,
        /// A scale that gives a track, if the line seems drawn too small.
        scale: Option<f64>,
    },
    /// The best track that was found is not the source's circuit.
    #[error("{}", fault.text)]
    Misfit {
        import: Box<Import>,
        fault: Warning,
        /// A scale that gives a track, if the line seems drawn too small.
        scale: Option<f64>,
    },
}

fn list(paths: &[String]) -> String {
    const SHOWN: usize = 12;
    let rows = paths.iter().take(SHOWN).map(|path| format!("\n  {path}"));
    let more = (paths.len() > SHOWN).then(|| format!("\n  and {} more", paths.len() - SHOWN));
    rows.chain(more).collect()
}
