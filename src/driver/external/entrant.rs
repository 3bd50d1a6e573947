//! The life cycle that both kinds of external driver share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::Options;
use super::deadline::{Deadline, ExchangeError, NEW_SESSION};
use super::log::{Log, LogWriter};
use crate::driver::{Abort, Conditions, Driver, Entrant, Failure, Plan, StartError};
use crate::sim::{Car, Controls, Settings, Simulator, Situation};
use crate::track::Track;

/// A batch system signals a job's processes one by one, so a driver can die of the signal that is
/// on its way to Chicane. A failure is the driver's own if no stop follows it within this time.
const SIGNAL_LAG: Duration = Duration::from_millis(400);

/// The seed of a driver's own random numbers, which differs from car to car.
pub fn own_seed(car: &Car, settings: &Settings) -> u32 {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    settings.traction_seed.unwrap_or(0) ^ (car.entry as u32 + 1).wrapping_mul(GOLDEN_RATIO)
}

/// The laps of the race that a session is, or leads up to.
pub fn race_laps(settings: &Settings) -> u32 {
    settings.briefing.race_laps.unwrap_or(settings.laps)
}

/// A file's name as a driver's.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Something that can be started once for each car.
pub trait Program: Send + Sync {
    fn start(&self, log: LogWriter) -> Result<Box<dyn Connection>, ExchangeError>;

    /// The user's files that it was made from.
    fn files(&self) -> Vec<PathBuf>;
}

/// The talk with one running program. Dropping it ends the program.
pub trait Connection: Send {
    /// Tells it the track and the settings, and waits until it is ready.
    fn open_session(&mut self, situation: &Situation, by: Deadline) -> Result<(), ExchangeError>;

    fn ask(&mut self, situation: &Situation, by: Deadline) -> Result<Controls, ExchangeError>;
}

/// A program as an entrant. It plans in its own process, so here it is its own plan.
#[derive(Clone)]
pub struct External {
    name: String,
    fingerprint: String,
    program: Arc<dyn Program>,
    log: Arc<Log>,
    options: Options,
    /// The last failure that proved to be its own.
    last_failure: Arc<Mutex<Option<Failure>>>,
}

impl External {
    pub fn entrant(
        name: String,
        fingerprint: String,
        program: impl Program + 'static,
        options: &Options,
    ) -> Arc<dyn Entrant> {
        let log = Arc::new(Log::new(&name, options));
        let (program, options) = (Arc::new(program), options.clone());
        Arc::new(Self { name, fingerprint, program, log, options, last_failure: Arc::default() })
    }

    fn deadline(&self, limit: Duration, tick: i64) -> Deadline<'_> {
        Deadline::after(limit, tick, &self.options.stop)
    }

    /// Opens a session with the program that is `running`, or else with a new one.
    fn open_session(
        &self,
        running: Option<Box<dyn Connection>>,
        situation: &Situation,
    ) -> Result<Box<dyn Connection>, ExchangeError> {
        let heading = format!("{}, entry {}", situation.track.name(), situation.me.entry);
        let mut connection =
            running.map_or_else(|| self.program.start(self.log.writer(heading)), Ok)?;
        connection
            .open_session(situation, self.deadline(self.options.limits.start, NEW_SESSION))?;
        Ok(connection)
    }

    /// Decides whose doing an error was: the driver's failure, or the session's abort.
    fn attribute(&self, error: ExchangeError) -> Result<Failure, Abort> {
        let last_failure = || self.last_failure.lock().expect("nothing panics while it is locked");
        // A driver that fails in the same way in every race is spared the wait.
        let is_familiar = matches!(&error, ExchangeError::Driver(failure) if last_failure().as_ref() == Some(failure));
        for _ in 0..20 {
            if self.options.stop.is_stopped() {
                return Err(Abort::Stopped);
            } else if !is_familiar {
                thread::sleep(SIGNAL_LAG / 20);
            }
        }
        match error {
            ExchangeError::Driver(failure) => Ok(last_failure().insert(failure).clone()),
            ExchangeError::System(cause) => {
                Err(Abort::Fault { driver: self.name.clone(), cause: cause.to_string() })
            }
        }
    }
}

impl Entrant for External {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.program.files()
    }

    fn check_start(&self, track: &Arc<Track>, settings: &Settings) -> Result<(), StartError> {
        // Settings that no session can have are refused elsewhere, and are not the driver's fault.
        let Ok(mut sim) = Simulator::new(Arc::clone(track), settings.clone()) else {
            return Ok(());
        };
        sim.observe();
        let situation = sim.situation(settings.grid[0]).expect("the car on the pole is running");
        match self.open_session(None, &situation) {
            Ok(_) => Ok(()),
            Err(error) => Err(self.attribute(error)?.into()),
        }
    }

    fn plan(&self, _: &Arc<Track>, _: Conditions) -> Arc<dyn Plan> {
        Arc::new(self.clone())
    }
}

impl Plan for External {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(ExternalDriver { entrant: self, connection: None, abort: None })
    }
}

/// One car's driver. A program that fails is ended, and started afresh in the next session.
struct ExternalDriver {
    entrant: Arc<External>,
    connection: Option<Box<dyn Connection>>,
    abort: Option<Abort>,
}

impl ExternalDriver {
    fn ask(&mut self, situation: &Situation) -> Result<Controls, ExchangeError> {
        let (entrant, limits) = (&self.entrant, self.entrant.options.limits);
        let (mut connection, limit) = match self.connection.take() {
            Some(connection) if !situation.is_starting() => (connection, limits.tick),
            running => (entrant.open_session(running, situation)?, limits.first_tick),
        };
        let controls = connection.ask(situation, entrant.deadline(limit, situation.tick as i64))?;
        self.connection = Some(connection);
        Ok(controls)
    }
}

impl Driver for ExternalDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        self.ask(situation).map_err(|error| {
            let blame = self.entrant.attribute(error);
            self.abort = blame.clone().err();
            blame.unwrap_or_else(|abort| Failure(abort.to_string()))
        })
    }

    fn abort(&self) -> Option<Abort> {
        self.abort.clone()
    }
}
