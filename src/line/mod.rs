//! Racing lines and speed profiles.
//!
//! Gates are cross-sections of the road, and a path is one offset along each. [`k1999`] finds paths
//! as in Appendix C of Coulom 2002, and [`min_time`] finds the fastest. An [`Envelope`] says what
//! the car can do, and a [`Line`] is a path with the speeds that the envelope allows, ready to be
//! followed or drawn.
//!
//! ```
//! use chicane::line::{Envelope, Margins, k1999};
//!
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! let envelope = Envelope::new(chicane::sim::Surface::Hard, 1.0);
//! let line = k1999::plan(&track, &envelope, Margins::even(1.0));
//! assert!((23.0..26.0).contains(&line.lap_time()));
//! # Ok::<(), chicane::track::TrackError>(())
//! ```

mod cache;
pub(crate) mod corridor;
mod csv;
mod custom;
mod descent;
mod envelope;
mod gates;
pub mod k1999;
pub mod min_time;
mod node;
mod path;
mod profile;
mod smoothing;
mod thrust;

use glam::DVec2;

pub use cache::LineCache;
pub use csv::points_from_csv;
pub use envelope::Envelope;
pub(crate) use gates::Gate;
pub use gates::Margins;
pub use node::{Deviation, Node};
pub(crate) use thrust::Thrust;

use crate::sim::model::{FUEL_PER_WORK, GRAVITY};
use crate::sim::{Car, RoadPosition};
use crate::stop::StopToken;
use crate::track::Track;
use gates::Gates;
use path::Path;
use profile::SpeedProfile;

/// The inputs of a line's planning. Its methods are the planners of [`k1999`] and [`min_time`].
#[derive(Clone, Copy, Debug)]
pub struct Planner<'a> {
    /// The road.
    pub track: &'a Track,
    /// The car.
    pub envelope: &'a Envelope,
    /// The room to leave at the walls.
    pub margins: Margins,
    /// The lines that need not be planned again.
    pub cache: &'a LineCache,
    /// Once the token is stopped, planning soon ends without a line.
    pub stop: &'a StopToken,
}

/// A closed path with its speeds.
#[derive(Clone, Debug)]
pub struct Line {
    gates: Gates,
    nodes: Vec<Node>,
    lap_time: f64,
}

impl Line {
    fn new(gates: Gates, path: &Path, envelope: &Envelope) -> Self {
        let profile = SpeedProfile::of(path, envelope);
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
        Self { nodes: (0..path.len()).map(node).collect(), lap_time: profile.lap_time(), gates }
    }

    /// The nodes in driving order, from the start of segment 0.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The nodes in driving order, from the finish line.
    pub fn nodes_from_finish(&self) -> impl Iterator<Item = &Node> {
        let distance = |index: &usize| self.nodes[*index].distance;
        let first = (0..self.nodes.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let (before, after) = self.nodes.split_at(first.unwrap_or(0));
        after.iter().chain(before)
    }

    /// The expected time of a flying lap.
    pub fn lap_time(&self) -> f64 {
        self.lap_time
    }

    /// The gates that the nodes lie on.
    pub(crate) fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// The time of a flying lap of this path in another car.
    pub fn lap_time_with(&self, envelope: &Envelope) -> f64 {
        let mut path = Path::through_middles(self.gates.to_vec());
        self.nodes.iter().enumerate().for_each(|(index, node)| path.set(index, node.to_right));
        SpeedProfile::of(&path, envelope).lap_time()
    }

    /// The pounds of fuel that a flying lap burns.
    pub fn fuel(&self, envelope: &Envelope) -> f64 {
        let work = |(node, next): (&Node, &Node)| {
            let speed = node.speed.midpoint(next.speed);
            let forward = 0.5 * (next.speed.powi(2) - node.speed.powi(2)) / node.length
                + envelope.drag(speed);
            let total =
                DVec2::new(forward, speed * speed * node.curvature).length().min(envelope.grip);
            let power = speed * forward + envelope.surface.slip_for(total / GRAVITY) * total;
            power.max(0.0).min(envelope.power()) * node.length / speed
        };
        FUEL_PER_WORK
            * envelope.mass
            * self.nodes.iter().zip(self.nodes.iter().cycle().skip(1)).map(work).sum::<f64>()
    }

    /// The number of the node just behind a place on the road.
    #[inline]
    pub(crate) fn node_behind(&self, road: &RoadPosition) -> usize {
        self.gates.behind(road.segment, road.to_end)
    }

    /// The node just behind a place on the road.
    #[inline]
    pub fn node_at(&self, road: &RoadPosition) -> &Node {
        &self.nodes[self.node_behind(road)]
    }

    /// Compares a car with the line.
    #[inline(always)]
    pub fn deviation(&self, car: &Car) -> Deviation {
        let node = self.node_behind(&car.road);
        let next = self.nodes.get(node + 1).unwrap_or(&self.nodes[0]);
        self.nodes[node].deviation(next, car)
    }
}
