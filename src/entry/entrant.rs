//! The entrant that an entry becomes, and what can be asked of any entrant.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::driver::{Conditions, Entrant, Failure, Plan, PlanRequest};
use crate::sim::{Livery, Settings};
use crate::stop::{StopToken, Stopped};
use crate::track::Track;

/// A driver under the name that it was entered with, and what is known of its files.
#[derive(Clone)]
pub(super) struct NamedEntrant {
    pub inner: Arc<dyn Entrant>,
    pub name: String,
    /// The name without a command's arguments, or the path that tells it from a namesake.
    pub public_name: String,
    /// The inner entrant's fingerprint, joined with the digests of any bundle and its options.
    pub fingerprint: String,
    /// The user's files that no output may replace, with the main one first.
    pub inputs: Vec<PathBuf>,
    /// Every file of the bundle, from the driver's folder.
    pub bundle: Vec<PathBuf>,
    /// The folder or the main file that the driver goes by, and its entry files.
    pub claims: Vec<PathBuf>,
    pub reads_beyond_bundle: bool,
    /// Why the system cannot confine the driver, if the driver should have been confined.
    pub why_unconfined: Option<&'static str>,
}

impl NamedEntrant {
    /// An entrant that has no files.
    pub fn new(inner: Arc<dyn Entrant>) -> Self {
        Self {
            name: inner.name().to_owned(),
            public_name: inner.name().to_owned(),
            fingerprint: inner.fingerprint(),
            inner,
            inputs: Vec::new(),
            bundle: Vec::new(),
            claims: Vec::new(),
            reads_beyond_bundle: false,
            why_unconfined: None,
        }
    }

    pub fn downcast(entrant: &dyn Entrant) -> Option<&Self> {
        (entrant as &dyn Any).downcast_ref()
    }
}

/// The same entrant under another name.
pub fn rename(entrant: Arc<dyn Entrant>, name: String) -> Arc<dyn Entrant> {
    let named = NamedEntrant::downcast(&*entrant).cloned();
    let named = named.unwrap_or_else(|| NamedEntrant::new(entrant));
    Arc::new(NamedEntrant { public_name: name.clone(), name, ..named })
}

/// The name under which an entrant may be published. Another entrant may have it too.
pub fn public_name(entrant: &dyn Entrant) -> &str {
    NamedEntrant::downcast(entrant).map_or(entrant.name(), |named| &named.public_name)
}

pub(super) fn with_public_name(entrant: Arc<dyn Entrant>, name: &str) -> Arc<dyn Entrant> {
    let named = NamedEntrant::downcast(&*entrant).cloned();
    let named = named.unwrap_or_else(|| NamedEntrant::new(entrant));
    Arc::new(NamedEntrant { public_name: name.into(), ..named })
}

/// The user's files that an entrant was made from, which no output may replace.
pub fn files_of(entrant: &dyn Entrant) -> Vec<PathBuf> {
    NamedEntrant::downcast(entrant).map_or(Vec::new(), |named| named.inputs.clone())
}

/// The files in an entrant's bundle, as paths from the driver's folder.
pub fn bundle_of(entrant: &dyn Entrant) -> &[PathBuf] {
    NamedEntrant::downcast(entrant).map_or(&[], |named| &named.bundle)
}

/// What the user must be told, if the system cannot confine an entrant that should be confined.
pub fn unconfined_notice<'a>(
    entrants: impl IntoIterator<Item = &'a Arc<dyn Entrant>>,
) -> Option<String> {
    let mut named = entrants.into_iter().filter_map(|entrant| NamedEntrant::downcast(&**entrant));
    let why = named.find_map(|named| named.why_unconfined)?;
    Some(format!("drivers run with your rights, as {why}"))
}

/// Starts an entrant's program, if it has one, for a session with these `settings`, and ends the
/// program once it is ready. A C++ robot fails here if `settings` has more cars than it can see.
#[cfg_attr(not(feature = "external"), expect(unused_variables))]
pub fn check_start(
    entrant: &dyn Entrant,
    track: &Arc<Track>,
    settings: &Settings,
) -> Result<(), Failure> {
    let inner = NamedEntrant::downcast(entrant).map_or(entrant, |named| &*named.inner);
    #[cfg(feature = "external")]
    if let Some(external) = (inner as &dyn Any).downcast_ref::<crate::external::External>() {
        return external.check_start(track, settings);
    }
    Ok(())
}

impl Entrant for NamedEntrant {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn has_memory(&self) -> bool {
        self.inner.has_memory()
    }

    fn params(&self) -> Option<BTreeMap<String, f64>> {
        self.inner.params()
    }

    fn livery(&self) -> Option<Livery> {
        self.inner.livery()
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

    fn plan_sharing(&self, request: PlanRequest) -> Result<Arc<dyn Plan>, Stopped> {
        self.inner.plan_sharing(request)
    }
}
