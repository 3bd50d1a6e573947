//! Temporary folders that the next run removes, if this run is killed first.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::TempDir;

const PREFIX: &str = "chicane-robot-";
/// A file that is made once the folder is locked, and tells it from a user's of a similar name.
const MARKER: &str = ".chicane-temporary";

/// A folder that is locked while it is in use, and removed when dropped.
pub struct TemporaryFolder {
    folder: TempDir,
    _lock: Option<File>,
}

impl TemporaryFolder {
    /// A folder in `parent`, with these Unix permissions less the umask.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn new(parent: &Path, mode: u32) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        let folder = builder.prefix(PREFIX).tempdir_in(std::path::absolute(parent)?)?;
        // Windows does not open a folder as a file.
        let lock = cfg!(unix).then(|| File::open(&folder)).transpose()?;
        // Some network file systems have no locks. Without a marker, the folder is left alone.
        if lock.as_ref().is_some_and(|lock| lock.lock().is_ok()) {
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

/// Shows `visit` all that is in `folder`, and in each subfolder for which `visit` gives true. No link is
/// followed, and what vanishes meanwhile is skipped.
pub fn walk(
    folder: &Path,
    visit: &mut dyn FnMut(&Path, &Metadata) -> io::Result<bool>,
) -> io::Result<()> {
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        let entries = match fs::read_dir(folder) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
            entries => entries?,
        };
        for entry in entries {
            match entry.and_then(|entry| Ok((entry.path(), entry.metadata()?))) {
                Ok((path, file)) => {
                    folders.extend((visit(&path, &file)? && file.is_dir()).then_some(path))
                }
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(cause) => return Err(cause),
            }
        }
    }
    Ok(())
}
