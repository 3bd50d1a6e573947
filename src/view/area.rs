//! Rectangles, for laying out a picture.

use glam::{DVec2, dvec2};

/// An upright rectangle. On a canvas its unit is the pixel, and y grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    /// The top left corner, on a canvas.
    pub min: DVec2,
    /// The opposite corner.
    pub max: DVec2,
}

impl Area {
    /// An area by its corner and its size.
    pub fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        let min = dvec2(left, top);
        Self { min, max: min + dvec2(width, height).max(DVec2::ZERO) }
    }

    /// The smallest area that holds all the points.
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        let empty = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        let grow = |area: Self, point| Self { min: area.min.min(point), max: area.max.max(point) };
        points.into_iter().fold(empty, grow)
    }

    /// The width and the height.
    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    /// The extent along x.
    pub fn width(self) -> f64 {
        self.size().x
    }

    /// The extent along y.
    pub fn height(self) -> f64 {
        self.size().y
    }

    /// The middle.
    pub fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    /// The point at these fractions of the width and height.
    pub fn at(self, across: f64, down: f64) -> DVec2 {
        self.min + self.size() * dvec2(across, down)
    }

    /// Moves every side inwards, or outwards if `margin` is negative.
    pub fn inset(self, margin: f64) -> Self {
        let min = self.min + margin;
        Self { min, max: (self.max - margin).max(min) }
    }

    /// A strip of this `width` on the left, and the rest.
    pub fn split_left(self, width: f64) -> (Self, Self) {
        let x = (self.min.x + width).min(self.max.x).max(self.min.x);
        (Self { max: self.max.with_x(x), ..self }, Self { min: self.min.with_x(x), ..self })
    }

    /// A strip of this `height` at the top, and the rest.
    pub fn split_top(self, height: f64) -> (Self, Self) {
        let y = (self.min.y + height).min(self.max.y).max(self.min.y);
        (Self { max: self.max.with_y(y), ..self }, Self { min: self.min.with_y(y), ..self })
    }

    /// Whether the point is in the area.
    pub fn contains(self, point: DVec2) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }
}
