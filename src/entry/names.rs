//! Telling apart the drivers that would share a name.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::paths::stem;

const MAX_NAME_LETTERS: usize = 80;

/// A name on one line, with its accents composed, as macOS does not compose them.
pub fn tidy(name: &str) -> String {
    let words: Vec<_> = name.split_whitespace().collect();
    words.join(" ").nfc().take(MAX_NAME_LETTERS).collect()
}

/// Whether a name has only spaces and characters that Unicode leaves undrawn.
pub fn is_invisible(name: &str) -> bool {
    let is_blank = |letter: char| {
        letter.is_whitespace()
            || matches!(u32::from(letter), 0xad | 0x34f | 0x61c | 0x115f | 0x1160 | 0x17b4 | 0x17b5
                | 0x180b..=0x180f | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0x2800
                | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xe0000..=0xe0fff)
    };
    !name.is_empty() && name.chars().all(is_blank)
}

/// Each name, with as much of its path as tells it from its namesakes.
pub fn tell_apart(drivers: &[(String, Option<PathBuf>)]) -> Vec<String> {
    let name = |(name, path): &(String, Option<PathBuf>)| {
        let namesakes = drivers.iter().filter(|other| other.0 == *name && other.1 != *path);
        let others: Vec<_> = namesakes.map(|other| other.1.as_deref()).collect();
        match path {
            Some(path) if !others.is_empty() => with_path(name, path, &others),
            _ => name.clone(),
        }
    };
    drivers.iter().map(name).collect()
}

/// A name with enough of its path to differ from the `others`: `alice/driver`, `ant.py` or `Ant (bob)`.
fn with_path(name: &str, path: &Path, others: &[Option<&Path>]) -> String {
    let is_own_stem = tidy(&stem(path)) == name;
    let without_extension =
        |path: &Path| if path.is_dir() { path.to_owned() } else { path.with_extension("") };
    let needs_extension =
        others.iter().flatten().any(|other| without_extension(other) == without_extension(path));
    let ending = |path: &Path, parts: usize| {
        let path = if needs_extension { path.to_owned() } else { without_extension(path) };
        let all: Vec<_> = path.iter().map(|part| tidy(&part.to_string_lossy())).collect();
        all[all.len().saturating_sub(parts)..].join("/")
    };
    let is_distinct = |&parts: &usize| {
        let own = ending(path, parts);
        own != name && others.iter().flatten().all(|other| ending(other, parts) != own)
    };
    let depth = path.iter().count();
    let ending = ending(path, (1..depth).find(is_distinct).unwrap_or(depth));
    if is_own_stem { ending } else { format!("{name} ({ending})") }
}
