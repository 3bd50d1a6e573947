//! Closing tracks, and showing what is wrong with them.

use chicane::track::{Layout, Track, generate, generate_flowing, trk};
use chicane::view::sheet::TrackSheet;
use chicane::view::{Canvas, Colour};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::racing::races::{custom, track};
use crate::scratch::{Scratch, assert_has};

/// The sum of the squared logarithms of the ratios of two layouts' sizes.
fn change(from: &Layout, to: &Layout) -> f64 {
    from.shapes.iter().zip(&to.shapes).map(|(from, to)| (to.size / from.size).ln().powi(2)).sum()
}

#[test]
fn disturbed_tracks_are_closed_by_less_than_what_disturbed_them() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for original in (0..200).map(generate).chain((0..10).map(generate_flowing)) {
        let mut layout = original.layout().clone();
        layout.shapes.iter_mut().for_each(|shape| shape.size *= random.random_range(0.95..1.05));
        let closed = Track::new("open.trk", layout.clone()).unwrap().closed().unwrap();
        let closed = Track::parse("closed.trk", trk::write(closed.layout()).as_bytes()).unwrap();
        assert_eq!(closed.defects().next(), None, "{}", original.name());
        assert!(change(&layout, closed.layout()) <= change(&layout, original.layout()));
        let shapes = layout.shapes.iter().zip(&closed.layout().shapes);
        assert!(shapes.into_iter().all(|(before, after)| before.radius == after.radius));
    }
}

#[test]
fn a_circle_is_closed_and_a_line_is_not() {
    let circle = custom(60.0, &[(500.0, 3.0), (500.0, 3.0)]).closed().unwrap();
    assert!(circle.gap().length() < 0.01);
    assert!(custom(60.0, &[(0.0, 500.0), (0.0, 500.0)]).closed().is_err());
}

#[test]
fn a_refused_track_is_mended_by_the_command_that_the_refusal_names() {
    let scratch = Scratch::empty();
    let mut layout = track("kidney").layout().clone();
    layout.shapes[0].size += 200.0;
    scratch.write("open.trk", trk::write(&layout));
    scratch.refuses("race open.trk", 1, &["chicane track close"]);
    let said = scratch.run("track close open.trk -o shut.trk");
    assert_has(&said, &["200.0 ft from its start", "762.72", "degrees", "no warnings"]);
    scratch.run("track check shut.trk --strict");
    assert_has(&scratch.run("track close shut.trk -o same.trk"), &["nothing was changed"]);

    scratch.write("count.trk", trk::write(track("kidney").layout()).replacen('7', "6", 1));
    scratch.refuses("track close count.trk -o x.trk", 1, &["7 rows of segments follow"]);
}

#[test]
fn the_sheet_marks_a_gap_and_a_crossing_where_they_are() {
    for (name, count) in [("hook", 1), ("lemniscate", 1), ("kidney", 0)] {
        let (track, mut canvas) = (track(name), Canvas::new(700, 500));
        let camera = TrackSheet::new(&track).draw(&mut canvas).unwrap();
        assert_eq!(track.warnings().count(), count);
        for place in track.warnings().flat_map(|warning| warning.places) {
            let ring = camera.pixel(place) + glam::dvec2(0.0, 16.0);
            assert_eq!(canvas.colour_at(ring), Some(Colour::hex(0xff5d5d)), "{name}");
        }
    }
    // Other systems always have a display.
    if cfg!(target_os = "linux") {
        Scratch::empty().refuses("track show kidney --watch", 1, &["no display", "--png"]);
    }
}
