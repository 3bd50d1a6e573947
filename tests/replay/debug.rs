//! What drivers show of their thinking, from the driver to the files.

use chicane::driver::{DebugData, Driver, Dropped, Failure, Novice};
use chicane::meeting::{RaceResult, Session};
use chicane::replay::{Recorder, Replay};
use chicane::sim::{Controls, Settings, Situation};
use chicane::track::Catalogue;
use chicane::view::race::Player;
use chicane::view::{Canvas, Input, Scene};
use glam::DVec2;

use crate::scratch::{Scratch, assert_has};

pub const HOSTILE: &str = "</script><img src=x>";

/// Shows its tick and its course, then too much, and then panics.
#[derive(Default)]
struct Thinker(Novice);

impl Driver for Thinker {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        self.0.drive(situation)
    }

    fn debug(&self, &Situation { me, tick, .. }: &Situation, data: &mut DebugData) {
        data.value(HOSTILE, tick as f64);
        data.line("ahead", [me.position, me.position + me.velocity]);
        data.points("endless", std::iter::repeat(me.position));
        assert_ne!(tick, 300, "a slip in debugging");
    }
}

/// Records `race.replay`.
pub fn thoughtful(here: &Scratch, has_debug: bool) -> RaceResult {
    let (track, names) = (Catalogue::default().load("kidney").unwrap(), [HOSTILE, "other"]);
    let drivers: Vec<Box<dyn Driver>> =
        vec![Box::new(Thinker::default()), Box::new(Novice::default())];
    let mut session = Session::owning(track.into(), Settings::race(2, 1), drivers).unwrap();
    let path = here.path("race.replay");
    let mut recorder =
        Recorder::create(&path, session.sim(), &names, 0).unwrap().with_debug(has_debug);
    session.run_with(&mut [&mut recorder], &Default::default()).unwrap();
    recorder.finish().unwrap();
    session.result(&names, 0)
}

#[test]
fn it_is_recorded_on_request_for_every_tick_and_changes_no_result() {
    let here = Scratch::empty();
    let plain = thoughtful(&here, false);
    assert!(!Replay::open(&here.path("race.replay")).unwrap().has_debug());
    assert_eq!(here.bytes("race.replay")[14], 2, "only the current version is written");
    assert_eq!(thoughtful(&here, true), plain);
    assert_has(&here.run("replay race.replay --verify"), &["genuine"]);

    let replay = Replay::open(&here.path("race.replay")).unwrap();
    for tick in 0..replay.ticks() {
        let data = replay.debug(tick, 0).unwrap();
        assert_eq!(data.values(), [(HOSTILE.to_owned(), tick as f64)]);
        let [line] = data.shapes() else { panic!("{data:?}") };
        assert!(line.points[0].distance(replay.sample(tick, 0).position) < 0.1);
        assert_eq!(replay.debug(tick, 1), None);
    }
    let mut player = Player::new(replay, 10.0);
    player.chosen = 0;
    let pictures = [(); 2].map(|()| {
        let mut canvas = Canvas::new(320, 200);
        player.draw(&mut canvas);
        player.handle(Input::Character('g'));
        canvas.pixels().to_vec()
    });
    assert!(pictures[0] != pictures[1]);
}

#[test]
fn what_is_past_a_limit_is_left_out() {
    let cases: [(fn(&mut DebugData), _, _); 5] = [
        (|data| (0..99).for_each(|n| data.value(&n.to_string(), 1.0)), Dropped::Values, 16),
        (|data| (0..99).for_each(|_| data.points("p", [DVec2::X])), Dropped::Shapes, 16),
        (|data| (0..3).for_each(|_| data.line("l", [DVec2::X; 128])), Dropped::Points, 2),
        (|data| data.value(&"é".repeat(41), 1.0), Dropped::Name, 0),
        (|data| data.line("l", [(f64::NAN, 0.0)]), Dropped::Range, 0),
    ];
    for (show, why, kept) in cases {
        let mut data = DebugData::default();
        show(&mut data);
        assert_eq!((data.dropped(), data.values().len() + data.shapes().len()), (Some(why), kept));
    }
}

#[test]
fn the_champion_shows_its_plan_and_forecasts_in_telemetry() {
    let here = Scratch::new();
    let race = "race oval -d novice -d champion --grid entry --laps 1 --seed 1";
    let shown = here.json(&format!("{race} --debug --record race.replay --telemetry live.csv"));
    assert_eq!(shown, here.json(race));
    here.run("replay race.replay --telemetry again.csv");
    for name in ["live.csv", "again.csv"] {
        let mut reader = csv::Reader::from_path(here.path(name)).unwrap();
        let headings = reader.headers().unwrap().clone();
        let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
        for heading in ["debug_offset_ft", "debug_plan", "debug_forecast"] {
            let column = headings.iter().position(|known| known == heading).unwrap();
            let has_any =
                |driver| rows.iter().any(|row| &row[3] == driver && !row[column].is_empty());
            assert!(has_any("champion") && !has_any("novice"), "{heading}");
        }
    }
    here.refuses(&format!("{race} --debug"), 2, &["--record"]);
}
