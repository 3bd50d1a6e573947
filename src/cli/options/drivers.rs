//! Who takes part.

use std::path::PathBuf;
use std::sync::{Arc, Once};
use std::time::Duration;

use super::confinement::Confinement;
use crate::cli::{UsageError, fail_on, interrupt, output, split_errors};
use crate::driver::Entrant;
use crate::entry::DriverError;
use crate::entry::{self, EntrySource, Rejected};
use crate::external::{self, Options, TimeLimits};
use crate::meeting::series::public::check_unpublished;
use crate::sim::{MAX_CARS, SetupError};

#[derive(clap::Args, Default)]
pub struct Drivers {
    /// A driver to enter; repeat it for each one (see `chicane driver list`)
    #[arg(id = "driver", short = 'd', long = "driver", value_name = "DRIVER")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub entries: Entries,
    #[command(flatten)]
    pub external: ExternalFlags,
}

impl Drivers {
    /// Whether no driver was named.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.entries.folders.is_empty()
    }

    /// The drivers that were named or, if none was, the `defaults`, for one session.
    pub fn entrants(&self, defaults: &[&str]) -> anyhow::Result<Vec<Arc<dyn Entrant>>> {
        self.find_all(&self.names_or(defaults))
    }

    /// Like [`entrants`](Self::entrants), for any number of drivers that need not share a session.
    pub fn pool(&self, defaults: &[&str]) -> anyhow::Result<Vec<Arc<dyn Entrant>>> {
        self.load(&self.entries.after(&self.names_or(defaults))?)
    }

    /// An entrant for each name and for each of the entries, or an error that names all that fail.
    pub fn find_all(&self, names: &[&str]) -> anyhow::Result<Vec<Arc<dyn Entrant>>> {
        let sources = self.entries.after(names)?;
        // Loading can take minutes. A comparison has one driver more than it has cars.
        anyhow::ensure!(sources.len() <= MAX_CARS + 1, SetupError::Cars(sources.len()));
        self.load(&sources)
    }

    fn names_or<'a>(&'a self, defaults: &[&'a str]) -> Vec<&'a str> {
        if self.is_empty() {
            defaults.into()
        } else {
            self.names.iter().map(String::as_str).collect()
        }
    }

    fn load(&self, sources: &[EntrySource]) -> anyhow::Result<Vec<Arc<dyn Entrant>>> {
        let Options { logs, keep, .. } = self.external.options();
        check_unpublished(logs.iter().chain(&keep))
            .map_err(|error| UsageError(error.to_string()))?;
        let loaded = self.external.load_all(sources).into_iter();
        let (entrants, mut failures) =
            split_errors(loaded.map(|one| one.map_err(|rejected| explain(&rejected))));
        failures.dedup();
        fail_on(&failures).map(|()| entrants)
    }
}

/// The `--entries` flag.
#[derive(clap::Args, Default)]
pub struct Entries {
    /// Enter every entry and driver file in this folder; may be repeated
    #[arg(id = "entries", long = "entries", value_name = "DIR")]
    pub folders: Vec<PathBuf>,
}

impl Entries {
    /// The drivers with these names, then the entries.
    pub fn after(&self, names: &[impl AsRef<str>]) -> anyhow::Result<Vec<EntrySource>> {
        let mut sources: Vec<_> =
            names.iter().map(|name| EntrySource::Typed(name.as_ref().into())).collect();
        for folder in &self.folders {
            sources.extend(EntrySource::all_in(folder)?);
        }
        Ok(sources)
    }
}

/// Why a driver cannot be entered, and what to do about a name that is like no driver's.
pub fn explain(Rejected { name, error }: &Rejected) -> String {
    match error {
        DriverError::Unknown { nearest: None, .. } => {
            format!("{error}; `chicane driver list` shows the drivers")
        }
        DriverError::NoParams(_) | DriverError::NotANumber(_) | DriverError::Param(_) => {
            format!("{name}: {error}")
        }
        _ => error.to_string(),
    }
}

/// How C++ robots and `exec:` drivers are run.
#[derive(clap::Args, Default)]
pub struct ExternalFlags {
    /// Seconds that a driver has to start [default: 8]
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = HEADING)]
    start_timeout: Option<Duration>,
    /// Seconds that a driver has for a session's first tick, on which it may plan [default: 55]
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = HEADING)]
    plan_timeout: Option<Duration>,
    /// Seconds that a driver has for each later tick [default: 8]
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = HEADING)]
    tick_timeout: Option<Duration>,
    /// Where to write what drivers print [default: a folder in the cache]
    #[arg(long, value_name = "DIR", help_heading = HEADING)]
    pub driver_logs: Option<PathBuf>,
    #[command(flatten)]
    pub confinement: Box<Confinement>,
}

const HEADING: &str = "External drivers";

impl ExternalFlags {
    pub fn load_all(&self, sources: &[EntrySource]) -> Vec<Result<Arc<dyn Entrant>, Rejected>> {
        entry::load_all(sources, &self.options())
    }

    /// How the library is to run external drivers.
    pub fn options(&self) -> Options {
        static PREPARED: Once = Once::new();
        PREPARED.call_once(external::prepare_process);
        let usual = TimeLimits::DEFAULT;
        Options {
            limits: TimeLimits {
                start: self.start_timeout.unwrap_or(usual.start),
                first_tick: self.plan_timeout.unwrap_or(usual.first_tick),
                tick: self.tick_timeout.unwrap_or(usual.tick),
            },
            logs: self.driver_logs.clone(),
            notify: |message| output::note(message),
            stop: interrupt::token(),
            ..self.confinement.options()
        }
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above 0")
}
