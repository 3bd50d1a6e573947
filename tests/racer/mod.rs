//! The racer task, and the drivers that it trains.

mod commands;
mod drivers;
mod features;
mod model;
mod targets;

use std::sync::Arc;

use chicane::track::{Catalogue, Track};

fn built_in(name: &str) -> Arc<Track> {
    Arc::new(Catalogue::default().load(name).unwrap())
}
