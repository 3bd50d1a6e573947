//! C++ robots. Those in `robots/` have, between them, every habit that real ones are known for.

use std::fs;
use std::process::Stdio;

use chicane::driver::{Driver, Novice};
use chicane::meeting::Session;
use chicane::sim::{self, Settings, Surface};
use glam::DVec2;
use serde_json::Value;

use crate::external::{driver, entrant, eventually, fixture, kidney, logs};
use crate::scratch::{Scratch, assert_has, succeed};

fn source(name: &str) -> String {
    fixture(&format!("robots/{name}"))
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_robot_from_the_1990s_races_as_it_is() {
    let scratch = Scratch::empty();
    let text = fs::read_to_string(source("ancient.cpp")).unwrap().replace('\n', "\r\n");
    scratch
        .write("rars/robots/ancient2.cpp", [b"// R\xe9mi\r\n", text.as_bytes(), b"\x1a"].concat());
    scratch.write("rars/robots/sibling.cpp", "const int SPEED = 30;");
    scratch.write("rars/robots/car.h", "#error the original's header");
    scratch.write("rars/robots/beside.dat", "1");
    scratch.write("rars/above.dat", "2");
    scratch.write("rars/robots/ancient2/kidney.trk.line", "3");
    let robot = "rars/robots/ancient2.cpp";
    // Twice in one race, and for two sessions: each car has its own statics, files and memory.
    let mut drivers = [0, 1].map(|_| driver(&scratch, scratch.path(robot).to_str().unwrap()));
    for _ in 0..2 {
        let mut session = Session::new(kidney(), Settings::race(2, 1), &mut drivers).unwrap();
        session.run_for(50);
        for car in session.result(&["", ""], 0).cars {
            assert_eq!(car.reason, None);
        }
        assert!(session.sim().cars().iter().all(|car| car.request.vc == 30.0 && car.side_vision));
    }
    drop(drivers);
    assert!(logs(&scratch).contains("printed, streamed\n"));
    assert_eq!(fs::read(scratch.path("rars/robots/beside.dat")).unwrap(), b"1");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_robot_is_told_the_truth_and_its_helpers_agree_with_ours() {
    let (scratch, track) = (Scratch::empty(), kidney());
    let mut drivers: [Box<dyn Driver>; 2] =
        [Box::new(Novice::default()), driver(&scratch, &source("mirror.cpp"))];
    let mut settings = Settings { surface: Surface::Asphalt, ..Settings::race(2, 7) };
    settings.briefing.record_mph = Some(75.0);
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
        ("vec_mag(3, 4)", 5.0), ("iround(-2.6)", -3.0), ("incseg(6)", 0.0), ("decseg(0)", 6.0),
        ("DEGPRAD", 1_f64.to_degrees()), ("SFC * 1e6", sim::model::FUEL_PER_WORK * 1e6),
        ("track.record.speed", 110.0), ("currentTrack->length", track.length()),
        ("currentTrack->m_fPitLaneStart", track.pit().start), ("car.Distance", other.road.distance),
        ("car.Pit_stops", 0.0), ("car.Done", 0.0), ("car.get_alpha()", other.alpha),
        ("race_data.m_aPosOfCar[1]", me.place as f64), ("race_data.m_fElapsedTime", 0.0549),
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
    let shown: Value = serde_json::from_str(logs(&scratch).lines().nth(2).unwrap()).unwrap();
    assert_eq!(shown["name"], "kidney.trk kidney.trk kidney.trk");
    for (name, value) in expected {
        assert!((shown[name].as_f64().unwrap() - value).abs() < 1e-9, "{name} is not {value}");
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn each_entry_point_of_a_file_fails_on_its_own() {
    let (scratch, team) = (Scratch::empty(), source("team.cpp"));
    scratch.refuses(&["race", "-d", &team], 1, &["say which of"]);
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
        let cars = &scratch.json(&race)["cars"];
        assert!(cars[0]["status"] == "finished" && cars[1]["driver"] == entry);
        assert!(cars[1]["reason"].as_str().unwrap().contains(reason), "{}", cars[1]);
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_cache_is_shared_safely_and_follows_the_content() {
    let scratch = Scratch::empty();
    scratch.write("a/ant.cpp", "#include \"my code.h\"\ncon_vec Ant(situation&) { exit(CODE); }");
    scratch.write("a/my code.h", "#define CODE 41");
    let spawn = |_| {
        let mut command = scratch.command(&["bench", "kidney", "-d", "a/ant.cpp"]);
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    };
    for run in [0, 1].map(spawn) {
        let output = run.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("status 41"));
    }

    fs::rename(scratch.path("a"), scratch.path("b")).unwrap();
    let bench = "bench kidney -d b/ant.cpp";
    let (stdout, stderr) = scratch.ends(bench, 0);
    assert!(stdout.contains("status 41") && !stderr.contains("compiling"));
    scratch.write("b/my code.h", "#define CODE 42");
    assert_has(&scratch.run(bench), &["status 42"]);
    scratch.write("b/my code.h", "#define CODE misspelt");
    scratch.refuses(bench, 1, &["b/ant.cpp:2:", "'misspelt'"]);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_robot_is_told_of_the_whole_meeting() {
    let scratch = Scratch::empty();
    let robot = r#"con_vec Ant(situation& s) {
        if (s.stage != BEFORE) {
          printf("stage %d: %d %ld %d %d %ld %d %d %s %s\n", s.stage, s.laps_to_go, args.m_iNumLap,
                 args.m_iNumQualLap, args.m_iNumPracticeLap, args.m_iRaceLength, args.m_bPractice,
                 args.m_bRandomMotion, drivers[0]->getName(), drivers[1]->getName());
          exit(0);
        }
        return con_vec();
    }"#;
    scratch.write("ant.cpp", robot);
    scratch.run("classic 2 kidney -l9 -p2 -ql3 -nd -d ant.cpp ant.cpp");
    scratch.run("race kidney --laps 4 --no-noise -d ant.cpp -d novice");
    let laps = kidney().laps_in(9.0);
    let told = |stage| format!("stage {stage}: {} {laps} 3 2 9 1 1 ant ant", laps + 1);
    assert_has(
        &logs(&scratch),
        &[&told(1), &told(2), &told(3), "stage 3: 5 4 0 0 0 0 0 ant novice"],
    );

    scratch.run(&["driver", "check", &source("field-size.cpp")]);
    scratch.run(&["bench", "kidney", "-d", &source("whole-api.cpp")]);
    scratch.write(
        "bee.cpp",
        "int SFC, drivers; void incseg(int) {} con_vec Bee(situation&) { exit(7); }",
    );
    assert_has(&scratch.run("bench kidney -d bee.cpp"), &["status 7"]);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn dos_paths_find_their_files_and_unrelated_files_change_nothing() {
    let scratch = Scratch::empty();
    let robot = r#"int digit(const char* name) { FILE* f = fopen(name, "r"); return f ? getc(f) - '0' : 0; }
        con_vec Ant(situation&) {
          char name[99];
          sprintf(name, "Lines\\%s.txt", get_track_description().sName);
          exit(100 * digit("robots\\ant.dat") + 10 * digit(".\\BEE.DAT") + digit(name));
        }"#;
    scratch.write("mine/ant.cpp", robot);
    scratch.write("mine/ant.dat", "1");
    scratch.write("bee.dat", "2");
    scratch.write("lines/kidney.trk.TXT", "3");
    scratch.refuses("bench kidney -d mine/ant.cpp", 1, &[r"it opened Lines\kidney.trk.txt"]);
    scratch.write("ant.toml", "driver = 'mine/ant.cpp'\nfiles = ['lines/kidney.trk.TXT']");
    assert_has(&scratch.run("bench kidney -d ant.toml"), &["status 123"]);

    scratch.write("whole/entry.toml", "driver = 'src/ant.cpp'");
    scratch.write("whole/src/ant.cpp", robot);
    scratch.write("whole/src/ant.dat", "1");
    scratch.write("whole/src/lines/kidney.trk.txt", "5");
    assert_has(&scratch.run("bench kidney -d whole"), &["status 105"]);

    let ant = || entrant(&scratch, scratch.path("ant.toml").to_str().unwrap());
    let before = ant().fingerprint();
    scratch.write("lines/notes.txt", "unrelated");
    assert_eq!(ant().fingerprint(), before);
    let bundle = ["../bee.dat", "../lines/kidney.trk.TXT", "ant.cpp", "ant.dat"];
    assert_eq!(chicane::entry::bundle_of(&*ant()), bundle.map(std::path::Path::new));
    scratch.write("bee.dat", "4");
    assert_ne!(ant().fingerprint(), before);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_next_run_removes_the_folders_of_one_that_was_killed() {
    let scratch = Scratch::empty();
    scratch
        .write("ant.cpp", r#"con_vec Ant(situation&) { puts("up"); for (;;) system("sleep 9"); }"#);
    scratch.write("temporary/chicane-robot-ideas/notes", "mine");
    let command = |arguments| {
        let mut command = scratch.command(arguments);
        command.env("TMPDIR", scratch.path("temporary"));
        command
    };
    let folders_after_a_run = || {
        succeed(command("bench kidney -d novice --laps 1"));
        fs::read_dir(scratch.path("temporary")).unwrap().count()
    };
    let mut race =
        command("race -d ant.cpp --start-timeout 99").stderr(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| scratch.path("cache/logs").exists()));
    assert_eq!(folders_after_a_run(), 2);
    race.kill().unwrap();
    race.wait().unwrap();
    assert_eq!(folders_after_a_run(), 1);
    assert_eq!(scratch.read("temporary/chicane-robot-ideas/notes"), "mine");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_robot_is_told_from_its_helpers_and_a_doubt_is_not_guessed_at() {
    let scratch = Scratch::empty();
    for (functions, name, status, phrase) in [
        ("Any", "bot.cpp", 0, "saying 'Any'"),
        ("steer A Ant", "ant12.cpp", 0, "saying 'Ant'"),
        ("steer getAntInstance", "bot.cpp", 0, "saying 'getAntInstance'"),
        ("AntCar AxeCar", "ant12.cpp", 0, "saying 'AntCar'"),
        ("Ant Bee", "ant.cpp:bee", 0, "saying 'Bee'"),
        ("Ant Bee", "bots.cpp", 1, "say which of Ant, Bee"),
        ("Any", "any.cpp:Bee", 1, "'Bee', only Any"),
        ("getSpeed", "ant.cpp", 1, "it has no robot"),
    ] {
        let define = |function: &str| {
            let parameter = if function.starts_with("get") { "" } else { "situation&" };
            format!("con_vec {function}({parameter}) {{ puts(__func__); exit(0); }}\n")
        };
        let file = name.split(':').next().unwrap();
        scratch.write(file, functions.split(' ').map(define).collect::<String>());
        let (stdout, stderr) = scratch.ends(&["bench", "kidney", "-d", name], status);
        assert_has(&(stdout + &stderr), &[phrase]);
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn only_lines_inside_strings_are_joined() {
    let scratch = Scratch::empty();
    let untouched = "// 5\" wide\n/* \"\n */ char c = '\"';\nconst char* a = \"a\\\"\\\nb\";\n";
    let robot = "con_vec Ant(situation&) { printf(\"%c%s c\nd\", c, a); exit(0); }";
    scratch.write("ant.cpp", [untouched, robot].concat());
    scratch.run("bench kidney -d ant.cpp");
    assert!(logs(&scratch).ends_with("\"a\"b cd"));
}
