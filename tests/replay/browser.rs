//! The pages, in three browsers. Pages and screenshots are left in `target/tmp/pages`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use chicane::driver::{DebugData, Driver, Failure, Novice};
use chicane::meeting::Session;
use chicane::replay::{Movie, Recorder, Replay};
use chicane::sim::{Controls, Settings, Situation};
use chicane::text::clock_to;
use chicane::track::Catalogue;
use chicane::view::race::{Player, standings};
use chicane::view::{Input, Scene};
use serde_json::{Value, json};

use crate::replay::debug::HOSTILE;
use crate::replay::races::eventful;
use crate::scratch::{Scratch, in_repository, succeed};

/// Shows as many numbers as a driver may, under long names that look like markup.
#[derive(Default)]
struct Talker(Novice);

impl Driver for Talker {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        self.0.drive(situation)
    }

    fn debug(&self, &Situation { me, tick, .. }: &Situation, data: &mut DebugData) {
        (0..16).for_each(|number| data.value(&format!("{HOSTILE}_{number}"), tick as f64));
        data.line("ahead", [me.position, me.position + me.velocity]);
    }
}

fn record_talker(path: &Path) {
    let track = Catalogue::default().load("kidney").unwrap().into();
    let drivers: Vec<Box<dyn Driver>> =
        vec![Box::new(Talker::default()), Box::new(Novice::default())];
    let mut session = Session::owning(track, Settings::race(2, 1), drivers).unwrap();
    let mut recorder =
        Recorder::create(path, session.sim(), &[HOSTILE, "other"], 0).unwrap().with_debug(true);
    session.run_with(&mut [&mut recorder], &Default::default()).unwrap();
    recorder.finish().unwrap();
}

/// What the window shows of a replay, of the type `Expected` in `pages.cjs`.
fn expected(replay: Replay, texts: &[&str]) -> Value {
    let moment = |step: u32| {
        let time = (replay.duration() * f64::from(step) * 25.0).ceil() / 100.0;
        json!({"time": time, "rows": standings(&replay, time)})
    };
    let moments: Vec<_> = (1..=4).map(moment).collect();
    let (labels, incidents) = (replay.header().labels(), replay.incidents().to_vec());
    let mut window = Player::new(replay, 0.0);
    window.chosen = 0;
    let jump = |_| {
        window.handle(Input::Character('i'));
        let captions = Vec::from_iter(window.captions().into_iter().map(|(text, _)| text));
        json!({"clock": clock_to(window.playback.time, 2), "label": labels[window.chosen], "captions": captions})
    };
    let jumps = Vec::from_iter(incidents.iter().take(20).map(jump));
    let described = incidents
        .iter()
        .map(|incident| json!({"facts": incident, "text": incident.describe(&labels)}));
    json!({"moments": moments, "jumps": jumps, "incidents": Vec::from_iter(described), "texts": texts})
}

static PAGES: LazyLock<PathBuf> = LazyLock::new(|| {
    let here = Scratch::empty();
    let six = "-d champion -d ace -d k1999 -d k1999-tuned -d novice -d td";
    let crowd = "-d k1999 -d novice ".repeat(16);
    here.run(&format!("race hook {six} --laps 3 --seed 2 --record six.replay"));
    here.run(&format!("race lemniscate {crowd} --laps 1 --seed 1 --record crowd.replay"));
    here.run("race hook -d novice --laps 120 --seed 1 --record long.replay");
    here.write("whole.replay", &eventful().bytes);
    here.write("cut.replay", &eventful().bytes[..eventful().bytes.len() * 3 / 4]);
    record_talker(&here.path("debug.replay"));
    here.run("replay whole.replay --movie film");

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages");
    fs::create_dir_all(&folder).unwrap();
    let page = |name: &str, command: &str| {
        here.run(&format!("replay {command} {name}.html"));
        let file = format!("{name}.html");
        fs::copy(here.path(&file), folder.join(file)).unwrap();
    };
    let expect = |name: &str, replay, texts: &[&str]| {
        fs::write(folder.join(format!("{name}.json")), expected(replay, texts).to_string())
            .unwrap();
    };
    let debug_texts = [HOSTILE, &format!("{HOSTILE}_15182"), "ahead"];
    for (name, texts) in [
        ("six", &["champion"][..]),
        ("crowd", &["k1999 #0"]),
        ("cut", &["cut short"]),
        ("debug", &debug_texts),
    ] {
        page(name, &format!("{name}.replay --html"));
        expect(name, Replay::open(&here.path(&format!("{name}.replay"))).unwrap(), texts);
    }
    page("movie", "film.xy --html");
    let track = eventful().replay().header().track.clone();
    expect("movie", Movie::open(&here.path("film.xy")).unwrap().to_replay(track), &["lap 1"]);
    page("long", "long.replay --from 1:00:00 --html");
    page("laps", "six.replay --laps-html");
    folder
});

fn browse(mut node: Command, browser: &str) {
    node.arg(in_repository("tests/browser/pages.cjs")).arg(browser).current_dir(&*PAGES);
    node.env("NODE_PATH", in_repository("target/browser/node_modules"));
    succeed(node);
}

#[test]
#[ignore = "needs Chromium, Node and .ci/browser"]
fn pages_work_in_chromium() {
    browse(Command::new("node"), "chromium");
}

#[test]
#[ignore = "needs Firefox, Node and .ci/browser"]
fn pages_work_in_firefox() {
    browse(Command::new("node"), "firefox");
}

#[test]
#[ignore = "needs WebKitWebDriver, Xvfb, Node and .ci/browser"]
fn pages_work_in_webkit() {
    let mut node = Command::new("xvfb-run");
    node.args(["--auto-servernum", "--server-args=-screen 0 1400x1000x24", "node"]);
    browse(node, "webkit");
}
