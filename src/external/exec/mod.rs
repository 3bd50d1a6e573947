//! Drivers in any language: a command that speaks JSON lines, as `docs/reference/protocol.md` sets out.

pub mod channel;
mod command;
mod debug;
mod lines;
pub mod messages;
mod packed;
mod private;
mod python;
pub mod server;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{io, iter};

use super::bundle::{Bundle, NamedFiles};
use super::deadline::ExchangeError;
use super::entrant::{Connection, External, Program, stem};
use super::log::LogWriter;
use super::process::Process;
use super::sandbox_dir::SandboxDir;
use super::{ExternalError, Options, Origin, Trust, split_command};
use crate::digest;
use command::CommandWords;
use lines::JsonLines;
use python::PYTHON;
pub use python::PythonCache;

const MAX_NAME_LETTERS: usize = 32;

/// Whether a command runs in the user's working folder, with its words as they were typed.
pub fn is_free(options: &Options) -> bool {
    options.origin == Origin::CommandLine && options.trust != Trust::Nothing
}

/// The files that a command names.
pub fn named_files(
    driver: &str,
    command: &str,
    options: &Options,
) -> Result<NamedFiles, ExternalError> {
    let command = CommandWords::split(driver, command, options.origin.folder())?;
    let mut arguments: Vec<_> = command.argument_files().collect();
    if is_free(options) {
        // As in `sh -c 'python3 ant.py'`.
        let inner = command.words.iter().flat_map(|word| split_command(word).unwrap_or_default());
        arguments.extend(inner.map(PathBuf::from).filter(|path| path.is_file()));
        if command.main().is_none() && arguments.is_empty() {
            arguments.push(command.program.clone());
        }
    }
    Ok(NamedFiles { main: command.main().or(arguments.first().cloned()), arguments })
}

/// Splits `command` into words as a shell would, though none is run, and finds its program.
pub fn load(
    driver: &str,
    command: &str,
    bundle: &Arc<Bundle>,
    pythons: &PythonCache,
    options: &Options,
) -> Result<External, ExternalError> {
    let command = CommandWords::split(driver, command, options.origin.folder())?;
    let exec = match is_free(options) {
        true => Exec {
            program: command.program.clone(),
            arguments: command.words[1..].to_vec(),
            search_path: None,
            imports_user_code: true,
            packages: String::new(),
            sandbox: SandboxDir::new(bundle, Vec::new(), &command.program, options)?,
            params: options.params.clone(),
        },
        false => private::prepare(&command, bundle, pythons, options)?,
    };
    let program = command.program.file_name().unwrap_or_default().to_string_lossy();
    let fingerprint =
        digest::of_json(&(program, &exec.arguments, &exec.packages, exec.sandbox.kept_digest()));
    let name = name(&command.words, options.origin.folder());
    Ok(External::new(name, fingerprint, None, exec, options))
}

/// `FILE.py`, which [`Options::python`] runs.
pub fn load_python(
    file: &str,
    bundle: &Arc<Bundle>,
    pythons: &PythonCache,
    options: &Options,
) -> Result<External, ExternalError> {
    let words = vec![options.python.as_deref().unwrap_or(PYTHON).into(), file.into()];
    // The user chose the interpreter, so it is trusted as one on the `PATH` is.
    let command = CommandWords {
        is_on_path: true,
        ..CommandWords::new(file, words, options.origin.folder())?
    };
    let exec = private::prepare(&command, bundle, pythons, options)?;
    let fingerprint = digest::of_json(&(&exec.packages, exec.sandbox.kept_digest()));
    Ok(External::new(stem(file.as_ref()), fingerprint, None, exec, options))
}

/// The command from the driver's own file on: `python3 bots/ant.py --bold` is `ant --bold`.
fn name(words: &[String], base: &Path) -> String {
    let is_own_file = |word: &String| {
        let path = base.join(word);
        path.is_file() && !path.parent().is_some_and(|folder| folder.ends_with("bin"))
    };
    let own = words.iter().position(is_own_file).unwrap_or(0);
    let words = iter::once(stem(Path::new(&words[own]))).chain(words[own + 1..].iter().cloned());
    let name: String = words.collect::<Vec<_>>().join(" ").chars().take(MAX_NAME_LETTERS).collect();
    name.trim_end().to_owned()
}

struct Exec {
    /// A relative path is in the driver's bundle.
    program: PathBuf,
    arguments: Vec<String>,
    /// The process's `PATH`, in place of the user's.
    search_path: Option<OsString>,
    imports_user_code: bool,
    /// A digest of the packages that its Python has, if it is confined.
    packages: String,
    sandbox: Arc<SandboxDir>,
    params: serde_json::Map<String, serde_json::Value>,
}

impl Program for Exec {
    fn imports_user_code(&self) -> bool {
        self.imports_user_code
    }

    fn start(&self, log: LogWriter) -> Result<Box<dyn Connection>, ExchangeError> {
        let (folder, bounds) = self.sandbox.open(&log)?;
        let mut command = Command::new(folder.path.join(&self.program));
        command.args(&self.arguments).current_dir(&folder.path);
        command.envs(self.search_path.iter().map(|path| ("PATH", path)));
        let mut process =
            Process::spawn(command, bounds, log.clone()).map_err(|cause| match cause.kind() {
                // The program is at fault, or the interpreter that its first line names.
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => {
                    ExchangeError::cannot_start(format!("the driver could not be started: {cause}"))
                }
                _ => cause.into(),
            })?;
        process.folder = Some(folder);
        Ok(Box::new(JsonLines::new(process, log, self.params.clone())))
    }
}
