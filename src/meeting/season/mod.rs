//! A championship: one meeting at each of several tracks.
//!
//! A [`SeasonRequest`] does all that the command does. Beneath it, a [`Season`] says what is to be
//! run, and runs the races that a [`Store`](super::series::Store) still lacks. The store is a
//! [`SeasonFolder`] that can be resumed, or a throwaway [`Spool`](super::series::Spool).
//! [`SeasonResults`] reads the races back one at a time, to score them. A season's races are
//! numbered from 0, meeting by meeting.
//!
//! ```
//! use chicane::meeting::season::{Season, SeasonResults};
//! use chicane::meeting::series::Spool;
//! use chicane::meeting::{Length, Programme, Regulations};
//!
//! let season = Season {
//!     programme: Programme { races: 2, ..Programme::new(Regulations::new(Length::Laps(1))) },
//!     tracks: vec![chicane::track::Catalogue::default().load("kidney")?.into()],
//!     entrants: vec![chicane::entry::find("novice")?],
//!     seed: 7,
//!     title: None,
//! };
//! let store = Spool::new()?;
//! season.run(&store, Default::default())?;
//! let totals = SeasonResults { season: &season, store: &store, records: None }.totals()?;
//! assert_eq!(totals.standings[0].wins, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod folder;
mod manifest;
mod name_only;
mod remembered;
mod request;
mod results;
mod run;
mod standings;

use std::sync::Arc;

pub use folder::SeasonFolder;
pub use manifest::Manifest;
pub use remembered::DriverArguments;
pub use request::{DriverSource, SeasonOutcome, SeasonRequest};
pub use results::{ScoredRace, SeasonResults, Totals};
pub use standings::Standing;

use super::series::SeriesError;
use super::series::runner::Fixture;
use super::start::check_starts;
use super::{Programme, seed};
use crate::driver::Entrant;
use crate::track::Track;

/// The most races in a season. Each takes a file, and a few bytes of memory.
pub const MAX_RACES: usize = 1_000_000;

/// Everything that decides a season's results, and its title.
pub struct Season {
    /// What happens at each track.
    pub programme: Programme,
    /// One for each meeting.
    pub tracks: Vec<Arc<Track>>,
    /// One for each car.
    pub entrants: Vec<Arc<dyn Entrant>>,
    /// Each session's seed is derived from this one.
    pub seed: u64,
    /// The heading of the site.
    pub title: Option<String>,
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
    pub fn check(&self) -> Result<(), SeriesError> {
        if !(1..=MAX_RACES).contains(&self.races()) {
            return Err(SeriesError::Races(self.races()));
        }
        let check = |meeting| self.fixture(meeting).meeting(&self.entrants).map(drop);
        Ok((0..self.tracks.len()).try_for_each(check)?)
    }

    /// Finds the drivers that cannot start.
    fn check_starts(&self) -> Result<(), SeriesError> {
        let first = self.fixture(0).meeting(&self.entrants)?;
        Ok(check_starts(&self.entrants, &first.setup(self.seed))?)
    }

    /// A meeting for the runner, as yet with no races to drive.
    fn fixture(&self, meeting: usize) -> Fixture<'_> {
        let (track, entrants) = (&self.tracks[meeting], (0..self.entrants.len()).collect());
        let (seed, first) =
            (seed::derive(self.seed, meeting as u64), meeting * self.programme.races);
        Fixture {
            races: Vec::new(),
            ..Fixture::single(&self.programme, track, entrants, seed, first)
        }
    }
}
