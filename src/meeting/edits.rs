//! Noticing that a driver's files are written to while it races.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::driver::Entrant;
use crate::entry::{self, DriverId};

/// Watches the drivers that read their files anew for each race. The others race from a copy.
///
/// A driver may write a log among its own files, so a write only calls for driving a race again.
pub(super) struct EditWatch {
    /// Each file, with its driver's name.
    files: Vec<(String, PathBuf, FileState)>,
}

/// When a file was last written to, and its size.
type FileState = Option<(SystemTime, u64)>;

impl EditWatch {
    pub fn new(entrants: &[Arc<dyn Entrant>]) -> Self {
        let mut files = Vec::new();
        for entrant in entrants.iter().filter(|one| DriverId::of(&***one).reads_beyond_bundle) {
            for path in entry::files_of(&**entrant) {
                let state = state(&path);
                files.push((entrant.name().to_owned(), path, state));
            }
        }
        Self { files }
    }

    /// Watches only the files that are `wanted`.
    pub fn only(mut self, wanted: fn(&Path) -> bool) -> Self {
        self.files.retain(|(_, path, _)| wanted(path));
        self
    }

    /// The name of a driver whose files have been written to since the last call.
    pub fn touched(&mut self) -> Option<String> {
        let mut touched = None;
        for (driver, path, known) in &mut self.files {
            if std::mem::replace(known, state(path)) != *known {
                touched.get_or_insert_with(|| driver.clone());
            }
        }
        touched
    }
}

fn state(path: &Path) -> FileState {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
