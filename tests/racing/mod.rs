//! Tracks, the simulator, the built-in drivers, and the commands that race them.

mod briefing;
mod champion;
mod commands;
mod conformance;
mod cuts;
mod drivers;
mod imports;
mod math;
mod mending;
mod open_tracks;
pub mod races;
mod real_tracks;
mod rules;
mod saving;
mod solver;
pub mod trace;
mod track_files;
mod tracks;
mod versions;
