//! The JSON lines of `exec:` drivers.

use std::fs;

use chicane::driver::learned::SavedNetwork;
use chicane::driver::{Conditions, Driver, Entrant, Novice};
use chicane::external::Server;
use chicane::learn::TrainedFile;
use chicane::meeting::Session;
use chicane::sim::{PitPhase, Settings};
use serde_json::Value;

use crate::external::{driver, exec, kidney, logs, mock};
use crate::scratch::{Scratch, in_repository};

#[test]
fn an_extra_reply_shifts_nothing() {
    let scratch = Scratch::empty();
    let mut drivers = [driver(&scratch, &mock("extra"))];
    let mut session = Session::new(kidney(), Settings::race(1, 1), &mut drivers).unwrap();
    for tick in 0..8 {
        session.step();
        assert_eq!(session.sim().cars()[0].request.vc, f64::from(20 + tick));
    }
    assert!(logs(&scratch).contains("ignored an extra reply for tick 2"));
}

#[test]
fn a_driver_that_failed_starts_afresh_in_the_next_session() {
    let scratch = Scratch::empty();
    let mut drivers = [driver(&scratch, &mock("crash"))];
    for (ticks, is_running) in [(5, false), (2, true), (2, true)] {
        let mut session = Session::new(kidney(), Settings::race(1, 1), &mut drivers).unwrap();
        session.run_for(ticks);
        assert_eq!(session.sim().cars()[0].is_running(), is_running);
    }
}

#[test]
fn every_field_of_a_reply_has_its_effect_and_every_field_sent_is_documented() {
    let scratch = Scratch::empty();
    let script = r#"
        read -r line; echo "$line" > "$0"
        echo '{"tick": -1, "protocol": 1, "wants_cars": true}'
        read -r line; echo "$line" >> "$0"
        echo '{"tick": 0, "alpha_rad": 0.01, "vc_fps": 22, "fuel_lb": 40, "side_vision": true,' \
             '"pit": {"fuel_lb": 100, "repair": 5}}'"#;
    let copy = scratch.path("lines");
    let driver = driver(&scratch, &exec(["sh", "-c", script, copy.to_str().unwrap()]));
    let mut drivers: [Box<dyn Driver>; 2] = [driver, Box::new(Novice::default())];
    let track = kidney();
    let mut session = Session::new(kidney(), Settings::race(2, 1), &mut drivers).unwrap();
    session.sim_mut().car_mut(0).place(&track, track.pit().entry + 10.0, 20.0, 10.0);
    session.sim_mut().car_mut(1).place(&track, track.pit().entry + 50.0, 20.0, 20.0);
    session.decide();
    let car = &session.sim().cars()[0];
    assert_eq!((car.request.alpha, car.request.vc, car.fuel), (0.01, 22.0, 40.0));
    assert!(car.side_vision && car.pit.phase == PitPhase::GoingIn);

    let lines = fs::read_to_string(copy).unwrap();
    let sent: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (session, tick) = (&sent[0], &sent[1]);
    assert_eq!(tick["nearby"][0]["ahead_fps"].as_f64().unwrap().round(), 10.0);
    assert_eq!(tick["cars"][1]["speed_fps"].as_f64().unwrap().round(), 20.0);
    let manual = fs::read_to_string(in_repository("docs/reference/protocol.md")).unwrap();
    let track = &session["track"];
    for object in
        [session, track, &track["segments"][0], tick, &tick["nearby"][0], &tick["recovery"]]
    {
        for field in object.as_object().unwrap().keys() {
            assert!(manual.contains(&format!("`{field}`")), "{field} is not documented");
        }
    }
}

#[test]
fn the_server_answers_chicanes_messages_as_its_agent_would_drive() {
    let scratch = Scratch::empty();
    let script = r#"
        read -r line; echo "$line" > "$0"
        echo '{"tick": -1, "protocol": 1, "exact": 1}'
        read -r line; echo "$line" >> "$0""#;
    let (copy, path) = (scratch.path("lines"), in_repository("tests/env/network-1.policy"));
    let agent = SavedNetwork::open(&path, &TrainedFile::load(&path).unwrap()).unwrap();
    let first_request = |driver| {
        let mut session = Session::owning(kidney(), Settings::race(1, 1), vec![driver]).unwrap();
        session.decide();
        session.sim().cars()[0].request
    };
    first_request(driver(&scratch, &exec(["sh", "-c", script, copy.to_str().unwrap()])));
    let direct = first_request(agent.plan(&kidney(), Conditions::default()).driver());

    let mut server = Server::new(|_| Ok(std::sync::Arc::new(agent.clone())));
    let messages = fs::read_to_string(copy).unwrap();
    let replies: Vec<_> = messages.lines().map(|line| server.answer(line).unwrap()).collect();
    assert_eq!(replies[0], r#"{"tick":-1,"protocol":1,"exact":1}"#);
    let reply: Value = serde_json::from_str(&replies[1]).unwrap();
    for (field, expected) in [("alpha_rad", direct.alpha), ("vc_fps", direct.vc)] {
        assert_eq!(reply[field], expected);
    }
}
