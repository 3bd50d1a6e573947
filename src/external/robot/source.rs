//! A robot's source file.

use std::path::{Path, PathBuf};

use crate::external::ExternalError;
use crate::external::own_files::Scope;
use crate::files::{self, FileError};

/// The largest real robot has 116 kB.
const MAX_SOURCE_BYTES: u64 = 64 << 20;
/// DOS editors end a file with this.
const CONTROL_Z: char = '\x1a';

pub struct SourceFile {
    /// As the user gave it.
    pub path: PathBuf,
    /// The absolute path of the folder that it is in.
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

    /// The files in and below its folder that it may include, directly or through each other.
    pub fn headers(&self, scope: &Scope) -> Vec<PathBuf> {
        let (mut headers, mut unread) =
            (Vec::new(), vec![(self.folder.clone(), self.text.clone())]);
        while let Some((folder, text)) = unread.pop() {
            let lines = text.lines().filter(|line| line.trim_start().starts_with('#'));
            for name in lines.filter_map(|line| line.split('"').nth(1)) {
                let places = [&folder, &self.folder].map(|folder| folder.join(name).canonicalize());
                for path in places.into_iter().flatten() {
                    let is_plain = |inner: &Path| {
                        inner.iter().all(|part| !part.as_encoded_bytes().starts_with(b"."))
                    };
                    let is_near = path.strip_prefix(&self.folder).is_ok_and(is_plain)
                        && Path::new(name).is_relative();
                    if is_near && path.is_file() && scope.allows(&path) && !headers.contains(&path)
                    {
                        unread
                            .push((path.with_file_name(""), read_text(&path).unwrap_or_default()));
                        headers.push(path);
                    }
                }
            }
        }
        headers
    }

    pub fn unusable(&self, problem: String) -> ExternalError {
        ExternalError::Unusable(self.path.display().to_string(), problem)
    }
}

pub fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = files::read_limited(path, MAX_SOURCE_BYTES)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.trim_end().trim_end_matches(CONTROL_Z).replace("\r\n", "\n"))
}
