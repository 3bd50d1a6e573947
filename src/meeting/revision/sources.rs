//! The files that a driver's program probably loads, in whatever language it is written.
//!
//! `import helper`, `require("./lib/helper")` and `open("gains.json")` all mention what they load.
//! So a file counts if it lies near one that counts, and that one has its name in its text.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::digest;
use crate::driver::Entrant;
use crate::files;

const SCRIPTS: [&str; 14] =
    ["py", "js", "mjs", "cjs", "ts", "rb", "sh", "bash", "lua", "pl", "pm", "jl", "php", "r"];
const PROGRAMS: [&str; 3] = ["", "exe", "jar"];
/// Files that are loaded with their folder, without being named.
const PACKAGE_FILES: [&str; 4] = ["__init__", "__main__", "index", "init"];
/// Files that a driver is more likely to write than to read.
const LOGS: [&str; 7] = ["", "log", "txt", "csv", "out", "jsonl", "pid"];
/// These bound the search, as it may start from the user's home.
const MAX_FOLDERS: usize = 200;
const MAX_READ_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct Sources {
    pub code: BTreeSet<PathBuf>,
    pub data: BTreeSet<PathBuf>,
    /// Where to look, and the names to look for.
    folders: BTreeSet<PathBuf>,
    words: BTreeSet<String>,
}

impl Sources {
    pub fn of(entrant: &dyn Entrant) -> Self {
        let mut sources = Self::default();
        if entrant.copy_digest().is_some() {
            // No edit can reach it during the run, and it loads nothing else.
            return sources;
        }
        let programs =
            entrant.files().into_iter().filter(|path| is(path, &SCRIPTS) || is(path, &PROGRAMS));
        for path in programs.filter_map(|path| path.canonicalize().ok()) {
            // An interpreter is no part of the driver, but `python3 -m ant` names one that is.
            if path.parent().is_some_and(|folder| folder.ends_with("bin")) && !is(&path, &SCRIPTS) {
                sources.note_words(entrant.name());
            } else {
                sources.add_code(path);
            }
        }
        let search_path = env::var_os("PYTHONPATH").unwrap_or_default();
        let folders = env::split_paths(&search_path).chain([".".into()]);
        sources.folders.extend(folders.filter_map(|folder| folder.canonicalize().ok()));
        while !sources.words.is_empty() && sources.widen() {}
        sources
    }

    /// The same wherever the files lie.
    pub fn digest(&self) -> String {
        let content = |path: &PathBuf| match files::read_limited(path, MAX_READ_BYTES) {
            Ok(bytes) => digest::of_json(&bytes),
            Err(_) => digest::of_json(&path.metadata().map_or(0, |file| file.len())),
        };
        digest::of_json(&self.code.iter().chain(&self.data).map(content).collect::<BTreeSet<_>>())
    }

    /// Takes in all that has been mentioned, and says whether any of it may mention more.
    fn widen(&mut self) -> bool {
        let before = (self.code.len(), self.folders.len());
        let entries = self.folders.iter().flat_map(fs::read_dir).flatten().flatten();
        for path in entries.map(|entry| entry.path()).collect::<BTreeSet<_>>() {
            let [name, stem] = [path.file_name(), path.file_stem()]
                .map(|part| part.unwrap_or_default().to_string_lossy().into_owned());
            if is(&path, &SCRIPTS) {
                if self.words.contains(&stem)
                    || self.words.contains(&name)
                    || PACKAGE_FILES.contains(&&*stem)
                {
                    self.add_code(path);
                }
            } else if !self.words.contains(&name) {
                continue;
            } else if path.is_dir() && self.folders.len() < MAX_FOLDERS {
                self.folders.extend(path.canonicalize());
            } else if path.is_file() && !is(&path, &LOGS) {
                self.data.insert(path);
            }
        }
        before != (self.code.len(), self.folders.len())
    }

    fn add_code(&mut self, path: PathBuf) {
        if path.is_file() && self.code.insert(path.clone()) {
            let bytes = files::read_limited(&path, MAX_READ_BYTES).unwrap_or_default();
            if is(&path, &SCRIPTS) || bytes.starts_with(b"#!") {
                self.note_words(&String::from_utf8_lossy(&bytes));
                self.folders.extend(path.parent().map(Path::to_owned));
            }
        }
    }

    /// `a.b` may be a file, or the module `b` in the folder `a`.
    fn note_words(&mut self, text: &str) {
        let names = text.split(|letter: char| !letter.is_alphanumeric() && !"_-.".contains(letter));
        let words = names.flat_map(|name| name.split('.').chain([name]));
        self.words.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
    }
}

pub(super) fn is(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
