//! C++ robots written for RARS.
//!
//! The `Compiler` links a `Draft` of a robot's source with the host in `drivers/rars`, and the `cache` keeps
//! the result as a `Build`. One of its symbols is the `EntryPoint` to call. Each car runs the program
//! in a private folder with copies of the robot's data files, and talks to it over the `wire`.

mod cache;
mod compiler;
mod draft;
mod entry_point;
mod params;
mod reply;
mod source;
mod tool;
mod wire;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::bundle::Bundle;
use super::deadline::ExchangeError;
use super::entrant::{Connection, External, Profile, Program, check_params, stem};
use super::log::LogWriter;
use super::process::Process;
use super::sandbox_dir::{SandboxDir, is_confined};
use super::{ExternalError, Options};
use crate::digest;
use source::SourceFile;
use wire::{HostConnection, RobotSetup};

/// A robot with none of these words has nothing to say of itself, and is not started to ask it.
const INTRODUCTIONS: [&str; 3] = ["my_name_is", "m_sName", "m_iNoseColor"];

/// Compiles the robot in `file`, unless that has been done before.
pub fn load(
    file: &Path,
    entry: Option<&str>,
    bundle: &Arc<Bundle>,
    options: &Options,
) -> Result<External, ExternalError> {
    let file = &options.origin.folder().join(file).components().collect::<PathBuf>();
    let source = SourceFile::read(file)?;
    let own = bundle.files.values().chain(&bundle.uncopied);
    let readable = is_confined(options).then(|| own.chain(&options.grants).cloned().collect());
    let build = cache::build(&source, readable, options)?;
    let symbols = entry_point::choose(&build.symbols, &stem(file), entry)
        .map_err(|problem| source.unusable(problem))?;

    let texts: Vec<_> = build.includes.iter().chain([&source.text]).map(String::as_str).collect();
    let declared = params::declared(&texts);
    (declared.iter().try_for_each(|known| check_params(options.params.keys(), known)))
        .map_err(|problem| source.unusable(format!("it {problem}")))?;
    let params = params::numbers(&options.params).map_err(|problem| source.unusable(problem))?;

    let identity =
        source.folder.join(format!("{} {}", stem(file), entry.unwrap_or_default()).trim_end());
    let sandbox = SandboxDir::new(bundle, vec![build.program.clone()], &identity, options)?;
    let [compiler, flags] = ["CXX", "CXXFLAGS"].map(|name| env::var(name).unwrap_or_default());
    let kept = sandbox.kept_digest();
    let fingerprint = digest::of_parts([&build.content, &symbols[0], &compiler, &flags, &kept]);
    let sees_cars =
        build.imports.iter().any(|name| name.ends_with("race_data") || name.ends_with("pcar"));
    let setup = RobotSetup { symbols, params, sees_cars };
    let robot = Robot { program: build.program, setup, sandbox };

    let has_more_to_say =
        texts.iter().any(|text| INTRODUCTIONS.iter().any(|word| text.contains(word)));
    let told = if has_more_to_say { Profile::ask(&robot, options) } else { Profile::default() };
    let name = entry.map(str::to_owned).or(told.name.clone()).unwrap_or_else(|| stem(file));
    Ok(External::new(name, fingerprint, Some(Profile { params: declared, ..told }), robot, options))
}

struct Robot {
    program: PathBuf,
    setup: RobotSetup,
    sandbox: Arc<SandboxDir>,
}

impl Program for Robot {
    fn start(&self, log: LogWriter) -> Result<Box<dyn Connection>, ExchangeError> {
        let (folder, bounds) = self.sandbox.open(&log)?;
        let mut command = Command::new(&self.program);
        command.args(&self.setup.symbols).current_dir(&folder.path);
        let mut process = Process::spawn(command, bounds, log.clone())?;
        process.folder = Some(folder);
        Ok(Box::new(HostConnection::new(process, self.setup.clone(), log)))
    }
}
