//! What training and evaluation can fail with.

use std::path::PathBuf;

use crate::cockpit::ScenarioError;
use crate::env::EnvError;
use crate::files::FileError;
use crate::learn::{Divergence, SettingsError, TrainedFileError};
use crate::outputs::ClaimError;
use crate::task::tracking::ProfileError;
use crate::track::OpenTrack;

/// Why a task cannot be trained or evaluated.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TaskError {
    #[error("cannot start from {}: {cause}", from.display())]
    CannotStart { from: PathBuf, cause: String },
    #[error("{} was started with {before}, and cannot be resumed with {now}", path.display())]
    Changed { path: PathBuf, before: String, now: String },
    #[error("{} has not begun, and the other seeds started from {origin}", path.display())]
    NotBegun { path: PathBuf, origin: String },
    #[error("the rivals {0:?} are not built in, and a trained file may not have them run")]
    RivalsNotBuiltIn(Vec<String>),
    #[error("{} is a saved network", .0.display())]
    SavedNetwork(PathBuf),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    #[error(transparent)]
    Diverged(#[from] Divergence),
    #[error(transparent)]
    TrainedFile(#[from] TrainedFileError),
    #[error(transparent)]
    Profile(#[from] ProfileError),
    #[error(transparent)]
    Claim(#[from] ClaimError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    OpenTrack(#[from] OpenTrack),
    #[error(transparent)]
    Setup(#[from] crate::sim::SetupError),
    #[error(transparent)]
    Session(#[from] crate::session::SessionError),
    #[error(transparent)]
    Env(#[from] EnvError),
}
