//! Tracks, the simulator, the built-in drivers, and the commands that race them.

mod champion;
mod commands;
mod conformance;
mod drivers;
mod races;
mod real_tracks;
mod rules;
pub mod trace;
mod track_files;
mod tracks;
