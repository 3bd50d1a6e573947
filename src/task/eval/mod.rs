//! Scoring trained files on their task.

mod experiments;
mod report;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use experiments::{ExperimentSummary, Spread, summarise};
pub use report::{FileReport, ScoredFile, TaskFigures, curves_csv};

use super::kind::load_file;
use super::racecraft::{RacecraftSetup, TestRaces};
use super::racer::TimeTrials;
use super::tracking::{ProfileChoice, TeacherComparison};
use super::{TaskError, TaskKind, TaskNotice, thesis, tracking};
use crate::driver::learned::{Learned, SavedNetwork};
use crate::driver::{Ace, Entrant};
use crate::learn::numpy::Array;
use crate::learn::{SettingsError, TrainedFile, TrainedFileError};
use crate::replay::{LiveRecorder, Replay};
use crate::session::{GO_ON, Regulations, SessionSetup, briefing_of};
use crate::sim::{Simulator, Surface};
use crate::stop::StopToken;
use crate::track::Track;

/// What to score policies on, in place of what they trained on.
#[derive(Default)]
pub struct EvalOptions {
    /// The tracks for a driver.
    pub tracks: Vec<Arc<Track>>,
    /// The profile for a tracking task.
    pub profile: ProfileChoice,
    /// Ends the planning of lines early.
    pub stop: StopToken,
}

/// A trained file's policy, ready to be run or drawn.
pub enum LoadedPolicy {
    /// For one of the thesis's mechanisms.
    Mechanism(Box<thesis::Trained>),
    /// For a tracking task, with its run beside the teacher's.
    Plant(Box<tracking::TrainedPlant>, TeacherComparison),
    /// For driving alone.
    Racer(Learned),
    /// For racing among other cars, with the races that it is scored on.
    Racecraft(Ace, TestRaces),
}

impl LoadedPolicy {
    /// The policy's weights, by name.
    pub fn arrays(&self) -> Vec<Array> {
        match self {
            Self::Mechanism(trained) => trained.policy.function.arrays(),
            Self::Plant(trained, _) => trained.actor.arrays(),
            Self::Racer(learned) => learned.policy.function.arrays(),
            Self::Racecraft(ace, _) => ace.network().arrays(),
        }
    }
}

/// Scores trained files or built-in drivers of one task. Also returns the last one's policy.
pub fn evaluate(
    paths: &[PathBuf],
    options: &EvalOptions,
    notify: impl Fn(TaskNotice),
) -> Result<(Vec<ScoredFile>, Option<LoadedPolicy>), TaskError> {
    let files = paths.iter().map(|path| load_file(path).map(TrainedFile::slim));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    for (path, file) in paths.iter().zip(&files) {
        file.expect_task(&files[0].header.task).map_err(|cause| cause.at(path))?;
    }
    let (mut scored, mut last_policy) = (Vec::new(), None);
    for (path, file) in paths.iter().zip(files) {
        let (policy, figures) = score(path, &file, options, &notify)?;
        let report = FileReport::new(&file, figures).map_err(|cause| cause.at(path))?;
        scored.push(ScoredFile { name: path.display().to_string(), file, report });
        last_policy = Some(policy);
        notify(TaskNotice::FileScored);
    }
    Ok((scored, last_policy))
}

fn score(
    path: &Path,
    file: &TrainedFile,
    EvalOptions { tracks, profile, stop }: &EvalOptions,
    notify: impl Fn(TaskNotice),
) -> Result<(LoadedPolicy, TaskFigures), TaskError> {
    let name = &file.header.task;
    if name == SavedNetwork::TASK {
        return Err(TaskError::SavedNetwork(path.into()));
    }
    let unknown = || TrainedFileError::malformed("task", format!("there is none called {name}"));
    let task = TaskKind::find(name).ok_or_else(|| unknown().at(path))?;
    let misplaced = |setting| SettingsError::new(setting, format!("does not apply to {name}"));
    let is_tracking = matches!(task, TaskKind::Tracking(_));
    misplaced("track")
        .unless(tracks.is_empty() || matches!(task, TaskKind::Racer | TaskKind::Racecraft))?;
    misplaced("profile").unless(profile.path.is_none() || is_tracking)?;
    misplaced("duration").unless(profile.duration_s.is_none() || is_tracking)?;
    Ok(match task {
        TaskKind::Thesis(_) => {
            let mut trained = thesis::Trained::open(file).map_err(|cause| cause.at(path))?;
            let figures = TaskFigures::Mechanism(trained.figures());
            (LoadedPolicy::Mechanism(trained.into()), figures)
        }
        TaskKind::Tracking(_) => {
            let mut trained = tracking::TrainedPlant::open(file).map_err(|cause| cause.at(path))?;
            profile.apply(&mut trained.setup, notify)?;
            let comparison = trained.compare();
            let figures = TaskFigures::Plant(trained.figures(&comparison));
            (LoadedPolicy::Plant(trained.into(), comparison), figures)
        }
        TaskKind::Racer => {
            let learned = Learned::open(path, file)?;
            learned.scenario.tracks.iter().try_for_each(Track::check_closed)?;
            let trials = TimeTrials::of(&learned, tracks);
            let features = learned.scenario.features;
            (LoadedPolicy::Racer(learned), TaskFigures::Racer { trials, features })
        }
        TaskKind::Racecraft => {
            let ace = Ace::open(path, file)?;
            let mut setup: RacecraftSetup = file.setup().map_err(|cause| cause.at(path))?;
            setup.check().map_err(|cause| TrainedFileError::malformed("setup", cause).at(path))?;
            if !tracks.is_empty() {
                setup.test_races = setup.test_races.max(2 * tracks.len());
                setup.tracks = tracks.iter().cloned().map(Arc::unwrap_or_clone).collect();
            }
            let races = TestRaces::new(&setup, stop)?;
            let figures = TaskFigures::Racecraft(races.figures(ace.network()));
            (LoadedPolicy::Racecraft(ace, races), figures)
        }
    })
}

/// Records the run that a benchmark would make, on this `surface`.
pub fn record_run(
    entrant: &dyn Entrant,
    track: &Arc<Track>,
    surface: Surface,
    stop: &StopToken,
) -> Result<Replay, TaskError> {
    let regulations = Regulations { surface, ..Regulations::time_trial() };
    let setup = SessionSetup::new(track, &regulations, briefing_of(&[entrant]), 0);
    let mut drivers = [entrant.plan(track, regulations.conditions()).driver()];
    let mut session = setup.start(&mut drivers)?;
    let (mut live, mut replay) = LiveRecorder::start(session.sim(), setup.names(), setup.seed);
    let mut record = |sim: &Simulator| {
        live.record(sim, &mut replay);
        GO_ON
    };
    session.run_with(&mut [&mut record], stop)?;
    Ok(replay)
}
