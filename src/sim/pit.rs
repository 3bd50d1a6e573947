//! Pit stops, during which the rules drive the car.

use super::model::{TANK, TICK};
use super::{Car, PitOrder, Status};
use crate::track::{PitLane, Track};

const SECONDS_PER_POUND: f64 = 0.05;
const SECONDS_PER_REPAIR: f64 = 0.005;

/// A car's pit stops: the one under way, and the totals.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pit {
    /// How far the stop under way has got.
    pub phase: PitPhase,
    /// Whether the car is clear of the road, and so left out of nearby lists.
    pub is_on_lane: bool,
    /// Whether the car is about to rejoin, or rejoining.
    pub is_rejoining: bool,
    /// The stops that were asked for and taken.
    pub stops: u32,
    /// The lap on which the last stop was asked for.
    pub last_stop_lap: u32,
    /// Seconds of work in the box, over all stops.
    pub total_time: f64,
    pub(super) order: PitOrder,
    pub(super) fuel_target: f64,
    pub(super) release_time: f64,
}

/// The phases of a stop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PitPhase {
    /// The driver has the controls.
    #[default]
    None,
    /// From the request until the work is done.
    GoingIn,
    /// From the box until the driver has the controls again.
    GoingOut,
}

impl PitOrder {
    /// The damage that can be repaired in the time needed to add `fuel`.
    pub(crate) fn repair_within(fuel: f64) -> u32 {
        (fuel * SECONDS_PER_POUND / SECONDS_PER_REPAIR) as u32
    }

    /// How long the car stands in its box.
    pub fn seconds(&self) -> f64 {
        (SECONDS_PER_REPAIR * f64::from(self.repair)).max(SECONDS_PER_POUND * self.fuel)
    }
}

/// Takes the order if the car is at the entry and not already stopping.
pub(super) fn request(car: &mut Car, order: PitOrder, lane: &PitLane) {
    if car.pit.phase != PitPhase::None || !lane.takes_requests_at(car.road.distance) {
        return;
    }
    car.pit.phase = PitPhase::GoingIn;
    car.pit.stops += 1;
    car.pit.last_stop_lap = (car.timing.laps_done + 1) as u32;
    car.pit.order = PitOrder {
        fuel: order.fuel.min(TANK - car.fuel).max(0.0),
        repair: order.repair.min(car.damage),
    };
}

/// Overrides the controls of a car that is going in or out, and services it in its box.
#[cold]
pub(super) fn drive(car: &mut Car, track: &Track, entries: usize, time: f64) {
    let (lane, lap) = (track.pit(), track.length());
    let place = PitLane::unwrapped(car.road.distance, lap);
    if car.pit.phase == PitPhase::GoingIn {
        if place < lane.box_place(car.slot as f64 / entries as f64, lap) {
            go_in(car, lane);
        } else {
            stop(car, time);
        }
    }
    if car.pit.phase == PitPhase::GoingOut {
        go_out(car, lane, place - lane.exit_place(lap));
    }
}

fn go_in(car: &mut Car, lane: &PitLane) {
    car.vc = if car.speed > lane.speed + 1.0 { 0.8 * car.speed } else { lane.speed };
    if car.speed > lane.speed {
        steer(car, lane, 0.004, 5.0);
    } else {
        steer(car, lane, 0.008, -PitLane::OFFSET);
        car.pit.is_on_lane |= to_pit_wall(car, lane) < -10.0;
    }
}

fn stop(car: &mut Car, time: f64) {
    car.vc = 0.0;
    let pit = &mut car.pit;
    if car.status == Status::InPitBox {
        if time > pit.release_time {
            (car.status, pit.phase) = (Status::Running, PitPhase::GoingOut);
            car.set_damage(car.damage.saturating_sub(car.pit.order.repair));
        }
        if car.fuel < car.pit.fuel_target - 1.0 {
            car.fuel += TICK / SECONDS_PER_POUND;
        }
    } else if car.speed < 15.0 {
        car.status = Status::InPitBox;
        pit.total_time += pit.order.seconds();
        pit.release_time = time + pit.order.seconds();
        pit.fuel_target = car.fuel + pit.order.fuel;
    }
}

fn go_out(car: &mut Car, lane: &PitLane, past_exit: f64) {
    if past_exit <= 0.0 {
        steer(car, lane, 0.005, -PitLane::OFFSET);
        car.vc = if car.speed < lane.speed { car.speed + 5.0 } else { lane.speed };
        car.pit.is_rejoining |= past_exit > -(lane.exit - lane.end).min(200.0);
    } else if past_exit <= PitLane::MERGE {
        steer(car, lane, 0.01, 6.0);
        car.vc = car.speed + 0.2;
        car.pit.is_on_lane = false;
    } else {
        car.pit.phase = PitPhase::None;
        (car.pit.is_on_lane, car.pit.is_rejoining) = (false, false);
    }
}

/// Steers towards `target` feet inside the wall on the pit side.
fn steer(car: &mut Car, lane: &PitLane, gain: f64, target: f64) {
    car.alpha = gain * lane.side * (target - to_pit_wall(car, lane)) - car.drift();
}

fn to_pit_wall(car: &Car, lane: &PitLane) -> f64 {
    if lane.side > 0.0 { car.road.to_right } else { car.road.to_left }
}
