//! `chicane train`.

mod flags;
mod progress;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use clap::FromArgMatches;
use clap::builder::TypedValueParser;
use flags::{ChosenTask, one_of};
use progress::TerminalReporter;

use super::claim::Force;
use super::options::Drivers;
use super::tasks::{ProfileArgs, TaskTracks, explain};
use super::threads::Threads;
use super::{UsageError, interrupt};
use crate::learn::{ParameterValue, Preset};
use crate::task::TaskKind;
use crate::task::job::{self, TrainingJob};

/// Learn to control a task, and save the best policy
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane train racer -o mine.policy
  chicane train pendulum -o pendulum.policy --seed 2")]
#[command(subcommand_value_name = "TASK", subcommand_help_heading = "Tasks")]
#[command(disable_help_subcommand = true, mut_arg("threads", |threads| threads.global(true)))]
pub struct Args {
    #[command(subcommand)]
    task: ChosenTask,
    /// Where to save the policy, its learning curve and a checkpoint (required)
    #[arg(short, long, value_name = "FILE", global = true)]
    output: Option<PathBuf>,
    /// Whose algorithm and parameters to start from [default: fast]
    #[arg(long, global = true)]
    #[arg(value_parser = one_of(Preset::CHOICES).try_map(|text| Preset::parse(&text)))]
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
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.threads.start_here()?;
    let reporter = TerminalReporter::new(args.task.0, args.seeds.is_some(), args.watch);
    let job = args.job()?;
    interrupt::catch()?;
    let failures = job::train(&job, &reporter).map_err(explain)?;
    let explained = |error: anyhow::Error| error.downcast().map_or_else(|other| other, explain);
    let mut failures: Vec<_> = failures.into_iter().map(explained).collect();
    failures.dedup_by_key(|error| format!("{error:#}"));
    let joined = |all, error| anyhow!("{all:#}\nerror: {error:#}");
    failures.into_iter().reduce(joined).map_or(Ok(()), Err)
}

impl Args {
    /// Loads the tracks and the rivals that the flags name.
    fn job(self) -> anyhow::Result<TrainingJob> {
        let Self { preset, seed, seeds, from, trials, assess_every, resume, slim, .. } = self;
        let (overrides, ChosenTask(task, flags)) = (self.task.overrides(), self.task);
        let ask = format!("say where to save the policy: chicane train {} -o FILE", task.name());
        let output = self.output.ok_or(UsageError(ask))?;
        let force = Force { force: self.force || resume };
        let mut claims = force.claims().input(&from, "policy to start from");
        let (mut tracks, mut rivals, mut profile) = Default::default();
        if let TaskKind::Tracking(_) = task {
            profile = ProfileArgs::from_arg_matches(&flags)?.choice();
            claims = claims.input(&profile.path, "profile");
        }
        if let TaskKind::Racer | TaskKind::Racecraft = task {
            let named = TaskTracks::from_arg_matches(&flags)?;
            tracks = named.load()?.into_iter().map(Arc::unwrap_or_clone).collect();
            claims = claims.tracks(&named.folders.catalogue(), &named.names);
        }
        if task == TaskKind::Racecraft {
            let drivers = Drivers::from_arg_matches(&flags)?;
            let entrants = drivers.pool(&[])?;
            claims = claims.drivers(&entrants, &drivers.external.driver_logs);
            // An entry is marked, since it may have the name of a built-in driver.
            let entries = entrants[drivers.names.len()..].iter();
            let entries = entries.map(|entry| format!("entry {}", entry.name()));
            let labels = drivers.names.iter().cloned().chain(entries);
            rivals = labels.zip(entrants.iter().cloned()).collect();
        }
        let (time, stop) = (self.seconds, interrupt::token());
        Ok(TrainingJob {
            task,
            output,
            claims,
            preset,
            overrides,
            seed,
            seeds,
            from,
            resume,
            trials,
            time,
            assess_every,
            slim,
            tracks,
            rivals,
            profile,
            stop,
        })
    }
}

fn duration(seconds: &str) -> Result<Duration, String> {
    let time = seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "expected a number of seconds above 0".into())
}
