//! A manoeuvre's path on the ground, and the speeds that grip allows on it.

use std::array::from_fn;

use glam::DVec2;

use super::manoeuvre::Manoeuvre;
use super::route::{HORIZON, Window};
use crate::driver::Params;
use crate::line::Node;
use crate::sim::math::{greater, lesser};

/// The square of a speed that no car reaches.
const FLAT_OUT: f64 = 1.6e5;

pub struct Trajectory {
    pub points: [DVec2; HORIZON],
    /// From each station to the next.
    pub directions: [DVec2; HORIZON],
    pub lengths: [f64; HORIZON],
    pub curvatures: [f64; HORIZON],
    pub limits_squared: [f64; HORIZON],
    /// Feet by which the car could be pushed left (x) and right (y), and stay on the road.
    pub escapes: [DVec2; HORIZON],
}

impl Trajectory {
    /// `drag` is the deceleration for each (ft/s)² that braking can count on.
    #[inline(always)]
    pub fn new(
        manoeuvre: &Manoeuvre,
        window: &Window,
        grip: f64,
        drag: f64,
        params: &Params,
    ) -> Self {
        let points: [DVec2; HORIZON] =
            from_fn(|station| window[station].point(manoeuvre.offsets[station]));
        let chords: [DVec2; HORIZON] = from_fn(|station| {
            let station = station.min(HORIZON - 2);
            points[station + 1] - points[station]
        });
        let lengths = chords.map(|chord| greater(chord.length(), 0.01));
        let directions: [DVec2; HORIZON] =
            from_fn(|station| chords[station] * (1.0 / lengths[station]));
        let curvatures: [f64; HORIZON] = from_fn(|station| {
            let station = station.clamp(1, HORIZON - 2);
            let (into, out) = (directions[station - 1], directions[station]);
            // Unlike a sine, this goes on growing past a right angle.
            4.0 * into.perp_dot(out)
                / (greater(1.0 + into.dot(out), 0.01) * (lengths[station - 1] + lengths[station]))
        });

        let mut limits_squared =
            curvatures.map(|curvature| lesser(grip / curvature.abs(), FLAT_OUT));
        limits_squared[HORIZON - 1] =
            lesser(limits_squared[HORIZON - 1], window[HORIZON - 1].limit_squared);
        let mut escapes: [DVec2; HORIZON] = from_fn(|station| {
            let (road, offset) = (&window[station], manoeuvre.offsets[station]);
            DVec2::new(road.high - offset, offset - road.low)
        });
        let mut rise = 0.0;
        for station in (1..HORIZON - 1).rev() {
            let end = limits_squared[station + 1];
            let lateral =
                0.5 * (curvatures[station] + curvatures[station + 1]) * (end + 0.5 * rise);
            let braking = greater(grip * grip - lateral * lateral, 0.0).sqrt() + drag * end;
            limits_squared[station] =
                lesser(limits_squared[station], end + 2.0 * braking * lengths[station]);
            rise = greater(limits_squared[station] - end, 0.0);
            // A push carries on to a later wall, unless there is grip to spare for undoing it.
            let cornering =
                curvatures[station] * lesser(end, window[station].speed.powi(2)) * (1.0 / grip);
            let spare = (1.0 + DVec2::new(cornering, -cornering)).max(DVec2::ZERO);
            escapes[station] = escapes[station].min(
                escapes[station + 1] + params.push_recovery + params.push_recovery_by_grip * spare,
            );
        }
        Self { points, directions, lengths, curvatures, limits_squared, escapes }
    }

    pub fn node(&self, station: usize) -> Node {
        Node {
            position: self.points[station],
            direction: self.directions[station],
            length: self.lengths[station],
            curvature: self.curvatures[station],
            speed_limit: self.limits_squared[station].sqrt(),
            ..Node::default()
        }
    }
}
