//! Tracks that cannot be driven, tracks with lesser defects, and laps that were not driven.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use chicane::sim::{Controls, Settings, SetupError, Simulator};
use chicane::track::{Track, trk};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::racing::races::custom;
use crate::racing::rules::{steady, tick};
use crate::scratch::Scratch;

const KIDNEY: &str = include_str!("../../tracks/kidney.trk");

#[test]
fn every_command_that_drives_refuses_an_open_track_and_check_measures_it() {
    let scratch = Scratch::new();
    scratch.write("short.trk", KIDNEY.replacen('7', "6", 1));
    scratch.write("a.season", "short END");
    for command in [
        "race short.trk",
        "bench short.trk",
        "line short.trk",
        "season short.trk",
        "season a.season",
        "compare novice k1999 short.trk",
        "classic 2 1 short -nd",
        "driver check novice --track short.trk",
        "train racer --track short.trk -o a.policy",
    ] {
        scratch.refuses(command, 1, &["does not close", "line 1 is 6, but 7 rows of segments"]);
    }
    assert!(scratch.run("track check short.trk").contains("it cannot be driven"));
}

#[test]
fn the_simulator_refuses_an_open_track_with_the_likely_cause() {
    let cause = |track: Arc<Track>| match Simulator::new(track, Settings::race(1, 1)) {
        Err(SetupError::OpenTrack(open)) => open.cause,
        _ => "accepted".into(),
    };
    let oval = |back, arc| custom(80.0, &[(0.0, 900.0), (300.0, PI), (0.0, back), (300.0, arc)]);
    assert_eq!(cause(oval(821.0, PI)), "accepted");
    assert!(cause(oval(819.0, PI)).contains("a length or a radius is wrong"));
    assert!(cause(oval(900.0, PI / 2.0)).starts_with("its arcs add up to 270.0°"));
    assert_ne!(cause(custom(300.0, &[(0.0, 100.0), (0.0, 100.0)])), "accepted");

    let circle = trk::write(custom(80.0, &[(4000.0, 4.5), (4000.0, TAU - 4.5)]).layout());
    let radians = circle.replace("4.5\n", "5.5\n").replace(" 1.78", " 0.78");
    let misread = Track::parse("a.trk", radians.as_bytes()).unwrap();
    assert!(cause(misread.into()).contains("makes the file's angles degrees"));
}

#[test]
fn a_lesser_defect_gets_one_line_and_a_sound_track_none() {
    let scratch = Scratch::new();
    scratch.write("gap.trk", KIDNEY.replace("562.718391", "540").replace("2000 2500", "9000 0"));
    let race = |track| scratch.notes(&format!("race {track} -d novice --laps 1 --seed 1"));
    let warning = race("gap.trk");
    assert!(warning.starts_with("warning: gap.trk: does not close"), "{warning}");
    assert_eq!((warning.lines().count(), &*race("lemniscate")), (1, ""));
}

#[test]
fn a_placeholder_in_a_folder_is_skipped_but_a_broken_track_is_not() {
    let scratch = Scratch::new();
    scratch.write("all/kidney.trk", KIDNEY);
    scratch.write("all/random.trk", "# Dummy file");
    scratch.write("only/random.trk", "# Dummy file");
    for command in [
        "bench all -d novice",
        "season all -d novice --laps 1",
        "compare novice novice all --laps 1 --pairs 2",
    ] {
        assert!(scratch.notes(command).contains("skipping random.trk"), "{command}");
    }
    scratch.refuses("bench only -d novice", 1, &["there is no track in this file"]);
    scratch.write("all/lost.trk", "");
    scratch.refuses("bench all -d novice", 1, &["lost.trk"]);
}

#[test]
fn circling_the_middle_of_a_ring_completes_no_lap() {
    let ring = custom(300.0, &[(550.0, PI), (550.0, PI)]);
    let mut sim = Simulator::new(Arc::clone(&ring), Settings::race(1, 3)).unwrap();
    for step in 0..400 {
        let spoke = glam::DVec2::from_angle(f64::from(step) * 0.1);
        let car = sim.car_mut(0);
        car.position = ring.segments()[0].centre + 10.0 * spoke;
        car.velocity = 18.0 * spoke.perp();
        tick(&mut sim, |_| Controls::new(0.0, 18.0));
    }
    assert_eq!(sim.cars()[0].timing.laps_done, 0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Ovals of any proportions, pinched or not, with a stray segment that may leave them open.
    #[test]
    fn no_accepted_track_gives_a_lap_shorter_than_its_length_allows(
        width in prop_oneof![20.0..150.0, 150.0..2000.0],
        straight in prop_oneof![0.0..30.0, 30.0..600.0],
        inner in prop_oneof![-10.0..5.0, 40.0..300.0],
        stray in prop_oneof![(Just(0.0), 0.0..200.0), (-200.0..200.0, 0.0..6.0)],
        steering in prop::option::of(-0.3..1.0),
    ) {
        let half = [(0.0, straight), (width + inner, PI)];
        let shapes = [&half[..], &half, &[stray]].concat();
        prop_assume!(2.0 * straight + TAU * (inner + width / 2.0) > 101.0);
        let track = custom(width, &shapes);
        let Ok(mut sim) = Simulator::new(Arc::clone(&track), Settings::race(1, 3)) else {
            return Ok(());
        };
        while !sim.is_over() {
            tick(&mut sim, |now| steering.map_or(steady(now), |alpha| Controls::new(alpha, 25.0)));
            let timing = &sim.cars()[0].timing;
            prop_assert!(timing.laps_done < 1 || timing.best_lap >= track.length() / 400.0);
            prop_assert!(sim.time() < 3600.0, "the race does not end");
        }
    }
}
