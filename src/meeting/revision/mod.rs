//! Which version of each driver is racing.
//!
//! A [`Revision`] is a cheap sign that something *may* have changed: it differs after a new build,
//! or after any edit to a driver's files. Only driving a race again shows whether anything has.

mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::driver::Entrant;
use sources::Sources;

/// From `build.rs`.
const BUILD: &str = env!("CHICANE_BUILD");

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

impl DriverRevision {
    fn differs_from(&self, now: &Self) -> bool {
        self.fingerprint != now.fingerprint
            || (self.sources.is_some() && self.sources != now.sources)
    }
}

/// The files that an entrant is made from, with the modules and data that those mention.
pub fn files_of(entrant: &dyn Entrant) -> Vec<PathBuf> {
    let Sources { code, data, .. } = Sources::of(entrant);
    entrant.files().into_iter().chain(code).chain(data).collect()
}

impl Revision {
    /// What a season's folder of format 1 says of its drivers.
    pub(super) fn of_fingerprints(fingerprints: Vec<String>) -> Self {
        let driver = |fingerprint| DriverRevision { fingerprint, sources: None };
        Self { build: None, drivers: fingerprints.into_iter().map(driver).collect() }
    }

    fn is_of_this_build(&self) -> bool {
        self.build.as_deref() == Some(BUILD)
    }
}

/// The revisions of some races, to tell whether they all agree.
#[derive(Default)]
pub(super) struct Versions {
    build: Option<Option<String>>,
    drivers: BTreeMap<usize, DriverRevision>,
    /// Whether there is more than one build, or more than one revision of an entrant.
    pub is_mixed: bool,
}

impl Versions {
    /// Adds a race between these entrants. One with no revision agrees with nothing.
    pub fn add(&mut self, revision: Option<Revision>, entrants: &[usize]) {
        let Some(Revision { build, drivers }) = revision else { return self.is_mixed = true };
        self.is_mixed |= *self.build.get_or_insert(build.clone()) != build;
        for (&entrant, driver) in entrants.iter().zip(drivers) {
            self.is_mixed |= *self.drivers.entry(entrant).or_insert(driver.clone()) != driver;
        }
    }

    pub fn are_of_this_build(&self) -> bool {
        self.build == Some(Some(BUILD.into()))
    }
}

/// The revision of some entrants, and an eye on the code that they read each time they start.
pub(super) struct RevisionMonitor<'a> {
    entrants: &'a [Arc<dyn Entrant>],
    drivers: Vec<DriverRevision>,
    /// Each file, with its entry and its state.
    code: Vec<(usize, PathBuf, FileState)>,
}

/// When a file was last written to, and its size.
type FileState = Option<(SystemTime, u64)>;

impl<'a> RevisionMonitor<'a> {
    pub fn new(entrants: &'a [Arc<dyn Entrant>]) -> Self {
        let (mut drivers, mut code) = (Vec::new(), Vec::new());
        for (entry, entrant) in entrants.iter().enumerate() {
            let sources = Sources::of(&**entrant);
            code.extend(sources.code.iter().map(|path| (entry, path.clone(), state(path))));
            let (fingerprint, sources) = (entrant.fingerprint(), Some(sources.digest()));
            drivers.push(DriverRevision { fingerprint, sources });
        }
        Self { entrants, drivers, code }
    }

    /// The revision of a race between these entrants.
    pub fn revision(&self, entrants: &[usize]) -> Revision {
        let drivers = entrants.iter().map(|&entrant| self.drivers[entrant].clone()).collect();
        Revision { build: Some(BUILD.into()), drivers }
    }

    /// A digest that changes whenever an entrant or its files do, whatever the build.
    pub fn digest(&self, entrant: usize) -> String {
        let revision = digest::of_json(&self.drivers[entrant]);
        match self.entrants[entrant].copy_digest() {
            Some(copy) => digest::of_parts([revision, copy]),
            None => revision,
        }
    }

    /// The name of a driver whose code has been written to since the monitor was made.
    pub fn edited(&self) -> Option<&str> {
        let (entry, ..) = self.code.iter().find(|(_, path, before)| state(path) != *before)?;
        Some(self.entrants[*entry].name())
    }

    /// Those of a race's `entrants` that are not as they were `before`. One with no files goes
    /// with the build.
    pub fn altered_since(&self, before: &Revision, entrants: &[usize]) -> Vec<String> {
        let is_altered = |&(&entrant, old): &(&usize, &DriverRevision)| {
            (!before.is_of_this_build() && self.entrants[entrant].files().is_empty())
                || old.differs_from(&self.drivers[entrant])
        };
        self.names(
            entrants.iter().zip(&before.drivers).filter(is_altered).map(|(entrant, _)| entrant),
        )
    }

    /// Whether the user has edited one of a race's `entrants` since `before`, whatever the build.
    /// A robot does not tell, as its fingerprint covers the header that each build compiles it with.
    pub fn is_edited_since(&self, before: &Revision, entrants: &[usize]) -> bool {
        entrants.iter().zip(&before.drivers).any(|(&entrant, old)| {
            let files = self.entrants[entrant].files();
            let is_robot = files.iter().any(|file| sources::is(file, &["cpp", "cc", "cxx"]));
            !files.is_empty() && !is_robot && old.differs_from(&self.drivers[entrant])
        })
    }

    /// Those of the `entrants` that are read from files. They may load anything, and so can change
    /// while the revision does not.
    pub fn with_files(&self, entrants: &[usize]) -> Vec<String> {
        self.names(entrants.iter().filter(|&&entrant| !self.entrants[entrant].files().is_empty()))
    }

    fn names<'b>(&self, entrants: impl Iterator<Item = &'b usize>) -> Vec<String> {
        let names: BTreeSet<_> = entrants.map(|&entrant| self.entrants[entrant].name()).collect();
        names.into_iter().map(str::to_owned).collect()
    }
}

fn state(path: &Path) -> FileState {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
