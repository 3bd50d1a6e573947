//! One session: the simulator, and the drivers, which the simulator never calls.
//!
//! [`Session::run_with`] is the one loop. Whatever follows a race is an [`Observer`] of it:
//!
//! ```
//! use chicane::driver::Novice;
//! use chicane::session::{GO_ON, Session};
//! use chicane::sim::{Settings, Simulator};
//!
//! let track = chicane::track::Catalogue::default().load("kidney")?.into();
//! let mut session = Session::owning(track, Settings::race(1, 1), vec![Box::new(Novice::default())])?;
//! let mut top_speed = 0.0;
//! let mut speed_trap = |sim: &Simulator| {
//!     top_speed = sim.cars()[0].speed.max(top_speed);
//!     GO_ON
//! };
//! session.run_with(&mut [&mut speed_trap], &Default::default())?;
//! assert!(top_speed > 60.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
mod observer;
mod regulations;
mod result;
pub mod seed;
mod setup;
mod stopwatch;

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

pub use observer::{Flow, GO_ON, Observer, ObserverError, SessionError, optional};
pub use regulations::{Grid, Length, Regulations, Unraceable};
pub use result::{CarResult, Outcome, RaceResult};
pub use setup::{SessionSetup, briefing_of};
pub use stopwatch::{Stopwatch, ThinkingTime};

use crate::driver::{Abort, Diagnosis, Driver, Failure, FailureKind};
use crate::sim::{Controls, Settings, SetupError, Simulator, Situation};
use crate::stop::StopToken;
use crate::track::Track;

/// Ticks between two checks of the stop token, when no observer needs every tick.
const BATCH_TICKS: usize = 256;

/// A practice, qualifying run or race in progress, with a driver for each entry.
pub struct Session<'a> {
    state: SessionState,
    drivers: DriverList<'a>,
}

#[derive(Clone)]
struct SessionState {
    sim: Simulator,
    histories: Vec<CarHistory>,
    abort: Option<Abort>,
    /// Whether several drivers want [previews](Driver::preview), once they have had a first.
    gives_previews: Option<bool>,
}

enum DriverList<'a> {
    Borrowed(&'a mut [Box<dyn Driver>]),
    Owned(Vec<Box<dyn Driver>>),
}

/// What a result needs of a car that the simulator does not keep.
#[derive(Clone, Default)]
pub(crate) struct CarHistory {
    pub lap_times: Vec<f64>,
    pub failure: Option<Failure>,
    /// Later laps are not part of the result.
    has_finished: bool,
}

impl Session<'static> {
    /// A session that keeps its drivers, and so can be stored or sent anywhere.
    pub fn owning(
        track: Arc<Track>,
        settings: Settings,
        drivers: Vec<Box<dyn Driver>>,
    ) -> Result<Self, SetupError> {
        Ok(Self {
            state: SessionState::new(track, settings, &drivers)?,
            drivers: DriverList::Owned(drivers),
        })
    }

    /// A session that goes on as this one would, or an entry whose driver cannot be duplicated.
    pub fn duplicate(&self) -> Result<Self, usize> {
        let drivers = match &self.drivers {
            DriverList::Borrowed(drivers) => drivers.iter(),
            DriverList::Owned(drivers) => drivers.iter(),
        };
        let copies = drivers.enumerate().map(|(entry, driver)| driver.duplicate().ok_or(entry));
        let drivers = DriverList::Owned(copies.collect::<Result<_, _>>()?);
        Ok(Self { state: self.state.clone(), drivers })
    }
}

impl<'a> Session<'a> {
    /// A session that borrows its drivers, so that they can go on to the next.
    pub fn new(
        track: Arc<Track>,
        settings: Settings,
        drivers: &'a mut [Box<dyn Driver>],
    ) -> Result<Self, SetupError> {
        Ok(Self {
            state: SessionState::new(track, settings, drivers)?,
            drivers: DriverList::Borrowed(drivers),
        })
    }

    /// Starts another session with the same drivers, in place. An error changes nothing.
    pub fn reset(&mut self, track: &Arc<Track>, settings: &Settings) -> Result<(), SetupError> {
        if settings.entries != self.state.histories.len() {
            return Err(SetupError::Grid);
        }
        self.state.sim.reset(track, settings)?;
        self.state.histories.fill(CarHistory::default());
        self.state.abort = None;
        self.state.gives_previews = None;
        Ok(())
    }

    /// The simulator.
    pub fn sim(&self) -> &Simulator {
        &self.state.sim
    }

    /// The simulator, for setting up a car by hand.
    pub fn sim_mut(&mut self) -> &mut Simulator {
        &mut self.state.sim
    }

    /// The times of an entry's laps so far, up to its finish.
    pub fn lap_times(&self, entry: usize) -> &[f64] {
        &self.history(entry).lap_times
    }

    pub(crate) fn history(&self, entry: usize) -> &CarHistory {
        &self.state.histories[entry]
    }

    /// Whether the session has ended, or has been [aborted](Self::check).
    pub fn is_over(&self) -> bool {
        self.state.is_over()
    }

    /// An error if a driver could not be asked, through no fault of its own. The session then
    /// stands at that tick, and must not be counted. External drivers can cause this.
    #[inline]
    pub fn check(&self) -> Result<(), Abort> {
        self.state.abort.clone().map_or(Ok(()), Err)
    }

    /// Runs to the end.
    pub fn run(&mut self) {
        self.run_for(usize::MAX);
    }

    /// Runs to the end, or until an observer breaks off or `stop` is stopped.
    pub fn run_with(
        &mut self,
        observers: &mut [&mut dyn Observer],
        stop: &StopToken,
    ) -> Result<(), SessionError> {
        let is_watched = observers.iter().any(|observer| observer.needs_every_tick());
        let mut goes_on = true;
        while goes_on && !self.is_over() && !stop.is_stopped() {
            if is_watched {
                self.observed_step(observers);
            } else {
                self.run_for(BATCH_TICKS);
            }
            self.check()?;
            for observer in &mut *observers {
                goes_on &=
                    observer.after_tick(self.sim()).map_err(SessionError::Observer)?.is_continue();
            }
        }
        // The signal behind a stop may also have ended drivers' processes, so the stop comes first.
        Ok(if stop.is_stopped() { Err(Abort::Stopped) } else { self.check() }?)
    }

    fn observed_step(&mut self, observers: &mut [&mut dyn Observer]) {
        self.observe();
        if !observers.iter().any(|observer| observer.times_drivers()) {
            self.state.preview(self.drivers.as_slice());
        }
        self.ask(|driver, situation| {
            observers.iter_mut().for_each(|observer| observer.before_drive(situation));
            let answer = driver.drive(situation);
            observers.iter_mut().for_each(|observer| observer.after_drive(situation));
            if answer.is_ok() {
                observer::share_debug(driver, situation, observers);
            }
            answer
        });
        observers.iter_mut().for_each(|observer| observer.before_move(self.sim()));
        self.advance();
    }

    /// Runs for at most `ticks`.
    pub fn run_for(&mut self, ticks: usize) {
        let (state, drivers) = (&mut self.state, self.drivers.as_slice());
        crate::simd::vectorised(
            #[inline(always)]
            || {
                for _ in 0..ticks {
                    if state.is_over() {
                        break;
                    }
                    state.sim.observe();
                    state.preview(drivers);
                    state.ask(
                        drivers,
                        #[inline(always)]
                        |driver, situation| driver.drive(situation),
                    );
                    state.advance();
                }
            },
        );
    }

    /// Runs one tick.
    pub fn step(&mut self) {
        self.decide();
        self.advance();
    }

    /// The first half of a tick: [`observe`](Self::observe), and ask each driver for its controls.
    #[inline(always)]
    pub fn decide(&mut self) {
        self.observe();
        self.ask(|driver, situation| driver.drive(situation));
    }

    /// Starts a tick by measuring the cars. A caller that drives some cars itself can read
    /// their state now, and then calls [`ask`](Self::ask) and [`advance`](Self::advance).
    #[inline(always)]
    pub fn observe(&mut self) {
        self.state.sim.observe();
    }

    /// Gives each running car the controls that `drive` returns, in entry order. `drive` may ask the
    /// car's driver, or answer in its place.
    #[inline(always)]
    pub fn ask(
        &mut self,
        drive: impl FnMut(&mut dyn Driver, &Situation) -> Result<Controls, Failure>,
    ) {
        self.state.ask(self.drivers.as_slice(), drive);
    }

    /// Ends a tick by moving the cars.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.state.advance();
    }
}

impl DriverList<'_> {
    #[inline(always)]
    fn as_slice(&mut self) -> &mut [Box<dyn Driver>] {
        match self {
            Self::Borrowed(drivers) => drivers,
            Self::Owned(drivers) => drivers,
        }
    }
}

impl SessionState {
    fn new(
        track: Arc<Track>,
        settings: Settings,
        drivers: &[Box<dyn Driver>],
    ) -> Result<Self, SetupError> {
        if drivers.len() != settings.entries {
            return Err(SetupError::Grid);
        }
        let histories = vec![CarHistory::default(); drivers.len()];
        Ok(Self {
            sim: Simulator::new(track, settings)?,
            histories,
            abort: None,
            gives_previews: None,
        })
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.sim.is_over() || self.abort.is_some()
    }

    /// Drivers' processes that are woken together run without a switch back to this process.
    #[inline(always)]
    fn preview(&mut self, drivers: &mut [Box<dyn Driver>]) {
        if let None | Some(true) = self.gives_previews {
            self.preview_all(drivers);
        }
    }

    #[inline(never)]
    fn preview_all(&mut self, drivers: &mut [Box<dyn Driver>]) {
        let mut interested = 0;
        for (entry, driver) in drivers.iter_mut().enumerate() {
            if self.sim.situation(entry).is_some_and(|situation| driver.preview(&situation)) {
                interested += 1;
            }
        }
        self.gives_previews.get_or_insert(interested > 1);
    }

    #[inline(always)]
    fn ask(
        &mut self,
        drivers: &mut [Box<dyn Driver>],
        mut drive: impl FnMut(&mut dyn Driver, &Situation) -> Result<Controls, Failure>,
    ) {
        for (entry, (driver, history)) in drivers.iter_mut().zip(&mut self.histories).enumerate() {
            let Some(situation) = self.sim.situation(entry) else { continue };
            let timing = &situation.me.timing;
            if timing.has_just_crossed && !history.has_finished {
                history.lap_times.extend((timing.laps_done > 0).then_some(timing.last_lap));
                history.has_finished = timing.has_finished;
            }
            match panic::catch_unwind(AssertUnwindSafe(|| drive(&mut **driver, &situation))) {
                Ok(Ok(controls)) => self.sim.control(entry, controls),
                Ok(Err(failure)) => {
                    if let Some(abort) = history.fail(&mut self.sim, entry, failure) {
                        return self.abort = Some(abort);
                    }
                }
                Err(payload) => history.fail_by_panic(&mut self.sim, entry, payload),
            }
        }
    }

    #[inline(always)]
    fn advance(&mut self) {
        if self.abort.is_none() {
            self.sim.advance();
        }
    }
}

impl CarHistory {
    /// Retires the car, unless the failure carries an abort, which is returned instead.
    #[cold]
    fn fail(&mut self, sim: &mut Simulator, entry: usize, failure: Failure) -> Option<Abort> {
        let abort = failure.abort().cloned();
        if abort.is_none() {
            self.failure = Some(failure);
            sim.withdraw(entry);
        }
        abort
    }

    #[cold]
    fn fail_by_panic(&mut self, sim: &mut Simulator, entry: usize, payload: Box<dyn Any + Send>) {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied());
        let diagnosis = Diagnosis {
            kind: FailureKind::Crashed,
            tick: Some(sim.tick()),
            summary: "the driver panicked".into(),
            words: message.map(Into::into),
        };
        let details = format!(": {}", message.unwrap_or("no message"));
        self.fail(sim, entry, Failure::diagnosed(diagnosis, &details));
    }
}
