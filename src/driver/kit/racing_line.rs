//! Following a line, or a lane beside it.

use std::sync::{Arc, OnceLock};

use glam::DVec2;

use super::{Answer, Command, KitError};
use crate::driver::Params;
use crate::driver::racecraft::controller::{self, PathTarget};
use crate::line::{Deviation, Envelope, Line};
use crate::sim::Car;
use crate::track::Track;

/// Feet between two lanes that are planned. Other offsets lie between two of those lanes.
const LANE_SPACING: f64 = 4.0;
/// The least that a lane keeps from a wall, unless the line itself is nearer.
const LANE_MARGIN: f64 = 2.0;
/// Within this many feet, a car counts as in its lane.
const IN_LANE: f64 = 1.0;
/// The ft/s² with which a change of lane begins, and with which it ends; its most ft/s, and its steepest slope.
const SWERVE: f64 = 20.0;
const EASING: f64 = 3.0;
const MAX_DRIFT: f64 = 10.0;
const MAX_SLOPE: f64 = 0.25;
/// The share of grip that is held back for each ft/s of drift across the lanes.
const DRIFT_RESERVE: f64 = 0.03;
/// Acceleration for each ft/s by which the car is below a speed that it was asked to keep to.
const SPEED_GAIN: f64 = 8.0;
const PARAMS: &Params = &Params::DEFAULT;

/// A line and the lanes beside it. A lane is the line [shifted](Line::shifted) across the road, and
/// has its own speeds.
pub struct RacingLine {
    /// The track that the line belongs to.
    pub track: Arc<Track>,
    /// The line itself.
    pub line: Line,
    pub(super) envelope: Envelope,
    margin: f64,
    /// The lanes from the rightmost to the leftmost, each planned when it is first needed.
    lanes: Vec<OnceLock<Line>>,
}

impl RacingLine {
    pub(super) fn new(
        track: &Arc<Track>,
        line: Line,
        envelope: &Envelope,
        margin: f64,
    ) -> Arc<Self> {
        let lanes = vec![OnceLock::new(); 2 * (track.width() / LANE_SPACING).ceil() as usize + 1];
        let (track, margin) = (Arc::clone(track), margin.max(LANE_MARGIN));
        Arc::new(Self { track, line, envelope: *envelope, margin, lanes })
    }

    /// Refuses a `track` that is not the line's.
    #[inline]
    pub fn check_track(&self, track: &Arc<Track>) -> Result<(), KitError> {
        if Arc::ptr_eq(track, &self.track) || track.layout() == self.track.layout() {
            return Ok(());
        }
        Err(KitError(format!("the line is for {}, not {}", self.track.name(), track.name())))
    }

    /// The lane `offset` feet to the left, as a line of its own.
    pub fn shifted(&self, offset: f64) -> Arc<Self> {
        let outermost = (self.lanes.len() / 2) as f64 * LANE_SPACING;
        let lane =
            self.line.shifted(offset.clamp(-outermost, outermost), self.margin, &self.envelope);
        Self::new(&self.track, lane, &self.envelope, self.margin)
    }

    /// The answer that [accelerates](Self::acceleration) along a lane.
    pub fn follow(self: &Arc<Self>, car: &Car, offset: f64, max_speed: f64) -> Answer {
        let command = Command::Acceleration(self.acceleration(car, offset, max_speed));
        Answer { line: Some(Arc::clone(self)), ..command.into() }
    }

    /// What to ask of the tyres, so as to reach the lane `offset` feet to the left, and keep to it
    /// at its speed limit or at `max_speed`.
    pub fn acceleration(&self, car: &Car, offset: f64, max_speed: f64) -> DVec2 {
        let place = self.place(offset);
        let (lane, mut goal) = (place as usize, self.deviation(place as usize, car));
        if place > lane as f64 {
            goal = between(&goal, &self.deviation(lane + 1, car), place - lane as f64);
        }
        // On the way, the car steers and brakes as the lane that it is crossing demands.
        let gap = goal.offset.abs();
        let here = if gap > IN_LANE { self.crossing(lane, car) } else { goal };
        let (side, mut max_acceleration) =
            (goal.offset.signum(), SPEED_GAIN * (max_speed - car.speed));
        let mut closing =
            (PARAMS.offset_gain / PARAMS.drift_gain * gap).min((2.0 * EASING * gap).sqrt());
        let mut max_push = f64::INFINITY;
        if gap > IN_LANE {
            // Lanes run together at a wall, which closes the gap without any steering.
            let merging = (side * (here.drift - goal.drift)).max(0.0);
            // The car keeps to its present lane until it is slow enough for the new one.
            let spare_speed = goal.limit_squared.min(here.limit_squared).sqrt() - car.speed;
            closing = (closing.min(MAX_DRIFT).min(MAX_SLOPE * car.speed) - merging).max(0.0)
                * (spare_speed + 1.0).clamp(0.0, 1.0);
            let braking = goal.limit_acceleration.min(here.limit_acceleration);
            max_acceleration = max_acceleration.min(braking + SPEED_GAIN * spare_speed);
            max_push = SWERVE / PARAMS.drift_gain;
        }
        let share = 1.0 / (1.0 + DRIFT_RESERVE * (here.drift.abs() - 1.0).max(0.0));
        let path = Deviation {
            offset: 0.0,
            drift: side * (side * here.drift + closing).min(max_push),
            curvature: here.curvature,
            limit_squared: share * here.limit_squared,
            limit_acceleration: share * here.limit_acceleration,
        };
        let grip = Envelope::new(self.envelope.surface, 1.0).grip;
        controller::acceleration(car, &PathTarget { path, max_acceleration }, grip, PARAMS)
    }

    /// The speed limit that [`follow`](Self::follow) keeps to, `offset` feet to the left.
    pub fn speed_limit_at(&self, distance: f64, offset: f64) -> f64 {
        let limit = |lane| self.lane(lane).value_at(&self.track, distance, |node| node.speed_limit);
        match self.place(offset) {
            place if place.fract() == 0.0 => limit(place as usize),
            place => {
                let [from, to] = [0, 1].map(|step| limit(place as usize + step).powi(2));
                mixed_limit_squared(from, to, place.fract()).sqrt()
            }
        }
    }

    /// The index of the lane at an `offset`, with a fraction between two lanes.
    fn place(&self, offset: f64) -> f64 {
        let last = (self.lanes.len() - 1) as f64;
        (offset / LANE_SPACING + last / 2.0).clamp(0.0, last)
    }

    fn lane(&self, lane: usize) -> &Line {
        let offset = (lane as f64 - (self.lanes.len() / 2) as f64) * LANE_SPACING;
        let shift = || self.line.shifted(offset, self.margin, &self.envelope);
        if offset == 0.0 { &self.line } else { self.lanes[lane].get_or_init(shift) }
    }

    fn deviation(&self, lane: usize, car: &Car) -> Deviation {
        self.lane(lane).deviation(car)
    }

    /// Compares a car with the lane that passes through it, or else the outermost on that side. The
    /// search begins at `lane`.
    fn crossing(&self, mut lane: usize, car: &Car) -> Deviation {
        let mut inner = self.deviation(lane, car);
        let step = if inner.offset > 0.0 { 1 } else { -1 };
        while let Some(next) = lane.checked_add_signed(step).filter(|&at| at < self.lanes.len()) {
            let outer = self.deviation(next, car);
            if inner.offset * outer.offset < 0.0 {
                return between(&inner, &outer, inner.offset / (inner.offset - outer.offset));
            }
            (lane, inner) = (next, outer);
        }
        inner
    }
}

/// The deviation from a path that lies a `share` of the way from one lane to another.
fn between(from: &Deviation, to: &Deviation, share: f64) -> Deviation {
    let mix = |from: f64, to: f64| from + share * (to - from);
    Deviation {
        offset: mix(from.offset, to.offset),
        drift: mix(from.drift, to.drift),
        curvature: mix(from.curvature, to.curvature),
        limit_squared: mixed_limit_squared(from.limit_squared, to.limit_squared, share),
        limit_acceleration: mix(from.limit_acceleration, to.limit_acceleration),
    }
}

/// Curvatures mix evenly, and a limit's square is inverse to its curvature.
fn mixed_limit_squared(from: f64, to: f64, share: f64) -> f64 {
    (from.recip() + share * (to.recip() - from.recip())).recip()
}
