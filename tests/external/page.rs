//! A driver that misuses the page of memory that it shares with Chicane retires only itself.

use std::fs;

use serde_json::Value;

use crate::scratch::{Scratch, assert_has, in_repository};

/// The example robot, with `trouble` on tick 300. `page` points at the page's words, and `OUTBOX`
/// is the first of the replies' mailbox.
fn robot(trouble: &str) -> String {
    let example = fs::read_to_string(in_repository("drivers/examples/driver.cpp")).unwrap();
    let habits = format!(
        r#"enum {{ OUTBOX = 16 + 4112, WORDS = OUTBOX + 4112 }};
        static int ticks;
        if (ticks++ == 300) {{
          char line[999] = "";
          FILE* maps = fopen("/proc/self/maps", "r");
          while (fgets(line, sizeof line, maps) && !strstr(line, "chicane-page")) {{}}
          volatile long* page = (long*)strtoul(line, 0, 16);
          if (page[0] != 1) exit(9);
          {trouble};
        }}
        result.alpha ="#
    );
    "#include <unistd.h>\n".to_owned() + &example.replace("result.alpha =", &habits)
}

/// The result of the car of `ant`, and those of its two rivals.
fn race(scratch: &Scratch, ant: &str) -> (Value, Vec<Value>) {
    let rival = in_repository("drivers/examples/driver.cpp");
    let rival = rival.to_str().unwrap();
    let race = ["race", "oval", "--laps=1", "--seed=1", "--tick-timeout=1"];
    let result = scratch.json(&[&race[..], &["-d", rival, "-d", ant, "-d", rival]].concat()[..]);
    let mut cars = result["cars"].as_array().unwrap().clone();
    (cars.remove(cars.iter().position(|car| car["entry"] == 1).unwrap()), cars)
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_robot_that_hangs_dies_or_scribbles_retires_only_itself() {
    let scratch = Scratch::new();
    let troubles = [
        ("for (;;) pause()", "on tick 300, the driver timed out"),
        ("abort()", "on tick 300, the driver crashed"),
        // A number that keeps changing ends every sleep, and must not keep Chicane waiting.
        ("for (;;) page[OUTBOX] ^= 1 << 20", "on tick 300, the driver timed out"),
        (
            "for (int i = 0; i < WORDS; ++i) page[i] = -1; pause()",
            "on tick 300, the driver timed out",
        ),
        // The reply's own number, over a reply that is an old one, cut short, or too long.
        ("page[OUTBOX] = 301; pause()", "on tick 300, the driver overwrote"),
        ("page[OUTBOX + 1] = 3; page[OUTBOX] = 301; pause()", "on tick 300, the driver timed out"),
        (
            "page[OUTBOX + 1] = 1 << 20; page[OUTBOX] = 301; abort()",
            "on tick 300, the driver crashed",
        ),
    ];
    scratch.write(
        "ant.cpp",
        robot(&format!("switch (int(chicane_param(\"trouble\", 0))) {{ {} }}", {
            let case = |(number, (trouble, _))| format!("case {number}: {trouble};\n");
            troubles.into_iter().enumerate().map(case).collect::<String>()
        })),
    );
    let mut first_rivals = None;
    for (number, (trouble, reason)) in troubles.into_iter().enumerate() {
        scratch.write("ant.toml", format!("driver = 'ant.cpp'\n[params]\ntrouble = {number}"));
        let (ant, rivals) = race(&scratch, "ant.toml");
        assert_has(&ant["reason"].to_string(), &[reason]);
        assert!(rivals.iter().all(|car| car["status"] != "retired"), "{trouble}");
        assert_eq!(first_rivals.get_or_insert_with(|| rivals.clone()), &rivals, "{trouble}");
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn stray_writes_to_the_page_and_the_pipes_change_no_result() {
    let scratch = Scratch::new();
    let mess = "for (int i = 0; i < WORDS; ++i) page[i] = 1L << 62;
        for (int file = 100; file < 102; ++file) write(file, line, 500), close(file);
        usleep(30000)";
    let [tidy, messy] = ["", mess].map(|trouble| {
        scratch.write("ant.cpp", robot(trouble));
        race(&scratch, "ant.cpp")
    });
    assert_eq!(tidy.0["status"], "finished");
    assert_eq!(tidy, messy);
}

#[test]
#[ignore = "needs python3"]
fn a_driver_cannot_resize_its_page() {
    let scratch = Scratch::new();
    let script = "
import os, sys
for size in 0, 1 << 20:
    try:
        os.ftruncate(int(os.environ['CHICANE_PAGE']), size)
        sys.exit('resized')
    except PermissionError:
        pass
sys.exit('refused')";
    scratch.write("ant.py", script);
    let result = scratch.json("race oval --laps 1 -d ant.py -d novice");
    assert_has(&result.to_string(), &["after saying 'refused'", "finished"]);
}

#[test]
fn a_low_limit_on_the_size_of_files_leaves_a_driver_its_pipes() {
    let scratch = Scratch::new();
    let race = "ulimit -f 50; exec \"$0\" race oval --laps 1 -d exec:true -d novice";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", race, env!("CARGO_BIN_EXE_chicane")]).current_dir(scratch.path("."));
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_has(&String::from_utf8_lossy(&output.stdout), &["novice"]);
}
