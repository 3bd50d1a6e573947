//! C++ robots written for RARS.
//!
//! The `Compiler` links a `Draft` of a robot's source with the host in `drivers/rars`, and the `cache` keeps
//! the result as a `Build`. One of its symbols is the `Entry` to call. Each car runs the program
//! in a private folder with copies of the robot's `DataFiles`, and talks to it over the `wire`.

mod cache;
mod compiler;
mod data;
mod draft;
mod entry;
mod folder;
mod source;
mod wire;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::deadline::ExchangeError;
use super::entrant::{Connection, External, Program, stem};
use super::log::LogWriter;
use super::process::Process;
use super::{ExternalError, Options};
use crate::digest;
use crate::driver::Entrant;
use data::DataFiles;
use folder::TemporaryFolder;
use source::SourceFile;

/// Removes the robots' working folders that runs have left behind on being killed.
pub fn remove_abandoned_folders() {
    folder::remove_abandoned(&env::temp_dir());
}

/// Compiles the robot in `file`, unless that has been done before.
pub fn load(
    file: &Path,
    entry: Option<&str>,
    options: &Options,
) -> Result<Arc<dyn Entrant>, ExternalError> {
    let source = SourceFile::read(file)?;
    let build = cache::build(&source, options)?;
    let symbols = entry::choose(&build.symbols, &stem(file), entry)
        .map_err(|problem| source.unusable(problem))?;
    let data = DataFiles::find(&source, &build.includes)?;
    let name = entry.map_or_else(|| stem(file), str::to_owned);
    let fingerprint = digest::of_parts([&build.content, &symbols[0], &data.digest()]);
    let files = build.included.into_iter().chain(data.named_files()).chain([file.into()]).collect();
    let robot = Robot { program: build.program, symbols, data, files };
    Ok(External::entrant(name, fingerprint, robot, options))
}

struct Robot {
    program: PathBuf,
    /// The host's arguments.
    symbols: Vec<String>,
    data: DataFiles,
    files: Vec<PathBuf>,
}

impl Program for Robot {
    fn start(&self, log: LogWriter) -> Result<Box<dyn Connection>, ExchangeError> {
        let folder = TemporaryFolder::new(&env::temp_dir(), 0o700)?;
        self.data.copy_to(folder.path())?;
        let mut command = Command::new(&self.program);
        command.args(&self.symbols).current_dir(folder.path());
        Ok(Box::new(wire::Wire::new(Process::spawn(command, log)?, folder)))
    }

    fn files(&self) -> Vec<PathBuf> {
        self.files.clone()
    }
}
