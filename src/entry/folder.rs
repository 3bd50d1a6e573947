//! Finding the entries in a folder, and the driver in an entry's folder, as people send them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::error::EntryError;
use super::file::{ENTRY_FILE, EntryFile};
use super::paths::{file_name, has_extension, stem};
use crate::external::{EXEC_PREFIX, file_in, split_command};

const DRIVER_EXTENSIONS: &[&str] = &["py", "cpp", "cc", "cxx", "policy"];
const ARCHIVE_EXTENSIONS: &[&str] = &["zip", "tar", "gz", "tgz", "7z", "rar"];
/// What systems, archivers and interpreters leave behind, in lower case.
const LITTER: &[&str] = &["__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r"];
/// How the names of hidden files, and of editors' locks and backups, start and end.
const LITTER_MARKS: &[(&str, &str)] =
    &[(".", ""), ("~$", ""), ("#", "#"), ("", "~"), ("", ":zone.identifier")];
/// The file that marks a virtual environment, which is full of Python files.
const VENV_MARKER: &str = "pyvenv.cfg";
/// What a virtual environment is made of.
const VENV_PARTS: &str =
    "pyvenv.cfg CACHEDIR.TAG bin etc include lib lib64 man share Include Lib Scripts";
/// How many folders may be wrapped round an entry's own.
const MAX_DEPTH: usize = 4;

/// Every entry and driver file in `folder`, in order of name. An archive is listed too, so that
/// a submission that was never unpacked is rejected and not overlooked.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, EntryError> {
    let all = contents(folder)?;
    // `ant.toml` and the `ant.py` that it names are one entry, and so are `bee.zip` and `bee`.
    let is_part_of_another = |path: &Path| match path {
        _ if is_archive(path) => path.with_extension("").is_dir(),
        _ if has_extension(path, &["toml"]) => false,
        _ => EntryFile::read(&path.with_extension("toml")).is_ok_and(|file| {
            file.driver.is_some_and(|driver| names_file(&driver, &file_name(path)))
        }),
    };
    let kinds = [DRIVER_EXTENSIONS, ARCHIVE_EXTENSIONS, &["toml"]].concat();
    let is_entry = |path: &PathBuf| {
        path.is_dir() || (has_extension(path, &kinds) && !is_part_of_another(path))
    };
    let entries: Vec<_> = all.into_iter().filter(is_entry).collect();
    if entries.is_empty() {
        return Err(EntryError::new(folder, "it holds no entry and no driver file"));
    }
    Ok(entries)
}

/// Whether a DRIVER is the file of this name in its own folder, or a command that has that file.
fn names_file(driver: &str, name: &str) -> bool {
    let without_name = driver.split_once('=').unwrap_or_default().1;
    command_words(driver).iter().map(String::as_str).chain([driver, without_name]).any(|word| {
        let word = word.trim().replace('\\', "/");
        file_in(word.trim_start_matches("./")) == name
    })
}

/// Whatever may be a path in a DRIVER's command: the whole, each word, and what follows an `=`.
pub fn command_words(driver: &str) -> Vec<String> {
    let command = driver.split_once(EXEC_PREFIX).unwrap_or_default().1;
    let words = split_command(command).unwrap_or_default();
    let words = words.iter().map(String::as_str).chain([command]);
    let values = words.flat_map(|word| [word, word.split_once('=').unwrap_or_default().1]);
    values.map(String::from).collect()
}

/// The `entry.toml` of an entry's folder, or else its driver file.
pub fn main_file(folder: &Path) -> Result<PathBuf, EntryError> {
    let problem = "it holds no entry.toml and no driver file (.py, .cpp or .policy)";
    search(folder, MAX_DEPTH)?.ok_or_else(|| EntryError::new(folder, problem))
}

/// The one driver file in `folder`, or the one that is called `driver`.
pub fn driver_file(folder: &Path) -> Result<Option<PathBuf>, EntryError> {
    let mut files = contents(folder)?;
    files.retain(|path| !path.is_dir() && has_extension(path, DRIVER_EXTENSIONS));
    let is_main = |path: &PathBuf| stem(path).eq_ignore_ascii_case("driver");
    if files.iter().any(is_main) {
        files.retain(is_main);
    }
    only(folder, files, "keep one, call just one driver.py or driver.cpp, or name it in entry.toml")
}

pub fn is_archive(path: &Path) -> bool {
    has_extension(path, ARCHIVE_EXTENSIONS)
}

/// The main file in `folder`, or else in the folders up to `depth` below.
fn search(folder: &Path, depth: usize) -> Result<Option<PathBuf>, EntryError> {
    let all = contents(folder)?;
    let called = |name| all.iter().find(|path| file_name(path).eq_ignore_ascii_case(name));
    if let Some(file) = called(ENTRY_FILE) {
        return Ok(Some(file.clone()));
    } else if let Some(file) = called("entry.toml.txt") {
        return Err(EntryError::new(file, "rename it entry.toml"));
    } else if let Some(file) = driver_file(folder)? {
        return Ok(Some(file));
    }
    let mut found = Vec::new();
    for inner in all.iter().filter(|path| depth > 0 && path.is_dir() && !path.is_symlink()) {
        found.extend(search(inner, depth - 1)?);
    }
    only(folder, found, "keep one, or name it in entry.toml")
}

/// The one candidate, if there is any. Several are an error that gives the `fix`.
fn only(folder: &Path, mut files: Vec<PathBuf>, fix: &str) -> Result<Option<PathBuf>, EntryError> {
    if files.len() < 2 {
        return Ok(files.pop());
    }
    let name = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let names: Vec<_> = files.iter().take(8).map(name).collect();
    let problem = format!("it is ambiguous: the driver could be {}; {fix}", names.join(" or "));
    Err(EntryError::new(folder, problem))
}

/// Whether a file or a folder is hidden, or was left behind by an editor or a system.
pub fn is_litter(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    let has_marks = |(start, end): &(&str, &str)| name.starts_with(start) && name.ends_with(end);
    LITTER.contains(&&*name) || LITTER_MARKS.iter().any(has_marks)
}

/// What is in a folder, in order of name, without litter and virtual environments.
pub fn contents(folder: &Path) -> Result<Vec<PathBuf>, EntryError> {
    let read = || fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>();
    let mut items = read().map_err(|cause| EntryError::new(folder, cause))?;
    let has_venv = |folder: &Path| folder.join(VENV_MARKER).exists();
    let venv_parts: Vec<_> =
        if has_venv(folder) { VENV_PARTS.split(' ').collect() } else { Vec::new() };
    items.retain(|item| {
        let path = item.path();
        // An item's type costs no system call, and a link's is its own.
        let is_only_a_venv = || {
            item.file_type().is_ok_and(|kind| kind.is_dir())
                && has_venv(&path)
                && contents(&path).is_ok_and(|rest| rest.is_empty())
        };
        !is_litter(&path) && !venv_parts.contains(&&*file_name(&path)) && !is_only_a_venv()
    });
    let mut paths: Vec<_> = items.iter().map(fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}
