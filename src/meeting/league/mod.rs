//! A standing competition, for more entries than fit a grid.
//!
//! A [`League`] holds the rules, and a [`Lineup`] who takes part today. A [`Folder`] runs rounds of
//! heats until each entry has had its races. The [`Draw`] chooses each round by the [`Ratings`] so
//! far, and a [`season`](super::season)'s run, files and shards do the rest. [`Results`] reads it back.
//!
//! ```
//! use chicane::entry::{Source, load_all};
//! use chicane::meeting::league::{Folder, League, Lineup, Replays};
//!
//! let track = chicane::track::Catalogue::default().load("bullring")?;
//! let league = League { races: 1, ..League::new(vec![track], 7) };
//! let sources = ["novice", "k1999"].map(|driver| Source::Typed(driver.into()));
//! let lineup = Lineup::admit(load_all(&sources, &Default::default()), &league)?;
//! let out = tempfile::tempdir()?;
//! let mut folder = Folder::open(out.path(), league, Default::default())?;
//! let results = folder.run(&lineup, Replays::None, &|_| {})?;
//! assert_eq!(results.names[results.ranking()[0]], "k1999");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod draw;
mod folder;
mod lineup;
mod public;
mod ratings;
mod results;
mod round;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use draw::{Draw, Heat};
pub use folder::{Folder, Replays};
pub use lineup::{Lineup, Rejection};
pub use ratings::Ratings;
pub use results::{Car, Race, Results};

use super::season::SeasonError;
use super::{Grid, Programme, Regulations};
use crate::track::Track;

/// The most entries in a league. A fit takes time in proportion to their cube.
pub const MAX_ENTRIES: usize = 500;

/// A league's settings. All but the seed and the programme may change between runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct League {
    /// The heading of its site.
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
    pub fn check(&self, entries: usize) -> Result<(), SeasonError> {
        if !(2..=MAX_ENTRIES).contains(&entries) || self.field < 2 {
            return Err(SeasonError::Entries(if self.field < 2 { self.field } else { entries }));
        } else if self.tracks.is_empty() {
            return Err(SeasonError::Races(0));
        }
        let check = |track| self.programme.regulations.check(track, self.field.min(entries));
        Ok(self.shared_tracks().iter().try_for_each(check)?)
    }

    fn shared_tracks(&self) -> Vec<Arc<Track>> {
        self.tracks.iter().cloned().map(Arc::new).collect()
    }
}
