//! What drivers show of their thinking, from the driver to the files.

use chicane::driver::{DebugData, Driver, Dropped, Failure, Novice};
use chicane::meeting::{RaceResult, Session};
use chicane::replay::{LapAnalysis, Recorder, Replay};
use chicane::sim::model::TICK;
use chicane::sim::{Controls, Settings, Situation};
use chicane::track::Catalogue;
use chicane::view::race::Player;
use chicane::view::sheet::lap_charts;
use chicane::view::{Canvas, Input, Scene};
use glam::DVec2;
#[cfg(unix)]
use serde_json::json;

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

#[test]
fn lap_charts_plot_its_values() {
    let here = Scratch::empty();
    thoughtful(&here, true);
    let replay = Replay::open(&here.path("race.replay")).unwrap();
    let analysis = LapAnalysis::of(&[(String::new(), &replay, &[])]).unwrap();
    let chart = lap_charts(&analysis).pop().unwrap();
    assert!(chart.title.ends_with(HOSTILE));
    let [ticks] = &chart.series[..] else { panic!("only one driver shows values") };
    let lap = analysis.laps().iter().find(|trace| trace.lap.entry == 0).unwrap();
    for point in &ticks.points[..ticks.points.len() - 1] {
        assert!((point.y - (lap.lap.start + lap.at(point.x).time) / TICK).abs() < 1.01, "{point}");
    }
    here.run("replay race.replay --laps-html laps.html --laps-png laps.png");
    assert_has(&here.read("laps.html"), &["Debug: &lt;/script&gt;"]);
}

#[cfg(unix)]
#[test]
fn a_program_sends_its_whole_line_and_the_command_draws_it() {
    let here = Scratch::empty();
    let track = Catalogue::default().load("kidney").unwrap();
    let line_of = |to_right: f64, speeds: Option<Vec<f64>>, status| {
        let at = |step| track.pose_at(f64::from(step) * track.length() / 300.0, to_right).position;
        let plan = json!({"whole_line": Vec::from_iter((0..300).map(at)), "speeds_fps": speeds});
        let reply = json!({"tick": 0, "alpha_rad": 0, "vc_fps": 20, "debug": {"plan": plan}});
        let opening = json!({"tick": -1, "protocol": 1});
        here.write("ant.sh", format!("read x; echo '{opening}'; read x; echo '{reply}'; read x"));
        let (printed, notes) = here.ends("line kidney -d 'exec:sh ant.sh' --csv line.csv", status);
        printed + &notes
    };
    assert_has(&line_of(20.0, Some(vec![88.0; 300]), 0), &["at 60 to 60 mph"]);
    for row in here.read("line.csv").lines().skip(1) {
        assert!(
            (row.split(',').nth(3).unwrap().parse::<f64>().unwrap() - 20.0).abs() < 0.1,
            "{row}"
        );
    }
    assert!(!line_of(20.0, None, 0).contains("at 60 to 60 mph"));
    assert_has(&line_of(-5.0, None, 1), &["leaves the road"]);
    assert_has(&line_of(20.0, Some(vec![88.0]), 1), &["a positive one for each point"]);
    here.refuses("line kidney -d exec:false", 1, &["retired before it sent a line"]);
}
