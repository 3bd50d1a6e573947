//! Parameters, names, debug data and packed messages.

use std::fs;

use chicane::driver::{DebugData, Driver};
use chicane::replay::Replay;
use chicane::sim::{Settings, Simulator};

use crate::external::{driver, entrant, exec, kidney, logs};
use crate::scratch::{Scratch, assert_has, in_repository};

/// What a driver shows on its first tick.
fn shown(mut driver: Box<dyn Driver>) -> DebugData {
    let mut sim = Simulator::new(kidney(), Settings::race(1, 1)).unwrap();
    sim.observe();
    let (situation, mut data) = (sim.situation(0).unwrap(), DebugData::default());
    assert_eq!(driver.drive(&situation).unwrap().vc, 30.0);
    driver.debug(&situation, &mut data);
    data
}

#[test]
fn debug_data_is_read_and_too_much_of_it_retires_nobody() {
    let scratch = Scratch::empty();
    let show = |debug: &str| {
        let reply = format!(r#"{{"tick": 0, "alpha_rad": 0, "vc_fps": 30, "debug": {debug}}}"#);
        scratch.write("replies", format!("{{\"tick\": -1, \"protocol\": 1}}\n{reply}\n"));
        shown(driver(&scratch, &exec(["cat", scratch.path("replies").to_str().unwrap()])))
    };
    let mut expected = DebugData::default();
    expected.value("gap", 2.5);
    let long = vec!["[1.25, 2.5]"; 20_000].join(",");
    assert_eq!(
        show(&format!(r#"{{"gap": 2.5, "a": {{"line": [{long}]}}}}"#)).values(),
        expected.values()
    );
    assert_eq!(logs(&scratch).matches("dropped debug data: more than 256 points").count(), 1);
    assert_eq!(show(r#"{"gap": 2.5, "bad": NaN, "word": "x"}"#), expected);
    for unreadable in [r#"{"gap": 1e999}"#, r#"{"\ud800": 1}"#, "7"] {
        assert!(show(unreadable).is_empty());
    }
    expected.line("a", [[1.0, 2.0], [3.0, 4.0]]);
    expected.points("b", [[5.0, 6.0]]);
    assert_eq!(
        show(r#"{"gap": 2.5, "a": {"line": [[1, 2], [3, 4]]}, "b": {"points": [[5, 6]]}}"#),
        expected
    );
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_robot_has_parameters_a_name_colours_and_debug_data() {
    let scratch = Scratch::empty();
    let robot = r#"static const double GAP = chicane_param("gap", 1.5);
        struct Ant : Driver {
          Ant() { m_sName = "Fire Ant"; m_iNoseColor = oRED; m_iTailColor = oWHITE; }
          con_vec drive(situation&) {
            static double x[999] = {1, 3}, y[999] = {2, 4};
            chicane_debug_value("gap", GAP);
            chicane_debug_line("a", x, y, 2);
            chicane_debug_points("long", x, y, 999);
            con_vec result = {0, 30};
            return result;
          }
        };
        Driver* getAntInstance() { return new Ant; }"#;
    scratch.write("a.cpp", robot);
    let path = |name| scratch.path(name).to_str().unwrap().to_owned();
    let ant = entrant(&scratch, &path("a.cpp"));
    assert_eq!((ant.name(), ant.livery()), ("Fire Ant", Some([[0xaa, 0, 0], [0xff; 3]])));
    assert_eq!(ant.params(), Some([("gap".into(), 1.5)].into()));

    scratch.run("race kidney -d novice -d a.cpp --laps 1 --record a.replay");
    let replay = Replay::open(&scratch.path("a.replay")).unwrap();
    assert_eq!(replay.header().liveries, [None, ant.livery()]);

    scratch.write("b.toml", "driver = 'a.cpp'\nparams.gap = 2.5");
    assert_ne!(entrant(&scratch, &path("b.toml")).fingerprint(), ant.fingerprint());
    let data = shown(driver(&scratch, &path("b.toml")));
    assert_eq!((data.values(), data.shapes().len()), (&[("gap".into(), 2.5)][..], 1));
    assert_eq!(data.shapes()[0].points, [[1.0, 2.0].into(), [3.0, 4.0].into()] as [glam::DVec2; 2]);
    assert_has(&logs(&scratch), &["dropped debug data"]);
    scratch.write("b.toml", "driver = 'a.cpp'\nparams.gapp = 2.5");
    scratch.refuses("race -d b.toml", 1, &["no parameter called 'gapp', only gap"]);
}

#[test]
#[ignore = "needs python3"]
fn the_python_template_takes_its_parameter_and_no_other() {
    let scratch = Scratch::new();
    scratch.run("driver new ant");
    let known = entrant(&scratch, scratch.path("ant.py").to_str().unwrap()).params();
    assert_eq!(known, Some([("bravery".into(), 0.6)].into()));
    let race = |params: &str| {
        scratch.write("a.toml", format!("driver = 'ant.py'\n[params]\n{params}"));
        scratch.json("race kidney --laps 1 --seed 1 -d a.toml")["cars"][0].clone()
    };
    assert!(
        race("bravery = 0.8")["best_lap_s"].as_f64().unwrap()
            < race("")["best_lap_s"].as_f64().unwrap()
    );
    assert_has(race("bravery = '0.8'")["reason"].as_str().unwrap(), &["a number for 'bravery'"]);
    assert_has(race("bravado = 1")["reason"].as_str().unwrap(), &["'bravado', only bravery"]);
}

#[test]
#[ignore = "needs python3"]
fn packed_messages_say_what_json_lines_do() {
    let scratch = Scratch::new();
    let template = fs::read_to_string(in_repository("drivers/examples/driver.py")).unwrap();
    let show = "        tick = message[\"tick\"]\n        print(json.dumps({k: v for k, v in message.items() \
                if 'bytes' not in k and (tick >= 0 or k in ('stage', 'track'))}, sort_keys=True), file=sys.stderr)\n";
    let packed = template
        .replace("        tick = message[\"tick\"]\n", show)
        .replace("\"packed\": True", "\"packed\": True, \"wants_cars\": tick < 0");
    let plain = packed
        .replace("in messages():", "in map(json.loads, sys.stdin):")
        .replace("\"packed\": True", "\"packed\": False")
        .replace("len(reply) == 2", "False");
    let [packed, plain] = [packed, plain].map(|text| {
        scratch.write("ant.py", text);
        let _ = fs::remove_dir_all(scratch.path("cache/logs"));
        scratch.run("season oval --laps 1 --practice 1 --seed 1 --threads 1 -d novice -d ant.py");
        logs(&scratch)
    });
    assert_has(&plain, &["ahead_ft", "\"cars\"", "\"race\""]);
    assert!(packed == plain);
}
