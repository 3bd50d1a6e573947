//! A season's settings as its folder keeps them, and how they may change.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Season;
use super::name_only::NameOnly;
use crate::digest;
use crate::driver::Entrant;
use crate::meeting::Programme;
use crate::meeting::series::archive::{self, VERSION};
use crate::meeting::series::{RaceLabel, SeriesError, changed_settings};
use crate::track::Track;

/// The settings of the season in a folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// The heading of the site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The season's seed.
    pub seed: u64,
    /// What happens at each track.
    pub programme: Programme,
    drivers: Vec<StoredDriver>,
    /// One for each meeting.
    pub tracks: Vec<Track>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    format_1: Option<Format1>,
}

#[derive(Clone, Serialize, Deserialize)]
struct StoredDriver {
    name: String,
    /// Only format 1 had this, and its races' labels cover it.
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
}

/// How format 1 labelled its races. A race's file is never rewritten, so those labels stay.
#[derive(Clone, Serialize, Deserialize)]
struct Format1 {
    /// Of the whole settings as they were then.
    digest: String,
    /// The races at each track then.
    races: usize,
}

impl Manifest {
    pub(super) const FILE: &str = "settings.json";

    /// The manifest of the season in `folder`, if one has been started there.
    pub fn at(folder: &Path) -> Result<Option<Self>, SeriesError> {
        Ok(archive::read(&folder.join(Self::FILE))?.map(Self::migrate))
    }

    fn migrate(mut self) -> Self {
        if self.version == 1 {
            let (digest, races) = (digest::of_json(&self), self.programme.races);
            self.format_1 = Some(Format1 { digest, races });
        }
        self.drivers.iter_mut().for_each(|driver| driver.fingerprint = None);
        self
    }

    /// Whether the folder is from before a season's whole folder could be published.
    pub(super) fn is_old(&self) -> bool {
        self.version < VERSION
    }

    /// The drivers' names, by entry.
    pub fn names(&self) -> Vec<&str> {
        self.drivers.iter().map(|entry| &*entry.name).collect()
    }

    /// Entrants with the drivers' names, for a season that is only to be shown. They cannot race.
    pub(super) fn names_only(&self) -> Vec<Arc<dyn Entrant>> {
        self.drivers.iter().map(|entry| Arc::new(NameOnly(entry.name.clone())) as _).collect()
    }

    /// The `tracks` with this season's own first, in its order, so that each keeps its meeting.
    pub(super) fn arrange(&self, mut tracks: Vec<Arc<Track>>) -> Vec<Arc<Track>> {
        let take = |old: &Track| {
            Some(tracks.remove(tracks.iter().position(|new| new.name() == old.name())?))
        };
        let kept: Vec<_> = self.tracks.iter().filter_map(take).collect();
        [kept, tracks].concat()
    }

    pub(super) fn of(season: &Season) -> Self {
        let drivers =
            season.names().into_iter().map(|name| StoredDriver { name, fingerprint: None });
        Self {
            version: VERSION,
            title: season.title.clone(),
            seed: season.seed,
            programme: season.programme.clone(),
            drivers: drivers.collect(),
            tracks: season.tracks.iter().map(|track| Track::clone(track)).collect(),
            format_1: None,
        }
    }

    /// The settings of a `season` that has no [`obstacles`](Self::obstacles).
    pub(super) fn grown_to(&self, season: &Season) -> Self {
        Self { drivers: self.drivers.clone(), format_1: self.format_1.clone(), ..Self::of(season) }
    }

    /// The label that a race has if it was stored in format 1.
    pub(super) fn format_1_label(&self, meeting: usize, race: usize) -> Option<RaceLabel> {
        let Format1 { digest, races } = self.format_1.clone()?;
        Some(RaceLabel { digest, number: meeting * races + race })
    }

    /// A line for each way in which the names of the `season`'s drivers are not the stored ones.
    pub(super) fn renaming(&self, season: &Season) -> Vec<String> {
        let now: Vec<_> = season.entrants.iter().map(|entrant| entrant.name()).collect();
        if now == self.names() { Vec::new() } else { changed_list("drivers", self.names(), now) }
    }

    /// For each meeting, a digest of what decides its races. Growth changes none.
    pub(super) fn digests(&self) -> Vec<String> {
        let common = (self.seed, self.programme.racing_part(), self.names());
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
        // A name is only a label, but it takes a stored race to show that the driver is the same.
        if run.is_empty() || self.drivers.len() != season.entrants.len() {
            lines.extend(self.renaming(season));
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
