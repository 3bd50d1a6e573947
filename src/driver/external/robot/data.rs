//! The files that a robot may open.
//!
//! RARS runs one level above its robots' sources, so a data file can be in either folder. Neither
//! is copied whole, for it may be the user's home: the source's string literals say what is wanted.
//! A file is found as DOS would find it, and its copy is named as the robot spells it, backslashes
//! and all.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::source::SourceFile;
use crate::driver::external::ExternalError;
use crate::{digest, files};

/// The largest real data file has 409 kB.
const MAX_DATA_BYTES: u64 = 256 << 20;
const SEPARATORS: [char; 2] = ['/', '\\'];

/// Each file, by the relative path that the robot will open.
pub struct DataFiles(BTreeMap<String, DataFile>);

struct DataFile {
    content: Vec<u8>,
    /// Where it is, if a literal names it in full. One that only fits a pattern may be unrelated.
    named: Option<PathBuf>,
}

impl DataFiles {
    pub fn find(source: &SourceFile, includes: &[String]) -> Result<Self, ExternalError> {
        let literals: BTreeSet<_> = (includes.iter().chain([&source.text]))
            .flat_map(|text| text.lines())
            .filter(|line| !line.trim_start().starts_with("#include"))
            .flat_map(|line| line.split('"').skip(1).step_by(2))
            .map(|literal| literal.trim_start_matches("./").replace(r"\\", r"\"))
            .collect();
        let (mut found, mut total) = (BTreeMap::new(), 0);
        for (name, path) in literals.iter().flat_map(|literal| files_meant(literal, &source.folder))
        {
            if found.contains_key(&name) {
                continue;
            }
            let content = match files::read_limited(&path, MAX_DATA_BYTES) {
                // A pattern can fit somebody else's file, which the robot could not open either.
                Err(error) if matches!(error.cause.kind(), PermissionDenied | NotFound) => continue,
                content => content?,
            };
            total += content.len() as u64;
            if total > MAX_DATA_BYTES {
                let problem = format!("its data files have over {} MiB", MAX_DATA_BYTES >> 20);
                return Err(source.unusable(problem));
            }
            let named = literals.contains(&name).then_some(path);
            found.insert(name, DataFile { content, named });
        }
        Ok(Self(found))
    }

    /// The files that the source names in full.
    pub fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        self.0.values().filter_map(|file| file.named.clone())
    }

    /// Of the named files.
    pub fn digest(&self) -> String {
        let named = self.0.iter().filter(|(_, file)| file.named.is_some());
        digest::of_parts(named.flat_map(|(name, file)| [name.as_bytes(), &file.content]))
    }

    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        for (name, file) in &self.0 {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, &file.content)?;
        }
        Ok(())
    }
}

/// The files that a literal names: `ant.dat` itself; or, for a name that the robot puts together,
/// all that fit `%s.dat`, `.dat`, `lines/%s` or `lines/`. Each comes with the robot's name for it.
fn files_meant(literal: &str, home: &Path) -> Vec<(String, PathBuf)> {
    let (inner, name) = literal.split_at(literal.rfind(SEPARATORS).map_or(0, |at| at + 1));
    let parts: Vec<_> = inner.split(SEPARATORS).filter(|part| !["", "."].contains(part)).collect();
    if literal.starts_with(SEPARATORS) || parts.contains(&"..") {
        return Vec::new();
    }
    let mut starts: Vec<_> = home.ancestors().take(2).map(|folder| (folder, &parts[..])).collect();
    // In RARS this is the source's own folder, whatever that is called here.
    if parts.first().is_some_and(|first| first.eq_ignore_ascii_case("robots")) {
        starts.insert(0, (home, &parts[1..]));
    }
    let folders = starts.into_iter().filter_map(|(folder, parts)| {
        parts.iter().try_fold(folder.to_owned(), |folder, part| child(&folder, part))
    });

    let extension = name.rfind('.').map_or("", |dot| &name[dot..]);
    let is_pattern =
        (name.contains('%') || name == extension) && (!parts.is_empty() || extension.len() > 1);
    let prefix = name.split_once('%').map_or("", |(prefix, _)| prefix);
    let fitting = |path: PathBuf| {
        let (start, rest) = path.file_name()?.to_str()?.split_at_checked(prefix.len())?;
        let (middle, end) = rest.split_at_checked(rest.len().checked_sub(extension.len())?)?;
        let fits = start.eq_ignore_ascii_case(prefix) && end.eq_ignore_ascii_case(extension);
        fits.then(|| ([inner, prefix, middle, extension].concat(), path.clone()))
    };
    let files = folders.flat_map(|folder| match is_pattern {
        true => children(&folder).into_iter().filter_map(fitting).collect(),
        false => Vec::from_iter(child(&folder, name).map(|path| (literal.to_owned(), path))),
    });
    files.filter(|(_, path)| path.is_file()).collect()
}

/// The entry of `folder` that has this name, all in lower or upper case if need be.
fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    let spellings = [name.to_owned(), name.to_ascii_lowercase(), name.to_ascii_uppercase()];
    spellings.into_iter().map(|name| folder.join(name)).find(|path| path.exists())
}

/// In an order that does not depend on the file system, with lower case first.
fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}
