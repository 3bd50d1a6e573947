//! Finding a driver from what the user typed.

use std::path::Path;
use std::sync::Arc;

use super::external::{self, ExternalError, Options};
use super::learned::Learned;
use super::{BUILT_IN, Entrant};
use crate::learn::TrainedFileError;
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
    if let Some(built_in) = BUILT_IN.iter().find(|driver| driver.name.eq_ignore_ascii_case(name)) {
        return Ok(Arc::new(*built_in));
    }
    if let Some(entrant) = external::find(name, options)? {
        return Ok(entrant);
    }
    if Path::new(name).is_file() {
        return match Learned::load(Path::new(name)) {
            Ok(learned) => Ok(Arc::new(learned)),
            Err(TrainedFileError::At { cause, .. })
                if matches!(*cause, TrainedFileError::Foreign) =>
            {
                Err(DriverError::NotADriver(name.to_owned()))
            }
            Err(error) => Err(error.into()),
        };
    }
    let nearest = text::nearest(name, BUILT_IN.iter().map(|driver| driver.name));
    Err(DriverError::Unknown { name: name.to_owned(), nearest })
}
