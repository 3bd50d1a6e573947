//! The file that training writes, whatever the task and the learner.
//!
//! It is a signature line with the format's version, a [`TrainedFile`] in postcard's encoding, and
//! a CRC-32. The parts whose types depend on the task stay encoded until they are asked for.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Preset, stored};
use crate::files::{self, FileError};

const SIGNATURE: &str = "chicane trained policy, format ";
const VERSION: &str = "1\n";

/// Room for the largest grid, as both the best policy and the checkpoint.
const MAX_BYTES: u64 = 256 << 20;

/// Why a trained file cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TrainedFileError {
    #[error(transparent)]
    Unreadable(#[from] FileError),
    #[error("{}: {cause}", path.display())]
    At { path: PathBuf, cause: Box<TrainedFileError> },
    #[error("not a trained file: it does not start with \"{}\"", SIGNATURE.trim_end_matches(", format "))]
    Foreign,
    #[error("its format is not version {}, which this program reads", VERSION.trim())]
    Version,
    #[error("the file is cut short or damaged: its checksum is wrong")]
    Damaged,
    #[error("its {part} cannot be understood: {cause}")]
    Malformed { part: &'static str, cause: String },
    #[error("it was trained on the task {found}, not {wanted}")]
    OtherTask { found: String, wanted: String },
    #[error("it holds no checkpoint, because its training diverged or it was saved slim")]
    NoCheckpoint,
}

impl TrainedFileError {
    /// Adds the file's name to the message.
    pub fn at(self, path: &Path) -> Self {
        Self::At { path: path.to_owned(), cause: Box::new(self) }
    }

    /// A `part` of the file, such as its policy, that makes no sense.
    pub fn malformed(part: &'static str, cause: impl ToString) -> Self {
        Self::Malformed { part, cause: cause.to_string() }
    }
}

/// What a run was asked to do.
#[derive(Clone, Debug)]
pub struct Header {
    /// The task's name.
    pub task: String,
    /// Whose parameters it started from.
    pub preset: Preset,
    /// The seed of all that is random in it.
    pub seed: u64,
    /// The trials that a resumed run goes on to, unless it is told otherwise.
    pub planned_trials: u64,
    /// The trials between two points of the learning curve.
    pub assess_every: u64,
    /// All that is needed to build the task and the learner again, as JSON.
    pub setup: String,
}

stored! { Header {
    task: String, preset: Preset, seed: u64, planned_trials: u64, assess_every: u64, setup: String,
} }

impl Header {
    /// The points of a learning curve, unless a task or its user says otherwise.
    pub const CURVE_POINTS: u64 = 40;

    /// A header with the default preset, and a curve of the usual number of points.
    pub fn new(task: &str, setup: &impl Serialize, seed: u64, planned_trials: u64) -> Self {
        Self {
            task: task.to_owned(),
            preset: Preset::default(),
            seed,
            planned_trials,
            assess_every: planned_trials.div_ceil(Self::CURVE_POINTS),
            setup: serde_json::to_string(setup).expect("a setup is plain data"),
        }
    }
}

/// A point of the learning curve. [`Assessment`](super::Assessment) explains the two figures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// The trials made by then.
    pub trials: u64,
    /// The policy's score.
    pub score: f64,
    /// Its merit.
    pub merit: f64,
}

stored! { Point { trials: u64, score: f64, merit: f64 } }

/// A training run: its best policy, its learning curve and, unless it is slim, a checkpoint.
#[derive(Clone, Debug)]
pub struct TrainedFile {
    /// What the run was asked to do.
    pub header: Header,
    /// The learning curve.
    pub curve: Vec<Point>,
    /// Where on the curve the stored policy comes from.
    pub kept: Point,
    pub(super) policy: Vec<u8>,
    pub(super) checkpoint: Option<Vec<u8>>,
}

stored! { TrainedFile {
    header: Header, curve: Vec<Point>, kept: Point, policy: Vec<u8>, checkpoint: Option<Vec<u8>>,
} }

impl TrainedFile {
    /// Reads a file.
    pub fn load(path: &Path) -> Result<Self, TrainedFileError> {
        Self::from_bytes(&files::read_limited(path, MAX_BYTES)?).map_err(|cause| cause.at(path))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TrainedFileError> {
        let is_cut = !bytes.is_empty() && SIGNATURE.as_bytes().starts_with(bytes);
        let signed = bytes.strip_prefix(SIGNATURE.as_bytes()).ok_or(if is_cut {
            TrainedFileError::Damaged
        } else {
            TrainedFileError::Foreign
        })?;
        let (version, rest) =
            signed.split_at_checked(VERSION.len()).ok_or(TrainedFileError::Damaged)?;
        if version != VERSION.as_bytes() {
            return Err(TrainedFileError::Version);
        }
        match rest.split_last_chunk() {
            Some((body, sum)) if crc32fast::hash(body) == u32::from_le_bytes(*sum) => {
                decode("content", body)
            }
            _ => Err(TrainedFileError::Damaged),
        }
    }

    /// The content of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = encode(self);
        let sum = crc32fast::hash(&body).to_le_bytes();
        [SIGNATURE.as_bytes(), VERSION.as_bytes(), &body, &sum].concat()
    }

    /// Refuses a file for another task.
    pub fn expect_task(&self, wanted: &str) -> Result<(), TrainedFileError> {
        if self.header.task == wanted {
            return Ok(());
        }
        Err(TrainedFileError::OtherTask {
            found: self.header.task.clone(),
            wanted: wanted.to_owned(),
        })
    }

    /// The setup that [`Header::new`] was given.
    pub fn setup<S: DeserializeOwned>(&self) -> Result<S, TrainedFileError> {
        serde_json::from_str(&self.header.setup)
            .map_err(|cause| TrainedFileError::malformed("setup", cause))
    }

    /// The best policy of the run.
    pub fn policy<P: DeserializeOwned>(&self) -> Result<P, TrainedFileError> {
        decode("policy", &self.policy)
    }

    /// The same file without what only resuming needs.
    pub fn slim(self) -> Self {
        Self { checkpoint: None, ..self }
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can be encoded")
}

pub(super) fn decode<T: DeserializeOwned>(
    part: &'static str,
    bytes: &[u8],
) -> Result<T, TrainedFileError> {
    postcard::from_bytes(bytes).map_err(|cause| TrainedFileError::malformed(part, cause))
}
