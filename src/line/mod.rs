//! Racing lines and speed profiles.
//!
//! [`Gates`] are cross-sections of the road, and a path is one offset along each. [`k1999`] finds
//! paths as in Appendix C of Coulom 2002, and [`min_time`] finds the fastest. An [`Envelope`] says what the car can do, and a [`Line`]
//! is a path with the speeds that the envelope allows, ready to be followed or drawn.
//!
//! ```
//! use chicane::line::{Envelope, Margins, k1999};
//!
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! let envelope = Envelope::new(chicane::sim::Surface::Hard, 1.0);
//! let line = k1999::plan(&track, &envelope, Margins::even(1.0));
//! assert!((20.0..24.0).contains(&line.lap_time()));
//! # Ok::<(), chicane::track::TrackError>(())
//! ```

mod descent;
mod envelope;
mod gates;
pub mod k1999;
pub mod min_time;
mod path;
mod profile;
mod smoothing;

use glam::DVec2;

pub use envelope::Envelope;
pub use gates::{Gate, Gates, Margins};

use crate::sim::{Car, RoadPosition};
use path::Path;
use profile::Profile;

/// A closed path with its speeds.
#[derive(Clone, Debug)]
pub struct Line {
    gates: Gates,
    nodes: Vec<Node>,
    lap_time: f64,
    nodes_per_foot: f64,
}

/// Where a line crosses a gate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub position: DVec2,
    /// The gate's distance from the finish line, and the line's from the right wall.
    pub distance: f64,
    pub to_right: f64,
    /// One over the radius, left positive.
    pub curvature: f64,
    /// The speed expected on a flying lap.
    pub speed: f64,
    /// The highest speed from which the corners ahead can still be made.
    pub speed_limit: f64,
    /// The unit vector towards the next node, and how far that is.
    pub direction: DVec2,
    pub length: f64,
}

/// A car compared with a line, at the car's place along it.
#[derive(Clone, Copy, Debug)]
pub struct Deviation {
    /// The node behind the car, and the part of the way to the next that it has gone.
    pub node: usize,
    pub fraction: f64,
    /// Feet to the left of the line, and how fast that grows.
    pub offset: f64,
    pub drift: f64,
    pub curvature: f64,
    /// The square of the speed limit, and the acceleration of a car that keeps to that limit.
    pub limit_squared: f64,
    pub limit_acceleration: f64,
}

impl Line {
    fn new(gates: Gates, path: &Path, envelope: &Envelope) -> Self {
        let profile = Profile::of(path, envelope);
        let node = |index: usize| Node {
            position: path.points[index],
            distance: gates[index].distance,
            to_right: path.offsets[index],
            curvature: profile.curvatures[index],
            speed: profile.speeds[index],
            speed_limit: profile.limits[index],
            direction: (path.points[path.next(index)] - path.points[index]).normalize_or(DVec2::X),
            length: profile.lengths[index],
        };
        Self {
            nodes: (0..path.len()).map(node).collect(),
            lap_time: profile.lap_time(),
            nodes_per_foot: path.len() as f64 / profile.lengths.iter().sum::<f64>(),
            gates,
        }
    }

    /// The nodes in driving order, from the start of segment 0.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The expected time of a flying lap.
    pub fn lap_time(&self) -> f64 {
        self.lap_time
    }

    /// The node just behind a place on the road.
    #[inline]
    pub fn node_at(&self, road: &RoadPosition) -> &Node {
        &self.nodes[self.gates.behind(road.segment, road.to_end)]
    }

    /// The distance from the right wall, over the next `feet` of the line, that is nearest to
    /// that of a car on the `road`.
    #[inline]
    pub fn closest_approach(&self, road: &RoadPosition, feet: f64) -> f64 {
        let first = self.gates.behind(road.segment, road.to_end);
        let stride = (feet * self.nodes_per_foot / 3.0) as u32 as usize;
        let to_right =
            |step: usize| self.nodes[(first + step * stride) % self.nodes.len()].to_right;
        let (low, high) = (1..=3)
            .map(to_right)
            .fold((to_right(0), to_right(0)), |(low, high), at| (low.min(at), high.max(at)));
        road.to_right.max(low).min(high)
    }

    /// Compares a car with the line. Between two nodes, curvature is taken to change evenly.
    #[inline]
    pub fn deviation(&self, car: &Car) -> Deviation {
        let node = self.gates.behind(car.road.segment, car.road.to_end);
        let (from, to) = (&self.nodes[node], self.nodes.get(node + 1).unwrap_or(&self.nodes[0]));
        let place = car.position - from.position;
        let fraction = (place.dot(from.direction) / from.length).clamp(0.0, 1.0);

        let (start, change) = (from.curvature, to.curvature - from.curvature);
        let start_slope = -(start / 2.0 + change * (1.0 / 6.0));
        let slope = from.length * (start_slope + fraction * (start + fraction * change / 2.0));
        let rise = start_slope + fraction * (start / 2.0 + fraction * change * (1.0 / 6.0));
        let bulge = from.length * from.length * fraction * rise;
        let limit_change = to.speed_limit.powi(2) - from.speed_limit.powi(2);
        Deviation {
            node,
            fraction,
            offset: from.direction.perp_dot(place) - bulge,
            drift: from.direction.perp_dot(car.velocity) - slope * from.direction.dot(car.velocity),
            curvature: start + fraction * change,
            limit_squared: from.speed_limit.powi(2) + fraction * limit_change,
            limit_acceleration: 0.5 * limit_change / from.length,
        }
    }
}
