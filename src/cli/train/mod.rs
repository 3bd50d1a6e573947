//! `chicane train`. Each family of tasks has a file that turns its flags into a task and a learner,
//! and hands them to a [`job::Job`], which does all that the families have in common.

mod job;
mod progress;
mod racer;
mod settings;
mod thesis;
mod tracking;

use std::path::PathBuf;
use std::time::Duration;

use super::claim::{Claims, Force};
use super::threads::Threads;
use crate::learn::Preset;
use crate::task::thesis::System;
use crate::task::tracking::System::{Pitch, Turbine, Underwater};

/// Learn to control a task, and save the best policy
#[derive(clap::Args)]
#[command(subcommand_value_name = "TASK", subcommand_help_heading = "Tasks")]
#[command(disable_help_subcommand = true, mut_arg("threads", |threads| threads.global(true)))]
pub struct Args {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Swing a pendulum up with a weak motor
    Pendulum(thesis::Args),
    /// Swing a pole up on a cart, and balance it
    Cartpole(thesis::Args),
    /// Swing a two-link gymnast up into a handstand
    Acrobot(thesis::Args),
    /// Swim as far as possible
    Swimmer(thesis::SwimmerArgs),
    /// Hold an airliner's pitch at a set-point, starting from a teacher
    Pitch(tracking::Args),
    /// Hold an underwater vehicle's speed at a set-point, starting from a teacher
    Underwater(tracking::Args),
    /// Hold a wind turbine at its rated power, starting from a teacher
    Turbine(tracking::Args),
    /// Drive a racing car; the file can then be entered in races
    Racer(racer::Args),
}

pub fn run(Args { task, common }: Args) -> anyhow::Result<()> {
    common.threads.start_here()?;
    match task {
        Task::Pendulum(args) => thesis::train(&common, System::Pendulum, &args),
        Task::Cartpole(args) => thesis::train(&common, System::CartPole, &args),
        Task::Acrobot(args) => thesis::train(&common, System::Acrobot, &args),
        Task::Swimmer(args) => thesis::train_swimmer(&common, &args),
        Task::Pitch(args) => tracking::train(&common, Pitch, &args),
        Task::Underwater(args) => tracking::train(&common, Underwater, &args),
        Task::Turbine(args) => tracking::train(&common, Turbine, &args),
        Task::Racer(args) => racer::train(&common, &args),
    }
}

/// The flags of every task.
#[derive(clap::Args)]
struct Common {
    /// Where to save the policy, its learning curve and a checkpoint (required)
    #[arg(short, long, value_name = "FILE", global = true)]
    output: Option<PathBuf>,
    /// Whose algorithm and parameters to start from [default: fast]
    #[arg(long, global = true)]
    preset: Option<Preset>,
    /// The same seed gives the same file [default: 1]
    #[arg(long, value_name = "S", global = true)]
    seed: Option<u64>,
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

impl Common {
    fn claims(&self) -> Claims {
        Claims::new(Force { force: self.force || self.resume })
    }
}

fn duration(seconds: &str) -> Result<Duration, String> {
    let time = seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "expected a number of seconds above 0".into())
}
