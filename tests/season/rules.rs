//! Points, ranks and cuts, against cases worked out from the rules of RARS.

use chicane::meeting::{CarResult, Cut, Outcome, Qualifying, QualifyingMode, RaceResult, Scoring};

fn car(entry: usize) -> CarResult {
    CarResult {
        driver: String::new(),
        entry,
        start: entry + 1,
        place: entry + 1,
        status: Outcome::Finished,
        reason: None,
        failure: None,
        laps: 0,
        lap_times_s: Vec::new(),
        best_lap_s: None,
        best_mph: None,
        damage: 0,
        damage_taken: None,
        contacts: None,
        fuel_lb: 0.0,
        pit_stops: 0,
        time_s: None,
        average_mph: None,
        laps_led: 0,
        pit_time_s: 0.0,
        last_stop_lap: None,
    }
}

/// A race that ends in entry order, whose cars led these numbers of laps.
pub fn race(laps_led: &[u32]) -> RaceResult {
    let cars =
        laps_led.iter().zip(0..).map(|(&laps_led, entry)| CarResult { laps_led, ..car(entry) });
    RaceResult { track: String::new(), length_ft: 1.0, seed: 0, ticks: 0, cars: cars.collect() }
}

#[test]
fn points_by_place() {
    let points = |scoring: Scoring, cars| scoring.points(&race(&vec![0; cars]), None);
    assert_eq!(points(Scoring::Indycar, 13), [20, 16, 14, 12, 10, 8, 6, 5, 4, 3, 2, 1, 0]);
    assert_eq!(points(Scoring::F1, 7), [10, 6, 4, 3, 2, 1, 0]);
    assert_eq!(points(Scoring::Btcc, 11), [15, 12, 10, 8, 6, 5, 4, 3, 2, 1, 0]);
    let nascar = points(Scoring::Nascar, 45);
    assert_eq!(nascar[..13], [175, 170, 165, 160, 155, 150, 146, 142, 138, 134, 130, 127, 124]);
    assert_eq!(nascar[42..], [34, 31, 0]);
}

#[test]
fn bonuses_go_to_the_pole_and_to_all_who_led_most() {
    let mut race = race(&[2, 4, 0, 4]);
    race.cars[3].status = Outcome::Retired;
    assert_eq!(Scoring::Indycar.points(&race, Some(2)), [20, 16 + 1, 14 + 1, 12 + 1]);
    assert_eq!(Scoring::F1.points(&race, Some(2)), [10, 6, 4, 3]);
    assert_eq!(Scoring::Btcc.points(&race, Some(2)), [15, 12, 10 + 1, 8]);
    assert_eq!(Scoring::Nascar.points(&race, Some(2)), [175 + 5, 170 + 10, 165, 160 + 10]);
}

/// Ranks runs of an entry, a best lap, an average speed and whether the run was full.
fn rank(mode: QualifyingMode, runs: &[(usize, f64, f64, bool)]) -> Qualifying {
    let run = |&(entry, best, average, is_full)| CarResult {
        best_mph: Some(best),
        average_mph: Some(average),
        status: if is_full { Outcome::Finished } else { Outcome::Retired },
        ..car(entry)
    };
    Qualifying::rank(
        mode,
        Cut::default(),
        &vec![String::new(); 4],
        &runs.iter().map(run).collect::<Vec<_>>(),
    )
}

#[test]
fn the_cut_falls_just_below_the_best_over_1_2() {
    let runs = [(0, 100.0, 0.0, true), (1, 99.99, 0.0, true), (2, 120.0, 0.0, true)];
    let qualifying = rank(QualifyingMode::BestLap, &runs);
    assert_eq!((qualifying.grid(), qualifying.pole()), (vec![2, 0], Some(2)));
}

#[test]
fn the_best_session_counts_and_an_average_needs_a_full_run() {
    let runs = [
        (0, 110.0, 100.0, true),
        (1, 108.0, 104.0, true),
        (2, 115.0, 112.0, false),
        (3, 108.0, 90.0, true),
        (0, 105.0, 102.0, true),
    ];
    assert_eq!(rank(QualifyingMode::BestLap, &runs).grid(), [2, 0, 1, 3]);
    assert_eq!(rank(QualifyingMode::Average, &runs).grid(), [1, 0, 3]);
}

#[test]
fn if_nobody_sets_a_speed_all_start_and_none_has_pole() {
    let qualifying = rank(QualifyingMode::BestLap, &[]);
    assert_eq!((qualifying.grid(), qualifying.pole()), (vec![0, 1, 2, 3], None));
}
