//! The files that a driver's source names.
//!
//! Its folder is not copied whole, for it may be the user's home: string literals and Python's
//! imports say what is wanted. RARS runs one level above its robots' sources, so a robot's data
//! file can be in either folder. A file is found as DOS would find it, and its copy is named as the
//! source spells it, backslashes and all.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{OwnFiles, Scope};
use crate::external::ExternalError;

const SEPARATORS: [char; 2] = ['/', '\\'];
/// A larger file is taken for data, and is not searched for names.
const MAX_SCRIPT_BYTES: usize = 1 << 20;

impl OwnFiles {
    /// Adds the data files of a robot whose source is in `home`.
    #[cfg(unix)]
    pub fn add_for_robot(
        &mut self,
        texts: &[&str],
        home: &Path,
        scope: &Scope,
    ) -> Result<(), ExternalError> {
        let lines = texts.iter().flat_map(|text| text.lines());
        let code = lines.filter(|line| !line.trim_start().starts_with("#include"));
        self.add_literals(&literals(code, '"'), home, 2, scope)
    }

    /// Adds a file in `home` and, if it is a script, all that it names there.
    pub fn add_with_named(
        &mut self,
        name: &Path,
        home: &Path,
        scope: &Scope,
    ) -> Result<(), ExternalError> {
        self.add(name.into(), &home.join(name), true)?;
        let (mut scripts, mut seen) = (vec![name.to_owned()], BTreeSet::new());
        while let Some(script) = scripts.pop() {
            let content = self
                .content(&script)
                .filter(|bytes| bytes.len() <= MAX_SCRIPT_BYTES && !bytes.contains(&0));
            let text = String::from_utf8_lossy(content.unwrap_or_default()).into_owned();
            let mut names = &literals(text.lines(), '"') | &literals(text.lines(), '\'');
            // As in `Path("data") / "lines.csv"`.
            let folders = names.iter().filter(|name| !name.is_empty() && home.join(name).is_dir());
            let joined =
                folders.flat_map(|folder| names.iter().map(move |name| format!("{folder}/{name}")));
            names.extend(joined.collect::<Vec<_>>());
            names.extend(imports(&text).map(|module| format!("{module}.py")));
            self.add_literals(&names, home, 1, scope)?;
            for package in imports(&text).filter(|name| home.join(name).is_dir()) {
                let is_code = |path: &PathBuf| crate::external::is_python(path);
                if children(&home.join(package)).iter().any(is_code) {
                    self.add_folder(&home.join(package), package.as_ref(), scope)?;
                }
            }
            seen.insert(script);
            let modules = self.files.keys().filter(|name| crate::external::is_python(name));
            scripts = modules.filter(|name| !seen.contains(*name)).cloned().collect();
        }
        Ok(())
    }

    fn add_literals(
        &mut self,
        literals: &BTreeSet<String>,
        home: &Path,
        levels: usize,
        scope: &Scope,
    ) -> Result<(), ExternalError> {
        let meant = literals.iter().flat_map(|literal| files_meant(literal, home, levels));
        // Keys and passwords are kept in hidden files.
        let is_hidden =
            |name: &str| name.split(SEPARATORS).any(|part| part != "." && part.starts_with('.'));
        (meant.filter(|(name, path)| !is_hidden(name) && scope.allows(path)))
            .try_for_each(|(name, path)| self.add((&name).into(), &path, literals.contains(&name)))
    }
}

fn literals<'a>(lines: impl Iterator<Item = &'a str>, quote: char) -> BTreeSet<String> {
    let quoted = lines.flat_map(|line| line.split(quote).skip(1).step_by(2));
    quoted.map(|literal| literal.trim_start_matches("./").replace(r"\\", r"\")).collect()
}

/// The top modules that Python's `import` and `from` lines may name.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    let statements =
        text.split(['\n', ';']).map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t']));
    let lists =
        statements.filter_map(|line| line.strip_prefix("import ").or(line.strip_prefix("from ")));
    let names = lists.flat_map(|list| list.split(',')).map(str::trim);
    names
        .filter_map(|name| name.split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .filter(|name| !name.is_empty())
}

/// The files that a literal names: `ant.dat` itself; or, for a name that the robot puts together,
/// all that fit `%s.dat`, `.dat`, `lines/%s` or `lines/`. Each comes with the robot's name for it.
fn files_meant(literal: &str, home: &Path, levels: usize) -> Vec<(String, PathBuf)> {
    let (inner, name) = literal.split_at(literal.rfind(SEPARATORS).map_or(0, |at| at + 1));
    let parts: Vec<_> = inner.split(SEPARATORS).filter(|part| !["", "."].contains(part)).collect();
    if literal.starts_with(SEPARATORS) || parts.contains(&"..") {
        return Vec::new();
    }
    let mut starts: Vec<_> =
        home.ancestors().take(levels).map(|folder| (folder, &parts[..])).collect();
    // In RARS this is the source's own folder, whatever that is called here.
    if parts.first().is_some_and(|first| first.eq_ignore_ascii_case("robots")) {
        starts.insert(0, (home, &parts[1..]));
    }
    let folders = starts.into_iter().filter_map(|(folder, parts)| {
        parts.iter().try_fold(folder.to_owned(), |folder, part| child(&folder, part))
    });

    let extension = name.rfind('.').map_or("", |dot| &name[dot..]);
    let is_pattern = (name.contains(['%', '{']) || name == extension)
        && (!parts.is_empty() || extension.len() > 1);
    let prefix = name.split_once(['%', '{']).map_or("", |(prefix, _)| prefix);
    let fitting = |path: PathBuf| {
        let (start, rest) = path.file_name()?.to_str()?.split_at_checked(prefix.len())?;
        let (middle, end) = rest.split_at_checked(rest.len().checked_sub(extension.len())?)?;
        let fits = start.eq_ignore_ascii_case(prefix) && end.eq_ignore_ascii_case(extension);
        fits.then(|| ([inner, prefix, middle, extension].concat(), path.clone()))
    };
    let files = folders.flat_map(|folder| match is_pattern {
        true => children(&folder).into_iter().filter_map(fitting).collect(),
        false => Vec::from_iter(child(&folder, name).map(|path| (literal.to_owned(), path))),
    });
    files.filter(|(_, path)| path.is_file()).collect()
}

/// The entry of `folder` that has this name, all in lower or upper case if need be.
fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    let spellings = [name.to_owned(), name.to_ascii_lowercase(), name.to_ascii_uppercase()];
    spellings.into_iter().map(|name| folder.join(name)).find(|path| path.exists())
}

/// In an order that does not depend on the file system, with lower case first.
fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}
