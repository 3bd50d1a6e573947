//! Measuring a car against the track, and detecting stalls and reversing.

use super::model::TICK;
use super::{Car, Retirement, RoadPosition};
use crate::track::Track;

/// Driving backward for this long wrecks the car.
const BACKWARD_TICKS: u32 = 100;
/// A car retires unless it gains this many feet in this many ticks (60 s).
const STALL_DISTANCE: f64 = 50.0;
const STALL_TICKS: u32 = (60.0 / TICK) as u32 + 1;
/// No real lap averages more feet a second than this. A car's top speed is about 250.
const MAX_LAP_SPEED: f64 = 400.0;
/// A lap counts only if the car covered this share of the shortest lap on the road.
const MIN_LAP_SHARE: f64 = 0.5;

/// A car's progress round the track, for counting laps and detecting stalls.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LapProgress {
    /// Whether the next sight of the car beyond the line counts as a crossing.
    pub(super) awaits_crossing: bool,
    /// When the lap began, or `None` if the car has been placed by hand since.
    pub(super) lap_start: Option<f64>,
    pub(super) speed_sum: f64,
    pub(super) backward_ticks: u32,
    /// Distance round the track that, unlike a car's `distance`, never wraps.
    pub(super) distance: f64,
    /// The part of `distance` from before the car last entered segment 0.
    pub(super) base: f64,
    /// The progress that restarts the stall count.
    pub(super) milestone: f64,
    pub(super) ticks_since_milestone: u32,
}

impl LapProgress {
    pub fn new(awaits_crossing: bool) -> Self {
        Self { awaits_crossing, milestone: f64::MIN, ..Self::default() }
    }

    /// Whether this is the tick on which driving backward wrecks the car.
    #[inline]
    pub fn is_wrecked_by_reversing(&self) -> bool {
        self.backward_ticks == BACKWARD_TICKS
    }
}

/// Updates a car's road position. If the car has crossed the line, returns how many seconds ago.
#[inline(always)]
pub(super) fn measure(car: &mut Car, track: &Track) -> Option<f64> {
    let from = car.road.segment;
    let (index, measure) = track.follow(from, car.position);
    if index < from {
        car.progress.awaits_crossing = true;
        car.progress.base += track.length();
    }
    let distance = track.segments()[index].distance(&measure);
    let is_before_line = index == 0 && distance < -1.0;
    let may_cross = car.progress.awaits_crossing && (from == 0 || index < from) && !is_before_line;
    let overshoot = if may_cross { cross_line(car, track) } else { None };

    car.progress.distance = car.progress.base + distance;
    car.speed = car.velocity.length();
    car.timing.has_just_crossed = overshoot.is_some();
    car.road = RoadPosition {
        segment: index,
        to_end: measure.to_end,
        to_left: track.width() - measure.to_right,
        to_right: measure.to_right,
        distance: if distance < 0.0 { distance + track.length() } else { distance },
        cross_speed: measure.direction.perp_dot(car.velocity),
        backward: measure.direction.dot(car.velocity) < 0.0,
        direction: measure.direction,
    };
    overshoot
}

/// Seconds since a car that has been in segment 0 passed the line, or `None` if it has not.
#[cold]
fn cross_line(car: &mut Car, track: &Track) -> Option<f64> {
    let first = &track.segments()[0];
    let measure = first.measure(car.position);
    let past_line = (1.0 - track.layout().finish_fraction) * first.shape.size - measure.to_end;
    // As in RARS, a car that has only just come into the segment waits a tick, unless it is leaving.
    let has_crossed = measure.to_end <= 0.0 || (past_line > 0.0 && car.road.segment == 0);
    car.progress.awaits_crossing = !has_crossed;
    let radius = if first.is_straight() { 1.0 } else { car.position.distance(first.centre) };
    has_crossed.then(|| past_line * radius / car.velocity.dot(measure.direction).max(1.0))
}

/// Whether a car that crossed the line at `time` has driven the lap. If not, the lap goes on.
#[cold]
pub(super) fn accept_lap(car: &mut Car, time: f64, track: &Track) -> bool {
    let progress = &mut car.progress;
    let is_driven = progress.lap_start.is_none_or(|start| {
        (time - start) * MAX_LAP_SPEED >= track.length()
            && progress.speed_sum * TICK >= MIN_LAP_SHARE * track.shortest_lap()
    });
    if is_driven {
        (progress.lap_start, progress.speed_sum) = (Some(time), 0.0);
    } else {
        progress.distance -= track.length();
        progress.base -= track.length();
        car.timing.has_just_crossed = false;
        car.timing.void_laps += 1;
    }
    is_driven
}

/// Counts a running car's ticks spent backward or stalled.
#[inline(always)]
pub(super) fn watch_progress(car: &mut Car) {
    let progress = &mut car.progress;
    progress.backward_ticks = if car.road.backward { progress.backward_ticks + 1 } else { 0 };
    progress.ticks_since_milestone += 1;
    progress.speed_sum += car.speed;
    if progress.distance >= progress.milestone {
        progress.milestone = progress.distance + STALL_DISTANCE;
        progress.ticks_since_milestone = 0;
    } else if progress.ticks_since_milestone >= STALL_TICKS {
        car.retire(Retirement::Stalled);
    }
}
