//! The races of an unfinished search.
//!
//! The seed decides everything else, so a search is resumed by running it again from the beginning,
//! with these results in place of races.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::TuneError;
use super::score::RunFigures;
use crate::diff::{Change, Difference, differences};
use crate::driver::Entrant;
use crate::entry::DriverId;
use crate::files;
use crate::sim::RULES_VERSION;

const FORMAT: &str = "chicane tune 2";
const MAX_FILE_BYTES: u64 = 1 << 30;

/// What a search was asked, and the results that it has so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    format: String,
    seed: u64,
    /// The settings that the results depend on.
    setup: Value,
    rules_version: u32,
    /// The ids of the start and the other drivers, or none if a driver's files changed on the way.
    pub(super) drivers: Vec<DriverId>,
    /// The runs, by their number in the order of the search.
    pub(super) runs: BTreeMap<usize, RunFigures>,
    /// The digest of the entry that an undecided check left, which a longer check may replace.
    pub(super) entry_digest: Option<String>,
}

/// The stored races that must be driven again before they count.
#[derive(Default)]
pub(super) struct Doubt {
    /// The drivers, or the rules, that may have changed. With none, no race is driven again.
    pub suspects: Vec<String>,
    /// Whether all the races are in doubt, or one on each track will do.
    pub covers_all: bool,
}

impl Checkpoint {
    pub(super) fn new(seed: u64, setup: Value, field: &[Arc<dyn Entrant>]) -> Self {
        Self {
            format: FORMAT.into(),
            seed,
            setup,
            rules_version: RULES_VERSION,
            drivers: field.iter().map(|entrant| DriverId::of(&**entrant)).collect(),
            runs: BTreeMap::new(),
            entry_digest: None,
        }
    }

    /// The checkpoint at `path`, if there is a file.
    pub fn read(path: &Path) -> Result<Option<Self>, TuneError> {
        let Some(text) = files::if_exists(files::read_text(path, MAX_FILE_BYTES))? else {
            return Ok(None);
        };
        let read = serde_json::from_str::<Self>(&text).ok();
        let read = read.filter(|checkpoint| checkpoint.format == FORMAT);
        read.map(Some).ok_or_else(|| TuneError::NotACheckpoint(path.to_owned()))
    }

    /// The seed of the search.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub(super) fn write(&self, path: &Path) -> Result<(), TuneError> {
        let bytes = serde_json::to_vec(self).expect("plain data can be written as JSON");
        Ok(files::write_atomically(path, &bytes)?)
    }

    /// Takes over the results of an `earlier` run of the same search, which `field` now drives.
    pub(super) fn resume(
        &mut self,
        earlier: Self,
        field: &[Arc<dyn Entrant>],
    ) -> Result<Doubt, TuneError> {
        let line = |Difference { path, change }| match change {
            Change::Item(name) => format!("{name} has changed"),
            Change::Value { before, now } => {
                format!("{}: was {before}, now {now}", path.last().map_or("", String::as_str))
            }
        };
        let settings = |of: &Self| json!({ "seed": of.seed, "setup": of.setup });
        let changes = differences(&settings(&earlier), &settings(self));
        if !changes.is_empty() {
            return Err(TuneError::Changed(changes.into_iter().map(line).collect()));
        }
        let has_new_rules = earlier.rules_version != self.rules_version;
        let mut suspects = BTreeSet::from_iter(has_new_rules.then_some("the simulator"));
        for (entry, id) in self.drivers.iter().enumerate() {
            if id.reads_beyond_bundle || earlier.drivers.get(entry) != Some(id) {
                suspects.insert(field[entry].name());
            }
        }
        (self.runs, self.entry_digest) = (earlier.runs, earlier.entry_digest);
        Ok(Doubt {
            suspects: suspects.into_iter().map(str::to_owned).collect(),
            covers_all: has_new_rules || earlier.drivers != self.drivers,
        })
    }
}
