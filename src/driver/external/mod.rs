//! Drivers that run as processes of their own.
//!
//! There are two kinds of `Program`: a C++ [`robot`] of RARS, which is compiled together with a
//! small host, and any command that speaks the JSON lines of [`exec`]. Either becomes an entrant
//! that starts one `Process` a car. Whatever goes wrong with that process is the car's
//! [`Failure`](super::Failure); its messages go to the entrant's `Log`; and its `Keeper` sees
//! to it that nothing it starts is left behind.

mod deadline;
mod entrant;
pub mod exec;
mod keeper;
mod log;
mod process;
pub mod robot;

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use sha2::{Digest, Sha256};

pub use process::{MAX_REPLY_BYTES, raise_open_file_limit};

use crate::files::FileError;
use crate::stop::StopToken;

/// How external drivers are run.
#[derive(Clone, Debug)]
pub struct Options {
    pub limits: TimeLimits,
    /// Where compiled robots are kept.
    pub cache: PathBuf,
    /// Where logs go, in place of a folder in the cache that keeps only recent ones.
    pub logs: Option<PathBuf>,
    /// Tells the user that a robot is being compiled, or that a log has been begun.
    pub notify: fn(&str),
    /// Ends the wait for a driver, and aborts its session.
    pub stop: StopToken,
}

impl Default for Options {
    fn default() -> Self {
        let chosen = env::var_os("CHICANE_CACHE").filter(|folder| !folder.is_empty());
        let usual = || dirs::cache_dir().unwrap_or_default().join("chicane");
        let cache = chosen.map_or_else(usual, PathBuf::from);
        Self {
            limits: TimeLimits::DEFAULT,
            cache,
            logs: None,
            notify: |_| {},
            stop: StopToken::default(),
        }
    }
}

/// How long a driver may take to answer. They catch hangs; they are not a thinking budget.
#[derive(Clone, Copy, Debug)]
pub struct TimeLimits {
    /// From the start of the process, or of a later session, until the driver is ready.
    pub start: Duration,
    /// For a session's first tick, on which drivers plan.
    pub first_tick: Duration,
    pub tick: Duration,
}

impl TimeLimits {
    /// Far more than a working driver needs, so that a busy machine changes no result.
    pub const DEFAULT: Self = Self {
        start: Duration::from_secs(8),
        first_tick: Duration::from_secs(55),
        tick: Duration::from_secs(8),
    };
}

/// An external driver that cannot be entered.
#[derive(Debug, thiserror::Error)]
pub enum ExternalError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot run 'exec:{command}': {problem}")]
    Command { command: String, problem: String },
    #[error(
        "a C++ robot needs a compiler, and '{0}' was not found; install one (Debian, Ubuntu: \
         `apt install g++`; Fedora: `dnf install gcc-c++`; macOS: `xcode-select --install`), or \
         name yours in CXX"
    )]
    NoCompiler(String),
    #[error("{} does not compile:\n{messages}", file.display())]
    Compile { file: PathBuf, messages: String },
    #[error("{}: {problem}", file.display())]
    Robot { file: PathBuf, problem: String },
    #[error("cannot build robots in {} (CHICANE_CACHE moves it): {cause}", folder.display())]
    Cache { folder: PathBuf, cause: io::Error },
}

/// The file that running `program` would execute.
fn locate(program: &str) -> Option<PathBuf> {
    let is_runnable = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    if program.contains('/') {
        return Some(program.into()).filter(is_runnable);
    }
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(is_runnable)
}

/// A short name for the content of `parts`.
fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().map(OsStr::to_string_lossy).unwrap_or_default().into_owned()
}
