//! One car at one moment, and the integers that store such a sample.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, dvec2};

use crate::sim::Retirement;

/// What can be seen of a car. Units are the simulator's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// The car's centre.
    pub position: DVec2,
    /// Where the body points, anticlockwise from the x axis.
    pub heading: f64,
    /// Feet a second.
    pub speed: f64,
    /// The wheel's angle as applied, left positive.
    pub alpha: f64,
    /// The tyres' force as a share of the most that they can give: x forward, y to the left.
    pub grip: DVec2,
    /// Feet along the centre line since the start line, over all laps: negative on the grid.
    pub progress: f64,
    /// Seconds since the first car came by here; after the finish, since the winner finished.
    pub gap: f64,
    /// Pounds left.
    pub fuel: f64,
    /// Points, with repairs subtracted.
    pub damage: u32,
    /// The laps completed, up to the finish.
    pub laps: u32,
    /// The place in the race, from 0.
    pub place: u32,
    /// The pit stops so far.
    pub stops: u32,
    /// What the car is doing.
    pub state: CarState,
    /// Whether the car has taken the flag.
    pub has_finished: bool,
}

/// What a car is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CarState {
    /// Being driven.
    Running,
    /// On its way into or out of the pits.
    Pitting,
    /// Being refuelled or repaired.
    InPitBox,
    /// Out for the rest of the session.
    Retired(Retirement),
    /// Entered, but not in this session.
    #[default]
    Absent,
}

impl CarState {
    /// Whether the car has retired, for any reason.
    pub fn is_retired(self) -> bool {
        matches!(self, Self::Retired(_))
    }
}

/// A state is stored as its place in this list.
const STATES: [CarState; 10] = [
    CarState::Absent,
    CarState::Running,
    CarState::Pitting,
    CarState::InPitBox,
    CarState::Retired(Retirement::Damage),
    CarState::Retired(Retirement::OutOfFuel),
    CarState::Retired(Retirement::Stalled),
    CarState::Retired(Retirement::QualifyingDone),
    CarState::Retired(Retirement::BadControls),
    CarState::Retired(Retirement::DriverFailed),
];

/// One of the numbers of a stored sample.
pub(super) struct SampleColumn {
    pub name: &'static str,
    /// Stored steps for each unit.
    pub steps: f64,
    /// Whether the value changes so steadily that second differences are smaller than first ones.
    pub is_smooth: bool,
}

const fn column(name: &'static str, steps: f64, is_smooth: bool) -> SampleColumn {
    SampleColumn { name, steps, is_smooth }
}

pub(super) const COLUMNS: [SampleColumn; 16] = [
    column("x", 64.0, true),
    column("y", 64.0, true),
    column("heading", 512.0, false),
    column("speed", 16.0, false),
    column("steering", 512.0, false),
    column("forward grip", 100.0, false),
    column("sideways grip", 100.0, false),
    column("progress", 16.0, true),
    column("gap", 100.0, false),
    column("fuel", 10.0, false),
    column("damage", 1.0, false),
    column("laps", 1.0, false),
    column("place", 1.0, false),
    column("stops", 1.0, false),
    column("state", 1.0, false),
    column("finish", 1.0, false),
];

pub(super) type SampleRow = [i64; COLUMNS.len()];

impl Sample {
    /// The sample a `fraction` of the way to `next`. What cannot be blended stays as it is.
    pub fn lerp(self, next: Self, fraction: f64) -> Self {
        let blend = |from: f64, to: f64| from + (to - from) * fraction;
        Self {
            position: self.position.lerp(next.position, fraction),
            heading: self.heading + heading_change(self.heading, next.heading) * fraction,
            speed: blend(self.speed, next.speed),
            alpha: blend(self.alpha, next.alpha),
            grip: self.grip.lerp(next.grip, fraction),
            progress: blend(self.progress, next.progress),
            ..self
        }
    }

    pub(super) fn to_row(self) -> SampleRow {
        let values = [
            self.position.x,
            self.position.y,
            self.heading,
            self.speed,
            self.alpha,
            self.grip.x,
            self.grip.y,
            self.progress,
            self.gap,
            self.fuel,
            self.damage.into(),
            self.laps.into(),
            self.place.into(),
            self.stops.into(),
            STATES.iter().position(|state| *state == self.state).unwrap_or_default() as f64,
            self.has_finished.into(),
        ];
        std::array::from_fn(|at| {
            (values[at] * COLUMNS[at].steps + 0.5f64.copysign(values[at])) as i64
        })
    }

    pub(super) fn from_row(row: &SampleRow) -> Self {
        let values: [f64; COLUMNS.len()] =
            std::array::from_fn(|at| row[at] as f64 / COLUMNS[at].steps);
        let [x, y, heading, speed, alpha, forward, sideways, progress, gap, fuel, counts @ ..] =
            values;
        let [damage, laps, place, stops, state, finish] = counts.map(|count| count as u32);
        Self {
            position: dvec2(x, y),
            heading,
            speed,
            alpha,
            grip: dvec2(forward, sideways),
            progress,
            gap,
            fuel,
            damage,
            laps,
            place,
            stops,
            state: STATES.get(state as usize).copied().unwrap_or_default(),
            has_finished: finish != 0,
        }
    }
}

/// The shorter way round from one heading to another.
pub(super) fn heading_change(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}
