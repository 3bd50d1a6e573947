//! The pages, in headless Chromium. Screenshots are left in `target/tmp`.

use chicane::replay::Replay;
use chicane::text::clock_to;
use chicane::view::race::{Player, standings};
use chicane::view::{Input, Scene};
use serde_json::json;

use crate::replay::debug::{HOSTILE, thoughtful};
use crate::replay::races::eventful;
use crate::scratch::{Scratch, in_repository, succeed};

fn browse(here: &Scratch, name: &str) {
    let script = in_repository("tests/browser/pages.cjs");
    let mut node =
        here.start("node", &[script.to_str().unwrap(), name, env!("CARGO_TARGET_TMPDIR")]);
    node.env("NODE_PATH", in_repository("target/browser/node_modules"));
    succeed(node);
}

/// Holds `NAME.html` to what the window shows of the `replay`.
fn play(here: &Scratch, name: &str, replay: Replay, texts: &[&str]) {
    let moment = |step: u32| {
        let time = (replay.duration() * f64::from(step) * 10.0).floor() / 100.0;
        json!({"time": time, "rows": standings(&replay, time)})
    };
    let moments: Vec<_> = (1..=10).map(moment).collect();
    let mut window = Player::new(replay, 0.0);
    window.chosen = 0;
    window.handle(Input::Character('i'));
    let incident = window.replay.incidents().first().map(|_| {
        let label = &window.replay.header().labels()[window.chosen];
        json!({"clock": clock_to(window.playback.time, 2), "entry": window.chosen, "text": label})
    });
    here.write(
        "expected.json",
        json!({"moments": moments, "incident": incident, "texts": texts}).to_string(),
    );
    browse(here, name);
}

fn play_file(here: &Scratch, name: &str, texts: &[&str]) {
    here.run(&format!("replay race.replay --html {name}.html"));
    play(here, name, Replay::open(&here.path("race.replay")).unwrap(), texts);
}

#[test]
#[ignore = "needs Chromium, Node and .ci/browser"]
fn thirty_two_cars_play_on_a_track_that_crosses_itself() {
    let here = Scratch::empty();
    let drivers = "-d k1999 -d novice ".repeat(16);
    here.run(&format!("race lemniscate {drivers} --laps 1 --seed 1 --record race.replay"));
    play_file(&here, "crowd", &["k1999 #0", "lap 1"]);
}

#[test]
#[ignore = "needs Chromium, Node and .ci/browser"]
fn stops_and_retirements_play_in_a_replay_that_is_cut_short() {
    let (here, bytes) = (Scratch::empty(), &eventful().bytes);
    here.write("race.replay", &bytes[..bytes.len() * 3 / 4]);
    play_file(&here, "cut", &["cut short"]);
}

#[test]
#[ignore = "needs Chromium, Node and .ci/browser"]
fn names_and_debug_labels_stay_text() {
    let here = Scratch::empty();
    thoughtful(&here, true);
    play_file(&here, "debug", &[HOSTILE, &format!("{HOSTILE}182"), "ahead"]);
}

#[test]
#[ignore = "needs Chromium, Node and .ci/browser"]
fn a_movie_plays() {
    let here = Scratch::empty();
    here.write("race.replay", &eventful().bytes);
    here.run("replay race.replay --movie film");
    here.run("replay film.xy --html movie.html");
    let movie = chicane::replay::Movie::open(&here.path("film.xy")).unwrap();
    play(&here, "movie", movie.to_replay(eventful().replay().header().track.clone()), &["lap 1"]);
}

#[test]
#[ignore = "needs Chromium, Node and .ci/browser"]
fn charts_and_maps_share_a_cursor() {
    let here = Scratch::empty();
    here.run("bench hook -d novice -d k1999 --laps 2 --replays .");
    here.run("replay hook-novice.replay --against hook-k1999.replay --laps-html laps.html");
    browse(&here, "laps");
}
