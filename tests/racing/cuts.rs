//! How a road is cut into segments changes nothing that cars do to each other, or see.

use std::sync::Arc;

use chicane::sim::model::CAR_WIDTH;
use chicane::sim::{Controls, Settings, Simulator};
use chicane::track::{Layout, Segment, Shape, Track};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::racing::races::{built_in_tracks, track};
use crate::racing::rules::{coast, tick};

/// The same road and finish line, with one segment in equal pieces.
fn cut(track: &Track, index: usize, pieces: usize) -> Arc<Track> {
    let mut layout = track.layout().clone();
    let piece = Shape { size: layout.shapes[index].size / pieces as f64, ..layout.shapes[index] };
    layout.shapes.splice(index..=index, vec![piece; pieces]);
    if index > 0 {
        return Track::new("cut", layout).unwrap().into();
    }
    // The piece with the line on it has to come first.
    let before_line = layout.finish_fraction * pieces as f64;
    layout.shapes.rotate_left(before_line as usize);
    let start = track.segments()[0].pose_at(before_line.floor() / pieces as f64, 0.0);
    Track::new("cut", Layout { start, finish_fraction: before_line.fract(), ..layout })
        .unwrap()
        .into()
}

/// Two cars, each at (distance, feet from the right wall, speed).
fn pair(track: &Arc<Track>, places: [(f64, f64, f64); 2]) -> Simulator {
    let mut sim = Simulator::new(Arc::clone(track), Settings::race(2, 5)).unwrap();
    for (entry, (distance, to_right, speed)) in places.into_iter().enumerate() {
        sim.car_mut(entry).place(track, distance, to_right, speed);
    }
    sim
}

#[test]
fn cars_at_a_crossing_do_not_meet() {
    let eight = track("lemniscate");
    let middle = eight.width() / 2.0;
    let [first, second] = [0, 4].map(|index| &eight.segments()[index]);
    let along = |segment: &Segment, other: &Segment| {
        let [from, to] = [0.0, 1.0].map(|end| other.measure(segment.pose_at(end, middle).position));
        let fraction = (middle - from.to_right) / (to.to_right - from.to_right);
        segment.end_distance - (1.0 - fraction) * segment.length
    };
    let places = [along(first, second), along(second, first)].map(|at| (at - 27.0, middle, 50.0));
    let mut sim = pair(&eight, places);
    (0..10).for_each(|_| tick(&mut sim, coast));
    let [one, other] = sim.cars() else { unreachable!() };
    assert!(one.position.distance(other.position) < 3.0);
    assert_eq!((one.contacts, one.damage), (0, 0));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn cutting_a_segment_never_lets_cars_overlap_and_changes_nothing(
        (which, index, pieces) in (0..13_usize, 0..40_usize, 2..300_usize),
        (fraction, lead, aside) in (0.0..1.0, 21.0..30.0, -8.0..8.0),
        (speed, closing) in (25.0..60.0, 15.0..40.0),
    ) {
        let whole = built_in_tracks().swap_remove(which);
        let index = index % whole.segments().len();
        // A track that does not close cannot be started from another place.
        prop_assume!(index > 0 || whole.gap().length() < 1e-4);
        let segment = &whole.segments()[index];
        let (at, middle) = (segment.end_distance - fraction * segment.length, whole.width() / 2.0);
        let places = [(at - lead, middle + aside, speed + closing), (at, middle, speed)];
        let mut sims = [pair(&whole, places), pair(&cut(&whole, index, pieces), places)];
        for _ in 0..15 {
            let seen = sims.each_mut().map(|sim| {
                let mut seen = Vec::new();
                tick(sim, |situation| {
                    seen.push((situation.me.dead_ahead, situation.nearby.len()));
                    // A hit would leave parallel cars just 20 ft apart, where rounding decides
                    // slipstream and side vision.
                    let alpha = 0.02 * situation.me.index as f64;
                    Controls { alpha, side_vision: true, ..coast(situation) }
                });
                seen
            });
            prop_assert_eq!(&seen[0], &seen[1]);
            let [whole, cut] = sims.each_ref().map(Simulator::cars);
            prop_assert!(cut[0].position.distance(cut[1].position) > CAR_WIDTH - 1e-6);
            for (whole, cut) in whole.iter().zip(cut) {
                prop_assert!(whole.position.abs_diff_eq(cut.position, 1e-3));
                prop_assert_eq!((whole.damage, whole.contacts), (cut.damage, cut.contacts));
            }
        }
    }
}
