//! What a driver's source says of other files: its imports, includes and string literals.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// Each piece of a line that lies between two quotes of one kind.
pub fn literals<'a>(lines: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let between = |line: &'a str, quote| {
        let inner = line.split_once(quote).and_then(|(_, rest)| rest.rsplit_once(quote));
        inner.into_iter().flat_map(move |(inner, _)| inner.split(quote))
    };
    let pieces = lines.flat_map(|line| between(line, '"').chain(between(line, '\'')));
    let literals = pieces.map(|piece| piece.trim_start_matches("./").replace(r"\\", r"\"));
    literals.filter(|literal| !literal.is_empty()).collect()
}

/// The top modules that Python's `import` and `from` lines may name.
pub fn imports(text: &str) -> impl Iterator<Item = &str> {
    let statements =
        text.split(['\n', ';', ':']).map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t']));
    let lists =
        statements.filter_map(|line| line.strip_prefix("import ").or(line.strip_prefix("from ")));
    let names = lists.flat_map(|list| list.split(',')).map(str::trim);
    names
        .filter_map(|name| name.split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .filter(|name| !name.is_empty())
}

/// The file that a C++ line such as `#include "ant.h"` names.
pub fn include(line: &str) -> Option<&str> {
    let directive = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix('#')?;
    directive.trim_start().strip_prefix("include")?.split('"').nth(1)
}

/// The names of folders and files that a literal is made of.
pub fn parts(literal: &str) -> impl Iterator<Item = &str> {
    literal.split(SEPARATORS).filter(|part| !["", "."].contains(part))
}

/// A literal's folder, with its last separator, and the rest.
pub fn split_folder(literal: &str) -> (&str, &str) {
    literal.split_at(literal.rfind(SEPARATORS).map_or(0, |at| at + 1))
}

/// Where a relative path may lead from each of the `roots`. Names are found as DOS would find
/// them. No path leads up, or to a drive.
pub fn find(literal: &str, roots: &[PathBuf]) -> Vec<PathBuf> {
    let parts: Vec<_> = parts(literal).collect();
    if literal.starts_with(SEPARATORS) || literal.contains(':') || parts.contains(&"..") {
        return Vec::new();
    }
    // In RARS this is the source's own folder, whatever that is called here.
    let in_robots = parts.first().is_some_and(|first| first.eq_ignore_ascii_case("robots"));
    let follow = |root: &PathBuf, skipped: usize| {
        parts[skipped..].iter().try_fold(root.clone(), |folder, part| child(&folder, part))
    };
    let from = |root| (0..=usize::from(in_robots)).filter_map(move |skipped| follow(root, skipped));
    roots.iter().flat_map(from).collect()
}

/// The item of `folder` that has this name, all in lower or upper case if need be.
fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    let spellings = [name.to_owned(), name.to_ascii_lowercase(), name.to_ascii_uppercase()];
    spellings.into_iter().map(|name| folder.join(name)).find(|path| path.exists())
}
