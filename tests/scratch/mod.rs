//! Running the program in a folder of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use chicane::track::trk;
use serde_json::Value;

use crate::season::drivers::oval;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_chicane");

/// A temporary folder that holds `oval.trk`.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.write("oval.trk", trk::write(oval("").layout()));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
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

    pub fn start(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shell_words::split(arguments).unwrap()).current_dir(self.0.path());
        command.env_remove("CHICANE_TRACKS").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// What a command that succeeds prints.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        succeed(self.start(PROGRAM, arguments))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    /// Checks that a command ends with this status, and says all of these things.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, status: i32, phrases: &[&str]) {
        let output = self.start(PROGRAM, arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{message}");
        assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
    }
}

#[track_caller]
pub fn succeed(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
