//! Reading files within a limit, and writing them so that a failure never harms what was there.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    action: &'static str,
    path: PathBuf,
    pub cause: io::Error,
}

impl FileError {
    pub fn reading(path: &Path, cause: io::Error) -> Self {
        Self { action: "read", path: path.to_owned(), cause }
    }

    pub fn writing(path: &Path, cause: io::Error) -> Self {
        Self { action: "write", path: path.to_owned(), cause }
    }
}

/// Reads a whole file, unless it is longer than `limit_bytes`.
pub fn read_limited(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, FileError> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(limit_bytes + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit_bytes {
            let limit = indicatif::HumanBytes(limit_bytes);
            return Err(io::Error::other(format!("it is over the limit of {limit}")));
        }
        Ok(bytes)
    };
    read().map_err(|cause| FileError::reading(path, cause))
}

/// Replaces the file at `path` with `bytes`, entirely or not at all.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let mut file = PendingFile::create(path)?;
    file.write_all(bytes).map_err(|cause| FileError::writing(path, cause))?;
    file.commit()
}

/// A file being written under a temporary name. Dropping it leaves the target as it was.
///
/// Create it before long work, so that an unwritable path is found first.
pub struct PendingFile {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Temporary {
        file: NamedTempFile,
        target: PathBuf,
    },
    /// A device or pipe such as `/dev/stdout`, which a rename would replace instead of feed.
    Direct(File),
}

impl PendingFile {
    pub fn create(path: &Path) -> Result<Self, FileError> {
        let sink = Sink::open(path).map_err(|cause| FileError::writing(path, cause))?;
        Ok(Self { path: path.to_owned(), sink })
    }

    /// The name that the file will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<(), FileError> {
        let Sink::Temporary { file, target } = self.sink else { return Ok(()) };
        let persist = || {
            file.as_file().sync_all()?;
            file.persist(target).map(drop).map_err(|failure| failure.error)
        };
        persist().map_err(|cause| FileError::writing(&self.path, cause))
    }

    fn file(&mut self) -> &mut File {
        match &mut self.sink {
            Sink::Temporary { file, .. } => file.as_file_mut(),
            Sink::Direct(file) => file,
        }
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let target = match &existing {
            Some(metadata) if !metadata.is_file() => return File::create(path).map(Self::Direct),
            Some(_) => fs::canonicalize(path)?,
            None => std::path::absolute(path)?,
        };
        let (Some(folder), Some(name)) = (target.parent(), target.file_name()) else {
            return Err(io::Error::other("it is not a file name"));
        };
        // The default would be a private file; results are for sharing, as the umask allows.
        let file = tempfile::Builder::new()
            .prefix(&format!("{}.", name.to_string_lossy().chars().take(48).collect::<String>()))
            .suffix(".partial")
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self::Temporary { file, target })
    }
}

impl Write for PendingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abandoned_write_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("result");
        write_atomically(&path, b"old").unwrap();
        PendingFile::create(&path).unwrap().write_all(b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        write_atomically(&real, b"old").unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert_eq!(fs::read(&real).unwrap(), b"new");
    }

    #[test]
    fn a_file_over_the_limit_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("big");
        write_atomically(&path, b"12345").unwrap();
        assert_eq!(read_limited(&path, 5).unwrap(), b"12345");
        assert!(read_limited(&path, 4).unwrap_err().to_string().contains("limit of 4 B"));
    }
}
