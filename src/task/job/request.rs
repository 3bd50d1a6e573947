//! What a caller asks of a training job, and how it hears of the progress.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::driver::Entrant;
use crate::learn::{Budget, Ending, Monitor, Overrides, Preset, TrainedFile};
use crate::outputs::Claims;
use crate::stop::StopToken;
use crate::task::tracking::ProfileChoice;
use crate::task::{TaskError, TaskKind, TaskNotice};
use crate::track::Track;

/// A training run, or a sweep of several seeds. A choice that is left open comes from the resumed
/// file, or else from the file to start from, or else from the preset.
pub struct TrainingJob {
    /// What to learn.
    pub task: TaskKind,
    /// The trained file. A sweep adds each seed's number to its name.
    pub output: PathBuf,
    /// The job's inputs, and whether an output may replace a file, as it must when resuming.
    pub claims: Claims,
    /// Whose parameters to start from.
    pub preset: Option<Preset>,
    /// The parameters that differ from the preset's.
    pub overrides: Overrides,
    /// The seed, or a sweep's first seed.
    pub seed: Option<u64>,
    /// How many seeds to train, if the job is a sweep.
    pub seeds: Option<u64>,
    /// The trained file or the built-in driver to start from.
    pub from: Option<PathBuf>,
    /// Whether to go on from the checkpoint in the output.
    pub resume: bool,
    /// The trials at which each seed stops, counting those of earlier runs.
    pub trials: Option<u64>,
    /// How long each seed may train. Without `trials`, this is the only limit.
    pub time: Option<Duration>,
    /// The trials between two points of the learning curve.
    pub assess_every: Option<u64>,
    /// Whether a finished file leaves its checkpoint out.
    pub slim: bool,
    /// The tracks that a driver trains on.
    pub tracks: Vec<Track>,
    /// Racecraft's fixed rivals, each with the label that the trained file keeps of it.
    pub rivals: Vec<(String, Arc<dyn Entrant>)>,
    /// The profile of a tracking task.
    pub profile: ProfileChoice,
    /// Ends the job early, with a checkpoint of every seed.
    pub stop: StopToken,
}

impl TrainingJob {
    /// The seed of a job that names none.
    pub const DEFAULT_SEED: u64 = 1;

    /// Puts the given tracks, if there are any, in place of all of a setup's. A resumed setup
    /// keeps its `generated` tracks.
    pub(super) fn replace_tracks(&self, tracks: &mut Vec<Track>, generated: &mut usize) {
        if !self.tracks.is_empty() {
            tracks.clone_from(&self.tracks);
            *generated = if self.resume { *generated } else { 0 };
        }
    }
}

/// A seed whose training is over, and whose file is written.
pub struct SavedRun {
    /// What was written.
    pub file: TrainedFile,
    /// The trials made.
    pub trials: u64,
    /// Why training ended.
    pub ending: Ending,
}

/// Follows a job. The seeds of a sweep report from several threads, and a single run from the
/// caller's.
pub trait JobReporter: Sync {
    /// Follows one seed.
    type Monitor: Monitor;

    /// What a seed fails with.
    type Error: From<TaskError> + Send;

    /// Passes on news.
    fn notice(&self, notice: TaskNotice);

    /// The seed that is saved at `path` is about to train.
    fn begin(&self, path: &Path, budget: Budget) -> Result<Self::Monitor, Self::Error>;

    /// That seed has been saved.
    fn end(&self, path: &Path, monitor: Self::Monitor, run: SavedRun) -> Result<(), Self::Error>;
}
