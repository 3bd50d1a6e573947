//! A standing competition, for more entries than fit a grid.
//!
//! A [`LeagueRequest`] does all that the command does. Beneath it, a [`League`] holds the rules, and
//! an [`Admission`] says who takes part today. A [`LeagueFolder`] runs rounds of heats until each
//! entry has had its races. The [`Draw`] chooses each round by the [`Ratings`] so far.
//!
//! ```
//! use chicane::entry::EntrySource;
//! use chicane::meeting::league::LeagueRequest;
//! use chicane::meeting::series::{Calendar, SeriesOptions};
//!
//! let track = chicane::track::Catalogue::default().load("bullring")?;
//! let calendar = Some(Calendar(vec![Some(track.into())]));
//! let out = tempfile::tempdir()?;
//! let request = LeagueRequest {
//!     folder: out.path().into(),
//!     sources: ["novice", "k1999"].map(|driver| EntrySource::Typed(driver.into())).into(),
//!     races: Some(1),
//!     options: SeriesOptions { seed: Some(7), calendar, ..Default::default() },
//!     ..Default::default()
//! };
//! let results = request.run()?.results;
//! assert_eq!(results.names[results.ranking()[0]], "k1999");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod admission;
mod draw;
mod folder;
mod members;
mod ratings;
mod request;
mod results;
mod review;
mod round;
mod run;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use admission::{Admission, Applicant, Rejection};
pub use draw::{Draw, Heat};
pub use folder::LeagueFolder;
pub use ratings::Ratings;
pub use request::{LeagueOutcome, LeagueRequest};
pub use results::{HeatResult, LeagueResults, Placing};
pub use round::Replays;

use super::series::SeriesError;
use super::{Grid, Programme, Regulations};
use crate::track::Track;

/// The most entries in a league. A fit takes time in proportion to their cube.
pub const MAX_ENTRIES: usize = 500;

/// A league's settings. All but the seed and the programme may change between runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct League {
    /// The heading of the site.
    pub title: String,
    /// Decides the draw and the grip.
    pub seed: u64,
    /// The length and conditions of a heat, and its practice.
    pub programme: Programme,
    /// Cars in a heat.
    pub field: usize,
    /// Races for each entry.
    pub races: usize,
    /// Where heats are held from now on.
    pub tracks: Vec<Track>,
}

impl League {
    /// Twenty races each, of ten laps, in heats of six.
    pub fn new(tracks: Vec<Track>, seed: u64) -> Self {
        let regulations =
            Regulations { grid: Grid::Entry, ..Regulations::new(super::Race::DEFAULT_LENGTH) };
        let (title, programme) = ("Chicane league".into(), Programme::new(regulations));
        Self { title, seed, programme, field: 6, races: 20, tracks }
    }

    /// Finds the first reason why heats cannot be held among so many entries.
    pub fn check(&self, entries: usize) -> Result<(), SeriesError> {
        if !(2..=MAX_ENTRIES).contains(&entries) || self.field < 2 {
            return Err(SeriesError::Entries(if self.field < 2 { self.field } else { entries }));
        } else if self.tracks.is_empty() {
            return Err(SeriesError::Races(0));
        }
        let (regulations, cars) = (&self.programme.regulations, self.field.min(entries));
        Ok(self
            .tracks
            .iter()
            .try_for_each(|track| regulations.check(&Arc::new(track.clone()), cars))?)
    }
}
