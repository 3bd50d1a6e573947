//! A closed path through gates.

use glam::DVec2;

use super::Gate;

/// Nodes closer than this are treated as this far apart.
const MIN_LENGTH: f64 = 1e-3;
/// `MIN_LENGTH` to the sixth. A constant `powi` would depend on the compiler's maths library.
const MIN_PRODUCT: f64 = 1e-18;

#[derive(Clone, Debug)]
pub(super) struct Path {
    pub gates: Vec<Gate>,
    pub offsets: Vec<f64>,
    pub points: Vec<DVec2>,
}

impl Path {
    pub fn through_middles(gates: Vec<Gate>) -> Self {
        let offsets: Vec<_> = gates.iter().map(Gate::middle).collect();
        let points = gates.iter().map(|gate| gate.point(gate.middle())).collect();
        Self { gates, offsets, points }
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    #[inline]
    pub fn next(&self, index: usize) -> usize {
        if index + 1 == self.len() { 0 } else { index + 1 }
    }

    #[inline]
    pub fn previous(&self, index: usize) -> usize {
        if index == 0 { self.len() - 1 } else { index - 1 }
    }

    #[inline]
    pub fn set(&mut self, index: usize, offset: f64) {
        self.offsets[index] = offset;
        self.points[index] = self.gates[index].point(offset);
    }

    /// From a node to the next.
    #[inline]
    pub fn length(&self, index: usize) -> f64 {
        self.points[index].distance(self.points[self.next(index)]).max(MIN_LENGTH)
    }

    /// The cross product of the sides into and out of a node.
    #[inline]
    pub fn turn(&self, index: usize) -> f64 {
        let (into, out) = self.sides(index);
        into.perp_dot(out)
    }

    /// The curvature of the circle through a node and its neighbours, left positive (Coulom 2002,
    /// equation C.1.1).
    #[inline]
    pub fn curvature(&self, index: usize) -> f64 {
        let (into, out) = self.sides(index);
        let product = into.length_squared() * out.length_squared() * (into + out).length_squared();
        2.0 * into.perp_dot(out) / (product + MIN_PRODUCT).sqrt()
    }

    #[inline]
    fn sides(&self, index: usize) -> (DVec2, DVec2) {
        let point = self.points[index];
        (point - self.points[self.previous(index)], self.points[self.next(index)] - point)
    }
}
