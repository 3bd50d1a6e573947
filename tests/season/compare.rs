//! Whether `compare` can be trusted.

use chicane::meeting::compare::{
    Basis, Cause, Company, Comparison, Count, Event, Summary, Verdict,
};
use chicane::meeting::{Length, Regulations};
use chicane::stop::StopToken;

use crate::scratch::Scratch;
use crate::season::drivers::{Cruiser, oval};

fn head_to_head(a: &Cruiser, b: &Cruiser) -> Comparison {
    let regulations = Regulations::new(Length::Laps(1));
    Comparison::new([a.enter(), b.enter()], vec![oval("oval.trk")], regulations, 1)
}

fn solo(a: &Cruiser, b: &Cruiser) -> Comparison {
    Comparison { company: Company::Solo, ..head_to_head(a, b) }
}

/// On one thread, so that whims are drawn in the same order every time.
fn run(comparison: Comparison) -> Summary {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| comparison.run(&StopToken::default(), |_| {}).unwrap())
}

#[test]
fn an_erratic_driver_is_seldom_found_better_than_itself() {
    let driver = Cruiser { whim: 0.02, ..Cruiser::at(45.0) };
    let verdict = |seed| Comparison { seed, count: Count::UntilSure(24), ..solo(&driver, &driver) };
    let verdicts = (0..200).map(verdict).map(|comparison| run(comparison).verdict);
    assert!(verdicts.filter(|verdict| matches!(verdict, Verdict::A | Verdict::B)).count() <= 10);
}

#[test]
fn a_fifth_of_a_per_cent_is_found_among_larger_whims() {
    let slower = Cruiser { whim: 0.005, ..Cruiser::at(40.0) };
    let faster = Cruiser { speed: 40.08, ..slower.clone() };
    let summary = run(solo(&slower, &faster));
    assert_eq!((summary.verdict, summary.basis), (Verdict::B, Some(Basis::WinRate)));
    let [low, high] = summary.overall.lap_time_diff_pct.unwrap().interval.unwrap();
    assert!(low < 0.2 && 0.2 < high && high - low < 0.8, "{low} {high}");
}

#[test]
fn where_the_pole_always_wins_the_lap_time_decides() {
    let summary = run(head_to_head(&Cruiser::at(40.08), &Cruiser::at(40.0)));
    assert_eq!(summary.overall.split, summary.overall.pairs);
    assert_eq!((summary.verdict, summary.basis), (Verdict::A, Some(Basis::LapTime)));
}

#[test]
fn swapping_the_cars_cancels_grid_and_entry_order() {
    let driver = Cruiser::at(40.0);
    let rivals = Company::Rivals(vec![Cruiser::at(42.0).enter()]);
    let summary = run(Comparison { company: rivals, ..head_to_head(&driver, &driver) });
    assert_eq!(
        (summary.verdict, summary.overall.won, summary.overall.lost),
        (Verdict::Equal, 0, 0)
    );
    assert_eq!(summary.overall.lap_time_diff_s.unwrap().value, 0.0);
}

#[test]
fn a_retirement_loses_and_has_no_lap_time() {
    let fragile = Cruiser { fails_at_tick: Some(700), ..Cruiser::at(45.0) };
    let regulations = Regulations::new(Length::Laps(2));
    let summary = run(Comparison { regulations, ..solo(&fragile, &Cruiser::at(35.0)) });
    assert_eq!((summary.verdict, summary.overall.lap_time_diff_pct), (Verdict::B, None));
    assert_eq!(summary.overall.a_retirements, summary.overall.pairs);
    assert_eq!(summary.a_first_retirement.as_deref(), Some("cruiser gave up"));
}

#[test]
fn two_drivers_that_never_move_are_not_told_apart() {
    let broken = Cruiser { fails_at_tick: Some(0), ..Cruiser::at(45.0) };
    for summary in [solo(&broken, &broken), head_to_head(&broken, &broken)].map(run) {
        assert_eq!(
            (summary.verdict, summary.cause),
            (Verdict::Undecided, Some(Cause::NoTimedPair))
        );
        assert!(summary.overall.pairs < 100);
    }
}

#[test]
fn lap_times_decide_nothing_while_a_track_has_none() {
    // It gets round the oval, and gives up on the longer track.
    let driver = Cruiser { fails_at_tick: Some(700), ..Cruiser::at(45.0) };
    let long = chicane::track::Catalogue::default().load("kidney").unwrap().into();
    let summary = run(Comparison { tracks: vec![oval("a.trk"), long], ..solo(&driver, &driver) });
    assert_eq!((summary.verdict, summary.cause), (Verdict::Undecided, Some(Cause::UntimedTrack)));
}

#[test]
fn a_verdict_rests_on_whole_rounds() {
    let after = |pairs| Comparison {
        tracks: vec![oval("oval.trk"); 13],
        count: Count::Fixed(pairs),
        ..solo(&Cruiser::at(45.0), &Cruiser::at(40.0))
    };
    let short = run(after(10));
    assert_eq!((short.verdict, short.cause), (Verdict::Undecided, Some(Cause::NoWholeRound)));
    assert_eq!((short.overall.won, short.overall.win_rate), (10, None));
    let (whole, longer) = (run(after(13)), run(after(20)));
    assert_eq!((longer.verdict, longer.judged_pairs, longer.overall.pairs), (Verdict::A, 13, 20));
    assert_eq!(longer.overall.win_rate, whole.overall.win_rate);

    let stop = StopToken::default();
    let on_event = |event: Event| {
        if let Event::Round(_) = event {
            stop.stop();
        }
    };
    let stopped = after(1000).run(&stop, on_event).unwrap();
    assert!(stopped.overall.pairs < 1000 && stopped.judged_pairs.is_multiple_of(13));
}

#[test]
fn runs_that_only_repeat_are_exact_and_not_piled_up() {
    let steady = |a: &Cruiser, b: &Cruiser| {
        let regulations = Regulations { noise: false, ..Regulations::new(Length::Laps(1)) };
        let summary = run(Comparison { regulations, ..solo(a, b) });
        (summary.verdict, summary.exact, summary.overall.pairs)
    };
    assert_eq!(steady(&Cruiser::at(40.1), &Cruiser::at(40.0)), (Verdict::A, true, 2));
    assert_eq!(steady(&Cruiser::at(40.0), &Cruiser::at(40.0)), (Verdict::Equal, true, 2));
    let erratic = Cruiser { whim: 0.01, ..Cruiser::at(45.0) };
    assert!(matches!(steady(&erratic, &Cruiser::at(40.0)), (Verdict::A, false, 5..)));
}

#[test]
fn the_command_fixes_the_count_and_ignores_threads() {
    let scratch = Scratch::new();
    let command = "compare k1999 novice oval bullring -d novice --laps 1 --seed 5";
    let summary = scratch.json(&format!("{command} --pairs 5"));
    let counts = [&summary, &summary["tracks"][0], &summary["tracks"][1]].map(|of| &of["pairs"]);
    assert_eq!(
        (counts.map(|count| count.as_u64().unwrap()), &summary["seed"]),
        ([5, 3, 2], &5.into())
    );
    let [one, three] =
        [1, 3].map(|n| scratch.run(&format!("{command} --max-pairs 20 --threads {n}")));
    assert!(one == three && one.contains("Verdict after"), "{one}");

    scratch.refuses("compare k1999 novice --solo -d novice", 2, &["--solo"]);
    scratch.refuses("compare k1999 novice nowhere kidny", 1, &["nowhere", "kidney"]);
}
