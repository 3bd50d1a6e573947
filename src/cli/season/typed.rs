//! A command's flags as they were typed, and entering a season's drivers again from them.

use std::env;
use std::path::Path;

use anyhow::Context;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, ValueHint};

use crate::cli::options::Drivers;
use crate::cli::output;
use crate::meeting::season::DriverArguments;

/// A subcommand's flags.
#[derive(Clone, Copy)]
pub struct Typed<'a>(&'a ArgMatches);

impl<'a> Typed<'a> {
    pub fn of(program: &'a ArgMatches) -> Self {
        Self(program.subcommand().expect("a command is running").1)
    }

    /// Whether the flag with this id was typed, and did not just take its default.
    pub fn has(&self, id: &str) -> bool {
        self.0.value_source(id) == Some(ValueSource::CommandLine)
    }

    /// The words of the flags that say who drives, and how they are run.
    pub fn driver_flags(&self) -> Vec<String> {
        self.driver_flags_from("".as_ref())
    }

    /// The same words, with paths that start from `folder`.
    fn driver_flags_from(&self, folder: &Path) -> Vec<String> {
        let words = |flag: &Arg| {
            let name = format!("--{}", flag.get_long().unwrap_or_default());
            let values = self.0.get_raw(flag.get_id().as_str()).into_iter().flatten();
            let base =
                if flag.get_value_hint() == ValueHint::AnyPath { folder } else { "".as_ref() };
            match flag.get_action().takes_values() {
                true => {
                    values.map(|value| format!("{name}={}", base.join(value).display())).collect()
                }
                false => vec![name],
            }
        };
        let is_typed = |flag: &&Arg| self.has(flag.get_id().as_str());
        parser().get_arguments().filter(is_typed).flat_map(words).collect()
    }

    /// Moves to the folder of some `earlier` flags, and gives their drivers. Today's flags follow.
    pub fn recall(&self, earlier: &DriverArguments) -> anyhow::Result<Drivers> {
        let DriverArguments { folder, words } = earlier;
        let today = self.driver_flags_from(&env::current_dir()?);
        env::set_current_dir(folder).with_context(|| format!("cannot go to {folder}"))?;
        output::note(format_args!("going on with {}", shell_words::join(words)));
        let matches = parser().try_get_matches_from(words.iter().chain(&today))?;
        Ok(Drivers::from_arg_matches(&matches)?)
    }
}

fn parser() -> Command {
    Drivers::augment_args(Command::new("season").no_binary_name(true).args_override_self(true))
}
