//! Why a driver cannot be entered.

use std::path::{Path, PathBuf};

use crate::driver::ParamError;
use crate::external::ExternalError;
use crate::learn::TrainedFileError;

/// A file or a folder that cannot be entered.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct EntryError {
    /// The file or the folder.
    pub path: PathBuf,
    /// What is wrong. The text quotes no line of a file.
    pub problem: String,
}

impl EntryError {
    pub(super) fn new(path: &Path, problem: impl ToString) -> Self {
        Self { path: path.to_owned(), problem: problem.to_string() }
    }
}

/// A driver that cannot be entered.
#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    /// The name is neither a built-in driver's nor a file's.
    #[error("no driver is called '{name}'{}", nearest.map(|name| format!("; did you mean '{name}'?")).unwrap_or_default())]
    Unknown {
        /// What was asked for.
        name: String,
        /// A built-in driver with a similar name.
        nearest: Option<&'static str>,
    },
    /// The file of this name holds something else.
    #[error("{0} is not a kind of driver file; a program is entered as 'exec:COMMAND'")]
    NotADriver(String),
    /// A file or a folder that is no entry.
    #[error(transparent)]
    Entry(#[from] EntryError),
    /// The name would show as nothing.
    #[error("the driver's name has only invisible characters; give it another")]
    BlankName,
    /// The driver of this name was given parameters, and has none.
    #[error("{0} has no parameters")]
    NoParams(String),
    /// The parameter of this name was given text, or something else that is not a number.
    #[error("{0} must be a number, without quotes")]
    NotANumber(String),
    /// A parameter that `champion` does not take.
    #[error(transparent)]
    Param(#[from] ParamError),
    /// A robot or a command that cannot be run.
    #[error(transparent)]
    External(#[from] ExternalError),
    /// A trained file that cannot be read.
    #[error(transparent)]
    Trained(#[from] TrainedFileError),
}
