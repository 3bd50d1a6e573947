//! Why a season or a league cannot go on.

use std::fmt;
use std::path::PathBuf;

use crate::driver::Abort;
use crate::entry::Rejected;
use crate::files::FileError;
use crate::meeting::league::MAX_ENTRIES;
use crate::meeting::records::RecordsError;
use crate::meeting::season::{DriverArguments, MAX_RACES};
use crate::meeting::{StartRefusal, Unraceable};
use crate::outputs::ClaimError;
use crate::session::SessionError;
use crate::stop::Stopped;

/// Why a season or a league cannot go on.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum SeriesError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Records(#[from] RecordsError),
    #[error(transparent)]
    Unraceable(#[from] Unraceable),
    #[error("a season takes 1 to {MAX_RACES} races, not {0}")]
    Races(usize),
    /// A league was given fewer than two entries, or too many.
    #[error("a league takes 2 to {MAX_ENTRIES} entries that can race, not {0}")]
    Entries(usize),
    /// Fewer than two of a league's entries can race.
    #[error("a league takes 2 to {MAX_ENTRIES} entries that can race, not {0}")]
    TooFewAdmitted(usize),
    #[error(transparent)]
    Claim(#[from] ClaimError),
    /// Something private lies in the folder of a season or a league.
    #[error("{} would be published with {}; keep it outside", path.display(), site.display())]
    Published { path: PathBuf, site: PathBuf },
    #[error("{} would be an entry in {}; keep it outside", site.display(), entries.display())]
    AmongEntries { site: PathBuf, entries: PathBuf },
    /// A driver cannot be loaded, through a slip of the organiser's or a fault of the machine.
    #[error(transparent)]
    Driver(Box<Rejected>),
    /// A season has races to run or to check, and its folder holds only its drivers' names.
    #[error("cannot go on in {} without its drivers", folder.display())]
    NeedsDrivers {
        folder: PathBuf,
        /// How this user last entered the drivers, if that is known.
        arguments: Option<DriverArguments>,
    },
    #[error(
        "{} holds a different {what}; use another folder, or the settings that it was started with:\n  {}",
        folder.display(),
        differences.join("\n  ")
    )]
    Different {
        folder: PathBuf,
        /// "season" or "league".
        what: &'static str,
        /// A line for each setting.
        differences: Vec<String>,
    },
    #[error("{}: {cause}", path.display())]
    BadFile { path: PathBuf, cause: String },
    #[error(transparent)]
    Start(StartRefusal),
    /// A stored race is not what today's drivers would drive.
    #[error("{0}")]
    Changed(DriverChange),
    /// This driver's code changed during the run.
    #[error("driver {0} was edited during the run")]
    Edited(String),
    #[error("interrupted")]
    Stopped,
    /// The machine or an observer failed during a session.
    #[error(transparent)]
    Session(SessionError),
}

/// A stored race that came out differently when it was driven again.
#[derive(Debug)]
pub struct DriverChange {
    /// The drivers that may be the cause. With none, the rules are.
    pub drivers: Vec<String>,
    /// Whether the race differs every time, so that only ids can be compared.
    pub is_random: bool,
    /// The track's name.
    pub track: String,
    /// The race's number in its meeting, from 0.
    pub race: usize,
    /// The race's file, if it has one.
    pub file: Option<PathBuf>,
}

impl fmt::Display for DriverChange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.drivers[..] {
            [] => write!(formatter, "a rule of the simulator has changed")?,
            drivers => write!(formatter, "driver {} has changed", drivers.join(" or "))?,
        }
        if self.is_random {
            write!(
                formatter,
                " in its files or options, and a random driver hides whether that matters"
            )?;
        }
        write!(
            formatter,
            ": race {} at {} does not come out as it did",
            self.race + 1,
            self.track
        )?;
        self.file.iter().try_for_each(|file| write!(formatter, " in {}", file.display()))
    }
}

impl From<SessionError> for SeriesError {
    fn from(error: SessionError) -> Self {
        match error {
            SessionError::Abort(Abort::Stopped) => Self::Stopped,
            error => Self::Session(error),
        }
    }
}

impl From<Stopped> for SeriesError {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

impl From<StartRefusal> for SeriesError {
    fn from(refusal: StartRefusal) -> Self {
        match refusal {
            StartRefusal::Abort(abort) => SessionError::Abort(abort).into(),
            refusal => Self::Start(refusal),
        }
    }
}
