//! The points of a line, and the curve between two of them.

use glam::DVec2;

use crate::sim::Car;

/// Where a line crosses a gate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    /// Feet, on the map.
    pub position: DVec2,
    /// The gate's distance from the finish line.
    pub distance: f64,
    /// The line's distance from the right wall.
    pub to_right: f64,
    /// One over the radius, left positive.
    pub curvature: f64,
    /// The speed expected on a flying lap.
    pub speed: f64,
    /// The highest speed from which the corners ahead can still be made.
    pub speed_limit: f64,
    /// The unit vector towards the next node.
    pub direction: DVec2,
    /// Feet to the next node.
    pub length: f64,
}

/// A car compared with a line, at the car's place along it.
#[derive(Clone, Copy, Debug)]
pub struct Deviation {
    /// Feet to the left of the line.
    pub offset: f64,
    /// How fast the offset grows.
    pub drift: f64,
    /// One over the radius, left positive.
    pub curvature: f64,
    /// The square of the speed limit.
    pub limit_squared: f64,
    /// The acceleration of a car that keeps to that limit.
    pub limit_acceleration: f64,
}

impl Node {
    /// How far left of the chord to the `next` node the line is, at a `fraction` of the way, and the
    /// line's slope there. Curvature is taken to change evenly between the two.
    #[inline(always)]
    pub(crate) fn arc_to(&self, next: &Self, fraction: f64) -> (f64, f64) {
        let (start, change) = (self.curvature, next.curvature - self.curvature);
        let start_slope = -(start / 2.0 + change * (1.0 / 6.0));
        let slope = start_slope + fraction * (start + fraction * change / 2.0);
        let rise = start_slope + fraction * (start / 2.0 + fraction * change * (1.0 / 6.0));
        (self.length * self.length * fraction * rise, self.length * slope)
    }

    /// Compares a car with the line from this node to the `next`.
    #[inline(always)]
    pub fn deviation(&self, next: &Self, car: &Car) -> Deviation {
        let place = car.position - self.position;
        let fraction = (place.dot(self.direction) / self.length).clamp(0.0, 1.0);
        let (bulge, slope) = self.arc_to(next, fraction);
        let limit_change = next.speed_limit.powi(2) - self.speed_limit.powi(2);
        Deviation {
            offset: self.direction.perp_dot(place) - bulge,
            drift: self.direction.perp_dot(car.velocity) - slope * self.direction.dot(car.velocity),
            curvature: self.curvature + fraction * (next.curvature - self.curvature),
            limit_squared: self.speed_limit.powi(2) + fraction * limit_change,
            limit_acceleration: 0.5 * limit_change / self.length,
        }
    }
}
