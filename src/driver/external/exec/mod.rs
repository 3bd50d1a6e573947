//! Drivers in any language: a command that speaks JSON lines, as `docs/protocol.md` sets out.

mod lines;
mod messages;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{io, iter};

use which::which;

use super::Options;
use super::deadline::ExchangeError;
use super::entrant::{Connection, External, Program, stem};
use super::log::LogWriter;
use super::process::Process;
use super::system::split_command;
use crate::driver::{Entrant, Failure};
use crate::{digest, files};
use lines::JsonLines;

const MAX_NAME_LETTERS: usize = 32;
/// A larger file in a command is known by its size alone.
const MAX_DIGESTED_BYTES: u64 = 64 << 20;

/// Splits `command` into words as a shell would, though none is run, and finds its program.
pub fn load(command: &str, options: &Options) -> Result<Arc<dyn Entrant>, String> {
    let words = if Path::new(command).is_file() {
        vec![command.to_owned()]
    } else {
        split_command(command).map_err(|cause| cause.to_string())?
    };
    let (program, arguments) = words.split_first().ok_or("give a command after the colon")?;
    let found = which(program).or_else(|_| which(Path::new(".").join(program))).map_err(|_| {
        if Path::new(program).exists() {
            format!("{program} is not executable; put its interpreter first, or use chmod +x")
        } else {
            format!("no program '{program}' was found")
        }
    })?;
    let exec = Exec { program: found, arguments: arguments.to_vec() };
    Ok(External::entrant(name(&words), fingerprint(&words), exec, options))
}

/// The command from the driver's own file on: `python3 bots/ant.py --bold` is `ant --bold`.
fn name(words: &[String]) -> String {
    let is_own_file = |word: &String| {
        let path = Path::new(word);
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

struct Exec {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Program for Exec {
    fn start(&self, log: LogWriter) -> Result<Box<dyn Connection>, ExchangeError> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        let process = Process::spawn(command, log.clone()).map_err(|cause| match cause.kind() {
            // The program is at fault, or the interpreter that its first line names.
            io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => {
                ExchangeError::Driver(Failure(format!("the driver could not be started: {cause}")))
            }
            _ => cause.into(),
        })?;
        Ok(Box::new(JsonLines::new(process, log)))
    }

    /// Each argument that is a file, or has one inside it as `sh -c` and `--weights=FILE` have.
    fn files(&self) -> Vec<PathBuf> {
        let readings = self.arguments.iter().flat_map(|word| {
            let inner = split_command(word).unwrap_or_default();
            inner.into_iter().chain(word.split('=').map(String::from)).chain([word.clone()])
        });
        let files = readings.map(PathBuf::from).filter(|path| path.is_file());
        files.chain([self.program.clone()]).collect()
    }
}
