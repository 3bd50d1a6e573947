//! Telling a command's program and files from its other words.

use std::path::{Path, PathBuf};

use which::which;

use super::python::{PYTHON, is_python};
use crate::external::{ExternalError, split_command};

/// A command whose program has been found.
pub struct CommandWords<'a> {
    pub words: Vec<String>,
    /// The absolute path of the first word.
    pub program: PathBuf,
    pub is_on_path: bool,
    /// Where relative paths start.
    pub base: &'a Path,
}

impl<'a> CommandWords<'a> {
    /// Splits `command` as a shell would. Errors name the `driver`.
    pub fn split(driver: &str, command: &str, base: &'a Path) -> Result<Self, ExternalError> {
        let words = match base.join(command).is_file() {
            true => Ok(vec![command.to_owned()]),
            false => split_command(command),
        };
        let refuse = |cause| ExternalError::Unusable(driver.into(), format!("{cause}"));
        Self::new(driver, words.map_err(refuse)?, base)
    }

    pub fn new(driver: &str, words: Vec<String>, base: &'a Path) -> Result<Self, ExternalError> {
        let refuse = |problem: String| ExternalError::Unusable(driver.into(), problem);
        let first = words.first().ok_or_else(|| refuse("give a command after the colon".into()))?;
        let on_path = which(first).ok().filter(|_| Path::new(first).components().count() == 1);
        let (is_on_path, path) = (on_path.is_some(), base.join(first));
        let program = match on_path.or_else(|| which(Path::new(".").join(&path)).ok()) {
            Some(program) => std::path::absolute(&program).unwrap_or(program),
            None if first == PYTHON => return Err(ExternalError::NoPython(PYTHON)),
            None if path.exists() => {
                let cure = "put its interpreter first, or use chmod +x";
                return Err(refuse(format!("{first} is not executable; {cure}")));
            }
            None => return Err(refuse(format!("no program '{first}' was found"))),
        };
        Ok(Self { words, program, is_on_path, base })
    }

    /// Whether the program is the driver itself, and not an interpreter.
    pub fn is_own_program(&self) -> bool {
        let is_given_a_script = Path::new(&self.words[0]).is_absolute() && self.script().is_some();
        !self.is_on_path && !is_python(&self.program) && !is_given_a_script
    }

    /// The file that the driver goes by.
    pub fn main(&self) -> Option<PathBuf> {
        if self.is_own_program() { Some(self.program.clone()) } else { self.script() }
    }

    fn script(&self) -> Option<PathBuf> {
        self.words[1..].iter().map(|word| self.base.join(word)).find(|path| path.is_file())
    }

    pub fn argument_files(&self) -> impl Iterator<Item = PathBuf> {
        self.words[1..].iter().filter_map(|word| Some(self.file_in(word)?.1))
    }

    /// The file that an argument names, after the `--flag=` that may come before it.
    pub fn file_in<'w>(&self, word: &'w str) -> Option<(&'w str, PathBuf)> {
        let start = word.find('=').filter(|_| word.starts_with('-')).map_or(0, |at| at + 1);
        let (flag, value) = word.split_at(start);
        Some((flag, self.base.join(value))).filter(|(_, path)| path.is_file())
    }
}
