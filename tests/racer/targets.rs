//! The shipped drivers over long distances, and on the tracks of RARS.

use std::path::Path;
use std::sync::Arc;

use chicane::meeting::bench;
use chicane::sim::Settings;
use chicane::track::{Catalogue, Track};

use crate::racer::drivers::race;

/// For each track of RARS that K1999 laps: a driver's speed as a share of K1999's, and its damage.
fn against_k1999(name: &str) -> Vec<(String, Option<f64>, u32)> {
    let rars = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/rars");
    let mut champions = csv::Reader::from_path(rars.join("champions.csv")).unwrap();
    let run = |row: csv::StringRecord| {
        let k1999_mph: f64 = row[2].parse().ok()?;
        let track = Arc::new(Track::read(&rars.join("tracks").join(&row[0])).unwrap());
        let car = race(&track, &[name], bench::default_settings(), |_| ()).remove(0);
        Some((row[0].to_owned(), car.best_mph.map(|mph| mph / k1999_mph), car.damage))
    };
    champions.records().map(Result::unwrap).filter_map(run).collect()
}

#[test]
#[ignore = "needs the tracks of RARS in ../shared"]
fn neural_matches_k1999_on_tracks_that_it_has_never_seen() {
    let results = against_k1999("neural");
    for (track, share, damage) in &results {
        assert!(share.unwrap() >= 0.96 && *damage == 0, "{track}: {share:?}, damage {damage}");
    }
    let mean = results.iter().filter_map(|result| result.1).sum::<f64>() / results.len() as f64;
    assert!(mean >= 0.99, "{mean}");
}

#[test]
#[ignore = "needs the tracks of RARS in ../shared"]
fn td_laps_tracks_that_it_has_never_seen() {
    let shares: Vec<_> = against_k1999("td").into_iter().filter_map(|result| result.1).collect();
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    assert!(shares.len() >= 50 && mean >= 0.80, "{} tracks, mean {mean}", shares.len());
}

#[test]
#[ignore = "races 2,600 miles"]
fn neural_finishes_200_miles_with_random_traction() {
    for source in Catalogue::built_in() {
        let track = Arc::new(source.load().unwrap());
        let laps = track.laps_in(200.0);
        let settings = Settings { traction_seed: Some(7), ..Settings::race(1, laps) };
        let car = race(&track, &["neural"], settings, |_| ()).remove(0);
        assert!(car.laps == laps as usize && car.damage < 1000, "{}: {car:?}", track.name());
    }
}
