//! Intervals that hold however often they are looked at.

use chicane::meeting::compare::interval::{Estimate, Moments, mean, win_rate};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

fn misses(estimate: Option<Estimate>, truth: f64) -> bool {
    estimate.unwrap().interval.is_some_and(|[low, high]| truth < low || high < truth)
}

#[test]
fn a_win_rate_that_is_looked_at_every_round_still_holds() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut ever_misses = || {
        let mut counts = [0; 3];
        (0..100).any(|_| {
            for rate in [0.7, 0.3] {
                counts[if random.random_bool(rate) { 2 } else { 0 }] += 1;
            }
            misses(win_rate(counts, 0.05), 0.5)
        })
    };
    assert!((0..200).filter(|_| ever_misses()).count() <= 10);
}

#[test]
fn a_mean_that_is_looked_at_every_round_still_holds() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut ever_misses = || {
        let mut tracks = [Moments::default(); 3];
        (0..200).any(|_| {
            for (track, (centre, spread)) in tracks.iter_mut().zip([(9, 1), (-3, 10), (0, 2)]) {
                let draw: f64 = random.sample(StandardNormal);
                track.add(f64::from(centre) + f64::from(spread) * draw);
            }
            misses(mean(tracks.into_iter(), 0.05), 2.0)
        })
    };
    let missed = (0..2000).filter(|_| ever_misses()).count();
    assert!((1..=100).contains(&missed), "{missed}");
}

#[test]
fn nine_straight_wins_are_sure_and_five_are_not() {
    assert!(misses(win_rate([0, 0, 9], 0.04), 0.5));
    assert!(!misses(win_rate([0, 0, 5], 0.04), 0.5));
    assert_eq!(win_rate([1, 2, 5], 0.04).unwrap().value, 0.75);
}

#[test]
fn one_pair_bounds_nothing() {
    let mut track = Moments::default();
    track.add(3.0);
    assert_eq!(mean([track].into_iter(), 0.05), Some(Estimate { value: 3.0, interval: None }));
}
