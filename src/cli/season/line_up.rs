//! The flags that gave a season its drivers, kept so that `season --out DIR` can enter them again.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use serde::{Deserialize, Serialize};

use crate::cli::options::Drivers;
use crate::cli::output;
use crate::files;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// A command's flags as they were typed. It adds none of its own, and must be the first field, as
/// each of the others takes its values away.
pub struct Typed(ArgMatches);

impl Typed {
    /// Whether the flag with this id was typed, and did not just take its default.
    pub fn has(&self, id: &str) -> bool {
        self.0.value_source(id) == Some(ValueSource::CommandLine)
    }

    /// The words of the flags that say who drives, and how they are run.
    pub fn driver_flags(&self) -> Vec<String> {
        let words = |flag: &Arg| {
            let name = format!("--{}", flag.get_long().unwrap_or_default());
            let values = self.0.get_raw(flag.get_id().as_str()).into_iter().flatten();
            match flag.get_action().takes_values() {
                true => values.map(|value| format!("{name}={}", value.display())).collect(),
                false => vec![name],
            }
        };
        parser()
            .get_arguments()
            .filter(|flag| self.has(flag.get_id().as_str()))
            .flat_map(words)
            .collect()
    }
}

impl FromArgMatches for Typed {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = matches.clone();
        Ok(())
    }
}

impl Args for Typed {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

#[derive(Serialize, Deserialize)]
pub struct LineUp {
    version: u32,
    /// Where the command was run, from the season's folder.
    folder: PathBuf,
    flags: Vec<String>,
}

impl LineUp {
    pub const FILE: &str = "drivers.json";

    /// That of a command run from the current folder, with its season in `out`.
    pub fn new(flags: Vec<String>, out: &Path) -> Self {
        Self { version: VERSION, folder: files::relative(".".as_ref(), out), flags }
    }

    pub fn read(out: &Path) -> anyhow::Result<Option<Self>> {
        let path = out.join(Self::FILE);
        if !path.exists() {
            return Ok(None);
        }
        let line_up = serde_json::from_slice(&files::read_limited(&path, MAX_FILE_BYTES)?);
        line_up
            .map(Some)
            .with_context(|| format!("{} is damaged; name the drivers", path.display()))
    }

    pub fn write(&self, out: &Path) -> anyhow::Result<()> {
        let json = serde_json::to_string_pretty(self)? + "\n";
        Ok(files::write_atomically(&out.join(Self::FILE), json.as_bytes())?)
    }

    /// The folder that its paths start from.
    pub fn folder_from(&self, out: &Path) -> PathBuf {
        out.join(&self.folder)
    }

    /// Moves to the folder that its paths start from, and gives its drivers. The flags that were
    /// `typed` now come after its own.
    pub fn enter(&self, out: &Path, typed: &[String]) -> anyhow::Result<Drivers> {
        let folder = self.folder_from(out);
        env::set_current_dir(&folder)
            .with_context(|| format!("cannot go to {}", folder.display()))?;
        if !self.flags.is_empty() {
            output::note(format_args!("going on with {}", shell_words::join(&self.flags)));
        }
        let matches = parser().try_get_matches_from(self.flags.iter().chain(typed))?;
        Ok(Drivers::from_arg_matches(&matches)?)
    }
}

fn parser() -> Command {
    Drivers::augment_args(Command::new("season").no_binary_name(true).args_override_self(true))
}
