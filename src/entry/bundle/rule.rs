//! The rule that says which files are a driver's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::mentions;
use crate::entry::error::EntryError;
use crate::entry::folder;
use crate::entry::paths::{has_extension, name_from, parent};
use crate::external::{MAX_BYTES, MAX_FILES, Origin};
use crate::files::{self, resolve};

/// A larger file is taken for data, and is not searched for names.
const MAX_SOURCE_BYTES: u64 = 4 << 20;

/// A driver's files, while they are being found.
#[derive(Default)]
pub struct Gathering<'a> {
    pub origin: Origin,
    /// The file that a driver which is not a folder goes by.
    pub main: PathBuf,
    /// The driver's folder and, for a C++ robot, its source's and the one above, where RARS runs.
    pub roots: Vec<PathBuf>,
    /// The folders and the files that other entered drivers go by.
    pub rivals: Vec<&'a Path>,
    /// Where each file lies, by the name that the driver opens.
    pub files: BTreeMap<PathBuf, PathBuf>,
    /// Files that the command or the compiler reads where they lie.
    pub uncopied: Vec<PathBuf>,
    /// The string literals in all the driver's sources.
    pub literals: BTreeSet<String>,
    /// The sources that have been searched.
    pub searched: BTreeSet<PathBuf>,
}

impl Gathering<'_> {
    pub fn home(&self) -> &Path {
        &self.roots[0]
    }

    /// Whether the file that `path` leads to may be the driver's.
    pub fn may_hold(&self, path: &Path) -> bool {
        let path = resolve(path);
        match &self.origin {
            Origin::OwnFolder(_) => path.starts_with(self.home()),
            Origin::SharedFolder(folder) => {
                shares_stem(&path, &self.main) && path.starts_with(resolve(folder))
            }
            Origin::CommandLine | Origin::EntryFile(_) => !self.is_rivals(&path),
        }
    }

    /// Whether another entered driver goes by the file at a resolved `path`, or by its stem.
    pub fn is_rivals(&self, path: &Path) -> bool {
        let has_stem_of = |main: &Path| {
            let is_stem_folder = |folder: &Path| folder == main.with_extension("");
            shares_stem(path, main) || path.ancestors().any(is_stem_folder)
        };
        let owns = |rival: &&Path| {
            path.starts_with(rival)
                || (has_stem_of(rival) && !has_stem_of(&self.main) && !rival.is_dir())
        };
        self.rivals.iter().any(owns)
    }

    /// Adds the file at `path`, unless it may not be the driver's or the `name` is taken.
    fn add(&mut self, name: PathBuf, path: PathBuf) {
        if path.is_file() && self.may_hold(&path) {
            self.files.entry(name).or_insert(path);
        }
    }

    /// Adds a file or a folder that an entry file lists.
    pub fn add_listed(&mut self, path: &Path) -> Result<(), EntryError> {
        let name = name_from(self.home(), path);
        if self.is_rivals(&resolve(path)) {
            let problem = "it is another entered driver's; list a copy under another name";
            return Err(EntryError::new(path, problem));
        } else if !name.is_relative() {
            return Err(EntryError::new(path, "it is on another drive than the driver"));
        } else if path.is_dir() {
            return self.add_folder(&name, path);
        }
        self.files.insert(name, resolve(path));
        Ok(())
    }

    /// Adds all that is in a folder but litter, links to folders, and links that lead out.
    pub fn add_folder(&mut self, name: &Path, folder: &Path) -> Result<(), EntryError> {
        let top = resolve(folder);
        let mut folders = vec![(name.to_owned(), top.clone())];
        while let Some((name, folder)) = folders.pop().filter(|_| self.files.len() <= MAX_FILES) {
            for path in folder::contents(&folder)? {
                let (name, target) =
                    (name.join(path.file_name().unwrap_or_default()), resolve(&path));
                if path.is_dir() && !path.is_symlink() {
                    folders.push((name, path));
                } else if path.is_file() && target.starts_with(&top) && !self.is_rivals(&target) {
                    self.files.entry(name).or_insert(path);
                }
            }
        }
        Ok(())
    }

    /// Adds the files that share the main file's stem and, for a named file, the folder of that stem.
    pub fn add_namesakes(&mut self) -> Result<(), EntryError> {
        let stem = self.main.file_stem().unwrap_or_default().to_owned();
        // The folder may hold thousands of entries, so only the names are looked at.
        for item in fs::read_dir(self.home()).into_iter().flatten().flatten() {
            let name = PathBuf::from(item.file_name());
            if name.file_stem() != Some(&stem) || folder::is_litter(&name) {
                continue;
            } else if !item.path().is_dir() {
                // Such a file, as the film `ant.mp4`, fits in no bundle. Its stand-in is watched.
                let is_huge = item.metadata().is_ok_and(|file| file.len() > MAX_BYTES);
                if !(is_huge && self.origin.is_users()) {
                    self.add(name, item.path());
                }
            } else if name == stem && self.origin.is_users() {
                self.add_folder(&name, &item.path())?;
            }
        }
        Ok(())
    }

    /// Adds what the driver's sources import, include and name.
    pub fn search(&mut self, is_robot: bool) -> Result<(), EntryError> {
        if is_robot {
            self.search_robot();
            return Ok(());
        }
        loop {
            let is_script = |path: &&PathBuf| **path == self.main || has_extension(path, &["py"]);
            let scripts = self.files.values().filter(is_script);
            let new: Vec<_> =
                scripts.filter(|path| !self.searched.contains(*path)).cloned().collect();
            if new.is_empty() {
                return Ok(());
            }
            for script in new {
                let text = self.read_once(&script);
                self.add_literals(mentions::literals(text.lines()));
                mentions::imports(&text).try_for_each(|module| self.add_module(module))?;
            }
        }
    }

    fn add_module(&mut self, module: &str) -> Result<(), EntryError> {
        let package = self.home().join(module);
        self.add(format!("{module}.py").into(), package.with_extension("py"));
        let has_code = |paths: Vec<PathBuf>| paths.iter().any(|path| has_extension(path, &["py"]));
        if self.origin.is_users() && folder::contents(&package).is_ok_and(has_code) {
            self.add_folder(module.as_ref(), &package)?;
        }
        Ok(())
    }

    /// Adds what a robot's source includes from its own folder or below, and what those files name.
    fn search_robot(&mut self) {
        let mut unread = vec![self.main.clone()];
        while let Some(source) = unread.pop() {
            let text = self.read_once(&source);
            let code = text.lines().filter(|line| mentions::include(line).is_none());
            self.add_literals(mentions::literals(code));
            for name in text.lines().filter_map(mentions::include) {
                let places = [&source, &self.main].map(|from| resolve(&parent(from).join(name)));
                for path in places.into_iter().filter(|path| path.is_file()) {
                    let Ok(inner) = path.strip_prefix(self.home()) else { continue };
                    if inner.iter().any(|part| folder::is_litter(part.as_ref())) {
                        continue;
                    } else if self.may_hold(&path) {
                        self.add(inner.into(), path.clone());
                    } else if self.origin.is_users() {
                        // One of RARS's own robots includes its team-mate's source.
                        self.uncopied.push(path.clone());
                    } else {
                        continue;
                    }
                    unread.push(path);
                }
            }
        }
    }

    /// Adds each file that a literal names exactly, under the name that the literal spells.
    fn add_literals(&mut self, mut literals: BTreeSet<String>) {
        // As in `Path("data") / "lines.csv"`.
        let is_folder = |name: &&String| {
            mentions::parts(name).next().is_some() && self.home().join(name).is_dir()
        };
        let folders = literals.iter().filter(is_folder);
        let joined =
            folders.flat_map(|folder| literals.iter().map(move |name| format!("{folder}/{name}")));
        let joined: Vec<_> = joined.filter(|name| self.home().join(name).is_file()).collect();
        literals.extend(joined);
        // Keys and passwords are kept in hidden files.
        let is_plain =
            |literal: &&String| !mentions::parts(literal).any(|part| part.starts_with('.'));
        for literal in literals.iter().filter(is_plain) {
            for path in mentions::find(literal, &self.roots) {
                self.add(Path::new(literal).components().collect(), path);
            }
        }
        self.literals.extend(literals);
    }

    /// The text of a source. It is empty for a compiled program, and for a source that was read.
    fn read_once(&mut self, path: &Path) -> String {
        let is_new = self.searched.insert(path.to_owned());
        let bytes = is_new.then(|| files::read_limited(path, MAX_SOURCE_BYTES).ok()).flatten();
        let text = bytes.filter(|bytes| !bytes.contains(&0)).unwrap_or_default();
        String::from_utf8_lossy(&text).into_owned()
    }
}

/// Whether two files lie side by side and differ only in their last extension.
fn shares_stem(path: &Path, other: &Path) -> bool {
    path.file_stem() == other.file_stem() && path.parent() == other.parent()
}
