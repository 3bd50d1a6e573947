//! The files near a named driver that it might open. None is put in its bundle for that.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use super::mentions;
use crate::entry::folder;
use crate::entry::paths::{file_name, name_from, stem};
use crate::external::{MAX_FILES, parse_robot};
use crate::files::resolve;

/// Each stand-in is made anew for each car. So a folder whose name is in no literal is searched
/// only until this many files and folders have been seen.
const MAX_UNMENTIONED: usize = 300;

/// The files in and below `home`, the hidden or higher ones that a literal names, and those in a
/// folder beside `home` whose name is in a literal, by name. Other robots' sources are no data for a
/// robot, unless a literal names them.
pub fn around(
    home: &Path,
    literals: &BTreeSet<String>,
    is_robot: bool,
) -> BTreeMap<PathBuf, PathBuf> {
    let mentioned: BTreeSet<_> = literals.iter().flat_map(|text| mentions::parts(text)).collect();
    let named = literals.iter().filter(|text| !text.contains(':') && Path::new(text).is_relative());
    let mut files: BTreeMap<_, _> = (named.map(|text| home.join(text)))
        .filter(|path| path.is_file())
        .map(|path| (name_from(home, &path), path))
        .collect();
    let (mut queue, mut seen) = (VecDeque::from([(PathBuf::new(), MAX_FILES)]), 0);
    // As in `Path(__file__).parent.parent / "data"`. A robot looks one level up without `..`.
    let can_go_up = !is_robot && home.parent().is_some();
    let beside =
        mentioned.iter().filter(|part| can_go_up && !part.starts_with('.') && !part.contains(':'));
    for name in beside.map(|part| Path::new("..").join(part)) {
        let path = home.join(&name);
        if path.is_file() {
            files.insert(name, path);
        } else if path.is_dir() && resolve(&path) != home {
            queue.push_back((name, MAX_FILES));
        }
    }
    while let Some((name, limit)) = queue.pop_front() {
        let paths = if seen < limit { folder::contents(&home.join(&name)).ok() } else { None };
        for path in paths.into_iter().flatten().take(limit.saturating_sub(seen)) {
            let inner = name.join(path.file_name().unwrap_or_default());
            seen += 1;
            if is_robot && parse_robot(&file_name(&path)).is_some() {
                continue;
            } else if path.is_file() {
                files.insert(inner, path);
            } else if inner.iter().any(|part| mentioned.contains(&*part.to_string_lossy())) {
                queue.push_front((inner, MAX_FILES));
            } else {
                queue.push_back((inner, MAX_UNMENTIONED));
            }
        }
    }
    files
}

/// The files that a name which is put together, such as `Lines\%s.txt`, could mean, each as the
/// driver would spell it.
pub fn as_spelt(literals: &BTreeSet<String>, roots: &[PathBuf]) -> BTreeMap<PathBuf, PathBuf> {
    let shapes: BTreeSet<_> = literals.iter().filter_map(|literal| shape(literal)).collect();
    let mut files = BTreeMap::new();
    for (prefix, ending) in shapes {
        let spelt = |path: PathBuf| {
            let name = file_name(&path);
            let fits = name.to_lowercase().ends_with(&ending.to_lowercase()) && path.is_file();
            let name = if ending.is_empty() { name } else { stem(&path) + ending };
            fits.then(|| (PathBuf::from(format!("{prefix}{name}")), path))
        };
        let fitting = |folder: &PathBuf| {
            let paths = folder::contents(folder).unwrap_or_default().into_iter();
            Some(paths.filter_map(spelt).collect::<Vec<_>>()).filter(|files| !files.is_empty())
        };
        files.extend(mentions::find(prefix, roots).iter().find_map(fitting).unwrap_or_default());
    }
    files
}

/// The folder and the ending of a literal that is only a part of a file's name.
fn shape(literal: &str) -> Option<(&str, &str)> {
    let (folder, name) = mentions::split_folder(literal);
    let ending = name.rfind('.').map_or("", |dot| &name[dot..]);
    let is_partial = name.contains(['%', '{']) || name == ending;
    (is_partial && (!folder.is_empty() || ending.len() > 1)).then_some((folder, ending))
}
