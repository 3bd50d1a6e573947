//! Finding a driver from what the user typed.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::{Entry, EntryError};
use crate::driver::learned::{Learned, SavedNetwork};
use crate::driver::{Ace, BUILT_IN, Champion, Entrant, ParamError, Params, built_in};
use crate::external::{ExternalError, Options};
use crate::learn::{TrainedFile, TrainedFileError};
use crate::text;

/// A driver that cannot be entered.
#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    /// The name is neither a built-in driver's nor a file's.
    #[error("no driver is called '{name}'{}", nearest.map(|name| format!("; did you mean '{name}'?")).unwrap_or_default())]
    Unknown {
        /// What was asked for.
        name: String,
        /// A built-in driver whose name is like it.
        nearest: Option<&'static str>,
    },
    /// The file of this name holds something else.
    #[error("{0} is not a kind of driver file; a program is entered as 'exec:COMMAND'")]
    NotADriver(String),
    /// A file or a folder that is no entry.
    #[error(transparent)]
    Entry(#[from] EntryError),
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

/// The entrant that `name` means.
pub fn find(name: &str) -> Result<Arc<dyn Entrant>, DriverError> {
    find_with(name, &Options::default())
}

/// Like [`find`], with the `options` that an external driver is to be run with.
pub fn find_with(name: &str, options: &Options) -> Result<Arc<dyn Entrant>, DriverError> {
    Entry::parse(name)?.load(options)
}

/// A built-in driver or a trained file, with the origin and the parameters in the `options`.
pub(super) fn load(name: &str, options: &Options) -> Result<Arc<dyn Entrant>, DriverError> {
    let path = options.origin.folder().join(name);
    let params = &options.params;
    let entrant = match built_in(name) {
        Some(built_in) => Arc::new(built_in),
        None => load_file(&path.to_string_lossy())?,
    };
    if params.is_empty() {
        return Ok(entrant);
    } else if !name.eq_ignore_ascii_case(Champion::default().name()) {
        return Err(DriverError::NoParams(entrant.name().to_owned()));
    }
    let number = |(name, value): (&String, &Value)| {
        Ok((name.clone(), value.as_f64().ok_or_else(|| DriverError::NotANumber(name.clone()))?))
    };
    let numbers = params.iter().map(number).collect::<Result<Vec<_>, DriverError>>()?;
    Ok(Arc::new(Champion::new(Params::default().with(numbers)?)?))
}

fn load_file(name: &str) -> Result<Arc<dyn Entrant>, DriverError> {
    if Path::new(name).is_file() {
        return match load_trained(Path::new(name)) {
            Ok(entrant) => Ok(entrant),
            Err(TrainedFileError::At { cause, .. })
                if matches!(*cause, TrainedFileError::Foreign) =>
            {
                Err(DriverError::NotADriver(name.to_owned()))
            }
            Err(error) => Err(error.into()),
        };
    }
    let last = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
    let nearest = text::nearest(&last, BUILT_IN.iter().map(|driver| driver.name));
    Err(DriverError::Unknown { name: name.to_owned(), nearest })
}

fn load_trained(path: &Path) -> Result<Arc<dyn Entrant>, TrainedFileError> {
    let file = TrainedFile::load(path)?;
    Ok(match file.header.task.as_str() {
        SavedNetwork::TASK => Arc::new(SavedNetwork::open(path, &file)?),
        Ace::TASK => Arc::new(Ace::open(path, &file)?),
        _ => Arc::new(Learned::open(path, &file)?),
    })
}
