//! The files that belong to a driver, as they were when it was entered.

mod named;
mod scope;

use std::collections::BTreeMap;
use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::path::{Path, PathBuf};
use std::{fs, io};

pub use scope::Scope;

use super::ExternalError;
use super::folder::walk;
use crate::digest;
use crate::files::{self, FileError};

/// The largest data file of a RARS robot has 409 kB.
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 10_000;

/// Each file, by the relative path that the driver will open.
#[derive(Default)]
pub struct OwnFiles {
    files: BTreeMap<PathBuf, OwnFile>,
    bytes: u64,
}

struct OwnFile {
    content: Vec<u8>,
    is_program: bool,
    /// Where it is, if it is surely the driver's. One that only fits a pattern may be unrelated.
    source: Option<PathBuf>,
}

impl OwnFiles {
    /// All that is in a folder, but for hidden files, litter, virtual environments, and links that
    /// lead out of it or to a folder.
    pub fn of_folder(folder: &Path) -> Result<Self, ExternalError> {
        let mut own = Self::default();
        own.add_folder(&Path::new(".").join(folder), "".as_ref(), &Scope::Inside(folder.into()))?;
        Ok(own)
    }

    fn add_folder(
        &mut self,
        folder: &Path,
        name: &Path,
        scope: &Scope,
    ) -> Result<(), ExternalError> {
        let mut paths = Vec::new();
        let listed = walk(folder, &mut |path, _| {
            let last = path.file_name().unwrap_or_default().to_string_lossy();
            let is_litter = last.starts_with('.') || ["__MACOSX", "__pycache__"].contains(&&*last);
            if !is_litter && path.is_file() && scope.allows(path) {
                paths.push(path.to_owned());
            }
            Ok(!is_litter && !path.join("pyvenv.cfg").exists() && paths.len() <= MAX_FILES)
        });
        listed.map_err(|cause| FileError::reading(folder, cause))?;
        paths.iter().try_for_each(|path| {
            self.add(name.join(path.strip_prefix(folder).unwrap_or(path)), path, true)
        })
    }

    /// Reads the file at `path`, unless there is one of this name already.
    pub fn add(&mut self, name: PathBuf, path: &Path, is_sure: bool) -> Result<(), ExternalError> {
        if self.files.contains_key(&name) {
            return Ok(());
        }
        let content = match files::read_limited(path, MAX_BYTES) {
            // It may be somebody else's, which the driver could not open either.
            Err(error) if matches!(error.cause.kind(), PermissionDenied | NotFound) => {
                return Ok(());
            }
            content => content?,
        };
        self.bytes += content.len() as u64;
        if self.bytes > MAX_BYTES || self.files.len() == MAX_FILES {
            let problem =
                format!("a driver may have {MAX_FILES} files, of {} MiB in all", MAX_BYTES >> 20);
            return Err(FileError::reading(path, io::Error::other(problem)).into());
        }
        let is_program = which::which(Path::new(".").join(path)).is_ok();
        self.files
            .insert(name, OwnFile { content, is_program, source: is_sure.then(|| path.into()) });
        Ok(())
    }

    pub fn content(&self, name: &Path) -> Option<&[u8]> {
        self.files.get(name).map(|file| &file.content[..])
    }

    /// Where those are that are surely the driver's.
    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        self.files.values().filter_map(|file| file.source.clone())
    }

    /// Of those that are surely the driver's.
    pub fn digest(&self) -> String {
        let mut sure: Vec<_> = (self.files.iter().filter(|(_, file)| file.source.is_some()))
            .map(|(name, file)| [name.as_os_str().as_encoded_bytes(), &file.content])
            .collect();
        sure.sort();
        digest::of_parts(sure.concat())
    }

    pub fn digest_of_all(&self) -> String {
        let parts = self
            .files
            .iter()
            .map(|(name, file)| [name.as_os_str().as_encoded_bytes(), &file.content]);
        digest::of_parts(parts.flatten())
    }

    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        for (name, file) in &self.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, &file.content)?;
            if file.is_program {
                super::system::make_executable(&path)?;
            }
        }
        Ok(())
    }
}
