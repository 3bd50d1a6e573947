//! One session: the simulator, and the drivers that it is not allowed to call itself.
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
pub mod seed;
mod stopwatch;

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

pub use observer::{Flow, GO_ON, Observer, ObserverError, SessionError, optional};
pub use regulations::{Grid, Length, Regulations, Unraceable};
pub use stopwatch::{Stopwatch, ThinkingTime};

use crate::driver::{Abort, Driver, Failure};
use crate::sim::{Controls, Settings, SetupError, Simulator, Situation};
use crate::stop::StopToken;
use crate::track::Track;

/// Ticks between two looks at the stop token, when no observer needs every one.
const BATCH: usize = 256;

/// A practice, qualifying run or race in progress, with a driver for each entry.
pub struct Session<'a> {
    state: State,
    drivers: Drivers<'a>,
}

struct State {
    sim: Simulator,
    logs: Vec<Log>,
    abort: Option<Abort>,
    /// Whether several drivers think in other processes.
    sends_ahead: bool,
}

enum Drivers<'a> {
    Borrowed(&'a mut [Box<dyn Driver>]),
    Owned(Vec<Box<dyn Driver>>),
}

/// What is kept of a car besides its state.
#[derive(Clone, Default)]
pub(crate) struct Log {
    pub lap_times: Vec<f64>,
    pub failure: Option<Failure>,
    /// Laps after the finish are not part of the result.
    is_closed: bool,
}

impl Session<'static> {
    /// A session that keeps its drivers, and so can be stored or sent anywhere.
    pub fn owning(
        track: Arc<Track>,
        settings: Settings,
        drivers: Vec<Box<dyn Driver>>,
    ) -> Result<Self, SetupError> {
        Ok(Self { state: State::new(track, settings, &drivers)?, drivers: Drivers::Owned(drivers) })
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
            state: State::new(track, settings, drivers)?,
            drivers: Drivers::Borrowed(drivers),
        })
    }

    /// Starts another session with the same drivers, in place. On an error it stays as it is.
    pub fn reset(&mut self, track: &Arc<Track>, settings: &Settings) -> Result<(), SetupError> {
        if settings.entries != self.state.logs.len() {
            return Err(SetupError::Grid);
        }
        self.state.sim.reset(track, settings)?;
        self.state.logs.fill(Log::default());
        self.state.abort = None;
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
        &self.log(entry).lap_times
    }

    pub(crate) fn log(&self, entry: usize) -> &Log {
        &self.state.logs[entry]
    }

    /// Whether it has ended, or has been [aborted](Self::check).
    pub fn is_over(&self) -> bool {
        self.state.is_over()
    }

    /// An error if a driver could not be asked, through no fault of its own. The session then
    /// stands at that tick, and must not be counted. Only external drivers cause this.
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
                self.run_for(BATCH);
            }
            self.check()?;
            for observer in &mut *observers {
                goes_on &=
                    observer.after_tick(self.sim()).map_err(SessionError::Observer)?.is_continue();
            }
        }
        // The signal that stops us may have ended drivers' processes too, and the session with them.
        Ok(if stop.is_stopped() { Err(Abort::Stopped) } else { self.check() }?)
    }

    fn observed_step(&mut self, observers: &mut [&mut dyn Observer]) {
        self.observe();
        if !observers.iter().any(|observer| observer.times_drivers()) {
            self.state.send_ahead(self.drivers.as_slice());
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
                    state.send_ahead(drivers);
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

    /// Starts a tick by measuring the cars. A caller that drives some of them itself can look at
    /// them now, and then calls [`ask`](Self::ask) and [`advance`](Self::advance).
    #[inline(always)]
    pub fn observe(&mut self) {
        self.state.sim.observe();
    }

    /// Gives each running car the controls that `drive` returns, in entry order. It may ask the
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

impl Drivers<'_> {
    #[inline(always)]
    fn as_slice(&mut self) -> &mut [Box<dyn Driver>] {
        match self {
            Self::Borrowed(drivers) => drivers,
            Self::Owned(drivers) => drivers,
        }
    }
}

impl State {
    fn new(
        track: Arc<Track>,
        settings: Settings,
        drivers: &[Box<dyn Driver>],
    ) -> Result<Self, SetupError> {
        if drivers.len() != settings.entries {
            return Err(SetupError::Grid);
        }
        let logs = vec![Log::default(); drivers.len()];
        let sends_ahead = drivers.iter().filter(|driver| driver.is_remote()).count() > 1;
        Ok(Self { sim: Simulator::new(track, settings)?, logs, abort: None, sends_ahead })
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.sim.is_over() || self.abort.is_some()
    }

    /// Processes that are woken together take their turns without a switch back to this one.
    #[inline(always)]
    fn send_ahead(&mut self, drivers: &mut [Box<dyn Driver>]) {
        if self.sends_ahead {
            for (entry, driver) in drivers.iter_mut().enumerate() {
                self.sim.situation(entry).inspect(|situation| driver.send_ahead(situation));
            }
        }
    }

    #[inline(always)]
    fn ask(
        &mut self,
        drivers: &mut [Box<dyn Driver>],
        mut drive: impl FnMut(&mut dyn Driver, &Situation) -> Result<Controls, Failure>,
    ) {
        for (entry, (driver, log)) in drivers.iter_mut().zip(&mut self.logs).enumerate() {
            let Some(situation) = self.sim.situation(entry) else { continue };
            let timing = &situation.me.timing;
            if timing.has_just_crossed && !log.is_closed {
                log.lap_times.extend((timing.laps_done > 0).then_some(timing.last_lap));
                log.is_closed = timing.has_finished;
            }
            match panic::catch_unwind(AssertUnwindSafe(|| drive(&mut **driver, &situation))) {
                Ok(Ok(controls)) => self.sim.control(entry, controls),
                Ok(Err(failure)) => match driver.abort() {
                    None => log.fail(&mut self.sim, entry, failure),
                    abort => return self.abort = abort,
                },
                Err(payload) => log.fail(&mut self.sim, entry, panic_failure(&*payload)),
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

impl Log {
    #[cold]
    fn fail(&mut self, sim: &mut Simulator, entry: usize, failure: Failure) {
        self.failure = Some(failure);
        sim.withdraw(entry);
    }
}

fn panic_failure(payload: &(dyn Any + Send)) -> Failure {
    let message = payload.downcast_ref::<String>().map(String::as_str);
    let message = message.or(payload.downcast_ref::<&str>().copied());
    Failure(format!("the driver panicked: {}", message.unwrap_or("no message")))
}
