//! Batches of episodes in the real simulator: reset, step, reward.
//!
//! There are two levels. An [`Episode`] is one race, in which the caller drives the agents' cars from
//! their situations, and so brings its own observations and actions. A [`Batch`] steps many
//! [`Environment`]s into the caller's buffers; a [`RaceSetup`] makes one of races.
//!
//! ```
//! use chicane::env::{Autoreset, RaceSetup};
//!
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! let stop = Default::default();
//! let mut batch = RaceSetup::new(track.into()).batch(8, &stop)?;
//! let mut buffers = batch.buffers();
//! batch.seed(1);
//! batch.reset(None, buffers.outputs(), &stop)?;
//! let full_throttle = [0.0, 1.0].repeat(8);
//! batch.step(&full_throttle, Autoreset::NextStep, buffers.outputs(), &stop)?;
//! assert!(buffers.rewards.iter().all(|&reward| reward > 0.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod buffers;
mod coach;
mod episode;
mod mechanism;
mod outcome;
mod race;
mod reward;
mod setup;
mod start;
mod workers;

pub use batch::{Autoreset, Batch, BatchSnapshot, Environment, MAX_AGENTS};
pub use buffers::{Buffers, EnvShape, Outputs};
pub use episode::{Episode, EpisodeCars, EpisodeRules};
pub use mechanism::{MechanismEnv, MechanismStart};
pub use outcome::AgentOutcome;
pub use race::{EpisodeOptions, RaceEnv};
pub use reward::{RewardTerms, RewardWeights};
pub use setup::{EpisodeTrack, RaceSetup, RivalPool};
pub use start::Start;

use crate::driver::{Abort, Failure};
use crate::files::FileError;
use crate::sim::SetupError;
use crate::stop::Stopped;

/// Why an environment cannot be made, reset or stepped.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum EnvError {
    /// A setting is outside its limits.
    #[error("{0}")]
    Setting(String),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("the driver {0} cannot start: {1}")]
    Start(String, Failure),
    /// The expert, or the base of a residual, has failed.
    #[error("the {0} has failed: {1}")]
    Coach(&'static str, Failure),
    #[error("{0} is an external driver, which cannot be saved in a snapshot")]
    NoSnapshot(String),
    #[error("the snapshot is of another environment")]
    ForeignSnapshot,
    /// An action has a number that is NaN or infinite. Nothing has been stepped.
    #[error("the action of agent {agent} in environment {environment} is {value}, not finite")]
    Action { environment: usize, agent: usize, value: f64 },
    /// This environment has no episode under way. Nothing has been stepped.
    #[error("environment {0} has no episode under way: call reset first")]
    NeedsReset(usize),
    /// A stop was asked for, or a rival could not be asked.
    #[error(transparent)]
    Abort(#[from] Abort),
    /// A replay cannot be written.
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl From<Stopped> for EnvError {
    fn from(_: Stopped) -> Self {
        Abort::Stopped.into()
    }
}

/// Refuses a `value` of the setting `name` that is outside its `limits`.
pub fn check_range<T: PartialOrd + std::fmt::Display>(
    name: &str,
    value: T,
    limits: std::ops::RangeInclusive<T>,
) -> Result<(), EnvError> {
    if limits.contains(&value) {
        return Ok(());
    }
    let (least, most) = limits.into_inner();
    Err(EnvError::Setting(format!("{name} must be from {least} to {most}, not {value}")))
}
