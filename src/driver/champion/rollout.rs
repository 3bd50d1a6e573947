//! Drives a manoeuvre in a model of the car, among the rivals' forecasts, and prices it in seconds.

use super::course::{Course, STEP};
use super::encounter::Moment;
use super::forecast::Forecast;
use super::manoeuvre::{HORIZON, Manoeuvre, Window};
use super::shape::Shape;
use crate::line::Node;
use crate::sim::math::{greater, lesser};

/// For each share by which the speed's square is over its limit, beyond a tolerance. Like the next,
/// it is set so high that no danger from another car is escaped by way of the grass.
const SLIDING: f64 = 120.0;
const SLIDING_TOLERANCE: f64 = 0.012;
/// For each foot off the road, at each station.
const OFF_ROAD: f64 = 2.0;
/// For each foot off the line and each squared foot of jerk, at each station; and for the offset
/// and the slope that are left at the horizon. These keep paths tidy.
const OFF_LINE: f64 = 0.0001;
const JERK: f64 = 0.02;
const LAST_OFFSET: f64 = 0.0028;
const LAST_SLOPE: f64 = 0.017;
/// For each second of delay, at each station. Without it, a car that will be held up later sees no
/// harm in lifting now, and never gets close enough to pass.
const DELAY: f64 = 0.095;
/// For each rival that is still ahead at the horizon, phased in over so many feet, of which this
/// share is owed for one that is alongside.
const UNPASSED: f64 = 0.84;
const PASS_LENGTH: f64 = 85.0;
const ALONGSIDE: f64 = 0.45;

/// Slower than this, a car could not steer round what is holding it up.
const CRAWL: f64 = 17.0;

/// What all of one tick's rollouts share.
pub struct Scene<'a> {
    pub course: &'a Course,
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
pub struct Verdict {
    pub cost: f64,
    /// The path at stations 1 and 2.
    pub nodes: [Node; 2],
    /// The most that the car should now accelerate, for the sake of other cars.
    pub max_acceleration: f64,
}

impl Scene<'_> {
    /// Prices a manoeuvre, unless it is found to cost more than `bound`.
    pub fn judge(&self, manoeuvre: &Manoeuvre, bound: f64) -> Option<Verdict> {
        let mut cost = self.cost_of_path(manoeuvre);
        if cost > bound {
            return None;
        }
        let shape =
            Shape::new(manoeuvre, self.window, self.grip, self.braking_drag_share * self.drag);
        let [first, second] = [shape.limits_squared[1], shape.limits_squared[2]];
        let excess = self.speed.powi(2) / (first + self.fraction * (second - first)) - 1.0;
        cost += SLIDING * greater(excess - SLIDING_TOLERANCE, 0.0);
        if cost > bound {
            return None;
        }

        let (mut time, mut speed, mut max_acceleration) = (0.0, self.speed, f64::INFINITY);
        for station in 1..HORIZON - 1 {
            let behind = if station == 1 { self.fraction } else { 0.0 };
            let direction = shape.directions[station];
            let moment = Moment {
                manoeuvre,
                road: &self.window[station],
                time,
                lead: station as f64 - 1.0 + behind,
                offset: manoeuvre.offsets[station],
                position: shape.points[station] + direction * (behind * shape.lengths[station]),
                direction,
                speed,
                turning: shape.curvatures[station] / self.grip * speed,
                escapes: shape.escapes[station],
            };
            let encounter = moment.encounter(self.rivals);
            let curvature = 0.5 * (shape.curvatures[station] + shape.curvatures[station + 1]).abs();
            let cornering = lesser(curvature / self.grip * speed * speed, 1.0);
            let drag = self.drag * speed * speed * encounter.drag_share;
            let braking = self.grip * (1.02 - cornering * cornering).sqrt() + drag;
            let lifted =
                if station < manoeuvre.lift_until { -manoeuvre.lift } else { f64::INFINITY };
            let held_back = greater(lesser(encounter.max_acceleration, lifted), -braking);
            if station == 1 {
                max_acceleration = held_back;
            }

            let length = shape.lengths[station] * (1.0 - behind);
            let acceleration = lesser(self.course.thrust.at(speed, cornering) - drag, held_back);
            let reached = lesser(
                speed * speed + 2.0 * acceleration * length,
                shape.limits_squared[station + 1],
            );
            let end = greater(reached, CRAWL * CRAWL).sqrt();
            let duration = 2.0 * length / (speed + end);
            (time, speed) = (time + duration, end);
            cost += duration * encounter.risk
                + DELAY * (time - (station as f64 - self.fraction) * STEP);
            // The time that is lost against the racing line is seldom made up again.
            if cost + time - (station as f64 - self.fraction + 1.0) * STEP > bound {
                return None;
            }
        }
        cost += time - (HORIZON as f64 - 2.0 - self.fraction) * STEP
            + self.cost_at_horizon(time, speed);
        (cost <= bound).then(|| Verdict {
            cost,
            nodes: [shape.node(1), shape.node(2)],
            max_acceleration,
        })
    }

    /// The price of leaving the road, and a small one for leaving the line.
    fn cost_of_path(&self, manoeuvre: &Manoeuvre) -> f64 {
        let offsets = &manoeuvre.offsets;
        let at = |station: usize| {
            let nearness = 1.0 - station as f64 * (0.9 / HORIZON as f64);
            OFF_ROAD * nearness * manoeuvre.excess(self.window, station).abs()
                + OFF_LINE * offsets[station].abs()
                + JERK
                    * (offsets[station]
                        - 3.0 * (offsets[station - 1] - offsets[station - 2])
                        - offsets[station - 3])
                        .powi(2)
        };
        let [.., before, last] = *offsets;
        (3..HORIZON).map(at).sum::<f64>()
            + LAST_OFFSET * last.abs()
            + LAST_SLOPE * (last - before).abs()
    }

    fn cost_at_horizon(&self, time: f64, speed: f64) -> f64 {
        let end = &self.window[HORIZON - 1];
        let unpassed = |rival: &Forecast| {
            let gap = (rival.at(time).lead - (HORIZON - 2) as f64) * end.length;
            rival.urge * (ALONGSIDE + gap / PASS_LENGTH).clamp(0.0, 1.0)
        };
        end.speed_value * (end.speed - speed)
            + UNPASSED * self.rivals.iter().map(unpassed).sum::<f64>()
    }
}
