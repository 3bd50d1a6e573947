//! The traffic rules of drivers that only know how to drive alone: `k1999` and the learned ones.
//!
//! Such a driver [follows](follow) a car of its own pace. A cheap form of the champion's
//! [`TrafficPlanner`] takes over to pass a slower car, avoid one alongside, let a faster one by, or rejoin
//! the race.

use glam::DVec2;

use super::racecraft::{Route, TrafficPlanner};
use super::traffic::FollowingStyle;
use super::{Params, Tyres, traffic};
use crate::line::{Envelope, Line};
use crate::sim::model::{self, CAR_LENGTH};
use crate::sim::{self, Car, Controls, Neighbour, Situation, Surface};

/// Under a third of the champion's search. The paths are worse, so the margins are wider.
const PARAMS: Params = Params {
    variations: 1.0,
    pass_period: 9.0,
    pass_drafts: 5.0,
    pass_variations: 5.0,
    homing: 0.2,
    touch_cost: 6.0,
    impact_cost: 4.0,
    squeeze_cost: 5.0,
    shove_cost: 5.0,
    escape_room: 10.0,
    room_across: 10.0,
    room_along: 6.0,
    following_gap: 4.0,
    // With such margins, the champion's other cautions would only hold the car up.
    leaning: 5.5,
    squeeze_time: 1.2,
    blow_time: 0.75,
    ease_squeeze: 0.0,
    ease_room: 0.0,
    ease_impact: 0.0,
    // Make way for a car that comes from behind.
    min_blame: 1.0,
    rear_range: 60.0,
    // A car that is being passed is slow in corners, and seldom on the racing line.
    unknown_doubt: 2.5,
    corner_slowness: 0.3,
    pace_recovery: 0.02,
    return_pull: 0.05,
    corner_pull: 0.05,
    ..Params::CAUTIOUS
};

/// Shares of the line's speed. Below `SLOW_PACE` a car with no flying lap is slow, and below
/// `TROUBLED_PACE` any car is.
const SLOW_PACE: f64 = 0.88;
const TROUBLED_PACE: f64 = 0.5;
/// Seconds after the start in which every car is slow.
const GETAWAY_TIME: f64 = 6.0;
/// A car is slow, too, if its best or its last lap took this many times as long as the driver's best.
const SLOW_LAP: f64 = 1.03;
const VERY_SLOW_LAP: f64 = 1.15;
/// A driver whose best lap takes more than this many times its line's has been held up.
const HELD_UP_LAP: f64 = 1.06;
/// A car that is this many seconds behind another may be slow only because of the car ahead.
const QUEUE_TIME: f64 = 2.0;
/// A pass begins at a gap of `GAP_TIME` seconds, plus the gap that closes in `CLOSING_TIME`.
const GAP_TIME: f64 = 0.6;
const CLOSING_TIME: f64 = 3.0;
/// Feet within which a car that overlaps this one is alongside.
const ALONGSIDE_RANGE: f64 = 35.0;
/// Seconds for which racecraft keeps driving for a car that has dropped out of sight behind.
const LINGER_TIME: f64 = 0.3;
/// The driver takes over again this many feet from the line, counting a second of drift.
const ON_LINE: f64 = 2.0;
/// Acceleration for each foot a second by which a following car is below its safe speed.
const FOLLOWING_GAIN: f64 = 8.0;

/// The route along a driver's `line`, for passing.
pub fn route(line: Line, envelope: &Envelope) -> Route {
    Route::new(line, envelope, &PARAMS)
}

/// Decides when racecraft drives one car, in one session.
#[derive(Clone)]
pub struct Passing {
    /// The driver uses the same tyres, so that control passes smoothly.
    pub tyres: Tyres,
    planner: Option<Box<TrafficPlanner>>,
    is_driving: bool,
    passing_until: f64,
}

impl Passing {
    pub fn new(surface: Surface) -> Self {
        Self { tyres: Tyres::new(surface), planner: None, is_driving: false, passing_until: 0.0 }
    }

    /// The controls for this tick, or `None` if the driver keeps control.
    #[inline(always)]
    pub fn take_over(&mut self, route: &Route, situation: &Situation) -> Option<Controls> {
        if situation.settings.grid.len() == 1 {
            sim::recover(situation.me)
        } else {
            self.in_company(route, situation)
        }
    }

    #[inline(never)]
    fn in_company(&mut self, route: &Route, situation: &Situation) -> Option<Controls> {
        let (me, line) = (situation.me, &route.line);
        if situation.nearby.iter().any(|other| self.is_to_pass(other, line, situation)) {
            self.passing_until = situation.time + LINGER_TIME;
        }
        let is_passing = situation.time < self.passing_until;
        self.is_driving = is_passing
            || sim::recover(me).is_some()
            || situation.nearby.first().is_some_and(is_alongside)
            || self.is_driving && !is_on_line(me, line)
            || is_being_passed(situation);

        let planner =
            self.planner.get_or_insert_with(|| Box::new(TrafficPlanner::new(route, situation)));
        if self.is_driving {
            return Some(planner.controls(route, situation, !is_passing, &mut self.tyres));
        }
        let slow_lap = SLOW_LAP * own_lap(me, line);
        planner.observe(route, situation, |other| other.timing.best_lap > slow_lap);
        None
    }

    /// Whether a neighbour is near, slow, and being caught.
    fn is_to_pass(&self, neighbour: &Neighbour, line: &Line, situation: &Situation) -> bool {
        let (me, other) = (situation.me, &situation.cars[neighbour.index]);
        let closing = -neighbour.relative_velocity.y.min(0.0);
        if neighbour.offset.y > 2.0 * CAR_LENGTH + GAP_TIME * me.speed + CLOSING_TIME * closing {
            return false;
        }
        let pace = |car: &Car| car.speed / line.node_at(&car.road).speed;
        let is_passing = situation.time < self.passing_until;
        if situation.time < GETAWAY_TIME || !is_passing && pace(other) >= pace(me) {
            return false;
        }
        let own_lap = own_lap(me, line);
        // Laps say more than speed does, which also drops for a moment in any queue.
        let is_slow = |car: &Car| match car.timing.laps_done {
            ..2 => pace(car) < SLOW_PACE,
            _ => car.timing.best_lap > SLOW_LAP * own_lap,
        };
        pace(other) < TROUBLED_PACE
            || other.timing.last_lap > VERY_SLOW_LAP * own_lap
            || is_slow(other) && (is_passing || is_slow(head_of_queue(other, situation)))
    }
}

/// The first car of the queue that `car` is in, which is `car` itself if the way is clear.
fn head_of_queue<'a>(car: &'a Car, &Situation { cars, track, .. }: &Situation<'a>) -> &'a Car {
    let next = |car: &&Car| {
        let gap =
            |other: &Car| (other.road.distance - car.road.distance).rem_euclid(track.length());
        let range = 1.0..2.0 * CAR_LENGTH + QUEUE_TIME * car.speed;
        let racing = cars.iter().filter(|other| other.is_running() && !other.pit.is_on_lane);
        racing.filter(|other| range.contains(&gap(other))).max_by(|a, b| gap(a).total_cmp(&gap(b)))
    };
    std::iter::successors(Some(car), next).take(cars.len()).last().unwrap_or(car)
}

/// The lap that the driver can do in clear air.
fn own_lap(me: &Car, line: &Line) -> f64 {
    let longest = HELD_UP_LAP * line.lap_time();
    if me.timing.laps_done < 1 { longest } else { me.timing.best_lap.min(longest) }
}

fn is_alongside(neighbour: &Neighbour) -> bool {
    neighbour.offset.y < CAR_LENGTH + 3.0 && neighbour.offset.length() < ALONGSIDE_RANGE
}

/// Whether a car that laps faster is close behind.
fn is_being_passed(&Situation { me, cars, track, .. }: &Situation) -> bool {
    let fast_lap = me.timing.best_lap / SLOW_LAP;
    let is_fast = |other: &Car| other.timing.best_lap < fast_lap && other.timing.laps_done > 0;
    let gap = |other: &Car| (me.road.distance - other.road.distance).rem_euclid(track.length());
    me.timing.laps_done > 1
        && (cars.iter())
            .any(|other| is_fast(other) && other.is_running() && gap(other) < PARAMS.rear_range)
}

fn is_on_line(car: &Car, line: &Line) -> bool {
    let deviation = line.deviation(car);
    deviation.offset.abs() + deviation.drift.abs() < ON_LINE
}

/// Lowers the `wanted` acceleration enough to stay behind the cars ahead.
#[inline(never)]
pub fn follow(wanted: DVec2, situation: &Situation, grip: f64, style: FollowingStyle) -> DVec2 {
    let me = situation.me;
    let spare_speed =
        traffic::safe_speed_in(style, situation, |other| other.road.to_right) - me.speed;
    let allowed = FOLLOWING_GAIN * spare_speed + model::drag(me.speed, me.damage) / me.mass();
    // Steering keeps nearly all the grip that was asked for.
    let hardest = (1.05 * grip * grip - wanted.y * wanted.y).max(0.0).sqrt();
    wanted.with_x(wanted.x.min(allowed.max(-hardest)))
}
