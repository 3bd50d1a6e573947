//! Why a search has no result.

use std::path::PathBuf;

use super::{MAX_PARAMS, RACES};
use crate::entry::DriverError;
use crate::files::FileError;
use crate::meeting::compare::CompareError;
use crate::meeting::{StartRefusal, Unraceable};
use crate::outputs::ClaimError;
use crate::session::SessionError;
use crate::stop::Stopped;

/// A search that makes no sense, found before any race.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TuneSetupError {
    #[error("a search takes a track, 1 to {MAX_PARAMS} parameters, and {} to {} races", RACES.start(), RACES.end())]
    Size,
    #[error("among other cars a search runs its races in pairs, and takes at least {0}")]
    TooFewRaces(usize),
    /// The check is too short to confirm even a candidate that wins every pair.
    #[error("a check of {pairs} pairs cannot confirm any gain; it takes at least {needed}")]
    ShortCheck { pairs: u64, needed: u64 },
    #[error("{} would not be a DRIVER: an entry's name ends in .toml", .0.display())]
    NotAnEntry(PathBuf),
    #[error("{0} is given more than one range")]
    Repeated(String),
    #[error("{driver} has no parameter called '{name}'; {hint}")]
    Unknown {
        driver: String,
        name: String,
        /// The parameters that the driver has instead.
        hint: String,
    },
    /// The driver does not take the ends of the ranges.
    #[error(transparent)]
    Refused(DriverError),
    #[error(transparent)]
    Unraceable(#[from] Unraceable),
}

/// Why a search has no result.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TuneError {
    #[error(transparent)]
    Setup(#[from] TuneSetupError),
    #[error(transparent)]
    Driver(#[from] DriverError),
    #[error(transparent)]
    Start(#[from] StartRefusal),
    /// The machine failed, or a stop came during a race.
    #[error(transparent)]
    Session(#[from] SessionError),
    /// A stop came between races.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// The closing comparison failed.
    #[error(transparent)]
    Check(#[from] CompareError),
    /// The scores would mix two versions of this driver.
    #[error("driver {0} was edited during the search, and drives differently")]
    Edited(String),
    /// Nothing can be checked. This is why the best candidate retired.
    #[error("the search found no values with which the driver completes a lap: {0}")]
    NoLap(String),
    /// The checkpoint cannot be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} is damaged, or is no checkpoint of a search by this version of Chicane", .0.display())]
    NotACheckpoint(PathBuf),
    /// The checkpoint belongs to another search. Each line names a setting that differs.
    #[error("an unfinished search had other settings ({})", .0.join("; "))]
    Changed(Vec<String>),
    /// A race of the checkpoint now goes another way. One of these drivers is the cause.
    #[error("{} no longer drives the races of an unfinished search as it did", .0.join(" or "))]
    Stale(Vec<String>),
    #[error(transparent)]
    Claim(#[from] ClaimError),
}

impl TuneError {
    /// Whether the checkpoint is in the way, so that the search could only start afresh.
    pub fn rejects_checkpoint(&self) -> bool {
        matches!(self, Self::NotACheckpoint(_) | Self::Changed(_) | Self::Stale(_))
    }
}
