//! The file of a finished race, and the migration of its older formats.
//!
//! The file is published. A race in which a driver had words of its own is also kept whole in the
//! user's state folder, under the digest of what was published.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::archive::{self, Archive, RACES, VERSION};
use super::{FinishedRace, Revision, SeriesError};
use crate::digest;
use crate::driver::{Diagnosis, FailureKind};
use crate::meeting::{Qualifying, RaceResult};

const FAILURES: &str = "failures";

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
        let Self { version, digest, number, result, qualifying, .. } = self;
        let mut race = FinishedRace { result, qualifying, revision };
        for (reason, failure) in race.retirements().filter(|_| version < 3) {
            *failure = diagnose(reason);
        }
        (RaceLabel { digest, number }, race)
    }

    /// The file of a `race`, less the drivers' own words, which are set aside.
    fn publishing(RaceLabel { digest, number }: RaceLabel, race: FinishedRace) -> Self {
        let published = race.clone().published();
        if published != race
            && let Some(path) = archive::private_path(FAILURES, &published)
        {
            let (digest, FinishedRace { result, qualifying, .. }) = (digest.clone(), race);
            let file =
                Self { version: VERSION, digest, number, result, qualifying, revision: None };
            // No result depends on the words, and the run has shown them.
            let _ = archive::write_private(&path, &file);
        }
        let FinishedRace { result, qualifying, revision } = published;
        let revision = revision.map(AnyRevision::Current);
        Self { version: VERSION, digest, number, result, qualifying, revision }
    }
}

/// The parts of a failure that formats 1 and 2 stored as one sentence.
fn diagnose(reason: &str) -> Option<Diagnosis> {
    use FailureKind::*;
    let (summary, words) = reason.split_once(" after saying '").unzip();
    let (when, deed) = reason.split_once(", the driver ")?;
    let kinds = [
        (Exited, &["exited", "closed"][..]),
        (Crashed, &["crashed", "was killed"]),
        (TimedOut, &["timed out"]),
        (NotFinite, &["sent a number", "gave no number"]),
        (BadReply, &["sent", "answered", "overwrote"]),
        (OverLimit, &["used", "wrote"]),
    ];
    Some(Diagnosis {
        kind: kinds.iter().find(|(_, verbs)| verbs.iter().any(|verb| deed.starts_with(verb)))?.0,
        tick: when.strip_prefix("on tick ").and_then(|tick| tick.parse().ok()),
        summary: summary.unwrap_or(reason).into(),
        words: words.map(|words| words.strip_suffix('\'').unwrap_or(words).into()),
    })
}

impl Archive {
    /// Takes the drivers' own words out of the races that formats 1 and 2 stored with them.
    pub fn publish_old_races(&self) -> Result<(), SeriesError> {
        for name in Vec::from_iter(self.list(RACES).filter(|name| name.ends_with(".json"))) {
            let path = self.path.join(RACES).join(name);
            // A damaged file is named by whatever needs its race.
            let Ok(Some(file)) = archive::read::<RaceFile>(&path) else { continue };
            let (label, race) = file.migrate();
            if race.clone().published() != race {
                archive::write(&path, &RaceFile::publishing(label, race))?;
            }
        }
        Ok(())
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
        Ok(archive::write_unless_there(path, &RaceFile::publishing(label, self))?)
    }

    /// The race with the drivers' own words, if this user has them.
    pub(in crate::meeting) fn with_words(mut self) -> Self {
        let has_retirement = self.retirements().next().is_some();
        let path = has_retirement.then(|| archive::private_path(FAILURES, &self)).flatten();
        match path.and_then(|path| archive::read(&path).ok()?) {
            Some(RaceFile { result, qualifying, .. }) => Self { result, qualifying, ..self },
            None => self,
        }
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
