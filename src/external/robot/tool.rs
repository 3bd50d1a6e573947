//! Running the compiler's tools, which a robot's source can make read any file or run for ever.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, mem, thread};

use crate::external::confine::{Access, Bounds, Jail};
use crate::external::system::Child;
use crate::stop::StopToken;

/// A tool that fails with these words has not judged the robot, so no other way to build is tried.
const MACHINE_TROUBLES: &[&str] = &[
    "signal terminated program",
    "No space left on device",
    "Disk quota exceeded",
    "Too many open files",
    "Resource temporarily unavailable",
];
/// These words mean the same, unless the tool is confined and has met its own limit.
const LIMITS: &[&str] = &[
    "Cannot allocate memory",
    "out of memory allocating",
    "virtual memory exhausted",
    "File size limit exceeded",
];
/// For one run of a confined tool. The slowest robot of RARS takes a few seconds.
const CPU_BUDGET: Duration = Duration::from_secs(60);
const MAX_OUTPUT_BYTES: u64 = 16 << 20;

/// Why a robot was not built.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The compiler's messages.
    #[error("{0}")]
    Rejected(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub struct Tools {
    /// What the tools may read besides the shared files, if they are confined.
    pub readable: Option<Vec<PathBuf>>,
    pub stop: StopToken,
}

impl Tools {
    /// All that a tool prints, if it succeeds. The tool may write in `work`.
    pub fn run(
        &self,
        command: &mut Command,
        shared_dir: &Path,
        work: &Path,
    ) -> Result<String, BuildError> {
        let tool = command.get_program().display().to_string();
        let fault = |cause: &dyn Display| io::Error::other(format!("cannot run {tool}: {cause}"));
        // The folders in `shared_dir` hold other robots, and its lists say where their files are.
        let paths = fs::read_dir(shared_dir)?.flatten().map(|entry| entry.path());
        let shared =
            paths.filter(|path| path.is_file() && path.extension().is_none_or(|end| end != "json"));
        let access = self
            .readable
            .clone()
            .map(|own| Access { readable: shared.chain(own).collect(), private: work.into() });
        let is_confined = access.is_some();
        let jail = Jail::new(Bounds { access, cpu_budget: is_confined.then_some(CPU_BUDGET) })?;

        let (mut messages, stderr) = io::pipe()?;
        let messages = thread::Builder::new().spawn(move || {
            let mut text = Vec::new();
            (&mut messages).take(MAX_OUTPUT_BYTES).read_to_end(&mut text)?;
            io::copy(&mut messages, &mut io::sink()).map(|_| text)
        })?;
        let command = mem::replace(command.stderr(stderr), Command::new(""));
        let mut child = Child::spawn(command, &jail).map_err(|cause| fault(&cause))?;
        child.close_input();
        let outcome = jail.watch(child.id(), |_| {}).and_then(|supervisor| {
            let (mut output, mut chunk) = (Vec::new(), [0; 4096]);
            loop {
                self.stop.check().map_err(io::Error::other)?;
                match child.read(&mut chunk, Duration::from_millis(100))? {
                    Some(0) => break,
                    length => output.extend(&chunk[..length.unwrap_or(0)]),
                }
            }
            Ok((output, child.wait(CPU_BUDGET)?, supervisor.verdict().map(str::to_owned)))
        });
        child.kill();
        let (mut output, status, verdict) = outcome.map_err(|cause| fault(&cause))?;
        output.extend(messages.join().expect("reading does not panic")?);

        let text = String::from_utf8_lossy(&output).into_owned();
        let line_with =
            |list: &[&str]| text.lines().find(|line| list.iter().any(|words| line.contains(words)));
        let limit = line_with(LIMITS);
        match (
            status.and_then(|status| status.code()),
            verdict,
            line_with(MACHINE_TROUBLES).or(limit),
        ) {
            (Some(0), ..) => Ok(text),
            (_, Some(verdict), _) => Err(BuildError::Rejected(format!("the compiler {verdict}"))),
            _ if is_confined && limit.is_some() => Err(BuildError::Rejected(text)),
            (None, ..) => Err(fault(&"it was killed").into()),
            (.., Some(line)) => Err(fault(&line).into()),
            (.., None) => Err(BuildError::Rejected(text)),
        }
    }
}
