//! The file that training writes, whatever the task and the learner.
//!
//! A trained file is a signature line with the format's version, a [`TrainedFile`] in postcard's
//! encoding, and a CRC-32. The parts whose types depend on the task stay encoded until they are
//! asked for. The content and the checkpoint each end with an `Appendix`, which format 1 lacks.
//!
//! The encoding names no fields: a struct is its values in order, and a variant is its number. So
//! in a policy, a learner or a task's state, stored fields never change or move, a new field needs
//! `#[serde(skip)]`, and an enum's new variants go last.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Preset;
use crate::files::{self, FileError};

const SIGNATURE: &str = "chicane trained policy, format ";
const VERSION: &[u8; 2] = b"2\n";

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
    #[error("its format is not version 1 or 2, which this program reads")]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// The task's name.
    pub task: String,
    /// The preset that the run started from.
    pub preset: Preset,
    /// The seed of the run's random numbers.
    pub seed: u64,
    /// The trials that a resumed run goes on to, unless it is told otherwise.
    pub planned_trials: u64,
    /// The trials between two points of the learning curve.
    pub assess_every: u64,
    /// All that is needed to build the task and the learner again, as JSON.
    pub setup: String,
    /// The name of the trained policy that the run started from, if any. It is stored in the appendix.
    #[serde(skip)]
    pub origin: Option<String>,
}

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
            origin: None,
        }
    }
}

/// A point of the learning curve. [`Assessment`](super::Assessment) explains the two figures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The trials made by then.
    pub trials: u64,
    /// The policy's score.
    pub score: f64,
    /// The policy's merit.
    pub merit: f64,
    /// The means of the policy's value function, if it has one. They are stored in the appendix.
    #[serde(skip)]
    pub diagnostics: Option<Diagnostics>,
}

/// Means over a fixed sample of states (Coulom 2002, Figures 5.3 and 5.4).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics {
    /// ⟨V⟩. This is the thesis's V, and not s_γ·V.
    pub mean_value: f64,
    /// ⟨H²⟩, which is 0 for a solution of the Hamilton-Jacobi-Bellman equation.
    pub mean_squared_hamiltonian: f64,
}

/// What format 2 adds to a file's content or its checkpoint.
#[derive(Serialize, Deserialize)]
pub(super) struct Appendix {
    origin: Option<String>,
    /// The kept point's diagnostics, and then the curve's.
    diagnostics: Vec<Option<Diagnostics>>,
}

impl Appendix {
    pub fn encode(origin: Option<String>, kept: &Point, curve: &[Point]) -> Vec<u8> {
        let diagnostics = [kept].into_iter().chain(curve).map(|point| point.diagnostics).collect();
        encode(&Self { origin, diagnostics })
    }

    /// Gives the points their diagnostics, and returns the origin. Empty `bytes` migrate format 1.
    pub fn restore(
        bytes: &[u8],
        kept: &mut Point,
        curve: &mut [Point],
    ) -> Result<Option<String>, TrainedFileError> {
        if bytes.is_empty() {
            return Ok(None);
        }
        let Self { origin, diagnostics } = decode("curve", bytes)?;
        for (point, diagnostics) in [kept].into_iter().chain(curve).zip(diagnostics) {
            point.diagnostics = diagnostics;
        }
        Ok(origin)
    }
}

/// A training run: its best policy, its learning curve and, unless it is slim, a checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

impl TrainedFile {
    /// A file for a policy that was trained elsewhere, and so has no curve and no checkpoint.
    pub fn of_policy(header: Header, policy: &impl Serialize) -> Self {
        let kept = Point { trials: 0, score: 0.0, merit: 0.0, diagnostics: None };
        Self { header, curve: Vec::new(), kept, policy: encode(policy), checkpoint: None }
    }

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
        let (version, rest) = signed.split_first_chunk().ok_or(TrainedFileError::Damaged)?;
        if ![b"1\n", VERSION].contains(&version) {
            return Err(TrainedFileError::Version);
        }
        match rest.split_last_chunk() {
            Some((body, sum)) if crc32fast::hash(body) == u32::from_le_bytes(*sum) => {
                let (mut file, appendix): (Self, _) = decode_start("content", body)?;
                file.header.origin = Appendix::restore(appendix, &mut file.kept, &mut file.curve)?;
                Ok(file)
            }
            _ => Err(TrainedFileError::Damaged),
        }
    }

    /// Encodes the file in the current format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let appendix = Appendix::encode(self.header.origin.clone(), &self.kept, &self.curve);
        let body = [encode(self), appendix].concat();
        let sum = crc32fast::hash(&body).to_le_bytes();
        [SIGNATURE.as_bytes(), VERSION, &body, &sum].concat()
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

    /// Whether the file has no checkpoint.
    pub fn is_slim(&self) -> bool {
        self.checkpoint.is_none()
    }

    /// Drops the checkpoint, which only resuming needs.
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
    Ok(decode_start(part, bytes)?.0)
}

/// Also returns the bytes that follow the value.
pub(super) fn decode_start<'a, T: DeserializeOwned>(
    part: &'static str,
    bytes: &'a [u8],
) -> Result<(T, &'a [u8]), TrainedFileError> {
    postcard::take_from_bytes(bytes).map_err(|cause| TrainedFileError::malformed(part, cause))
}
