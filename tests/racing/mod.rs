//! Tracks, the simulator, the built-in drivers, and the commands that race them.

mod briefing;
mod champion;
mod commands;
mod conformance;
mod cuts;
mod drivers;
mod first_steps;
mod import_faults;
mod imports;
mod math;
mod mending;
mod open_tracks;
mod planning;
pub mod races;
mod real_tracks;
mod rules;
mod saving;
mod scenes;
mod score;
mod solver;
mod strategy;
pub mod trace;
mod track_files;
mod tracks;
mod versions;

use std::sync::Arc;

use chicane::meeting::bench::{Bench, BenchResult};
use chicane::stop::StopToken;
use chicane::track::Track;

/// A driver's time trial, unless it was stopped.
fn time_trial(track: &Arc<Track>, driver: &str, stop: &StopToken) -> Option<BenchResult> {
    let bench = Bench::new(vec![Arc::clone(track)], vec![chicane::entry::find(driver).unwrap()]);
    let mut report = bench.run(stop, || {});
    assert!(report.failures.is_empty(), "{:?}", report.failures);
    report.results.pop()
}
