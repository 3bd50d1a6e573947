//! Explaining the errors that confinement makes a program print.

use super::{MAX_DISK_BYTES, MAX_MEMORY_BYTES};
use crate::external::OptionNames;

/// Why a confined program may have printed this, if confinement could be the cause.
pub fn explanations(output: &str, OptionNames { grant, trust, .. }: OptionNames) -> Vec<String> {
    let shared_memory = format!(
        "it is confined, so it cannot use /dev/shm, which other programs share and which Python's \
         multiprocessing.Pool, Queue and Lock need; use multiprocessing.Process with Pipe, or \
         threads; {trust} lifts confinement"
    );
    let files = format!(
        "it is confined, so it can read only its own files and the system's, and write only in its \
         working folder; {grant} lets it read another folder, and {trust} lifts confinement"
    );
    let calls = format!(
        "it is confined, so it has no network, and cannot signal, trace or adjust other processes \
         (before Linux 6.12, not even its children); {trust} lifts confinement"
    );
    let users = format!("it is confined, so it cannot look users up; {grant} /etc/passwd lets it");
    let modules = format!(
        "it is confined, so it can import only its own modules and installed ones; install the \
         module, enter the driver's whole folder, or give the module's folder with {grant}"
    );
    let copies = "it runs in a private folder with a copy of its own files; if one is missing, \
                  enter the driver's whole folder";
    let memory = format!("it is confined to {} GiB of memory", MAX_MEMORY_BYTES >> 30);
    let disk = format!("it is confined to {} MiB of disk", MAX_DISK_BYTES >> 20);

    let mentions = |words: &[&str]| words.iter().any(|words| output.contains(words));
    let denial = if mentions(&["SemLock", "shm_open", "/dev/shm"]) { shared_memory } else { files };
    let causes: [(&[&str], String); 7] = [
        (&["Permission denied", "AccessDeniedException"], denial),
        (&["Operation not permitted", "failure in name resolution"], calls),
        (&["getpwuid()", "cannot find name for user"], users),
        (&["ModuleNotFoundError"], modules),
        (&["FileNotFoundError"], copies.into()),
        (&["MemoryError", "bad_alloc", "Cannot allocate memory", "memory allocation of"], memory),
        (&["File too large", "File size limit"], disk),
    ];
    causes.into_iter().filter(|(words, _)| mentions(words)).map(|(_, cause)| cause).collect()
}
