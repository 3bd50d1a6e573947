//! The file of a finished race, and the migration of its older formats.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::archive::{self, VERSION};
use super::{FinishedRace, Revision, SeriesError};
use crate::digest;
use crate::meeting::{Qualifying, RaceResult};

/// What a race's file must say of itself, which gives away a file that was copied from elsewhere.
#[derive(PartialEq)]
pub struct RaceLabel {
    /// A digest of all that decided the race but its drivers' code.
    pub digest: String,
    pub number: usize,
}

#[derive(Serialize, Deserialize)]
struct RaceFile {
    version: u32,
    #[serde(rename = "season")]
    digest: String,
    number: usize,
    result: RaceResult,
    qualifying: Option<Qualifying>,
    revision: Option<AnyRevision>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum AnyRevision {
    Current(Revision),
    /// Format 2 had digests of Chicane's build and of the drivers' sources.
    Format2(Value),
}

impl RaceFile {
    /// An old revision matches no driver of today, but still tells which races had equal drivers.
    fn migrate(self) -> (RaceLabel, FinishedRace) {
        let old = |digest| Some(Revision { rules: 0, drivers: vec![digest] });
        let revision = match self.revision {
            Some(AnyRevision::Current(revision)) => Some(revision),
            Some(AnyRevision::Format2(revision)) => old(digest::of_json(&revision)),
            None if self.version == 1 => old(self.digest.clone()),
            None => None,
        };
        let Self { digest, number, result, qualifying, .. } = self;
        (RaceLabel { digest, number }, FinishedRace { result, qualifying, revision })
    }
}

impl FinishedRace {
    /// The race at `path`, if there is one. It must have one of the `labels`, and so many `entries`.
    pub(in crate::meeting) fn read(
        path: &Path,
        labels: &[RaceLabel],
        entries: usize,
    ) -> Result<Option<Self>, SeriesError> {
        let cause = match archive::read(path).map(|file| file.map(RaceFile::migrate)) {
            Err(SeriesError::BadFile { cause, .. }) => cause,
            Ok(Some((own, _))) if labels.iter().all(|label| label.digest != own.digest) => {
                "it is from a race with other settings".into()
            }
            Ok(Some((own, race))) if !labels.contains(&own) || !race.fits(entries) => {
                "it is not the result of this race".into()
            }
            other => return Ok(other?.map(|(_, race)| race)),
        };
        let cause = format!("{cause}; remove it, and that race will be run again");
        Err(SeriesError::BadFile { path: path.to_owned(), cause })
    }

    /// Writes the race's file. A file that is already there is never replaced.
    pub(in crate::meeting) fn write(
        self,
        path: &Path,
        label: RaceLabel,
    ) -> Result<(), SeriesError> {
        let (RaceLabel { digest, number }, Self { result, qualifying, revision }) = (label, self);
        let revision = revision.map(AnyRevision::Current);
        let file = RaceFile { version: VERSION, digest, number, result, qualifying, revision };
        Ok(archive::write_unless_there(path, &file)?)
    }

    /// Whether the race's cars are among so many `entries`, and in order of place.
    fn fits(&self, entries: usize) -> bool {
        let is_sound = |cars: Vec<usize>| archive::are_distinct(&cars, entries);
        is_sound(self.result.cars.iter().map(|car| car.entry).collect())
            && self.result.cars.iter().zip(1..).all(|(car, place)| car.place == place)
            && self.qualifying.iter().all(|ranking| {
                is_sound(ranking.grid())
                    && is_sound(ranking.0.iter().map(|car| car.entry).collect())
            })
    }
}
