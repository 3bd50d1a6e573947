//! The command line of RARS.

use chicane::driver::BUILT_IN;

use crate::scratch::Scratch;

#[test]
fn a_race_is_written_up_under_its_track() {
    let scratch = Scratch::new();
    let printed = scratch.run("classic -nd 2 -nr7 oval 3 -o -d novice k1999 never-entered");
    assert_eq!(printed, scratch.read("result_oval.txt"));
    assert!(printed.contains("3 laps") && printed.contains("seed 7"), "{printed}");
    assert!(scratch.read("result_oval.html").contains("k1999"));
}

#[test]
fn a_series_agrees_with_season() {
    let scratch = Scratch::new();
    scratch.write("tracks/second.trk", scratch.read("oval.trk"));
    scratch.write("tracks/season", "oval second END");
    let printed = scratch.run("classic 2 1 season -r2 -p1 -ql1 --scoring f1 -nr7 -d novice novice");
    assert!(
        scratch.path("result_season.txt").exists() && printed.contains("second.trk, qualifying")
    );
    let flags = "--laps 1 --races 2 --practice 1 --qualify-laps 1 --scoring f1 --seed 7";
    scratch.run(&format!("season tracks/season -d novice -d novice {flags} --out out"));
    assert!(scratch.read("result_season.html") == scratch.read("out/report.html"));
}

#[test]
fn each_race_gets_a_movie() {
    let scratch = Scratch::new();
    scratch.run("classic 1 1 oval -nd -r2 -mrfilm -d novice");
    for name in ["film", "film-2"] {
        chicane::replay::Movie::open(&scratch.path(name)).unwrap();
        assert!(std::fs::metadata(scratch.path(&format!("{name}.ang"))).unwrap().len() > 0);
    }
    scratch.refuses("classic -mpmissing", 1, &["missing"]);
}

#[test]
fn help_and_slips() {
    let scratch = Scratch::new();
    for flag in ["-h", "--help"] {
        let help = scratch.run(&format!("classic {flag}"));
        assert!(help.contains("-qlN") && help.contains("--records"), "{help}");
    }
    assert!(scratch.run("classic -v").starts_with("chicane "));
    for (line, word) in
        [("-x", "-x"), ("-q3", "-q3"), ("-r x", "-r x"), ("1 2 3", "3"), ("-d a -nd", "-nd")]
    {
        scratch.refuses(&format!("classic {line}"), 2, &[word]);
    }
    scratch.refuses("classic 99", 2, &["99 cars"]);
    scratch.refuses("classic -nd nowhere", 1, &["nowhere"]);
}

#[test]
fn the_loose_spellings_of_rars_are_taken() {
    let scratch = Scratch::new();
    let plain = scratch.run("classic 1 oval -l0.3 -r2 -nr7 -nd -d novice");
    let oval = shell_words::quote(scratch.path("oval.trk").to_str().unwrap()).into_owned();
    let loose = format!("classic 1 0 {oval} /l0.3 -r 2 -q -q0 -sr0 -p0 /nr7 /nd /d novice");
    assert_eq!(scratch.run(&loose), plain);
    for flag in ["-H", "-?", "/?"] {
        assert!(scratch.run(&format!("classic {flag}")).contains("-qlN"));
    }
}

#[test]
fn names_are_cut_as_rars_cuts_them() {
    let scratch = Scratch::new();
    scratch.write("longovalname.trk", scratch.read("oval.trk"));
    scratch.write("a.b/keep", "");
    scratch.run("classic 1 1 longovalname -nd -mra.b/film.v2.xy -d novice");
    for name in ["result_longoval.txt", "result_longoval.html", "a.b/film.xy", "a.b/film.ang"] {
        assert!(scratch.path(name).exists(), "{name}");
    }
}

#[test]
#[ignore = "needs g++"]
fn a_name_is_looked_for_among_the_robots() {
    let scratch = Scratch::new();
    let robot = |name: &str| {
        format!(
            "#include \"car.h\"\ncon_vec {name} (situation &s) {{ con_vec c = {{}}; c.vc = 20; c.fuel_amount = 9; return c; }}"
        )
    };
    scratch.write("robots/ant2.cpp", robot("Worker"));
    scratch.write("robots/b01.cpp", robot("Bee"));
    scratch.write("robots/z.cpp", "con_vec Bee(situation& s);");
    let printed = scratch.run("classic 2 1 -D Bee td oval -nd -d ANT2 Bee");
    assert!(printed.contains("ant2") && printed.contains("Bee"), "{printed}");
    // A built-in driver gives way to a robot of its name, but still fills the grid as itself.
    scratch.write("robots/k1999.cpp", robot("K1999"));
    scratch.write("robots/novice.cpp", "not C++");
    let results = |drivers| scratch.run(&format!("classic 2 1 oval -nd -nR -d {drivers}"));
    assert_eq!(results("K1999"), results("robots/k1999.cpp:K1999"));
    scratch.refuses("classic 1 1 oval -nd -d Wasp", 1, &["Wasp"]);
}

#[test]
fn every_flag_reaches_its_setting() {
    let scratch = Scratch::new();
    let flags = "-l0.5 -r3 -p -ql4 -q2 -qr2 -s2 -sr3 -o -nr9 -nR -z -nd -ni -f4 -mrfilm";
    scratch.run(&format!("classic 2 oval {flags} -d novice k1999"));
    let flags = "--miles 0.5 --races 3 --practice 100 --qualify-laps 4 --qualify-mode average \
                 --qualify-sessions 2 --surface 2 --cars-per-row 3 --grid entry --seed 9 \
                 --no-noise --no-side-vision";
    scratch.run(&format!("season oval {flags} -d novice -d k1999 --out out"));
    assert!(scratch.read("result_oval.html") == scratch.read("out/report.html"));
    assert!(scratch.path("film-3.xy").exists());
}

#[test]
fn order_is_free_and_bare_laps_override_miles() {
    let scratch = Scratch::new();
    let run = |words| scratch.run(&format!("classic {words} -nd -nr -d novice"));
    let printed = run("1 oval 2 -l50 bullring");
    assert!(printed == run("-l50 oval bullring 1 2") && printed.contains("2 laps"), "{printed}");
}

#[test]
fn the_car_count_cuts_or_fills_the_named_drivers() {
    let scratch = Scratch::new();
    assert!(!scratch.run("classic 1 1 oval -nd -d novice k1999").contains("k1999"));
    let others = BUILT_IN.iter().map(|driver| driver.name.to_uppercase());
    let left_out = others.filter(|name| name != "K1999").collect::<Vec<_>>().join(" ");
    let printed = scratch.run(&format!("classic 0 1 -nd -D {left_out} bullring -d td"));
    let standings = printed.split("Standings").last().unwrap();
    let count = |name| standings.matches(name).count();
    assert_eq!([count(" td "), count("novice"), count(" k1999")], [1, 0, 11], "{printed}");
}
