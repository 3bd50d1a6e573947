//! Why a file or a folder is no entry.

use std::path::{Path, PathBuf};

/// A file or a folder that cannot be entered.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct EntryError {
    /// The file or the folder.
    pub path: PathBuf,
    /// What is wrong with it. It quotes no line of a file.
    pub problem: String,
}

impl EntryError {
    pub(super) fn new(path: &Path, problem: impl ToString) -> Self {
        Self { path: path.to_owned(), problem: problem.to_string() }
    }
}
