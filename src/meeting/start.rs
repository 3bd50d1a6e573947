//! Finding drivers that cannot start, before they are given a place in a race.

use std::sync::Arc;

use crate::driver::{Abort, Entrant, Failure};
use crate::session::SessionSetup;

/// Why the races were not begun.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum StartRefusal {
    /// Each driver that cannot start, with the reason.
    #[error("{}", .0.iter().map(|(name, why)| format!("{name} cannot start: {why}")).collect::<Vec<_>>().join("\n"))]
    Drivers(Vec<(String, Failure)>),
    /// The drivers could not be tried.
    #[error(transparent)]
    Abort(#[from] Abort),
}

/// Starts and ends the program of each entrant that has one, so that none scores without driving.
pub(super) fn check_starts(
    entrants: &[Arc<dyn Entrant>],
    setup: &SessionSetup,
) -> Result<(), StartRefusal> {
    let mut failures = Vec::new();
    for (entry, entrant) in entrants.iter().enumerate() {
        if entrants[..entry].iter().any(|earlier| Arc::ptr_eq(earlier, entrant)) {
            continue;
        }
        if let Err(failure) = crate::entry::check_start(&**entrant, &setup.track, &setup.settings) {
            failures.push((entrant.name().to_owned(), failure.unless_abort()?));
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(StartRefusal::Drivers(failures)) }
}
