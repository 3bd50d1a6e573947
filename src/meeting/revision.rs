//! Which version of the rules and of each driver is racing.
//!
//! A [`Revision`] that differs says only that something *may* have changed. Driving a stored race
//! again shows whether anything has.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::driver::Entrant;
use crate::entry::{self, DriverId};
use crate::sim::RULES_VERSION;

/// Extensions of the files that are watched. A driver may write to its other files itself.
const CODE: [&str; 17] = [
    "", "exe", "jar", "py", "js", "mjs", "cjs", "ts", "rb", "sh", "bash", "lua", "pl", "pm", "jl",
    "php", "r",
];

/// The rules and the drivers of one race.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// The version of the rules, or 0 for a race that was stored before the rules had one.
    pub rules: u32,
    /// The digest of each entry's [`DriverId`].
    pub drivers: Vec<String>,
}

/// Knows the ids of some entrants, and watches the code of those that run where their files lie.
pub(super) struct RevisionMonitor<'a> {
    entrants: &'a [Arc<dyn Entrant>],
    ids: Vec<DriverId>,
    watched: Vec<WatchedFile>,
}

struct WatchedFile {
    entrant: usize,
    path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
}

impl<'a> RevisionMonitor<'a> {
    pub fn new(entrants: &'a [Arc<dyn Entrant>]) -> Self {
        let ids: Vec<_> = entrants.iter().map(|entrant| DriverId::of(&**entrant)).collect();
        let mut watched = Vec::new();
        for entrant in (0..ids.len()).filter(|&entrant| ids[entrant].reads_beyond_bundle) {
            let code =
                entry::files_of(&*entrants[entrant]).into_iter().filter(|path| is_code(path));
            watched.extend(code.map(|path| WatchedFile { entrant, stamp: stamp(&path), path }));
        }
        Self { entrants, ids, watched }
    }

    pub fn id(&self, entrant: usize) -> &DriverId {
        &self.ids[entrant]
    }

    /// The revision of a race between these entrants.
    pub fn revision(&self, entrants: &[usize]) -> Revision {
        let drivers = entrants.iter().map(|&entrant| self.ids[entrant].digest.clone()).collect();
        Revision { rules: RULES_VERSION, drivers }
    }

    /// The name of a driver whose code has been written to since its id was taken.
    pub fn edited(&self) -> Option<&str> {
        let file = self.watched.iter().find(|file| stamp(&file.path) != file.stamp)?;
        Some(self.entrants[file.entrant].name())
    }

    /// Gives each edited driver an id that no stored race has, and watches on from now.
    pub fn accept_edits(&mut self) {
        for file in &mut self.watched {
            let now = stamp(&file.path);
            if std::mem::replace(&mut file.stamp, now) != now {
                let id = &mut self.ids[file.entrant];
                id.digest = digest::of_parts([&id.digest, &format!("{now:?}")]);
            }
        }
    }
}

fn is_code(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    path.is_file() && CODE.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// When a file was last written to, and its size.
fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
