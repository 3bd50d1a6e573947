//! Where finished races are kept, so that a long season need not hold them in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::SeasonError;
use crate::files::FileError;
use crate::meeting::{Qualifying, RaceResult, Revision};

/// A race, with the qualifying that gave its grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    /// How the race ended.
    pub result: RaceResult,
    /// The meeting's qualifying, if it had one.
    pub qualifying: Option<Qualifying>,
    /// What drove it, if that is known.
    pub revision: Option<Revision>,
}

/// Races by their number in the season.
pub trait Store: Sync {
    /// A race, if it has finished.
    fn get(&self, race: usize) -> Result<Option<Finished>, SeasonError>;

    /// Keeps a race, in place of any that has its number.
    fn put(&self, race: usize, finished: Finished) -> Result<(), SeasonError>;

    /// The file that holds the race, if it has one to itself.
    fn path(&self, _race: usize) -> Option<PathBuf> {
        None
    }

    /// Where the race's replay belongs, if replays are kept.
    fn replay_path(&self, _race: usize) -> Option<PathBuf> {
        None
    }

    /// The race's replay, if this run or an earlier one has kept it.
    fn kept_replay(&self, race: usize) -> Option<PathBuf> {
        self.replay_path(race).filter(|path| path.exists())
    }
}

/// A store in a nameless file, which vanishes however the program ends.
pub struct Spool(Mutex<Contents>);

struct Contents {
    file: File,
    /// The offset and length of each race.
    places: Vec<Option<(u64, usize)>>,
}

impl Spool {
    /// An empty store.
    pub fn new() -> Result<Self, SeasonError> {
        let file = tempfile::tempfile().map_err(cannot_write)?;
        Ok(Self(Mutex::new(Contents { file, places: Vec::new() })))
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for Spool {
    fn get(&self, race: usize) -> Result<Option<Finished>, SeasonError> {
        let Contents { file, places } = &mut *self.contents();
        let read = |(offset, length)| {
            let mut json = vec![0; length];
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut json)?;
            Ok(serde_json::from_slice(&json)?)
        };
        let finished = places.get(race).copied().flatten().map(read).transpose();
        Ok(finished.map_err(|cause| FileError::reading(&std::env::temp_dir(), cause))?)
    }

    fn put(&self, race: usize, finished: Finished) -> Result<(), SeasonError> {
        let json = serde_json::to_vec(&finished).expect("a result is plain data");
        let Contents { file, places } = &mut *self.contents();
        let offset = file.seek(SeekFrom::End(0)).map_err(cannot_write)?;
        file.write_all(&json).map_err(cannot_write)?;
        places.resize(places.len().max(race + 1), None);
        places[race] = Some((offset, json.len()));
        Ok(())
    }
}

fn cannot_write(cause: io::Error) -> FileError {
    FileError::writing(&std::env::temp_dir(), cause)
}
