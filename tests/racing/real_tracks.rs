//! The drivers against the original robots' lap speeds, on the original tracks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chicane::driver::Conditions;
use chicane::meeting::bench::BenchResult;
use chicane::sim::Surface;
use chicane::track::{Catalogue, Track};
use rayon::prelude::*;

fn rars(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/rars").join(path)
}

/// One column of the original's measurements, by track.
fn measured(column: &str) -> HashMap<String, f64> {
    let mut reader = csv::Reader::from_path(rars("champions.csv")).unwrap();
    let rows = reader.deserialize::<HashMap<String, String>>().map(Result::unwrap);
    rows.filter_map(|row| Some((row["track"].clone(), row[column].parse().ok()?))).collect()
}

fn tracks() -> Vec<Track> {
    let sources = Catalogue::default().find_all(&rars("tracks")).unwrap();
    let circle = Track::read(&rars("odd/circle.trk")).unwrap();
    sources.iter().map(|source| source.load().unwrap()).chain([circle]).collect()
}

/// Benchmarks a driver on every track, each of which it must lap unharmed.
fn bench_unharmed(name: &str) -> Vec<BenchResult> {
    let run = |track: Track| super::time_trial(&track.into(), name, &Default::default()).unwrap();
    let results: Vec<_> = tracks().into_par_iter().map(run).collect();
    for result in &results {
        assert_eq!((result.laps, result.damage), (5, 0), "{result:?}");
    }
    results
}

/// The mean and the lowest ratio of speed to a measured one, and how many are above 1.
fn ratios(results: &[BenchResult], column: &str) -> (f64, f64, usize) {
    let speeds = measured(column);
    let ratios: Vec<_> = results
        .iter()
        .filter_map(|result| Some(result.best_mph? / speeds.get(&result.track)?))
        .collect();
    assert_eq!(ratios.len(), speeds.len());
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    let lowest = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    let above = ratios.iter().filter(|&&ratio| ratio > 1.0).count();
    println!(
        "{} ÷ {column}: mean {mean:.4}, lowest {lowest:.4}, above 1 on {above} of {}",
        results[0].driver,
        ratios.len()
    );
    (mean, lowest, above)
}

#[test]
#[ignore = "needs the original tracks"]
fn lengths_match_and_a_placeholder_is_refused() {
    let tracks = tracks();
    tracks.iter().for_each(|track| track.check_closed().unwrap());
    for (name, length) in measured("length_ft") {
        let track = tracks.iter().find(|track| track.name() == name).unwrap();
        assert!((track.length() - length).abs() < 0.002, "{name}: {}", track.length());
    }
    assert!(
        Track::read(&rars("odd/random.trk"))
            .unwrap_err()
            .to_string()
            .contains("there is no track in this file")
    );
}

#[test]
#[ignore = "needs the original tracks"]
fn both_k1999s_match_the_original() {
    for (name, column) in [("k1999", "k1999_plain_mph"), ("k1999-tuned", "k1999_mph")] {
        let (mean, lowest, _) = ratios(&bench_unharmed(name), column);
        assert!(mean >= 1.0 && lowest >= 0.99);
    }
}

#[test]
#[ignore = "needs the original tracks"]
fn ace_takes_no_damage_alone() {
    bench_unharmed("ace");
}

#[test]
#[ignore = "needs the original tracks"]
fn the_champion_is_near_the_limit_and_beats_the_best_robots() {
    let results = bench_unharmed("champion");
    assert!(ratios(&results, "limit_mph").0 >= 0.996);
    let (_, lowest, above) = ratios(&results, "best_mph");
    assert!(lowest >= 0.998 && above >= 50);
}

#[test]
#[ignore = "needs the original tracks"]
fn the_solver_converges_on_the_other_surfaces() {
    let champion = chicane::entry::find("champion").unwrap();
    tracks().into_par_iter().map(Arc::new).for_each(|track| {
        for surface in [Surface::Loose, Surface::Asphalt] {
            let plan = champion.plan(&track, Conditions { surface, random_traction: false });
            let caveats = [false, true].map(|has_company| plan.caveat(has_company));
            assert_eq!(caveats, [None, None], "{} on {surface:?}", track.name());
        }
    });
}
