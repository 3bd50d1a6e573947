//! A model of how any other car drives, which a forecast runs a step at a time.
//!
//! A racing car keeps near its usual path and speed, and any present deviation fades.

use glam::DVec2;

use super::history::{DrivingHistory, is_racing};
use super::route::{Place, Route, STEP, Station};
use crate::sim::model::{self, TANK};
use crate::sim::{Car, PitPhase, Situation};

/// About the ft/s at which the rules steer a slowed car across the road, to the pit lane.
pub const PIT_CROSSING: f64 = 25.0;

/// A car's thrust, as a share of that with a full tank.
pub fn thrust_scale(car: &Car) -> f64 {
    model::mass(TANK) / car.mass()
}

/// How predictable a car is.
#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    /// Racing on a stretch where the car has been seen before (`Known`), or has not (`Unknown`).
    Known,
    Unknown,
    /// Off the road, spinning, crawling, pitting or finished.
    Erratic,
}

pub struct RivalModel<'a> {
    route: &'a Route,
    history: &'a DrivingHistory,
    pub behaviour: Behaviour,
    /// The highest speed that the rules allow the car.
    top_speed: f64,
    is_pitting: bool,
    /// Ft/s to the left, with which a car that is going in crosses to the pit lane.
    pit_crossing: f64,
    /// Thrust as a share of that with a full tank, and deceleration for each (ft/s)².
    thrust_scale: f64,
    drag: f64,
    /// The station behind the car, and the car's share of the way to the next.
    index: usize,
    fraction: f64,
    pub speed: f64,
    /// Feet to the left of the usual path, with their rate, acceleration and final value.
    pub stray: f64,
    stray_rate: f64,
    swerve: f64,
    lasting_stray: f64,
    /// Speed as a share of the usual speed, and the share's change on each step.
    pace: f64,
    slowing: f64,
}

impl<'a> RivalModel<'a> {
    /// A model of `car`, which will run for this many `stations`.
    pub fn new(
        route: &'a Route,
        situation: &Situation,
        car: &Car,
        history: &'a DrivingHistory,
        stations: usize,
    ) -> Self {
        let params = &route.params;
        let Place { station: index, fraction, offset, drift, speed } = history.place;
        let station = &route.stations[index];
        let is_crawling = speed < params.crawling_pace * station.speed
            && (situation.time > params.getaway_time || speed < params.stalled_speed);
        let behaviour = if !is_racing(car) || is_crawling {
            Behaviour::Erratic
        } else if (0..stations).all(|ahead| history.seen(route.index(index, ahead)).is_some()) {
            Behaviour::Known
        } else {
            Behaviour::Unknown
        };
        let top_speed = match car.pit.phase {
            PitPhase::GoingIn => situation.track.pit().speed.min(speed),
            _ if car.timing.has_finished => 80.0,
            _ if behaviour == Behaviour::Erratic && car.speed < params.stalled_speed => speed,
            _ => f64::INFINITY,
        };
        let mut model = Self {
            route,
            history,
            behaviour,
            top_speed,
            is_pitting: car.pit.phase != PitPhase::None,
            pit_crossing: match car.pit.phase {
                PitPhase::GoingIn => -situation.track.pit().side * PIT_CROSSING,
                _ => 0.0,
            },
            thrust_scale: thrust_scale(car),
            drag: params.rival_drag * model::drag(1.0, car.damage) / car.mass(),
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
        let usual = model.usual(index);
        let change = (model.usual_at(route.index(index, 1)) - model.usual_at(index))
            * (speed / station.length);
        let turning = speed * speed * station.curvature / station.stretch(offset);
        model.stray = offset - usual.x;
        model.stray_rate = drift - change.x;
        model.swerve = params.swerve_belief * (history.acceleration.y - turning);
        model.lasting_stray = params.lasting_stray * model.stray;
        model.pace = model.speed / usual.y;
        model.slowing =
            params.slowing_belief * STEP * (history.acceleration.x - change.y * model.pace)
                / usual.y;
        model
    }

    /// Feet to the left of the racing line.
    #[inline]
    pub fn offset(&self) -> f64 {
        let offset = self.usual(self.index).x + self.stray;
        if self.behaviour == Behaviour::Erratic {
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

    /// The offset of the middle of the road.
    #[inline]
    pub fn middle(&self) -> f64 {
        let (here, next) = self.stations();
        here.middle + self.fraction * (next.middle - here.middle)
    }

    /// Feet of line from the station behind the car to the next.
    #[inline]
    pub fn station_length(&self) -> f64 {
        self.route.stations[self.index].length
    }

    /// Moves on by [`STEP`] seconds from `offset`, and returns the stations covered.
    #[inline]
    pub fn step(&mut self, offset: f64) -> f64 {
        let params = &self.route.params;
        let here = &self.route.stations[self.index];
        let usual_speed = self.usual(self.route.index(self.index, 1)).y;
        let thrust = self.thrust_scale * self.route.thrust.at(self.speed, 0.95)
            - self.drag * self.speed.powi(2);
        let (wanted, braking) = match self.behaviour {
            Behaviour::Erratic => self.step_erratic(here, offset, usual_speed),
            _ => (self.step_racing(here) * usual_speed, params.rival_braking),
        };
        let later = (wanted.min(self.top_speed).min(self.speed + thrust * STEP))
            .max(self.speed - braking * STEP)
            .max(0.0);
        let advance = self.speed.midpoint(later) * STEP / (here.length * here.stretch(offset));
        let reached = self.fraction + advance;
        self.stray += self.stray_rate * STEP;
        self.speed = later;
        self.index = self.route.index(self.index, reached as usize);
        self.fraction = reached - reached as usize as f64;
        advance
    }

    /// Steps a racing car's steering, and returns its pace.
    #[inline]
    fn step_racing(&mut self, here: &Station) -> f64 {
        let params = &self.route.params;
        let pull = (params.return_pull + params.corner_pull * here.cornering)
            * (self.stray - self.lasting_stray);
        self.stray_rate += STEP * (self.swerve - pull - params.drift_damping * self.stray_rate);
        self.swerve *= params.swerve_kept;
        // The usual speeds include laps on which the car was held up.
        let best = if self.behaviour == Behaviour::Known { 1.05 } else { 1.0 };
        self.pace += self.slowing
            + params.pace_recovery * (best - params.corner_slowness * here.cornering - self.pace);
        self.slowing *= params.slowing_kept;
        self.pace
    }

    /// Steps an erratic car's steering, and returns its target speed and its hardest braking.
    fn step_erratic(&mut self, here: &Station, offset: f64, usual_speed: f64) -> (f64, f64) {
        let params = &self.route.params;
        let is_on_grass =
            offset > here.high + params.wall_margin || offset < here.low - params.wall_margin;
        if is_on_grass && !self.is_pitting {
            let homeward = -0.4 * self.speed.min(params.grass_speed) * self.stray.signum();
            self.stray_rate += (homeward - self.stray_rate).clamp(-25.0 * STEP, 25.0 * STEP);
            (params.grass_speed, params.grass_braking)
        } else {
            let is_slowed = self.speed < self.top_speed + 10.0;
            self.stray_rate += match self.pit_crossing {
                crossing if crossing != 0.0 && is_slowed => 0.25 * (crossing - self.stray_rate),
                _ => -0.1 * self.stray_rate,
            };
            (
                (self.speed + self.history.acceleration.x.clamp(0.0, 10.0) * STEP).min(usual_speed),
                params.rival_braking,
            )
        }
    }

    #[inline]
    fn stations(&self) -> (&Station, &Station) {
        (&self.route.stations[self.index], &self.route.stations[self.route.index(self.index, 1)])
    }

    /// The usual offset (x) and speed (y), at the car's present fraction past the station `index`.
    #[inline]
    fn usual(&self, index: usize) -> DVec2 {
        self.usual_at(index).lerp(self.usual_at(self.route.index(index, 1)), self.fraction)
    }

    #[inline]
    fn usual_at(&self, index: usize) -> DVec2 {
        let params = &self.route.params;
        let station = &self.route.stations[index];
        match (self.behaviour, self.history.seen(index)) {
            (Behaviour::Known, Some(sample)) => {
                DVec2::new(params.habit_belief * f64::from(sample.offset), sample.speed.into())
            }
            (Behaviour::Erratic, _) => DVec2::new(station.middle, station.speed),
            _ => DVec2::new(0.0, station.speed),
        }
    }
}
