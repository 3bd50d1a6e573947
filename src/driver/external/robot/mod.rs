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
mod source;
mod wire;

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::deadline::ExchangeError;
use super::entrant::{Dialogue, External, Program};
use super::log::Source;
use super::process::Process;
use super::{ExternalError, Options, digest, stem};
use crate::driver::Entrant;
use data::DataFiles;
use source::SourceFile;

/// The file and the entry point in `FILE.cpp` or `FILE.cpp:Entry`, if `name` has that form.
pub fn parse(name: &str) -> Option<(&Path, Option<&str>)> {
    if is_cpp(Path::new(name)) {
        return Some((Path::new(name), None));
    }
    let (file, entry) = name.rsplit_once(':')?;
    is_cpp(Path::new(file)).then_some((Path::new(file), Some(entry)))
}

fn is_cpp(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["cpp", "cc", "cxx"].iter().any(|known| extension.eq_ignore_ascii_case(known))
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
        .map_err(|problem| ExternalError::Robot { file: file.into(), problem })?;
    let data = DataFiles::find(&source, &build.includes)?;
    let name = entry.map_or_else(|| stem(file), str::to_owned);
    let fingerprint = digest([&build.content, &symbols[0], &data.digest()]);
    let robot = Robot { program: build.program, symbols, data, source: file.into() };
    Ok(External::entrant(name, fingerprint, robot, options))
}

struct Robot {
    program: PathBuf,
    /// The host's arguments.
    symbols: Vec<String>,
    data: DataFiles,
    source: PathBuf,
}

impl Program for Robot {
    fn start(&self, log: Source) -> Result<Box<dyn Dialogue>, ExchangeError> {
        let private = Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("chicane-robot-").permissions(private).tempdir()?;
        self.data.copy_to(folder.path())?;
        let mut command = Command::new(&self.program);
        command.args(&self.symbols).current_dir(&folder);
        Ok(Box::new(wire::Wire::new(Process::spawn(command, log)?, folder)))
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.source.clone()]
    }
}
