//! What the folders of a season and of a league share: a lock, and a file for each finished race.
//!
//! Every file appears whole or not at all, and holds the same bytes whichever run writes it. So a run
//! may be killed at any moment, and shards need not know of each other.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{RunOptions, SeriesError};
use crate::files::{self, FileError};
use crate::outputs::{Claims, kind};

/// The format of the folder's files.
pub const VERSION: u32 = 3;
pub const LOCK: &str = ".lock";
pub const RACES: &str = "races";
pub const REPLAYS: &str = "replays";
/// The page at which the site of a season or a league starts.
pub const FRONT_PAGE: &str = "index.html";
/// The folder of the site's pages for entries and races.
pub const PAGES: &str = "pages";
/// How often a run that waits for another looks again.
const POLL: Duration = Duration::from_millis(50);
/// How the names of files that are still being written end.
const PARTIAL: &str = ".partial";
/// Above a race of the most cars and laps.
const MAX_FILE_BYTES: u64 = 512 << 20;

pub struct Archive {
    pub path: PathBuf,
    /// A read-only folder has no lock, and needs none.
    lock: Option<File>,
}

impl Archive {
    /// Makes the folder if need be, and waits until no run that would do the same work has it.
    pub fn open(path: &Path, options: &RunOptions) -> Result<Self, SeriesError> {
        fs::create_dir_all(path).map_err(|cause| FileError::writing(path, cause))?;
        let (name, denials) =
            (path.join(LOCK), [ErrorKind::PermissionDenied, ErrorKind::ReadOnlyFilesystem]);
        // The system lets root write anywhere, and Windows marks folders that can be written to.
        let is_marked =
            cfg!(unix) && path.metadata().is_ok_and(|folder| folder.permissions().readonly());
        let open = || File::options().read(true).append(true).create(true).open(&name);
        let lock = match (!is_marked).then(open).transpose() {
            Err(cause) if denials.contains(&cause.kind()) => None,
            lock => lock.map_err(|cause| FileError::writing(&name, cause))?,
        };
        let archive = Self { path: path.to_owned(), lock };
        archive.wait_for_lock(options)?;
        Ok(archive)
    }

    pub fn is_writable(&self) -> bool {
        self.lock.is_some()
    }

    fn wait_for_lock(&self, options: &RunOptions) -> Result<(), SeriesError> {
        let Some(lock) = &self.lock else { return Ok(()) };
        let (is_alone, mut is_first_try) = (options.shard.is_none(), true);
        loop {
            match if is_alone { lock.try_lock() } else { lock.try_lock_shared() } {
                Err(TryLockError::WouldBlock) if std::mem::take(&mut is_first_try) => {
                    options.note(format!("waiting for another run in {}", self.path.display()));
                }
                Err(TryLockError::WouldBlock) => {}
                Ok(()) if is_alone => break self.tidy(),
                // Not every file system has locks, and no result depends on this one.
                Ok(()) | Err(TryLockError::Error(_)) => break,
            }
            options.stop.check()?;
            thread::sleep(POLL);
        }
        Ok(())
    }

    /// Lets go of the folder for a moment, and says whether another run was at work in it.
    pub fn pause(&self, options: &RunOptions) -> Result<bool, SeriesError> {
        let Some(lock) = &self.lock else { return Ok(false) };
        let _ = lock.unlock();
        let is_busy = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        let _ = lock.unlock();
        thread::sleep(POLL);
        options.stop.check()?;
        self.wait_for_lock(&RunOptions { on_event: &|_| {}, ..options.clone() })?;
        Ok(is_busy)
    }

    /// Refuses foreign files that have the names of replays or of their pages, unless forced.
    pub fn check_replays(&self, mut claims: Claims) -> Result<(), SeriesError> {
        for name in self.list(REPLAYS) {
            let kind = match parse_name(&name) {
                Some((_, "replay")) => kind::REPLAY,
                Some((_, "html")) => kind::PAGE,
                _ => continue,
            };
            let path = self.path.join(REPLAYS).join(name);
            claims = claims.output(kind.would_destroy(&path).then_some(path), kind);
        }
        Ok(claims.check()?)
    }

    /// Removes the replays' pages, so that the site is next written with today's player.
    pub fn remove_replay_pages(&self) -> Result<(), FileError> {
        for name in Vec::from_iter(self.list(REPLAYS).filter(|name| name.ends_with(".replay"))) {
            let page = Path::new(REPLAYS).join(name).with_extension("html");
            if !kind::PAGE.would_destroy(&self.path.join(&page)) {
                self.remove(page)?;
            }
        }
        Ok(())
    }

    /// Removes a file inside, if it is there.
    pub fn remove(&self, part: impl AsRef<Path>) -> Result<(), FileError> {
        let path = self.path.join(part);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                Err(FileError::writing(&path, cause))
            }
            _ => Ok(()),
        }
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

    /// Removes the half-written files of killed runs. A file that stays does no harm.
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
}

/// Adds a folder with its own `parts`, and the `summaries` that are written into it. While the
/// folder `is_new`, a file with a summary's name is somebody else's.
pub fn claim(
    claims: Claims,
    path: &Path,
    parts: &[&str],
    summaries: &[&str],
    is_new: bool,
) -> Claims {
    let inside = |name: &&str| path.join(name);
    let (foreign, own): (Vec<_>, Vec<_>) =
        summaries.iter().map(inside).partition(|file| is_new && file.exists());
    claims
        .folder([path])
        .reserve(parts.iter().map(inside).chain(own))
        .output(foreign, kind::ORIGINAL)
}

/// A file in the user's own state folder, which is never published. A user with no home has none.
pub fn private_path(part: &str, key: &impl Serialize) -> Option<PathBuf> {
    let chosen = std::env::var_os("CHICANE_STATE").filter(|folder| !folder.is_empty());
    let usual = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("chicane"));
    let name = format!("{}.json", crate::digest::of_json(key));
    Some(chosen.map(PathBuf::from).or_else(usual)?.join(part).join(name))
}

/// Writes a file at a [`private_path`].
pub fn write_private(path: &Path, value: &impl Serialize) -> Result<(), FileError> {
    let parent = path.parent().expect("the file is in a folder");
    fs::create_dir_all(parent).map_err(|cause| FileError::writing(parent, cause))?;
    write(path, value)
}

/// The two numbers, from 0, and the extension in the name of a race's file, such as a season's
/// `3-kidney-12.json` or a league's `0003-012-kidney.json`.
pub fn parse_name(name: &str) -> Option<((usize, usize), &str)> {
    let (stem, extension) = name.split_once('.').filter(|(_, rest)| !rest.contains('.'))?;
    let index = |text: &str| text.parse::<usize>().ok()?.checked_sub(1);
    let [first, second, third] = stem.split('-').collect::<Vec<_>>()[..] else { return None };
    Some(((index(first)?, index(third).or(index(second))?), extension))
}

/// Whether `cars` is not empty, and names none of so many `entries` twice.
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
    (serde_json::to_string_pretty(value).expect("the value is plain data") + "\n").into_bytes()
}

/// A file in a known format, or `None` if there is no such file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, SeriesError> {
    #[derive(Deserialize)]
    struct FormatVersion {
        version: u32,
    }

    let Some(bytes) = files::if_exists(files::read_limited(path, MAX_FILE_BYTES))? else {
        return Ok(None);
    };
    let bad = |cause| SeriesError::BadFile { path: path.to_owned(), cause };
    let damaged = |error| bad(format!("it is damaged, or is not Chicane's ({error})"));
    match serde_json::from_slice(&bytes).map_err(damaged)? {
        FormatVersion { version: 1..=VERSION } => {
            serde_json::from_slice(&bytes).map(Some).map_err(damaged)
        }
        FormatVersion { version } => {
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
