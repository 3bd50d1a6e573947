//! Reading a DRIVER: following its name, its folder and its entry files to the driver itself.

use std::path::{Path, PathBuf};

use super::error::EntryError;
use super::file::{ENTRY_FILE, EntryFile};
use super::paths::{file_name, has_extension, is_inside, name_from, parent, stem};
use super::spec::DriverSpec;
use super::{folder, names};
use crate::driver::built_in;
use crate::external::{EXEC_PREFIX, Origin, file_in, split_command};
use crate::files;

/// How many entries may lead one to the next. More are taken for a circle.
const MAX_NESTING: usize = 8;

/// Reads a DRIVER that was found in one place: on the command line, or in an entry file.
#[derive(Clone, Default)]
struct Parser {
    origin: Origin,
    /// The folder that the DRIVER's paths may not leave.
    fence: Option<PathBuf>,
    is_trusted: bool,
    depth: usize,
}

impl DriverSpec {
    /// Reads any DRIVER. A folder's entry may name no file outside that folder.
    pub fn parse(driver: &str) -> Result<Self, EntryError> {
        typed(driver, false)
    }
}

/// Reads a DRIVER that the user gave. Unless it `is_trusted`, no path may lead out of a folder.
pub fn typed(driver: &str, is_trusted: bool) -> Result<DriverSpec, EntryError> {
    Parser { is_trusted, ..Parser::default() }.parse(driver)
}

/// Reads a file or a folder that lies among other people's entries.
pub fn submitted(path: &Path, is_trusted: bool) -> Result<DriverSpec, EntryError> {
    let origin = match path.is_symlink() {
        true if is_trusted => Origin::EntryFile(parent(path)),
        true => {
            let problem = "it is a link, which is not followed; copy the entry in";
            return Err(EntryError::new(path, problem));
        }
        false => Origin::SharedFolder(parent(path)),
    };
    if path.is_dir() || has_extension(path, &["toml"]) {
        Parser { origin, fence: Some(parent(path)), is_trusted, depth: 0 }.open(path)
    } else if folder::is_archive(path) {
        Err(EntryError::new(path, "it is an archive; unpack it"))
    } else {
        Ok(DriverSpec { driver: file_name(path), origin, ..DriverSpec::default() })
    }
}

impl Parser {
    fn parse(&self, text: &str) -> Result<DriverSpec, EntryError> {
        let plain = |driver: &str| DriverSpec {
            driver: driver.into(),
            origin: self.origin.clone(),
            ..DriverSpec::default()
        };
        if let Some(command) = text.strip_prefix(EXEC_PREFIX) {
            // A command may read the files that it names, so those must be the entry's.
            let words = split_command(command).unwrap_or_default();
            let is_systems = words.first().is_some_and(|program| Path::new(program).is_absolute());
            let mut named = words.iter().skip(usize::from(is_systems));
            named.try_for_each(|word| self.check_inside(&self.path(word)))?;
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
            return Ok(DriverSpec { name: Some(name), ..self.deeper(&path)?.parse(driver)? });
        }
        self.check_inside(&path)?;
        if path.is_dir() || has_extension(&path, &["toml"]) {
            self.open(&path)
        } else {
            Ok(plain(text))
        }
    }

    /// The entry that a folder or a `.toml` file is.
    fn open(&self, path: &Path) -> Result<DriverSpec, EntryError> {
        let mut inner = self.deeper(path)?;
        let mut main = path.to_owned();
        if path.is_dir() {
            main = folder::main_file(path)?;
            inner.fence = Some(path.to_owned());
            inner.check_inside(&main)?;
        }
        let base = parent(&main);
        let is_folder_entry = path.is_dir() || file_name(path).eq_ignore_ascii_case(ENTRY_FILE);
        inner.origin = match &self.origin {
            _ if is_folder_entry => Origin::OwnFolder(base.clone()),
            Origin::CommandLine | Origin::EntryFile(_) => Origin::EntryFile(base.clone()),
            Origin::OwnFolder(home) if is_inside(home, &base) => self.origin.clone(),
            Origin::SharedFolder(_) | Origin::OwnFolder(_) => Origin::SharedFolder(base.clone()),
        };
        let has_entry_file = has_extension(&main, &["toml"]);
        let file = if has_entry_file { EntryFile::read(&main)? } else { EntryFile::default() };
        let driver = match file.driver {
            Some(driver) if driver.contains(EXEC_PREFIX) => driver,
            // The entry file may have been written on Windows.
            Some(driver) => driver.replace('\\', "/"),
            None => (if is_folder_entry { folder::driver_file(&base)? } else { None })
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
        entry.entry_files.extend(has_entry_file.then_some(main));
        // Only an entry file of the user's, or a trusted one, may name a driver elsewhere.
        let driver_path = entry.origin.folder().join(&entry.driver);
        let strays = entry.is_file() && !is_inside(&driver_path, entry.origin.folder());
        let is_nested = entry.is_file() && matches!(entry.origin, Origin::SharedFolder(_));
        if strays && (inner.fence.is_none() || self.is_trusted) {
            entry.origin = Origin::EntryFile(entry.origin.folder().into());
        } else if path.is_dir() && (strays || is_nested) {
            // A folder's driver has that folder as its bundle, whichever entry file names it.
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

    /// A loose entry file's command may name only files of the same stem, and so none of a rival's.
    fn check_own_command(&self, entry_file: &Path, driver: &str) -> Result<(), EntryError> {
        let is_foreign = |word: &String| {
            let path = self.path(word);
            path.is_file()
                && owner(&path, entry_file).is_some_and(|owner| owner != stem(entry_file))
        };
        let Some(word) = folder::command_words(driver).into_iter().find(is_foreign) else {
            return Ok(());
        };
        let problem = "could be another entry's; put the two in a folder of their own";
        Err(EntryError::new(entry_file, format!("{word} {problem}")))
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
fn check_own_files(entry_file: &Path, entry: &DriverSpec) -> Result<(), EntryError> {
    let own = stem(entry_file);
    let driver = entry.is_file().then(|| entry.origin.folder().join(file_in(&entry.driver)));
    for path in entry.entry_files.iter().chain(&driver).filter(|path| path.exists()) {
        let Some(owner) = owner(path, entry_file) else { continue };
        if own.strip_prefix(&owner).is_none_or(|rest| rest.starts_with(char::is_alphanumeric)) {
            let name = name_from(&parent(entry_file), path);
            let fix = format!("if not, call this {owner}-{own}.toml");
            let problem = format!("{} is another entry's; {fix}", name.display());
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

/// The name of an entry that gives none: its folder's or its file's.
pub fn default_name(path: &Path) -> String {
    let named = |folder: &Path| match folder.file_name() {
        Some(_) => file_name(folder),
        None => file_name(&files::resolve(folder)),
    };
    names::tidy(&match path {
        _ if path.is_dir() => named(path),
        _ if file_name(path).eq_ignore_ascii_case(ENTRY_FILE) => named(&parent(path)),
        _ => stem(path),
    })
}
