//! Training jobs: from what a user asks for to trained files.
//!
//! [`train`] runs a [`TrainingJob`]. Each family of tasks has a function here that works out the
//! setup, and builds the task and its learners. The `runner` does what all families share.

mod changes;
mod request;
mod runner;
mod sweep;

use std::sync::Arc;

pub use request::{JobReporter, SavedRun, TrainingJob};
use runner::JobRunner;

use super::racecraft::{RacecraftSetup, RacecraftTask};
use super::racer::{Racer, RacerSetup};
use super::thesis::{self, ThesisSetup};
use super::tracking::{self, Practice, Tracking, TrackingSetup};
use super::{TaskError, TaskKind, TaskNotice};
use crate::cockpit::{Features, Scenario};
use crate::driver::{self, Abort, Entrant};
use crate::env::EnvError;
use crate::learn::actor_critic::ActorCritic;
use crate::learn::ppo::Ppo;
use crate::learn::settings::{Method, Recipe};
use crate::learn::{Header, ParameterValue, Preset, SettingsError, ValueLearner};
use crate::track::Track;

/// Few, as a test of racecraft takes as long as two thousand trials.
const RACECRAFT_CURVE_POINTS: u64 = 10;

/// Trains and saves each seed of the `job`. A seed that fails does not stop the others: the
/// errors of such seeds are returned, in order.
pub fn train<R: JobReporter>(job: &TrainingJob, reporter: &R) -> Result<Vec<R::Error>, TaskError> {
    let runner = &JobRunner::open(job, reporter)?;
    match job.task {
        TaskKind::Thesis(system) => train_thesis(runner, system),
        TaskKind::Tracking(system) => train_tracking(runner, system),
        TaskKind::Racer => train_racer(runner),
        TaskKind::Racecraft => train_racecraft(runner),
    }
}

fn train_thesis<R: JobReporter>(
    runner: &JobRunner<R>,
    usual: thesis::System,
) -> Result<Vec<R::Error>, TaskError> {
    let TrainingJob { overrides, from, .. } = runner.job;
    let system = usual.resized(overrides)?;
    let mut setup =
        runner.base_setup(|preset| ThesisSetup::new(Recipe::given(preset, overrides), system))?;
    let ThesisSetup { system, model, settings } = &mut setup;
    *system = system.resized(overrides)?;
    // Another method has other defaults, but must keep the approximator that it starts from.
    if let Some(recipe) = Recipe::changed(settings, overrides).filter(|_| from.is_some()) {
        *settings = ThesisSetup::new(recipe, *system).settings.with_approximator_of(settings);
    }
    overrides.apply(model)?;
    settings.apply(overrides)?;
    let error =
        SettingsError::new("mirror", "does not apply to").with("method", settings.method.text());
    overrides.require(settings.method == Method::Fast, error)?;

    let header = runner.header(&setup, setup.default_trials(), setup.curve_points())?;
    let task = setup.simulation();
    let learner = |seed| Ok(ValueLearner::new(&task, &setup.settings, seed)?);
    Ok(runner.run(&header, &setup, &task, learner))
}

fn train_tracking<R: JobReporter>(
    runner: &JobRunner<R>,
    system: tracking::PlantKind,
) -> Result<Vec<R::Error>, TaskError> {
    let TrainingJob { overrides, profile, trials, .. } = runner.job;
    let mut setup = runner.base_setup(|preset| {
        let usual = TrackingSetup::new(system, preset);
        let practice = if profile.path.is_some() { Practice::Scored } else { usual.practice };
        TrackingSetup { practice, ..usual }
    })?;
    setup.apply(overrides)?;
    profile.apply(&mut setup, |notice| runner.reporter.notice(notice))?;

    let settings = &setup.settings;
    let header = runner.header(&setup, settings.anneal, Header::CURVE_POINTS)?;
    if settings.stops_exploring() && trials.is_some_and(|trials| trials > settings.anneal) {
        runner.reporter.notice(TaskNotice::ExplorationEnds(settings.anneal));
    }
    let task = Tracking::new(&setup);
    Ok(runner.run(&header, &setup, &task, |seed| Ok(ActorCritic::new(&task, settings, seed)?)))
}

fn train_racer<R: JobReporter>(runner: &JobRunner<R>) -> Result<Vec<R::Error>, TaskError> {
    let TrainingJob { overrides, tracks, from, .. } = runner.job;
    let mut setup = runner.base_setup(|preset| {
        let (features, generated) = (overrides.get("features"), overrides.get("generated"));
        RacerSetup::new(Recipe::given(preset, overrides), features, tracks.clone(), generated)
    })?;
    let scenario = &mut setup.scenario;
    runner.job.replace_tracks(&mut scenario.tracks, &mut scenario.generated);
    overrides.apply(scenario)?;
    if let (Some(from), Some(origin)) = (from, runner.origin_setup::<Scenario>()?) {
        scenario.hides_z = origin.features == Features::Dac && !origin.sees_z();
        if scenario.sees_z() != origin.sees_z() && scenario.features == origin.features {
            let cause =
                "it sees z, its place on its one track, so it cannot train on several".into();
            return Err(TaskError::CannotStart { from: from.clone(), cause });
        }
        if let Some(recipe) = Recipe::changed(&setup.settings, overrides) {
            let Scenario { features, tracks, generated, .. } = scenario.clone();
            let new = RacerSetup::new(recipe, Some(features), tracks, Some(generated));
            setup.settings = new.settings.with_approximator_of(&setup.settings);
            setup.reward = new.reward;
        }
    }
    setup.apply(overrides)?;
    setup.scenario.check()?;
    setup.scenario.tracks.iter().try_for_each(Track::check_closed)?;

    let header = runner.header(&setup, setup.default_trials(), setup.curve_points())?;
    let task = Racer::new(&setup);
    let learner = |seed| Ok(ValueLearner::new(&task, &setup.settings, seed)?);
    Ok(runner.run(&header, &setup, &task, learner))
}

fn train_racecraft<R: JobReporter>(runner: &JobRunner<R>) -> Result<Vec<R::Error>, TaskError> {
    let TrainingJob { overrides, rivals, preset, stop, .. } = runner.job;
    let error = SettingsError::new("preset", "thesis has no racecraft: this task has only");
    error.with("preset", "fast").unless(*preset != Some(Preset::Thesis))?;
    let mut setup = runner.base_setup(|_| RacecraftSetup::default())?;
    runner.job.replace_tracks(&mut setup.tracks, &mut setup.generated);
    let (labels, mut entrants): (Vec<_>, Vec<_>) = rivals.iter().cloned().unzip();
    if !labels.is_empty() {
        setup.rivals = labels;
    }
    overrides.apply(&mut setup)?;
    overrides.apply(&mut setup.reward)?;
    overrides.apply(&mut setup.settings)?;
    setup.check()?;

    let header = runner.header(&setup, setup.settings.anneal, RACECRAFT_CURVE_POINTS)?;
    if entrants.is_empty() {
        // A stored setup may name a file or a command, but only the user may have one run.
        let built_in = |name: &String| Some(Arc::new(driver::built_in(name)?) as Arc<dyn Entrant>);
        let found: Option<_> = setup.rivals.iter().map(built_in).collect();
        entrants = found.ok_or_else(|| TaskError::RivalsNotBuiltIn(setup.rivals.clone()))?;
    }
    runner.reporter.notice(TaskNotice::PlanningLines);
    let outcome = RacecraftTask::new(&setup, &entrants, stop).and_then(|task| {
        let learner = |seed| Ok(Ppo::new::<RacecraftTask>(&setup.settings, seed));
        let failures = runner.run(&header, &setup, &task, learner);
        task.failure().map_or(Ok(failures), Err)
    });
    match outcome {
        Err(EnvError::Abort(Abort::Stopped)) => Ok(Vec::new()),
        other => Ok(other?),
    }
}
