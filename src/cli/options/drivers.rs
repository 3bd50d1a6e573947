//! Who takes part.

use std::path::PathBuf;
use std::sync::{Arc, Once};
use std::time::Duration;

use crate::cli::{interrupt, output};
use crate::driver::external::{self, Options, TimeLimits};
use crate::driver::{self, DriverError, Entrant};

#[derive(clap::Args, Default)]
pub struct Drivers {
    /// A driver to enter; repeat it for each one (see `chicane driver list`)
    #[arg(id = "driver", short = 'd', long = "driver", value_name = "DRIVER")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub external: ExternalFlags,
}

impl Drivers {
    /// The drivers that were named or, if none was, the `defaults`.
    pub fn entrants(&self, defaults: &[&str]) -> anyhow::Result<Vec<Arc<dyn Entrant>>> {
        let named: Vec<_> = self.names.iter().map(String::as_str).collect();
        self.find_all(if named.is_empty() { defaults } else { &named })
    }

    /// An entrant for each name. Repeats of a name share one, and so can share its plans.
    pub fn find_all(&self, names: &[&str]) -> anyhow::Result<Vec<Arc<dyn Entrant>>> {
        let mut entrants: Vec<Arc<dyn Entrant>> = Vec::new();
        for (entry, name) in names.iter().enumerate() {
            entrants.push(match names[..entry].iter().position(|earlier| earlier == name) {
                Some(earlier) => Arc::clone(&entrants[earlier]),
                None => self.external.find(name)?,
            });
        }
        Ok(entrants)
    }
}

/// How C++ robots and `exec:` drivers are run.
#[derive(clap::Args, Default)]
pub struct ExternalFlags {
    /// Seconds that a driver has to start [default: 8]
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = HEADING)]
    start_timeout: Option<Duration>,
    /// Seconds that it has for a session's first tick, on which it may plan [default: 55]
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = HEADING)]
    plan_timeout: Option<Duration>,
    /// Seconds that it has for each later tick [default: 8]
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = HEADING)]
    tick_timeout: Option<Duration>,
    /// Where to write what drivers print [default: a folder in the cache]
    #[arg(long, value_name = "DIR", help_heading = HEADING)]
    pub driver_logs: Option<PathBuf>,
}

const HEADING: &str = "External drivers";

impl ExternalFlags {
    pub fn find(&self, name: &str) -> anyhow::Result<Arc<dyn Entrant>> {
        static PREPARED: Once = Once::new();
        PREPARED.call_once(external::prepare_process);
        let usual = TimeLimits::DEFAULT;
        let options = Options {
            limits: TimeLimits {
                start: self.start_timeout.unwrap_or(usual.start),
                first_tick: self.plan_timeout.unwrap_or(usual.first_tick),
                tick: self.tick_timeout.unwrap_or(usual.tick),
            },
            logs: self.driver_logs.clone(),
            notify: |message| output::note(message),
            stop: interrupt::token(),
            ..Options::default()
        };
        driver::find_with(name, &options).map_err(|error| match error {
            DriverError::Unknown { nearest: None, .. } => {
                anyhow::anyhow!("{error}; `chicane driver list` shows the drivers")
            }
            error => error.into(),
        })
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above 0")
}
