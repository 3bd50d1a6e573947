//! One session: the simulator, and the drivers that it is not allowed to call itself.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::{CarResult, RaceResult};
use crate::driver::{Abort, Driver, Failure};
use crate::sim::{Settings, SetupError, Simulator, math};
use crate::track::Track;

/// A practice, qualifying run or race in progress. It borrows its drivers, one for each entry, so
/// that they can go on to the next.
pub struct Session<'a> {
    sim: Simulator,
    drivers: &'a mut [Box<dyn Driver>],
    logs: Vec<Log>,
    abort: Option<Abort>,
}

/// What is kept of a car besides its state.
#[derive(Clone, Default)]
pub(super) struct Log {
    pub lap_times: Vec<f64>,
    pub failure: Option<Failure>,
    /// Laps after the finish are not part of the result.
    is_closed: bool,
}

impl<'a> Session<'a> {
    pub fn new(
        track: Arc<Track>,
        settings: Settings,
        drivers: &'a mut [Box<dyn Driver>],
    ) -> Result<Self, SetupError> {
        if drivers.len() != settings.entries {
            return Err(SetupError::Grid);
        }
        Ok(Self {
            sim: Simulator::new(track, settings)?,
            logs: vec![Log::default(); drivers.len()],
            drivers,
            abort: None,
        })
    }

    pub fn sim(&self) -> &Simulator {
        &self.sim
    }

    /// The simulator, for setting up a car by hand.
    pub fn sim_mut(&mut self) -> &mut Simulator {
        &mut self.sim
    }

    /// Whether it has ended, or has been [aborted](Self::check).
    pub fn is_over(&self) -> bool {
        self.sim.is_over() || self.abort.is_some()
    }

    /// An error if a driver could not be asked, through no fault of its own. The session then
    /// stands at that tick, and must not be counted. Only external drivers cause this.
    pub fn check(&self) -> Result<(), Abort> {
        self.abort.clone().map_or(Ok(()), Err)
    }

    /// Runs to the end.
    pub fn run(&mut self) {
        self.run_for(usize::MAX);
    }

    /// Runs for at most `ticks`.
    pub fn run_for(&mut self, ticks: usize) {
        math::with_best_instructions(
            #[inline(always)]
            || {
                for _ in 0..ticks {
                    if self.is_over() {
                        break;
                    }
                    self.decide();
                    self.advance();
                }
            },
        );
    }

    /// Runs one tick.
    pub fn step(&mut self) {
        self.decide();
        self.advance();
    }

    /// The first half of a tick: observes the cars, and asks each driver for its controls.
    #[inline(always)]
    pub fn decide(&mut self) {
        self.sim.observe();
        for (entry, (driver, log)) in self.drivers.iter_mut().zip(&mut self.logs).enumerate() {
            let Some(situation) = self.sim.situation(entry) else { continue };
            let timing = &situation.me.timing;
            if timing.has_just_crossed && !log.is_closed {
                log.lap_times.extend((timing.laps_done > 0).then_some(timing.last_lap));
                log.is_closed = timing.has_finished;
            }
            match panic::catch_unwind(AssertUnwindSafe(|| driver.drive(&situation))) {
                Ok(Ok(controls)) => self.sim.control(entry, controls),
                Ok(Err(failure)) => match driver.abort() {
                    None => log.fail(&mut self.sim, entry, failure),
                    abort => return self.abort = abort,
                },
                Err(payload) => log.fail(&mut self.sim, entry, panic_failure(&*payload)),
            }
        }
    }

    /// The second half of a tick: moves the cars.
    #[inline(always)]
    pub fn advance(&mut self) {
        if self.abort.is_none() {
            self.sim.advance();
        }
    }

    /// The result so far. `names` has one name for each entry; `seed` is only reported.
    pub fn result(&self, names: &[impl AsRef<str>], seed: u64) -> RaceResult {
        let track = self.sim.track();
        let car = |&entry: &usize| {
            CarResult::new(names[entry].as_ref(), &self.sim.cars()[entry], &self.logs[entry], track)
        };
        RaceResult {
            track: track.name().to_owned(),
            length_ft: track.length(),
            seed,
            ticks: self.sim.tick(),
            cars: self.sim.order().iter().map(car).collect(),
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
