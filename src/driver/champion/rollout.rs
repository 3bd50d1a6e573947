//! Drives a manoeuvre in a model of the car, among the rivals' forecasts, and prices it in seconds.

use std::array::from_fn;

use glam::DVec2;

use super::course::{Course, STEP};
use super::forecast::Forecast;
use super::manoeuvre::{HORIZON, Manoeuvre, Window};
use super::prices;
use crate::line::Node;
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};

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

/// A manoeuvre's path, and the speeds that grip allows on it.
struct Shape {
    points: [DVec2; HORIZON],
    /// From each station to the next.
    directions: [DVec2; HORIZON],
    lengths: [f64; HORIZON],
    curvatures: [f64; HORIZON],
    limits_squared: [f64; HORIZON],
}

/// What the rivals mean for the car at one station.
struct Encounter {
    risk: f64,
    max_acceleration: f64,
    drag_share: f64,
}

impl Scene<'_> {
    /// Prices a manoeuvre, unless it is found to cost more than `bound`.
    pub fn judge(&self, manoeuvre: &Manoeuvre, bound: f64) -> Option<Verdict> {
        let mut cost = self.cost_of_path(manoeuvre);
        if cost > bound {
            return None;
        }
        let shape = self.shape(manoeuvre);
        let [first, second] = [shape.limits_squared[1], shape.limits_squared[2]];
        let excess = self.speed.powi(2) / (first + self.fraction * (second - first)) - 1.0;
        cost += prices::SLIDING * (excess - prices::SLIDING_TOLERANCE).max(0.0);
        if cost > bound {
            return None;
        }

        let (mut time, mut speed, mut max_acceleration) = (0.0, self.speed, f64::INFINITY);
        for station in 1..HORIZON - 1 {
            let behind = if station == 1 { self.fraction } else { 0.0 };
            let encounter = self.encounter(manoeuvre, &shape, station, behind, time, speed);
            let curvature = 0.5 * (shape.curvatures[station] + shape.curvatures[station + 1]).abs();
            let cornering = (curvature * speed * speed / self.grip).min(1.0);
            let drag = self.drag * speed * speed * encounter.drag_share;
            let braking = self.grip * (1.02 - cornering * cornering).sqrt() + drag;
            let lifted =
                if station < manoeuvre.lift_until { -manoeuvre.lift } else { f64::INFINITY };
            let held_back = encounter.max_acceleration.min(lifted).max(-braking);
            if station == 1 {
                max_acceleration = held_back;
            }

            let length = shape.lengths[station] * (1.0 - behind);
            let acceleration = (self.course.thrust.at(speed, cornering) - drag).min(held_back);
            let end = (speed * speed + 2.0 * acceleration * length)
                .min(shape.limits_squared[station + 1])
                .max(CRAWL * CRAWL)
                .sqrt();
            let duration = 2.0 * length / (speed + end);
            (time, speed) = (time + duration, end);
            cost += duration * encounter.risk
                + prices::DELAY * (time - (station as f64 - self.fraction) * STEP);
            // The time that is lost against the racing line is seldom made up again.
            if cost + time - (station as f64 - self.fraction + 1.0) * STEP > bound {
                return None;
            }
        }
        cost += time - (HORIZON as f64 - 2.0 - self.fraction) * STEP
            + self.cost_at_horizon(time, speed);
        let node = |station: usize| Node {
            position: shape.points[station],
            direction: shape.directions[station],
            length: shape.lengths[station],
            curvature: shape.curvatures[station],
            speed_limit: shape.limits_squared[station].sqrt(),
            ..Node::default()
        };
        (cost <= bound).then(|| Verdict { cost, nodes: [node(1), node(2)], max_acceleration })
    }

    /// The price of leaving the road, and a small one for leaving the line.
    fn cost_of_path(&self, manoeuvre: &Manoeuvre) -> f64 {
        let offsets = &manoeuvre.offsets;
        let at = |station: usize| {
            let nearness = 1.0 - station as f64 * (0.9 / HORIZON as f64);
            prices::OFF_ROAD * nearness * manoeuvre.excess(self.window, station).abs()
                + prices::OFF_LINE * offsets[station].abs()
                + prices::JERK
                    * (offsets[station]
                        - 3.0 * (offsets[station - 1] - offsets[station - 2])
                        - offsets[station - 3])
                        .powi(2)
        };
        let [.., before, last] = *offsets;
        (3..HORIZON).map(at).sum::<f64>()
            + prices::LAST_OFFSET * last.abs()
            + prices::LAST_SLOPE * (last - before).abs()
    }

    fn cost_at_horizon(&self, time: f64, speed: f64) -> f64 {
        let end = &self.window[HORIZON - 1];
        let unpassed = |rival: &Forecast| {
            let gap = (rival.at(time).lead - (HORIZON - 2) as f64) * end.length;
            (0.5 + gap / (2.0 * prices::PASS_LENGTH)).clamp(0.0, 1.0)
        };
        end.speed_value * (end.speed - speed)
            + prices::UNPASSED * self.rivals.iter().map(unpassed).sum::<f64>()
    }

    fn shape(&self, manoeuvre: &Manoeuvre) -> Shape {
        let points: [DVec2; HORIZON] =
            from_fn(|station| self.window[station].point(manoeuvre.offsets[station]));
        let chords: [DVec2; HORIZON] = from_fn(|station| {
            let station = station.min(HORIZON - 2);
            points[station + 1] - points[station]
        });
        let lengths = chords.map(|chord| chord.length().max(0.01));
        let directions: [DVec2; HORIZON] =
            from_fn(|station| chords[station] * (1.0 / lengths[station]));
        let curvatures: [f64; HORIZON] = from_fn(|station| {
            let station = station.clamp(1, HORIZON - 2);
            let (into, out) = (directions[station - 1], directions[station]);
            // Unlike a sine, this goes on growing past a right angle.
            4.0 * into.perp_dot(out)
                / ((1.0 + into.dot(out)).max(0.01) * (lengths[station - 1] + lengths[station]))
        });

        let mut limits_squared =
            curvatures.map(|curvature| (self.grip / curvature.abs()).min(1.6e5));
        limits_squared[HORIZON - 1] =
            limits_squared[HORIZON - 1].min(self.window[HORIZON - 1].limit_squared);
        let mut rise = 0.0;
        for station in (1..HORIZON - 1).rev() {
            let end = limits_squared[station + 1];
            let lateral =
                0.5 * (curvatures[station] + curvatures[station + 1]) * (end + 0.5 * rise);
            let braking = (self.grip * self.grip - lateral * lateral).max(0.0).sqrt()
                + self.braking_drag_share * self.drag * end;
            limits_squared[station] =
                limits_squared[station].min(end + 2.0 * braking * lengths[station]);
            rise = (limits_squared[station] - end).max(0.0);
        }
        Shape { points, directions, lengths, curvatures, limits_squared }
    }

    #[inline]
    fn encounter(
        &self,
        manoeuvre: &Manoeuvre,
        shape: &Shape,
        station: usize,
        behind: f64,
        time: f64,
        speed: f64,
    ) -> Encounter {
        let mut encounter =
            Encounter { risk: 0.0, max_acceleration: f64::INFINITY, drag_share: 1.0 };
        let (direction, road, offset) =
            (shape.directions[station], &self.window[station], manoeuvre.offsets[station]);
        let position = shape.points[station] + direction * (behind * shape.lengths[station]);
        for rival in self.rivals {
            let seen = rival.at(time);
            let (gap, closing) =
                ((seen.lead + 1.0 - station as f64 - behind) * road.length, speed - seen.speed);
            if gap < -2.0 * CAR_LENGTH || gap > 2.0 * (CAR_LENGTH + closing) + speed {
                continue;
            }
            let apart = seen.position - position;
            if gap < 3.0 * CAR_LENGTH {
                let approach = Approach {
                    along: direction.dot(apart),
                    across: direction.perp_dot(apart).abs(),
                    impact_squared: seen.velocity.distance_squared(direction * speed),
                    escape: if seen.offset > offset {
                        offset - road.low
                    } else {
                        road.high - offset
                    },
                };
                encounter.risk += approach.risk(rival, time);
            }
            let offset_there =
                manoeuvre.offsets[((seen.lead + 1.5) as u32 as usize).min(HORIZON - 1)];
            if gap > 0.5 * CAR_LENGTH && (offset_there - seen.offset).abs() < prices::IN_THE_WAY {
                let kept = CAR_LENGTH
                    + prices::FOLLOWING_GAP
                    + prices::FOLLOWING_TIME * speed * rival.doubt
                    + manoeuvre.patience;
                let room = gap.min(apart.length()) - kept;
                let allowed = room.min((2.0 * prices::CLOSING_BRAKING * room.max(0.0)).sqrt());
                let its_acceleration = (rival.at(time + 0.5).speed - seen.speed) * 2.0;
                encounter.max_acceleration =
                    encounter.max_acceleration.min(its_acceleration + 3.0 * (allowed - closing));
            }
            if gap >= CAR_LENGTH {
                let in_line = (1.0 - (offset - seen.offset).abs() / CAR_WIDTH).max(0.0);
                encounter.drag_share *= 1.0 - in_line * (1.0 - gap / seen.speed.max(1.0)).max(0.0);
            }
        }
        encounter
    }
}

/// A rival that is close to the car, in the car's frame.
struct Approach {
    along: f64,
    across: f64,
    /// The square of the speed at which the two would meet.
    impact_squared: f64,
    /// Feet of road on the car's other side.
    escape: f64,
}

impl Approach {
    /// The price of each second of this, `time` seconds from now.
    #[inline]
    fn risk(&self, rival: &Forecast, time: f64) -> f64 {
        let impact_squared = self.impact_squared.min(prices::MAX_IMPACT.powi(2));
        let doubt = rival.doubt
            * time.min(prices::DOUBT_TIME)
            * (1.0 + prices::DOUBT_OF_IMPACT * impact_squared.sqrt());
        let (overlap_along, overlap_across) =
            (CAR_LENGTH + prices::ROOM_ALONG - self.along.abs(), CAR_WIDTH - self.across);
        let (within_along, within_across) = (
            overlap_along + prices::ROOM_ALONG_GROWTH * doubt,
            overlap_across + prices::ROOM_ACROSS + prices::ROOM_ACROSS_GROWTH * doubt,
        );
        let blame = (1.0 + self.along * prices::BLAME_SLOPE).clamp(prices::LEAST_BLAME, 1.0);
        let harm = blame * (1.0 + prices::RISK_OF_IMPACT * impact_squared);

        // A nudge from a car alongside is harmless, unless the grass is next.
        let nudge = within_along.min(overlap_across + prices::NUDGE_RANGE).clamp(0.0, 4.0)
            * (self.across / CAR_WIDTH).min(1.0);
        let squeeze = prices::SQUEEZE
            * harm
            * nudge
            * (1.0 - self.escape / prices::ESCAPE_ROOM).clamp(0.0, 1.0);
        let crowding = harm * within_along.min(within_across).max(0.0);
        let near_miss = (overlap_along.min(overlap_across) + prices::CRASH_RANGE).max(0.0);
        let violence = (self.impact_squared - prices::CRASH_IMPACT.powi(2)).max(0.0);
        let crash = prices::CRASH * near_miss * violence;
        prices::RISK * crowding * rival.wariness
            / (1.0 + prices::RISK_DISCOUNT * (time / rival.wariness).powi(2))
            + (squeeze + crash) / (1.0 + prices::SQUEEZE_DISCOUNT * time * time)
    }
}
