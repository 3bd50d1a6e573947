//! Short ways to set up a race.

use std::sync::Arc;

use chicane::driver::{Driver, Failure, Field};
use chicane::meeting::{RaceResult, Session};
use chicane::sim::{Controls, Settings, Situation};
use chicane::track::{Catalogue, Layout, Shape, Track};

pub fn track(name: &str) -> Arc<Track> {
    Catalogue::default().load(name).unwrap().into()
}

pub fn built_in_tracks() -> Vec<Arc<Track>> {
    Catalogue::built_in().map(|source| source.load().unwrap().into()).collect()
}

/// `kidney` with other segments, as (radius, size), and another width.
pub fn custom(width: f64, shapes: &[(f64, f64)]) -> Arc<Track> {
    let shapes = shapes.iter().map(|&(radius, size)| Shape { radius, size }).collect();
    Track::new("custom.trk", Layout { width, shapes, ..track("kidney").layout().clone() })
        .unwrap()
        .into()
}

pub fn noisy(cars: usize, laps: u32) -> Settings {
    Settings { traction_seed: Some(7), ..Settings::race(cars, laps) }
}

/// Drivers for the built-in names; namesakes that stand together share a plan.
pub fn drivers(track: &Arc<Track>, names: &[&str], settings: &Settings) -> Vec<Box<dyn Driver>> {
    let namesakes = |run: &[&str]| vec![chicane::entry::find(run[0]).unwrap(); run.len()];
    let entrants: Vec<_> = names.chunk_by(|a, b| a == b).flat_map(namesakes).collect();
    Field::plan(&entrants, track, settings.into()).drivers()
}

pub fn race(track: &Arc<Track>, names: &[&str], settings: Settings) -> RaceResult {
    let mut drivers = drivers(track, names, &settings);
    let mut session = Session::new(Arc::clone(track), settings, &mut drivers).unwrap();
    session.run();
    session.result(names, 0)
}

/// A driver made of a function.
pub struct Script<F>(pub F);

impl<F: FnMut(&Situation) -> Controls + Send> Driver for Script<F> {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        Ok(self.0(situation))
    }
}
