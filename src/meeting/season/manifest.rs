//! A season's settings as its folder keeps them, and how two sets of them differ.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Schedule;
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
        let mut lines = Vec::new();
        compare_values("seed", &before.seed.into(), &self.seed.into(), &mut lines);
        let programme = |of: &Self| serde_json::to_value(&of.programme).unwrap_or_default();
        compare_values("", &programme(before), &programme(self), &mut lines);
        let names =
            |of: &Self| of.drivers.iter().map(|entry| entry.name.clone()).collect::<Vec<_>>();
        compare_lists("driver", &names(before), &names(self), String::as_str, &mut lines);
        compare_lists("track", &before.tracks, &self.tracks, Track::name, &mut lines);
        lines.extend((before.heats != self.heats).then(|| "the heats have changed".into()));
        lines
    }
}

fn compare_values(name: &str, before: &Value, now: &Value, lines: &mut Vec<String>) {
    if let (Value::Object(old), Value::Object(new)) = (before, now) {
        for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let name = format!("{name} {}", key.replace('_', " "));
            compare_values(name.trim_start(), &before[key], &now[key], lines);
        }
    } else if before != now {
        let shown = |value: &Value| match value {
            Value::Null | Value::Bool(false) => "off".into(),
            Value::Object(_) | Value::Bool(true) => "on".into(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        lines.push(format!("{name}: was {}, now {}", shown(before), shown(now)));
    }
}

fn compare_lists<T: PartialEq>(
    kind: &str,
    before: &[T],
    now: &[T],
    name: impl Fn(&T) -> &str,
    lines: &mut Vec<String>,
) {
    let [old, new] = [before, now].map(|list| list.iter().map(&name).collect::<Vec<_>>());
    if old != new {
        return lines.push(format!("{kind}s: were {}; now {}", old.join(", "), new.join(", ")));
    }
    let changed = before.iter().zip(now).filter(|(old, new)| old != new);
    let changed: BTreeSet<_> = changed.map(|(_, new)| name(new)).collect();
    lines.extend(changed.iter().map(|name| format!("{kind} {name} has changed")));
}
