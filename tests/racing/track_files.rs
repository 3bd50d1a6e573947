//! Reading and writing `.trk` and `.trx`.

use chicane::track::{Layout, Shape, Track, trk};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::racing::races::{built_in_tracks, custom};

const KIDNEY: &str = include_str!("../../tracks/kidney.trk");

const OVAL_XML: &str = r#"<?xml version="1.0"?>
<track>
  <unit distance_scale="2"/>
  <header width="40" finish="0.5" start_x="10" start_ang="0.25"/>
  <pitstop side="-1" entry="2000" lane_start="2400" lane_end="50" exit="100" lane_speed="60"/>
  <segments>
    <default><segment length="7"/></default>
    <section name="track">
      <segment length="400"><left border_size="3"/></segment>
      <segment radius="120" arc="3.14159265"/>
      <segment length="400"/>
      <segment radius="120" arc="3.14159265"/>
    </section>
    <section name="scenery"><segment length="9"/></section>
  </segments>
</track>"#;

fn layout(name: &str, bytes: impl AsRef<[u8]>) -> Layout {
    Track::parse(name, bytes.as_ref()).unwrap().layout().clone()
}

fn refusal(name: &str, text: &str) -> String {
    Track::parse(name, text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn a_file_as_people_save_it_reads_as_the_clean_one() {
    let rows_only = KIDNEY.split("\n\nKidney").next().unwrap();
    let utf16 = format!("\u{feff}{KIDNEY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 11] = [
        KIDNEY.replace('\n', "\r\n").into(),
        KIDNEY.replace('\n', "\r").into(),
        format!("\u{feff}{KIDNEY}").into(),
        KIDNEY.replace("feet", "pi\u{e8}ds").chars().map(|latin1| latin1 as u8).collect(),
        KIDNEY.replace(' ', "\t").into(),
        KIDNEY.replace('\n', "\n \n\n  ").into(),
        format!("Infield circuit\n# 3rd draft\n2002-06-19\n\n{KIDNEY}").into(),
        format!("{rows_only}\x1a").into(),
        KIDNEY.replace("70 ", "70ft ").into(),
        KIDNEY.replace("width, feet", "1,5 is a comment").into(),
        utf16,
    ];
    for (number, variant) in variants.iter().enumerate() {
        assert_eq!(layout("KIDNEY.TRK", variant), layout("kidney.trk", KIDNEY), "variant {number}");
    }
}

#[test]
fn a_bad_trk_is_refused_with_its_line_and_cause() {
    let cut: Vec<_> = KIDNEY.lines().take(18).collect();
    let cases = [
        (String::new(), "line 1: there is no track"),
        ("# Dummy".into(), "line 1: there is no track"),
        (
            KIDNEY.replacen('7', "2000000000", 1),
            "line 1: the number of segments must be from 2 to 10000",
        ),
        (KIDNEY.replacen('7', "7.5", 1), "line 1: the number of segments must be a whole number"),
        (KIDNEY.replace("70 ", "0 "), "line 3: the width in feet must be from 1"),
        (KIDNEY.replace("70 ", "7O0 "), "line 3: a garbled number"),
        (KIDNEY.replace("562.718391", "562,718391"), "line 15: a comma"),
        (KIDNEY.replace("562.718391", "NaN"), "line 15: NaN is not a finite number"),
        (KIDNEY.replace("562.718391", "1e999"), "line 15: inf is not a finite number"),
        (KIDNEY.replace("562.718391", "-5"), "line 15: the length of a straight"),
        (KIDNEY.replace("230   2.967059728", "230"), "line 16: number 2 of 2 is missing"),
        (KIDNEY.replace("2.967059728", "360"), "line 16: an arc turns through 0° to 355°"),
        (
            KIDNEY.replace("1.047197551", "60"),
            "line 18: 60 is too large an arc: the first arc, 2.967059728, is under 5, which makes \
             the file's angles radians",
        ),
        (
            cut.join("\n"),
            "line 18: too few rows: the file ends before the radius and size of segment 5 of 7",
        ),
        (
            KIDNEY.replace("562.718391", "2639999"),
            "the track's length in feet must be from 100 to 2640000",
        ),
    ];
    for (text, expected) in cases {
        let message = refusal("bad.trk", &text);
        assert!(message.starts_with(expected), "'{message}' should start with '{expected}'");
    }
}

#[test]
fn the_first_arc_decides_between_degrees_and_radians() {
    let degrees = layout("a.trk", KIDNEY.replace("2.967059728", "5"));
    assert_eq!(degrees.shapes[1].size, 5_f64.to_radians());
    assert_eq!(degrees.shapes[3].size, layout("a.trk", KIDNEY).shapes[3].size.to_radians());
}

#[test]
fn a_written_track_reads_back() {
    for track in built_in_tracks() {
        assert_eq!(
            &layout("a.trk", trk::write(track.layout())),
            track.layout(),
            "{}",
            track.name()
        );
    }
    let long_first_arc = custom(80.0, &[(400.0, 5.5), (400.0, 0.78)]);
    let reread = layout("a.trk", trk::write(long_first_arc.layout()));
    assert!(
        (reread.shapes[0].size - 5.5).abs() < 1e-12 && (reread.shapes[1].size - 0.78).abs() < 1e-12
    );
}

#[test]
fn trx_scales_distances_but_not_the_pits_and_ignores_scenery() {
    let oval = layout("OVAL.TRX", OVAL_XML);
    assert_eq!((oval.width, oval.start.position.x, oval.start.heading), (80.0, 20.0, 0.25));
    assert_eq!((oval.cars_per_row, oval.pit.entry, oval.shapes.len()), (2, 2000.0, 4));
    assert_eq!(oval.shapes[0], Shape { radius: 0.0, size: 800.0 });
    assert_eq!(oval.shapes[1].radius, 240.0);
}

#[test]
fn a_bad_trx_is_refused_with_its_line_and_cause() {
    let nested = format!("<track>{}", "<a>".repeat(200_000));
    let cases = [
        (
            OVAL_XML.replace("\"40\"", "\"4,5\""),
            "line 4: width=\"4,5\" is not a finite number; write it without",
        ),
        (OVAL_XML.replace("width=\"40\"", ""), "line 4: <header> has no width"),
        (OVAL_XML.replacen(" arc=\"3.14159265\"", "", 1), "line 10: <segment> has no arc"),
        (OVAL_XML.replace("</segments>", ""), "line 16: bad XML"),
        (nested, "line 1: bad XML"),
    ];
    for (text, expected) in cases {
        let message = refusal("bad.trx", &text);
        assert!(message.starts_with(expected), "'{message}' should start with '{expected}'");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_garbled_file_is_refused_or_gives_a_sound_track(place in 0..KIDNEY.len(), junk in "[-0-9e., \na-z]{0,6}") {
        let text = [&KIDNEY[..place], &junk, &KIDNEY[place + 1..]].concat();
        if let Ok(track) = Track::parse("a.trk", text.as_bytes()) {
            prop_assert!(track.gap().is_finite() && track.length() >= 99.0);
        }
    }
}
