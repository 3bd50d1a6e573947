//! An entrant under another name.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::driver::{Conditions, Entrant, Plan, StartError};
use crate::sim::{Livery, Settings};
use crate::stop::{StopToken, Stopped};
use crate::track::Track;

/// The same entrant under another name.
pub fn rename(entrant: Arc<dyn Entrant>, name: String) -> Arc<dyn Entrant> {
    Arc::new(Renamed { inner: entrant, name, files: Vec::new() })
}

pub struct Renamed {
    pub inner: Arc<dyn Entrant>,
    pub name: String,
    /// The entry files that led to it.
    pub files: Vec<PathBuf>,
}

impl Entrant for Renamed {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> String {
        // Built-in drivers share theirs, and are told apart by the name that this one hides.
        match self.inner.files().is_empty() {
            true => format!("{} {}", self.inner.name(), self.inner.fingerprint()),
            false => self.inner.fingerprint(),
        }
    }

    fn has_memory(&self) -> bool {
        self.inner.has_memory()
    }

    fn files(&self) -> Vec<PathBuf> {
        [self.inner.files(), self.files.clone()].concat()
    }

    fn copy_digest(&self) -> Option<String> {
        self.inner.copy_digest()
    }

    fn params(&self) -> Option<BTreeMap<String, f64>> {
        self.inner.params()
    }

    fn livery(&self) -> Option<Livery> {
        self.inner.livery()
    }

    fn check_start(&self, track: &Arc<Track>, settings: &Settings) -> Result<(), StartError> {
        self.inner.check_start(track, settings)
    }

    fn plan(&self, track: &Arc<Track>, conditions: Conditions) -> Arc<dyn Plan> {
        self.inner.plan(track, conditions)
    }

    fn plan_until(
        &self,
        track: &Arc<Track>,
        conditions: Conditions,
        has_company: bool,
        stop: &StopToken,
    ) -> Result<Arc<dyn Plan>, Stopped> {
        self.inner.plan_until(track, conditions, has_company, stop)
    }
}
