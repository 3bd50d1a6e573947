//! Drives a manoeuvre in a model of the car, among the rivals' forecasts, and prices it in seconds.

use super::encounter::Moment;
use super::forecast::Forecast;
use super::manoeuvre::Manoeuvre;
use super::route::{HORIZON, Route, STEP, Window};
use super::trajectory::Trajectory;
use crate::line::Node;
use crate::sim::math::{greater, lesser};

/// What all of one tick's rollouts share.
pub struct Scene<'a> {
    pub route: &'a Route,
    pub window: &'a Window,
    pub rivals: &'a [Forecast],
    /// The car's place between stations 1 and 2, and its speed.
    pub fraction: f64,
    pub speed: f64,
    pub grip: f64,
    /// Deceleration for each (ft/s)² in still air, and the share of it that braking can count on.
    pub drag: f64,
    pub braking_drag_share: f64,
}

/// A manoeuvre's price, and what the controller needs to carry it out.
#[derive(Clone, Copy)]
pub struct Rollout {
    pub cost: f64,
    /// The path at stations 1 and 2.
    pub nodes: [Node; 2],
    /// The most that the car should now accelerate, for the sake of other cars.
    pub max_acceleration: f64,
}

impl Scene<'_> {
    /// Prices a manoeuvre, unless it is found to cost more than `bound`.
    pub fn roll_out(&self, manoeuvre: &Manoeuvre, bound: f64) -> Option<Rollout> {
        crate::simd::vectorised(
            #[inline(always)]
            || self.price(manoeuvre, bound),
        )
    }

    #[inline(always)]
    fn price(&self, manoeuvre: &Manoeuvre, bound: f64) -> Option<Rollout> {
        let Route { params, reciprocals, .. } = self.route;
        let mut cost = self.cost_of_path(manoeuvre);
        if cost > bound {
            return None;
        }
        let trajectory = Trajectory::new(
            manoeuvre,
            self.window,
            self.grip,
            self.braking_drag_share * self.drag,
            params,
        );
        let [first, second] = [trajectory.limits_squared[1], trajectory.limits_squared[2]];
        let excess = self.speed.powi(2) / (first + self.fraction * (second - first)) - 1.0;
        cost += params.sliding_cost * greater(excess - params.sliding_tolerance, 0.0);
        if cost > bound {
            return None;
        }

        let (mut time, mut speed, mut max_acceleration) = (0.0, self.speed, f64::INFINITY);
        for station in 1..HORIZON - 1 {
            let behind = if station == 1 { self.fraction } else { 0.0 };
            let direction = trajectory.directions[station];
            let moment = Moment {
                manoeuvre,
                road: &self.window[station],
                time,
                lead: station as f64 - 1.0 + behind,
                offset: manoeuvre.offsets[station],
                position: trajectory.points[station]
                    + direction * (behind * trajectory.lengths[station]),
                direction,
                speed,
                turning: trajectory.curvatures[station] / self.grip * speed,
                escapes: trajectory.escapes[station],
            };
            let encounter = moment.encounter(self.rivals, params, reciprocals);
            let curvature =
                0.5 * (trajectory.curvatures[station] + trajectory.curvatures[station + 1]).abs();
            let cornering = lesser(curvature / self.grip * speed * speed, 1.0);
            let drag = self.drag * speed * speed * encounter.drag_share;
            let braking = self.grip * (1.02 - cornering * cornering).sqrt() + drag;
            let lifted =
                if station < manoeuvre.lift_until { -manoeuvre.lift } else { f64::INFINITY };
            let held_back = greater(lesser(encounter.max_acceleration, lifted), -braking);
            if station == 1 {
                max_acceleration = held_back;
            }

            let length = trajectory.lengths[station] * (1.0 - behind);
            let acceleration = lesser(self.route.thrust.at(speed, cornering) - drag, held_back);
            let reached = lesser(
                speed * speed + 2.0 * acceleration * length,
                trajectory.limits_squared[station + 1],
            );
            let end = greater(reached, params.crawl_speed * params.crawl_speed).sqrt();
            let duration = 2.0 * length / (speed + end);
            (time, speed) = (time + duration, end);
            cost += duration * encounter.risk
                + params.delay_cost * (time - (station as f64 - self.fraction) * STEP);
            // The time that is lost against the racing line is seldom made up again.
            if cost + time - (station as f64 - self.fraction + 1.0) * STEP > bound {
                return None;
            }
        }
        cost += time - (HORIZON as f64 - 2.0 - self.fraction) * STEP
            + self.cost_at_horizon(time, speed);
        (cost <= bound).then(|| Rollout {
            cost,
            nodes: [trajectory.node(1), trajectory.node(2)],
            max_acceleration,
        })
    }

    /// The price of leaving the road, and a small one for leaving the line.
    #[inline(always)]
    fn cost_of_path(&self, manoeuvre: &Manoeuvre) -> f64 {
        let (offsets, params) = (&manoeuvre.offsets, &self.route.params);
        let at = |station: usize| {
            let nearness = 1.0 - station as f64 * (0.9 / HORIZON as f64);
            params.off_road_cost * nearness * manoeuvre.excess(self.window, station).abs()
                + params.off_line_cost * offsets[station].abs()
                + params.jerk_cost
                    * (offsets[station]
                        - 3.0 * (offsets[station - 1] - offsets[station - 2])
                        - offsets[station - 3])
                        .powi(2)
        };
        let [.., before, last] = *offsets;
        (3..HORIZON).map(at).sum::<f64>()
            + params.last_offset_cost * last.abs()
            + params.last_slope_cost * (last - before).abs()
    }

    fn cost_at_horizon(&self, time: f64, speed: f64) -> f64 {
        let (end, params) = (&self.window[HORIZON - 1], &self.route.params);
        let unpassed = |rival: &Forecast| {
            let gap = (rival.at(time).lead - (HORIZON - 2) as f64) * end.length;
            rival.urge * (params.alongside_share + gap / params.pass_length).clamp(0.0, 1.0)
        };
        end.speed_value * (end.speed - speed)
            + params.unpassed_cost * self.rivals.iter().map(unpassed).sum::<f64>()
    }
}
