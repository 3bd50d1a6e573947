//! The fit and the draw.

use chicane::meeting::league::{Draw, Ratings};

use super::simulated::{Simulation, mean_score};

#[test]
fn the_order_of_the_races_changes_no_bit() {
    let mut league = Simulation::new(12, 1.5, 1).at_random(10);
    let before = league.fit();
    league.orders.reverse();
    assert_eq!(league.fit(), before);
}

#[test]
fn odds_of_ten_to_one_are_400_points_and_a_certain_winner_is_finite() {
    let (win, loss) = (&[0, 1][..], &[1, 0][..]);
    let ratings = Ratings::fit(2, [vec![win; 1000], vec![loss; 100]].concat());
    assert!((ratings.rating(0) - 1700.0).abs() < 2.0 && (ratings.rating(1) - 1300.0).abs() < 2.0);
    let ratings = Ratings::fit(3, vec![&[0, 1, 2][..]; 500]);
    assert!(ratings.interval(0)[1] < 5000.0 && ratings.interval(0)[0] > ratings.interval(1)[1]);
}

#[test]
#[ignore = "slow"]
fn intervals_cover_the_truth_and_chosen_heats_beat_more_random_ones() {
    let league = |seed| Simulation::new(24, 2.0, seed);
    let (coverage, chosen) = mean_score(100, |seed| league(seed).by_choice(20));
    let (_, random) = mean_score(100, |seed| league(seed).at_random(21));
    assert!((0.93..=0.97).contains(&coverage), "{coverage}");
    assert!(chosen < random, "{chosen} {random}");
}

#[test]
fn tracks_and_grid_slots_are_shared_out_evenly() {
    let (entries, tracks, field, races) = (19, 3, 6, 12);
    let (mut draw, ratings) = (Draw::new(entries, tracks, field, races), Ratings::fit(entries, []));
    let mut starts = vec![Vec::new(); entries];
    while draw.heats_to_go() > 0 {
        for heat in draw.clone().round(&ratings, starts[0].len() as u64) {
            for (slot, &entry) in heat.grid.iter().enumerate() {
                draw.note(entry, Some(heat.track), slot);
                starts[entry].push((heat.track, slot));
            }
        }
    }
    assert!(starts.iter().map(Vec::len).sum::<usize>() <= entries * races + tracks * field);
    for own in starts {
        let on = |track| own.iter().filter(|start| start.0 == track).count();
        let mean_slot = own.iter().map(|start| start.1 as f64).sum::<f64>() / own.len() as f64;
        assert!((0..tracks).all(|track| (4..=5).contains(&on(track))), "{own:?}");
        assert!((mean_slot - 2.5).abs() < 0.35, "{own:?}");
    }
}

#[test]
fn a_large_field_gains_from_heats_that_are_drawn_by_single_steps_of_the_fit() {
    let league = |seed| Simulation::new(222, 2.0, seed);
    let (coverage, chosen) = mean_score(4, |seed| league(seed).by_choice(20));
    let (_, random) = mean_score(4, |seed| league(seed).at_random(20));
    assert!((0.92..0.98).contains(&coverage) && chosen < random, "{coverage} {chosen} {random}");
}
