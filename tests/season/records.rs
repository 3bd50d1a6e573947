//! Lap records.

use chicane::meeting::records::{Records, dat};
use chicane::sim::Surface;

use crate::scratch::{Scratch, in_repository};

#[test]
fn a_record_belongs_to_a_layout_and_a_surface() {
    let scratch = Scratch::new();
    let race =
        |flags: &str| scratch.run(&format!("season {flags} --laps 2 --no-noise --records r.json"));
    assert!(race("oval -d novice").contains("mph by novice (the first)"));
    assert!(!race("oval -d novice").contains("Lap record"));
    assert!(race("oval -d novice --surface 2").contains("(the first)"));

    scratch.write("copy.trk", scratch.read("oval.trk") + "\nA comment changes nothing.\n");
    assert!(race("copy -d k1999").contains("mph by k1999 (was "));
    scratch.write("copy.trk", scratch.read("oval.trk").replace("200", "190"));
    assert!(race("copy -d novice").contains("(the first)"));
    assert_eq!(scratch.json("records r.json")["records"].as_array().unwrap().len(), 3);
}

#[test]
fn imported_records_stand_until_they_are_beaten() {
    let scratch = Scratch::new();
    scratch.write(
        "records1.dat",
        b"3\r\nOVAL.TRK  5.5\tOld Hand\r\nbullring.trk 900\tRocket\r\n\xa8p\x00\t\r\n",
    );
    let imported = scratch.json("records r.json --import records1.dat");
    let is_tied = [0, 1].map(|index| imported["records"][index]["content"].is_string());
    assert_eq!(is_tied, [true, false]);

    let season = scratch.json("season oval bullring -d novice --laps 1 --records r.json");
    assert_eq!(season["races"][0]["new_record"]["previous"]["driver"], "Old Hand");
    assert!(season["races"][1]["new_record"].is_null());
}

#[test]
fn a_file_that_is_not_ours_is_left_alone() {
    let scratch = Scratch::new();
    scratch.write("records1.dat", "1\noval.trk 5.5\tOld\n");
    scratch.refuses("season oval -d novice --records records1.dat", 1, &["--import"]);
    scratch.refuses("season oval -d novice --records oval.trk", 1, &["not a file of lap records"]);
    scratch.refuses("season oval -d novice --records none/r.json", 1, &["cannot write"]);
    scratch.write("old.dat", "3\na.trk 5\tA\nb.trk fast\tB\nc.trk 5\tC\n");
    scratch.refuses("records r.json --import old.dat", 2, &["--surface"]);
    scratch.refuses("records r.json --import old.dat --surface 0", 1, &["line 3"]);
    assert!(!scratch.path("r.json").exists());
}

#[test]
fn a_file_of_format_1_opens() {
    let records = Records::read(&in_repository("tests/season/samples/records-1.json")).unwrap();
    assert_eq!((records.all().len(), records.all()[0].surface), (2, Surface::Hard));
}

#[test]
#[ignore = "needs the files of RARS in ../shared"]
fn a_real_file_is_read_up_to_its_junk() {
    let path = in_repository("../shared/rars/odd/records1.dat");
    let import = dat::read(&path, dat::surface_of(&path).unwrap()).unwrap();
    assert_eq!(import.records.len(), import.promised - 1);
    assert!(import.records.iter().all(|record| record.mph > 20.0 && !record.driver.is_empty()));
}
