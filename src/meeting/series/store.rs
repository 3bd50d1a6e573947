//! Where finished races are kept, so that a long season need not hold them in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::SeriesError;
use super::runner::lock;
use crate::digest;
use crate::files::FileError;
use crate::meeting::{Qualifying, RaceResult};

/// The rules and the drivers of a race. Two revisions that differ may still drive it alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// The version of the rules, or 0 for a race that was stored before the rules had one.
    pub rules: u32,
    /// The digest of each entry's [`DriverId`](crate::entry::DriverId).
    pub drivers: Vec<String>,
}

/// A race, with the qualifying that gave its grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinishedRace {
    /// How the race ended.
    pub result: RaceResult,
    /// The meeting's qualifying, if it had one.
    pub qualifying: Option<Qualifying>,
    /// The rules and the drivers that the race was first driven under, if they are known.
    pub revision: Option<Revision>,
}

impl FinishedRace {
    /// Equal for races that were driven alike, as every control leaves its mark on times and fuel.
    pub(in crate::meeting) fn driving_digest(&self) -> String {
        let cars = self.result.cars.iter().map(|car| {
            (car.entry, car.start, car.status, &car.lap_times_s, car.fuel_lb, car.damage)
        });
        let speeds =
            self.qualifying.iter().flat_map(|ranking| &ranking.0).map(|car| (car.entry, car.mph));
        digest::of_json(&(self.result.ticks, Vec::from_iter(cars), Vec::from_iter(speeds)))
    }
}

/// Finished races, by number.
pub trait Store: Sync {
    /// A race, if it has finished.
    fn get(&self, race: usize) -> Result<Option<FinishedRace>, SeriesError>;

    /// Keeps a race that has not finished before.
    fn put(&self, race: usize, finished: FinishedRace) -> Result<(), SeriesError>;

    /// The latest revision that is known to drive the `stored` race.
    fn revision(
        &self,
        _race: usize,
        stored: &FinishedRace,
    ) -> Result<Option<Revision>, SeriesError> {
        Ok(stored.revision.clone())
    }

    /// Notes that a revision drives a stored race, or that none is known to.
    fn set_revision(&self, race: usize, revision: Option<Revision>) -> Result<(), SeriesError> {
        self.get(race)?.map_or(Ok(()), |stored| self.put(race, FinishedRace { revision, ..stored }))
    }

    /// The file that holds the race, if the race has one to itself.
    fn path(&self, _race: usize) -> Option<PathBuf> {
        None
    }

    /// Where the race's replay belongs, if the store has a place for replays.
    fn replay_path(&self, _race: usize) -> Option<PathBuf> {
        None
    }

    /// Whether the race is to have a replay.
    fn wants_replay(&self, _race: usize) -> bool {
        false
    }

    /// The race's replay, if this run or an earlier one has kept it.
    fn kept_replay(&self, race: usize) -> Option<PathBuf> {
        self.replay_path(race).filter(|path| path.exists())
    }
}

/// A store in a nameless file, which vanishes however the program ends.
pub struct Spool(Mutex<SpoolFile>);

struct SpoolFile {
    file: File,
    /// The offset and length of each race.
    places: Vec<Option<(u64, usize)>>,
}

impl Spool {
    /// An empty store.
    pub fn new() -> Result<Self, SeriesError> {
        let file = tempfile::tempfile().map_err(cannot_write)?;
        Ok(Self(Mutex::new(SpoolFile { file, places: Vec::new() })))
    }
}

impl Store for Spool {
    fn get(&self, race: usize) -> Result<Option<FinishedRace>, SeriesError> {
        let SpoolFile { file, places } = &mut *lock(&self.0);
        let read = |(offset, length)| {
            let mut json = vec![0; length];
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut json)?;
            Ok(serde_json::from_slice(&json)?)
        };
        let finished = places.get(race).copied().flatten().map(read).transpose();
        Ok(finished.map_err(|cause| FileError::reading(&std::env::temp_dir(), cause))?)
    }

    fn put(&self, race: usize, finished: FinishedRace) -> Result<(), SeriesError> {
        let json = serde_json::to_vec(&finished).expect("a result is plain data");
        let SpoolFile { file, places } = &mut *lock(&self.0);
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
