//! A model of how any other car drives, which a forecast runs a step at a time.
//!
//! A racing car keeps near its usual path and speed, and what differs from those now fades. The
//! figures are a fit to the next 3 s of the cars in 140 races among five of the original robots.

use glam::DVec2;

use super::course::{CRAWLING, Course, Place, STEP, Station, WALL_MARGIN};
use super::habit::{Habit, is_racing};
use crate::sim::{Car, PitPhase, Situation};

/// The share of a car's usual offset from the racing line that is expected again.
const HABIT_BELIEF: f64 = 0.65;
/// A car that strays from its usual path is pulled back, to this share of where it is now. The pull
/// is in ft/s² a foot, and is stronger in corners. The damping is per second.
const LASTING_STRAY: f64 = 0.5;
const PULL: f64 = 0.13;
const CORNER_PULL: f64 = 0.19;
const DAMPING: f64 = 0.55;
/// The share of its unusual steering and braking that is believed, and of those that outlasts a step.
const SWERVE_BELIEF: f64 = 0.45;
const SWERVE_KEPT: f64 = 0.87;
const SLOWING_BELIEF: f64 = 0.82;
const SLOWING_KEPT: f64 = 0.78;
/// The share of a shortfall in pace that is made up on each step, and what is never made up in corners.
const PACE_FADING: f64 = 0.05;
const CORNER_SLOWNESS: f64 = 0.05;

/// Decelerations on the road and on the grass, in ft/s², and the speed at which a car leaves the grass.
const BRAKING: f64 = 38.0;
const GRASS_BRAKING: f64 = 65.0;
const GRASS_SPEED: f64 = 27.0;
/// For so many seconds of a race, a slow car is only getting up to speed.
const GETAWAY: f64 = 8.0;
/// A car that is slower than this has stalled, even at the start.
const STALLED: f64 = 15.0;

/// How far a car's doings can be foreseen.
#[derive(Clone, Copy, PartialEq)]
pub enum Conduct {
    /// Racing, on a stretch where it has been seen before, or has not.
    Known,
    Unknown,
    /// Off the road, spinning, crawling, pitting or finished.
    Erratic,
}

pub struct Phantom<'a> {
    course: &'a Course,
    habit: &'a Habit,
    pub conduct: Conduct,
    /// The most that the rules allow it.
    top_speed: f64,
    is_pitting: bool,
    /// The station behind it, and the part of the way to the next that it has gone.
    index: usize,
    fraction: f64,
    pub speed: f64,
    /// Feet to the left of its usual path, their rate and acceleration, and where they settle.
    pub stray: f64,
    stray_rate: f64,
    swerve: f64,
    lasting_stray: f64,
    /// Its speed as a share of the usual one, and the change in that on each step.
    pace: f64,
    slowing: f64,
}

impl<'a> Phantom<'a> {
    /// The phantom of `car`, which is to be run for so many `stations`.
    pub fn new(
        course: &'a Course,
        situation: &Situation,
        car: &Car,
        habit: &'a Habit,
        stations: usize,
    ) -> Self {
        let Place { station: index, fraction, offset, drift, speed } = habit.place;
        let station = &course.stations[index];
        let is_crawling =
            speed < CRAWLING * station.speed && (situation.time > GETAWAY || speed < STALLED);
        let conduct = if !is_racing(car) || is_crawling {
            Conduct::Erratic
        } else if (0..stations).all(|ahead| habit.seen(course.index(index, ahead)).is_some()) {
            Conduct::Known
        } else {
            Conduct::Unknown
        };
        let top_speed = match car.pit.phase {
            PitPhase::GoingIn => situation.track.pit().speed.min(speed),
            _ if car.timing.has_finished => 80.0,
            _ if conduct == Conduct::Erratic && car.speed < STALLED => speed,
            _ => f64::INFINITY,
        };
        let mut phantom = Self {
            course,
            habit,
            conduct,
            top_speed,
            is_pitting: car.pit.phase != PitPhase::None,
            index,
            fraction,
            speed: speed.max(0.0),
            stray: 0.0,
            stray_rate: 0.0,
            swerve: 0.0,
            lasting_stray: 0.0,
            pace: 1.0,
            slowing: 0.0,
        };
        let usual = phantom.usual(index);
        let change = (phantom.usual_at(course.index(index, 1)) - phantom.usual_at(index))
            * (speed / station.length);
        let turning = speed * speed * station.curvature / station.stretch(offset);
        phantom.stray = offset - usual.x;
        phantom.stray_rate = drift - change.x;
        phantom.swerve = SWERVE_BELIEF * (habit.acceleration.y - turning);
        phantom.lasting_stray = LASTING_STRAY * phantom.stray;
        phantom.pace = phantom.speed / usual.y;
        phantom.slowing =
            SLOWING_BELIEF * STEP * (habit.acceleration.x - change.y * phantom.pace) / usual.y;
        phantom
    }

    /// Feet to the left of the racing line.
    #[inline]
    pub fn offset(&self) -> f64 {
        let offset = self.usual(self.index).x + self.stray;
        if self.conduct == Conduct::Erratic {
            return offset;
        }
        let (here, next) = self.stations();
        offset.max(here.low.min(next.low) - 1.0).min(here.high.max(next.high) + 1.0)
    }

    #[inline]
    pub fn position(&self, offset: f64) -> DVec2 {
        let (here, next) = self.stations();
        here.point(offset).lerp(next.point(offset), self.fraction)
    }

    /// Moves on by [`STEP`] seconds from `offset`, and returns the stations that it has covered.
    #[inline]
    pub fn step(&mut self, offset: f64) -> f64 {
        let here = &self.course.stations[self.index];
        let usual_speed = self.usual(self.course.index(self.index, 1)).y;
        let thrust = self.course.thrust.at(self.speed, 0.3) - 7e-5 * self.speed * self.speed;
        let (wanted, braking) = match self.conduct {
            Conduct::Erratic => self.flounder(here, offset, usual_speed),
            _ => (self.race(here) * usual_speed, BRAKING),
        };
        let later = (wanted.min(self.top_speed).min(self.speed + thrust * STEP))
            .max(self.speed - braking * STEP)
            .max(0.0);
        let advance = self.speed.midpoint(later) * STEP / (here.length * here.stretch(offset));
        let reached = self.fraction + advance;
        self.stray += self.stray_rate * STEP;
        self.speed = later;
        self.index = self.course.index(self.index, reached as usize);
        self.fraction = reached - reached as usize as f64;
        advance
    }

    /// Steers, and returns the pace.
    #[inline]
    fn race(&mut self, here: &Station) -> f64 {
        let pull = (PULL + CORNER_PULL * here.cornering) * (self.stray - self.lasting_stray);
        self.stray_rate += STEP * (self.swerve - pull - DAMPING * self.stray_rate);
        self.swerve *= SWERVE_KEPT;
        // Its usual speeds include laps on which it was held up.
        let best = if self.conduct == Conduct::Known { 1.05 } else { 1.0 };
        self.pace +=
            self.slowing + PACE_FADING * (best - CORNER_SLOWNESS * here.cornering - self.pace);
        self.slowing *= SLOWING_KEPT;
        self.pace
    }

    /// Steers, and returns the speed that it tends to and how hard it may slow.
    fn flounder(&mut self, here: &Station, offset: f64, usual_speed: f64) -> (f64, f64) {
        let is_on_grass = offset > here.high + WALL_MARGIN || offset < here.low - WALL_MARGIN;
        if is_on_grass && !self.is_pitting {
            let homeward = -0.4 * self.speed.min(GRASS_SPEED) * self.stray.signum();
            self.stray_rate += (homeward - self.stray_rate).clamp(-25.0 * STEP, 25.0 * STEP);
            (GRASS_SPEED, GRASS_BRAKING)
        } else {
            self.stray_rate *= 0.9;
            (
                (self.speed + self.habit.acceleration.x.clamp(0.0, 10.0) * STEP).min(usual_speed),
                BRAKING,
            )
        }
    }

    #[inline]
    fn stations(&self) -> (&Station, &Station) {
        (&self.course.stations[self.index], &self.course.stations[self.course.index(self.index, 1)])
    }

    /// Its usual offset (x) and speed (y), as far past a station as it is now past its own.
    #[inline]
    fn usual(&self, index: usize) -> DVec2 {
        self.usual_at(index).lerp(self.usual_at(self.course.index(index, 1)), self.fraction)
    }

    #[inline]
    fn usual_at(&self, index: usize) -> DVec2 {
        let station = &self.course.stations[index];
        match (self.conduct, self.habit.seen(index)) {
            (Conduct::Known, Some(pass)) => {
                DVec2::new(HABIT_BELIEF * f64::from(pass.offset), pass.speed.into())
            }
            (Conduct::Erratic, _) => DVec2::new(station.middle, station.speed),
            _ => DVec2::new(0.0, station.speed),
        }
    }
}
