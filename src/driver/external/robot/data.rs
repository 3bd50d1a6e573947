//! The files that a robot may open.
//!
//! RARS runs one level above its robots' sources, so a data file can be in either folder. Neither
//! is copied whole, for it may be the user's home: the source's string literals say what is wanted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::source::SourceFile;
use crate::driver::external::{ExternalError, digest};
use crate::files;

/// The largest real data file has 409 kB.
const MAX_DATA_BYTES: u64 = 256 << 20;

/// The content of each file, by the relative path that the robot will open.
pub struct DataFiles(BTreeMap<PathBuf, Vec<u8>>);

impl DataFiles {
    pub fn find(source: &SourceFile, includes: &[String]) -> Result<Self, ExternalError> {
        let literals: BTreeSet<_> = (includes.iter().chain([&source.text]))
            .flat_map(|text| text.lines())
            .filter(|line| !line.trim_start().starts_with("#include"))
            .flat_map(|line| line.split('"').skip(1).step_by(2))
            .collect();
        let (mut found, mut total) = (BTreeMap::new(), 0);
        for folder in source.folder.ancestors().take(2) {
            for name in literals.iter().flat_map(|literal| files_meant(literal, folder)) {
                if found.contains_key(&name) {
                    continue;
                }
                let content = match files::read_limited(&folder.join(&name), MAX_DATA_BYTES) {
                    // A pattern can fit somebody else's file, which the robot could not open either.
                    Err(error) if error.cause.kind() == io::ErrorKind::PermissionDenied => continue,
                    content => content?,
                };
                total += content.len() as u64;
                if total > MAX_DATA_BYTES {
                    let problem = format!("its data files have over {} MiB", MAX_DATA_BYTES >> 20);
                    return Err(ExternalError::Robot { file: source.path.clone(), problem });
                }
                found.insert(name, content);
            }
        }
        Ok(Self(found))
    }

    pub fn digest(&self) -> String {
        let parts = self.0.iter();
        digest(parts.flat_map(|(name, content)| [name.as_os_str().as_encoded_bytes(), content]))
    }

    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        for (name, content) in &self.0 {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, content)?;
        }
        Ok(())
    }
}

/// The files in `folder` that a literal names: `ant.dat` itself; or, for a name that the robot
/// puts together, all that fit `%s.dat`, `.dat`, `lines/%s` or `lines/`.
fn files_meant(literal: &str, folder: &Path) -> Vec<PathBuf> {
    let literal = literal.trim_start_matches("./");
    if !Path::new(literal).components().all(|part| matches!(part, Component::Normal(_))) {
        return Vec::new();
    } else if folder.join(literal).is_file() {
        return vec![literal.into()];
    }
    let (inner, name) = literal.rsplit_once('/').unwrap_or(("", literal));
    let extension = name.rfind('.').map_or("", |dot| &name[dot..]);
    let is_pattern = name.contains('%') || name == extension;
    if !is_pattern || (inner.is_empty() && extension.len() < 2) {
        return Vec::new();
    }
    let prefix = name.split_once('%').map_or("", |(prefix, _)| prefix);
    (fs::read_dir(folder.join(inner)).into_iter().flatten().flatten())
        .filter(|entry| entry.path().is_file())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.starts_with(prefix) && name.ends_with(extension))
        .map(|name| Path::new(inner).join(name))
        .collect()
}
