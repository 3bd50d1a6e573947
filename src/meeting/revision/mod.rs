//! Which version of each driver is racing.
//!
//! A [`Revision`] is a cheap sign that something *may* have changed: it differs after a new build,
//! or after any edit to a driver's files. Only driving a race again shows whether anything has.

mod sources;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::driver::Entrant;
use sources::Sources;

/// The build of Chicane, and the state of each entry's driver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// A digest of Chicane's sources. Format 1 did not keep it.
    build: Option<String>,
    drivers: Vec<DriverRevision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct DriverRevision {
    fingerprint: String,
    /// A digest of the files that it loads. Format 1 did not keep it.
    sources: Option<String>,
}

impl Revision {
    /// What a season's folder of format 1 says of its drivers.
    pub(super) fn of_fingerprints(fingerprints: Vec<String>) -> Self {
        let driver = |fingerprint| DriverRevision { fingerprint, sources: None };
        Self { build: None, drivers: fingerprints.into_iter().map(driver).collect() }
    }

    pub(super) fn has_build_of(&self, other: &Self) -> bool {
        self.build == other.build
    }
}

/// The revision of some entrants, and an eye on the code that they read each time they start.
pub(super) struct Watch<'a> {
    entrants: &'a [Arc<dyn Entrant>],
    pub revision: Revision,
    /// Each file, with its entry and its state.
    code: Vec<(usize, PathBuf, FileState)>,
}

/// When a file was last written to, and its size.
type FileState = Option<(SystemTime, u64)>;

impl<'a> Watch<'a> {
    pub fn new(entrants: &'a [Arc<dyn Entrant>]) -> Self {
        let (mut drivers, mut code) = (Vec::new(), Vec::new());
        for (entry, entrant) in entrants.iter().enumerate() {
            let sources = Sources::of(&**entrant);
            code.extend(sources.code.iter().map(|path| (entry, path.clone(), state(path))));
            let (fingerprint, sources) = (entrant.fingerprint(), Some(sources.digest()));
            drivers.push(DriverRevision { fingerprint, sources });
        }
        let build = Some(env!("CHICANE_BUILD").to_owned());
        Self { entrants, revision: Revision { build, drivers }, code }
    }

    /// The name of a driver whose code has been written to since the watch began.
    pub fn edited(&self) -> Option<&str> {
        let (entry, ..) = self.code.iter().find(|(_, path, before)| state(path) != *before)?;
        Some(self.entrants[*entry].name())
    }

    /// The drivers that are not as they were `before`. One with no files goes with the build.
    pub fn altered_since(&self, before: &Revision) -> Vec<String> {
        let is_new_build = !self.revision.has_build_of(before);
        self.names_where(|entry, has_files| {
            let now = &self.revision.drivers[entry];
            (is_new_build && !has_files)
                || before.drivers.get(entry).is_none_or(|old| {
                    old.fingerprint != now.fingerprint
                        || (old.sources.is_some() && old.sources != now.sources)
                })
        })
    }

    /// The drivers that can change while the revision does not, as they may load anything.
    pub fn open_ended(&self) -> Vec<String> {
        self.names_where(|_, has_files| has_files)
    }

    fn names_where(&self, is_meant: impl Fn(usize, bool) -> bool) -> Vec<String> {
        let mut names: Vec<_> = (self.entrants.iter().enumerate())
            .filter(|(entry, entrant)| is_meant(*entry, !entrant.files().is_empty()))
            .map(|(_, entrant)| entrant.name().to_owned())
            .collect();
        names.sort();
        names.dedup();
        names
    }
}

fn state(path: &Path) -> FileState {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
