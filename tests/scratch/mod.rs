//! Running the program in a folder of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use chicane::track::trk;
use serde_json::Value;

use crate::season::drivers::oval;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_chicane");

/// A command's arguments: a line that is split as a shell would split it, or a list of words.
pub trait Arguments {
    fn words(&self) -> Vec<String>;
}

impl Arguments for str {
    fn words(&self) -> Vec<String> {
        shell_words::split(self).unwrap()
    }
}

impl Arguments for String {
    fn words(&self) -> Vec<String> {
        self.as_str().words()
    }
}

impl<Word: AsRef<str>> Arguments for [Word] {
    fn words(&self) -> Vec<String> {
        self.iter().map(|word| word.as_ref().to_owned()).collect()
    }
}

impl<Word: AsRef<str>, const N: usize> Arguments for [Word; N] {
    fn words(&self) -> Vec<String> {
        self.as_slice().words()
    }
}

impl<Word: AsRef<str>> Arguments for Vec<Word> {
    fn words(&self) -> Vec<String> {
        self.as_slice().words()
    }
}

/// A temporary folder whose name needs quoting. Programs run in it with no display, no folders of
/// tracks, and `cache` below it for their cache and their state.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    /// A folder that holds `oval.trk`, on which races are over quickly.
    pub fn new() -> Self {
        let scratch = Self::empty();
        scratch.write("oval.trk", trk::write(oval("").layout()));
        scratch
    }

    pub fn empty() -> Self {
        // Windows has no names with double quotes.
        let is_windows = cfg!(windows) || std::env::var_os("CHICANE_UNDER_TEST").is_some();
        let name = if is_windows { "it's a $folder #" } else { "it's \"a\" $folder #" };
        Self(tempfile::Builder::new().prefix(name).tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    #[track_caller]
    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The content of every file below a folder, by its path from there.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = PathBuf::from(entry.file_name());
            if entry.path().is_dir() {
                let inner = self.files(&format!("{folder}/{}", name.display()));
                files.extend(inner.into_iter().map(|(path, bytes)| (name.join(path), bytes)));
            } else {
                files.insert(name, fs::read(entry.path()).unwrap());
            }
        }
        files
    }

    pub fn copy(&self, from: &Path, to: &str) {
        for (path, bytes) in self.files(from.to_str().unwrap()) {
            self.write(&format!("{to}/{}", path.display()), bytes);
        }
    }

    /// Any program, ready to run here.
    pub fn start(&self, program: &str, arguments: &(impl Arguments + ?Sized)) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.words()).current_dir(self.0.path());
        command
            .env("CHICANE_CACHE", self.path("cache"))
            .env("CHICANE_STATE", self.path("cache/state"));
        for variable in
            ["CHICANE_RARS", "CHICANE_TRACKS", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"]
        {
            command.env_remove(variable);
        }
        command
    }

    /// Chicane, ready to run here. `CHICANE_UNDER_TEST` may name another build of it.
    pub fn command(&self, arguments: &(impl Arguments + ?Sized)) -> Command {
        let mut words = arguments.words();
        // Only Linux confines entries. Elsewhere they must be trusted.
        let has = |flag| words.iter().any(|word| word == flag);
        if !cfg!(target_os = "linux") && has("--entries") && !has("--trust") {
            words.push("--trust".into());
        }
        self.start(std::env::var("CHICANE_UNDER_TEST").as_deref().unwrap_or(PROGRAM), &words)
    }

    /// The stdout and the stderr of a command that ends with this status.
    #[track_caller]
    pub fn ends(&self, arguments: &(impl Arguments + ?Sized), status: i32) -> (String, String) {
        end(self.command(arguments), status)
    }

    /// The stdout of a command that succeeds.
    #[track_caller]
    pub fn run(&self, arguments: &(impl Arguments + ?Sized)) -> String {
        succeed(self.command(arguments))
    }

    /// The stderr of a command that succeeds.
    #[track_caller]
    pub fn notes(&self, arguments: &(impl Arguments + ?Sized)) -> String {
        self.ends(arguments, 0).1
    }

    /// What a command that succeeds prints once `--json` is added.
    #[track_caller]
    pub fn json(&self, arguments: &(impl Arguments + ?Sized)) -> Value {
        let words = [arguments.words(), vec!["--json".into()]].concat();
        serde_json::from_str(&self.run(&words)).unwrap()
    }

    /// Checks that a command ends with this status, and says all of these things on stderr.
    #[track_caller]
    pub fn refuses(&self, arguments: &(impl Arguments + ?Sized), status: i32, phrases: &[&str]) {
        assert_has(&self.ends(arguments, status).1, phrases);
    }
}

/// Checks that the text holds all of these phrases.
#[track_caller]
pub fn assert_has(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        let is_path = || cfg!(windows) && text.replace('\\', "/").contains(phrase);
        assert!(text.contains(phrase) || is_path(), "no {phrase:?} in:\n{text}");
    }
}

/// The stdout and the stderr of a command that ends with this status.
#[track_caller]
pub fn end(mut command: Command, status: i32) -> (String, String) {
    let Output { status: actual, stdout, stderr } = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    assert_eq!(actual.code(), Some(status), "{:?}: {stderr}", command.get_args());
    (String::from_utf8(stdout).unwrap(), stderr)
}

/// The stdout of a command that succeeds.
#[track_caller]
pub fn succeed(command: Command) -> String {
    end(command, 0).0
}

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    // Under Wine the folder lacks its drive.
    std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap().join(path)
}
