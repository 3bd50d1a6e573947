//! No command loses a file.

mod claims;
mod files;
mod flags;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod streams;

/// A race that is over at once.
const RACE: &str = "race oval -d novice --laps 1 --seed 1";
