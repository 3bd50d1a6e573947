//! What other people's code may do. `docs/compete/confinement.md` is the manual.
//!
//! On Linux, a process enters a [`Jail`] between `fork` and `exec`: Landlock decides what it may
//! open in the `filesystem`, and a `seccomp` filter decides its risky system calls by the `policy`.
//! A [`Supervisor`] thread then measures what the whole `process_tree` uses.

mod advice;
#[cfg(target_os = "linux")]
mod cpu_meter;
#[cfg(target_os = "linux")]
mod filesystem;
#[cfg(target_os = "linux")]
mod jail;
#[cfg(target_os = "linux")]
mod policy;
#[cfg(target_os = "linux")]
mod process_tree;
#[cfg(target_os = "linux")]
mod seccomp;
#[cfg(target_os = "linux")]
mod supervisor;
#[cfg(not(target_os = "linux"))]
mod unsupported;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use advice::explanations;
#[cfg(not(target_os = "linux"))]
pub use unsupported::{Jail, Supervisor, check};
#[cfg(target_os = "linux")]
pub use {jail::Jail, jail::check, supervisor::Supervisor};

/// The memory of all of a driver's processes together.
pub const MAX_MEMORY_BYTES: u64 = 2 << 30;
/// What a driver may write on top of its own files.
pub const MAX_DISK_BYTES: u64 = 256 << 20;

/// The limits on one process and all that it starts.
#[derive(Clone, Default)]
pub struct Bounds {
    /// `None` leaves the process the user's rights.
    pub access: Option<Access>,
    /// Processor time, until the [`Supervisor`] renews it.
    pub cpu_budget: Option<Duration>,
}

/// The files that a confined process may use, besides the system's.
#[derive(Clone)]
pub struct Access {
    /// Files and folders to read and run.
    pub readable: Vec<PathBuf>,
    /// The one folder to write in.
    pub private: PathBuf,
}

/// The error of a system call that has returned `result`.
#[cfg(target_os = "linux")]
fn checked(result: libc::c_long) -> std::io::Result<()> {
    if result < 0 { Err(std::io::Error::last_os_error()) } else { Ok(()) }
}

/// What an installed program needs: itself, and the libraries beside its `bin`.
pub fn installation(program: &Path) -> Vec<PathBuf> {
    let Ok(program) = program.canonicalize() else { return Vec::new() };
    let prefix = program.parent().filter(|bin| bin.ends_with("bin")).and_then(Path::parent);
    let parts = ["bin", "lib", "lib64", "libexec", "include"];
    let folders = prefix.into_iter().flat_map(|prefix| parts.map(|part| prefix.join(part)));
    folders.filter(|folder| !folder.is_symlink()).chain([program.clone()]).collect()
}
