//! The races of an unfinished search.
//!
//! The seed decides everything else, so a search is resumed by running it again from the beginning,
//! with these results in place of races.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::TuneError;
use super::score::Run;
use crate::diff::{Change, Difference, differences};
use crate::files;

const FORMAT: &str = "chicane tune 1";
const MAX_FILE_BYTES: u64 = 1 << 30;

/// What a search was asked, and the results that it has so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    format: String,
    seed: u64,
    /// All else that the results depend on.
    setup: Value,
    /// By their number in the order of the search.
    pub(super) runs: BTreeMap<usize, Run>,
}

impl Checkpoint {
    pub(super) fn new(seed: u64, setup: Value) -> Self {
        Self { format: FORMAT.into(), seed, setup, runs: BTreeMap::new() }
    }

    /// The checkpoint at `path`, if there is a file.
    pub fn read(path: &Path) -> Result<Option<Self>, TuneError> {
        let bytes = match files::read_limited(path, MAX_FILE_BYTES) {
            Err(error) if error.cause.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes?,
        };
        let read = serde_json::from_str::<Self>(&encoding_rs::UTF_8.decode(&bytes).0).ok();
        let read = read.filter(|checkpoint| checkpoint.format == FORMAT);
        read.map(Some).ok_or_else(|| TuneError::NotACheckpoint(path.to_owned()))
    }

    /// The seed of its search.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub(super) fn write(&self, path: &Path) -> Result<(), TuneError> {
        let bytes = serde_json::to_vec(self).expect("plain data can be written as JSON");
        Ok(files::write_atomically(path, &bytes)?)
    }

    /// Takes over the results of an `earlier` run of the same search.
    pub(super) fn resume(&mut self, earlier: Self) -> Result<(), TuneError> {
        let runs = earlier.runs;
        let earlier = Self { runs: BTreeMap::new(), ..earlier };
        let line = |Difference { path, change }| match change {
            Change::Item(name) => format!("{name} has changed"),
            Change::Value { before, now } => {
                format!("{}: was {before}, now {now}", path.last().map_or("", String::as_str))
            }
        };
        let changes: Vec<_> = differences(&earlier, self).into_iter().map(line).collect();
        self.runs = runs;
        if changes.is_empty() { Ok(()) } else { Err(TuneError::Changed(changes)) }
    }
}
