//! What other people's code may do. `docs/confinement.md` is the manual.
//!
//! On Linux, a [`Jail`] is made before a process starts, and entered between `fork` and `exec`:
//! `landlock` decides which files it may open, and `seccomp` hands its risky system calls to a
//! [`Warden`]. That thread judges them by the `policy`, and watches what the `family` uses.

#[cfg(target_os = "linux")]
mod family;
#[cfg(target_os = "linux")]
mod jail;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod policy;
#[cfg(target_os = "linux")]
mod seccomp;
#[cfg(not(target_os = "linux"))]
mod unsupported;
#[cfg(target_os = "linux")]
mod warden;

use std::path::{Path, PathBuf};
use std::time::Duration;

#[cfg(not(target_os = "linux"))]
pub use unsupported::{Jail, Warden, check};
#[cfg(target_os = "linux")]
pub use {jail::Jail, jail::check, warden::Warden};

/// For all of a driver's processes together.
pub const MAX_MEMORY_BYTES: u64 = 2 << 30;
/// On top of its own files.
pub const MAX_DISK_BYTES: u64 = 256 << 20;

/// The limits on one process and all that it starts.
#[derive(Clone, Default)]
pub struct Bounds {
    /// `None` leaves it the user's rights.
    pub access: Option<Access>,
    /// Processor time, until the [`Warden`] renews it.
    pub cpu_budget: Option<Duration>,
    /// The numbers of open files that it is given besides its standard streams, on Linux.
    pub inherited: Vec<i32>,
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
    let files = "it is confined, so it can read only its own files and the system's, and write \
                 only in its working folder; --grant DIR lets it read a folder, and --trust lifts \
                 confinement";
    let copies = "it runs in a private folder with a copy of its own files; if one is missing, \
                  enter the driver's whole folder";
    let memory = format!("it is confined to {} GiB of memory", MAX_MEMORY_BYTES >> 30);
    let disk = format!("it is confined to {} MiB of disk", MAX_DISK_BYTES >> 20);
    let causes: [(&[&str], String); 4] = [
        (&["Permission denied", "PermissionError"], files.into()),
        (&["FileNotFoundError", "ModuleNotFoundError"], copies.into()),
        (&["MemoryError", "bad_alloc", "Cannot allocate memory", "memory allocation of"], memory),
        (&["File too large", "File size limit"], disk),
    ];
    let fits = move |words: &[&str]| words.iter().any(|words| output.contains(words));
    causes.into_iter().filter(move |(words, _)| fits(words)).map(|(_, cause)| cause)
}
