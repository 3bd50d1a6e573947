//! The numbers that define a track, and their limits.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{FEET_PER_MILE, Fault, PitLane, Pose};

/// The longest real track has 786 segments and 76 miles.
pub(super) const MAX_SEGMENTS: usize = 10_000;
const MAX_LENGTH: f64 = 500.0 * FEET_PER_MILE;
const MIN_LENGTH: f64 = 100.0;
const MAX_WIDTH: f64 = 2000.0;
const MAX_COORDINATE: f64 = 1e8;
/// The shortest segment that the program makes: robots look only three segments ahead.
pub(super) const MIN_SEGMENT: f64 = 15.0;
/// A car's place on an arc is told from its bearing, which needs a gap between the arc's ends.
const MAX_ARC_DEGREES: f64 = 355.0;

/// A track as its file gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The road's width, from wall to wall.
    pub width: f64,
    /// Where the right wall starts.
    pub start: Pose,
    /// The part of segment 0 that lies before the finish line.
    pub finish_fraction: f64,
    /// The cars in a row of the grid.
    pub cars_per_row: usize,
    /// Where cars stop.
    pub pit: PitLane,
    /// The segments, in driving order.
    pub shapes: Vec<Shape>,
}

/// A straight or an arc, before it is put in place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// The right wall's radius: 0 for a straight, positive to the left, negative to the right.
    pub radius: f64,
    /// The length of a straight, or the angle of an arc.
    pub size: f64,
}

impl Shape {
    /// Whether the shape is a straight.
    pub fn is_straight(self) -> bool {
        self.radius == 0.0
    }

    /// The length along the centre line of a track of this `width`.
    pub fn length(self, width: f64) -> f64 {
        if self.is_straight() { self.size } else { self.size * (self.radius - width / 2.0).abs() }
    }

    /// A piece of centre line of this `length` and `curvature`, left positive, to a file's digits.
    pub(super) fn along(length: f64, curvature: f64, width: f64) -> Self {
        if curvature == 0.0 {
            return Self { radius: 0.0, size: length }.rounded();
        }
        let radius = rounded(curvature.recip() + width / 2.0, 1e4);
        Self { radius, size: length * curvature.abs() }.rounded()
    }

    pub(super) fn rounded(self) -> Self {
        Self { size: rounded(self.size, if self.is_straight() { 1e4 } else { 1e9 }), ..self }
    }

    pub(super) fn validate(self) -> Result<Self, Fault> {
        check_range("the radius", self.radius, -MAX_COORDINATE..=MAX_COORDINATE)?;
        if self.is_straight() {
            check_range("the length of a straight", self.size, 0.0..=MAX_LENGTH)?;
        } else if !(0.0..=MAX_ARC_DEGREES.to_radians()).contains(&self.size) {
            return Err(Fault::new(format!(
                "an arc turns through 0° to {MAX_ARC_DEGREES}°, not {:.1}°; split a longer one, \
                 and give the direction by the sign of the radius",
                self.size.to_degrees()
            )));
        }
        Ok(self)
    }
}

impl Layout {
    pub(super) fn length(&self) -> f64 {
        self.shapes.iter().map(|shape| shape.length(self.width)).sum()
    }

    pub(super) fn validate(&self) -> Result<(), Fault> {
        segment_count(self.shapes.len() as f64)?;
        width(self.width)?;
        finish_fraction(self.finish_fraction)?;
        cars_per_row(self.cars_per_row as f64)?;
        let (start, pit) = (self.start, self.pit);
        pit_side(pit.side)?;
        let place = [start.position.x, start.position.y, start.heading];
        for value in place.into_iter().chain([pit.entry, pit.start, pit.end, pit.exit, pit.speed]) {
            coordinate(value)?;
        }
        for shape in &self.shapes {
            shape.validate()?;
        }
        check_range("the track's length in feet", self.length().round(), MIN_LENGTH..=MAX_LENGTH)
            .map(drop)
    }
}

/// Rounds to `per_unit` steps a unit, which keeps a file readable.
pub(super) fn rounded(value: f64, per_unit: f64) -> f64 {
    (value * per_unit).round() / per_unit
}

// The readers call these checks as they go, so that a fault gets its line.

pub(super) fn segment_count(value: f64) -> Result<usize, Fault> {
    check_whole("the number of segments", value, 2..=MAX_SEGMENTS)
}

pub(super) fn cars_per_row(value: f64) -> Result<usize, Fault> {
    check_whole("the number of cars in a grid row", value, 1..=100)
}

pub(super) fn width(value: f64) -> Result<f64, Fault> {
    check_range("the width in feet", value, 1.0..=MAX_WIDTH)
}

pub(super) fn finish_fraction(value: f64) -> Result<f64, Fault> {
    check_range("the finish line's fraction of the first segment", value, 0.0..=1.0)
}

pub(super) fn pit_side(value: f64) -> Result<f64, Fault> {
    check_range("the pit side", value, -1.0..=1.0)
}

pub(super) fn coordinate(value: f64) -> Result<f64, Fault> {
    check_range("a position or speed", value, -MAX_COORDINATE..=MAX_COORDINATE)
}

fn check_range(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, Fault> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (low, high) = range.into_inner();
    let value = if value.abs() < 1e15 { value.to_string() } else { format!("{value:e}") };
    Err(Fault::new(format!("{what} must be from {low} to {high}, not {value}")))
}

fn check_whole(what: &str, value: f64, range: RangeInclusive<usize>) -> Result<usize, Fault> {
    check_range(what, value, *range.start() as f64..=*range.end() as f64)?;
    if value.fract() != 0.0 {
        return Err(Fault::new(format!("{what} must be a whole number, not {value}")));
    }
    Ok(value as usize)
}
