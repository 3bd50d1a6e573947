//! The rules of RARS: cars, tyres, pits, contact and timing.
//!
//! A [`Simulator`] is a plain value that never calls a driver. Each tick, [`observe`] measures the
//! [`Car`]s; each car is shown its [`Situation`] and given its [`Controls`], in index order; and
//! [`advance`] moves them all. Units are feet, seconds, radians, pounds and slugs.
//!
//! ```
//! use chicane::sim::{Controls, Settings, Simulator};
//!
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! let mut sim = Simulator::new(track.into(), Settings::race(1, 3))?;
//! for _ in 0..20 {
//!     sim.observe();
//!     let speed = sim.situation(0).unwrap().me.speed;
//!     sim.control(0, Controls::new(0.0, speed + 5.0));
//!     sim.advance();
//! }
//! assert!(sim.cars()[0].speed > 40.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`observe`]: Simulator::observe
//! [`advance`]: Simulator::advance

mod car;
mod contact;
mod control;
mod edition;
pub(crate) mod grid;
mod look_ahead;
pub mod math;
pub mod model;
mod motion;
mod nearby;
mod observe;
mod order;
mod pit;
mod recovery;
mod saved;
mod settings;
mod situation;
mod timing;
mod traction;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use car::{Car, Retirement, RoadPosition, Status};
pub use control::{Controls, PitOrder};
pub(crate) use edition::Edition;
pub use model::Surface;
pub use nearby::{MAX_NEARBY, Neighbour};
pub use pit::{Pit, PitPhase};
pub use recovery::recover;
#[cfg(feature = "external")]
pub(crate) use saved::{TickState, VERSION as STATE_VERSION};
pub use settings::{Briefing, Livery, MAX_CARS, MAX_LAPS, Settings, SetupError, Stage};
pub use situation::Situation;
pub use timing::Timing;

use crate::track::Track;
use contact::ContactRules;
use model::TICK;
use traction::RandomStream;

/// Raised whenever the same controls give another race, so that results under other rules are
/// checked before they count. A test of fixed races enforces that.
pub const RULES_VERSION: u32 = 1;

/// A session goes on for this many ticks after its last car has finished or retired.
const RUN_OUT_TICKS: u32 = 50;

/// One practice, qualifying run or race. Cars are known by their index.
///
/// A simulator that is saved with `serde`, even within a tick, goes on bit for bit when restored.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "saved::SavedSimulator", try_from = "saved::SavedSimulator")]
pub struct Simulator {
    track: Arc<Track>,
    settings: Settings,
    edition: Edition,
    cars: Vec<Car>,
    /// The entries that started, from the leader back.
    order: Vec<usize>,
    traction: Option<RandomStream>,
    nearby: nearby::NearbyBuffer,
    finish_line: timing::FinishLine,
    tick: u64,
    /// Summed tick by tick, as in RARS, because the rounding decides when a pit stop ends.
    time: f64,
    ticks_run_out: u32,
}

impl Simulator {
    /// Puts the cars on the grid.
    pub fn new(track: Arc<Track>, settings: Settings) -> Result<Self, SetupError> {
        Self::with_edition(Edition::Current, track, settings)
    }

    pub(crate) fn with_edition(
        edition: Edition,
        track: Arc<Track>,
        settings: Settings,
    ) -> Result<Self, SetupError> {
        check(edition, &track, &settings)?;
        let (cars, order, traction, nearby, finish_line, tick, time, ticks_run_out) =
            Default::default();
        let mut sim = Self {
            track,
            settings,
            edition,
            cars,
            order,
            traction,
            nearby,
            finish_line,
            tick,
            time,
            ticks_run_out,
        };
        sim.restart();
        Ok(sim)
    }

    /// Starts the same session again from its grid, without allocating.
    pub fn restart(&mut self) {
        grid::line_up(&mut self.cars, &self.track, &self.settings);
        self.order.clone_from(&self.settings.grid);
        self.traction = self.settings.traction_seed.map(RandomStream::new);
        (self.finish_line, self.tick, self.time, self.ticks_run_out) = Default::default();
    }

    /// Starts another session in place; an error changes nothing. Memory is allocated only for more
    /// cars, or longer names, than before.
    pub fn reset(&mut self, track: &Arc<Track>, settings: &Settings) -> Result<(), SetupError> {
        check(Edition::Current, track, settings)?;
        (self.edition, self.track) = (Edition::Current, Arc::clone(track));
        self.settings.copy_from(settings);
        self.restart();
        Ok(())
    }

    /// Starts a tick: measures each running car against the track, and times its laps.
    #[inline(always)]
    pub fn observe(&mut self) {
        for car in self.cars.iter_mut().filter(|car| car.is_running()) {
            if let Some(overshoot) = observe::measure(car, &self.track) {
                let time = self.time - overshoot;
                if self.edition == Edition::First || observe::accept_lap(car, time, &self.track) {
                    self.finish_line.count_crossing(car, time, &self.track, &self.settings);
                }
            }
            observe::watch_progress(car);
        }
    }

    /// What a car's driver sees now, or `None` if the car is out and needs no controls.
    #[inline(always)]
    pub fn situation(&mut self, index: usize) -> Option<Situation<'_>> {
        let me = self.cars.get(index).filter(|car| car.is_running())?;
        Some(Situation {
            me,
            nearby: self.nearby.gather(me, &self.cars, &self.track),
            cars: &self.cars,
            track: &self.track,
            settings: &self.settings,
            tick: self.tick,
            time: self.time,
        })
    }

    /// Gives a running car its controls for this tick. NaN or infinity retires the car.
    #[inline(always)]
    pub fn control(&mut self, index: usize, controls: Controls) {
        let Some(car) = self.cars.get_mut(index).filter(|car| car.is_running()) else { return };
        if !controls.is_finite() {
            return car.retire(Retirement::BadControls);
        }
        if self.tick == 0 {
            control::fill_tank(car, self.settings.fuel.unwrap_or(controls.fuel));
        }
        car.side_vision = controls.side_vision && self.settings.side_vision;
        control::apply(car, controls);
        if let Some(order) = controls.pit
            && !self.finish_line.is_flag_out
        {
            pit::request(car, order, self.track.pit());
        }
    }

    /// Takes a car out of the session where it stands, because its driver has failed.
    pub fn withdraw(&mut self, index: usize) {
        if let Some(car) = self.cars.get_mut(index).filter(|car| car.is_running()) {
            car.retire(Retirement::DriverFailed);
        }
    }

    /// Ends a tick: moves the cars, resolves contact, and updates the clock and the order.
    #[inline(always)]
    pub fn advance(&mut self) {
        let (track, settings) = (&*self.track, &self.settings);
        let has_traffic = self.order.len() > 1;
        let mut is_everyone_done = true;
        for index in 0..self.cars.len() {
            let drag_factor =
                if has_traffic { motion::slipstream(&self.cars[index], &self.cars) } else { 1.0 };
            let context = motion::MoveContext { track, settings, time: self.time, drag_factor };
            let car = &mut self.cars[index];
            motion::advance(car, &context, self.traction.as_mut());
            car.movie_position = car.position;
            is_everyone_done &= car.is_done();
        }
        if has_traffic {
            let (stage, edition, time) = (settings.stage, self.edition, self.time);
            contact::resolve(&mut self.cars, &ContactRules { track, stage, edition, time });
            order::sort(&mut self.order, &mut self.cars);
        }
        self.tick += 1;
        self.time += TICK;
        self.ticks_run_out += u32::from(is_everyone_done);
    }

    /// Whether every car is done and has run out, or the leader has driven a lap too many.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.ticks_run_out > RUN_OUT_TICKS || self.finish_line.has_extra_lap
    }

    /// Every car, by index.
    pub fn cars(&self) -> &[Car] {
        &self.cars
    }

    /// The entries that started, from the leader back.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// A car to change, for setting up a test or a training start. The next
    /// [`observe`](Self::observe) measures the car. Use [`Car::place`] for a long move.
    pub fn car_mut(&mut self, index: usize) -> &mut Car {
        &mut self.cars[index]
    }

    /// The track.
    pub fn track(&self) -> &Arc<Track> {
        &self.track
    }

    /// What is fixed for the session.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The ticks completed.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The clock, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }
}

fn check(edition: Edition, track: &Track, settings: &Settings) -> Result<(), SetupError> {
    settings.validate()?;
    if edition != Edition::First {
        track.check_closed()?;
    }
    grid::check(track, settings)
}
