//! Telling other programs that a file is going to be written.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::{FileError, PARTIAL_ENDING, PARTIAL_MARK, file_name, resolve};
use crate::digest;

/// A hidden, locked file beside an output. The system unlocks it if the program is killed.
pub(crate) struct OutputLock {
    path: PathBuf,
    _file: File,
}

impl OutputLock {
    /// Locks `output`, unless it is locked already. A system without file locks refuses nobody.
    pub fn take(output: &Path) -> Result<Option<Self>, FileError> {
        let path = lock_path(output);
        loop {
            let file = File::create(&path).map_err(|cause| FileError::writing(output, cause))?;
            if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                return Ok(None);
            }
            // The last holder may have removed the file just before it was locked.
            if path.exists() {
                return Ok(Some(Self { path, _file: file }));
            }
        }
    }

    pub fn is_held(output: &Path) -> bool {
        File::open(lock_path(output))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for OutputLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The lock has a temporary file's name, so that `remove_abandoned` clears it after a kill.
fn lock_path(output: &Path) -> PathBuf {
    let target = resolve(output);
    let mut name = file_name(&target);
    if cfg!(any(windows, target_os = "macos")) {
        name.make_ascii_lowercase();
    }
    let name = digest::of_parts([name]);
    target.with_file_name(format!(".{name}{PARTIAL_MARK}locked{PARTIAL_ENDING}"))
}
