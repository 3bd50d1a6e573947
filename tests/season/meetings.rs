//! Seasons run through the library.

use std::sync::atomic::Ordering;

use chicane::meeting::season::{ScoredRace, Season, SeasonResults};
use chicane::meeting::series::{FinishedRace, RunOptions, SeriesError, SeriesEvent, Spool, Store};
use chicane::meeting::{Grid, Length, Programme, QualifyingRules, Regulations, Scoring};
use chicane::sim::Stage;
use chicane::stop::StopToken;

use crate::season::drivers::{Cruiser, oval};
use crate::season::rules;

pub fn season(drivers: &[Cruiser], races: usize) -> Season {
    Season {
        title: None,
        programme: Programme { races, ..Programme::new(Regulations::new(Length::Laps(1))) },
        tracks: vec![oval("oval.trk")],
        entrants: drivers.iter().map(Cruiser::enter).collect(),
        seed: 3,
    }
}

fn qualify(season: &mut Season) {
    season.programme.qualifying = Some(QualifyingRules { laps: 1, ..QualifyingRules::default() });
}

fn finish(season: &Season, store: &Spool) -> Vec<ScoredRace> {
    season.run(store, RunOptions::default()).unwrap();
    SeasonResults { season, store, records: None }.races().map(Result::unwrap).collect()
}

fn run(season: &Season) -> Vec<ScoredRace> {
    finish(season, &Spool::new().unwrap())
}

fn grid(race: &ScoredRace) -> Vec<usize> {
    let mut cars = race.result.cars.clone();
    cars.sort_by_key(|car| car.start);
    cars.iter().map(|car| car.entry).collect()
}

#[test]
fn every_second_random_grid_is_the_last_one_reversed() {
    let mut season = season(&vec![Cruiser::at(40.0); 6], 4);
    let grids: Vec<_> = run(&season).iter().map(grid).collect();
    for pair in grids.chunks(2) {
        assert!(pair[0].iter().eq(pair[1].iter().rev()));
    }
    assert_ne!(grids[0], grids[2]);

    season.programme.regulations.grid = Grid::Entry;
    assert!(run(&season).iter().all(|race| grid(race) == [0, 1, 2, 3, 4, 5]));
}

#[test]
fn qualifying_sets_every_grid_and_cuts_the_slow_and_the_broken() {
    let broken = Cruiser { fails_at_tick: Some(5), ..Cruiser::at(45.0) };
    let drivers = [Cruiser::at(30.0), Cruiser::at(37.0), broken, Cruiser::at(40.0)];
    let mut season = season(&drivers, 2);
    qualify(&mut season);
    let store = Spool::new().unwrap();
    for race in finish(&season, &store) {
        assert_eq!((grid(&race), race.points), (vec![3, 1], vec![20 + 1 + 1, 16]));
    }
    let standings =
        SeasonResults { season: &season, store: &store, records: None }.totals().unwrap().standings;
    let table: Vec<_> =
        standings.iter().map(|row| (row.entry, row.points, row.mean_place)).collect();
    assert_eq!(table, [(3, 44, Some(1.0)), (1, 32, Some(2.0)), (0, 0, None), (2, 0, None)]);
    assert_eq!(standings[3].first_retirement.as_deref(), Some("cruiser gave up"));
}

#[test]
fn equal_points_are_ranked_by_the_better_places() {
    let mut season = season(&vec![Cruiser::at(40.0); 4], 2);
    season.programme.scoring = Scoring::Btcc;
    let store = Spool::new().unwrap();
    for (number, order) in [[3, 2, 0, 1], [3, 2, 1, 0]].into_iter().enumerate() {
        let mut result = rules::race(&[0; 4]);
        result.cars.iter_mut().zip(order).for_each(|(car, entry)| car.entry = entry);
        store.put(number, FinishedRace { result, qualifying: None, revision: None }).unwrap();
    }
    let ranking = |season: &Season| {
        let totals = SeasonResults { season, store: &store, records: None }.totals().unwrap();
        totals.standings.iter().map(|row| (row.entry, row.points)).collect::<Vec<_>>()
    };
    assert_eq!(ranking(&season), [(3, 30), (2, 24), (0, 18), (1, 18)]);

    // A second and a fourth place (12 + 8) beat two thirds (10 + 10).
    let mut result = rules::race(&[0; 4]);
    result.cars.iter_mut().zip([3, 1, 0, 2]).for_each(|(car, entry)| car.entry = entry);
    store.put(1, FinishedRace { result, qualifying: None, revision: None }).unwrap();
    assert_eq!(ranking(&season), [(3, 30), (1, 20), (2, 20), (0, 20)]);
}

#[test]
fn every_meeting_has_its_practice_then_each_car_alone_then_the_races() {
    let mut season = season(&[Cruiser::at(40.0), Cruiser::at(41.0)], 2);
    season.tracks.push(oval("other.trk"));
    season.programme.practice_laps = Some(2);
    qualify(&mut season);
    let mut sessions = Vec::new();
    let attend = |session: &mut chicane::meeting::Session, _| {
        let settings = session.sim().settings();
        sessions.push((settings.stage, settings.laps, settings.grid.len()));
        session.run();
        Ok::<_, SeriesError>(())
    };
    season.run_in_order(&Spool::new().unwrap(), RunOptions::default(), attend).unwrap();
    let (alone, race) = ((Stage::Qualifying, 1, 1), (Stage::Race, 1, 2));
    assert_eq!(sessions, [(Stage::Practice, 2, 2), alone, alone, race, race].repeat(2));
}

#[test]
fn a_driver_plans_each_track_once() {
    let driver = Cruiser::at(40.0);
    let mut season = season(std::slice::from_ref(&driver), 5);
    season.tracks = vec![oval("a.trk"), oval("b.trk"), oval("a.trk")];
    qualify(&mut season);
    assert_eq!(run(&season).len(), 15);
    assert_eq!(driver.plans.load(Ordering::Relaxed), 2);
}

#[test]
fn a_driver_keeps_what_it_learnt_even_across_a_break() {
    let mut season = season(&[Cruiser { learning: 0.05, ..Cruiser::at(30.0) }], 3);
    qualify(&mut season);
    let unbroken = run(&season);
    assert!(unbroken.is_sorted_by(|a, b| a.result.cars[0].best_mph < b.result.cars[0].best_mph));

    let store = Spool::new().unwrap();
    let stop = StopToken::default();
    let on_event = &|_: SeriesEvent| store.get(0).unwrap().into_iter().for_each(|_| stop.stop());
    let stopped = season.run(&store, RunOptions { shard: None, stop: stop.clone(), on_event });
    assert!(matches!(stopped, Err(SeriesError::Stopped)) && store.get(2).unwrap().is_none());
    assert_eq!(finish(&season, &store), unbroken);
}

#[test]
fn finished_races_are_not_run_again() {
    let driver = Cruiser::at(40.0);
    let mut season = season(std::slice::from_ref(&driver), 6);
    qualify(&mut season);
    let store = Spool::new().unwrap();
    season.run(&store, RunOptions { shard: "1/2".parse().ok(), ..RunOptions::default() }).unwrap();
    driver.drivers.store(0, Ordering::Relaxed);
    let on_event = |event: SeriesEvent| {
        assert!(matches!(
            event,
            SeriesEvent::Started { to_do: 3, done: 3 } | SeriesEvent::Finished(_)
        ));
    };
    season.run(&store, RunOptions { on_event: &on_event, ..RunOptions::default() }).unwrap();
    assert_eq!(driver.drivers.load(Ordering::Relaxed), 3);
    assert_eq!(finish(&season, &store), run(&season));
}
