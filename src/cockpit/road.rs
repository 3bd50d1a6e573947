//! A car's place on the road, in the coordinates of Coulom 2002, Figure 6.2.

use std::sync::Arc;

use glam::DVec2;

use super::Motion;
use super::dual::Dual;
use super::model::MIN_SPEED;
use crate::track::{Measure, Pose, Track};

/// Where a track does not close, a wall steps into the road. The step is spread over this many feet,
/// so that the wall has a gradient.
const SEAM_TAPER: f64 = 120.0;

/// Close to the centre of a hairpin, z runs at most this much faster than the car.
const MAX_STRETCH: f64 = 8.0;

/// A track, with the ends of its lap joined.
#[derive(Clone, Debug)]
pub struct JoinedTrack {
    pub track: Arc<Track>,
    /// From the end of the last segment to the start of the first: along the road, and the
    /// distance from the right wall that a car gains there.
    seam: DVec2,
}

/// A [`Motion`], measured against the road.
#[derive(Clone, Copy, Debug)]
pub struct RoadPose {
    pub to_end: f64,
    /// Feet of centre line since the end of the last segment.
    pub z: f64,
    /// The unit vector along the road, and the gradient of z, with x along the velocity.
    pub direction: DVec2,
    pub z_slope: DVec2,
    /// The angle from the road to the velocity.
    pub theta: Dual,
    /// Feet from the walls, negative beyond them.
    pub to_left: Dual,
    pub to_right: Dual,
}

impl RoadPose {
    pub fn clearance(&self) -> f32 {
        self.to_left.value.min(self.to_right.value)
    }

    /// Feet to the left of the middle: the thesis's l.
    pub fn offset(&self) -> Dual {
        (self.to_right - self.to_left) * 0.5
    }
}

impl Motion {
    /// Puts a car that is at `place` just inside the walls, pointing along the road, nearly at rest.
    pub(crate) fn bounce(&mut self, place: &RoadPose) {
        let inward = -place.offset().value.signum() * (2.5 - place.clearance()).max(0.0);
        self.heading = self.heading.rotate(place.direction);
        self.position += self.heading.perp() * f64::from(inward);
        self.speed = MIN_SPEED;
    }

    /// A vector's parts along the velocity and to its left.
    #[inline]
    pub(super) fn local(&self, vector: DVec2) -> DVec2 {
        DVec2::new(self.heading.dot(vector), self.heading.perp_dot(vector))
    }
}

impl JoinedTrack {
    pub fn new(track: Arc<Track>) -> Self {
        let (first, middle) = (&track.segments()[0], track.width() / 2.0);
        let end = first.measure(first.pose_at(0.0, middle).position + track.gap());
        let along = (end.to_end * first.scale - first.length).clamp(-first.length / 2.0, 500.0);
        let across = (end.to_right - middle).clamp(-middle, middle);
        Self { seam: DVec2::new(along, across), track }
    }

    /// Where z starts again from 0.
    pub fn length(&self) -> f64 {
        self.track.length() + self.seam.x
    }

    /// The z of a place that is `distance` from the finish line.
    fn z(&self, distance: f64) -> f64 {
        let first = &self.track.segments()[0];
        distance + first.length - first.end_distance + self.seam.x
    }

    /// The right and the left wall's distances from the track's own right wall.
    fn walls(&self, z: f64) -> (f64, f64) {
        let step = self.seam.y * (1.0 - (self.length() - z) / SEAM_TAPER).clamp(0.0, 1.0);
        (-step.min(0.0), self.track.width() - step.max(0.0))
    }

    /// The segment at `z`, and the pose at a `share` of the way from the right wall to the left.
    pub fn pose(&self, z: f64, share: f64) -> (usize, Pose) {
        let (segments, (right, left)) = (self.track.segments(), self.walls(z));
        let distance = z - self.z(0.0);
        let index = segments.partition_point(|segment| segment.end_distance < distance);
        let index = index.min(segments.len() - 1);
        let segment = &segments[index];
        let fraction = 1.0 - (segment.end_distance - distance) / segment.length.max(1e-9);
        (index, segment.pose_at(fraction, right + share * (left - right)))
    }

    /// Measures a car, and advances its `segment` if the car has moved on.
    pub fn locate(&self, motion: &mut Motion) -> RoadPose {
        let (index, measure) = self.track.follow(motion.segment, motion.position);
        motion.segment = index;
        let direction = motion.local(measure.direction).as_vec2();
        self.place(motion, &measure, -libm::atan2f(direction.y, direction.x))
    }

    /// The place of a car that has been measured in its segment, and is at `theta` to the road.
    #[inline(always)]
    pub fn place(&self, motion: &Motion, measure: &Measure, theta: f32) -> RoadPose {
        let segment = &self.track.segments()[motion.segment];
        let z = self.z(segment.distance(measure));
        let (right, left) = self.walls(z);
        let direction = motion.local(measure.direction);
        let radius = (segment.shape.radius - measure.to_right).abs();
        let stretch = if segment.is_straight() { 1.0 } else { segment.scale / radius.max(1e-9) };
        let z_slope = direction * stretch.min(MAX_STRETCH);
        let curvature = segment.turn / segment.scale.max(1.0);
        RoadPose {
            to_end: measure.to_end,
            z,
            direction,
            z_slope,
            theta: Dual::of_place(theta.into(), -curvature * z_slope) + Dual::turn(motion),
            to_left: Dual::of_place(left - measure.to_right, -direction.perp()),
            to_right: Dual::of_place(measure.to_right - right, direction.perp()),
        }
    }

    /// The left and the right wall's distances from a point of the road.
    pub fn room(&self, distance: f64, to_right: f64) -> (f64, f64) {
        let z = self.z(distance);
        let (right, left) =
            self.walls(if z > self.length() + 1e-6 { z - self.track.length() } else { z });
        (left - to_right, to_right - right)
    }
}
