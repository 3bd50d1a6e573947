//! Drives manoeuvres in a model of the car, among the rivals' forecasts, and prices them in seconds.

use super::encounter::{RolloutState, SearchContext, Traffic};
use super::lanes::{LANES, PerLane, each, select};
use super::manoeuvre::Manoeuvre;
use super::route::{HORIZON, STEP};
use super::trajectory::Trajectories;
use crate::line::Node;
use crate::sim::math::{greater, lesser};

/// The share of grip that the controller brakes with for a rival, however hard the car turns.
const MIN_BRAKING: f64 = 0.14;

/// What the controller needs to carry out a manoeuvre.
#[derive(Clone, Copy, Default)]
pub struct ChosenPath {
    /// The path at stations 1 and 2.
    pub nodes: [Node; 2],
    /// The most that the car should now accelerate, for the sake of other cars.
    pub max_acceleration: f64,
}

impl SearchContext<'_> {
    /// The lane of the manoeuvre that is cheapest once its handicap is added, and its rollout.
    /// `paths` is scratch space.
    pub fn cheapest(
        &self,
        manoeuvres: &[Manoeuvre; LANES],
        handicaps: &PerLane,
        paths: &mut Trajectories,
    ) -> (usize, ChosenPath) {
        crate::simd::vectorised(
            #[inline(always)]
            || self.roll_out(manoeuvres, handicaps, paths),
        )
    }

    #[inline(always)]
    fn roll_out(
        &self,
        manoeuvres: &[Manoeuvre; LANES],
        handicaps: &PerLane,
        paths: &mut Trajectories,
    ) -> (usize, ChosenPath) {
        let (window, params) = (self.window, &self.route.params);
        for (station, offsets) in paths.offsets.iter_mut().enumerate() {
            *offsets = each(|lane| manoeuvres[lane].offsets[station]);
        }
        paths.set_geometry(window);
        paths.set_limits(window, self.grip, self.braking_drag_share * self.drag, params);
        let (of_path, (of_drive, max_accelerations)) =
            (self.cost_of_path(paths), self.drive(manoeuvres, paths));
        let costs = each(|lane| handicaps[lane] + of_path[lane] + of_drive[lane]);
        let best =
            (1..LANES).fold(0, |best, lane| if costs[lane] < costs[best] { lane } else { best });
        let nodes = [1, 2].map(|station| paths.node(window, station, best));
        (best, ChosenPath { nodes, max_acceleration: max_accelerations[best] })
    }

    /// The price of the time and the risk, and the acceleration that the rivals allow now.
    #[inline(always)]
    fn drive(&self, manoeuvres: &[Manoeuvre; LANES], paths: &Trajectories) -> (PerLane, PerLane) {
        let (params, per_grip) = (&self.route.params, 1.0 / self.route.grip);
        let lift = each(|lane| manoeuvres[lane].lift);
        let lift_until = each(|lane| manoeuvres[lane].lift_until as f64);
        let mut traffic =
            Traffic::new(self, paths, each(|lane| manoeuvres[lane].extra_gap + self.headway));
        let (mut time, mut speed, mut cost) = ([0.0; LANES], [self.speed; LANES], [0.0; LANES]);
        let (mut distance, mut max_acceleration) = (0.0, [0.0; LANES]);
        for station in 1..HORIZON - 1 {
            let behind = if station == 1 { self.fraction } else { 0.0 };
            let along = distance + behind * self.window[station].length;
            let encounter = traffic.meet(&RolloutState { station, distance: along, time, speed });
            let (curvature, next) = (paths.curvatures[station], paths.curvatures[station + 1]);
            let spare = each(|lane| {
                let lateral = 0.5 * (curvature[lane] + next[lane]).abs() * speed[lane].powi(2);
                greater(1.0 - (lateral * per_grip).powi(2), 0.0).sqrt()
            });
            let thrust = each(|lane| self.route.thrust.at(speed[lane], spare[lane]));
            let drag = each(|lane| self.drag * speed[lane].powi(2) * encounter.drag_share[lane]);
            let held_back = each(|lane| {
                let braking = self.grip * greater(spare[lane], MIN_BRAKING) + drag[lane];
                let lifted = select((station as f64) < lift_until[lane], -lift[lane], f64::MAX);
                greater(lesser(encounter.max_acceleration[lane], lifted), -braking)
            });
            if station == 1 {
                max_acceleration = held_back;
            }

            let length = each(|lane| paths.lengths[station][lane] * (1.0 - behind));
            let end = each(|lane| {
                let acceleration =
                    lesser(self.thrust_scale * thrust[lane] - drag[lane], held_back[lane]);
                let reached = speed[lane].powi(2) + 2.0 * acceleration * length[lane];
                let allowed = lesser(reached, paths.limits_squared[station + 1][lane]);
                greater(allowed, params.crawl_speed.powi(2)).sqrt()
            });
            let duration = each(|lane| 2.0 * length[lane] / (speed[lane] + end[lane]));
            (time, speed) = (each(|lane| time[lane] + duration[lane]), end);
            cost = each(|lane| {
                cost[lane]
                    + duration[lane] * encounter.risk[lane]
                    + self.haste * params.delay_cost * (time[lane] - station as f64 * STEP)
            });
            distance += self.window[station].length;
        }
        let at_horizon =
            self.cost_at_horizon(&RolloutState { station: HORIZON - 1, distance, time, speed });
        (each(|lane| cost[lane] + at_horizon[lane]), max_acceleration)
    }

    /// The price of leaving the road or sliding, and a small one for leaving the line.
    #[inline(always)]
    fn cost_of_path(&self, paths: &Trajectories) -> PerLane {
        let (offsets, params) = (&paths.offsets, &self.route.params);
        let [_, first, second, ..] = &paths.limits_squared;
        let [.., before, last] = offsets;
        let mut cost = each(|lane| {
            let limit = first[lane] + self.fraction * (second[lane] - first[lane]);
            let excess = self.speed.powi(2) / limit - 1.0;
            params.sliding_cost * greater(excess - params.sliding_tolerance, 0.0)
                + params.last_offset_cost * last[lane].abs()
                + params.last_slope_cost * (last[lane] - before[lane]).abs()
        });
        for station in 3..HORIZON {
            let (road, nearness) =
                (&self.window[station], 1.0 - station as f64 * (0.9 / HORIZON as f64));
            cost = each(|lane| {
                let back = |stations: usize| offsets[station - stations][lane];
                let jerk = back(0) - 3.0 * (back(1) - back(2)) - back(3);
                cost[lane]
                    + params.off_road_cost * nearness * Manoeuvre::excess(back(0), road).abs()
                    + params.off_line_cost * back(0).abs()
                    + params.jerk_cost * jerk * jerk
            });
        }
        cost
    }

    /// The price at the horizon of the time taken, the speed missing, and the rivals not yet passed.
    #[inline(always)]
    fn cost_at_horizon(&self, state: &RolloutState) -> PerLane {
        let RolloutState { station, distance, time, speed } = state;
        let (end, params) = (&self.window[*station], &self.route.params);
        // Time's total weight is the same at any haste: on average a delay lasts half the steps.
        let weight = 1.0 + (1.0 - self.haste) * params.delay_cost * 0.5 * HORIZON as f64;
        let mut cost =
            each(|lane| weight * (time[lane] + end.speed_value * (end.speed - speed[lane])));
        for rival in self.rivals {
            let seen = rival.before(time[0]);
            cost = each(|lane| {
                let gap = seen.distance_at(time[lane]) - distance;
                let share = params.alongside_share + gap / params.pass_length;
                cost[lane] + params.unpassed_cost * rival.urge * share.clamp(0.0, 1.0)
            });
        }
        cost
    }
}
