//! Finding a driver from what the user typed.

use std::path::Path;
use std::sync::Arc;

use super::external::{ExternalError, Options, exec, robot};
use super::learned::Learned;
use super::{BUILT_IN, Entrant};
use crate::learn::TrainedFileError;
use crate::text;

/// A driver that cannot be entered.
#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    #[error("no driver is called '{name}'; {}", match nearest {
        Some(nearest) => format!("did you mean '{nearest}'?"),
        None => "`chicane driver list` shows the drivers".into(),
    })]
    Unknown { name: String, nearest: Option<&'static str> },
    #[error("{0} is not a kind of driver file; a program is entered as 'exec:COMMAND'")]
    NotADriver(String),
    #[error(transparent)]
    External(#[from] ExternalError),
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
    if let Some(command) = name.strip_prefix(exec::PREFIX) {
        return Ok(exec::load(command, options)?);
    }
    if let Some((file, entry)) = robot::parse(name) {
        return Ok(robot::load(file, entry, options)?);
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
