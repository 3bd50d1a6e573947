//! Temporary folders that the next run removes, if this one is killed before it can.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

const PREFIX: &str = "chicane-robot-";
/// Made once the folder is locked. It also tells the folder from a user's with a like name.
const MARKER: &str = ".chicane-temporary";

/// A folder that is locked while it is in use, and removed when dropped.
pub struct TemporaryFolder {
    folder: TempDir,
    _lock: File,
}

impl TemporaryFolder {
    /// A folder in `parent`, with these Unix permissions less the umask.
    pub fn new(parent: &Path, mode: u32) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        let folder =
            builder.prefix(PREFIX).permissions(Permissions::from_mode(mode)).tempdir_in(parent)?;
        let lock = File::open(&folder)?;
        // Some network file systems have no locks. Without a marker, the folder is left alone.
        if lock.lock().is_ok() {
            File::create(folder.path().join(MARKER))?;
        }
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes the folders in `parent` whose run has ended. What cannot be removed is left.
pub fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && path.join(MARKER).exists()
            && File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            let _ = fs::remove_dir_all(path);
        }
    }
}
