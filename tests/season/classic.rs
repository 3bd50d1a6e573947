//! The command line of RARS.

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
        let movie = chicane::replay::Movie::open(&scratch.path(name)).unwrap();
        assert!(movie.has_headings());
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
    scratch.refuses("classic -x", 2, &["-x"]);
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
    scratch.refuses("classic 1 1 oval -nd -d Wasp", 1, &["Wasp"]);
}
