//! Short seeded scenes, in which a built-in driver catches a slow rival that does its worst.

use std::sync::Arc;

use chicane::driver::{BUILT_IN, Field, Hazard};
use chicane::session::Session;
use chicane::sim::Settings;
use chicane::sim::model::MAX_DAMAGE;
use chicane::track::{Catalogue, Track, generate, generate_flowing};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

/// Ticks in a scene: 40 s.
const TICKS: usize = 730;

/// The heaviest blow that the driver of a `field` takes, and whether it gets past the `hazard`.
fn scene(track: &Arc<Track>, field: &Field, hazard: Hazard, seed: u32) -> (u32, bool) {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed.into());
    let settings = Settings { traction_seed: Some(seed), ..Settings::race(2, 20) };
    let drivers = field.drivers().into_iter().chain([hazard.driver()]).collect();
    let mut session = Session::owning(Arc::clone(track), settings, drivers).unwrap();
    // The two must not straddle the line, and a stop must begin soon.
    let (lap, gap) = (track.length(), rng.random_range(150.0..500.0));
    let start = match hazard {
        Hazard::Pits => (track.pit().entry - gap * rng.random_range(2.0..5.0)).rem_euclid(lap),
        _ => rng.random_range(1.0..lap),
    };
    for (car, distance) in
        [0.0, gap].map(|ahead| start.min(lap - gap - 1.0) + ahead).into_iter().enumerate()
    {
        session.sim_mut().car_mut(car).place(track, distance, track.width() / 2.0, 30.0);
    }
    let (mut heaviest, mut damage) = (0, 0);
    for _ in 0..TICKS {
        session.observe();
        session.ask(|driver, situation| driver.drive(situation));
        session.advance();
        let taken = session.sim().cars()[0].damage_taken();
        (heaviest, damage) = (heaviest.max(taken - damage), taken);
    }
    let [own, rival] = [0, 1].map(|index| {
        let car = &session.sim().cars()[index];
        f64::from(car.timing.laps_done) * lap + car.road.distance
    });
    (heaviest, own > rival)
}

/// Runs so many `seeds` of each kind of scene on each track, for every built-in driver.
fn check(tracks: &[Arc<Track>], seeds: u32) {
    let mut problems = Vec::new();
    for driver in BUILT_IN {
        let run = |(number, track): (usize, &Arc<Track>)| {
            let conditions = (&Settings { traction_seed: Some(0), ..Settings::race(2, 1) }).into();
            let entrants = [Arc::new(*driver) as _];
            let field = Field::plan_for(&entrants, track, conditions, true, &Default::default());
            let (field, first) = (field.unwrap(), number as u32 * seeds);
            let scenes =
                (first..first + seeds).flat_map(|seed| Hazard::ALL.map(|kind| (kind, seed)));
            let outcome = |(kind, seed)| (scene(track, &field, kind, seed), kind, seed);
            scenes.map(outcome).collect::<Vec<_>>()
        };
        let scenes: Vec<_> = tracks.par_iter().enumerate().flat_map(run).collect();
        let passes = scenes.iter().filter(|((_, has_passed), ..)| *has_passed).count();
        let heavy = scenes.iter().filter(|((blow, _), ..)| *blow > 3000).count();
        let ((blow, _), kind, seed) = scenes.iter().max_by_key(|((blow, _), ..)| *blow).unwrap();
        let summary = format!(
            "{}: {passes} passes and {heavy} blows over 3,000 in {} scenes; the heaviest is {blow} ({kind:?}, seed {seed})",
            driver.name,
            scenes.len()
        );
        println!("{summary}");
        // A driver that only follows would be safe too.
        let is_timid = driver.name != "novice" && 2 * passes < scenes.len();
        if *blow > MAX_DAMAGE || heavy > 1 + scenes.len() / 30 || is_timid {
            problems.push(summary);
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn tracks(generated: u64) -> Vec<Arc<Track>> {
    let built_in = Catalogue::built_in().map(|source| source.load().unwrap());
    let generated = (0..generated).flat_map(|seed| [generate(seed), generate_flowing(seed)]);
    built_in.chain(generated).map(Arc::new).collect()
}

#[test]
fn no_blow_wrecks_a_built_in_driver() {
    check(&tracks(0)[..2], 3);
}

#[test]
#[ignore = "slow"]
fn nor_does_one_in_thousands_of_scenes() {
    check(&tracks(4), 10);
}
