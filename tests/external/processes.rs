//! Each robot has a process of its own, so no rival's habits change its race.

use std::fs;

use chicane::meeting::Session;
use chicane::sim::Settings;

use crate::external::{driver, kidney, logs};
use crate::scratch::{Scratch, assert_has, in_repository};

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

#[test]
#[ignore = "needs a C++ compiler"]
fn each_robot_has_its_own_files_clock_memory_and_log() {
    let scratch = Scratch::new();
    let greedy = r#"
        const bool has_time = clock() < CLOCKS_PER_SEC / 10;
        while (clock() < CLOCKS_PER_SEC / 10) {}
        void* volatile table = calloc(600 << 20, 1);
        double* volatile fresh = new double[50000];
        double sum = 0;
        for (int i = 0; i < 50000; ++i) sum += fabs(fresh[i]);
        FILE* log = fopen("/dev/stderr", "w");
        const bool has_file = fopen("count", "r");
        fprintf(log, "time %d, table %d, file %d, sum %g\n", has_time, !!table, has_file, sum);
        fflush(log);
        while (fopen("count", "r")) {}"#;
    scratch.write("ant.cpp", robot(greedy));
    let result = scratch.json(&format!("race oval --laps 1 {}", "-d ant.cpp ".repeat(4)));
    assert_has(&result.to_string(), &["finished"]);
    let logs = logs(&scratch);
    assert_eq!(logs.matches("time 1, table 1, file 1, sum 0\n").count(), 4, "{logs}");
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
