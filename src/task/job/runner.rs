//! What a job does whatever its task: claiming the outputs, starting or resuming, and saving.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::changes::{require_same_shape, require_unchanged};
use super::request::{JobReporter, SavedRun, TrainingJob};
use super::sweep::{map_in_pools, numbered};
use crate::files;
use crate::learn::{Budget, Ending, Header, Learner, Preset, SettingsError, TrainedFile, Training};
use crate::outputs::{Claims, kind};
use crate::task::kind::load_file;
use crate::task::{TaskError, TaskNotice};

/// A job whose outputs are checked, with the files that it resumes or starts from.
pub struct JobRunner<'a, R> {
    pub job: &'a TrainingJob,
    pub reporter: &'a R,
    /// Each seed, if it was given, and its file.
    outputs: Vec<(Option<u64>, PathBuf)>,
    /// The file to resume: in a sweep, the first that exists.
    resumed: Option<(PathBuf, TrainedFile)>,
    /// The file to start from.
    origin: Option<(PathBuf, TrainedFile)>,
}

impl<'a, R: JobReporter> JobRunner<'a, R> {
    pub fn open(job: &'a TrainingJob, reporter: &'a R) -> Result<Self, TaskError> {
        let mut outputs = vec![(job.seed, job.output.clone())];
        if let Some(count) = job.seeds {
            let error =
                SettingsError::new("seeds", "makes several files, so the output must name a file");
            error.unless(!files::is_stream(&job.output) && !job.output.is_dir())?;
            let first = job.seed.unwrap_or(TrainingJob::DEFAULT_SEED);
            let seeds = (0..count.max(1)).map(|index| first.wrapping_add(index));
            outputs = seeds.map(|seed| (Some(seed), numbered(&job.output, seed))).collect();
        }
        let of_this_task = |path: &PathBuf, file: TrainedFile| {
            let checked = file.expect_task(job.task.name()).map_err(|cause| cause.at(path));
            checked.map(|()| (path.clone(), file))
        };
        let paths = || outputs.iter().map(|(_, path)| path);
        let begun = paths().find(|path| path.exists()).unwrap_or(&outputs[0].1);
        let resumed =
            job.resume.then(|| of_this_task(begun, TrainedFile::load(begun)?)).transpose()?;
        let origin =
            job.from.as_ref().map(|from| of_this_task(from, load_file(from)?)).transpose()?;
        job.claims.clone().output(paths(), kind::TRAINED).check()?;
        Ok(Self { job, reporter, outputs, resumed, origin })
    }

    pub fn origin_setup<S: DeserializeOwned>(&self) -> Result<Option<S>, TaskError> {
        self.origin.as_ref().map(|(path, file)| setup_of(path, file)).transpose()
    }

    fn preset(&self) -> Preset {
        let inherited = self.origin.as_ref().map(|(_, file)| file.header.preset);
        self.job.preset.or(inherited).unwrap_or_default()
    }

    /// The setup before any overrides: the resumed one, or the origin's if it has the same preset,
    /// or else the preset's `defaults`.
    pub fn base_setup<S: DeserializeOwned>(
        &self,
        defaults: impl FnOnce(Preset) -> S,
    ) -> Result<S, TaskError> {
        let inherited =
            self.origin.as_ref().filter(|(_, file)| file.header.preset == self.preset());
        match self.resumed.as_ref().or(inherited) {
            Some((path, file)) => setup_of(path, file),
            None => Ok(defaults(self.preset())),
        }
    }

    /// The header of a new seed. Refuses a `setup` that does not suit the resumed file or the origin.
    pub fn header<S: Serialize + DeserializeOwned>(
        &self,
        setup: &S,
        default_trials: u64,
        curve_points: u64,
    ) -> Result<Header, TaskError> {
        if let Some((from, file)) = &self.origin {
            require_same_shape(from, &setup_of(from, file)?, setup)?;
        }
        let mut header =
            Header::new(self.job.task.name(), setup, TrainingJob::DEFAULT_SEED, default_trials);
        header.preset = self.preset();
        header.assess_every = default_trials.div_ceil(curve_points);
        let origin = self.job.from.as_deref().and_then(Path::file_name);
        header.origin = origin.map(|name| name.to_string_lossy().into());
        if let Some((path, file)) = &self.resumed {
            require_unchanged(path, &setup_of(path, file)?, setup)?;
            header = file.header.clone();
        }
        Ok(header)
    }

    /// The `header`, with what the job says of the seed, the preset and the curve.
    fn adjusted(&self, header: &Header, seed: Option<u64>) -> Header {
        Header {
            seed: seed.unwrap_or(header.seed),
            preset: self.job.preset.unwrap_or(header.preset),
            assess_every: self.job.assess_every.unwrap_or(header.assess_every),
            ..header.clone()
        }
    }

    /// Trains each seed, and returns the errors of those that fail.
    pub fn run<S: Serialize + DeserializeOwned + Sync, T: Sync, L: Learner<T>>(
        &self,
        header: &Header,
        setup: &S,
        task: &T,
        new_learner: impl Fn(u64) -> Result<L, TaskError> + Sync,
    ) -> Vec<R::Error> {
        let job = self.job;
        let hold = |claims: Claims, path| claims.output([path], kind::TRAINED).hold();
        let start = |seed| self.start(task, self.adjusted(header, seed), &new_learner);
        if job.seeds.is_none() {
            let (seed, path) = &self.outputs[0];
            let train = || {
                let _held = hold(job.claims.clone(), path.clone()).map_err(TaskError::from)?;
                match job.resume {
                    true => self.resume::<S, T, L>(path, *seed, setup, task),
                    false => self.train(path, start(*seed)?),
                }
            };
            return train().err().into_iter().collect();
        }
        // Every seed has a checkpoint before any trains, so a sweep that is killed can be resumed.
        let begun = map_in_pools(&self.outputs, |(seed, path)| {
            let _held = hold(job.claims.clone(), path.clone())?;
            match header.origin.clone() {
                _ if job.resume && path.exists() => {}
                Some(origin) if job.resume => {
                    return Err(TaskError::NotBegun { path: path.clone(), origin });
                }
                _ => files::write_atomically(path, &start(*seed)?.checkpoint().to_bytes())?,
            }
            Ok((*seed, path.clone()))
        });
        // Each file is now the job's own, so it may be replaced.
        let trained = map_in_pools(&Vec::from_iter(begun.iter().flatten()), |(seed, path)| {
            let _held = hold(Claims::new(true), path.clone()).map_err(TaskError::from)?;
            self.resume::<S, T, L>(path, *seed, setup, task)
        });
        let not_begun = begun.into_iter().filter_map(Result::err).map(R::Error::from);
        not_begun.chain(trained.into_iter().filter_map(Result::err)).collect()
    }

    fn start<'t, T, L: Learner<T>>(
        &self,
        task: &'t T,
        mut header: Header,
        new_learner: impl Fn(u64) -> Result<L, TaskError>,
    ) -> Result<Training<'t, T, L>, TaskError> {
        header.planned_trials = self.job.trials.unwrap_or(header.planned_trials);
        let mut learner = new_learner(header.seed)?;
        if let Some((from, file)) = &self.origin {
            let policy = file.policy().map_err(|cause| cause.at(from))?;
            learner
                .adopt(task, policy)
                .map_err(|cause| TaskError::CannotStart { from: from.clone(), cause })?;
        }
        Ok(Training::start(task, header, learner))
    }

    fn resume<S: Serialize + DeserializeOwned, T, L: Learner<T>>(
        &self,
        path: &Path,
        seed: Option<u64>,
        setup: &S,
        task: &T,
    ) -> Result<(), R::Error> {
        let mut file = TrainedFile::load(path).map_err(TaskError::from)?;
        require_unchanged(path, &setup_of(path, &file)?, setup)?;
        require_unchanged(path, &file.header, &self.adjusted(&file.header, seed))?;
        file.header.planned_trials = self.job.trials.unwrap_or(file.header.planned_trials);
        let made = file.curve.last().map_or(0, |point| point.trials);
        if self.job.resume && made >= self.budget(&file.header).trials {
            self.reporter.notice(TaskNotice::BudgetSpent(made));
            if self.job.seeds.is_some() && file.is_slim() {
                return Ok(());
            }
        }
        let training = Training::<T, L>::resume(task, file);
        self.train(path, training.map_err(|cause| TaskError::from(cause.at(path)))?)
    }

    fn budget(&self, header: &Header) -> Budget {
        let is_only_timed = self.job.time.is_some() && self.job.trials.is_none();
        Budget {
            trials: if is_only_timed { u64::MAX } else { header.planned_trials },
            time: self.job.time,
        }
    }

    fn train<T, L: Learner<T>>(
        &self,
        path: &Path,
        training: Training<T, L>,
    ) -> Result<(), R::Error> {
        let mut training = training.stopped_by(self.job.stop.clone()).saved_to(path);
        let budget = self.budget(training.header());
        let mut monitor = self.reporter.begin(path, budget)?;
        let (file, ending) = training.run(budget, &mut monitor).map_err(TaskError::from)?;
        let file =
            if self.job.slim && matches!(ending, Ending::Finished) { file.slim() } else { file };
        files::write_atomically(path, &file.to_bytes()).map_err(TaskError::from)?;
        let trials = training.learner().trials();
        self.reporter.end(path, monitor, SavedRun { file, trials, ending })
    }
}

fn setup_of<S: DeserializeOwned>(path: &Path, file: &TrainedFile) -> Result<S, TaskError> {
    Ok(file.setup().map_err(|cause| cause.at(path))?)
}
