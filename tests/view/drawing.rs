//! Shapes, maps, charts and animations.

use chicane::replay::{Lap, LapPoint, LapTrace};
use chicane::stop::StopToken;
use chicane::track::{Catalogue, FEET_PER_MILE, Track};
use chicane::view::map::{Backdrop, Camera, TrackMap};
use chicane::view::{Area, Canvas, Chart, Colour, Series, TextStyle, Ticks, film, theme};
use glam::{DVec2, dvec2};

use crate::scratch::Scratch;

/// How much of a canvas of 70 × 10 some outlines cover, in pixels.
fn covered(outlines: &[&[[f64; 2]]]) -> f64 {
    let mut canvas = Canvas::new(70, 10);
    canvas.clear(Colour::BLACK);
    let outlines = outlines.iter().map(|corners| corners.iter().copied().map(DVec2::from));
    canvas.polygons(outlines, Colour::WHITE);
    canvas.pixels().iter().map(|pixel| f64::from(pixel[0]) / 255.0).sum()
}

#[test]
fn coverage_is_the_area_that_lies_on_the_canvas() {
    let square: &[_] = &[[1.0, 1.0], [5.0, 1.0], [5.0, 5.0], [1.0, 5.0]];
    let cases: [(&[&[[f64; 2]]], f64); 6] = [
        (&[&[[1.5, 1.25], [67.5, 1.25], [20.3, 8.25]]], 231.0),
        (&[&[[2.5, 2.0], [2.5, 6.0], [2.75, 6.0], [2.75, 2.0]]], 1.0),
        (&[&[[-1e9, -1e9], [1e9, -1e9], [0.0, 1e9]]], 700.0),
        (&[&[[-35.0, 0.0], [105.0, 10.0], [-35.0, 10.0]]], 350.0),
        (&[&[[80.0, 0.0], [90.0, 5.0], [f64::NAN, 1.0], [80.0, 9.0]]], 0.0),
        (&[square, square], 16.0),
    ];
    for (outlines, area) in cases {
        assert!((covered(outlines) - area).abs() <= 0.01 * area + 0.02, "{outlines:?}");
    }
}

#[test]
fn tiles_add_up_to_the_track_drawn_whole() {
    let mut layout = Catalogue::default().load("kidney").unwrap().layout().clone();
    layout.shapes[0].size = 30.0 * FEET_PER_MILE;
    let track = Track::new("long", layout).unwrap();
    let (map, mut backdrop) = (TrackMap::new(&track), Backdrop::default());
    let turn = track.segments()[1].start.position.round();
    let [mut tiled, mut whole] = [(); 2].map(|()| Canvas::new(500, 300));
    for (shift, scale) in [(0.0, 1.0), (130.0, 1.0), (130.0, 2.0)] {
        let camera = Camera { target: turn + shift, focus: dvec2(250.0, 100.0), scale };
        backdrop.draw(&map, &camera, &mut tiled);
        map.draw_with_grass(&camera, &mut whole);
        // Curves may be cut into other chords, which moves an edge by part of a pixel.
        let pairs = tiled.pixels().as_flattened().iter().zip(whole.pixels().as_flattened());
        assert!(pairs.map(|(a, b)| a.abs_diff(*b)).max() < Some(60));
    }
}

#[test]
fn decoded_frames_add_up_to_the_canvas() {
    let draw = |seconds: f64, canvas: &mut Canvas| {
        let left = if seconds < 2.0 { 0.0 } else { 15.0 };
        canvas.clear(theme::PANEL);
        canvas.rectangle(Area::new(left, 5.0, 10.0, 10.0), theme::ACCENT);
    };
    let (scratch, stop) = (Scratch::empty(), StopToken::default());
    let file = film(&scratch.path("a.gif"), Canvas::new(40, 20), 1, 3.0, &stop, drop, draw);
    file.unwrap().commit().unwrap();
    let (bytes, mut canvas) = (scratch.bytes("a.gif"), Canvas::new(40, 20));
    draw(2.0, &mut canvas);

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut screen = vec![[0; 4]; 800];
    for frame in options.read_info(&bytes[..]).unwrap() {
        let frame = frame.unwrap();
        let pixels = screen.iter_mut().zip(frame.buffer.as_chunks::<4>().0);
        pixels.filter(|(_, new)| new[3] > 0).for_each(|(old, new)| *old = *new);
    }
    assert_eq!(screen, canvas.pixels());
}

#[test]
fn ticks_are_round_numbers() {
    let labels = |low, high| {
        let ticks = Ticks::between(low, high, 5.0);
        ticks.values().map(|value| ticks.label(value)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(labels(-0.13, 0.3), "−0.1 0 0.1 0.2 0.3");
    assert_eq!(labels(0.0, 2.2e6), "0 0.5M 1.0M 1.5M 2.0M");
}

#[test]
fn flat_missing_and_broken_data_still_get_axes() {
    for points in [vec![], vec![(1.0, 5.0)], vec![(0.0, 2.0), (1.0, f64::NAN), (2.0, 2.0)]] {
        let mut canvas = Canvas::new(200, 150);
        let chart = Chart::default().with(Series::new("a", theme::ACCENT, points));
        let size = chart.draw(canvas.area(), &mut canvas).values.size();
        assert!(size.is_finite() && size.min_element() > 0.0);
    }
}

#[test]
fn time_is_interpolated_between_ticks() {
    let points = [(0.0, 0.0), (100.0, 1.0), (150.0, 2.0)].map(|(distance, time)| LapPoint {
        distance,
        time,
        ..LapPoint::default()
    });
    let lap = Lap { entry: 0, number: 1, start: 0.0, end: 2.0 };
    let trace = LapTrace {
        label: String::new(),
        lap,
        points: points.into(),
        has_instruments: true,
        debug: Default::default(),
    };
    assert_eq!([0.0, 50.0, 125.0, 150.0].map(|at| trace.at(at).time), [0.0, 0.5, 1.5, 2.0]);
}

#[test]
fn letters_are_inked_about_their_anchor_and_keep_their_holes() {
    let mut canvas = Canvas::new(100, 100);
    canvas.clear(Colour::BLACK);
    let style = TextStyle::new(60.0, Colour::WHITE).bold().centred();
    let width = canvas.text("O", dvec2(50.0, 50.0), style);
    let inked = (0..10_000).filter(|&at| canvas.pixels()[at][0] > 128);
    let ink = Area::around(inked.map(|at| dvec2((at % 100) as f64, (at / 100) as f64)));
    assert!(ink.centre().distance(dvec2(50.0, 50.0)) < 3.0, "{ink:?}");
    assert!((41.0..47.0).contains(&ink.height()) && ink.width() < width, "{ink:?}");
    assert_eq!(canvas.colour_at(ink.centre()), Some(Colour::BLACK));
}
