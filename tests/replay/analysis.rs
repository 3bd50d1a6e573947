//! Incidents, telemetry, pages and laps from replays, and the races that `compare` points to.

use chicane::replay::{self, IncidentKind, LapAnalysis, LapChoice, LiveRecorder, Replay};
use chicane::report::page::{self, PageError};
use chicane::sim::{Controls, Settings, Simulator};
use chicane::track::Catalogue;
use chicane::view::race::{Player, ViewOptions};
use chicane::view::{Input, Scene, sheet};
use serde_json::Value;

use crate::replay::commands::with_replay;
use crate::replay::races::{GARBLED, QUITTER, eventful, novices, record};
use crate::scratch::{Scratch, assert_has, in_repository};

/// The damage and the contacts in an entry's incidents.
fn totals(replay: &Replay, entry: usize) -> [u32; 2] {
    replay.incidents().iter().fold([0, 0], |[damage, contacts], incident| {
        match incident.entries.iter().position(|&other| other == entry) {
            Some(at) => [
                damage + incident.damage[at],
                contacts + u32::from(incident.kind == IncidentKind::Contact),
            ],
            None => [damage, contacts],
        }
    })
}

fn assert_adds_up(replay: &Replay, sim: &Simulator) {
    assert!(replay.incidents().is_sorted_by(|a, b| a.time_s <= b.time_s));
    for car in sim.cars() {
        assert_eq!(
            totals(replay, car.index),
            [car.damage_taken(), car.contacts],
            "car {}",
            car.index
        );
    }
}

#[test]
fn damage_and_contacts_add_up_in_a_wild_race_and_in_released_replays() {
    let track = Catalogue::default().load("kidney").unwrap();
    let mut sim = Simulator::new(track.into(), Settings::race(8, 1)).unwrap();
    let (mut live, mut replay) = LiveRecorder::start(&sim, &["wild"; 8], 0);
    for tick in 0..900 {
        sim.observe();
        for entry in 0..8 {
            let swerve = (f64::from(tick) / 20.0 + entry as f64).sin();
            sim.control(entry, Controls::new(0.1 * swerve, 30.0 + 12.0 * entry as f64));
        }
        sim.advance();
        live.record(&sim, &mut replay);
    }
    assert_adds_up(&replay, &sim);
    for kind in [IncidentKind::Contact, IncidentKind::Off] {
        assert!(
            replay
                .incidents()
                .iter()
                .any(|incident| incident.kind == kind && incident.damage[0] > 0)
        );
    }

    for name in ["race", "cut-road", "open-road"] {
        let path = in_repository(&format!("tests/released/654e5be/{name}.replay"));
        let (_, replay::Verification::Genuine(sim) | replay::Verification::RuleChanged(sim, _)) =
            replay::verify(&path).unwrap()
        else {
            panic!("{name} does not verify");
        };
        assert_adds_up(&Replay::open(&path).unwrap(), &sim);
    }
}

#[test]
fn damage_adds_up_where_the_controls_do_not_give_the_race() {
    let race = record("kidney", Settings::race(2, 1), novices(2), |sim| {
        if sim.tick() == 100 {
            let (track, road) = (sim.track().clone(), sim.cars()[0].road);
            sim.car_mut(0).place(&track, road.distance, -20.0, 60.0);
        }
    });
    let car = race.result.cars.iter().find(|car| car.entry == 0).unwrap();
    assert!(car.damage > 0);
    assert_eq!(Some(totals(&race.replay(), 0)[0]), car.damage_taken);
    let here = Scratch::empty();
    here.write("race.replay", race.bytes);
    here.refuses("replay race.replay --telemetry out.csv", 1, &["tick 99"]);
    assert!(!here.path("out.csv").exists());
}

#[test]
fn stops_retirements_and_passes_are_listed_and_jumped_to() {
    let here = with_replay();
    let listed = here.json("replay race.replay --incidents");
    let of_kind = |kind: &str| {
        let all = listed["incidents"].as_array().unwrap().iter();
        Vec::from_iter(
            all.filter(|incident| incident["kind"] == kind)
                .map(|incident| incident["entries"][0].clone()),
        )
    };
    assert_eq!(of_kind("retirement")[..2], [GARBLED, QUITTER]);
    let stops: u32 = eventful().result.cars.iter().map(|car| car.pit_stops).sum();
    assert!(stops > 0 && of_kind("stop").len() == stops as usize);
    assert_has(&here.run("replay race.replay --incidents"), &["car 4 retires: the driver failed"]);

    let mut player = Player::new(eventful().replay(), 0.0);
    player.chosen = QUITTER;
    player.playback.time = 14.0;
    player.handle(Input::Character('k'));
    assert!((player.playback.time - (301.0 * 0.0549 - 2.0)).abs() < 1e-9);

    here.run("race kidney -d novice -d k1999 --grid entry --laps 2 --seed 1 --record pass.replay");
    assert_has(&here.run("replay pass.replay --incidents"), &["k1999 passes novice for P1"]);
}

#[test]
fn a_replay_gives_the_telemetry_of_its_race() {
    let here = Scratch::new();
    here.run("race oval -d novice -d k1999 --laps 2 --record race.replay --telemetry live.csv");
    here.run("replay race.replay --telemetry again.csv");
    assert!(here.read("live.csv") == here.read("again.csv"));
}

#[test]
fn a_race_that_is_too_long_is_refused_with_a_span_that_fits() {
    let replay = eventful().replay();
    let render = |from, to, max_bytes| {
        let view = ViewOptions { from, to, ..ViewOptions::default() };
        page::race(&replay, &view, max_bytes, &Default::default(), |_| {})
    };
    let refusal = render(Some(5.0), None, 10_000);
    let Err(PageError::TooLong { from, to, .. }) = refusal else { panic!("it fits") };
    assert!(from == 5.0 && to > 30.0 && render(Some(from), Some(to), 10_000).is_ok());

    let whole = render(None, None, page::MAX_BYTES).unwrap();
    assert!(whole.len() as u64 <= 4 * 5 * replay.ticks() + 150_000);
}

#[test]
fn the_corners_of_two_replays_add_up_to_their_laps() {
    let here = Scratch::new();
    here.run("bench kidney oval -d novice -d k1999 --laps 2 --replays kept");
    let both = "replay kept/kidney-novice.replay --against kept/kidney-k1999.replay";
    let analysis = here.json(&format!("{both} --lap novice:1 --against-lap 0:2 --corners"));
    let corners = analysis["corners"].as_array().unwrap();
    let lost: f64 = corners.iter().map(|corner| corner["lost_s"][1].as_f64().unwrap()).sum();
    let [old, new] = [0, 1].map(|lap| analysis["laps"][lap]["time_s"].as_f64().unwrap());
    assert!(corners.len() > 2 && new < old && (lost - (new - old)).abs() < 1e-9);
    assert_eq!([&analysis["laps"][0]["lap"], &analysis["laps"][1]["lap"]], [1, 2]);

    assert_has(&here.run(&format!("{both} --corners --incidents")), &["Corner", "no incidents"]);
    here.refuses(&format!("{both} --corners --incidents --json"), 2, &["one document"]);
    here.refuses(&format!("{both} --lap novice:3 --corners"), 1, &["no lap 3", "2 laps"]);
    let line = "replay kept/kidney-novice.replay --against kept/oval-novice.replay --corners";
    here.refuses(line, 1, &["different tracks"]);
    assert_has(&here.run("replay kept/oval-k1999.replay --verify"), &["genuine"]);
}

#[test]
fn a_pit_stop_is_a_speed_of_zero_in_its_corner_and_on_the_chart() {
    let replay = eventful().replay();
    let stop = replay.incidents().iter().find(|it| it.kind == IncidentKind::Stop).unwrap();
    let lap = replay.laps(stop.entries[0]).find(|lap| lap.end > stop.time_s).unwrap();
    let choice = LapChoice { car: lap.entry.to_string(), number: Some(lap.number) };
    let analysis = LapAnalysis::of(&[("race".into(), &replay, &[choice])]).unwrap();

    let corners = analysis.corners();
    let stopped = Vec::from_iter(corners.iter().filter(|corner| corner.slowest_mph[0] == 0.0));
    assert!(stopped.len() == 1 && stopped[0].times_s[0] > stop.duration_s);
    let total: f64 = corners.iter().map(|corner| corner.times_s[0]).sum();
    assert!((total - lap.seconds()).abs() < 1e-9);
    let speeds = &sheet::lap_charts(&analysis)[0].series[0].points;
    assert_eq!(speeds.iter().filter(|point| point.y == 0.0).count(), 1);
}

#[test]
fn the_commands_of_a_comparison_run_its_races_again() {
    let here = Scratch::new();
    here.write("my tracks/it's.trk", here.read("oval.trk"));
    for (number, company) in
        ["--solo", "--fuel 20 --surface 2", "-d novice --no-noise"].iter().enumerate()
    {
        let line =
            format!("compare novice k1999 'my tracks' --laps 1 --pairs 4 --seed 1 {company}");
        let summary = here.json(&format!("{line} --replays kept{number}"));
        let races = summary["races"].as_array().unwrap();
        assert!(
            races.len() == 3
                && summary["a_contacts"].is_u64()
                && summary["b_damage_taken"].is_u64()
        );
        assert_eq!(here.files(&format!("kept{number}")).len(), 3);
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        for race in races {
            let command = text(&race["command"]).replacen("chicane ", "", 1);
            here.run(&format!("{command} --record again.replay"));
            assert!(here.bytes("again.replay") == here.bytes(&text(&race["replay"])), "{command}");
        }
    }
    let printed =
        here.run("compare novice k1999 kidney --solo --pairs 1 --fuel 1 --laps 9 --seed 1");
    assert_has(&printed, &["Damage", "Contacts", "chicane race kidney -d novice --laps 9"]);
}
