//! The state of one car.

use std::fmt;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::model::{self, MAX_DAMAGE, TANK};
use super::{Controls, Pit, Timing, contact, math, observe};
use crate::track::Track;

/// One car. Every driver can read the state of every car.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Car {
    /// The car's index in the session.
    pub index: usize,
    /// The grid slot, from 0.
    pub slot: usize,
    /// The place in the running order, from 0.
    pub place: usize,
    /// Whether the car is taking part.
    pub status: Status,

    /// The car's centre, in world axes.
    pub position: DVec2,
    /// Feet a second, in world axes.
    pub velocity: DVec2,
    /// The velocity at the end of the last move. It orients the body, and contact does not change it.
    pub(super) body_velocity: DVec2,
    /// The speed as last observed.
    pub speed: f64,
    /// Where the car was on the road when last observed.
    pub road: RoadPosition,
    /// Whether a car is within about 20° of the nose, and within braking range.
    pub dead_ahead: bool,

    /// Pounds left. As in RARS, the level falls a little below 0 while a dry car pulls off the road.
    pub fuel: f64,
    /// Pounds burnt so far.
    pub fuel_burnt: f64,
    /// Points of damage that the car has now.
    pub damage: u32,
    /// Points of damage that have been repaired.
    pub(super) damage_repaired: u32,
    /// Contacts with other cars. Touches of one car that are under a second apart count as one.
    pub contacts: u32,
    pub(super) touches: contact::Touches,

    /// What the driver last asked for.
    pub request: Controls,
    /// The wheel's angle as last applied, after limits and overrides.
    pub alpha: f64,
    /// The wheel's surface speed as last applied, after limits and overrides.
    pub vc: f64,
    /// The angle that the steering's rate limit works from.
    pub steered_alpha: f64,
    /// The last move's acceleration: x along the velocity, y to its left.
    pub acceleration: DVec2,
    /// The engine's last output, as a share of full power.
    pub power: f64,
    /// The share of full power that the requested `vc` would have taken.
    pub power_requested: f64,
    /// Whether the nearby list includes cars alongside.
    pub side_vision: bool,

    /// Lap counts and times.
    pub timing: Timing,
    /// Pit stops.
    pub pit: Pit,

    /// The velocity of the last move, which the integrator remembers.
    pub previous_velocity: DVec2,
    /// The acceleration of the last move, in world axes, which the integrator remembers.
    pub previous_acceleration: DVec2,
    /// The position just after this car's contacts were resolved, which RARS's movies record.
    pub movie_position: DVec2,
    pub(super) progress: observe::LapProgress,
}

/// A car's place and motion, measured against the track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RoadPosition {
    /// The segment's index. The index only moves forward, even if the car turns back.
    pub segment: usize,
    /// What is left of the segment: feet on a straight, radians on an arc.
    pub to_end: f64,
    /// Feet from the left wall to the car's centre, negative beyond it.
    pub to_left: f64,
    /// Feet from the right wall, negative beyond it.
    pub to_right: f64,
    /// Feet past the finish line, along the centre line.
    pub distance: f64,
    /// The velocity's part towards the left wall: RARS's `vn`.
    pub cross_speed: f64,
    /// Whether the car is moving against the track.
    pub backward: bool,
    /// The unit vector along the track, at the car.
    pub direction: DVec2,
}

impl RoadPosition {
    /// The distance from the nearer wall, negative off the road.
    #[inline]
    pub fn clearance(&self) -> f64 {
        math::lesser(self.to_left, self.to_right)
    }

    /// Whether the car's centre is beyond a wall.
    #[inline]
    pub fn is_off_road(&self) -> bool {
        self.clearance() < 0.0
    }
}

/// Whether a car is taking part. Any but a running car is *out*: unseen, and not driven.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// Moving, under its driver or the rules.
    Running,
    /// Being refuelled or repaired.
    InPitBox,
    /// Out for the rest of the session.
    Retired(Retirement),
    /// Entered, but not in this session.
    #[default]
    Absent,
}

impl Status {
    /// RARS's number for this status.
    pub fn code(self) -> u8 {
        match self {
            Self::Running => 0,
            Self::Retired(_) => 1,
            Self::InPitBox => 2,
            Self::Absent => 3,
        }
    }
}

/// Why a car left the session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Retirement {
    /// The damage is above [`MAX_DAMAGE`].
    Damage,
    /// The tank is empty.
    OutOfFuel,
    /// The car gained less than 50 ft in 60 s.
    Stalled,
    /// The car has driven its qualifying laps.
    QualifyingDone,
    /// The controls were NaN or infinite.
    BadControls,
    /// The car was [withdrawn](super::Simulator::withdraw).
    DriverFailed,
}

impl fmt::Display for Retirement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Damage => "too much damage",
            Self::OutOfFuel => "out of fuel",
            Self::Stalled => "stalled: less than 50 ft in 60 s",
            Self::QualifyingDone => "qualifying laps done",
            Self::BadControls => "controls were NaN or infinite",
            Self::DriverFailed => "the driver failed",
        })
    }
}

impl Car {
    pub(super) fn absent(index: usize) -> Self {
        Self { index, fuel: TANK, body_velocity: DVec2::X, ..Self::default() }
    }

    /// Puts the car at a `distance` from the finish line, pointing along the track at `speed`.
    pub fn place(&mut self, track: &Track, distance: f64, to_right: f64, speed: f64) {
        let (segment, fraction) = track.segment_at(distance);
        self.place_in(track, segment, fraction, to_right, speed);
        (self.previous_velocity, self.previous_acceleration) = (self.velocity, DVec2::ZERO);
    }

    /// Moves the car without changing the integrator's memory, as RARS does on the grid.
    pub(super) fn place_in(
        &mut self,
        track: &Track,
        segment: usize,
        fraction: f64,
        to_right: f64,
        speed: f64,
    ) {
        let pose = track.segments()[segment].pose_at(fraction, to_right);
        self.body_velocity = pose.direction();
        (self.position, self.movie_position) = (pose.position, pose.position);
        (self.velocity, self.speed) = (self.body_velocity * speed, speed);
        self.road.segment = segment;
        self.progress =
            observe::LapProgress::new(segment != 0 || fraction <= track.layout().finish_fraction);
    }

    /// Whether the car is neither out nor in its pit box.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.status == Status::Running
    }

    /// Whether the session need not wait for this car.
    #[inline]
    pub fn is_done(&self) -> bool {
        self.timing.has_finished || matches!(self.status, Status::Retired(_) | Status::Absent)
    }

    /// Whether the car has finished, and is being slowed down by the rules.
    #[inline]
    pub fn is_cooling_down(&self) -> bool {
        self.timing.has_finished && self.speed > 80.0
    }

    /// The pounds of fuel to report, which are never negative.
    pub fn fuel_left(&self) -> f64 {
        self.fuel.max(0.0)
    }

    /// All the damage of the session, with repairs not subtracted.
    pub fn damage_taken(&self) -> u32 {
        self.damage.saturating_add(self.damage_repaired)
    }

    /// The time of this car's latest contact, if the car with this `index` was part of it.
    pub fn last_touch_with(&self, index: usize) -> Option<f64> {
        (self.touches.cars >> index & 1 == 1).then_some(self.touches.last_time)
    }

    /// Sets the damage, and counts any decrease as repaired.
    pub(super) fn set_damage(&mut self, damage: u32) {
        let repaired = self.damage.saturating_sub(damage);
        self.damage_repaired = self.damage_repaired.saturating_add(repaired);
        self.damage = damage;
    }

    /// Slugs, with the fuel.
    #[inline]
    pub fn mass(&self) -> f64 {
        model::mass(self.fuel)
    }

    /// The unit vector along the velocity at the end of the last move.
    pub fn heading(&self) -> DVec2 {
        self.body_velocity.normalize_or(DVec2::X)
    }

    /// The unit vector along the body, which points alpha away from the heading.
    pub fn body_direction(&self) -> DVec2 {
        self.heading().rotate(self.wheel_direction())
    }

    /// The cosine and sine of alpha.
    #[inline(always)]
    pub(super) fn wheel_direction(&self) -> DVec2 {
        math::unit_vector(self.alpha)
    }

    /// The sine of the angle from the track to the velocity.
    pub(super) fn drift(&self) -> f64 {
        if self.speed > 0.0 { self.road.cross_speed / self.speed } else { 0.0 }
    }

    /// Why the car must pull off the road, if it must.
    #[inline]
    pub(super) fn breakdown(&self) -> Option<Retirement> {
        if self.damage > MAX_DAMAGE {
            Some(Retirement::Damage)
        } else {
            (self.fuel <= 0.0).then_some(Retirement::OutOfFuel)
        }
    }

    pub(super) fn retire(&mut self, reason: Retirement) {
        self.status = Status::Retired(reason);
        self.velocity = DVec2::ZERO;
    }
}
