//! Entries: a driver with a name, parameters and a folder of its own.
//!
//! [`Entry::parse`] reads any DRIVER, and [`Entry::load`] makes its entrant. [`load_all`] does that
//! for a whole field, and tells namesakes apart.
//!
//! ```
//! use chicane::entry::Entry;
//!
//! let entry = Entry::parse("Careful=champion")?.with_params([("touch_cost", 2.0)]);
//! assert_eq!(entry.load(&Default::default())?.name(), "Careful");
//! let text = entry.to_file("careful.toml".as_ref()).to_toml()?;
//! assert!(text.contains("touch_cost = 2.0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "external")]
mod bundle;
mod entrant;
mod error;
mod file;
mod folder;
mod id;
mod names;
mod registry;
mod rivals;
mod roster;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use entrant::{bundle_of, check_start, files_of, rename, unconfined_notice};
pub use error::EntryError;
pub use file::EntryFile;
pub use id::DriverId;
pub use registry::{DriverError, find, find_with};
pub use roster::{Rejected, Source, load_all, load_with_own_names};

use crate::driver::{Entrant, built_in};
use crate::external::{self, EXEC_PREFIX, Options, Origin, parse_robot};
use crate::files;
use entrant::NamedEntrant;
use rivals::Rivals;

/// A driver's parameters, by name.
pub type ParamValues = serde_json::Map<String, serde_json::Value>;

/// How many entries may lead one to the next. More are taken for a circle.
const MAX_NESTING: usize = 8;

/// A DRIVER, read as far as the built-in driver, the file or the command that drives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// Its name, unless it goes by its driver's.
    pub name: Option<String>,
    /// Its driver's parameters.
    pub params: ParamValues,
    driver: String,
    origin: Origin,
    /// The entry files that were read, from the one nearest the driver on.
    entry_files: Vec<PathBuf>,
    /// The files and folders that those list under `files`.
    listed: Vec<PathBuf>,
}

/// Where a DRIVER was found.
#[derive(Clone, Default)]
struct Context {
    origin: Origin,
    /// The folder that its paths may not leave.
    fence: Option<PathBuf>,
    is_trusted: bool,
    depth: usize,
}

impl Entry {
    /// Reads any DRIVER. A folder's entry may name no file outside that folder.
    pub fn parse(driver: &str) -> Result<Self, EntryError> {
        Context::default().parse(driver)
    }

    /// The same entry, with some parameters set.
    pub fn with_params(
        mut self,
        values: impl IntoIterator<Item = (impl Into<String>, impl Into<serde_json::Value>)>,
    ) -> Self {
        self.params.extend(values.into_iter().map(|(name, value)| (name.into(), value.into())));
        self
    }

    /// Its entrant. An external driver is run with the `options`.
    pub fn load(&self, options: &Options) -> Result<Arc<dyn Entrant>, DriverError> {
        self.load_among(&[], options)
    }

    /// Like [`load`](Self::load), for a driver that will race the `rivals`, and so may hold none of
    /// their files.
    pub fn load_among(
        &self,
        rivals: &[Arc<dyn Entrant>],
        options: &Options,
    ) -> Result<Arc<dyn Entrant>, DriverError> {
        let named = rivals.iter().filter_map(|rival| NamedEntrant::downcast(&**rival));
        let entrant = self.enter(&Rivals::new(named.map(|named| named.claims.clone())), options)?;
        unconfined_notice([&entrant]).inspect(|notice| (options.notify)(notice));
        Ok(entrant)
    }

    #[cfg_attr(not(feature = "external"), expect(unused_variables))]
    fn enter(&self, rivals: &Rivals, options: &Options) -> Result<Arc<dyn Entrant>, DriverError> {
        let Self { name, params, origin, .. } = self.clone();
        let options = &Options { name, params, origin, ..options.clone() };
        let mut entrant = match external::is_external(&self.driver) {
            #[cfg(feature = "external")]
            true => bundle::load(self, rivals, options)?,
            #[cfg(not(feature = "external"))]
            true => {
                let problem =
                    "this build has no external drivers; turn on the cargo feature `external`";
                return Err(
                    external::ExternalError::Unusable(self.driver.clone(), problem.into()).into()
                );
            }
            false => {
                let file = self.is_file().then(|| self.origin.folder().join(&self.driver));
                NamedEntrant {
                    bundle: file.iter().map(|path| file_name(path).into()).collect(),
                    inputs: file.into_iter().collect(),
                    ..NamedEntrant::new(registry::load(&self.driver, options)?)
                }
            }
        };
        entrant.name = self.name.clone().unwrap_or(entrant.name);
        entrant.inputs.extend(self.entry_files.iter().cloned());
        entrant.claims = self.claims();
        Ok(Arc::new(entrant))
    }

    /// The folder or the main file that the driver goes by, and its entry files.
    fn claims(&self) -> Vec<PathBuf> {
        let base = self.origin.folder();
        let main = match (&self.origin, self.driver.strip_prefix(EXEC_PREFIX)) {
            (Origin::OwnFolder(folder), _) => Some(folder.clone()),
            (_, Some(command)) => {
                let words = shell_words::split(command).unwrap_or_default();
                let is_own = |path: &PathBuf| path.is_file() && !parent(path).ends_with("bin");
                words.iter().map(|word| base.join(word)).find(is_own)
            }
            (_, None) => self.is_file().then(|| base.join(file_in(&self.driver))),
        };
        main.iter().chain(&self.entry_files).map(|path| files::resolve(path)).collect()
    }

    /// What an entry file at `path` must hold to be this entry.
    pub fn to_file(&self, path: &Path) -> EntryFile {
        let from = parent(path);
        let way_to = |path: &Path| files::relative(path, &from).to_string_lossy().into_owned();
        let is_entry_file = file_name(path).eq_ignore_ascii_case(folder::ENTRY_FILE);
        let home = match &self.origin {
            Origin::OwnFolder(home) if !(is_entry_file && is_inside(&from, home)) => Some(home),
            _ => None,
        };
        let driver = match (home, self.driver.strip_prefix(EXEC_PREFIX)) {
            (Some(home), _) => way_to(home),
            (None, Some(command)) => {
                let moved = |word: String| {
                    let path = self.origin.folder().join(&word);
                    if Path::new(&word).is_relative() && path.is_file() {
                        way_to(&path)
                    } else {
                        word
                    }
                };
                let words = shell_words::split(command).unwrap_or_else(|_| vec![command.into()]);
                format!("{EXEC_PREFIX}{}", shell_words::join(words.into_iter().map(moved)))
            }
            (None, None) if self.is_file() => way_to(&self.origin.folder().join(&self.driver)),
            (None, None) => self.driver.clone(),
        };
        let files = self.listed.iter().map(|path| way_to(path)).collect();
        EntryFile {
            name: self.name.clone(),
            driver: Some(driver),
            files,
            params: self.params.clone(),
        }
    }

    fn is_command(&self) -> bool {
        self.driver.starts_with(EXEC_PREFIX)
    }

    fn is_file(&self) -> bool {
        !self.is_command() && built_in(&self.driver).is_none()
    }
}

impl Context {
    fn parse(&self, text: &str) -> Result<Entry, EntryError> {
        let plain = |driver: &str| Entry {
            driver: driver.into(),
            origin: self.origin.clone(),
            ..Entry::default()
        };
        if let Some(command) = text.strip_prefix(EXEC_PREFIX) {
            // A command may read the files that it names. Its program may be the system's.
            let words = shell_words::split(command).unwrap_or_default();
            let named = words
                .iter()
                .enumerate()
                .filter(|(index, word)| *index > 0 || !Path::new(word).is_absolute());
            for (_, word) in named {
                self.check_inside(&self.path(word))?;
            }
            return Ok(plain(text));
        } else if built_in(text).is_some() {
            return Ok(plain(text));
        }
        let path = self.path(file_in(text));
        if let Some((name, driver)) = text.split_once('=').filter(|_| !path.exists()) {
            let name = names::tidy(name);
            if name.is_empty() || driver.is_empty() {
                return Err(EntryError::new(text.as_ref(), "give NAME=DRIVER, such as Ant=ant.py"));
            }
            return Ok(Entry { name: Some(name), ..self.deeper(&path)?.parse(driver)? });
        }
        self.check_inside(&path)?;
        if path.is_dir() || has_extension(&path, &["toml"]) {
            self.open(&path)
        } else {
            Ok(plain(text))
        }
    }

    /// The entry that a folder or a `.toml` file is.
    fn open(&self, path: &Path) -> Result<Entry, EntryError> {
        let mut inner = self.deeper(path)?;
        let mut main = path.to_owned();
        if path.is_dir() {
            main = folder::main_file(path)?;
            inner.fence = Some(path.to_owned());
            inner.check_inside(&main)?;
        }
        let base = parent(&main);
        let has_home = path.is_dir() || file_name(path).eq_ignore_ascii_case(folder::ENTRY_FILE);
        inner.origin = match &self.origin {
            _ if has_home => Origin::OwnFolder(base.clone()),
            Origin::CommandLine | Origin::EntryFile(_) => Origin::EntryFile(base.clone()),
            Origin::OwnFolder(home) if is_inside(home, &base) => self.origin.clone(),
            Origin::SharedFolder(_) | Origin::OwnFolder(_) => Origin::SharedFolder(base.clone()),
        };
        let is_described = has_extension(&main, &["toml"]);
        let file = if is_described { EntryFile::read(&main)? } else { EntryFile::default() };
        let driver = match file.driver {
            Some(driver) if driver.contains(EXEC_PREFIX) => driver,
            // It may have been written on Windows.
            Some(driver) => driver.replace('\\', "/"),
            None => (if has_home { folder::driver_file(&base)? } else { None })
                .map(|file| format!("./{}", file_name(&file)))
                .ok_or_else(|| {
                    EntryError::new(&main, "it names no driver; add driver = \"FILE\"")
                })?,
        };
        let is_loose = matches!(inner.origin, Origin::SharedFolder(_)) && !self.is_trusted;
        if is_loose {
            inner.check_own_command(&main, driver.trim())?;
        }
        let mut entry = inner.parse(driver.trim())?.with_params(file.params);
        if is_loose && self.depth == 0 {
            check_own_files(&main, &entry)?;
        }
        for written in &file.files {
            entry.listed.push(inner.listed(&main, written, is_loose)?);
        }
        let name = file.name.as_deref().map(names::tidy).filter(|name| !name.is_empty());
        entry.name = name.or_else(|| Some(default_name(path)));
        entry.entry_files.extend(is_described.then_some(main));
        let driver_path = entry.origin.folder().join(&entry.driver);
        let strays = entry.is_file() && !is_inside(&driver_path, entry.origin.folder());
        let is_nested = entry.is_file() && matches!(entry.origin, Origin::SharedFolder(_));
        if strays && (inner.fence.is_none() || self.is_trusted) {
            entry.origin = Origin::EntryFile(entry.origin.folder().into());
        } else if path.is_dir() && (strays || is_nested) {
            // A folder's driver has that folder as its bundle, whichever entry file in it names it.
            let home = if is_inside(&driver_path, &base) { base } else { path.into() };
            entry.driver = files::relative(&driver_path, &home).to_string_lossy().into();
            entry.origin = Origin::OwnFolder(home);
        }
        Ok(entry)
    }

    /// Where a file or a folder lies that an entry file lists under `files`.
    fn listed(
        &self,
        entry_file: &Path,
        written: &str,
        is_loose: bool,
    ) -> Result<PathBuf, EntryError> {
        let path = self.path(written.replace('\\', "/"));
        let problem = if written.trim().is_empty() || !path.exists() {
            "is not there; `files` takes no patterns, so list a folder for many files"
        } else if is_loose
            && !(path.is_file() && owner(&path, entry_file) == Some(stem(entry_file)))
        {
            "could be another entry's; put the entry and its files in a folder of their own"
        } else {
            return self.check_inside(&path).map(|()| path);
        };
        Err(EntryError::new(entry_file, format!("'{written}' {problem}")))
    }

    fn path(&self, written: impl AsRef<Path>) -> PathBuf {
        self.origin.folder().join(written)
    }

    fn deeper(&self, path: &Path) -> Result<Self, EntryError> {
        match self.depth < MAX_NESTING {
            true => Ok(Self { depth: self.depth + 1, ..self.clone() }),
            false => Err(EntryError::new(path, "the entry names itself as its driver")),
        }
    }

    /// A command can read the files that it names, which among other people's may be a rival's.
    fn check_own_command(&self, entry_file: &Path, driver: &str) -> Result<(), EntryError> {
        let command = driver.split_once(EXEC_PREFIX).unwrap_or_default().1;
        let words = shell_words::split(command).unwrap_or_default();
        let is_foreign = |word: &&str| {
            let path = self.path(word);
            path.is_file()
                && owner(&path, entry_file).is_some_and(|owner| owner != stem(entry_file))
        };
        let values = words.iter().map(String::as_str).chain([command]);
        match values
            .flat_map(|word| [word, word.split_once('=').unwrap_or_default().1])
            .find(is_foreign)
        {
            Some(word) => Err(EntryError::new(
                entry_file,
                format!("{word} could be another entry's; put the two in a folder of their own"),
            )),
            None => Ok(()),
        }
    }

    fn check_inside(&self, path: &Path) -> Result<(), EntryError> {
        match &self.fence {
            Some(fence) if !self.is_trusted && path.exists() && !is_inside(path, fence) => {
                let link = if path.is_symlink() { "it is a link that leads" } else { "it lies" };
                Err(EntryError::new(path, format!("{link} outside the entry; copy the file in")))
            }
            _ => Ok(()),
        }
    }
}

/// Among other people's entries, `ann.toml` and `ann-bold.toml` may name only what is called `ann`.
fn check_own_files(entry_file: &Path, entry: &Entry) -> Result<(), EntryError> {
    let own = stem(entry_file);
    let driver = entry.is_file().then(|| entry.origin.folder().join(file_in(&entry.driver)));
    for path in entry.entry_files.iter().chain(&driver).filter(|path| path.exists()) {
        let Some(owner) = owner(path, entry_file) else { continue };
        if own.strip_prefix(&owner).is_none_or(|rest| rest.starts_with(char::is_alphanumeric)) {
            let name = files::relative(path, &parent(entry_file));
            let name = name.strip_prefix(".").unwrap_or(&name).display();
            let problem =
                format!("{name} is another entry's; if not, call this {owner}-{own}.toml");
            return Err(EntryError::new(entry_file, problem));
        }
    }
    Ok(())
}

/// The name of the folder, or the stem of the file, that holds `path` and lies beside `entry_file`.
fn owner(path: &Path, entry_file: &Path) -> Option<String> {
    let (path, folder) = (files::resolve(path), files::resolve(&parent(entry_file)));
    let top = path.ancestors().find(|path| path.parent() == Some(&folder))?;
    Some(if top.is_dir() { file_name(top) } else { stem(top) })
}

/// The path in a DRIVER that is a file, without a robot's entry point.
fn file_in(driver: &str) -> &Path {
    parse_robot(driver).map_or(driver.as_ref(), |(file, _)| file)
}

/// The name of an entry that gives none: its folder's or its file's.
fn default_name(path: &Path) -> String {
    let named = |folder: &Path| match folder.file_name() {
        Some(_) => file_name(folder),
        None => file_name(&files::resolve(folder)),
    };
    names::tidy(&match path {
        _ if path.is_dir() => named(path),
        _ if file_name(path).eq_ignore_ascii_case(folder::ENTRY_FILE) => named(&parent(path)),
        _ => stem(path),
    })
}

fn is_inside(path: &Path, folder: &Path) -> bool {
    files::resolve(path).starts_with(files::resolve(folder))
}

fn parent(path: &Path) -> PathBuf {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref()).into()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
