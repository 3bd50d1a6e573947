//! How external drivers are run.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value};

use crate::stop::StopToken;

/// How an external driver is run.
#[derive(Clone, Debug)]
pub struct Options {
    /// The driver's name in results and logs, in place of its own or its file's.
    pub name: Option<String>,
    /// What the driver is sent as `"params"`. A C++ robot gets the numbers, and 1 or 0 for true or false.
    pub params: Map<String, Value>,
    /// Where the driver was named.
    pub origin: Origin,
    /// Which drivers are confined.
    pub trust: Trust,
    /// Files and folders that a confined driver may read.
    pub grants: Vec<PathBuf>,
    /// How long the driver may take to answer.
    pub limits: TimeLimits,
    /// The processor time that the driver may use in one session.
    pub cpu_budget: Option<Duration>,
    /// Where the files that drivers write are kept for their next run.
    pub keep: Option<PathBuf>,
    /// The interpreter of a `FILE.py`, in place of `python3`. The default is `CHICANE_PYTHON`.
    pub python: Option<String>,
    /// Where compiled robots are kept.
    pub cache: PathBuf,
    /// Where logs go, in place of a folder in the cache that keeps only recent ones.
    pub logs: Option<PathBuf>,
    /// Tells the user that a robot is being compiled, a log has begun, files were dropped, or
    /// Python has raised an exception.
    pub notify: fn(&str),
    /// What the user calls the options that messages and logs name.
    pub option_names: OptionNames,
    /// Ends the wait for a driver, and aborts its session.
    pub stop: StopToken,
}

impl Default for Options {
    fn default() -> Self {
        let chosen = env::var_os("CHICANE_CACHE").filter(|folder| !folder.is_empty());
        let usual = || dirs::cache_dir().unwrap_or_default().join("chicane");
        Self {
            name: None,
            params: Map::new(),
            origin: Origin::default(),
            trust: Trust::default(),
            grants: Vec::new(),
            limits: TimeLimits::DEFAULT,
            cpu_budget: None,
            keep: None,
            python: env::var("CHICANE_PYTHON").ok().filter(|program| !program.is_empty()),
            cache: chosen.map_or_else(usual, PathBuf::from),
            logs: None,
            notify: |_| {},
            option_names: OptionNames {
                grant: "`Options::grants`",
                trust: "`Trust::Everything`",
                keep: "`Options::keep`",
            },
            stop: StopToken::default(),
        }
    }
}

/// How the user sets some of the [`Options`]: by flags, say, or by keyword arguments.
#[derive(Clone, Copy, Debug)]
pub struct OptionNames {
    /// Adds to [`Options::grants`].
    pub grant: &'static str,
    /// Sets [`Trust::Everything`].
    pub trust: &'static str,
    /// Sets [`Options::keep`].
    pub keep: &'static str,
}

/// Where a driver was named, which decides its bundle. Relative paths start from the folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    /// The user typed the driver.
    #[default]
    CommandLine,
    /// An entry file of the user's in this folder names the driver.
    EntryFile(PathBuf),
    /// The driver, or its entry file, lies loose in this folder among other people's.
    SharedFolder(PathBuf),
    /// This folder is the driver's entry.
    OwnFolder(PathBuf),
}

impl Origin {
    /// Whether the user named the driver's file, by typing it or in an entry file.
    pub fn is_users(&self) -> bool {
        matches!(self, Self::CommandLine | Self::EntryFile(_))
    }

    /// Where relative paths start.
    pub fn folder(&self) -> &Path {
        match self {
            Self::CommandLine => Path::new(""),
            Self::EntryFile(folder) | Self::SharedFolder(folder) | Self::OwnFolder(folder) => {
                folder
            }
        }
    }
}

/// Which drivers run with the user's rights. `docs/compete/confinement.md` says what the others can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    /// No driver.
    Nothing,
    /// Only an `exec:` command whose origin is the command line.
    #[default]
    TypedCommands,
    /// Every driver.
    Everything,
}

/// How long a driver may take to answer. The limits catch hangs, and are not a thinking budget.
#[derive(Clone, Copy, Debug)]
pub struct TimeLimits {
    /// From the start of the process, or of a later session, until the driver is ready.
    pub start: Duration,
    /// For a session's first tick, on which drivers plan.
    pub first_tick: Duration,
    /// For each later tick.
    pub tick: Duration,
}

impl TimeLimits {
    /// Far more than a working driver needs, so that a busy machine changes no result.
    pub const DEFAULT: Self = Self {
        start: Duration::from_secs(8),
        first_tick: Duration::from_secs(55),
        tick: Duration::from_secs(8),
    };
}
