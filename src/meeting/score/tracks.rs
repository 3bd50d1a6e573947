//! The suite's tracks, with their minimum-time laps and the paths of its rivals.
//!
//! The laps and the lines are stored, so that no change to a planner moves a score.

use std::sync::Arc;

use glam::{DVec2, FloatExt};

use crate::sim::Surface;
use crate::sim::model::{self, GOVERNED_POWER, GRAVITY, TANK};
use crate::track::Track;

macro_rules! stored {
    ($($name:literal: $lap_s:literal),*) => {
        [$((
            concat!($name, ".trk"),
            include_str!(concat!("../../../tracks/suite/", $name, ".trk")),
            include_str!(concat!("../../../tracks/suite/", $name, ".line.csv")),
            $lap_s,
        )),*]
    };
}

/// Each track's name, its file, its racing line and the seconds of its minimum-time lap.
const STORED: [(&str, &str, &str, f64); 6] = stored! {
    "delta": 42.473, "meadow": 50.531, "quarry": 48.171, "ravine": 41.614, "egg": 32.683, "diamond": 39.101
};

/// The share of the tyres' grip that a path's speeds use. Steering needs the rest.
const GRIP_SHARE: f64 = 0.99;
/// Feet between the centres of two cars that pass safely.
pub(super) const PASSING_ROOM: f64 = model::CAR_WIDTH + 4.0;

/// One of the suite's tracks.
pub struct SuiteTrack {
    /// The road.
    pub track: Arc<Track>,
    /// The minimum-time flying lap, with all the grip, all the road and a full tank.
    pub min_lap_s: f64,
    /// Where the points of every path lie, in feet from the finish line.
    distances: Vec<f64>,
    /// A lane by the right wall, the racing line, and a lane by the left wall.
    paths: [Vec<PathPoint>; 3],
}

/// A place on a rival's path.
#[derive(Clone, Copy)]
pub(super) struct PathPoint {
    pub to_right: f64,
    pub direction: DVec2,
    pub curvature: f64,
    /// The speed of the quickest rival.
    pub speed: f64,
}

impl SuiteTrack {
    /// Two wide tracks, two narrow ones and two ovals.
    pub fn all() -> Vec<Arc<Self>> {
        let load = |(name, file, line, min_lap_s): (&str, &str, &str, f64)| {
            let track = Track::parse(name, file.as_bytes()).expect("a shipped track is whole");
            let rows = csv::Reader::from_reader(line.as_bytes()).into_deserialize();
            let line: Vec<(f64, f64)> = rows.collect::<Result<_, _>>().expect("and so is its line");
            // A lane is the racing line, squeezed so that it clears a car in the middle of the road.
            let (width, inner) = (track.width(), track.width() / 2.0 - PASSING_ROOM);
            let paths =
                [(2.0, inner), (0.0, width), (width - inner, width - 2.0)].map(|(from, to)| {
                    let squeeze =
                        |&(at, to_right): &(f64, f64)| (at, from.lerp(to, to_right / width));
                    path(&track, &Vec::from_iter(line.iter().map(squeeze)))
                });
            let distances = line.iter().map(|point| point.0).collect();
            Arc::new(Self { track: Arc::new(track), min_lap_s, distances, paths })
        };
        STORED.map(load).into()
    }

    /// The path at a `distance`. `lane` runs from -1 on the right, through the racing line, to 1.
    pub(super) fn at(&self, distance: f64, lane: f64) -> PathPoint {
        let (count, length) = (self.distances.len(), self.track.length());
        let next = self.distances.partition_point(|&at| at <= distance.rem_euclid(length));
        let (last, next) = ((next + count - 1) % count, next % count);
        let past = |to: f64| (to - self.distances[last]).rem_euclid(length);
        let share = past(distance) / past(self.distances[next]);
        let on = |path: &[PathPoint]| path[last].lerp(path[next], share);
        on(&self.paths[1]).lerp(on(&self.paths[if lane < 0.0 { 0 } else { 2 }]), lane.abs())
    }
}

impl PathPoint {
    fn lerp(self, other: Self, share: f64) -> Self {
        Self {
            to_right: self.to_right.lerp(other.to_right, share),
            direction: self.direction.lerp(other.direction, share),
            curvature: self.curvature.lerp(other.curvature, share),
            // Curvature blends linearly, and the speed that it allows goes as its inverse root.
            speed: self
                .speed
                .powi(2)
                .recip()
                .lerp(other.speed.powi(2).recip(), share)
                .sqrt()
                .recip(),
        }
    }
}

/// The path through some `places`, each a distance and the feet from the right wall.
fn path(track: &Track, places: &[(f64, f64)]) -> Vec<PathPoint> {
    let (count, grip) = (places.len(), GRIP_SHARE * GRAVITY * Surface::Hard.peak_friction());
    let position = |index: usize| {
        let (distance, to_right) = places[index % count];
        track.pose_at(distance, to_right).position
    };
    let step = |index: usize| position(index + 1) - position(index);
    let point = |index: usize| {
        let (into, out) = (step(index + count - 1), step(index));
        let curvature = 2.0 * into.normalize().perp_dot(out.normalize()) / (into + out).length();
        let direction =
            (into.normalize() * out.length() + out.normalize() * into.length()).normalize();
        let speed = (grip / curvature.abs()).sqrt().min(300.0);
        PathPoint { to_right: places[index].1, direction, curvature, speed }
    };
    let mut points: Vec<_> = (0..count).map(point).collect();
    let spare = |point: PathPoint| {
        (grip * grip - (point.speed * point.speed * point.curvature).powi(2)).max(0.0).sqrt()
    };
    let drag = |point: PathPoint| model::drag(point.speed, 0) / model::mass(TANK);
    let reach = |from: PathPoint, acceleration: f64, index| {
        (from.speed * from.speed + 2.0 * acceleration * step(index).length()).sqrt()
    };
    // Braking limits are carried backward and then speeding up forward, each for two laps.
    for index in (0..2 * count).rev() {
        let (next, point) = (points[(index + 1) % count], &mut points[index % count]);
        point.speed = point.speed.min(reach(next, spare(next) + drag(next), index));
    }
    for index in 0..2 * count {
        let (last, point) = (points[index % count], &mut points[(index + 1) % count]);
        let thrust = spare(last).min(GOVERNED_POWER / model::mass(0.0) / last.speed);
        point.speed = point.speed.min(reach(last, thrust - drag(last), index));
    }
    points
}
