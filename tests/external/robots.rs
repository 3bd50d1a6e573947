//! C++ robots. Those in `robots/` have, between them, every habit that real ones are known for.

use std::fs;
use std::process::Stdio;

use chicane::driver::{Driver, Novice};
use chicane::meeting::Session;
use chicane::sim::{self, Settings, Surface};
use glam::DVec2;
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::external::{Desk, in_repository, kidney};

fn source(name: &str) -> String {
    in_repository(&format!("tests/external/robots/{name}"))
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_robot_from_the_1990s_races_as_it_is() {
    let desk = Desk::new();
    let text = fs::read_to_string(source("ancient.cpp")).unwrap().replace('\n', "\r\n");
    desk.write("rars/robots/ancient2.cpp", [b"// R\xe9mi\r\n", text.as_bytes(), b"\x1a"].concat());
    desk.write("rars/robots/sibling.cpp", "const int SPEED = 30;");
    desk.write("rars/robots/car.h", "#error the original's header");
    desk.write("rars/robots/beside.dat", "1");
    desk.write("rars/above.dat", "2");
    desk.write("rars/robots/lines/kidney.trk.line", "3");
    let robot = "rars/robots/ancient2.cpp";
    // Twice in one race, and for two sessions: each car has its own statics, files and memory.
    let mut drivers = [0, 1].map(|_| desk.driver(desk.path(robot).to_str().unwrap()));
    for _ in 0..2 {
        let mut session = Session::new(kidney(), Settings::race(2, 1), &mut drivers).unwrap();
        session.run_for(50);
        for car in session.result(&["", ""], 0).cars {
            assert_eq!(car.reason, None);
        }
        assert!(session.sim().cars().iter().all(|car| car.request.vc == 30.0 && car.side_vision));
    }
    drop(drivers);
    assert!(desk.logs().contains("printed, streamed\n"));
    assert_eq!(fs::read(desk.path("rars/robots/beside.dat")).unwrap(), b"1");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_robot_is_told_the_truth_and_its_helpers_agree_with_ours() {
    let (desk, track) = (Desk::new(), kidney());
    let mut drivers: [Box<dyn Driver>; 2] =
        [Box::new(Novice::default()), desk.driver(&source("mirror.cpp"))];
    let settings = Settings { surface: Surface::Asphalt, ..Settings::race(2, 7) };
    let mut session = Session::new(kidney(), settings, &mut drivers).unwrap();
    session.step();
    session.decide();
    let (me, other) = (session.sim().cars()[1].clone(), session.sim().cars()[0].clone());
    let neighbour = session.sim_mut().situation(1).unwrap().nearby[0];
    let [first, second] = [&track.segments()[1], &track.segments()[3]];
    #[rustfmt::skip]
    let expected = [
        ("own_id", 1.0), ("s.my_ID", 1.0), ("s.stage", 3.0), ("s.starting", 0.0),
        ("s.laps_to_go", 8.0), ("s.v", me.speed), ("s.to_rgt", me.road.to_right),
        ("s.distance", me.road.distance), ("s.nex_rad", first.signed_radius()),
        ("s.aftaft_len", second.shape.size), ("s.fuel", me.fuel), ("s.time_count", 0.0549),
        ("s.started", 1.0), ("s.backward", 0.0), ("near.who", 0.0),
        ("near.rel_y", neighbour.offset.y), ("near.v", other.speed), ("near.for_position", 1.0),
        ("track.length", track.length()), ("track.pit_speed", track.pit().speed),
        ("track.seg_dist[1]", first.end_distance), ("NSEG", 7.0), ("width", track.width()),
        ("right.radius - left.radius", track.width()), ("right.end_x", first.end.position.x),
        ("left.cen_y", first.centre.y), ("left.end_ang", first.end.heading),
        ("args.m_iSurface", 2.0), ("args.m_iNumLap", 7.0), ("car_count", 2.0),
        ("draw.m_bDisplay", 1.0), ("car.X", other.position.x), ("car.get_speed()", other.speed),
        ("car.Laps", -1.0), ("car.Out", 0.0), ("pcar[31]->Out", 3.0),
        ("friction(25)", Surface::Asphalt.friction(25.0)), ("collide(9, 19, 0)", 1.0),
        ("collide(11, 5, 0)", 0.0), ("collide(11, 5, 1)", 1.0), ("r_rand() <= MAXRAND", 1.0),
    ];

    for to_right in [-5.0, 10.0, track.width() - 10.0, track.width() + 5.0] {
        for (speed, degrees) in (0..24).flat_map(|step| [8.0, 30.0].map(|v| (v, 15 * step + 1))) {
            let car = session.sim_mut().car_mut(1);
            car.place(&track, me.road.distance, to_right, speed);
            car.velocity = car.velocity.rotate(DVec2::from_angle(f64::from(degrees).to_radians()));
            session.decide();
            let car = &session.sim().cars()[1];
            let ours = sim::recover(car).unwrap_or_default();
            assert_eq!((car.request.alpha, car.request.vc), (ours.alpha, ours.vc));
        }
    }

    drop(drivers);
    let shown: Value = serde_json::from_str(desk.logs().lines().nth(2).unwrap()).unwrap();
    assert_eq!(shown["name"], "kidney.trk kidney.trk kidney.trk");
    for (name, value) in expected {
        assert!((shown[name].as_f64().unwrap() - value).abs() < 1e-9, "{name} is not {value}");
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn each_entry_point_of_a_file_fails_on_its_own() {
    let (desk, team) = (Desk::new(), source("team.cpp"));
    desk.run(&["race", "-d", &team]).code(1).stderr(contains("say which of"));
    for (entry, limit, reason) in [
        ("K1999", "55", "exited with status 10"),
        ("k2001", "55", "exited with status 11"),
        ("Crash", "55", "crashed (segmentation fault)"),
        ("Loop", "0.3", "timed out"),
        ("Nan", "55", "NaN"),
    ] {
        let robot = format!("{team}:{entry}");
        let race =
            ["race", "kidney", "--laps=1", "--plan-timeout", limit, "-d", &robot, "-dnovice"];
        let cars = &desk.json(&race)["cars"];
        assert!(cars[0]["status"] == "finished" && cars[1]["driver"] == entry);
        assert!(cars[1]["reason"].as_str().unwrap().contains(reason), "{}", cars[1]);
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_cache_is_shared_safely_and_follows_the_content() {
    let desk = Desk::new();
    desk.write("a/ant.cpp", "#include \"my code.h\"\ncon_vec Ant(situation&) { exit(CODE); }");
    desk.write("a/my code.h", "#define CODE 41");
    let spawn = |_| {
        let mut command = desk.command(&["bench", "kidney", "-d", "a/ant.cpp"]);
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    };
    for run in [0, 1].map(spawn) {
        let output = run.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("status 41"));
    }

    fs::rename(desk.path("a"), desk.path("b")).unwrap();
    let bench = || desk.run(&["bench", "kidney", "-d", "b/ant.cpp"]);
    bench().stdout(contains("status 41")).stderr(contains("compiling").not());
    desk.write("b/my code.h", "#define CODE 42");
    bench().stdout(contains("status 42"));
    desk.write("b/my code.h", "#define CODE misspelt");
    bench().code(1).stderr(contains("b/ant.cpp:2:").and(contains("'misspelt'")));
}
