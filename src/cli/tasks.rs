//! The registry of tasks: all that `train` and `eval` need to know of each.

use std::path::Path;

use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::train::Common;
use super::{eval, train};
use crate::cockpit::Scenario;
use crate::driver::Ace;
use crate::driver::built_in_file;
use crate::learn::{TrainedFile, TrainedFileError};
use crate::task::thesis::System::{Acrobot, CartPole, Pendulum};
use crate::task::tracking::System::{Pitch, Turbine, Underwater};

pub struct Task {
    /// Its subcommand of `train`, and its name in trained files.
    pub name: &'static str,
    about: &'static str,
    /// Adds its own flags to that subcommand.
    flags: fn(Command) -> Command,
    pub train: fn(&Common, &ArgMatches) -> anyhow::Result<()>,
    pub eval: fn(&eval::Args, &TrainedFile) -> anyhow::Result<()>,
}

static TASKS: [Task; 9] = [
    Task {
        name: "pendulum",
        about: "Swing a pendulum up with a weak motor",
        flags: train::thesis::Args::augment_args,
        train: |common, flags| train::thesis::train(common, Pendulum, flags),
        eval: eval::thesis::run,
    },
    Task {
        name: "cartpole",
        about: "Swing a pole up on a cart, and balance it",
        flags: train::thesis::Args::augment_args,
        train: |common, flags| train::thesis::train(common, CartPole, flags),
        eval: eval::thesis::run,
    },
    Task {
        name: "acrobot",
        about: "Swing a two-link gymnast up into a handstand",
        flags: train::thesis::Args::augment_args,
        train: |common, flags| train::thesis::train(common, Acrobot, flags),
        eval: eval::thesis::run,
    },
    Task {
        name: "swimmer",
        about: "Swim as far as possible",
        flags: train::thesis::SwimmerArgs::augment_args,
        train: train::thesis::train_swimmer,
        eval: eval::thesis::run,
    },
    Task {
        name: "pitch",
        about: "Hold an airliner's pitch at a set-point, starting from a teacher",
        flags: train::tracking::Args::augment_args,
        train: |common, flags| train::tracking::train(common, Pitch, flags),
        eval: eval::tracking::run,
    },
    Task {
        name: "underwater",
        about: "Hold an underwater vehicle's speed at a set-point, starting from a teacher",
        flags: train::tracking::Args::augment_args,
        train: |common, flags| train::tracking::train(common, Underwater, flags),
        eval: eval::tracking::run,
    },
    Task {
        name: "turbine",
        about: "Hold a wind turbine at its rated power, starting from a teacher",
        flags: train::tracking::Args::augment_args,
        train: |common, flags| train::tracking::train(common, Turbine, flags),
        eval: eval::tracking::run,
    },
    Task {
        name: Scenario::TASK,
        about: "Drive a racing car; the file can then be entered in races",
        flags: train::racer::Args::augment_args,
        train: train::racer::train,
        eval: eval::racer::run,
    },
    Task {
        name: Ace::TASK,
        about: "Race among other cars, by self-play; the file can then be entered in races",
        flags: train::racecraft::Args::augment_args,
        train: train::racecraft::train,
        eval: eval::racecraft::run,
    },
];

pub fn find(name: &str) -> Option<&'static Task> {
    TASKS.iter().find(|task| task.name == name)
}

/// The trained file at `path`, or else the built-in one of that name.
pub fn trained_file(path: &Path) -> Result<TrainedFile, TrainedFileError> {
    let built_in = path.to_str().filter(|_| !path.is_file()).and_then(built_in_file);
    built_in.map_or_else(|| TrainedFile::load(path), Ok)
}

/// The task that was named after `train`, with its flags.
pub struct Chosen(pub &'static Task, pub ArgMatches);

impl clap::Subcommand for Chosen {
    fn augment_subcommands(command: Command) -> Command {
        let subcommand = |task: &Task| (task.flags)(Command::new(task.name)).about(task.about);
        command.subcommands(TASKS.iter().map(subcommand))
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        find(name).is_some()
    }
}

impl FromArgMatches for Chosen {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (name, flags) = matches.subcommand().expect("a task is required");
        Ok(Self(find(name).expect("only tasks are subcommands"), flags.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|chosen| *self = chosen)
    }
}
