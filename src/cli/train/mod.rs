//! `chicane train`. Each family of tasks has a file that turns its flags into a task and a learner,
//! and hands them to a [`job::Job`], which does all that the families have in common.

/// Sets each of these fields for which a flag of the same name was given.
macro_rules! override_with {
    ($flags:expr, $target:ident: $($field:ident $(.$part:ident)?),+) => {$(
        $target.$field$(.$part)? = $flags.$field.unwrap_or($target.$field$(.$part)?);
    )+};
}

mod choices;
mod job;
mod progress;
pub mod racecraft;
pub mod racer;
mod settings;
mod sweep;
pub mod thesis;
pub mod tracking;

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::MultiProgress;

use super::UsageError;
use super::claim::{Claims, Force};
use super::tasks::Chosen;
use super::threads::Threads;
use crate::learn::{Divergence, Header, Preset, SettingsError};

/// Learn to control a task, and save the best policy
#[derive(clap::Args)]
#[command(subcommand_value_name = "TASK", subcommand_help_heading = "Tasks")]
#[command(disable_help_subcommand = true, mut_arg("threads", |threads| threads.global(true)))]
pub struct Args {
    #[command(subcommand)]
    task: Chosen,
    #[command(flatten)]
    common: Common,
}

pub fn run(Args { task: Chosen(task, flags), common }: Args) -> anyhow::Result<()> {
    common.threads.start_here()?;
    match common.seeds {
        Some(count) => sweep::run(&common, task.name, count, |one| (task.train)(one, &flags)),
        None => (task.train)(&common, &flags),
    }
}

const DEFAULT_SEED: u64 = 1;

/// The flags of every task.
#[derive(Clone, clap::Args)]
pub struct Common {
    /// Where to save the policy, its learning curve and a checkpoint (required)
    #[arg(short, long, value_name = "FILE", global = true)]
    output: Option<PathBuf>,
    /// Whose algorithm and parameters to start from [default: fast]
    #[arg(long, global = true)]
    preset: Option<Preset>,
    /// The same seed gives the same file [default: 1]
    #[arg(long, value_name = "S", global = true)]
    seed: Option<u64>,
    /// Train N seeds in parallel, from --seed up; each one's number is added to FILE's name
    #[arg(long, value_name = "N", global = true, conflicts_with = "watch")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1000))]
    seeds: Option<u64>,
    /// Start from the policy and, unless --preset is another, the parameters of this trained file
    /// or built-in driver
    #[arg(long, value_name = "FILE", global = true, conflicts_with = "resume")]
    from: Option<PathBuf>,
    /// Stop at this many trials, counting those before a --resume [default: the task's own]
    #[arg(long, value_name = "N", global = true)]
    trials: Option<u64>,
    /// Stop after this long; without --trials, go on for this long
    #[arg(long, value_name = "S", global = true, value_parser = duration)]
    seconds: Option<Duration>,
    /// Trials between two points of the learning curve [default: the task's own]
    #[arg(long, value_name = "N", global = true, value_parser = clap::value_parser!(u64).range(1..))]
    assess_every: Option<u64>,
    /// Go on from the checkpoint in FILE, with the parameters that it was started with
    #[arg(long, global = true)]
    resume: bool,
    /// Replace FILE if it exists
    #[arg(long, global = true, alias = "overwrite", conflicts_with = "resume")]
    force: bool,
    /// Leave the checkpoint out of the finished file, which is then smaller but cannot be resumed
    #[arg(long, global = true)]
    slim: bool,
    /// Show the learning curve and the best policy so far in a window
    #[arg(long, global = true)]
    watch: bool,
    #[command(flatten)]
    threads: Threads,
    /// The progress bars of the sweep that this run is part of.
    #[arg(skip)]
    sweep: Option<MultiProgress>,
    /// When resuming a seed that has no file yet: another seed's file, whose parameters it takes.
    #[arg(skip)]
    sibling: Option<PathBuf>,
}

impl Common {
    fn output(&self, task: &str) -> Result<&Path, UsageError> {
        let ask =
            || UsageError(format!("say where to save the policy: chicane train {task} -o FILE"));
        self.output.as_deref().ok_or_else(ask)
    }

    fn apply(&self, header: &mut Header) {
        override_with!(self, header: seed, preset, assess_every);
    }

    /// Prints something where a sweep's bars would be in the way.
    fn without_bars<R>(&self, print: impl FnOnce() -> R) -> R {
        match &self.sweep {
            Some(bars) => bars.suspend(print),
            None => print(),
        }
    }

    fn claims(&self) -> Claims {
        Force { force: self.force || self.resume }
            .claims()
            .input(&self.from, "policy to start from")
    }
}

fn duration(seconds: &str) -> Result<Duration, String> {
    let time = seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "expected a number of seconds above 0".into())
}

fn up_to(most: f64) -> impl Clone + Fn(&str) -> Result<f64, String> {
    move |text| {
        let number = text.parse().ok().filter(|number| (0.0..=most).contains(number));
        number.ok_or_else(|| format!("expected a number from 0 to {most}"))
    }
}

/// The flag that sets a field of the settings.
fn flag(setting: &str) -> String {
    format!("--{}", setting.replace('_', "-"))
}

fn advice(Divergence { symptom, too_high }: &Divergence) -> String {
    format!("{symptom}; try a lower {}", flag(too_high))
}

impl From<SettingsError> for UsageError {
    fn from(SettingsError { setting, problem }: SettingsError) -> Self {
        Self(format!("{} {problem}", flag(setting)))
    }
}
