//! Following a session as it runs.

use std::error::Error;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};

use crate::driver::{Abort, DebugData, Driver};
use crate::files::FileError;
use crate::replay::{Movie, Recorder};
use crate::sim::{SetupError, Simulator, Situation};
use crate::stop::Stopped;

/// Why an observer cannot go on, such as a full disk.
pub type ObserverError = Box<dyn Error + Send + Sync>;

/// Whether the session is to go on.
pub type Flow = Result<ControlFlow<()>, ObserverError>;

/// Lets the session go on.
pub const GO_ON: Flow = Ok(ControlFlow::Continue(()));

/// Something that follows a session: telemetry, a recording, a window, a stopwatch. A closure
/// that takes the simulator is an observer, and is called after each tick.
pub trait Observer {
    /// Whether this observer must see every tick. If none must, ticks run in batches, which is
    /// faster, with only [`after_tick`](Self::after_tick) between the batches.
    fn needs_every_tick(&self) -> bool {
        true
    }

    /// Whether this observer times drivers. If any does, drivers think one at a time, between
    /// [`before_drive`](Self::before_drive) and [`after_drive`](Self::after_drive).
    fn times_drivers(&self) -> bool {
        false
    }

    /// A car's driver is about to be shown this situation.
    fn before_drive(&mut self, _situation: &Situation) {}

    /// The driver has answered, or has given its failure.
    fn after_drive(&mut self, _situation: &Situation) {}

    /// Whether drivers are to be asked for their debug data.
    fn wants_debug(&self) -> bool {
        false
    }

    /// What a driver shows of the controls that it has just given, if this observer wants debug data.
    fn on_debug(&mut self, _tick: u64, _entry: usize, _data: &DebugData) {}

    /// Every car has its controls, and none has moved.
    fn before_move(&mut self, _sim: &Simulator) {}

    /// The cars have moved. A break leaves the session where it stands.
    fn after_tick(&mut self, _sim: &Simulator) -> Flow {
        GO_ON
    }
}

/// Why a session was not run to its end.
#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    /// A stop was asked for, or a driver could not be asked.
    #[error(transparent)]
    Abort(#[from] Abort),
    /// The session cannot be held with its settings.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// An observer failed.
    #[error(transparent)]
    Observer(ObserverError),
}

impl SessionError {
    /// Whether the session ended only because a stop was asked for.
    pub fn is_stop(&self) -> bool {
        matches!(self, Self::Abort(Abort::Stopped))
    }
}

impl From<Stopped> for SessionError {
    fn from(_: Stopped) -> Self {
        Abort::Stopped.into()
    }
}

impl From<FileError> for SessionError {
    fn from(error: FileError) -> Self {
        Self::Observer(error.into())
    }
}

impl<F: FnMut(&Simulator) -> Flow> Observer for F {
    fn after_tick(&mut self, sim: &Simulator) -> Flow {
        self(sim)
    }
}

impl Observer for Recorder {
    fn wants_debug(&self) -> bool {
        self.has_debug()
    }

    fn on_debug(&mut self, tick: u64, entry: usize, data: &DebugData) {
        self.record_debug(tick, entry, data);
    }

    fn after_tick(&mut self, sim: &Simulator) -> Flow {
        self.record(sim)?;
        GO_ON
    }
}

impl Observer for Movie {
    fn after_tick(&mut self, sim: &Simulator) -> Flow {
        self.record(sim);
        GO_ON
    }
}

/// Asks a driver for its debug data, if any of the observers wants it.
pub(super) fn share_debug(
    driver: &dyn Driver,
    situation: &Situation,
    observers: &mut [&mut dyn Observer],
) {
    let mut interested = observers.iter_mut().filter(|observer| observer.wants_debug()).peekable();
    if interested.peek().is_some() {
        let mut data = DebugData::default();
        // A panic here must not retire a car that would have raced on unobserved.
        panic::catch_unwind(AssertUnwindSafe(|| driver.debug(situation, &mut data))).ok();
        interested
            .for_each(|observer| observer.on_debug(situation.tick, situation.me.index, &data));
    }
}

/// An observer that may be missing, as a list of observers takes it.
pub fn optional(observer: &mut Option<impl Observer>) -> Option<&mut dyn Observer> {
    observer.as_mut().map(|observer| observer as _)
}
