//! What a replay says of its session before the first frame.

use serde::{Deserialize, Serialize};

use crate::sim::{Edition, Livery, MAX_CARS, Settings, SetupError, Simulator};
use crate::text::entry_label;
use crate::track::Track;

/// Longer names are cut to this many characters.
const MAX_NAME: usize = 200;

/// A session's track, settings and drivers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplayHeader {
    /// The whole track, so that no file is needed.
    pub track: Track,
    /// What was fixed for the session.
    pub settings: Settings,
    /// The seed that the settings were drawn from. A movie has none.
    pub seed: Option<u64>,
    /// The drivers, by entry.
    pub names: Vec<String>,
    /// The colours that drivers chose for their cars, by entry. Empty if no driver chose any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub liveries: Vec<Option<Livery>>,
    #[serde(default = "Edition::first")]
    pub(super) rules: Edition,
}

impl ReplayHeader {
    /// `names` has one for each entry.
    pub fn new(sim: &Simulator, names: &[impl AsRef<str>], seed: u64) -> Self {
        let liveries = &sim.settings().briefing.liveries;
        let has_liveries = liveries.iter().any(Option::is_some);
        let shortened = |name: &str| name.chars().take(MAX_NAME).collect();
        Self {
            track: Track::clone(sim.track()),
            settings: sim.settings().clone(),
            seed: Some(seed),
            names: names.iter().map(|name| shortened(name.as_ref())).collect(),
            liveries: if has_liveries { liveries.clone() } else { Vec::new() },
            rules: Edition::Current,
        }
    }

    /// The drivers' names, each with its entry if it drives several cars.
    pub fn labels(&self) -> Vec<String> {
        let names = self.names.iter().enumerate();
        names.map(|(entry, name)| entry_label(name, entry, &self.names)).collect()
    }

    /// The session's cars on their grid, under an edition of the `rules`.
    pub(super) fn on_grid(&self, rules: Edition) -> Result<Simulator, SetupError> {
        Simulator::with_edition(rules, self.track.clone().into(), self.settings.clone())
    }

    /// Whether the cars, names and grid agree, as they may not in a damaged file.
    pub(super) fn is_consistent(&self) -> bool {
        let Settings { entries, grid, .. } = &self.settings;
        (1..=MAX_CARS).contains(entries)
            && self.names.len() == *entries
            && self.names.iter().all(|name| name.chars().count() <= MAX_NAME)
            && (1..=*entries).contains(&grid.len())
            && grid.iter().all(|entry| entry < entries)
    }
}
