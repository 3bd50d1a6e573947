//! The finish line, the grid and the pit lane of a track that is made by the program.

use glam::DVec2;

use super::{Fault, Layout, PitLane, Pose, Shape, Track};

// All in feet.
/// Twelve cars, two to a row.
const GRID: f64 = 500.0;
const BOXES: f64 = 380.0;
/// From the pit entry to the first box: the least, and enough to brake from a fast straight.
const APPROACH: [f64; 2] = [250.0, 700.0];
/// On a shorter lap, the pit lane shrinks in proportion.
const SHORT_LAP: f64 = 2600.0;

/// Where the finish line goes on a straight of this `length`: as near to `wanted` feet along it as
/// leaves room for the grid behind and the pit exit ahead.
pub(super) fn finish_on(length: f64, wanted: f64) -> f64 {
    wanted.clamp(GRID.min(0.7 * length), length - (0.2 * length).min(200.0))
}

/// A track whose finish line is `finish` feet along the first of the `shapes`, a straight.
pub(super) fn furnish(
    name: &str,
    width: f64,
    start: Pose,
    shapes: Vec<Shape>,
    finish: f64,
) -> Result<Track, Fault> {
    let straight = shapes[0].size;
    let mut layout = Layout {
        width,
        start,
        finish_fraction: (finish / straight * 1e4).round() / 1e4,
        cars_per_row: if width < 100.0 { 2 } else { 3 },
        pit: PitLane::default(),
        shapes,
    };
    let lap = layout.length();
    let shrink = (lap / SHORT_LAP).min(1.0);
    // The rules steer a stopping car, and not well in a turn, so the lane keeps to the straight.
    let exit = (straight - finish - PitLane::MERGE).clamp(60.0, 400.0) * shrink;
    let end = exit - 50.0 * shrink;
    let before_line = BOXES * shrink - end;
    let approach = ((finish - before_line).clamp(APPROACH[0], APPROACH[1]) * shrink).max(120.0);
    layout.pit = PitLane {
        side: 1.0,
        entry: (lap - before_line - approach).round(),
        start: (lap - before_line).round(),
        end: end.round(),
        exit: exit.round(),
        speed: 60.0,
    };
    layout.pit.side = roomier_side(&Track::new(name, layout.clone())?);
    Track::new(name, layout)
}

/// The side on which the pit lane lies less on other road, or else the infield.
fn roomier_side(track: &Track) -> f64 {
    let (pit, width) = (track.pit(), track.width());
    let line = |from: f64, to: f64, to_right: f64| -> Vec<DVec2> {
        let place = |step| track.pose_at(from + 20.0 * f64::from(step), to_right).position;
        (0..((to - from) / 20.0) as u32).map(place).collect()
    };
    let road = line(0.0, track.length(), width / 2.0);
    let overlap = |to_right: f64| {
        let reach = width / 2.0 + PitLane::OFFSET - 5.0;
        let lane = line(pit.entry - track.length(), pit.exit + PitLane::MERGE, to_right);
        lane.iter().filter(|place| road.iter().any(|other| other.distance(**place) < reach)).count()
    };
    let (right, left) = (overlap(-PitLane::OFFSET), overlap(width + PitLane::OFFSET));
    if right < left || (right == left && track.turn() < 0.0) { 1.0 } else { -1.0 }
}
