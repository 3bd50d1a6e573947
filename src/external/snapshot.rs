//! The contents of some files, as they were when a driver was entered.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::folder::walk;
use crate::digest;
use crate::files::{self, FileError};

/// The largest data file of a RARS robot has 409 kB.
pub const MAX_BYTES: u64 = 256 << 20;
pub const MAX_FILES: usize = 10_000;
/// The time of every copy, after 1970. A file with another time has been written by the driver.
const COPY_TIME: Duration = Duration::from_secs(1_000_000_000);

/// Each file, by the relative path that the driver will open.
#[derive(Default)]
pub struct Snapshot(BTreeMap<PathBuf, FileCopy>);

struct FileCopy {
    content: Vec<u8>,
    is_program: bool,
}

impl Snapshot {
    /// Reads the `sources`, which are paths by name.
    pub fn read(sources: &BTreeMap<PathBuf, PathBuf>) -> Result<Self, FileError> {
        let (mut copies, mut bytes) = (BTreeMap::new(), 0);
        for (name, path) in sources {
            let content = files::read_limited(path, MAX_BYTES)?;
            bytes += content.len() as u64;
            if bytes > MAX_BYTES || copies.len() == MAX_FILES {
                let mebibytes = MAX_BYTES >> 20;
                let problem =
                    format!("a driver may have {MAX_FILES} files, of {mebibytes} MiB in all");
                return Err(FileError::reading(path, io::Error::other(problem)));
            }
            let is_program = which::which(path).is_ok();
            copies.insert(name.clone(), FileCopy { content, is_program });
        }
        Ok(Self(copies))
    }

    /// Reads every plain file below `folder`.
    pub fn of_folder(folder: &Path) -> Result<Self, FileError> {
        let mut sources = BTreeMap::new();
        let listed = walk(folder, &mut |path, file| {
            let name = path.strip_prefix(folder).ok().filter(|_| file.is_file());
            sources.extend(name.map(|name| (name.to_owned(), path.to_owned())));
            Ok(true)
        });
        listed.map_err(|cause| FileError::reading(folder, cause))?;
        Self::read(&sources)
    }

    pub fn content(&self, name: &Path) -> Option<&[u8]> {
        self.0.get(name).map(|file| &file.content[..])
    }

    pub fn digest(&self) -> String {
        let files = self.0.iter();
        digest::of_parts(
            files.flat_map(|(name, file)| [name.as_os_str().as_encoded_bytes(), &file.content]),
        )
    }

    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        for (name, file) in &self.0 {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut copy = File::create(&path)?;
            copy.write_all(&file.content)?;
            mark_unwritten(&copy)?;
            if file.is_program {
                super::system::make_executable(&path)?;
            }
        }
        Ok(())
    }
}

/// Gives a file that Chicane has made the time that [`is_written`] looks for.
pub fn mark_unwritten(file: &File) -> io::Result<()> {
    file.set_modified(SystemTime::UNIX_EPOCH + COPY_TIME)
}

/// Whether a driver has made or changed a file in its private folder.
pub fn is_written(file: &Metadata) -> bool {
    file.modified().ok() != Some(SystemTime::UNIX_EPOCH + COPY_TIME)
}
