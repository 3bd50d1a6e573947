//! A championship: one meeting at each of several tracks.
//!
//! A [`Season`] says what is to be run. A [`Run`] runs the races that a [`Store`] still lacks, or
//! a [`Shard`] of them, in any order and in parallel; the store is a [`Folder`] that can be
//! resumed, or a throwaway [`Spool`]. [`Results`] then reads the races back in order, one at a
//! time, to score them. A season's races are numbered from 0, meeting by meeting. With a
//! [`Schedule`] of heats, the same run and shards serve meetings with changing entries.
//!
//! ```
//! use chicane::meeting::season::{Results, Run, Season, Spool};
//! use chicane::meeting::{Length, Programme, Regulations};
//!
//! let season = Season {
//!     programme: Programme { races: 2, ..Programme::new(Regulations::new(Length::Laps(1))) },
//!     tracks: vec![chicane::track::Catalogue::default().load("kidney")?.into()],
//!     entrants: vec![chicane::entry::find("novice")?],
//!     seed: 7,
//! };
//! let store = Spool::new()?;
//! Run::new(&season, &store).in_parallel()?;
//! let totals = Results { season: &season, store: &store, records: None }.totals()?;
//! assert_eq!(totals.standings[0].wins, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod absent;
pub(super) mod archive;
mod audit;
mod error;
mod folder;
pub mod list;
mod manifest;
mod pass;
mod results;
mod run;
mod schedule;
mod shard;
mod standings;
mod store;

use std::sync::Arc;

pub use archive::Turn;
pub(super) use audit::is_alike;
pub use error::{Change, SeasonError};
pub use folder::Folder;
pub use manifest::Manifest;
pub(super) use manifest::changed_settings;
pub(super) use pass::Plans;
pub use results::{Results, ScoredRace, Totals};
pub use run::{Event, Run, SessionInfo};
pub use schedule::Schedule;
pub use shard::Shard;
pub use standings::Standing;
pub use store::{Finished, Spool, Store};

use super::Programme;
use crate::driver::Entrant;
use crate::track::Track;

/// The most races in a season. Each takes a file, and a few bytes of memory.
pub const MAX_RACES: usize = 1_000_000;

/// Everything that decides a season's results.
pub struct Season {
    /// What happens at each track.
    pub programme: Programme,
    /// One for each meeting.
    pub tracks: Vec<Arc<Track>>,
    /// One for each car.
    pub entrants: Vec<Arc<dyn Entrant>>,
    /// Each session's seed is derived from it.
    pub seed: u64,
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

    /// Finds the first reason why the season cannot be held.
    pub fn check(&self) -> Result<(), SeasonError> {
        Schedule::from(self).meetings().map(drop)
    }

    /// Whether each meeting has one set of drivers, so that they can use what they learnt in
    /// practice and qualifying. Otherwise each race has its own, and depends on no other.
    fn keeps_drivers(&self) -> bool {
        self.programme.has_warm_up() && self.entrants.iter().any(|entrant| entrant.has_memory())
    }
}
