//! Making the entrant of one driver.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::entrant::{NamedEntrant, unconfined_notice};
use super::error::DriverError;
use super::field::FieldContext;
use super::paths::file_name;
use super::spec::DriverSpec;
use crate::driver::{BUILT_IN, Champion, Entrant, Params, built_in, learned};
use crate::external::{self, Options};
use crate::learn::{TrainedFile, TrainedFileError};
use crate::text;

/// The entrant that a DRIVER means.
pub fn find(driver: &str) -> Result<Arc<dyn Entrant>, DriverError> {
    find_with(driver, &Options::default())
}

/// Like [`find`], with the `options` that an external driver is to be run with.
pub fn find_with(driver: &str, options: &Options) -> Result<Arc<dyn Entrant>, DriverError> {
    DriverSpec::parse(driver)?.load(&[], options)
}

impl DriverSpec {
    /// The driver's entrant, whose bundle holds no file of the `rivals` that it will race. An
    /// external driver is run with the `options`.
    pub fn load(
        &self,
        rivals: &[Arc<dyn Entrant>],
        options: &Options,
    ) -> Result<Arc<dyn Entrant>, DriverError> {
        let named = rivals.iter().filter_map(|rival| NamedEntrant::downcast(&**rival));
        let entrant =
            self.enter(&FieldContext::new(named.map(|named| named.claims.clone())), options)?;
        unconfined_notice([&entrant]).inspect(|notice| (options.notify)(notice));
        Ok(entrant)
    }

    #[cfg_attr(not(feature = "external"), expect(unused_variables))]
    pub(super) fn enter(
        &self,
        context: &FieldContext,
        options: &Options,
    ) -> Result<Arc<dyn Entrant>, DriverError> {
        let mut entrant = match external::is_external(&self.driver) {
            #[cfg(feature = "external")]
            true => super::bundle::load(self, context, options)?,
            #[cfg(not(feature = "external"))]
            true => return Err(external::ExternalError::NotBuilt.into()),
            false => self.load_in_process()?,
        };
        entrant.name = self.name.clone().unwrap_or(entrant.name);
        if super::names::is_invisible(&entrant.name) {
            return Err(DriverError::BlankName);
        }
        let given = self.name.clone().or_else(|| self.command_stem());
        entrant.public_name = given.unwrap_or_else(|| entrant.name.clone());
        entrant.inputs.extend(self.entry_files.iter().cloned());
        entrant.claims = self.claims();
        Ok(Arc::new(entrant))
    }

    /// Whether the driver is the built-in one that takes [`Params`].
    pub fn is_champion(&self) -> bool {
        self.driver.eq_ignore_ascii_case(Champion::default().name())
    }

    /// A built-in driver or a trained file.
    fn load_in_process(&self) -> Result<NamedEntrant, DriverError> {
        let entrant = match built_in(&self.driver) {
            Some(built_in) => NamedEntrant::new(Arc::new(built_in)),
            None => {
                let path = self.origin.folder().join(&self.driver);
                let entrant = NamedEntrant::new(load_file(&path)?);
                NamedEntrant {
                    bundle: vec![file_name(&path).into()],
                    inputs: vec![path],
                    ..entrant
                }
            }
        };
        if self.params.is_empty() {
            return Ok(entrant);
        } else if !self.is_champion() {
            return Err(DriverError::NoParams(entrant.name));
        }
        let number = |(name, value): (&String, &Value)| {
            Ok((name.clone(), value.as_f64().ok_or_else(|| DriverError::NotANumber(name.clone()))?))
        };
        let numbers = self.params.iter().map(number).collect::<Result<Vec<_>, DriverError>>()?;
        Ok(NamedEntrant::new(Arc::new(Champion::new(Params::default().with(numbers)?)?)))
    }
}

fn load_file(path: &Path) -> Result<Arc<dyn Entrant>, DriverError> {
    let name = path.to_string_lossy().into_owned();
    if !path.is_file() {
        let nearest = text::nearest(&file_name(path), BUILT_IN.iter().map(|driver| driver.name));
        return Err(DriverError::Unknown { name, nearest });
    }
    let file = TrainedFile::load(path).map_err(|error| match error {
        TrainedFileError::At { cause, .. } if matches!(*cause, TrainedFileError::Foreign) => {
            DriverError::NotADriver(name)
        }
        error => error.into(),
    })?;
    Ok(learned::open(path, &file)?)
}
