//! A robot's source file.

use std::path::{Path, PathBuf};

use crate::external::ExternalError;
use crate::files::{self, FileError};

/// The largest real robot has 116 kB.
const MAX_SOURCE_BYTES: u64 = 64 << 20;
/// DOS editors end a file with this character.
const CONTROL_Z: char = '\x1a';

pub struct SourceFile {
    /// The path as the user gave it.
    pub path: PathBuf,
    /// The absolute path of the folder that holds the file.
    pub folder: PathBuf,
    pub text: String,
}

impl SourceFile {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = read_text(path)?;
        let mut folder = path.canonicalize().map_err(|cause| FileError::reading(path, cause))?;
        folder.pop();
        Ok(Self { path: path.into(), folder, text })
    }

    pub fn unusable(&self, problem: String) -> ExternalError {
        ExternalError::Unusable(self.path.display().to_string(), problem)
    }
}

pub fn read_text(path: &Path) -> Result<String, FileError> {
    let text = files::read_text(path, MAX_SOURCE_BYTES)?;
    Ok(text.trim_end().trim_end_matches(CONTROL_Z).replace("\r\n", "\n"))
}
