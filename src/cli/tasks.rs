//! What `train` and `eval` share: some flags, and the words for the tasks' errors and notices.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::anyhow;

use super::options::Tracks;
use super::{UsageError, claim, output};
use crate::cockpit::ScenarioError;
use crate::learn::Divergence;
use crate::learn::actor_critic::Range;
use crate::task::tracking::{ProfileChoice, TrackingSetup};
use crate::task::{TaskError, TaskNotice};
use crate::track::Track;

/// The `--track` flag, whose help each command gives.
#[derive(clap::Args)]
pub struct TaskTracks {
    #[arg(id = "track", long = "track", value_name = "TRACK", num_args = 1..)]
    pub names: Vec<PathBuf>,
    #[command(flatten)]
    pub folders: Tracks,
}

impl TaskTracks {
    /// The named tracks, which may be none.
    pub fn load(&self) -> anyhow::Result<Vec<Arc<Track>>> {
        match self.names.is_empty() {
            true => Ok(Vec::new()),
            false => Tracks::all_or_none(self.folders.load_each(&self.names)),
        }
    }
}

#[derive(clap::Args)]
pub struct ProfileArgs {
    /// Rows of seconds and set-point (turbine: wind speed), in place of the task's own profile
    #[arg(long, value_name = "FILE.csv")]
    profile: Option<PathBuf>,
    /// Seconds in an episode; a shorter profile repeats [default: 50 for pitch, else 200]
    #[arg(long, value_name = "S", value_parser = duration)]
    duration: Option<f64>,
}

impl ProfileArgs {
    pub fn choice(&self) -> ProfileChoice {
        ProfileChoice { path: self.profile.clone(), duration_s: self.duration }
    }
}

fn duration(seconds: &str) -> Result<f64, String> {
    let range @ Range(least, most) = TrackingSetup::DURATIONS_S;
    let seconds = seconds.parse().ok().filter(|&seconds| range.contains(seconds));
    seconds.ok_or_else(|| format!("expected a number of seconds from {least} to {most}"))
}

/// The flag that sets a parameter.
pub fn flag(parameter: &str) -> String {
    format!("--{}", parameter.replace('_', "-"))
}

pub fn advice(Divergence { symptom, too_high }: &Divergence) -> String {
    format!("{symptom}; try a lower {}", flag(too_high))
}

/// Adds the flags and the exit status.
pub fn explain(error: TaskError) -> anyhow::Error {
    let usage = |message: String| UsageError(message).into();
    match error {
        TaskError::Settings(error) => usage(error.describe(flag)),
        TaskError::Scenario(ScenarioError::NeedsOneTrack) => usage(
            "--features plain knows the road only by z, so it needs exactly one --track".into(),
        ),
        TaskError::Scenario(_) | TaskError::Changed { .. } => usage(error.to_string()),
        TaskError::RivalsNotBuiltIn(rivals) => usage(format!(
            "name its rivals again with -d or --entries, as they are not built in: {rivals:?}"
        )),
        TaskError::NotBegun { .. } => anyhow!("{error}; train it with --from and its --seed"),
        TaskError::SavedNetwork(_) => anyhow!("{error}: `bench` times it"),
        TaskError::Diverged(cause) => anyhow!(advice(&cause)),
        TaskError::Claim(error) => claim::explain(error),
        other => other.into(),
    }
}

pub fn announce(notice: TaskNotice) {
    output::note(match notice {
        TaskNotice::BudgetSpent(trials) => {
            format!("it has had {trials} trials already; give --trials or --seconds for more")
        }
        TaskNotice::ExplorationEnds(trials) => format!(
            "exploration dies out after {trials} trials, and training ends there; --anneal puts that off"
        ),
        TaskNotice::ProfileCut(profile_s, episode_s) => format!(
            "the profile lasts {profile_s} s and the episode {episode_s} s; --duration uses more"
        ),
        TaskNotice::PlanningLines => "planning the lines".into(),
        TaskNotice::FileScored => return,
    });
}
