//! A season's settings as its folder keeps them, and how they may change.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::absent::Absent;
use super::archive::{self, VERSION};
use super::{Season, SeasonError};
use crate::diff::{Change, Difference, differences};
use crate::digest;
use crate::driver::Entrant;
use crate::meeting::{Programme, Revision, Scoring};
use crate::track::Track;

/// The settings of the season in a folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// The season's seed.
    pub seed: u64,
    /// What happens at each track.
    pub programme: Programme,
    drivers: Vec<Entry>,
    /// One for each meeting.
    pub tracks: Vec<Track>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) format_1: Option<Format1>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    name: String,
    /// Only in format 1. Now each race says what drove it.
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
}

/// What it takes to read the races of a season that was begun in format 1.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Format1 {
    /// Of the whole settings as they were then.
    pub digest: String,
    /// At each track, then.
    pub races: usize,
    pub revision: Option<Revision>,
}

impl Manifest {
    pub(super) const FILE: &str = "settings.json";

    /// That of the season in `folder`, if one has been started there.
    pub fn at(folder: &Path) -> Result<Option<Self>, SeasonError> {
        archive::read(&folder.join(Self::FILE))
    }

    /// The drivers' names, by entry.
    pub fn names(&self) -> Vec<&str> {
        self.drivers.iter().map(|entry| &*entry.name).collect()
    }

    /// Entrants with the drivers' names, for a season that is only to be shown. They cannot race.
    pub fn stand_ins(&self) -> Vec<Arc<dyn Entrant>> {
        self.drivers.iter().map(|entry| Arc::new(Absent(entry.name.clone())) as _).collect()
    }

    /// The `tracks` with this season's own first, in its order, so that each keeps its meeting.
    pub fn arrange(&self, mut tracks: Vec<Arc<Track>>) -> Vec<Arc<Track>> {
        let take = |old: &Track| {
            Some(tracks.remove(tracks.iter().position(|new| new.name() == old.name())?))
        };
        let kept: Vec<_> = self.tracks.iter().filter_map(take).collect();
        [kept, tracks].concat()
    }

    pub(super) fn of(season: &Season) -> Self {
        let drivers = season.names().into_iter().map(|name| Entry { name, fingerprint: None });
        Self {
            version: VERSION,
            seed: season.seed,
            programme: season.programme.clone(),
            drivers: drivers.collect(),
            tracks: season.tracks.iter().map(|track| Track::clone(track)).collect(),
            format_1: None,
        }
    }

    /// The settings of a `season` that has no [`obstacles`](Self::obstacles).
    pub(super) fn grown_to(&self, season: &Season) -> Self {
        let fingerprints = self.drivers.iter().map(|entry| entry.fingerprint.clone());
        let format_1 = (self.version == 1).then(|| Format1 {
            digest: digest::of_json(self),
            races: self.programme.races,
            revision: fingerprints.collect::<Option<_>>().map(Revision::of_fingerprints),
        });
        let drivers = self.drivers.iter().map(|entry| Entry { fingerprint: None, ..entry.clone() });
        Self {
            drivers: drivers.collect(),
            format_1: format_1.or(self.format_1.clone()),
            ..Self::of(season)
        }
    }

    /// For each meeting, a digest of what decides its races. Growth changes none.
    pub(super) fn digests(&self) -> Vec<String> {
        let common = (self.seed, racing_part(&self.programme), self.names());
        self.tracks.iter().enumerate().map(|meeting| digest::of_json(&(&common, meeting))).collect()
    }

    /// A line for each thing that keeps this season from becoming that `season`, when these races
    /// have been `run`, each given by its meeting and its number there.
    pub(super) fn obstacles(&self, season: &Season, run: &[(usize, usize)]) -> Vec<String> {
        let mut lines =
            changed_settings((self.seed, &self.programme), (season.seed, &season.programme));
        if let Some(last) =
            run.iter().map(|(_, race)| race + 1).max().filter(|&last| last > season.programme.races)
        {
            let (before, now) = (self.programme.races, season.programme.races);
            lines.push(format!("races: was {before}, now {now}, and race {last} has been run"));
        }
        let is_same = |(entry, entrant): (&Entry, &Arc<dyn Entrant>)| {
            // Format 1 called every driver after its file.
            let is_stem = |path: &Path| {
                path.file_stem()
                    .is_some_and(|stem| entry.name.starts_with(&*stem.to_string_lossy()))
            };
            entry.name == entrant.name()
                || ((self.version == 1 || self.format_1.is_some())
                    && entrant.files().iter().any(|path| is_stem(path)))
        };
        let now: Vec<_> = (season.entrants.iter().enumerate())
            .map(|(index, entrant)| match self.drivers.get(index) {
                Some(entry) if is_same((entry, entrant)) => &entry.name,
                _ => entrant.name(),
            })
            .collect();
        if now != self.names() {
            lines.extend(changed_list("drivers", self.names(), now));
        }
        let visited =
            run.iter().map(|(meeting, _)| meeting + 1).max().unwrap_or(0).min(self.tracks.len());
        let before: Vec<_> = self.tracks.iter().map(Track::name).collect();
        let now: Vec<_> = season.tracks.iter().map(|track| track.name()).collect();
        if now.starts_with(&before[..visited]) {
            let edited = self.tracks[..visited]
                .iter()
                .zip(&season.tracks)
                .filter(|(old, new)| *old != &***new);
            lines.extend(edited.map(|(track, _)| format!("track {} has changed", track.name())));
        } else {
            lines.extend(changed_list("tracks", before, now));
        }
        lines.dedup();
        lines
    }
}

/// A programme without what may change once races have been run.
fn racing_part(programme: &Programme) -> Programme {
    Programme { races: 1, scoring: Scoring::default(), ..programme.clone() }
}

/// A line for each difference between two seeds and programmes that would change a race.
pub(in crate::meeting) fn changed_settings(
    before: (u64, &Programme),
    now: (u64, &Programme),
) -> Vec<String> {
    let mut found = differences(&racing_part(before.1), &racing_part(now.1));
    let seed = |seed: u64| serde_json::json!({ "seed": seed });
    found.extend(differences(&seed(before.0), &seed(now.0)));
    let line = |Difference { path, change }| {
        let name = path.join(" ").replace('_', " ");
        match change {
            Change::Value { before, now } if name == "qualifying cut" => {
                // The usual cut is not stored.
                let usual = |cut: String| {
                    if cut == "off" { "1.2".into() } else { cut.replace("none", "off") }
                };
                format!("{name}: was {}, now {}", usual(before), usual(now))
            }
            Change::Value { before, now } => format!("{name}: was {before}, now {now}"),
            Change::Item(item) => format!("{name}: {item} has changed"),
        }
    };
    found.into_iter().map(line).collect()
}

/// Such as "drivers added: bee".
fn changed_list(what: &str, before: Vec<&str>, now: Vec<&str>) -> Vec<String> {
    let (mut added, mut removed) = (now.clone(), Vec::new());
    for name in &before {
        match added.iter().position(|other| other == name) {
            Some(index) => _ = added.remove(index),
            None => removed.push(*name),
        }
    }
    if added.is_empty() && removed.is_empty() {
        return vec![format!("{what} are in another order: were {}", before.join(", "))];
    }
    let changes =
        [("added", added), ("removed", removed)].into_iter().filter(|(_, names)| !names.is_empty());
    changes.map(|(change, names)| format!("{what} {change}: {}", names.join(", "))).collect()
}
