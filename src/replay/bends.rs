//! Where a track's corners are.

use crate::track::Track;

/// Turns the same way that are less than this many feet apart are one corner.
const CORNER_MERGE_FT: f64 = 50.0;
/// A bend of fewer radians is part of a straight.
const MIN_CORNER_ANGLE: f64 = 0.15;

/// Arcs that turn one way: where they lie, in feet from the finish line, and their radians to the left.
pub(crate) struct Bend {
    pub from: f64,
    pub to: f64,
    pub angle: f64,
}

/// The bends that count as corners, in the order of their numbers.
pub(crate) fn bends(track: &Track) -> Vec<Bend> {
    let mut bends: Vec<Bend> = Vec::new();
    for arc in track.segments().iter().filter(|segment| !segment.is_straight()) {
        let (from, to) = ((arc.end_distance - arc.length).max(0.0), arc.end_distance);
        let angle = arc.turn * arc.shape.size;
        match bends.last_mut() {
            Some(last) if last.angle * angle > 0.0 && from - last.to < CORNER_MERGE_FT => {
                (last.to, last.angle) = (to, last.angle + angle);
            }
            _ => bends.push(Bend { from, to, angle }),
        }
    }
    bends.retain(|turn| turn.angle.abs() >= MIN_CORNER_ANGLE);
    bends
}
