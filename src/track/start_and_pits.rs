//! The finish line, the grid and the pit lane of a track that is made by the program.

use glam::DVec2;

use super::{Fault, Layout, PitLane, Pose, Shape, Track};

// All these lengths are in feet.
/// The length of a grid of twelve cars, two to a row.
const GRID: f64 = 500.0;
const BOXES: f64 = 380.0;
/// From the pit entry to the first box: the least, and enough to brake from a fast straight.
const APPROACH: [f64; 2] = [250.0, 700.0];
/// From where a car rejoins to the next turn: enough to cross the road to its line, and brake.
pub(super) const RUN_OUT: f64 = 600.0;
/// On a shorter lap, the pit lane shrinks in proportion.
const SHORT_LAP: f64 = 2600.0;
/// An arc of this radius is straight enough for a grid and for pits.
const GENTLE_RADIUS: f64 = 2500.0;

/// A straight that may get the finish line.
pub(super) struct MainStraight {
    length: f64,
    /// The feet of nearly straight road before and after the straight.
    before: f64,
    after: f64,
}

impl MainStraight {
    pub fn at(index: usize, shapes: &[Shape], width: f64) -> Self {
        let gentle = |step: usize| {
            let onwards =
                (1..shapes.len()).map(|count| shapes[(index + count * step) % shapes.len()]);
            let is_gentle =
                |shape: &Shape| shape.is_straight() || shape.radius.abs() > GENTLE_RADIUS;
            onwards.take_while(is_gentle).map(|shape| shape.length(width)).sum()
        };
        Self { length: shapes[index].size, before: gentle(shapes.len() - 1), after: gentle(1) }
    }

    /// The straight's length, with the nearly straight road at both ends.
    pub fn room(&self) -> f64 {
        self.before + self.length + self.after
    }

    /// The distance along the straight, nearest to `wanted`, that has the grid behind and the pit
    /// exit ahead.
    pub fn finish(&self, wanted: f64) -> f64 {
        let (room, margin) = (self.room(), (0.1 * self.length).min(30.0));
        let along =
            (self.before + wanted).clamp(GRID.min(0.7 * room), room - (0.2 * room).min(200.0));
        (along - self.before).clamp(margin, self.length - margin)
    }
}

/// A track whose finish line is about `wanted` feet along the first of the `shapes`, a straight. The
/// pit lane leaves up to `run_out` feet of that straight to a car that has rejoined.
pub(super) fn add_start_and_pits(
    name: &str,
    width: f64,
    start: Pose,
    shapes: Vec<Shape>,
    wanted: f64,
    run_out: f64,
) -> Result<Track, Fault> {
    let straight = MainStraight::at(0, &shapes, width);
    let finish = straight.finish(wanted);
    let mut layout = Layout {
        width,
        start,
        finish_fraction: (finish / straight.length * 1e4).round() / 1e4,
        cars_per_row: if width < 100.0 { 2 } else { 3 },
        pit: PitLane::default(),
        shapes,
    };
    let lap = layout.length();
    let shrink = (lap / SHORT_LAP).min(1.0);
    // The rules steer a stopping car, and not well in a turn, so the lane keeps to the straight. The
    // lane may end before the finish line, as some of RARS's own do.
    let rejoin = straight.length + straight.after - finish - run_out.min(0.3 * straight.room());
    let exit = (rejoin - PitLane::MERGE).clamp(-0.1 * lap, 400.0 * shrink);
    let end = exit - 50.0 * shrink;
    let before_line = BOXES * shrink - end;
    let approach = ((straight.before + finish - before_line).clamp(APPROACH[0], APPROACH[1])
        * shrink)
        .max(120.0);
    layout.pit = PitLane {
        side: 1.0,
        entry: (lap - before_line - approach).round(),
        start: (lap - before_line).round(),
        end: end.round(),
        exit: exit.round(),
        speed: 60.0,
    };
    layout.pit.side = freer_side(&Track::new(name, layout.clone())?);
    Track::new(name, layout)
}

/// The side on which the pit lane lies less on other road, or else the infield.
fn freer_side(track: &Track) -> f64 {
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
