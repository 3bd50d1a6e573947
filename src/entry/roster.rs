//! Loading a whole field, each driver under a name of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::entrant::{files_of, public_name, unconfined_notice, with_public_name};
use super::error::{DriverError, EntryError};
use super::field::FieldContext;
use super::file::ENTRY_FILE;
use super::parse::{self, default_name};
use super::paths::{file_name, parent};
use super::spec::DriverSpec;
use super::{folder, names};
use crate::driver::{Entrant, built_in};
use crate::external::{EXEC_PREFIX, ExternalError, Options, Trust, can_confine};
use crate::files;

/// Where one driver of a field comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum EntrySource {
    /// A DRIVER that the user gave.
    Typed(String),
    /// A file or a folder among other people's entries.
    Submitted(PathBuf),
}

/// A driver that cannot be entered.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Rejected {
    /// The name that the driver would have had.
    pub name: String,
    /// What is wrong.
    pub error: DriverError,
}

type Loaded = Result<Arc<dyn Entrant>, Rejected>;

impl EntrySource {
    /// Every entry and driver file in a folder, in order of name.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>, EntryError> {
        Ok(folder::list(folder)?.into_iter().map(Self::Submitted).collect())
    }

    fn spec(&self, options: &Options) -> Result<DriverSpec, DriverError> {
        let is_trusted = options.trust == Trust::Everything;
        Ok(match (self, can_confine()) {
            (Self::Typed(driver), _) => parse::typed(driver, is_trusted)?,
            (_, Err(why)) if !is_trusted => {
                return Err(ExternalError::Unconfined(why, options.option_names.trust).into());
            }
            (Self::Submitted(path), _) => parse::submitted(path, is_trusted)?,
        })
    }

    fn as_path(&self) -> &Path {
        match self {
            Self::Typed(driver) => driver.as_ref(),
            Self::Submitted(path) => path,
        }
    }

    /// The file or the folder that tells the driver from a namesake.
    fn place(&self, loaded: &Loaded) -> Option<PathBuf> {
        let path = match self {
            Self::Typed(driver) if built_in(driver).is_some() => return None,
            Self::Typed(_) if !self.as_path().exists() => {
                files_of(&**loaded.as_ref().ok()?).into_iter().next()?
            }
            _ => self.as_path().to_owned(),
        };
        let path = if file_name(&path) == ENTRY_FILE { parent(&path) } else { path };
        // A link keeps its own name.
        Some(match path.file_name() {
            Some(name) => files::resolve(&parent(&path)).join(name),
            None => files::resolve(&path),
        })
    }

    /// Loads the driver, under a new `name` if one is given.
    fn load(&self, name: Option<&String>, context: &FieldContext, options: &Options) -> Loaded {
        let reject = |given: Option<String>, error| {
            let name = given.unwrap_or_else(|| match self {
                Self::Typed(driver) if driver.starts_with(EXEC_PREFIX) => "exec".into(),
                _ => default_name(self.as_path()),
            });
            let name =
                if names::is_invisible(&name) { name.escape_default().collect() } else { name };
            Rejected { name, error }
        };
        let spec = self.spec(options).map_err(|error| reject(None, error))?;
        let spec = DriverSpec { name: name.cloned().or(spec.name), ..spec };
        spec.enter(context, options).map_err(|error| reject(spec.name, error))
    }
}

/// An entrant for each source, or the reason why the source has none. Repeats of a source share one
/// entrant, and so its plans. Other drivers that would share a name are told apart by their paths.
pub fn load_all(
    sources: &[EntrySource],
    options: &Options,
) -> Vec<Result<Arc<dyn Entrant>, Rejected>> {
    load_with_own_names(sources, options).into_iter().map(|(_, loaded)| loaded).collect()
}

/// Like [`load_all`], and gives with each driver the name that it would have had with no namesake.
pub fn load_with_own_names(sources: &[EntrySource], options: &Options) -> Vec<(String, Loaded)> {
    let context = &FieldContext::new(sources.iter().map(|source| match source.spec(options) {
        Ok(spec) => spec.claims(),
        Err(_) => vec![files::resolve(source.as_path())],
    }));
    let first = |source| sources.iter().position(|other| other == source).unwrap_or_default();
    let load = |(index, source): (usize, _)| {
        (first(source) == index)
            .then(|| (source, EntrySource::load(source, None, context, options)))
    };
    let distinct: Vec<_> =
        sources.par_iter().with_max_len(1).enumerate().filter_map(load).collect();
    let known = distinct.iter().map(|(source, loaded)| {
        let name =
            loaded.as_ref().map_or_else(|rejected| &*rejected.name, |entrant| entrant.name());
        (name.to_owned(), source.place(loaded))
    });
    let known: Vec<_> = known.collect();
    let renamed = distinct.into_iter().zip(names::tell_apart(&known)).zip(known);
    let mut renamed = renamed.map(|(((source, loaded), name), (own_name, _))| match loaded {
        // Only a loaded robot knows its own name, and its log must have the new one.
        Ok(first) if name != own_name => {
            let again = source.load(Some(&name), context, options);
            (own_name, again.map(|again| with_public_name(again, public_name(&*first))))
        }
        _ => (own_name, loaded.map_err(|rejected| Rejected { name, ..rejected })),
    });

    let mut field = Vec::<(String, Loaded)>::new();
    for source in sources {
        field.push(match field.get(first(source)) {
            Some((own_name, Ok(entrant))) => (own_name.clone(), Ok(Arc::clone(entrant))),
            Some((own_name, Err(_))) => (own_name.clone(), source.load(None, context, options)),
            None => renamed.next().expect("each distinct source was loaded"),
        });
    }
    let entrants = field.iter().flat_map(|(_, loaded)| loaded);
    unconfined_notice(entrants).inspect(|notice| (options.notify)(notice));
    field
}
