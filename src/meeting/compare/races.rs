//! The races of a comparison that are worth a look.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::TempDir;

use crate::files::FileError;
use crate::replay::Replay;
use crate::text::safe_file_stem;

/// So many of A's worst losses are reported.
const MAX_LOSSES: usize = 3;

/// One of the two drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The driver in question.
    A,
    /// The driver that A is measured against.
    B,
}

/// Why a race is worth a look.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum NoteKind {
    /// A driver retired.
    Retirement {
        /// The driver that retired.
        driver: Side,
        /// Why the driver retired.
        reason: String,
    },
    /// A got to the end, behind B.
    Loss {
        /// How much later than B driver A finished, or would have finished at its own pace.
        behind_s: f64,
    },
}

/// A race that had a retirement, or was one of A's worst losses.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NotedRace {
    /// What happened.
    #[serde(flatten)]
    pub kind: NoteKind,
    /// The track's name.
    pub track: String,
    /// The track's place among the comparison's tracks.
    #[serde(skip)]
    pub track_index: usize,
    /// The race's own seed.
    pub seed: u64,
    /// Who had the first cars. The rivals follow.
    pub seats: &'static [Side],
    /// Where the race's replay is, if replays were asked for.
    pub replay: Option<PathBuf>,
}

/// Gathers the noted races. Every race is recorded at once, as a program may not repeat itself.
pub(super) struct NotedRaces {
    retirements: Vec<NotedRace>,
    /// A's losses, the worst first.
    losses: Vec<NotedRace>,
    /// The folder of the kept replays, and the spool in which all replays wait to be chosen.
    folders: Option<(PathBuf, TempDir)>,
}

impl NotedRaces {
    pub fn new(replays: Option<&Path>) -> Result<Self, FileError> {
        let open = |folder: &Path| {
            let spool = fs::create_dir_all(folder).and_then(|()| TempDir::new_in(folder));
            Ok((folder.to_owned(), spool.map_err(|cause| FileError::writing(folder, cause))?))
        };
        Ok(Self {
            retirements: Vec::new(),
            losses: Vec::new(),
            folders: replays.map(open).transpose()?,
        })
    }

    /// Where to record a race, if anywhere.
    pub fn recording(&self, track: &str, seed: u64, seats: &[Side]) -> Option<PathBuf> {
        let seats: String = seats.iter().map(|&side| ['a', 'b'][side as usize]).collect();
        let track = safe_file_stem(&Path::new(track).with_extension("").to_string_lossy());
        Some(self.folders.as_ref()?.1.path().join(format!("{track}-{seed}-{seats}.replay")))
    }

    /// Takes in a pair's races, and deletes the `recordings` that are of no more use.
    pub fn add(&mut self, races: impl Iterator<Item = NotedRace>, mut recordings: Vec<PathBuf>) {
        for race in races {
            match race.kind {
                NoteKind::Retirement { .. } => self.retirements.push(race),
                NoteKind::Loss { .. } => self.losses.push(race),
            }
        }
        let loss = |race: &NotedRace| match race.kind {
            NoteKind::Loss { behind_s } => behind_s,
            NoteKind::Retirement { .. } => 0.0,
        };
        self.losses.sort_by(|a, b| loss(b).total_cmp(&loss(a)));
        recordings.extend(
            self.losses.drain(MAX_LOSSES.min(self.losses.len())..).flat_map(|race| race.replay),
        );
        for path in recordings {
            if !self
                .losses
                .iter()
                .chain(&self.retirements)
                .any(|race| race.replay.as_ref() == Some(&path))
            {
                // A file that cannot be removed now goes with the spool.
                fs::remove_file(path).ok();
            }
        }
    }

    /// The retirements and then the losses, with their replays put in place.
    pub fn finish(self) -> Result<Vec<NotedRace>, FileError> {
        let mut races = [self.retirements, self.losses].concat();
        let Some((folder, _spool)) = &self.folders else { return Ok(races) };
        for path in races.iter_mut().flat_map(|race| &mut race.replay) {
            let mut kept = folder.join(path.file_name().unwrap_or_default());
            while kept.exists() && Replay::open(&kept).is_err() {
                kept.add_extension("replay");
            }
            // Two retirements may share a race.
            if path.exists() {
                fs::rename(&path, &kept).map_err(|cause| FileError::writing(&kept, cause))?;
            }
            *path = kept;
        }
        Ok(races)
    }
}
