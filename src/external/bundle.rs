//! A driver's files, as `entry` hands them over.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::snapshot::Snapshot;
use super::stand_ins::StandIns;

/// The files that a DRIVER names itself.
#[derive(Default)]
pub struct NamedFiles {
    /// The robot's source, the script, or the program if that is the driver's own.
    pub main: Option<PathBuf>,
    /// The other files in its command.
    pub arguments: Vec<PathBuf>,
}

/// The files that are a driver's, and the folder that the driver runs in.
pub struct Bundle {
    /// The user's folder that the names start from.
    pub home: PathBuf,
    /// Where each file lies, by the name that the driver opens.
    pub files: BTreeMap<PathBuf, PathBuf>,
    /// Files that the command or the compiler reads where they lie.
    pub uncopied: Vec<PathBuf>,
    pub location: Location,
}

/// Where a driver's processes run.
pub enum Location {
    /// In this folder of the user's.
    InPlace(PathBuf),
    /// Each in a new folder, with a copy of the bundle and a stand-in for each neighbour.
    Private(Snapshot, StandIns),
}

impl Bundle {
    /// The path by which the driver's command reaches the user's file at `path`.
    pub fn way_to(&self, path: &Path) -> PathBuf {
        let path = crate::files::resolve(path);
        match path.strip_prefix(&self.home) {
            Ok(name) if self.files.contains_key(name) => Path::new(".").join(name),
            _ => path,
        }
    }
}
