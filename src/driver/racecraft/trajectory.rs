//! The paths of several manoeuvres on the ground, and the speeds that grip allows on them.

use glam::DVec2;

use super::lanes::{LANES, PerLane, each};
use super::route::{HORIZON, Stations};
use crate::driver::Params;
use crate::line::Node;
use crate::sim::math::{greater, lesser};

/// The square of a speed that no car reaches.
const FLAT_OUT: f64 = 1.6e5;

/// The paths of one batch. Each field has a value for each station and lane.
#[repr(align(64))]
pub struct Trajectories {
    pub offsets: [PerLane; HORIZON],
    /// From each station to the next.
    pub lengths: [PerLane; HORIZON],
    pub curvatures: [PerLane; HORIZON],
    pub limits_squared: [PerLane; HORIZON],
    /// Feet by which the car could be pushed each way, and stay on the road.
    pub left_escapes: [PerLane; HORIZON],
    pub right_escapes: [PerLane; HORIZON],
}

impl Trajectories {
    pub const EMPTY: Self = {
        let zeros = [[0.0; LANES]; HORIZON];
        Self {
            offsets: zeros,
            lengths: zeros,
            curvatures: zeros,
            limits_squared: zeros,
            left_escapes: zeros,
            right_escapes: zeros,
        }
    };

    /// Works out the lengths and curvatures from the offsets.
    #[inline(always)]
    pub fn set_geometry(&mut self, window: &Stations) {
        let (mut last_x, mut last_y, mut last_length) = ([1.0; LANES], [0.0; LANES], [1.0; LANES]);
        for station in 0..HORIZON - 1 {
            let (from, to) = (window[station], window[station + 1]);
            let (start, end) = (self.offsets[station], self.offsets[station + 1]);
            let x = each(|lane| (to.point(end[lane]) - from.point(start[lane])).x);
            let y = each(|lane| (to.point(end[lane]) - from.point(start[lane])).y);
            let length = each(|lane| greater(DVec2::new(x[lane], y[lane]).length(), 0.01));
            self.lengths[station] = length;
            self.curvatures[station] = each(|lane| {
                let into = DVec2::new(last_x[lane], last_y[lane]);
                let (out, both) = (DVec2::new(x[lane], y[lane]), last_length[lane] * length[lane]);
                // Unlike a sine, this goes on growing past a right angle.
                let straightness = greater(both + into.dot(out), 0.01 * both);
                4.0 * into.perp_dot(out) / (straightness * (last_length[lane] + length[lane]))
            });
            (last_x, last_y, last_length) = (x, y, length);
        }
        self.curvatures[HORIZON - 1] = self.curvatures[HORIZON - 2];
    }

    /// Works out the limits and escapes, back from the horizon. `drag` is the deceleration for each
    /// (ft/s)² that braking can count on.
    #[inline(always)]
    pub fn set_limits(&mut self, window: &Stations, grip: f64, drag: f64, params: &Params) {
        let cornering_limit = |curvature: f64| lesser(grip / curvature.abs(), FLAT_OUT);
        let last = HORIZON - 1;
        let (road, offset, curvature) = (window[last], self.offsets[last], self.curvatures[last]);
        let mut end = each(|lane| lesser(cornering_limit(curvature[lane]), road.limit_squared));
        let mut left = each(|lane| road.high - offset[lane]);
        let mut right = each(|lane| offset[lane] - road.low);
        let mut rise = [0.0; LANES];
        self.limits_squared[last] = end;
        for station in (1..last).rev() {
            let (road, offset, length) =
                (window[station], self.offsets[station], self.lengths[station]);
            let (curvature, next) = (self.curvatures[station], self.curvatures[station + 1]);
            let limit = each(|lane| {
                let lateral = 0.5 * (curvature[lane] + next[lane]) * (end[lane] + 0.5 * rise[lane]);
                let braking =
                    greater(grip * grip - lateral * lateral, 0.0).sqrt() + drag * end[lane];
                lesser(cornering_limit(curvature[lane]), end[lane] + 2.0 * braking * length[lane])
            });
            // A push carries on to a later wall, unless there is grip to spare for undoing the push.
            let cornering =
                each(|lane| curvature[lane] * lesser(end[lane], road.speed.powi(2)) * (1.0 / grip));
            let undone = |spare: f64| {
                params.push_recovery + params.push_recovery_by_grip * greater(spare, 0.0)
            };
            left = each(|lane| {
                lesser(road.high - offset[lane], left[lane] + undone(1.0 + cornering[lane]))
            });
            right = each(|lane| {
                lesser(offset[lane] - road.low, right[lane] + undone(1.0 - cornering[lane]))
            });
            (rise, end) = (each(|lane| greater(limit[lane] - end[lane], 0.0)), limit);
            self.limits_squared[station] = limit;
            (self.left_escapes[station], self.right_escapes[station]) = (left, right);
        }
    }

    pub fn node(&self, window: &Stations, station: usize, lane: usize) -> Node {
        let point = |station: usize| window[station].point(self.offsets[station][lane]);
        let length = self.lengths[station][lane];
        Node {
            position: point(station),
            direction: (point(station + 1) - point(station)) / length,
            length,
            curvature: self.curvatures[station][lane],
            speed_limit: self.limits_squared[station][lane].sqrt(),
            ..Node::default()
        }
    }
}
