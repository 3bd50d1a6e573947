//! What other people's code may do. `docs/confinement.md` is the manual.
//!
//! On Linux, a process enters a [`Jail`] between `fork` and `exec`: Landlock decides what it may
//! open in the `filesystem`, and a `seccomp` filter decides its risky system calls by the `policy`.
//! A [`Supervisor`] thread then measures what the whole `process_tree` uses.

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

#[cfg(not(target_os = "linux"))]
pub use unsupported::{Jail, Supervisor, check};
#[cfg(target_os = "linux")]
pub use {jail::Jail, jail::check, supervisor::Supervisor};

/// For all of a driver's processes together.
pub const MAX_MEMORY_BYTES: u64 = 2 << 30;
/// On top of its own files.
pub const MAX_DISK_BYTES: u64 = 256 << 20;

/// The limits on one process and all that it starts.
#[derive(Clone, Default)]
pub struct Bounds {
    /// `None` leaves it the user's rights.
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

/// What an installed program needs: itself, and the libraries beside its `bin`.
pub fn installation(program: &Path) -> Vec<PathBuf> {
    let Ok(program) = program.canonicalize() else { return Vec::new() };
    let prefix = program.parent().filter(|bin| bin.ends_with("bin")).and_then(Path::parent);
    let parts = ["bin", "lib", "lib64", "libexec", "include"];
    let folders = prefix.into_iter().flat_map(|prefix| parts.map(|part| prefix.join(part)));
    folders.filter(|folder| !folder.is_symlink()).chain([program.clone()]).collect()
}

/// Why a confined program may have printed this, if confinement could be the cause.
pub fn explanations(output: &str) -> impl Iterator<Item = String> {
    let shared_memory = "it is confined, so it cannot use /dev/shm, which other programs share and \
                         which Python's multiprocessing.Pool, Queue and Lock need; use \
                         multiprocessing.Process with Pipe, or threads; --trust lifts confinement";
    let files = "it is confined, so it can read only its own files and the system's, and write \
                 only in its working folder; --grant DIR lets it read a folder, and --trust lifts \
                 confinement";
    let calls = "it is confined, so it has no network, and cannot signal, trace or adjust other \
                 processes (before Linux 6.12, not even its children); --trust lifts confinement";
    let users = "it is confined, so it cannot look users up; --grant /etc/passwd lets it";
    let modules = "it is confined, so it can import only its own modules and installed ones; \
                   install the module, enter the driver's whole folder, or give the module's \
                   folder with --grant DIR";
    let copies = "it runs in a private folder with a copy of its own files; if one is missing, \
                  enter the driver's whole folder";
    let memory = format!("it is confined to {} GiB of memory", MAX_MEMORY_BYTES >> 30);
    let disk = format!("it is confined to {} MiB of disk", MAX_DISK_BYTES >> 20);

    let mentions = move |words: &[&str]| words.iter().any(|words| output.contains(words));
    let denial = if mentions(&["SemLock", "shm_open", "/dev/shm"]) { shared_memory } else { files };
    let causes: [(&[&str], String); 7] = [
        (&["Permission denied", "AccessDeniedException"], denial.into()),
        (&["Operation not permitted", "failure in name resolution"], calls.into()),
        (&["getpwuid()", "cannot find name for user"], users.into()),
        (&["ModuleNotFoundError"], modules.into()),
        (&["FileNotFoundError"], copies.into()),
        (&["MemoryError", "bad_alloc", "Cannot allocate memory", "memory allocation of"], memory),
        (&["File too large", "File size limit"], disk),
    ];
    causes.into_iter().filter(move |(words, _)| mentions(words)).map(|(_, cause)| cause)
}
