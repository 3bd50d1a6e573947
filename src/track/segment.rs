//! The geometry of one straight or arc.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::Shape;

/// A position and a heading, anticlockwise from the x axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// In feet.
    pub position: DVec2,
    /// In radians.
    pub heading: f64,
}

impl Pose {
    /// The unit vector along the heading.
    pub fn direction(self) -> DVec2 {
        let (sin, cos) = libm::sincos(self.heading);
        DVec2::new(cos, sin)
    }
}

/// A shape in its place on the track.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    /// The radius and the size.
    pub shape: Shape,
    /// 1 for a left turn, −1 for a right turn, 0 for a straight.
    pub turn: f64,
    /// Where the right wall starts.
    pub start: Pose,
    /// Where the right wall ends.
    pub end: Pose,
    /// The centre of an arc.
    pub centre: DVec2,
    /// The radius of an arc's inner wall.
    pub inner_radius: f64,
    /// The length of the centre line.
    pub length: f64,
    /// From the finish line to this segment's end, along the centre line.
    pub end_distance: f64,
    /// Feet of centre line for each unit of the shape's size.
    pub scale: f64,
    /// The number of the whole straight or arc that the segment is a piece of, and of the next.
    pub(crate) stretches: [usize; 2],
    width: f64,
    end_direction: DVec2,
    /// Angles to the end are measured from this one up to a full turn more.
    lowest_angle: f64,
}

/// Where a point is, in a segment's own terms.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    /// What is left of the segment: feet on a straight, radians on an arc.
    pub to_end: f64,
    /// The distance from the right wall, negative beyond it.
    pub to_right: f64,
    /// The unit vector along the track.
    pub direction: DVec2,
}

/// Numbers the stretches of equal radius, so that the rules do not depend on how a road is cut.
pub(super) fn number_stretches(segments: &mut [Segment]) {
    let mut radii = segments.iter().rev().filter(|segment| segment.shape.size > 0.0);
    let mut radius = radii.next().map_or(0.0, |last| last.shape.radius);
    let mut count = 0;
    for segment in &mut *segments {
        if segment.shape.size > 0.0 && segment.shape.radius != radius {
            (count, radius) = (count + 1, segment.shape.radius);
        }
        segment.stretches = [count, count + 1];
    }
    for segment in segments {
        segment.stretches = segment.stretches.map(|number| number % count.max(1));
    }
}

impl Segment {
    pub(super) fn new(shape: Shape, width: f64, start: Pose, start_distance: f64) -> Self {
        let turn = if shape.is_straight() { 0.0 } else { shape.radius.signum() };
        let length = shape.length(width);
        let mut segment = Self {
            shape,
            turn,
            start,
            end: start,
            centre: start.position + start.direction().perp() * shape.radius,
            inner_radius: if turn > 0.0 { shape.radius - width } else { shape.radius.abs() },
            length,
            end_distance: start_distance + length,
            scale: Shape { size: 1.0, ..shape }.length(width),
            stretches: [0; 2],
            width,
            end_direction: DVec2::ZERO,
            lowest_angle: if shape.size > 3.0 * FRAC_PI_2 {
                shape.size / 2.0 - PI
            } else {
                -FRAC_PI_2
            },
        };
        segment.end = segment.pose_at(1.0, 0.0);
        segment.end_direction = segment.end.direction();
        segment
    }

    /// Whether the segment is a straight.
    pub fn is_straight(&self) -> bool {
        self.turn == 0.0
    }

    /// The inner radius as RARS shows it to drivers: negative to the right, 0 on a straight.
    pub fn signed_radius(&self) -> f64 {
        self.turn * self.inner_radius
    }

    /// The curvature of a path that keeps `to_right` feet from the right wall, left positive.
    pub fn curvature(&self, to_right: f64) -> f64 {
        if self.is_straight() { 0.0 } else { 1.0 / (self.shape.radius - to_right) }
    }

    /// The place at a `fraction` of the way along, `to_right` feet from the right wall.
    pub fn pose_at(&self, fraction: f64, to_right: f64) -> Pose {
        let size = fraction * self.shape.size;
        let mut pose = Pose { heading: self.start.heading + self.turn * size, ..self.start };
        let direction = pose.direction();
        pose.position = if self.is_straight() {
            self.start.position + direction * size + direction.perp() * to_right
        } else {
            self.centre + direction.perp() * (to_right - self.shape.radius)
        };
        pose
    }

    /// How far past the finish line a measured point is; negative before it, in segment 0.
    #[inline(always)]
    pub(crate) fn distance(&self, measure: &Measure) -> f64 {
        self.end_distance - measure.to_end * self.scale
    }

    /// Measures a point, which may lie beyond the walls or the ends.
    #[inline(always)]
    pub fn measure(&self, point: DVec2) -> Measure {
        if self.is_straight() {
            let (direction, offset) = (self.end_direction, point - self.end.position);
            let to_right = direction.perp_dot(offset);
            return Measure { to_end: -direction.dot(offset), to_right, direction };
        }
        let spoke = point - self.centre;
        let radius = spoke.length();
        let direction = spoke.perp() * (self.turn / (radius + f64::MIN_POSITIVE));
        let sin = self.turn * direction.perp_dot(self.end_direction);
        let cos = direction.dot(self.end_direction);
        let mut to_end = if cos > 0.0 { libm::atan(sin / cos) } else { libm::atan2(sin, cos) };
        if to_end <= self.lowest_angle {
            to_end += TAU;
        }
        let to_inside = radius - self.inner_radius;
        let to_right = if self.turn > 0.0 { self.width - to_inside } else { to_inside };
        Measure { to_end, to_right, direction }
    }
}
