//! A season's folder: its settings, and a file for each finished race.
//!
//! Every file appears whole or not at all, and holds the same bytes whoever writes it. So a run
//! may be killed at any moment, and shards need not know of each other.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::manifest::{Manifest, VERSION};
use super::{Finished, Schedule, Season, SeasonError, Shard, Store};
use crate::digest;
use crate::files::{self, FileError};
use crate::meeting::Revision;
use crate::meeting::records::Records;
use crate::stop::StopToken;

const SETTINGS: &str = "settings.json";
const LOCK: &str = ".lock";
const RECORDS_BEFORE: &str = "records-before.json";
/// How the names of files that are still being written end.
const PARTIAL: &str = ".partial";
const RACES: &str = "races";
const REPLAYS: &str = "replays";
/// Above a race of the most cars and laps.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// A store on disk, from which a season can be resumed.
pub struct Folder<'a> {
    path: PathBuf,
    season: Schedule<'a>,
    /// Of the settings. Each race carries it, which gives away one copied from another season.
    digest: String,
    /// The digest and the revision of races in format 1, if the season was begun in that.
    format_1: Option<(String, Revision)>,
    keeps_replays: bool,
    lock: File,
}

#[derive(Serialize, Deserialize)]
struct RaceFile {
    version: u32,
    season: String,
    number: usize,
    #[serde(flatten)]
    finished: Finished,
}

impl<'a> Folder<'a> {
    /// The files that sum a season up: standings as JSON, CSV and text, results, and the report.
    pub const SUMMARIES: [&'static str; 5] =
        ["standings.json", "standings.csv", "standings.txt", "results.csv", "report.html"];

    /// The files and folders in which the season itself is kept.
    pub const PARTS: [&'static str; 5] = [SETTINGS, LOCK, RECORDS_BEFORE, RACES, REPLAYS];

    /// The seed of the season at `path`, if one has been started there.
    pub fn seed_at(path: &Path) -> Result<Option<u64>, SeasonError> {
        Ok(read(&path.join(SETTINGS))?.map(|manifest: Manifest| manifest.seed))
    }

    /// Starts the season at `path`, or goes on with it if it is the one that is there.
    pub fn open(
        path: &Path,
        season: impl Into<Schedule<'a>>,
        keeps_replays: bool,
    ) -> Result<Self, SeasonError> {
        let season = season.into();
        let (manifest, settings) = (Manifest::of(season), path.join(SETTINGS));
        if !settings.exists() {
            season.check_drivers()?;
            fs::create_dir_all(path).map_err(|cause| FileError::writing(path, cause))?;
            write_unless_there(&settings, &json(&manifest))
                .map_err(|cause| FileError::writing(&settings, cause))?;
        }
        let before: Option<Manifest> = read(&settings)?;
        let differences = before.as_ref().map(|before| manifest.differences(before));
        if let Some(differences) = differences.filter(|lines| !lines.is_empty()) {
            return Err(SeasonError::Different { folder: path.to_owned(), differences });
        }

        for part in [RACES].into_iter().chain(keeps_replays.then_some(REPLAYS)) {
            let part = path.join(part);
            let is_writable = fs::create_dir_all(&part).and_then(|()| tempfile::tempfile_in(&part));
            is_writable.map_err(|cause| FileError::writing(&part, cause))?;
        }
        let lock = path.join(LOCK);
        Ok(Self {
            path: path.to_owned(),
            season,
            digest: digest::of_json(&manifest),
            format_1: before
                .and_then(|before| Some((digest::of_json(&before), before.revision()?))),
            keeps_replays,
            lock: (File::options().read(true).append(true).create(true).open(&lock))
                .map_err(|cause| FileError::writing(&lock, cause))?,
        })
    }

    /// The lap records as they stood when this folder first saw them. The season's own laps are
    /// soon among the `current` ones, and a resumed run must still find that they were records.
    pub fn records_before(&self, current: Records) -> Result<Records, SeasonError> {
        let path = self.path.join(RECORDS_BEFORE);
        if path.exists() {
            return Ok(Records::read(&path)?);
        }
        current.write(&path)?;
        Ok(current)
    }

    /// Waits until no run that would do the same work has the folder. Shards have it together,
    /// and a whole run alone. Calls `on_wait` if it has to wait.
    pub fn take_turn(
        &self,
        shard: Shard,
        stop: &StopToken,
        on_wait: impl FnOnce(),
    ) -> Result<(), SeasonError> {
        let (is_alone, mut on_wait) = (shard == Shard::WHOLE, Some(on_wait));
        loop {
            match if is_alone { self.lock.try_lock() } else { self.lock.try_lock_shared() } {
                Err(TryLockError::WouldBlock) => on_wait.take().into_iter().for_each(|tell| tell()),
                Ok(()) if is_alone => break self.tidy(),
                // Not every file system has locks, and no result depends on this one.
                Ok(()) | Err(TryLockError::Error(_)) => break,
            }
            stop.check()?;
            thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    /// Removes the half-written files of killed runs.
    fn tidy(&self) {
        let own = [&Self::SUMMARIES[..], &[SETTINGS, RECORDS_BEFORE]].concat();
        for part in ["", RACES, REPLAYS] {
            for file in fs::read_dir(self.path.join(part)).into_iter().flatten().flatten() {
                let name = file.file_name().to_string_lossy().into_owned();
                let is_own = !part.is_empty() || own.iter().any(|own| name.starts_with(own));
                if is_own && name.ends_with(PARTIAL) {
                    // One that stays does no harm.
                    let _ = fs::remove_file(file.path());
                }
            }
        }
    }

    /// Such as `races/03-kidney-12.json`, with numbers as wide as it takes to sort in order.
    fn file(&self, part: &str, race: usize, extension: &str) -> PathBuf {
        let Season { tracks, programme, .. } = &*self.season;
        let (meeting, race) = self.season.locate(race);
        let padded =
            |index: usize, count: usize| format!("{:01$}", index + 1, count.to_string().len());
        let stem = tracks[meeting].name().chars().take_while(|&letter| letter != '.');
        let track: String = stem.filter(char::is_ascii_alphanumeric).take(24).collect();
        let (meeting, race) = (padded(meeting, tracks.len()), padded(race, programme.races));
        self.path.join(part).join(format!("{meeting}-{track}-{race}.{extension}"))
    }
}

impl Store for Folder<'_> {
    fn get(&self, race: usize) -> Result<Option<Finished>, SeasonError> {
        let path = self.file(RACES, race, "json");
        let bad = |cause: &str| SeasonError::Bad {
            path: path.clone(),
            cause: format!("{cause}; remove it, and that race will be run again"),
        };
        let mut file = read::<RaceFile>(&path);
        if let (Ok(Some(file)), Some((digest, revision))) = (&mut file, &self.format_1)
            && file.season == *digest
        {
            (file.season, file.finished.revision) = (self.digest.clone(), Some(revision.clone()));
        }
        match file {
            Err(SeasonError::Bad { cause, .. }) => Err(bad(&cause)),
            Ok(Some(file)) if file.season != self.digest => {
                Err(bad("it is from a season with other settings"))
            }
            Ok(Some(file))
                if file.number != race
                    || !fits(&file.finished, self.season.entrants_of(race).len()) =>
            {
                Err(bad("it is not the result of this race"))
            }
            other => Ok(other?.map(|file| file.finished)),
        }
    }

    fn put(&self, race: usize, finished: Finished) -> Result<(), SeasonError> {
        let file =
            RaceFile { version: VERSION, season: self.digest.clone(), number: race, finished };
        Ok(files::write_atomically(&self.file(RACES, race, "json"), &json(&file))?)
    }

    fn path(&self, race: usize) -> Option<PathBuf> {
        Some(self.file(RACES, race, "json"))
    }

    fn replay_path(&self, race: usize) -> Option<PathBuf> {
        self.keeps_replays.then(|| self.file(REPLAYS, race, "replay"))
    }
}

/// Whether the race's cars are among its `entries`, in order of place.
fn fits(Finished { result, qualifying, .. }: &Finished, entries: usize) -> bool {
    let is_sound = |cars: Vec<usize>| {
        let is_fresh =
            |(slot, entry): (usize, &usize)| *entry < entries && !cars[..slot].contains(entry);
        !cars.is_empty() && cars.iter().enumerate().all(is_fresh)
    };
    is_sound(result.cars.iter().map(|car| car.entry).collect())
        && result.cars.iter().zip(1..).all(|(car, place)| car.place == place)
        && qualifying.iter().all(|ranking| {
            is_sound(ranking.grid()) && is_sound(ranking.0.iter().map(|car| car.entry).collect())
        })
}

fn json(value: &impl Serialize) -> Vec<u8> {
    (serde_json::to_string_pretty(value).expect("it is plain data") + "\n").into_bytes()
}

/// A file in a known format, or `None` if there is no such file.
fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, SeasonError> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }

    let bytes = match files::read_limited(path, MAX_FILE_BYTES) {
        Err(error) if error.cause.kind() == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    let bad = |cause| SeasonError::Bad { path: path.to_owned(), cause };
    let damaged = |error| bad(format!("it is damaged, or is no season's file ({error})"));
    match serde_json::from_slice(&bytes).map_err(damaged)? {
        Header { version: 1..=VERSION } => {
            serde_json::from_slice(&bytes).map(Some).map_err(damaged)
        }
        Header { version } => {
            Err(bad(format!("it has format {version}; this Chicane reads up to {VERSION}")))
        }
    }
}

/// Of several runs that start at once, only the first gets to write the file.
fn write_unless_there(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::Builder::new()
        .prefix(SETTINGS)
        .suffix(PARTIAL)
        .make_in(path.with_file_name("."), |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failure) if !path.exists() => Err(failure.error),
        _ => Ok(()),
    }
}
