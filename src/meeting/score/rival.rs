//! The suite's rivals. They share no code with the built-in drivers, which are free to improve.
//!
//! A rival drives the racing line at a share of its speed. It passes a slower car in a lane by a
//! wall, never runs into a car ahead on purpose, and neither blocks nor yields to a car behind.

use std::sync::Arc;

use glam::DVec2;

use super::tracks::{PASSING_ROOM, SuiteTrack};
use crate::driver::{Driver, Failure};
use crate::sim::model::{self, CAR_LENGTH, FUEL_PER_WORK, GOVERNED_POWER, GRAVITY, TICK};
use crate::sim::{self, Car, Controls, PitOrder, Situation, Status, Surface};

/// Each rival's speed, as a percentage of the racing line's.
pub const LADDER: [u8; 5] = [65, 80, 90, 96, 100];

/// Feet a second at which a rival moves across the road.
const LANE_SPEED: f64 = 12.0;
/// The deceleration that is counted on behind another car, even in a corner.
const BRAKING: f64 = 10.0;
/// Feet a second. A slower car could not steer round an obstacle.
const CRAWL: f64 = 12.0;
/// Acceleration for each foot a second of error in speed or drift.
const GAIN: f64 = 8.0;

pub(super) struct LadderRival {
    circuit: Arc<SuiteTrack>,
    pace: f64,
    /// Where the rival drives, as [`SuiteTrack::at`] takes it, and the lane that it is making for.
    lane: f64,
    goal: f64,
}

impl Driver for LadderRival {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let me = situation.me;
        self.change_lane(situation);
        let mut controls = sim::recover(me).unwrap_or_else(|| self.race(situation));
        let lap_fuel = GOVERNED_POWER * FUEL_PER_WORK * self.circuit.min_lap_s;
        let fuel = lap_fuel * (situation.laps_left() + 2.0);
        controls.pit = (me.fuel < 1.5 * lap_fuel).then_some(PitOrder { fuel, repair: me.damage });
        Ok(controls)
    }
}

impl LadderRival {
    pub fn new(circuit: &Arc<SuiteTrack>, percent: u8) -> Self {
        Self {
            circuit: Arc::clone(circuit),
            pace: f64::from(percent) / 100.0,
            lane: 0.0,
            goal: 0.0,
        }
    }

    fn change_lane(&mut self, situation: &Situation) {
        let (me, circuit) = (situation.me, &*self.circuit);
        let is_slow = |&(gap, car): &(f64, &Car)| {
            gap < 70.0 + 3.0 * (me.speed - car.speed).max(0.0)
                && car.speed < 0.95 * self.pace * circuit.at(car.road.distance, 0.0).speed
        };
        let slow = others(situation).filter(is_slow).min_by(|a, b| a.0.total_cmp(&b.0));
        self.goal = match slow {
            None => 0.0,
            Some((_, car)) if self.goal != 0.0 && !self.is_on_path(car, self.goal) => self.goal,
            Some((_, car)) => (car.road.to_left - car.road.to_right).signum(),
        };

        let at = |lane| circuit.at(me.road.distance, lane);
        let span = (at((self.lane + 0.01 * self.goal).signum()).to_right - at(0.0).to_right).abs();
        let step = LANE_SPEED * TICK / span.max(20.0);
        let lane = self.goal.clamp(self.lane - step, self.lane + step);
        let has_grip = me.acceleration.y.abs() < 0.7 * GRAVITY && me.speed < at(lane).speed + 1.0;
        if has_grip && others(situation).all(|(gap, _)| gap.abs() > CAR_LENGTH + 3.0) {
            self.lane = lane;
        }
    }

    fn is_on_path(&self, car: &Car, lane: f64) -> bool {
        (self.circuit.at(car.road.distance, lane).to_right - car.road.to_right).abs() < PASSING_ROOM
    }

    /// The highest speed from which the rival will not run into a car ahead.
    fn safe_speed(&self, situation: &Situation) -> f64 {
        let me = situation.me;
        let is_in_the_way = |&(gap, car): &(f64, &Car)| {
            let across = car.road.to_right - me.road.to_right;
            let soon = across + 0.7 * (car.road.cross_speed - me.road.cross_speed);
            let is_near = gap < 3.0 * CAR_LENGTH && across.abs().min(soon.abs()) < PASSING_ROOM;
            gap > 0.0 && (is_near || self.is_on_path(car, self.lane))
        };
        let behind = |(_, car): (f64, &Car)| {
            let speed = car.velocity.dot(car.road.direction) + 0.4 * car.acceleration.x.min(0.0);
            let room = me.position.distance(car.position) - 1.5 * CAR_LENGTH - 0.1 * me.speed;
            (speed.max(0.0).powi(2) + 2.0 * BRAKING * room).max(CRAWL * CRAWL).sqrt()
        };
        others(situation).filter(is_in_the_way).map(behind).fold(f64::INFINITY, f64::min)
    }

    fn race(&self, situation: &Situation) -> Controls {
        let (me, road) = (situation.me, &situation.me.road);
        let [path, next] =
            [0.0, TICK].map(|s| self.circuit.at(road.distance + s * me.speed, self.lane));
        let (offset, drift) = (road.to_right - path.to_right, path.direction.perp_dot(me.velocity));
        let closing = (2.5 * offset.abs()).min((8.0 * offset.abs()).sqrt()).min(0.2 * me.speed);
        // Off its path, a car that keeps the path's heading could meet a wall.
        let towards_wall = |room: f64| (24.0 * (room - 0.5).max(0.0)).sqrt();
        let drift_error = match -closing.copysign(offset) - drift {
            error if offset > 2.0 => error.min(towards_wall(road.to_left) - road.cross_speed),
            error if offset < -2.0 => error.max(-towards_wall(road.to_right) - road.cross_speed),
            error => error,
        };
        let left = me.speed * me.speed * next.curvature + GAIN * drift_error;

        let straying = (offset.abs() + drift.abs() - 3.0).clamp(0.0, 20.0);
        let share = self.pace.min(1.0 - 0.01 * straying);
        let for_path =
            share * (next.speed - path.speed) / TICK + GAIN * (share * path.speed - me.speed);
        let forward = for_path.min(GAIN * (self.safe_speed(situation) - me.speed));
        controls(me, forward + model::drag(me.speed, me.damage) / me.mass(), left)
    }
}

/// The cars on the road nearby, each with the feet by which it is ahead.
fn others<'a>(
    &Situation { me, cars, track, .. }: &Situation<'a>,
) -> impl Iterator<Item = (f64, &'a Car)> {
    let is_racing = move |car: &&Car| {
        car.index != me.index && car.status == Status::Running && !car.pit.is_on_lane
    };
    let behind = 2.0 * CAR_LENGTH;
    let gap =
        move |car: &Car| (car.road.distance - me.road.distance + behind).rem_euclid(track.length());
    cars.iter()
        .filter(is_racing)
        .map(move |car| (gap(car) - behind, car))
        .filter(|(gap, _)| *gap < 900.0)
}

/// The slip that gives an acceleration. Turning comes before speeding up, and shares with braking.
fn controls(me: &Car, forward: f64, left: f64) -> Controls {
    let grip = 0.998 * GRAVITY * Surface::Hard.peak_friction();
    let left = left.clamp(-grip, grip);
    let slip =
        |wanted: DVec2| Surface::Hard.slip_for(wanted.length() / GRAVITY).min(0.5 * me.speed + 1.0);
    let mut wanted = DVec2::new(forward.clamp(-grip, (grip * grip - left * left).sqrt()), left)
        .clamp_length_max(grip);
    // Slip burns power too, so the thrust that the engine can give is found by bisection.
    let has_power = |wanted: DVec2| {
        me.mass() * (wanted.x * me.speed + wanted.length() * slip(wanted)) < GOVERNED_POWER
    };
    if wanted.x > 0.0 && !has_power(wanted) {
        let mut step = std::mem::take(&mut wanted.x);
        for _ in 0..10 {
            step /= 2.0;
            wanted.x += if has_power(wanted + DVec2::X * step) { step } else { 0.0 };
        }
    }
    let wheel = wanted.normalize_or_zero() * slip(wanted) + DVec2::new(me.speed, 0.0);
    Controls::new(libm::atan2(wheel.y, wheel.x), wheel.length())
}
