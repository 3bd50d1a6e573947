//! A season's settings as its folder keeps them, and how two sets of them differ.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Schedule;
use crate::diff::{Change, Difference, differences};
use crate::meeting::{Programme, Revision};
use crate::track::Track;

pub(super) const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    version: u32,
    pub seed: u64,
    programme: Programme,
    drivers: Vec<Entry>,
    tracks: Vec<Track>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    heats: Vec<Vec<usize>>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    /// Only in format 1. Now each race says what drove it.
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
}

impl Manifest {
    pub fn of(season: Schedule) -> Self {
        let drivers = (season.entrants.iter())
            .map(|driver| Entry { name: driver.name().into(), fingerprint: None });
        Self {
            version: VERSION,
            seed: season.seed,
            programme: season.programme.clone(),
            drivers: drivers.collect(),
            tracks: season.tracks.iter().map(|track| Track::clone(track)).collect(),
            heats: season.heats.to_vec(),
        }
    }

    /// What drove the races of format 1.
    pub fn revision(&self) -> Option<Revision> {
        let fingerprints = self.drivers.iter().map(|entry| entry.fingerprint.clone());
        fingerprints.collect::<Option<_>>().map(Revision::of_fingerprints)
    }

    /// A line for each thing that is not as it was `before`.
    pub fn differences(&self, before: &Self) -> Vec<String> {
        let mut found = differences(&before.programme, &self.programme);
        let rest = |of: &Self| {
            let drivers: Vec<_> = of.drivers.iter().map(|entry| &entry.name).collect();
            json!({ "seed": of.seed, "drivers": drivers, "tracks": of.tracks })
        };
        found.extend(differences(&rest(before), &rest(self)));
        let line = |Difference { path, change }| match (path.join(" ").replace('_', " "), change) {
            (_, Change::Item(name)) => format!("track {name} has changed"),
            (list, Change::Value { before, now }) if list == "drivers" || list == "tracks" => {
                format!("{list}: were {before}; now {now}")
            }
            (name, Change::Value { before, now }) => format!("{name}: was {before}, now {now}"),
        };
        let heats = (before.heats != self.heats).then(|| "the heats have changed".into());
        found.into_iter().map(line).chain(heats).collect()
    }
}
