//! From the text of a DRIVER to the kind of program that it is.

use std::sync::Arc;

use super::bundle::{Bundle, NamedFiles};
use super::entrant::External;
use super::exec::PythonCache;
use super::{EXEC_PREFIX, ExternalError, Options, exec, file_in, parse_robot};
use crate::files::FileError;

/// Whether a DRIVER is a typed command that runs as a shell would run it.
pub fn is_free_command(driver: &str, options: &Options) -> bool {
    driver.starts_with(EXEC_PREFIX) && exec::is_free(options)
}

/// The files that an external DRIVER names itself.
pub fn named_files(driver: &str, options: &Options) -> Result<NamedFiles, ExternalError> {
    if let Some(command) = driver.strip_prefix(EXEC_PREFIX) {
        return exec::named_files(driver, command, options);
    }
    let path = options.origin.folder().join(file_in(driver));
    path.metadata().map_err(|cause| FileError::reading(&path, cause))?;
    Ok(NamedFiles { main: Some(path), arguments: Vec::new() })
}

/// The entrant of an external DRIVER that has this `bundle`.
pub fn load(
    driver: &str,
    bundle: &Arc<Bundle>,
    pythons: &PythonCache,
    options: &Options,
) -> Result<External, ExternalError> {
    match (driver.strip_prefix(EXEC_PREFIX), parse_robot(driver)) {
        (Some(command), _) => exec::load(driver, command, bundle, pythons, options),
        (None, None) => exec::load_python(driver, bundle, pythons, options),
        #[cfg(unix)]
        (None, Some((file, entry))) => super::robot::load(file, entry, bundle, options),
        #[cfg(not(unix))]
        (None, Some(_)) => Err(ExternalError::Unusable(
            driver.into(),
            "C++ robots need Linux or macOS; on Windows, run Chicane in WSL".into(),
        )),
    }
}
