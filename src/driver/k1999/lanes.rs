//! The racing line, a line down each side of the road, and the choice between them.

use std::sync::{Arc, OnceLock};

use super::servo;
use crate::driver::traffic::PASSING_ROOM;
use crate::line::{Envelope, Line, Margins, Planner};
use crate::sim::model::CAR_LENGTH;
use crate::sim::{Car, Situation, Surface};
use crate::stop::{StopToken, Stopped, to_the_end};
use crate::track::Track;

/// A car is worth passing if it is below this share of the racing line's speed.
const SLOW: f64 = 0.88;
/// The seconds that a pass is expected to take.
const PASS: f64 = 3.5;
/// The speed in hand, in feet a second, that it takes to move over by a foot.
const JOINING: f64 = 0.6;
/// The choice is made again after this many ticks.
const PERIOD: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lane {
    Racing,
    Left,
    Right,
}

pub struct Lanes {
    pub surface: Surface,
    track: Arc<Track>,
    racing: Line,
    /// Left and right. A car on its own never needs them.
    sides: OnceLock<[Line; 2]>,
}

impl Lanes {
    pub fn new(track: Arc<Track>, surface: Surface, racing: Line) -> Self {
        Self { surface, track, racing, sides: OnceLock::new() }
    }

    #[inline]
    pub fn get(&self, lane: Lane) -> &Line {
        match lane {
            Lane::Racing => &self.racing,
            Lane::Left => &self.planned_sides()[0],
            Lane::Right => &self.planned_sides()[1],
        }
    }

    #[inline]
    fn planned_sides(&self) -> &[Line; 2] {
        self.sides.get().unwrap_or_else(|| to_the_end(|stop| self.sides(stop)))
    }

    pub fn sides(&self, stop: &StopToken) -> Result<&[Line; 2], Stopped> {
        let sides = [self.plan_side(1.0, stop)?, self.plan_side(-1.0, stop)?];
        Ok(self.sides.get_or_init(|| sides))
    }

    /// A line that clears a car in the middle of the road, on the left for 1 and the right for −1.
    fn plan_side(&self, side: f64, stop: &StopToken) -> Result<Line, Stopped> {
        let middle = self.track.width() / 2.0;
        let (near, far) = (middle + side * PASSING_ROOM.min(middle / 2.0), middle + side * middle);
        let envelope = Envelope::new(self.surface, 0.97);
        Planner { track: &self.track, envelope: &envelope, margins: Margins::even(2.0), stop }
            .k1999_lane(near.min(far), near.max(far))
    }

    /// The lane to be on: one that gets past the nearest slow car, or else the racing line.
    #[inline]
    pub fn choose(&self, current: Lane, situation: &Situation) -> Lane {
        if !situation.tick.is_multiple_of(PERIOD) {
            return current;
        }
        let me = situation.me;
        let slow_car = situation.nearby.iter().find_map(|neighbour| {
            let other = &situation.cars[neighbour.entry];
            let is_close = neighbour.offset.y
                < 0.5 * me.speed + CAR_LENGTH - 4.0 * neighbour.relative_velocity.y.min(0.0);
            (is_close && other.speed < SLOW * self.racing.node_at(&other.road).speed)
                .then_some(other)
        });
        let is_alongside =
            situation.nearby.first().is_some_and(|other| other.offset.y < CAR_LENGTH + 5.0);
        let wanted = match slow_car {
            _ if is_alongside => current,
            Some(other) if self.clears(current, other) => current,
            Some(other) => {
                let is_left = me.road.to_right > other.road.to_right;
                let sides =
                    if is_left { [Lane::Left, Lane::Right] } else { [Lane::Right, Lane::Left] };
                sides.into_iter().find(|&lane| self.clears(lane, other)).unwrap_or(current)
            }
            None if current != Lane::Racing && self.is_held_up(situation) => current,
            None => Lane::Racing,
        };
        if wanted != current && self.can_join(wanted, me) { wanted } else { current }
    }

    /// Whether going back to the racing line would only put this car behind one that it is catching.
    fn is_held_up(&self, situation: &Situation) -> bool {
        situation.nearby.first().is_some_and(|other| {
            other.offset.y < situation.me.speed && other.relative_velocity.y < 0.0
        })
    }

    fn clears(&self, lane: Lane, other: &Car) -> bool {
        (passing_place(self.get(lane), other) - other.road.to_right).abs() >= PASSING_ROOM
    }

    /// Whether the car is slow enough to get onto a lane from where it is.
    fn can_join(&self, lane: Lane, car: &Car) -> bool {
        let line = self.get(lane).deviation(car);
        let needed = car.speed * (car.speed + JOINING * servo::straying(&line));
        needed <= servo::off_line_caution(&line) * line.limit_squared
            && line.drift.abs() < 0.2 * car.speed
    }
}

/// Where across the road a line comes nearest to another car, for as long as a pass takes.
#[inline]
pub fn passing_place(line: &Line, other: &Car) -> f64 {
    line.closest_approach(&other.road, PASS * other.speed)
}
