//! Lap records.
//!
//! [`Records`] holds the fastest race lap for each track and surface, and lives in a JSON file.
//! A track is known by its content, so a renamed copy shares its [`Record`] and an edited one
//! does not. [`dat`] reads the record files of RARS.

pub mod dat;
mod file;

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use file::RecordsFile;

use super::RaceResult;
use crate::digest;
use crate::files::{self, FileError};
use crate::outputs::ClaimError;
use crate::sim::Surface;
use crate::track::Track;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 64 << 20;

/// A file of records that cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum RecordsError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} is not a file of lap records: {cause}", path.display())]
    Bad { path: PathBuf, cause: String },
    /// The file is one of RARS's, which [`dat`] reads.
    #[error("{} is not a file of lap records: it is in RARS's format", .0.display())]
    RarsFormat(PathBuf),
    /// The file is of another kind, as this error shows, and only force replaces it.
    #[error(transparent)]
    Foreign(Box<Self>),
    /// The path leads to a pipe or a device.
    #[error("records are read back, so {} cannot hold them", .0.display())]
    Stream(PathBuf),
    #[error("the name {} does not tell its surface", .0.display())]
    NoSurface(PathBuf),
    #[error(transparent)]
    Claim(#[from] ClaimError),
}

/// The fastest lap on one track and surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The track's name.
    pub track: String,
    /// A digest of the layout. An imported record that lacks it goes by the track's name.
    pub content: Option<String>,
    /// The road.
    pub surface: Surface,
    /// The lap's average speed.
    pub mph: f64,
    /// Who drove the lap.
    pub driver: String,
}

/// A record that has just been set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NewRecord {
    /// The lap.
    #[serde(flatten)]
    pub record: Record,
    /// The record that the lap beat, if there was one.
    pub previous: Option<Record>,
}

/// A record for each track and surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Records {
    version: u32,
    records: Vec<Record>,
}

impl Default for Records {
    fn default() -> Self {
        Self { version: VERSION, records: Vec::new() }
    }
}

impl Record {
    /// What tells this track from any other.
    pub fn content_of(track: &Track) -> String {
        digest::of_json(track.layout())
    }

    /// The fastest lap of a race on the track with this `content`.
    pub fn best_of(race: &RaceResult, content: &str, surface: Surface) -> Option<Self> {
        let laps = race.cars.iter().filter_map(|car| Some((car.best_mph?, &car.driver)));
        let (mph, driver) = laps.rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let (track, content) = (race.track.clone(), Some(content.to_owned()));
        Some(Self { track, content, surface, mph, driver: driver.clone() })
    }

    fn is_challenged_by(&self, lap: &Self) -> bool {
        self.surface == lap.surface
            && match self.content {
                Some(_) => self.content == lap.content,
                None => self.track.eq_ignore_ascii_case(&lap.track),
            }
    }
}

impl Records {
    /// Reads a file of records. A file that is missing or empty holds none yet.
    pub fn read(path: &Path) -> Result<Self, RecordsError> {
        let text = files::if_exists(files::read_text(path, MAX_FILE_BYTES))?.unwrap_or_default();
        let bad = |cause: String| RecordsError::Bad { path: path.to_owned(), cause };
        match serde_json::from_str(&text) {
            Ok(records @ Self { version: VERSION, .. }) => Ok(records),
            Ok(Self { version, .. }) => Err(bad(format!("it has format {version}, not {VERSION}"))),
            Err(_) if text.trim().is_empty() => Ok(Self::default()),
            Err(_) if dat::parse(text.as_bytes(), Surface::default()).is_ok() => {
                Err(RecordsError::RarsFormat(path.to_owned()))
            }
            Err(error) => Err(bad(error.to_string())),
        }
    }

    /// Replaces a file with these records.
    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        let json = serde_json::to_string_pretty(self).expect("records are plain data") + "\n";
        files::write_atomically(path, json.as_bytes())
    }

    /// Submits `laps` to the file as it is now, which another run may have changed since it was
    /// last read, and gives the laps that set a record.
    pub fn update(
        path: &Path,
        laps: impl IntoIterator<Item = Record>,
    ) -> Result<Vec<NewRecord>, RecordsError> {
        // The file itself is about to be replaced, so runs take turns by locking its folder.
        // Windows locks no folders, and there all of a user's runs share one lock.
        let folder = match cfg!(windows) {
            true => (File::options().read(true).append(true).create(true))
                .open(std::env::temp_dir().join("chicane-records.lock")),
            false => File::open(path.with_file_name(".")),
        };
        let _turn = folder.and_then(|folder| folder.lock().map(|()| folder));
        let mut records = Self::read(path)?;
        let set = laps.into_iter().filter_map(|lap| records.submit(lap)).collect();
        records.write(path)?;
        Ok(set)
    }

    /// Keeps a lap if it is a record.
    pub fn submit(&mut self, lap: Record) -> Option<NewRecord> {
        // A record imported again with its track at hand replaces the one that went by name.
        let rank = |record: &Record| (record.mph, record.content.is_some());
        let previous = self.standing(&lap).cloned();
        if previous.as_ref().is_some_and(|previous| rank(previous) >= rank(&lap)) {
            return None;
        }
        self.records.retain(|record| !record.is_challenged_by(&lap));
        self.records.push(lap.clone());
        (self.records).sort_by(|a, b| {
            (&a.track, a.surface, &a.content).cmp(&(&b.track, b.surface, &b.content))
        });
        Some(NewRecord { record: lap, previous })
    }

    /// The speed of the record on a track, if it has one.
    pub fn mph_on(&self, track: &Track, surface: Surface) -> Option<f64> {
        let (content, track) = (Some(Record::content_of(track)), track.name().to_owned());
        let lap = Record { track, content, surface, mph: 0.0, driver: String::new() };
        self.standing(&lap).map(|record| record.mph)
    }

    fn standing(&self, lap: &Record) -> Option<&Record> {
        let rivals = self.records.iter().filter(|record| record.is_challenged_by(lap));
        rivals.max_by(|a, b| a.mph.total_cmp(&b.mph))
    }

    /// The records, by track and then by surface.
    pub fn all(&self) -> &[Record] {
        &self.records
    }
}
