//! External drivers, through the command line wherever it can show the point.
//!
//! The mock drivers are shell scripts.

#![cfg(all(unix, feature = "external"))]

#[cfg(target_os = "linux")]
mod bundles;
mod commands;
#[cfg(target_os = "linux")]
mod confinement;
mod examples;
mod faults;
#[cfg(target_os = "linux")]
mod honest;
mod isolation;
#[cfg(target_os = "linux")]
mod orphans;
#[cfg(target_os = "linux")]
mod page;
#[cfg(target_os = "linux")]
mod processes;
mod protocol;
mod robots;
mod talk;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use chicane::driver::{self, Conditions, Driver, Entrant};
use chicane::external::Options;
use chicane::track::{Catalogue, Track};

use crate::scratch::{Scratch, in_repository};

/// What the drivers have printed.
fn logs(scratch: &Scratch) -> String {
    String::from_utf8(scratch.files("cache/logs").into_values().flatten().collect()).unwrap()
}

fn entrant(scratch: &Scratch, name: &str) -> Arc<dyn Entrant> {
    let options = Options { cache: scratch.path("cache"), ..Options::default() };
    chicane::entry::find_with(name, &options).unwrap()
}

/// A driver for the library's own sessions.
fn driver(scratch: &Scratch, name: &str) -> Box<dyn Driver> {
    entrant(scratch, name).plan(&kidney(), Conditions::default()).driver()
}

/// The path of a file in this folder.
fn fixture(name: &str) -> String {
    in_repository("tests/external").join(name).to_str().unwrap().to_owned()
}

fn exec<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    format!("exec:{}", shell_words::join(words))
}

/// The driver of `mock.sh` with one of its habits.
fn mock(habit: &str) -> String {
    exec(["sh", &fixture("mock.sh"), habit, "family"])
}

fn kidney() -> Arc<Track> {
    Arc::new(Catalogue::default().load("kidney").unwrap())
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        condition()
    })
}
