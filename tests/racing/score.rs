//! The standard suite.

use std::sync::Arc;

use chicane::driver::{Conditions, Driver, Entrant, Failure, Plan};
use chicane::entry::find;
use chicane::line::{Envelope, Margins, min_time};
use chicane::meeting::score::{SUITE_VERSION, Suite, SuiteEvent, SuiteReport, SuiteTrack};
use chicane::replay::{IncidentKind, Replay};
use chicane::sim::{self, Controls, PitOrder, Situation, Surface};
use chicane::track::{Catalogue, Report, Track};
use serde_json::json;

use crate::racing::versions::{RECORD, check};
use crate::scratch::Scratch;

/// A driver that shares no code with any other, swerves into the cars beside it, and fails after some ticks.
#[derive(Clone)]
struct Bully(u64);

impl Driver for Bully {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let (me, middle) = (situation.me, situation.track.width() / 2.0);
        if situation.tick == self.0 {
            return Err(Failure("it has had enough".into()));
        }
        let bend = |ahead| situation.segment(ahead).curvature(middle);
        let room = me.road.to_end * situation.segment(0).scale;
        let speed = (28.0 / bend(0).abs()).min(28.0 / bend(1).abs() + 40.0 * room).sqrt();
        let mut rivals = situation.cars[1..].iter();
        let beside = rivals.find(|car| car.position.distance(me.position) < 30.0);
        let lane = beside.map_or(middle, |car| car.road.to_right);
        let left = me.speed * me.speed * bend(0) + 2.0 * (lane - me.road.to_right)
            - 4.0 * me.road.cross_speed;
        let alpha = 0.15 * left.clamp(-60.0, 60.0) / me.speed.max(20.0);
        let racing = Controls::new(alpha, speed.clamp(me.speed - 6.0, me.speed + 5.0));
        let pit = (me.fuel < 4.0).then_some(PitOrder { fuel: 100.0, repair: me.damage });
        Ok(Controls { pit, ..sim::recover(me).unwrap_or(racing) })
    }
}

impl Entrant for Bully {
    fn name(&self) -> &str {
        "bully"
    }

    fn fingerprint(&self) -> String {
        format!("bully {}", self.0)
    }

    fn plan(&self, _: &Arc<Track>, _: Conditions) -> Arc<dyn Plan> {
        Arc::new(self.clone())
    }
}

fn run(suite: &Suite) -> SuiteReport {
    suite.run(&Default::default(), |_| {}).unwrap()
}

#[test]
fn scores_change_only_with_the_suites_version() {
    let report = run(&Suite::new(Arc::new(Bully(u64::MAX))));
    for event in [SuiteEvent::TimeTrial, SuiteEvent::Duels, SuiteEvent::Endurance] {
        assert!(report.events[&event] > 0.0, "{event:?} must count in {:?}", report.events);
    }
    let winners =
        || report.races.iter().filter(|one| one.place == 1 && !one.race.rivals.is_empty());
    assert!(winners().any(|one| one.damage == 0 && one.score == 100.0));
    assert!(winners().any(|one| one.damage > 0 && one.rivals_put_off == 0 && one.score < 100.0));
    assert!(report.races.iter().any(|one| one.rivals_put_off > 0 && one.score > 0.0));
    assert!(report.races.iter().all(|one| one.rivals_put_off == 0 || one.score <= 50.0));
    let [low, high] = report.interval;
    assert!(low < report.score && report.score < high);

    let races = json!([report.score, report.interval, report.races]).to_string();
    check(RECORD, &format!("suite {SUITE_VERSION}"), "score::SUITE_VERSION", &races)
        .unwrap_or_else(|problem| panic!("{problem}"));
}

#[test]
fn the_tracks_are_sound_and_new_and_have_their_minimum_time_laps() {
    let built_in = Vec::from_iter(Catalogue::built_in().map(|source| source.load().unwrap()));
    let (envelope, margins) =
        (Envelope::new(Surface::Hard, 1.0), Margins { inside: 0.0, outside: 0.0 });
    for circuit in SuiteTrack::all() {
        let track = &*circuit.track;
        assert!(Report::of(track).warnings.is_empty());
        assert!(built_in.iter().all(|known| known.layout() != track.layout()));
        let lap_s = min_time::plan(track, &envelope, margins).line.lap_time();
        assert!((lap_s / circuit.min_lap_s - 1.0).abs() < 1e-3, "{}: {lap_s}", track.name());
    }
}

#[test]
#[ignore = "records the whole suite"]
fn rivals_that_are_left_alone_stop_once_and_finish_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let mut suite = Suite::new(Arc::new(Bully(0)));
    suite.replays = Some(folder.path().into());
    let report = run(&suite);
    assert_eq!(report.score, 0.0);
    for one in report.races.iter().filter(|one| one.race.event == SuiteEvent::Endurance) {
        let replay = Replay::open(one.replay.as_ref().unwrap()).unwrap();
        let cars =
            Vec::from_iter((1..replay.cars()).map(|entry| replay.sample(replay.ticks(), entry)));
        // Neighbours on the ladder may swap places while they lap the others.
        assert!(cars.array_windows().all(|[a, _, b]| a.progress > b.progress), "{:?}", one.race);
        let count = |kind| replay.incidents().iter().filter(|it| it.kind == kind).count();
        assert_eq!([IncidentKind::Stop, IncidentKind::Retirement].map(count), [cars.len(), 1]);
        let damage: u32 = replay
            .incidents()
            .iter()
            .filter(|it| !it.entries.contains(&0))
            .flat_map(|it| &it.damage)
            .sum();
        // A car that is being lapped keeps its line, and so sometimes touches the one beside it.
        assert!(damage < 1000 * cars.len() as u32, "{damage} in {:?}", one.race);
    }
}

#[test]
#[ignore = "runs the suite four times"]
fn the_built_in_drivers_rank_as_they_should_with_room_above() {
    let intervals = ["novice", "td", "k1999", "champion"]
        .map(|name| run(&Suite::new(find(name).unwrap())).interval);
    assert!(intervals.is_sorted_by(|lower, higher| lower[1] < higher[0]), "{intervals:?}");
    assert!(intervals[3][1] < 97.0);
}

#[test]
#[ignore = "runs the suite twice"]
fn the_command_gives_the_same_bytes_on_any_number_of_threads() {
    let scratch = Scratch::empty();
    let [one, three] =
        [1, 3].map(|threads| scratch.run(&format!("score novice --json --threads {threads}")));
    assert_eq!(one, three);
}

#[cfg(unix)]
#[test]
#[ignore = "starts a program for each race"]
fn a_driver_that_crashes_scores_nothing_and_the_suite_goes_on() {
    let text = Scratch::empty().run("score exec:false");
    crate::scratch::assert_has(&text, &["Retired from 144 races", "scores 0.0 of 100"]);
}

#[test]
fn the_command_refuses_before_it_races() {
    let scratch = Scratch::empty();
    scratch.write("kept/001-timetrial-delta.replay", "mine");
    scratch.refuses("score novice --replays kept", 1, &["exists and is not a replay"]);
    scratch.refuses("score novice --driver-data data", 2, &["--driver-data"]);
    scratch.refuses("score champoin", 1, &["did you mean 'champion'"]);
}

#[test]
fn a_bench_says_how_to_repeat_it() {
    let bench = Scratch::new().json("bench oval.trk -d novice --laps 1 --noise --seed 5");
    assert_eq!([&bench["seed"], &bench["regulations"]["length"]["laps"]], [5, 1]);
    assert_eq!(bench["drivers"][0]["fingerprint"], find("novice").unwrap().fingerprint());
    assert_eq!(bench["tracks"][0]["name"], "oval.trk");
    assert_eq!(bench["rules_version"], sim::RULES_VERSION);
}
