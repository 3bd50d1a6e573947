//! What other people's drivers may do.

use std::path::PathBuf;
use std::time::Duration;

use super::drivers::seconds;
use crate::external::{OptionNames, Options, Trust};

const HEADING: &str = "Confinement";

#[derive(clap::Args, Default)]
pub struct Confinement {
    /// Confine `exec:` commands too, as entries, .py files and C++ robots are
    #[arg(long, conflicts_with = "trust", help_heading = HEADING)]
    confine: bool,
    /// Confine no driver: each can do all that you can
    #[arg(long, help_heading = HEADING)]
    trust: bool,
    /// Let confined drivers read this folder; may be repeated
    #[arg(long, value_name = "DIR", value_parser = existing, help_heading = HEADING)]
    grant: Vec<PathBuf>,
    /// Retire a driver that uses more seconds of processor time than this in one race
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = HEADING)]
    cpu_budget: Option<Duration>,
    /// Keep the files that drivers write in this folder, and give them back on the next run
    #[arg(long, value_name = "DIR", value_parser = folder, help_heading = HEADING)]
    driver_data: Option<PathBuf>,
}

impl Confinement {
    /// The usual options, as these flags change them.
    pub fn options(&self) -> Options {
        Options {
            trust: match (self.trust, self.confine) {
                (true, _) => Trust::Everything,
                (_, true) => Trust::Nothing,
                _ => Trust::TypedCommands,
            },
            grants: self.grant.clone(),
            cpu_budget: self.cpu_budget,
            keep: self.driver_data.clone(),
            option_names: OptionNames {
                grant: "--grant",
                trust: "--trust",
                keep: "--driver-data DIR",
            },
            ..Options::default()
        }
    }
}

fn existing(path: &str) -> std::io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// A folder that is there, or can be made.
fn folder(path: &str) -> Result<PathBuf, &'static str> {
    let path = std::path::absolute(path).or(Err("give a folder"))?;
    let is_blocked = path.ancestors().any(|part| part.exists() && !part.is_dir());
    if is_blocked { Err("a file is in the way of that folder") } else { Ok(path) }
}
