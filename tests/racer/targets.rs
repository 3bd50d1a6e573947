//! The shipped drivers over long distances, and on the tracks of RARS.

use std::fs;
use std::sync::Arc;

use chicane::driver::built_in_file;
use chicane::learn::TrainedFile;
use chicane::sim::Settings;
use chicane::track::{self, Catalogue, Track};

use crate::racer::drivers::race;
use crate::racer::five_laps;
use crate::scratch::{Scratch, in_repository};

/// For each track of RARS that K1999 laps: a driver's speed as a share of K1999's, and its damage.
fn against_k1999(name: &str) -> Vec<(String, Option<f64>, u32)> {
    let rars = in_repository("../shared/rars");
    let mut champions = csv::Reader::from_path(rars.join("champions.csv")).unwrap();
    let run = |row: csv::StringRecord| {
        let k1999_mph: f64 = row[2].parse().ok()?;
        let track = Arc::new(Track::read(&rars.join("tracks").join(&row[0])).unwrap());
        let car = race(&track, &[name], five_laps(), |_| ()).remove(0);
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
    let results = against_k1999("td");
    let shares: Vec<_> = results.iter().filter_map(|result| result.1).collect();
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    assert!(shares.len() == 55 && mean >= 0.85, "{} tracks, mean {mean}", shares.len());
    let damaged: Vec<_> = results.iter().filter(|result| result.2 > 0).collect();
    assert!(damaged.len() <= 3, "{damaged:?}");
}

#[test]
#[ignore = "plans lines for some seconds"]
fn neural_stays_on_narrow_circuits() {
    // A driver that has trained on wide tracks only runs off each of these.
    for seed in [1020, 1053, 1214, 1221, 1222, 1233] {
        let track = Arc::new(track::generate_flowing(seed));
        let car = race(&track, &["neural"], five_laps(), |_| ()).remove(0);
        assert_eq!((car.laps, car.damage), (5, 0), "{seed}");
    }
}

#[test]
#[ignore = "needs the tracks of RARS in ../shared"]
fn the_thesis_preset_matches_the_thesis_on_clkwis() {
    let scratch = Scratch::empty();
    let source = in_repository("../shared/rars/tracks/clkwis.trk");
    scratch.write("clkwis.trk", fs::read(&source).unwrap());
    scratch.run("train racer --preset thesis --track clkwis.trk -o f");
    let report = scratch.json("eval f");
    let [kept, last] = ["score", "last_score"].map(|name| report[name].as_f64().unwrap());
    assert!(kept >= Track::read(&source).unwrap().lap_mph(38.0) && last >= 0.95 * kept, "{report}");
    assert_eq!(report["excursions"], 0);
}

/// A whole run is too long for a test. Training is chaotic, so any change shows by the first point.
#[test]
#[ignore = "trains for half a minute"]
fn the_commands_in_the_manual_retrace_the_shipped_drivers() {
    let manual = fs::read_to_string(in_repository("docs/train/learned-drivers.md")).unwrap();
    let manual = manual.replace("\\\n", "");
    for name in ["td", "neural"] {
        let output = format!("-o drivers/{name}.policy");
        let command = manual.lines().find_map(|line| line.strip_suffix(&output)).unwrap();
        let command = command.strip_prefix("chicane ").unwrap();
        let (shipped, scratch) = (built_in_file(name).unwrap(), Scratch::empty());
        scratch.run(&format!("{command} --trials {} -o f", shipped.header.assess_every));
        let again = TrainedFile::load(&scratch.path("f")).unwrap();
        assert_eq!(again.header.setup, shipped.header.setup, "{name}");
        assert_eq!(again.curve, shipped.curve[..2], "{name}");
    }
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
