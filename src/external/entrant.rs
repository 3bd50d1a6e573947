//! The life cycle that both kinds of external driver share.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use super::Options;
use super::deadline::{Deadline, ExchangeError, NEW_SESSION};
use super::log::{Log, LogWriter};
use crate::digest;
use crate::driver::{Abort, Conditions, DebugData, Driver, Entrant, Failure, Plan};
use crate::sim::{Car, Controls, Livery, Settings, Simulator, Situation};
use crate::track::{Catalogue, Track};

/// A batch system signals a job's processes one by one, so a driver can die of the signal that is
/// on its way to Chicane. A failure is the driver's own if no stop follows it within this time.
const SIGNAL_LAG: Duration = Duration::from_millis(400);

/// The seed of a driver's own random numbers, which differs from car to car.
pub fn own_seed(car: &Car, settings: &Settings) -> u32 {
    settings.own_seed(car.index)
}

/// The laps of the race that a session is, or leads up to.
pub fn race_laps(settings: &Settings) -> u32 {
    settings.briefing.race_laps.unwrap_or(settings.laps)
}

/// The name of a driver that is called after the file at `path`.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A robot or a command, which is started once for each car.
pub trait Program: Send + Sync + 'static {
    fn start(&self, log: LogWriter) -> Result<Box<dyn Connection>, ExchangeError>;

    fn imports_user_code(&self) -> bool {
        false
    }
}

/// What a driver says of itself.
#[derive(Clone, Default)]
pub struct Profile {
    /// Only a robot names itself.
    #[cfg_attr(not(unix), expect(dead_code))]
    pub name: Option<String>,
    pub livery: Option<Livery>,
    /// The parameters that the driver takes, with their defaults.
    pub params: Option<BTreeMap<String, f64>>,
}

impl Profile {
    /// Starts the program for a session that is not run. A failure is left to show in a race.
    pub fn ask(program: &dyn Program, options: &Options) -> Self {
        let ask = || {
            let track = Catalogue::default().load("kidney").ok()?;
            let mut sim = Simulator::new(track.into(), Settings::race(1, 1)).ok()?;
            sim.observe();
            let mut connection = program.start(LogWriter::default()).ok()?;
            let by = Deadline::after(options.limits.start, NEW_SESSION, &options.stop);
            // Ignore the error: the profile may have arrived already.
            let _ = connection.open_session(&sim.situation(0)?, by);
            Some(connection.introduce())
        };
        ask().unwrap_or_default()
    }
}

/// What is wrong with the parameters that a driver is given, if it takes only the `known` ones.
pub fn check_params<'a>(
    mut given: impl Iterator<Item = &'a String>,
    known: &BTreeMap<String, f64>,
) -> Result<(), String> {
    let Some(name) = given.find(|name| !known.contains_key(*name)) else { return Ok(()) };
    let names: Vec<_> = known.keys().map(String::as_str).collect();
    let others = if names.is_empty() {
        "nor any other".into()
    } else {
        format!("only {}", names.join(", "))
    };
    Err(crate::text::printable(&format!("takes no parameter called '{name}', {others}")))
}

/// The exchange of messages with one running program. Dropping the connection ends the program.
pub trait Connection: Send {
    /// Sends the track and the settings, and waits until the program is ready.
    fn open_session(&mut self, situation: &Situation, by: Deadline) -> Result<(), ExchangeError>;

    /// Whether the program is told of every car, and not only of those nearby.
    fn sees_cars(&self) -> bool;

    fn send_tick(&mut self, situation: &Situation, by: Deadline) -> Result<(), ExchangeError>;

    fn receive_controls(&mut self, by: Deadline) -> Result<Controls, ExchangeError>;

    /// The debug data of the program's last answer.
    fn debug(&self) -> &DebugData;

    /// Ends the program, and gives the profile that it sent. No file that it wrote is kept.
    fn introduce(self: Box<Self>) -> Profile;
}

/// A program as an entrant. The program plans in its own process, so the entrant is its own plan.
#[derive(Clone)]
pub struct External {
    name: String,
    fingerprint: String,
    profile: OnceLock<Profile>,
    program: Arc<dyn Program>,
    log: Arc<Log>,
    options: Options,
    /// The last failure that proved to be the driver's own.
    last_failure: Arc<Mutex<Option<Failure>>>,
}

impl External {
    /// Without a `profile`, the program is asked for one when it is needed.
    pub fn new(
        name: String,
        fingerprint: String,
        profile: Option<Profile>,
        program: impl Program,
        options: &Options,
    ) -> Self {
        let name = options.name.clone().unwrap_or(name);
        Self {
            fingerprint: digest::of_json(&(fingerprint, &options.params)),
            profile: profile.map(OnceLock::from).unwrap_or_default(),
            program: Arc::new(program),
            log: Arc::new(Log::new(&name, options)),
            options: options.clone(),
            last_failure: Arc::default(),
            name,
        }
    }

    /// Whether the program imports code of the user's from outside its bundle.
    pub fn imports_user_code(&self) -> bool {
        self.program.imports_user_code()
    }

    /// Starts the program for a session with these `settings`, and ends it once it is ready.
    pub fn check_start(&self, track: &Arc<Track>, settings: &Settings) -> Result<(), Failure> {
        // Settings that no session can have are refused elsewhere, and are not the driver's fault.
        let Ok(mut sim) = Simulator::new(Arc::clone(track), settings.clone()) else {
            return Ok(());
        };
        sim.observe();
        let situation = sim.situation(settings.grid[0]).expect("the car on the pole is running");
        self.open_session(None, &situation).map(drop).map_err(|error| self.assign_blame(error))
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
        let log =
            || self.log.writer(format!("{}, entry {}", situation.track.name(), situation.me.index));
        let mut connection = running.map_or_else(|| self.program.start(log()), Ok)?;
        connection
            .open_session(situation, self.deadline(self.options.limits.start, NEW_SESSION))?;
        Ok(connection)
    }

    /// Decides who is to blame for an error: the driver's failure, or the session's abort.
    fn assign_blame(&self, error: ExchangeError) -> Failure {
        let last_failure = || self.last_failure.lock().expect("nothing panics while it is locked");
        // A driver that fails in the same way in every race is spared the wait.
        let is_repeat = matches!(&error, ExchangeError::Driver(failure) if last_failure().as_ref() == Some(failure));
        for _ in 0..20 {
            if self.options.stop.is_stopped() {
                return Abort::Stopped.into();
            } else if !is_repeat {
                thread::sleep(SIGNAL_LAG / 20);
            }
        }
        match error {
            ExchangeError::Driver(failure) => last_failure().insert(failure).clone(),
            ExchangeError::System(cause) => {
                Abort::Fault { driver: self.name.clone(), cause: cause.to_string() }.into()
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

    fn params(&self) -> Option<BTreeMap<String, f64>> {
        self.profile.get_or_init(|| Profile::ask(&*self.program, &self.options)).params.clone()
    }

    fn livery(&self) -> Option<Livery> {
        self.profile.get()?.livery
    }

    fn plan(&self, _: &Arc<Track>, _: Conditions) -> Arc<dyn Plan> {
        Arc::new(self.clone())
    }
}

impl Plan for External {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(ExternalDriver { entrant: self, connection: None, sent: None })
    }
}

/// One car's driver. A program that fails is ended, and started afresh in the next session.
struct ExternalDriver {
    entrant: Arc<External>,
    connection: Option<Box<dyn Connection>>,
    /// How sending this tick's message went, if it was sent ahead.
    sent: Option<Result<(), ExchangeError>>,
}

impl ExternalDriver {
    fn ask(&mut self, situation: &Situation) -> Result<Controls, ExchangeError> {
        let (entrant, limits) = (&self.entrant, self.entrant.options.limits);
        if situation.is_starting() && self.sent.take().is_some() {
            // The last session was cut short, and the program is still answering for it.
            self.connection = None;
        }
        let (mut connection, limit) = match self.connection.take() {
            Some(connection) if !situation.is_starting() => (connection, limits.tick),
            running => (entrant.open_session(running, situation)?, limits.first_tick),
        };
        let by = || entrant.deadline(limit, situation.tick as i64);
        self.sent.take().unwrap_or_else(|| connection.send_tick(situation, by()))?;
        let controls = connection.receive_controls(by())?;
        self.connection = Some(connection);
        Ok(controls)
    }
}

impl Driver for ExternalDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        self.ask(situation).map_err(|error| self.entrant.assign_blame(error))
    }

    fn preview(&mut self, situation: &Situation) -> bool {
        // An earlier entry's answer changes its car, and may retire it. Drivers that planned at the
        // same time would use up each other's time limits.
        let Situation { me, nearby, .. } = situation;
        if let Some(connection) = &mut self.connection
            && (me.index == 0 || !connection.sees_cars())
            && nearby.iter().all(|other| other.index > me.index)
            && !situation.is_starting()
        {
            let by = self.entrant.deadline(self.entrant.options.limits.tick, situation.tick as i64);
            self.sent = Some(connection.send_tick(situation, by));
        }
        true
    }

    fn debug(&self, _: &Situation, data: &mut DebugData) {
        self.connection.iter().for_each(|connection| data.clone_from(connection.debug()));
    }
}
