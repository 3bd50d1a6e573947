//! A championship: one meeting at each of several tracks.
//!
//! A [`Season`] says what is to be run. A [`Run`] runs the races that a [`Store`] still lacks, or
//! a [`Shard`] of them, in any order and in parallel; the store is a [`Folder`] that can be
//! resumed, or a throwaway [`Spool`]. [`Results`] then reads the races back in order, one at a
//! time, to score them. A season's races are numbered from 0, meeting by meeting.
//!
//! ```
//! use chicane::meeting::season::{Results, Run, Season, Spool};
//! use chicane::meeting::{Length, Programme, Regulations};
//!
//! let season = Season {
//!     programme: Programme { races: 2, ..Programme::new(Regulations::new(Length::Laps(1))) },
//!     tracks: vec![chicane::track::Catalogue::default().load("kidney")?.into()],
//!     entrants: vec![chicane::driver::find("novice")?],
//!     seed: 7,
//! };
//! let store = Spool::new()?;
//! Run::new(&season, &store).in_parallel()?;
//! let totals = Results { season: &season, store: &store, records: None }.totals()?;
//! assert_eq!(totals.standings[0].wins, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
mod folder;
pub mod list;
mod manifest;
mod results;
mod run;
mod shard;
mod standings;
mod store;

use std::path::PathBuf;
use std::sync::Arc;

pub use folder::Folder;
pub use results::{Results, ScoredRace, Totals};
pub use run::{Event, Occasion, Run};
pub use shard::Shard;
pub use standings::Standing;
pub use store::{Finished, Spool, Store};

use super::records::RecordsError;
use super::regulations::check_starts;
use super::{Meeting, Programme, StartRefusal, Unraceable, seed};
use crate::driver::{Abort, Entrant};
use crate::files::FileError;
use crate::session::SessionError;
use crate::stop::Stopped;
use crate::track::Track;

/// The most races in a season. Each takes a file, and a few bytes of memory.
pub const MAX_RACES: usize = 1_000_000;

/// Everything that decides a season's results.
pub struct Season {
    pub programme: Programme,
    /// One for each meeting.
    pub tracks: Vec<Arc<Track>>,
    pub entrants: Vec<Arc<dyn Entrant>>,
    pub seed: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum SeasonError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Records(#[from] RecordsError),
    #[error(transparent)]
    Unraceable(#[from] Unraceable),
    #[error("a season takes 1 to {MAX_RACES} races, not {0}")]
    Races(usize),
    #[error(
        "{} holds a different season; use another folder, or the settings that it was started with:\n  {}",
        folder.display(),
        differences.join("\n  ")
    )]
    Different { folder: PathBuf, differences: Vec<String> },
    #[error("{}: {cause}", path.display())]
    Bad { path: PathBuf, cause: String },
    #[error(transparent)]
    Start(StartRefusal),
    #[error(
        "{} has changed{}: race {race} at {track} does not come out as it did{}",
        match &drivers[..] {
            [] => "a rule of the simulator".into(),
            drivers => format!("driver {}", drivers.join(" or ")),
        },
        if *is_certain { "" } else { " in its files or build, and a random driver hides whether that matters" },
        file.as_ref().map(|file| format!(" in {}", file.display())).unwrap_or_default()
    )]
    Changed {
        drivers: Vec<String>,
        is_certain: bool,
        track: String,
        race: usize,
        file: Option<PathBuf>,
    },
    #[error("the code of driver {0} keeps changing")]
    Edited(String),
    #[error("the season was stopped")]
    Stopped,
    #[error(transparent)]
    Session(SessionError),
}

impl From<SessionError> for SeasonError {
    fn from(error: SessionError) -> Self {
        if let SessionError::Abort(Abort::Stopped) = error {
            Self::Stopped
        } else {
            Self::Session(error)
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
        if let StartRefusal::Abort(abort) = refusal {
            SessionError::Abort(abort).into()
        } else {
            Self::Start(refusal)
        }
    }
}

impl Season {
    /// The number of races in all meetings.
    pub fn races(&self) -> usize {
        self.tracks.len().saturating_mul(self.programme.races)
    }

    /// The meeting that a race belongs to, and its number there, both from 0.
    pub fn locate(&self, race: usize) -> (usize, usize) {
        (race / self.programme.races, race % self.programme.races)
    }

    /// The drivers' names, by entry.
    pub fn names(&self) -> Vec<String> {
        self.entrants.iter().map(|entrant| entrant.name().to_owned()).collect()
    }

    /// Every meeting, or the first reason why the season cannot be held.
    pub fn meetings(&self) -> Result<Vec<Meeting<'_>>, SeasonError> {
        if !(1..=MAX_RACES).contains(&self.races()) {
            return Err(SeasonError::Races(self.races()));
        }
        let meeting = |(track, index)| {
            Ok(Meeting::new(&self.programme, track, self.names(), seed::derive(self.seed, index))?)
        };
        self.tracks.iter().zip(0..).map(meeting).collect()
    }

    /// Finds the drivers that cannot start.
    fn check_drivers(&self) -> Result<(), SeasonError> {
        let first = &self.meetings()?[0];
        Ok(check_starts(&self.entrants, first.track(), &first.settings(self.seed))?)
    }

    /// Whether each meeting has one set of drivers, so that they can use what they learnt in
    /// practice and qualifying. Otherwise each race has its own, and depends on no other.
    fn keeps_drivers(&self) -> bool {
        self.programme.has_warm_up() && self.entrants.iter().any(|entrant| entrant.has_memory())
    }
}
