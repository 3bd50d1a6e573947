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
