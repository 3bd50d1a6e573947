//! The report and the CSV files.

use crate::scratch::{Scratch, succeed};

/// A season on tracks, and with a driver, whose names could be taken for code.
fn hostile_season() -> Scratch {
    let scratch = Scratch::new();
    for name in ["<script>.trk", "=1+1.trk"] {
        scratch.write(name, scratch.read("oval.trk"));
    }
    scratch.write("quitter.sh", r#"read -r session; echo '{"tick": -1, "protocol": 1}'"#);
    let drivers = r#"-d novice -d k1999 -d "<script>=exec:sh quitter.sh""#;
    scratch.run(&format!(
        "season <script> =1+1 {drivers} --laps 2 --races 2 --out out --records r --driver-logs logs"
    ));
    scratch
}

#[cfg(unix)]
#[test]
fn names_stay_text() {
    let scratch = hostile_season();
    let report = scratch.read("out/report.html");
    assert!(report.contains("&lt;script&gt;.trk") && !report.contains("<script"));
    for file in ["out/results.csv", "out/standings.csv"] {
        let mut reader = csv::Reader::from_path(scratch.path(file)).unwrap();
        assert!(reader.records().all(|row| !row.unwrap().iter().any(|cell| cell.starts_with('='))));
    }
    assert!(scratch.read("out/results.csv").contains(",'=1+1.trk,"));
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_finds_every_part_of_the_report() {
    let scratch = hostile_season();
    let flags = "--headless --no-sandbox --disable-gpu --disable-background-networking \
                 --user-data-dir=profile --dump-dom out/report.html";
    let dom = succeed(scratch.start("chromium", flags));
    let count = |part: &str| dom.matches(part).count();
    assert_eq!([count("<table"), count("class=\"chart\""), count("class=\"map\"")], [5, 5, 2]);
    assert_eq!([count("<script"), count("src="), count("http:"), count("https:")], [0; 4]);
    assert!(dom.contains("&lt;script&gt;.trk</bdi></h2>") && dom.contains("Lap record on"));
}
