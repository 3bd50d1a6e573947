//! External drivers, through the command line wherever it can show the point.

mod commands;
mod examples;
mod isolation;
mod protocol;
mod robots;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use assert_cmd::assert::{Assert, OutputAssertExt};
use chicane::driver::external::Options;
use chicane::driver::{self, Conditions, Driver};
use chicane::track::{Catalogue, Track};
use serde_json::Value;
use tempfile::TempDir;

/// A folder to work in, whose name needs quoting.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("it's \"a\" $desk #").tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chicane"));
        command.args(arguments).current_dir(&self.0).env("CHICANE_CACHE", self.path("cache"));
        command
    }

    fn run(&self, arguments: &[&str]) -> Assert {
        self.command(arguments).assert()
    }

    fn json(&self, arguments: &[&str]) -> Value {
        let output = self.run(&[arguments, &["--json"]].concat()).success();
        serde_json::from_slice(&output.get_output().stdout).unwrap()
    }

    /// What the drivers have printed.
    fn logs(&self) -> String {
        let logs = std::fs::read_dir(self.path("cache/logs")).unwrap();
        logs.map(|log| std::fs::read_to_string(log.unwrap().path()).unwrap()).collect()
    }

    /// A driver for the library's own sessions.
    fn driver(&self, name: &str) -> Box<dyn Driver> {
        let options = Options { cache: self.path("cache"), ..Options::default() };
        driver::find_with(name, &options).unwrap().plan(&kidney(), Conditions::default()).driver()
    }
}

fn in_repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).to_str().unwrap().to_owned()
}

fn exec<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    format!("exec:{}", shell_words::join(words))
}

/// The driver of `mock.sh` with one of its habits.
fn mock(habit: &str) -> String {
    exec(["sh", &in_repository("tests/external/mock.sh"), habit, "family"])
}

fn kidney() -> Arc<Track> {
    Arc::new(Catalogue::default().load("kidney").unwrap())
}
