//! The shipped driver.

use chicane::meeting::Outcome;
use chicane::sim::{Settings, Surface};
use rayon::prelude::*;

use crate::racing::races::{built_in_tracks, noisy, race, track};
use crate::scratch::{Scratch, in_repository};

#[test]
fn alone_it_laps_as_the_champion_does() {
    let kidney = track("kidney");
    for surface in [Surface::Loose, Surface::Hard, Surface::Asphalt] {
        let [ace, champion] = ["ace", "champion"].map(|name| {
            race(&kidney, &[name], Settings { surface, ..Settings::race(1, 2) }).cars.remove(0)
        });
        assert_eq!(ace.damage, 0);
        assert!(champion.best_lap_s.unwrap() / ace.best_lap_s.unwrap() > 0.995, "{ace:?}");
    }
}

#[test]
fn it_gets_past_slow_cars() {
    let winner =
        race(&track("kidney"), &["novice", "novice", "td", "ace"], noisy(4, 3)).cars.remove(0);
    assert_eq!(winner.driver, "ace");
    assert!(winner.damage < 1000, "{winner:?}");
}

#[test]
#[ignore = "slow"]
fn twelve_of_it_finish_200_miles_on_every_built_in_track() {
    built_in_tracks().par_iter().for_each(|track| {
        for car in race(track, &["ace"; 12], noisy(12, track.laps_in(200.0))).cars {
            assert_eq!(car.status, Outcome::Finished, "{}: {car:?}", track.name());
        }
    });
}

#[test]
#[ignore = "needs the tracks of RARS in ../shared"]
fn it_does_not_run_wide_from_the_grid() {
    let scratch = Scratch::empty();
    scratch.write(
        "dreiw.trk",
        std::fs::read(in_repository("../shared/rars/tracks/dreiw.trk")).unwrap(),
    );
    for seed in 1..=8 {
        let race = scratch.json(&format!("race dreiw.trk -d ace -d novice --laps 1 --seed {seed}"));
        let ace = race["cars"].as_array().unwrap().iter().find(|car| car["driver"] == "ace");
        assert_eq!(ace.unwrap()["damage_taken"], 0, "seed {seed}");
    }
}
