//! Who a driver is, whatever it is called.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::driver::{Entrant, StartError};
use crate::sim::Settings;
use crate::track::Track;

/// Says who a driver is. Drivers with equal ids drive alike, unless they read beyond a bundle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DriverId {
    /// Digest of its bundle, its parameters and the options that change how it runs.
    pub digest: String,
    /// Whether it can read files outside its bundle, and so change while the digest does not.
    pub reads_beyond_bundle: bool,
}

impl DriverId {
    /// The id of any entrant.
    pub fn of(entrant: &dyn Entrant) -> Self {
        let copy = entrant.copy_digest();
        Self {
            reads_beyond_bundle: copy.is_none() && !entrant.files().is_empty(),
            digest: digest::of_parts([entrant.fingerprint(), copy.unwrap_or_default()]),
        }
    }
}

/// The user's files that an entrant was made from, which no output may replace.
pub fn files_of(entrant: &dyn Entrant) -> Vec<PathBuf> {
    entrant.files()
}

/// Starts an entrant's program, if it has one, for a session with these `settings`, and ends the
/// program once it is ready. A C++ robot fails here if `settings` has more cars than it can see.
pub fn check_start(
    entrant: &dyn Entrant,
    track: &Arc<Track>,
    settings: &Settings,
) -> Result<(), StartError> {
    entrant.check_start(track, settings)
}
