//! The racer task, and the drivers that it trains.

mod commands;
mod drivers;
mod features;
mod model;
mod targets;

use std::sync::Arc;

use chicane::sim::Settings;
use chicane::sim::model::TANK;
use chicane::track::{Catalogue, Track};

fn built_in(name: &str) -> Arc<Track> {
    Arc::new(Catalogue::default().load(name).unwrap())
}

/// The run that `bench` makes.
fn five_laps() -> Settings {
    Settings { fuel: Some(TANK), ..Settings::race(1, 5) }
}
