//! Why a season cannot go on.

use std::fmt;
use std::path::PathBuf;

use super::MAX_RACES;
use crate::driver::Abort;
use crate::files::FileError;
use crate::meeting::league::MAX_ENTRIES;
use crate::meeting::records::RecordsError;
use crate::meeting::{StartRefusal, Unraceable};
use crate::session::SessionError;
use crate::stop::Stopped;

/// Why a season cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum SeasonError {
    /// One of its files cannot be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// Its lap records cannot be used.
    #[error(transparent)]
    Records(#[from] RecordsError),
    /// A track cannot hold its races.
    #[error(transparent)]
    Unraceable(#[from] Unraceable),
    /// It has no races, or too many.
    #[error("a season takes 1 to {MAX_RACES} races, not {0}")]
    Races(usize),
    /// A league has fewer than two entries that can race, or too many.
    #[error("a league takes 2 to {MAX_ENTRIES} entries that can race, not {0}")]
    Entries(usize),
    /// The folder was started with other settings.
    #[error(
        "{} holds a different {what}; use another folder, or the settings that it was started with:\n  {}",
        folder.display(),
        differences.join("\n  ")
    )]
    Different {
        /// The folder.
        folder: PathBuf,
        /// "season" or "league".
        what: &'static str,
        /// A line for each setting.
        differences: Vec<String>,
    },
    /// A file does not hold what it should.
    #[error("{}: {cause}", path.display())]
    Bad {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A driver cannot start.
    #[error(transparent)]
    Start(StartRefusal),
    /// A stored race is not what today's drivers would drive.
    #[error("{0}")]
    Changed(Change),
    /// This driver's code was edited again and again during the run.
    #[error("the code of driver {0} keeps changing")]
    Edited(String),
    /// A stop was asked for.
    #[error("the season was stopped")]
    Stopped,
    /// The machine or an observer failed during a session.
    #[error(transparent)]
    Session(SessionError),
}

/// A stored race that came out differently when it was driven again.
#[derive(Debug)]
pub struct Change {
    /// The drivers that may be the cause. With none, it is the simulator.
    pub drivers: Vec<String>,
    /// Whether the race differs every time, so that only files and builds can be compared.
    pub is_random: bool,
    /// The track's name.
    pub track: String,
    /// The race's number in its meeting, from 0.
    pub race: usize,
    /// The race's file, if it has one.
    pub file: Option<PathBuf>,
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.drivers[..] {
            [] => write!(formatter, "a rule of the simulator has changed")?,
            drivers => write!(formatter, "driver {} has changed", drivers.join(" or "))?,
        }
        if self.is_random {
            write!(
                formatter,
                " in its files or build, and a random driver hides whether that matters"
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

impl From<SessionError> for SeasonError {
    fn from(error: SessionError) -> Self {
        match error {
            SessionError::Abort(Abort::Stopped) => Self::Stopped,
            error => Self::Session(error),
        }
    }
}

impl From<Stopped> for SeasonError {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

impl From<StartRefusal> for SeasonError {
    fn from(refusal: StartRefusal) -> Self {
        match refusal {
            StartRefusal::Abort(abort) => SessionError::Abort(abort).into(),
            refusal => Self::Start(refusal),
        }
    }
}
