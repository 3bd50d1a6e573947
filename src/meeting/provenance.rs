//! What a published result must say, so that others can repeat it.

use std::sync::Arc;

use serde::Serialize;

use super::records::Record;
use crate::driver::Entrant;
use crate::entry;
use crate::sim::RULES_VERSION;
use crate::track::Track;

/// The program, the seed, the drivers and the tracks behind a result.
#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    chicane_version: &'static str,
    rules_version: u32,
    seed: u64,
    drivers: Vec<DriverProvenance>,
    tracks: Vec<TrackProvenance>,
}

#[derive(Clone, Debug, Serialize)]
struct DriverProvenance {
    name: String,
    /// Changes with the driver's version, files and parameters.
    fingerprint: String,
    files: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct TrackProvenance {
    name: String,
    digest: String,
}

impl Provenance {
    pub(super) fn new(entrants: &[Arc<dyn Entrant>], tracks: &[Arc<Track>], seed: u64) -> Self {
        let driver = |entrant: &Arc<dyn Entrant>| DriverProvenance {
            name: entrant.name().into(),
            fingerprint: entrant.fingerprint(),
            files: entry::files_of(&**entrant)
                .iter()
                .map(|path| path.display().to_string())
                .collect(),
        };
        let track = |track: &Arc<Track>| TrackProvenance {
            name: track.name().into(),
            digest: Record::content_of(track),
        };
        Self {
            chicane_version: env!("CARGO_PKG_VERSION"),
            rules_version: RULES_VERSION,
            seed,
            drivers: entrants.iter().map(driver).collect(),
            tracks: tracks.iter().map(track).collect(),
        }
    }
}
