//! Another car, as seen from a place in the corridor.

use glam::DVec2;

use super::{TrafficObserver, squash};
use crate::line::corridor::{Corridor, Place, STEP};
use crate::sim::math::{greater, lesser, shorter_way_round};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};
use crate::sim::{Car, Situation};

pub const INPUTS: usize = 20;

/// A car ahead is in sight within `SIGHT_TIME` seconds, plus the gap that closes in `CLOSING_TIME`.
const SIGHT_TIME: f64 = 1.6;
const CLOSING_TIME: f64 = 4.0;
/// `SIGHT_TIME` for a car behind.
const REAR_SIGHT_TIME: f64 = 0.9;
/// Seconds for which a drift across the line is expected to last, at least and at most.
const MIN_DRIFT_TIME: f64 = 0.3;
const DRIFT_TIME: f64 = 1.3;
/// The weight of each update in a car's mean offset from the line.
const OFFSET_WEIGHT: f64 = 0.05;
/// A car's pace is averaged over `PACE_TIME` seconds, from `GETAWAY_TIME` after the start.
const PACE_TIME: f64 = 8.0;
const GETAWAY_TIME: f64 = 4.0;

/// What is remembered of a car.
#[derive(Clone, Default)]
pub struct RivalHistory {
    speed: Option<f64>,
    /// The mean acceleration since the last update, which smooths out jerky driving.
    acceleration: f64,
    /// The share by which the car is usually faster than the line.
    excess_pace: f64,
    /// The car's mean distance from the line in feet, measured while in sight.
    mean_offset: f64,
}

impl RivalHistory {
    pub fn update(&mut self, corridor: &Corridor, car: &Car, time: f64, since: f64) {
        let last_speed = self.speed.replace(car.speed).filter(|_| since > 0.0);
        self.acceleration = last_speed.map_or(0.0, |last| (car.speed - last) / since);
        if time > GETAWAY_TIME {
            let excess_pace = car.speed / corridor.line.node_at(&car.road).speed - 1.0;
            self.excess_pace += lesser(since / PACE_TIME, 1.0) * (excess_pace - self.excess_pace);
        }
    }
}

/// A car in sight.
#[derive(Clone)]
pub struct Rival {
    pub index: usize,
    /// Feet along the line from the observer's centre to the rival's, and the closing speed.
    pub gap: f64,
    pub closing: f64,
    /// Feet to the observer's left: now, and when the two meet if that is soon.
    side: f64,
    side_on_meeting: f64,
    /// The least sideways distance between the centres while the cars are alongside.
    pub least_side: f64,
    pub acceleration: f64,
    /// Seconds until the two are alongside.
    time_to_meet: f64,
    place: Place,
    history: RivalHistory,
}

impl Rival {
    pub(super) fn in_sight(
        corridor: &Corridor,
        &Situation { me, track, .. }: &Situation,
        own: &Place,
        car: &Car,
        history: &mut RivalHistory,
    ) -> Option<Self> {
        let along_road = shorter_way_round(car.road.distance - me.road.distance, track.length());
        let (sight, approach) = if along_road > 0.0 {
            (SIGHT_TIME, me.speed - car.speed)
        } else {
            (REAR_SIGHT_TIME, car.speed - me.speed)
        };
        let range = 3.0 * CAR_LENGTH + sight * me.speed + CLOSING_TIME * greater(approach, 0.0);
        if along_road.abs() > range {
            return None;
        }
        let place = corridor.locate(car);
        let apart = corridor.distance(&place) - corridor.distance(own);
        let along_line = shorter_way_round(apart, corridor.length());
        let stretch = corridor.stations[own.station].stretch(own.offset.midpoint(place.offset));
        let gap = along_line * lesser(stretch, 2.0);
        let closing = own.speed - place.speed;
        let time_to_meet =
            greater(gap.abs() - CAR_LENGTH, 0.0) / greater(closing * gap.signum(), 1.0);
        let side = place.offset - own.offset;
        let side_after = |seconds: f64| {
            side + (place.drift - own.drift) * seconds.clamp(MIN_DRIFT_TIME, DRIFT_TIME)
        };
        let time_to_part = (gap * closing.signum() + CAR_LENGTH) / greater(closing.abs(), 1.0);
        let (first, last) =
            (side_after(time_to_meet), side_after(greater(time_to_part, time_to_meet)));
        history.mean_offset += OFFSET_WEIGHT * (place.offset.abs() - history.mean_offset);
        Some(Self {
            index: car.index,
            gap,
            closing,
            side,
            side_on_meeting: first,
            least_side: if first * last < 0.0 { 0.0 } else { lesser(first.abs(), last.abs()) },
            acceleration: history.acceleration,
            time_to_meet,
            place,
            history: history.clone(),
        })
    }

    pub fn is_behind(&self) -> bool {
        self.gap < -CAR_LENGTH
    }

    /// The distance, shortened for a car that is closing, by which rivals are ranked.
    pub(super) fn effective_distance(&self) -> f64 {
        let approach = greater(self.closing * self.gap.signum(), 0.0);
        self.gap.abs() / (1.0 + approach / 25.0) + 0.3 * self.side.abs()
    }

    pub(super) fn inputs(&self, observer: &TrafficObserver, corridor: &Corridor) -> [f64; INPUTS] {
        let Self { gap, closing, side, .. } = *self;
        let mirror_sign = observer.mirror_sign;
        let room = observer.inside_first(corridor.room(&self.place));
        let clearance = DVec2::new(gap.abs() - CAR_LENGTH, side.abs() - CAR_WIDTH).max_element();
        let pace = self.place.speed / corridor.between(&self.place, |station| station.speed);
        let drifting = self.place.drift - observer.place.drift;
        let in_line = greater(1.0 - self.least_side / (1.6 * CAR_WIDTH), 0.0);
        // Where the rival would be met if it held its position across the road, not its offset.
        let stations = (pace * self.time_to_meet.clamp(0.6, 2.5) / STEP) as usize;
        let met = Place { station: corridor.index(self.place.station, stations), ..self.place };
        let middle = |place| corridor.between(place, |station| station.middle);
        let side_on_road = side + middle(&met) - middle(&self.place);
        [
            1.0 / (1.0 + (gap / 80.0).powi(2)),
            1.5 * squash(gap / 20.0),
            2.0 * squash(gap / 120.0),
            1.5 * squash(mirror_sign * side / 15.0),
            1.5 * squash(mirror_sign * self.side_on_meeting / 15.0),
            1.5 * squash(mirror_sign * drifting / 12.0),
            squash(closing / 5.0),
            2.0 * squash(closing / 40.0),
            1.5 / (1.0 + self.time_to_meet),
            1.5 * in_line,
            4.0 * in_line * squash(DVec2::new(closing, drifting).length() / 25.0)
                / (1.0 + self.time_to_meet),
            1.5 * squash(mirror_sign * side_on_road / 15.0),
            squash(mirror_sign * self.place.offset / 10.0),
            squash(self.history.mean_offset / 12.0),
            greater(1.5 - clearance / 8.0, 0.0),
            squash(12.0 * self.history.excess_pace),
            squash(12.0 * (pace - observer.pace())),
            squash(2.0 * self.acceleration / corridor.grip),
            squash(room.x / 15.0),
            squash(room.y / 15.0),
        ]
    }
}
