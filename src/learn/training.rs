//! The training loop, for any learner on any task.
//!
//! [`Training`] lets a [`Learner`] work within a [`Budget`], assesses its policy at fixed numbers
//! of trials, saves checkpoints, and tells a [`Monitor`] what to show. The budget, the clock and a
//! stop only choose where a run stops, never what it computes: a run that is stopped and resumed
//! ends with the bytes of an unbroken one.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::file::{Appendix, decode_start, encode};
use super::{Diagnostics, Header, Point, TrainedFile, TrainedFileError};
use crate::files::{self, FileError};
use crate::stop::StopToken;

/// A longer curve loses every other point, so that memory does not grow with the run.
const MAX_POINTS: usize = 2000;

const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// A way to improve a policy for the task `T`. Its stored form is the checkpoint, so that form must
/// hold all that steers learning, the random generator included.
pub trait Learner<T>: Serialize + DeserializeOwned {
    /// What the learner produces.
    type Policy: Serialize + DeserializeOwned;

    /// Whether a run keeps its latest policy rather than the one of most merit.
    const KEEPS_LATEST: bool = false;

    /// Learns a little: a stop waits for this.
    fn learn(&mut self, task: &T) -> Result<(), Divergence>;

    /// The trials made so far.
    fn trials(&self) -> u64;

    /// Whether more trials would change nothing.
    fn has_converged(&self) -> bool {
        false
    }

    /// The present policy.
    fn policy(&self) -> Self::Policy;

    /// Tries a policy out, always in the same way.
    fn assess(task: &T, policy: &mut Self::Policy) -> Assessment;

    /// Measures the value function behind its present `policy`, if there is one.
    fn diagnose(&self, _task: &T, _policy: &Self::Policy) -> Option<Diagnostics> {
        None
    }

    /// Makes an untrained learner start from `policy`, or says why it cannot.
    fn adopt(&mut self, _task: &T, _policy: Self::Policy) -> Result<(), String> {
        Err("this learner can only start from nothing".into())
    }
}

/// How good a policy is; more is better.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The figure that is reported for the policy.
    pub score: f64,
    /// What the best policy is chosen by. Measure it on other starts than the score.
    pub merit: f64,
    /// Shown beside the score while training.
    pub note: String,
}

/// Why learning cannot go on.
#[derive(Debug, thiserror::Error)]
#[error("{symptom}")]
pub struct Divergence {
    /// What went wrong.
    pub symptom: String,
    /// The name of the setting whose value is the likely cause.
    pub too_high: &'static str,
}

/// A run stops at the first limit that it reaches.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Counted from the start of training, across resumptions.
    pub trials: u64,
    /// Counted from the start of this run.
    pub time: Option<Duration>,
}

/// Why a run ended.
#[derive(Debug)]
pub enum Ending {
    /// The budget is spent, or the learner has converged.
    Finished,
    /// The run's stop token was set.
    Stopped,
    /// Learning could not go on.
    Diverged(Divergence),
}

/// Watches a run. `()` is the monitor that does nothing.
pub trait Monitor {
    /// Called between two pieces of learning.
    fn advanced(&mut self, _trials: u64) {}

    /// Called at each new point of the learning curve.
    fn assessed(&mut self, _trials: u64, _latest: &Assessment, _best: &Point) {}

    /// Called at the start, and then every few seconds.
    fn checkpointed(&mut self, _checkpoint: &TrainedFile) {}
}

impl Monitor for () {}

/// A learner at work on a task, with its learning curve and its best policy.
pub struct Training<'a, T, L> {
    task: &'a T,
    header: Header,
    learner: L,
    history: History,
    stop: StopToken,
    checkpoint_path: Option<&'a Path>,
}

#[derive(Clone, Serialize, Deserialize)]
struct History {
    curve: Vec<Point>,
    best: Point,
    best_policy: Vec<u8>,
}

impl<'a, T, L: Learner<T>> Training<'a, T, L> {
    /// Begins a run, by assessing the untrained learner.
    pub fn start(task: &'a T, header: Header, learner: L) -> Self {
        let (best, best_policy, _) = Self::assess(task, &learner);
        let history = History { curve: vec![best], best, best_policy };
        Self { task, header, learner, history, stop: StopToken::default(), checkpoint_path: None }
    }

    /// Goes on from a file's checkpoint.
    pub fn resume(task: &'a T, file: TrainedFile) -> Result<Self, TrainedFileError> {
        let checkpoint = file.checkpoint.ok_or(TrainedFileError::NoCheckpoint)?;
        let ((learner, mut history), appendix): ((L, History), _) =
            decode_start("checkpoint", &checkpoint)?;
        Appendix::restore(appendix, &mut history.best, &mut history.curve)?;
        let header = file.header;
        Ok(Self {
            task,
            header,
            learner,
            history,
            stop: StopToken::default(),
            checkpoint_path: None,
        })
    }

    /// Lets `stop` end a run early.
    pub fn stopped_by(self, stop: StopToken) -> Self {
        Self { stop, ..self }
    }

    /// Has a run write its checkpoints to `path`, unless that is a stream, which can take only the
    /// finished file.
    pub fn saved_to(self, path: &'a Path) -> Self {
        Self { checkpoint_path: (!files::is_stream(path)).then_some(path), ..self }
    }

    /// What the run was asked to do.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The learner, as it is now.
    pub fn learner(&self) -> &L {
        &self.learner
    }

    /// The file from which the run can be resumed as it is now.
    pub fn checkpoint(&self) -> TrainedFile {
        self.file(self.history.clone())
    }

    /// Trains, and returns the file to save.
    pub fn run(
        &mut self,
        budget: Budget,
        monitor: &mut impl Monitor,
    ) -> Result<(TrainedFile, Ending), FileError> {
        let started = Instant::now();
        let mut next_save = started;
        let ending = loop {
            let before = self.learner.trials();
            monitor.advanced(before);
            let out_of_time = budget.time.is_some_and(|time| started.elapsed() >= time);
            if before >= budget.trials || out_of_time || self.learner.has_converged() {
                break Ending::Finished;
            } else if self.stop.is_stopped() {
                break Ending::Stopped;
            }
            let now = Instant::now();
            if now >= next_save {
                let checkpoint = self.checkpoint();
                monitor.checkpointed(&checkpoint);
                if let Some(path) = self.checkpoint_path {
                    files::write_atomically(path, &checkpoint.to_bytes())?;
                }
                next_save = now + SAVE_INTERVAL.max(20 * now.elapsed());
            }
            if let Err(cause) = self.learner.learn(self.task) {
                return Ok((self.checkpoint().slim(), Ending::Diverged(cause)));
            }
            let every = self.header.assess_every.max(1);
            if self.learner.trials() / every > before / every {
                let latest = Self::assess(self.task, &self.learner);
                self.history.extend(latest, L::KEEPS_LATEST, monitor);
            }
        };
        // An unbroken run would not assess here, so this point stays out of the checkpoint.
        let mut shown = self.history.clone();
        if shown.curve.last().is_none_or(|last| last.trials != self.learner.trials()) {
            shown.extend(Self::assess(self.task, &self.learner), L::KEEPS_LATEST, monitor);
        }
        Ok((self.file(shown), ending))
    }

    fn assess(task: &T, learner: &L) -> (Point, Vec<u8>, Assessment) {
        let mut policy = learner.policy();
        let assessment = L::assess(task, &mut policy);
        let Assessment { score, merit, .. } = assessment;
        let diagnostics = learner.diagnose(task, &policy);
        (Point { trials: learner.trials(), score, merit, diagnostics }, encode(&policy), assessment)
    }

    fn file(&self, shown: History) -> TrainedFile {
        let appendix = Appendix::encode(None, &self.history.best, &self.history.curve);
        TrainedFile {
            header: self.header.clone(),
            curve: shown.curve,
            kept: shown.best,
            policy: shown.best_policy,
            checkpoint: Some([encode(&(&self.learner, &self.history)), appendix].concat()),
        }
    }
}

impl History {
    fn extend(
        &mut self,
        (point, policy, assessment): (Point, Vec<u8>, Assessment),
        is_kept: bool,
        monitor: &mut impl Monitor,
    ) {
        if self.curve.len() >= MAX_POINTS {
            self.curve = self.curve.iter().copied().step_by(2).collect();
        }
        self.curve.push(point);
        if is_kept || point.merit >= self.best.merit || self.best.merit.is_nan() {
            (self.best, self.best_policy) = (point, policy);
        }
        monitor.assessed(point.trials, &assessment, &self.best);
    }
}
