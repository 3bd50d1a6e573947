//! Finding incidents in the player: captions, jumps and places.

use chicane::replay::{LapAnalysis, Replay};
use chicane::view::race::{Player, standings};
use chicane::view::{Input, Key, Scene};

use crate::replay::races::eventful;
use crate::scratch::{Scratch, assert_has};

/// Twelve cars that get in each other's way.
fn scramble(here: &Scratch, seed: u64) -> Replay {
    let drivers = "-d k1999 -d novice ".repeat(6);
    here.run(&format!("race kidney {drivers} --laps 2 --seed {seed} --record race.replay"));
    Replay::open(&here.path("race.replay")).unwrap()
}

fn captions(player: &Player) -> Vec<String> {
    player.captions().into_iter().map(|(text, _)| text).collect()
}

#[test]
fn the_caption_names_each_incident_at_its_moment_and_stepping_visits_every_one() {
    let (here, mut shared_ticks) = (Scratch::empty(), 0);
    for replay in (1..=4).map(|seed| scramble(&here, seed)).chain([eventful().replay()]) {
        let (incidents, labels) = (replay.incidents().to_vec(), replay.header().labels());
        shared_ticks +=
            incidents.windows(2).filter(|pair| pair[0].time_s == pair[1].time_s).count();
        let mut player = Player::new(replay, 0.0);

        for (incident, &entry) in
            incidents.iter().flat_map(|it| it.entries.iter().map(move |entry| (it, entry)))
        {
            (player.chosen, player.playback.time) = (entry, incident.time_s);
            let happening = incidents.iter().rev().filter(|other| {
                let since = incident.time_s - other.time_s;
                other.entries.contains(&entry)
                    && (since == 0.0 || (0.0..other.duration_s - 1e-6).contains(&since))
            });
            let happening = Vec::from_iter(happening.map(|other| other.describe(&labels)));
            player.playback.time += 1e-6;
            assert_eq!(captions(&player), happening);
            player.playback.time = (10.0 * incident.time_s).round() / 10.0;
            assert!(captions(&player).contains(&incident.describe(&labels)), "at a listed time");
        }

        player.handle(Input::Key(Key::Home));
        let backwards = (0..incidents.len() - 1).rev().map(|index| ('u', index));
        for (key, index) in (0..incidents.len()).map(|index| ('i', index)).chain(backwards) {
            player.handle(Input::Character(key));
            assert_eq!(player.visiting(), Some(index));
            assert_has(&captions(&player).concat(), &[&incidents[index].describe(&labels)]);
            // Watching the incident does not change which comes next.
            player.advance(if index % 2 == 0 { 2.5 } else { 0.0 });
        }
    }
    assert!(shared_ticks > 0, "some incidents must begin together");
}

#[test]
fn an_incident_has_its_place_and_the_number_of_its_corner() {
    let here = Scratch::empty();
    let replay = scramble(&here, 3);
    let track = &replay.header().track;
    let corners = LapAnalysis::of(&[("race".into(), &replay, &[])]).unwrap().corners();
    let (text, json) =
        (here.run("replay race.replay --incidents"), here.json("replay race.replay --incidents"));
    for (incident, listed) in replay.incidents().iter().zip(json["incidents"].as_array().unwrap()) {
        let car = replay.sample_at(incident.time_s, incident.entries[0]).position;
        let middle = track.pose_at(incident.distance_ft, track.width() / 2.0).position;
        assert!(car.distance(middle) < track.width(), "{incident:?}");
        match incident.corner.map(|number| &corners[number - 1]) {
            Some(corner) => assert!((corner.from_ft..corner.to_ft).contains(&incident.distance_ft)),
            None => {
                assert!(track.segments()[track.segment_at(incident.distance_ft).0].is_straight())
            }
        }
        assert!((listed["distance_ft"].as_f64().unwrap() - incident.distance_ft).abs() < 1e-6);
        assert_eq!(listed["corner"].as_u64(), incident.corner.map(|number| number as u64));
        assert_has(&text, &[&incident.location()]);
    }
    let in_corners = replay.incidents().iter().filter(|incident| incident.corner.is_some()).count();
    assert!(0 < in_corners && in_corners < replay.incidents().len());
}

#[test]
fn at_the_end_a_car_is_still_running_and_space_plays_again() {
    let here = Scratch::empty();
    let race = here.json("race hook -d k1999 -d novice --laps 3 --seed 1 --record race.replay");
    assert_eq!(race["cars"][1]["laps"], 2);
    let mut player = Player::new(Replay::open(&here.path("race.replay")).unwrap(), 0.0);
    let end = player.replay.duration();
    assert_eq!(standings(&player.replay, end)[1].1, "still running");
    assert!(standings(&player.replay, end - 1.0)[1].1.starts_with('+'));
    player.handle(Input::Key(Key::End));
    player.handle(Input::Character(' '));
    player.advance(1.0);
    assert_eq!(player.playback.time, 1.0);
}

#[test]
fn a_race_writes_the_page_that_its_replay_would() {
    let here = Scratch::empty();
    let race = "race kidney -d champion -d novice --laps 1 --seed 1 --debug";
    here.run(&format!("{race} --html direct.html"));
    assert_eq!(here.files(".").len(), 1);
    here.run(&format!("{race} --record race.replay"));
    here.run("replay race.replay --html replayed.html");
    assert!(here.bytes("direct.html") == here.bytes("replayed.html"));
}
