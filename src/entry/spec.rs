//! What a DRIVER means, before anything is loaded or run.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::file::{ENTRY_FILE, EntryFile, ParamValues};
use super::paths::{file_name, is_inside, parent};
use crate::driver::built_in;
use crate::external::{EXEC_PREFIX, Origin, file_in, split_command};
use crate::files;

/// A DRIVER, read as far as the built-in driver, the file or the command that drives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DriverSpec {
    /// The name in results, in place of the driver's own.
    pub name: Option<String>,
    /// The driver's parameters.
    pub params: ParamValues,
    /// A built-in driver's name, a file, or a command with its prefix.
    pub(super) driver: String,
    pub(super) origin: Origin,
    /// The entry files that were read, from the one nearest the driver on.
    pub(super) entry_files: Vec<PathBuf>,
    /// The files and folders that the entry files list under `files`.
    pub(super) listed: Vec<PathBuf>,
}

impl DriverSpec {
    /// The same driver, with some parameters set.
    pub fn with_params(
        mut self,
        values: impl IntoIterator<Item = (impl Into<String>, impl Into<serde_json::Value>)>,
    ) -> Self {
        self.params.extend(values.into_iter().map(|(name, value)| (name.into(), value.into())));
        self
    }

    /// The folder or the main file that the driver goes by, and its entry files.
    pub(super) fn claims(&self) -> Vec<PathBuf> {
        let base = self.origin.folder();
        let main = match (&self.origin, self.driver.strip_prefix(EXEC_PREFIX)) {
            (Origin::OwnFolder(folder), _) => Some(folder.clone()),
            (_, Some(command)) => self.own_file(&split_command(command).unwrap_or_default()),
            (_, None) => self.is_file().then(|| base.join(file_in(&self.driver))),
        };
        main.iter().chain(&self.entry_files).map(|path| files::resolve(path)).collect()
    }

    /// The stem of a command's own file, or else of its program.
    pub(super) fn command_stem(&self) -> Option<String> {
        let words = split_command(self.driver.strip_prefix(EXEC_PREFIX)?).ok()?;
        let file = self.own_file(&words).or_else(|| words.first().map(PathBuf::from))?;
        Some(file.file_stem()?.to_string_lossy().into_owned())
    }

    /// The first of a command's `words` that is a file, and not an installed program.
    fn own_file(&self, words: &[String]) -> Option<PathBuf> {
        let is_own = |path: &PathBuf| path.is_file() && !parent(path).ends_with("bin");
        words.iter().map(|word| self.origin.folder().join(word)).find(is_own)
    }

    /// What an entry file at `path` must hold to be this driver.
    pub fn to_file(&self, path: &Path) -> EntryFile {
        let from = parent(path);
        // Every system reads a path with forward slashes.
        let way_to = |path: &Path| {
            files::relative(path, &from).to_string_lossy().replace(MAIN_SEPARATOR, "/")
        };
        let is_entry_file = file_name(path).eq_ignore_ascii_case(ENTRY_FILE);
        let home = match &self.origin {
            Origin::OwnFolder(home) if !(is_entry_file && is_inside(&from, home)) => Some(home),
            _ => None,
        };
        let driver = match (home, self.driver.strip_prefix(EXEC_PREFIX)) {
            (Some(home), _) => way_to(home),
            (None, Some(command)) => {
                let moved = |word: String| {
                    let path = self.origin.folder().join(&word);
                    let is_own_file = Path::new(&word).is_relative() && path.is_file();
                    if is_own_file { way_to(&path) } else { word }
                };
                let words = split_command(command).unwrap_or_else(|_| vec![command.into()]);
                format!("{EXEC_PREFIX}{}", shell_words::join(words.into_iter().map(moved)))
            }
            (None, None) if self.is_file() => way_to(&self.origin.folder().join(&self.driver)),
            (None, None) => self.driver.clone(),
        };
        let files = self.listed.iter().map(|path| way_to(path)).collect();
        let Self { name, params, .. } = self.clone();
        EntryFile { name, driver: Some(driver), files, params }
    }

    pub(super) fn is_command(&self) -> bool {
        self.driver.starts_with(EXEC_PREFIX)
    }

    pub(super) fn is_file(&self) -> bool {
        !self.is_command() && built_in(&self.driver).is_none()
    }
}
