//! Measuring a car against the track, and noticing when it goes nowhere.

use super::model::TICK;
use super::{Car, Retirement, RoadPosition};
use crate::track::Track;

/// Driving backward for this long wrecks the car.
const BACKWARD_TICKS: u32 = 100;
/// A car retires unless it gains this many feet in this many ticks (60 s).
const STALL_DISTANCE: f64 = 50.0;
const STALL_TICKS: u32 = (60.0 / TICK) as u32 + 1;
/// Feet a second. The engine gives out at about 250.
const MAX_LAP_SPEED: f64 = 400.0;
/// Grass shortens a lap a little. One under this share of the shortest on the road was not driven.
const MIN_LAP_SHARE: f64 = 0.5;

/// What the marshals remember of a car.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Watch {
    /// Whether the next sight of the car beyond the line counts as a crossing.
    is_armed: bool,
    /// When the lap began, unless the car was put down since, and its speeds on every tick of it.
    lap_start: Option<f64>,
    speed_sum: f64,
    backward_ticks: u32,
    /// Distance round the track that, unlike a car's `distance`, never wraps.
    progress: f64,
    /// The laps' worth of it from before the car last entered segment 0.
    progress_base: f64,
    /// The progress that restarts the stall count.
    milestone: f64,
    ticks_since_milestone: u32,
}

impl Watch {
    pub fn new(is_armed: bool) -> Self {
        Self { is_armed, milestone: f64::MIN, ..Self::default() }
    }

    /// Whether this is the tick on which driving backward wrecks the car.
    #[inline]
    pub fn is_wrecked_by_reversing(&self) -> bool {
        self.backward_ticks == BACKWARD_TICKS
    }
}

/// Updates a car's road position. If it has crossed the line, returns how many seconds ago.
#[inline(always)]
pub(super) fn measure(car: &mut Car, track: &Track) -> Option<f64> {
    let segments = track.segments();
    let mut index = car.road.segment;
    let mut measure = segments[index].measure(car.position);
    let mut overshoot = None;
    let mut passed = 0;
    loop {
        let segment = &segments[index];
        // A segment that was only just entered is tested now only if it is also being left.
        if index == 0 && car.watch.is_armed && (passed == 0 || measure.to_end <= 0.0) {
            let past_line =
                (1.0 - track.layout().finish_fraction) * segment.shape.size - measure.to_end;
            if past_line > 0.0 || measure.to_end <= 0.0 {
                let radius =
                    if segment.is_straight() { 1.0 } else { car.position.distance(segment.centre) };
                overshoot = Some(past_line * radius / car.velocity.dot(measure.direction).max(1.0));
                car.watch.is_armed = false;
            }
        }
        if measure.to_end > 0.0 || passed == segments.len() - 1 {
            break;
        }
        passed += 1;
        index += 1;
        if index == segments.len() {
            index = 0;
            car.watch.is_armed = true;
            car.watch.progress_base += track.length();
        }
        measure = segments[index].measure(car.position);
    }

    let distance = segments[index].end_distance - measure.to_end * segments[index].scale;
    car.watch.progress = car.watch.progress_base + distance;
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

/// Whether a car that crossed the line at `time` has driven the lap. If not, the lap goes on.
#[cold]
pub(super) fn accept_lap(car: &mut Car, time: f64, track: &Track) -> bool {
    let watch = &mut car.watch;
    let is_driven = watch.lap_start.is_none_or(|start| {
        (time - start) * MAX_LAP_SPEED >= track.length()
            && watch.speed_sum * TICK >= MIN_LAP_SHARE * track.shortest_lap()
    });
    if is_driven {
        (watch.lap_start, watch.speed_sum) = (Some(time), 0.0);
    } else {
        watch.progress -= track.length();
        watch.progress_base -= track.length();
        car.timing.has_just_crossed = false;
        car.timing.void_laps += 1;
    }
    is_driven
}

/// Counts a running car's ticks spent backward or stalled.
#[inline(always)]
pub(super) fn watch_progress(car: &mut Car) {
    let watch = &mut car.watch;
    watch.backward_ticks = if car.road.backward { watch.backward_ticks + 1 } else { 0 };
    watch.ticks_since_milestone += 1;
    watch.speed_sum += car.speed;
    if watch.progress >= watch.milestone {
        watch.milestone = watch.progress + STALL_DISTANCE;
        watch.ticks_since_milestone = 0;
    } else if watch.ticks_since_milestone >= STALL_TICKS {
        car.retire(Retirement::Stalled);
    }
}
