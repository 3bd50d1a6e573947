//! What the folders of a season and of a league share: a lock, and a file for each finished race.
//!
//! Every file appears whole or not at all, and holds the same bytes whoever writes it. So a run
//! may be killed at any moment, and shards need not know of each other.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Finished, SeasonError, Shard};
use crate::files::{self, FileError};
use crate::meeting::{Qualifying, RaceResult, Revision};
use crate::stop::StopToken;

/// The format of the folder's files.
pub const VERSION: u32 = 2;
pub const LOCK: &str = ".lock";
pub const RACES: &str = "races";
pub const REPLAYS: &str = "replays";
/// How often a run that waits for another looks again.
pub const POLL: Duration = Duration::from_millis(50);
/// How the names of files that are still being written end.
const PARTIAL: &str = ".partial";
/// Above a race of the most cars and laps.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// How a run waits for a folder. Shards have it together, and a whole run alone.
#[derive(Clone)]
pub struct Turn {
    /// The run's share of the work.
    pub shard: Shard,
    /// Ends the wait.
    pub stop: StopToken,
    /// Is told the folder, if there is a wait.
    pub on_wait: fn(&Path),
}

impl Default for Turn {
    fn default() -> Self {
        Self { shard: Shard::WHOLE, stop: StopToken::default(), on_wait: |_| {} }
    }
}

pub struct Archive {
    pub path: PathBuf,
    lock: File,
}

/// What a race's file must say of itself, which gives away one that was copied from elsewhere.
#[derive(PartialEq)]
pub struct Label {
    /// A digest of all that decided the race but its drivers' code.
    pub digest: String,
    pub number: usize,
}

#[derive(Serialize, Deserialize)]
struct RaceFile {
    version: u32,
    season: String,
    number: usize,
    result: RaceResult,
    qualifying: Option<Qualifying>,
    revision: Option<Revision>,
}

impl Archive {
    /// Makes the folder if need be, and waits until no run that would do the same work has it.
    pub fn open(path: &Path, turn: &Turn) -> Result<Self, SeasonError> {
        fs::create_dir_all(path).map_err(|cause| FileError::writing(path, cause))?;
        let name = path.join(LOCK);
        let lock = File::options().read(true).append(true).create(true).open(&name);
        let lock = lock.map_err(|cause| FileError::writing(&name, cause))?;
        let archive = Self { path: path.to_owned(), lock };
        archive.take_turn(turn)?;
        Ok(archive)
    }

    fn take_turn(&self, turn: &Turn) -> Result<(), SeasonError> {
        let (is_alone, mut on_wait) = (turn.shard == Shard::WHOLE, Some(turn.on_wait));
        loop {
            match if is_alone { self.lock.try_lock() } else { self.lock.try_lock_shared() } {
                Err(TryLockError::WouldBlock) => {
                    on_wait.take().into_iter().for_each(|tell| tell(&self.path))
                }
                Ok(()) if is_alone => break self.tidy(),
                // Not every file system has locks, and no result depends on this one.
                Ok(()) | Err(TryLockError::Error(_)) => break,
            }
            turn.stop.check()?;
            thread::sleep(POLL);
        }
        Ok(())
    }

    /// Lets go of the folder for a moment, and says whether another run was at work in it.
    pub fn pause(&self, turn: &Turn) -> Result<bool, SeasonError> {
        let _ = self.lock.unlock();
        let is_busy = matches!(self.lock.try_lock(), Err(TryLockError::WouldBlock));
        let _ = self.lock.unlock();
        thread::sleep(POLL);
        turn.stop.check()?;
        self.take_turn(&Turn { on_wait: |_| {}, ..turn.clone() })?;
        Ok(is_busy)
    }

    /// Makes a folder inside, and finds out now if it cannot be written to.
    pub fn make(&self, part: &str) -> Result<(), FileError> {
        let part = self.path.join(part);
        let is_writable = fs::create_dir_all(&part).and_then(|()| tempfile::tempfile_in(&part));
        is_writable.map(drop).map_err(|cause| FileError::writing(&part, cause))
    }

    /// The names of the files in a folder inside.
    pub fn list(&self, part: &str) -> impl Iterator<Item = String> {
        let files = fs::read_dir(self.path.join(part)).into_iter().flatten().flatten();
        files.map(|file| file.file_name().to_string_lossy().into_owned())
    }

    /// Removes the half-written files of killed runs. One that stays does no harm.
    fn tidy(&self) {
        files::remove_abandoned(&self.path);
        for part in [RACES, REPLAYS] {
            for name in self.list(part).filter(|name| name.ends_with(PARTIAL)) {
                let _ = fs::remove_file(self.path.join(part).join(name));
            }
        }
    }

    pub fn race_path(&self, stem: &str) -> PathBuf {
        self.path.join(RACES).join(format!("{stem}.json"))
    }

    pub fn replay_path(&self, stem: &str) -> PathBuf {
        self.path.join(REPLAYS).join(format!("{stem}.replay"))
    }

    /// A race between so many `entries`, if it has finished. It must have one of the `labels`.
    pub fn get(
        &self,
        stem: &str,
        labels: &[Label],
        entries: usize,
    ) -> Result<Option<(Label, Finished)>, SeasonError> {
        let path = self.race_path(stem);
        let split = |RaceFile { season, number, result, qualifying, revision, .. }| {
            (Label { digest: season, number }, Finished { result, qualifying, revision })
        };
        let cause = match read(&path).map(|file| file.map(split)) {
            Err(SeasonError::Bad { cause, .. }) => cause,
            Ok(Some((own, _))) if labels.iter().all(|label| label.digest != own.digest) => {
                "it is from a race with other settings".into()
            }
            Ok(Some((own, race))) if !labels.contains(&own) || !fits(&race, entries) => {
                "it is not the result of this race".into()
            }
            other => return other,
        };
        Err(SeasonError::Bad {
            path,
            cause: format!("{cause}; remove it, and that race will be run again"),
        })
    }

    pub fn put(&self, stem: &str, label: Label, finished: Finished) -> Result<(), SeasonError> {
        let (Label { digest: season, number }, Finished { result, qualifying, revision }) =
            (label, finished);
        let file = RaceFile { version: VERSION, season, number, result, qualifying, revision };
        Ok(write(&self.race_path(stem), &file)?)
    }
}

/// Whether the race's cars are among its `entries`, in order of place.
fn fits(Finished { result, qualifying, .. }: &Finished, entries: usize) -> bool {
    let is_sound = |cars: Vec<usize>| are_distinct(&cars, entries);
    is_sound(result.cars.iter().map(|car| car.entry).collect())
        && result.cars.iter().zip(1..).all(|(car, place)| car.place == place)
        && qualifying.iter().all(|ranking| {
            is_sound(ranking.grid()) && is_sound(ranking.0.iter().map(|car| car.entry).collect())
        })
}

/// Whether there are some `cars`, each another of so many `entries`.
pub fn are_distinct(cars: &[usize], entries: usize) -> bool {
    let is_fresh =
        |(slot, entry): (usize, &usize)| *entry < entries && !cars[..slot].contains(entry);
    !cars.is_empty() && cars.iter().enumerate().all(is_fresh)
}

/// A track's name as part of a file's.
pub fn file_word(track: &str) -> String {
    let stem = track.chars().take_while(|&letter| letter != '.');
    stem.filter(char::is_ascii_alphanumeric).take(24).collect()
}

fn json(value: &impl Serialize) -> Vec<u8> {
    (serde_json::to_string_pretty(value).expect("it is plain data") + "\n").into_bytes()
}

/// A file in a known format, or `None` if there is no such file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, SeasonError> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }

    let bytes = match files::read_limited(path, MAX_FILE_BYTES) {
        Err(error) if error.cause.kind() == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    let bad = |cause| SeasonError::Bad { path: path.to_owned(), cause };
    let damaged = |error| bad(format!("it is damaged, or is not Chicane's ({error})"));
    match serde_json::from_slice(&bytes).map_err(damaged)? {
        Header { version: 1..=VERSION } => {
            serde_json::from_slice(&bytes).map(Some).map_err(damaged)
        }
        Header { version } => {
            Err(bad(format!("it has format {version}; this Chicane reads up to {VERSION}")))
        }
    }
}

pub fn write(path: &Path, value: &impl Serialize) -> Result<(), FileError> {
    files::write_atomically(path, &json(value))
}

/// Of several runs that get here at once, only the first writes the file.
pub fn write_unless_there(path: &Path, value: &impl Serialize) -> Result<(), FileError> {
    let write = || {
        let mut file = files::temporary_for(path)?;
        file.write_all(&json(value))?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(path) {
            Err(failure) if !path.exists() => Err(failure.error),
            _ => Ok(()),
        }
    };
    write().map_err(|cause| FileError::writing(path, cause))
}
