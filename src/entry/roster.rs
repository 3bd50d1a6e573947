//! Loading a whole field, each driver under a name of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::DriverError;
use super::{
    Context, Entry, EntryError, Rivals, default_name, file_name, files_of, folder, has_extension,
    names, parent, unconfined_notice,
};
use crate::driver::{Entrant, built_in};
use crate::external::{EXEC_PREFIX, ExternalError, Options, Origin, Trust, can_confine};
use crate::files;

/// Where one driver of a field comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A DRIVER that the user gave.
    Typed(String),
    /// A file or a folder among other people's entries.
    Submitted(PathBuf),
}

/// A driver that cannot be entered.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Rejected {
    /// What it would have been called.
    pub name: String,
    /// What is wrong.
    pub error: DriverError,
}

type Loaded = Result<Arc<dyn Entrant>, Rejected>;

impl Source {
    /// Every entry and driver file in a folder, in order of name.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>, EntryError> {
        Ok(folder::list(folder)?.into_iter().map(Self::Submitted).collect())
    }

    /// Its entry. Unless it `is_trusted`, no link or path may lead out of a submission.
    pub fn entry(&self, is_trusted: bool) -> Result<Entry, EntryError> {
        let context = Context { is_trusted, ..Context::default() };
        let path = match self {
            Self::Typed(driver) => return context.parse(driver),
            Self::Submitted(path) => path,
        };
        let origin = match path.is_symlink() {
            true => Origin::EntryFile(parent(path)),
            false => Origin::SharedFolder(parent(path)),
        };
        if path.is_symlink() && !is_trusted {
            return Err(EntryError::new(
                path,
                "it is a link, which is not followed; copy the entry in",
            ));
        } else if path.is_dir() || has_extension(path, &["toml"]) {
            return Context { origin, fence: Some(parent(path)), ..context }.open(path);
        } else if folder::is_archive(path) {
            return Err(EntryError::new(path, "it is an archive; unpack it"));
        }
        Ok(Entry { driver: file_name(path), origin, ..Entry::default() })
    }

    /// The file or folder that tells it from a namesake.
    fn path(&self, loaded: &Loaded) -> Option<PathBuf> {
        let path = match self {
            Self::Submitted(path) => path.clone(),
            Self::Typed(driver) if built_in(driver).is_some() => return None,
            Self::Typed(driver) if Path::new(driver).exists() => driver.into(),
            Self::Typed(_) => files_of(&**loaded.as_ref().ok()?).into_iter().next()?,
        };
        let path = if file_name(&path) == folder::ENTRY_FILE { parent(&path) } else { path };
        // A link keeps its own name.
        Some(match path.file_name() {
            Some(name) => files::resolve(&parent(&path)).join(name),
            None => files::resolve(&path),
        })
    }

    fn load(&self, name: Option<&String>, rivals: &Rivals, options: &Options) -> Loaded {
        let reject = |given: Option<String>, error| {
            let name = given.unwrap_or_else(|| match self {
                Self::Typed(driver) if driver.starts_with(EXEC_PREFIX) => "exec".into(),
                Self::Typed(driver) => default_name(driver.as_ref()),
                Self::Submitted(path) => default_name(path),
            });
            Rejected { name, error }
        };
        if matches!(self, Self::Submitted(_)) && options.trust != Trust::Everything {
            can_confine().map_err(|why| reject(None, ExternalError::Unconfined(why).into()))?;
        }
        let entry = self
            .entry(options.trust == Trust::Everything)
            .map_err(|error| reject(None, error.into()))?;
        let entry = Entry { name: name.cloned().or(entry.name), ..entry };
        entry.enter(rivals, options).map_err(|error| reject(entry.name, error))
    }
}

/// An entrant for each source, or the reason why it has none. Repeats of a source share one, and so
/// can share its plans. Others that would share a name are told apart by their paths.
pub fn load_all(sources: &[Source], options: &Options) -> Vec<Result<Arc<dyn Entrant>, Rejected>> {
    load_with_own_names(sources, options).into_iter().map(|(_, loaded)| loaded).collect()
}

/// Like [`load_all`], and gives with each the name that it would have had with no namesake.
pub fn load_with_own_names(sources: &[Source], options: &Options) -> Vec<(String, Loaded)> {
    let claims = |source: &Source| match source.entry(options.trust == Trust::Everything) {
        Ok(entry) => entry.claims(),
        Err(_) => match source {
            Source::Typed(driver) => vec![files::resolve(driver.as_ref())],
            Source::Submitted(path) => vec![files::resolve(path)],
        },
    };
    let rivals = &Rivals::new(sources.iter().map(claims));
    let first = |source| sources.iter().position(|other| other == source);
    let load = |(index, source)| {
        (first(source) == Some(index)).then(|| Source::load(source, None, rivals, options))
    };
    let firsts: Vec<_> = sources.par_iter().with_max_len(1).enumerate().map(load).collect();
    let mut field: Vec<(&Source, Loaded)> =
        sources.iter().zip(firsts).filter_map(|(source, loaded)| Some((source, loaded?))).collect();

    let name_of = |loaded: &Loaded| match loaded {
        Ok(entrant) => entrant.name().to_owned(),
        Err(rejected) => rejected.name.clone(),
    };
    let known: Vec<_> =
        field.iter().map(|(source, loaded)| (name_of(loaded), source.path(loaded))).collect();
    let own_name =
        |source| Some(known[field.iter().position(|first| first.0 == source)?].0.clone());
    let own_names: Vec<_> = sources.iter().filter_map(own_name).collect();
    for ((source, loaded), name) in field.iter_mut().zip(names::tell_apart(&known)) {
        match loaded {
            Ok(entrant) if entrant.name() == name => {}
            // Only a loaded robot knows its name, and its log must have the new one.
            Ok(_) => *loaded = source.load(Some(&name), rivals, options),
            Err(rejected) => rejected.name = name,
        }
    }

    let (mut firsts, mut all) = (field.into_iter(), Vec::<Loaded>::new());
    for source in sources {
        all.push(match first(source).and_then(|index| all.get(index)) {
            Some(Ok(entrant)) => Ok(Arc::clone(entrant)),
            Some(Err(_)) => source.load(None, rivals, options),
            None => firsts.next().expect("each first was loaded").1,
        });
    }
    unconfined_notice(all.iter().flatten()).inspect(|notice| (options.notify)(notice));
    own_names.into_iter().zip(all).collect()
}
