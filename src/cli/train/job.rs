//! One run of `train`, whatever the task: the output file, resuming, progress and the last word.
//!
//! A family calls [`Job::open`], [`Job::setup`] and [`Job::run`], in that order.

use std::path::Path;

use anyhow::{anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::progress::{Reporter, Watch};
use super::{Common, DEFAULT_SEED, advice};
use crate::cli::claim::{Claims, kind};
use crate::cli::{UsageError, interrupt, output, tasks};
use crate::diff::{Change, Difference, differences};
use crate::files;
use crate::learn::{Budget, Ending, Header, Learner, Point, Preset, TrainedFile, Training};
use crate::outputs::HeldOutputs;

/// The parameters that say what a policy sees, or what holds it.
const FORM: [&str; 11] = [
    "features",
    "speed_gain",
    "derived_inputs",
    "segments",
    "approximator",
    "layers",
    "width",
    "neurons",
    "grid",
    "centres",
    "focus",
];

pub struct Job<'a> {
    common: &'a Common,
    task: &'a str,
    path: &'a Path,
    /// The file to resume.
    earlier: Option<TrainedFile>,
    /// The file to start from.
    origin: Option<(&'a Path, TrainedFile)>,
    /// The points of the learning curve within the default budget.
    pub curve_points: u64,
    _held: HeldOutputs,
}

impl<'a> Job<'a> {
    /// Claims the output against the task's `inputs`.
    pub fn open(common: &'a Common, task: &'a str, inputs: Claims) -> anyhow::Result<Self> {
        let path = common.output(task)?;
        let stored = common.sibling.as_deref().unwrap_or(path);
        let mut earlier = common.resume.then(|| TrainedFile::load(stored)).transpose()?;
        if let Some(earlier) = &mut earlier {
            earlier.expect_task(task).map_err(|cause| cause.at(stored))?;
            if common.sibling.is_some() {
                earlier.header.seed = common.seed.unwrap_or(DEFAULT_SEED);
            }
        }
        let mut origin = None;
        if let Some(from) = common.from.as_deref() {
            let file = tasks::trained_file(from)?;
            file.expect_task(task).map_err(|cause| cause.at(from))?;
            origin = Some((from, file));
        }
        let _held = inputs.output([path], kind::TRAINED).hold()?;
        let curve_points = Header::CURVE_POINTS;
        let job = Self { common, task, path, earlier, origin, curve_points, _held };
        if let Some(TrainedFile { header, .. }) = &job.earlier {
            let mut wanted = header.clone();
            common.apply(&mut wanted);
            job.keep(header, &wanted)?;
        }
        Ok(job)
    }

    /// Whether it starts from a trained policy.
    pub fn has_origin(&self) -> bool {
        self.origin.is_some()
    }

    /// The setup of that policy.
    pub fn origin_setup<S: DeserializeOwned>(&self) -> anyhow::Result<Option<S>> {
        let setup =
            |(path, file): &(&Path, TrainedFile)| file.setup().map_err(|cause| cause.at(path));
        Ok(self.origin.as_ref().map(setup).transpose()?)
    }

    fn preset(&self) -> Preset {
        let inherited = self.origin.as_ref().map(|(_, file)| file.header.preset);
        self.common.preset.or(inherited).unwrap_or_default()
    }

    /// The preset's `defaults`, or the origin's setup, as the flags `adjust` them. When resuming,
    /// it is the stored setup, and flags that would change it are an error.
    pub fn setup<S: Clone + Serialize + DeserializeOwned>(
        &self,
        defaults: impl FnOnce(Preset) -> S,
        adjust: impl FnOnce(&mut S) -> anyhow::Result<()>,
    ) -> anyhow::Result<S> {
        let stored = self.earlier.as_ref().map(|file| file.setup::<S>());
        let stored = stored.transpose().map_err(|cause| cause.at(self.path))?;
        let (preset, original) = (self.preset(), self.origin_setup::<S>()?);
        let inherits = self.origin.as_ref().is_some_and(|(_, file)| file.header.preset == preset);
        let inherited = original.clone().filter(|_| inherits);
        let mut setup = stored.clone().or(inherited).unwrap_or_else(|| defaults(preset));
        adjust(&mut setup)?;
        original.map_or(Ok(()), |original| self.keep_form(&original, &setup))?;
        stored.map_or(Ok(()), |stored| self.keep(&stored, &setup))?;
        Ok(setup)
    }

    /// Trains and saves. `new_learner` is given the seed, and is not called when resuming.
    pub fn run<T, L: Learner<T>>(
        self,
        setup: &impl Serialize,
        task: &T,
        default_trials: u64,
        new_learner: impl FnOnce(u64) -> anyhow::Result<L>,
    ) -> anyhow::Result<()> {
        let Self { common, path, .. } = self;
        let mut watch = common.watch.then(|| Watch::open(self.task)).transpose()?;
        if common.sweep.is_none() {
            interrupt::catch()?;
        }
        let preset = self.preset();
        let usual_trials =
            self.earlier.as_ref().map_or(default_trials, |file| file.header.planned_trials);
        let planned_trials = common.trials.unwrap_or(usual_trials);
        let training = match self.earlier {
            Some(TrainedFile { header, .. }) if common.sibling.is_some() => {
                if let Some(origin) = &header.origin {
                    bail!("{} has not begun: train it with --from {origin}", path.display());
                }
                let learner = new_learner(header.seed)?;
                Training::start(task, Header { planned_trials, ..header }, learner)
            }
            Some(mut earlier) => {
                earlier.header.planned_trials = planned_trials;
                Training::resume(task, earlier).map_err(|cause| cause.at(path))?
            }
            None => {
                let mut header = Header::new(self.task, setup, DEFAULT_SEED, planned_trials);
                header.assess_every = default_trials.div_ceil(self.curve_points);
                header.preset = preset;
                common.apply(&mut header);
                let mut learner = new_learner(header.seed)?;
                if let Some((from, file)) = &self.origin {
                    let policy = file.policy().map_err(|cause| cause.at(from))?;
                    learner.adopt(task, policy).map_err(|cause| cannot_start(from, &cause))?;
                    header.origin = from.file_name().map(|name| name.to_string_lossy().into());
                }
                Training::start(task, header, learner)
            }
        };
        let mut training = training.stopped_by(interrupt::token());
        let timed_only = common.seconds.is_some() && common.trials.is_none();
        let budget = Budget {
            trials: if timed_only { u64::MAX } else { planned_trials },
            time: common.seconds,
        };
        let done = training.learner().trials();
        if common.resume && done >= budget.trials {
            output::note(format_args!(
                "it has had {done} trials already; give --trials or --seconds for more"
            ));
        }
        let mut progress = Reporter::new(path, budget, &mut watch).among(common.sweep.as_ref());
        let (file, ending) = training.run(budget, &mut progress)?;
        drop(progress);
        let file =
            if common.slim && matches!(ending, Ending::Finished) { file.slim() } else { file };
        files::write_atomically(path, &file.to_bytes())?;

        let Point { trials, score, .. } = file.kept;
        let made = training.learner().trials();
        let kept = format!(
            "{} holds the kept policy: score {score:.3}, after {trials} of {made} trials",
            path.display()
        );
        match ending {
            Ending::Finished => {}
            Ending::Stopped => {
                common.without_bars(|| output::note("stopped; --resume goes on from here"));
            }
            Ending::Diverged(cause) => bail!("training diverged: {}\n{kept}", advice(&cause)),
        }
        common.without_bars(|| output::print(kept))?;
        watch.map_or(Ok(()), |watch| watch.linger(&file))
    }

    /// Refuses to start from a policy with other inputs or another network.
    fn keep_form<S: Serialize>(&self, original: &S, wanted: &S) -> anyhow::Result<()> {
        let in_words = |Difference { path, change }| match (path.last(), change) {
            (Some(name), Change::Value { before, now }) if FORM.contains(&name.as_str()) => {
                Some(format!("it has {} {before}, and this run has {now}", name.replace('_', "-")))
            }
            _ => None,
        };
        let mut differences = differences(original, wanted);
        // The others often follow from this one.
        differences.sort_by_key(|difference| difference.path != ["features"]);
        match (&self.origin, differences.into_iter().find_map(in_words)) {
            (Some((from, _)), Some(difference)) => Err(cannot_start(from, &difference)),
            _ => Ok(()),
        }
    }

    /// Refuses to resume with another value of a parameter, and names the innermost that differs.
    fn keep<V: Serialize>(&self, stored: &V, wanted: &V) -> anyhow::Result<()> {
        let differences = differences(stored, wanted);
        let Some(Difference { path, change }) = differences.first() else { return Ok(()) };
        // The flag of a schedule sets its first value.
        let field = path.iter().rfind(|field| *field != "first").map_or("setup", String::as_str);
        let name = field.trim_end_matches("_s").replace('_', "-");
        let (before, now) = match change {
            _ if name == "profile" => ("another profile".into(), "this one"),
            Change::Item(name) => (format!("another {name}"), "this one"),
            Change::Value { before, now } => (format!("{name} {before}"), now.as_str()),
        };
        let path = self.path.display();
        bail!(UsageError(format!(
            "{path} was started with {before}, and cannot be resumed with {now}"
        )))
    }
}

fn cannot_start(from: &Path, cause: &str) -> anyhow::Error {
    anyhow!("cannot start from {}: {cause}", from.display())
}
