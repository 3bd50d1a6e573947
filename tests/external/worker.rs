//! Robots race the same in a worker, with a process each, and when they think one at a time.

use std::fs;

use chicane::meeting::Session;
use chicane::sim::Settings;

use crate::external::{driver, kidney, logs};
use crate::scratch::{Scratch, assert_has, in_repository, succeed};

/// The example robot, made to depend on all that a process has of its own, with `trouble` on one tick.
fn robot(trouble: &str) -> String {
    let example = fs::read_to_string(in_repository("drivers/examples/driver.cpp")).unwrap();
    let habits = format!(
        r#"static int ticks, table[8];
        static double* heap = new double[8];
        FILE* file = ++ticks % 100 ? 0 : fopen("count", "a");
        if (file) {{ fputc('x', file); printf("%d: %ld\n", s.my_ID, ftell(file)); fclose(file); }}
        if (ticks == 300) {{ {trouble}; }}
        result.vc += rand() % 3 + table[s.my_ID] + 0 * (heap != 0) - 1e-4 * pcar[0]->get_alpha();
        result.alpha ="#
    );
    example.replace("result.alpha =", &habits)
}

/// The results and the sorted logs of a season.
fn season(scratch: &Scratch, rival: &str, has_worker: bool) -> (String, Vec<String>) {
    let _ = fs::remove_dir_all(scratch.path("cache/logs"));
    let flags = "--laps 1 --practice 1 --seed 1 --tick-timeout 1 --json";
    let mut command =
        scratch.command(&format!("season oval {flags} -d ant.cpp -d {rival} -d ant.cpp"));
    command.args((!has_worker).then_some("--process-per-car"));
    let results = succeed(command);
    let mut lines: Vec<_> =
        logs(scratch).lines().filter(|line| !line.starts_with("==")).map(String::from).collect();
    lines.sort();
    (results, lines)
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_worker_changes_no_result_and_no_log_whatever_a_robot_does() {
    let scratch = Scratch::new();
    scratch.write("ant.cpp", robot(""));
    for (trouble, outcome) in [
        ("", "finished"),
        (r#"if (fopen("../0/count", "r")) exit(3)"#, "finished"),
        ("exit(3)", "exited with status 3"),
        ("for (;;) ++*(volatile int*)table", "timed out"),
        ("for (volatile int i = 0;; ++i) table[i] = 7", "segmentation fault"),
        ("for (volatile int i = 0;; --i) heap[i] = 7", "segmentation fault"),
    ] {
        scratch.write("bee.cpp", robot(trouble));
        let shared = season(&scratch, "bee.cpp", true);
        assert_has(&shared.0, &[outcome]);
        assert_eq!(shared, season(&scratch, "bee.cpp", false), "{trouble}");
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn only_the_users_own_robots_share_a_worker() {
    let scratch = Scratch::empty();
    let tell = r#"char name[99] = ""; fgets(name, 99, fopen("/proc/self/comm", "r")); printf("in %s", name)"#;
    for name in ["all/ant.cpp", "all/bee.cpp"] {
        scratch.write(name, robot(tell));
    }
    for (drivers, program) in
        [("-d all/ant.cpp -d all/bee.cpp", "in chicane\n"), ("--entries all", "in robot\n")]
    {
        scratch.run(&format!("race kidney --laps 1 {drivers}"));
        assert_eq!(logs(&scratch).matches(program).count(), 2);
    }
}

#[test]
#[ignore = "needs a C++ compiler and python3"]
fn drivers_that_are_sent_their_ticks_ahead_are_told_the_same() {
    let scratch = Scratch::empty();
    let example = |name| fs::read_to_string(in_repository("drivers/examples").join(name)).unwrap();
    let watchful = "result.vc += s.nearby[0].alpha; result.alpha =";
    scratch.write("near.cpp", example("driver.cpp").replace("result.alpha =", watchful));
    scratch.write("all.cpp", robot(""));
    scratch.write("quits.cpp", robot("exit(3)"));
    let counting = "speed + spin + len(car['nearby']) / 10";
    scratch.write("ant.py", example("driver.py").replace("speed + spin", counting));
    let [ahead, in_turn] = [true, false].map(|is_ahead| {
        let names = ["quits.cpp", "near.cpp", "ant.py", "near.cpp", "all.cpp", "ant.py"];
        let mut drivers = names.map(|name| driver(&scratch, scratch.path(name).to_str().unwrap()));
        let mut session = Session::new(kidney(), Settings::race(6, 1), &mut drivers).unwrap();
        match is_ahead {
            true => session.run_for(600),
            false => (0..600).for_each(|_| session.step()),
        }
        assert_eq!(session.sim().cars().iter().filter(|car| car.is_running()).count(), 5);
        serde_json::to_string(session.sim()).unwrap()
    });
    assert!(ahead == in_turn);
}
