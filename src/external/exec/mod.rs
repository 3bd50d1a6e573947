//! Drivers in any language: a command that speaks JSON lines, as `docs/protocol.md` sets out.

pub mod debug;
mod lines;
mod messages;
mod packed;
mod private;
mod python;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{io, iter};

use which::which;

use super::confine::Bounds;
use super::deadline::ExchangeError;
use super::entrant::{Connection, External, Program, stem};
use super::log::LogWriter;
use super::process::Process;
use super::system::split_command;
use super::workplace::Workplace;
use super::{ExternalError, Options, Origin, Trust};
use crate::driver::{Entrant, Failure};
use crate::{digest, files};
use lines::JsonLines;
use python::PYTHON;

const MAX_NAME_LETTERS: usize = 32;
/// A larger file in a command is known by its size alone.
const MAX_DIGESTED_BYTES: u64 = 64 << 20;

/// Splits `command` into words as a shell would, though none is run, and finds its program.
pub fn load(
    name: &str,
    command: &str,
    options: &Options,
) -> Result<Arc<dyn Entrant>, ExternalError> {
    let refuse = |problem: String| ExternalError::Unusable(name.into(), problem);
    let base = options.origin.folder();
    let words = if base.join(command).is_file() {
        vec![command.to_owned()]
    } else {
        split_command(command).map_err(|cause| refuse(cause.to_string()))?
    };
    let (program, arguments) =
        words.split_first().ok_or_else(|| refuse("give a command after the colon".into()))?;
    let exec = if options.origin == Origin::CommandLine && options.trust != Trust::Nothing {
        let program = which(program).or_else(|_| find_program(base, program)).map_err(refuse)?;
        Exec { program, arguments: arguments.to_vec(), ..Exec::default() }
    } else {
        private::prepare(name, &words, options)?
    };
    Ok(exec.entrant(self::name(&words, base), &words, options))
}

/// `FILE.py`, which `python3` runs.
pub fn load_python(name: &str, options: &Options) -> Result<Arc<dyn Entrant>, ExternalError> {
    let file = options.origin.folder().join(name);
    files::read_limited(&file, MAX_DIGESTED_BYTES)?;
    let exec = private::prepare(name, &[PYTHON.into(), name.into()], options)?;
    let words = exec.arguments.clone();
    Ok(exec.entrant(stem(&file), &words, options))
}

/// The program at a path that is not searched for.
fn find_program(base: &Path, program: &str) -> Result<PathBuf, String> {
    let path = base.join(program);
    which(Path::new(".").join(&path)).map_err(|_| match path.exists() {
        true => format!("{program} is not executable; put its interpreter first, or use chmod +x"),
        false => format!("no program '{program}' was found"),
    })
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

/// Covers the command and the files that it names, but not what those load in their turn.
fn fingerprint(words: &[String]) -> String {
    let content = |word: &String| {
        let size = Path::new(word).metadata().ok().filter(|file| file.is_file())?.len();
        let bytes = files::read_limited(Path::new(word), MAX_DIGESTED_BYTES);
        Some(bytes.unwrap_or_else(|_| size.to_le_bytes().into()))
    };
    digest::of_parts(
        words.iter().flat_map(|word| [word.clone().into(), content(word).unwrap_or_default()]),
    )
}

#[derive(Default)]
struct Exec {
    /// If it is relative, it is among the driver's own files.
    program: PathBuf,
    arguments: Vec<String>,
    /// `PATH`, if it is not the user's.
    search_path: Option<OsString>,
    /// Without one, it runs in the user's working folder.
    workplace: Option<Arc<Workplace>>,
    options: Options,
}

impl Exec {
    fn entrant(mut self, name: String, words: &[String], options: &Options) -> Arc<dyn Entrant> {
        let fingerprint = match &self.workplace {
            Some(place) => {
                let outside = self.arguments.iter().filter(|word| Path::new(word).is_absolute());
                let outside = fingerprint(&outside.cloned().collect::<Vec<_>>());
                digest::of_parts(words.iter().chain([&place.files.digest(), &outside]))
            }
            None => fingerprint(words),
        };
        self.options = options.clone();
        External::entrant(name, fingerprint, None, self, options)
    }
}

impl Program for Exec {
    fn start(&self, log: LogWriter) -> Result<Box<dyn Connection>, ExchangeError> {
        let (folder, bounds) = match &self.workplace {
            Some(place) => place.open(&log).map(|(folder, bounds)| (Some(folder), bounds))?,
            None => (None, Bounds { cpu_budget: self.options.cpu_budget, ..Bounds::default() }),
        };
        let mut command = Command::new(
            folder.as_ref().map_or(self.program.clone(), |folder| folder.path.join(&self.program)),
        );
        command.args(&self.arguments).envs(self.search_path.iter().map(|path| ("PATH", path)));
        if let Some(folder) = &folder {
            command.current_dir(&folder.path);
        }
        let mut process =
            Process::spawn(command, bounds, log.clone()).map_err(|cause| match cause.kind() {
                // The program is at fault, or the interpreter that its first line names.
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => ExchangeError::Driver(
                    Failure(format!("the driver could not be started: {cause}")),
                ),
                _ => cause.into(),
            })?;
        process.folder = folder;
        Ok(Box::new(JsonLines::new(process, log, self.options.params.clone())))
    }

    /// Each argument that is a file, or has one inside it as `sh -c` and `--weights=FILE` have.
    fn files(&self) -> Vec<PathBuf> {
        if let Some(place) = &self.workplace {
            let outside =
                self.arguments.iter().map(PathBuf::from).filter(|path| path.is_absolute());
            return place.files.sources().chain(outside).collect();
        }
        let readings = self.arguments.iter().flat_map(|word| {
            let inner = split_command(word).unwrap_or_default();
            inner.into_iter().chain(word.split('=').map(String::from)).chain([word.clone()])
        });
        let files = readings.map(PathBuf::from).filter(|path| path.is_file());
        files.chain([self.program.clone()]).collect()
    }

    fn copy_digest(&self) -> Option<String> {
        Some(self.workplace.as_ref()?.files.digest_of_all())
    }
}
