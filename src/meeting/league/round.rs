//! A round of heats, as its file has it and as a store for a season's run.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Heat, League, Replays, public};
use crate::digest;
use crate::files::FileError;
use crate::meeting::season::archive::{self, Archive, Label, VERSION};
use crate::meeting::season::{Finished, SeasonError, Store, is_alike};
use crate::track::Track;

pub const ROUNDS: &str = "rounds";

/// One version of an entry, under the name that it first raced with.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EntryId {
    pub name: String,
    pub digest: String,
}

/// One layout of a track.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TrackId {
    pub name: String,
    digest: String,
}

impl TrackId {
    pub fn of(track: &Track) -> Self {
        Self { name: track.name().to_owned(), digest: digest::of_json(track) }
    }
}

/// It is written before its first heat is run, and never changes.
#[derive(Serialize, Deserialize)]
pub struct RoundFile {
    version: u32,
    pub entries: Vec<EntryId>,
    pub tracks: Vec<TrackId>,
    pub heats: Vec<StoredHeat>,
}

/// Its numbers count within its round's lists.
#[derive(Serialize, Deserialize)]
pub struct StoredHeat {
    pub track: usize,
    pub grid: Vec<usize>,
    /// Whether its replay is one of the few that are kept by default.
    is_featured: bool,
}

pub struct Round {
    /// From 0.
    pub number: usize,
    pub file: RoundFile,
    digest: String,
}

impl Round {
    /// Round `number`, if it has been drawn.
    pub fn read(
        archive: &Archive,
        league: &League,
        number: usize,
    ) -> Result<Option<Self>, SeasonError> {
        let path = path(archive, number);
        let Some(file) = archive::read::<RoundFile>(&path)? else { return Ok(None) };
        let is_sound = |heat: &StoredHeat| {
            heat.track < file.tracks.len() && archive::are_distinct(&heat.grid, file.entries.len())
        };
        if file.heats.is_empty() || !file.heats.iter().all(is_sound) {
            return Err(SeasonError::Bad { path, cause: "its heats are damaged".into() });
        }
        let digest = digest::of_json(&(league.seed, &league.programme, number, &file));
        Ok(Some(Self { number, file, digest }))
    }

    /// Keeps round `number`, unless another shard has. Each heat comes with whether it is featured.
    pub fn write(
        archive: &Archive,
        number: usize,
        (entries, tracks): (Vec<EntryId>, Vec<TrackId>),
        heats: impl Iterator<Item = (Heat, bool)>,
    ) -> Result<(), SeasonError> {
        let heats = heats.map(|(Heat { track, grid }, is_featured)| StoredHeat {
            track,
            grid,
            is_featured,
        });
        let file = RoundFile { version: VERSION, entries, tracks, heats: heats.collect() };
        Ok(archive::write_unless_there(&path(archive, number), &file)?)
    }

    /// Such as `0003-012-kidney`.
    pub fn stem(&self, heat: usize) -> String {
        let track = archive::file_word(&self.file.tracks[self.file.heats[heat].track].name);
        format!("{:04}-{:03}-{track}", self.number + 1, heat + 1)
    }

    fn label(&self, heat: usize) -> Label {
        Label { digest: self.digest.clone(), number: heat }
    }
}

fn path(archive: &Archive, number: usize) -> PathBuf {
    archive.path.join(ROUNDS).join(format!("{:04}.json", number + 1))
}

pub struct RoundStore<'a> {
    pub archive: &'a Archive,
    pub round: &'a Round,
    pub replays: Replays,
}

impl Store for RoundStore<'_> {
    fn get(&self, heat: usize) -> Result<Option<Finished>, SeasonError> {
        let Self { archive, round, .. } = self;
        let file = archive.get(
            &round.stem(heat),
            &[round.label(heat)],
            round.file.heats[heat].grid.len(),
        )?;
        Ok(file.map(|(_, finished)| finished))
    }

    fn put(&self, heat: usize, mut finished: Finished) -> Result<(), SeasonError> {
        // A heat that was run again for its replay keeps its result, and a replay must show that.
        if let Some(stored) = self.get(heat)? {
            return match self.replay_path(heat).filter(|_| !is_alike(&stored, &finished)) {
                Some(path) => {
                    Ok(fs::remove_file(&path).map_err(|cause| FileError::writing(&path, cause))?)
                }
                None => Ok(()),
            };
        }
        for reason in finished.result.cars.iter_mut().filter_map(|car| car.reason.as_mut()) {
            *reason = public::failure(reason);
        }
        // The round says which version of each entry drove.
        finished.revision = None;
        self.archive.put(&self.round.stem(heat), self.round.label(heat), finished)
    }

    fn path(&self, heat: usize) -> Option<PathBuf> {
        Some(self.archive.race_path(&self.round.stem(heat)))
    }

    fn replay_path(&self, heat: usize) -> Option<PathBuf> {
        let is_kept = match self.replays {
            Replays::None => false,
            Replays::Featured => self.round.file.heats[heat].is_featured,
            Replays::All => true,
        };
        is_kept.then(|| self.archive.replay_path(&self.round.stem(heat)))
    }
}
