//! Tracks made from centre lines.

use std::fmt::Write;
use std::sync::{Arc, LazyLock};

use chicane::sim::Settings;
use chicane::track::import::{Import, ImportError, ImportOptions, import};
use chicane::track::{FEET_PER_MILE, Report, Track, trk};
use glam::{DVec2, dvec2};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::racing::races::{built_in_tracks, noisy, race, track};
use crate::scratch::{Scratch, assert_has, in_repository};

const METRES: f64 = 0.3048;

fn centre(track: &Track, distance: f64) -> DVec2 {
    track.pose_at(distance, track.width() / 2.0).position
}

/// A point about every 5 m, in metres.
pub fn survey(track: &Track) -> Vec<DVec2> {
    let count = (track.length() * METRES / 5.0).round();
    let point = |step| centre(track, track.length() * f64::from(step) / count) * METRES;
    (0..count as u32).map(point).collect()
}

pub fn rows(points: &[DVec2], row: impl Fn(DVec2) -> String) -> String {
    points.iter().map(|&point| row(point) + "\n").collect()
}

fn table(points: &[DVec2], width: f64) -> String {
    let half = width * METRES / 2.0;
    rows(points, |DVec2 { x, y }| format!("{x:.4},{y:.4},{half:.4},{half:.4}"))
}

/// Longitude and latitude near 50° north, by the lengths of a degree there.
pub fn degrees(metres: DVec2) -> DVec2 {
    dvec2(6.0, 50.0) + metres / dvec2(71_696.0, 111_229.0)
}

/// As in `5.591.234,500`.
fn grouped(value: f64) -> String {
    let mut text = format!("{value:.3}").replace('.', ",");
    (1..text.len() - 6).rev().step_by(3).for_each(|at| text.insert(at, '.'));
    text
}

pub fn gpx(points: &[DVec2]) -> String {
    let point =
        |point| format!(r#"<trkpt lat="{:.8}" lon="{:.8}"/>"#, degrees(point).y, degrees(point).x);
    format!("<gpx><trk><trkseg>{}</trkseg></trk></gpx>", rows(points, point))
}

pub fn imported(text: &str) -> Import {
    import("test.trk", text.as_bytes(), &ImportOptions::default()).unwrap()
}

/// The furthest that `copy` is from `original`, once it is moved to fit. It is not turned.
pub fn furthest(original: &Track, copy: &Track) -> f64 {
    let [original, copy] = [original, copy].map(|track| {
        let points: Vec<_> = (0..2000)
            .map(|step| centre(track, track.length() * f64::from(step) / 2000.0))
            .collect();
        let mean = points.iter().sum::<DVec2>() / 2000.0;
        points.array_windows().map(|[from, to]| (*from - mean, *to - *from)).collect::<Vec<_>>()
    });
    let distance = |&(point, ahead): &(DVec2, DVec2)| {
        let same_way = original.iter().filter(|(_, way)| way.dot(ahead) > 0.0);
        same_way.map(|(other, _)| other.distance(point)).fold(f64::MAX, f64::min)
    };
    copy.iter().step_by(20).map(distance).fold(0.0, f64::max)
}

#[test]
fn a_circle_gets_a_straight_for_its_finish_line() {
    for metres in [80.0, 200.0, 900.0] {
        let point = |step| metres * DVec2::from_angle(f64::from(step).to_radians());
        let circle = imported(&table(&Vec::from_iter((0..360).map(point)), 50.0));
        assert!(circle.max_error_ft < 8.0, "{metres} m: {} ft", circle.max_error_ft);
    }
}

#[test]
fn every_form_of_one_line_gives_that_track() {
    let kidney = track("kidney");
    let points = survey(&kidney);
    let plain = table(&points, 70.0);
    let doubled: Vec<_> =
        points.iter().flat_map(|&point| [point, point]).chain([points[0]]).collect();
    let utm: Vec<_> = points.iter().map(|point| *point + dvec2(712_345.0, 5_591_234.0)).collect();
    let positions: Vec<_> = points.iter().map(|&point| degrees(point).to_array()).collect();
    let ring = [&positions[..], &positions[..1]].concat();
    let ways =
        [ring[..=40].to_vec(), ring[90..].to_vec(), ring[40..=90].iter().rev().copied().collect()];
    let drawing = rows(&points, |point| format!("{},{}", point.x / 2.0, -point.y / 2.0));
    let with_widths = [
        format!("# x_m,y_m,w_tr_right_m,w_tr_left_m\n{plain}"),
        format!(
            "\u{feff}Kidney \"2024\n\nx;y;right;left\r\n{}",
            plain.replace(',', ";").replace('.', ",")
        ),
        plain.replace(',', "\t"),
        plain.replace(',', "  "),
        format!("Kidney; 2024; 1\n{}Laps; 3; 9\n", plain.replace(',', ";")),
        format!("Kidney, x east, y north\nPosX,PosY,WidthRight,WidthLeft\n{plain}"),
        format!("0,1,2,3\n{}", table(&utm, 70.0)),
        format!(
            "x;y;width\n{}",
            rows(&utm, |at| format!("{};{};21,336", grouped(at.x), grouped(at.y)))
        ),
        table(&doubled, 70.0),
        table(&utm, 70.0),
        format!(
            "width_ft,y_ft,x_ft\n{}",
            rows(&points, |at| format!("70,{},{}", at.y / METRES, at.x / METRES))
        ),
        plain,
    ];
    let without = [
        format!("Latitude (deg),Longitude (deg)\n{}", rows(&points, |at| format!("{},{}", degrees(at).y, degrees(at).x))),
        serde_json::json!({"type": "Feature", "geometry": {"type": "LineString", "coordinates": positions}}).to_string(),
        serde_json::json!({"type": "MultiLineString", "coordinates": ways}).to_string(),
        format!("t,GPSLat,GPSLon\n{}", rows(&points, |at| format!("1,{},{}\n2,,", degrees(at).y, degrees(at).x))),
        gpx(&points),
        format!(r#"<svg><defs><path d="M0,0h9v9z"/></defs><g transform="scale(2)"><path d="M{drawing}z"/><path d="M{drawing}z"/></g></svg>"#),
    ];
    for (texts, width) in [(&with_widths[..], 70.0), (&without, 40.0)] {
        for text in texts {
            let Import { track, max_error_ft, .. } = imported(text);
            let report = Report::of(&track);
            assert_eq!(
                (report.segments, report.width_ft, report.warnings.len()),
                (7, width, 0),
                "{text:.80}"
            );
            assert!(max_error_ft < 0.3 && furthest(&kidney, &track) < 1.0, "{text:.80}");
        }
    }
}

#[test]
fn a_log_with_jitter_a_standing_start_and_several_laps_gives_one_lap() {
    let kidney = track("kidney");
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for (step, jitter) in [(5.0, 1.5), (15.0, 1.0), (50.0, 1.0)] {
        let driven =
            (0..(3.4 * kidney.length() / step) as u32).map(|index| step * f64::from(index));
        let mut fix = |distance| {
            let error = dvec2(random.sample(StandardNormal), random.sample(StandardNormal));
            centre(&kidney, distance) * METRES + jitter * error
        };
        let log: Vec<_> = std::iter::repeat_n(0.0, 100).chain(driven).map(&mut fix).collect();
        let Import { track, laps, .. } = imported(&gpx(&log));
        assert!(laps >= 2 && track.segments().len() <= 12, "{step}: {laps}, {:?}", track.layout());
        assert!((track.length() / kidney.length() - 1.0).abs() < 0.01);
        assert!(furthest(&kidney, &track) < 8.0 && track.warnings().count() == 0);
    }
}

#[test]
fn points_that_are_closer_together_than_their_rounding_give_the_line() {
    let kidney = track("kidney");
    let place = |step| centre(&kidney, kidney.length() * f64::from(step) / 8000.0) * METRES;
    let points: Vec<_> = (0..8000).map(place).collect();
    for decimals in [0, 1] {
        let text = rows(&points, |DVec2 { x, y }| format!("{x:.decimals$},{y:.decimals$}"));
        let track = imported(&text).track;
        assert!(track.segments().len() <= 9 && furthest(&kidney, &track) < 3.0, "{decimals}");
    }
}

#[test]
fn a_car_leaves_the_pits_unharmed_where_a_short_straight_ends_in_a_sharp_corner() {
    let scratch = Scratch::empty();
    scratch.write("block.svg", r#"<svg><path d="M0,0h600v300h-600z"/></svg>"#);
    scratch.run("track import block.svg -o block.trk");
    let car = &scratch.json("race block.trk -d novice --laps 3 --fuel 3 --seed 1")["cars"][0];
    assert!(car["laps"] == 3 && car["damage_taken"] == 0 && car["pit_stops"] != 0, "{car}");
}

#[test]
fn shapes_with_no_straight_or_with_sharp_corners_make_tracks() {
    let circle = "M0,0a150,150 0 0 0 0,-300a150,150 0 0 0 0,300z";
    for path in [circle, "M0,0h300v-200h-300z", "M0,0h400l100,-150l-300,-200l-300,200z"] {
        let Import { track, .. } = imported(&format!(r#"<svg><path d="{path}"/></svg>"#));
        assert_eq!(track.warnings().next(), None, "{path}");
        assert!(track.segments()[0].is_straight());
        assert!(track.segments().iter().all(|segment| segment.length >= 15.0));
    }
}

#[test]
fn each_refusal_names_a_flag_that_settles_it() {
    let scratch = Scratch::empty();
    let points = survey(&track("kidney"));
    let model: Vec<_> = points.iter().map(|point| *point / 10.0).collect();
    let two = table(&points, 70.0) + &table(&survey(&track("bullring")), 70.0);
    let bare_degrees = rows(&points, |at| format!("{},{}", degrees(at).y, degrees(at).x));
    let cases = [
        (table(&model, 7.0), "7.0 ft wide", "--scale 10"),
        (table(&points, 7.0), "two cars", "--width 40"),
        (rows(&model, |at| format!("{},{}", at.x, at.y)), "ft long", "--scale 20"),
        (table(&points[..140], 70.0), "open path", "--close"),
        (r#"<svg><path d="M0,0h600v300h-600"/></svg>"#.into(), "open path", "--close"),
        (two, "several circuits", "--path 1"),
        (bare_degrees, "metres or degrees", "--coordinates lat-lon"),
    ];
    for (text, cause, flag) in cases {
        scratch.write("line.csv", text);
        let command = "track import line.csv -o out.trk --force";
        scratch.refuses(command, 1, &["line.csv", cause, flag]);
        scratch.run(&format!("{command} {flag}"));
        scratch.run("track check out.trk --strict");
    }
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let cases = [
        ("", "no rows"),
        ("x,y\n0,0\n5,oops\n9,9\n", "line 3: column 2"),
        ("0,0\n1e300,0\n0,1e300\n", "too large"),
        ("lat,lon\n95,0\n96,1\n95,1\n", "not a latitude"),
        (r#"{"type": "Point", "coordinates": [1, 2]}"#, "no line"),
        ("<svg><rect/></svg>", "no visible path"),
        (r#"<svg><path d="M0,0 L"/></svg>"#, "a path cannot be read"),
        ("<osm/>", "<osm>"),
        ("PK\x03\x04", "KMZ"),
        ("x,y\n5,oops\n0,0\n9,9\n9,0\n", "line 2: column 2"),
        ("5,oops\n0,0\n9,9\n9,0\n", "line 1: column 2"),
        ("x,y\n0,0\n#REF!,5\n9,9\n9,0\n", "line 3: column 1"),
        ("x_px,y_px\n0,0\n9,9\n9,0\n", "not a known unit"),
        ("x,y\nrods,rods\n0,0\n9,9\n9,0\n", "not a known unit"),
        ("tag,x,y\nblue,0,0\nyellow,3,0\nblue,0,5\nyellow,3,5\n", "no centre line"),
        (r#"{"crs": {"properties": {"name": "EPSG:2263"}}}"#, "EPSG:2263"),
    ];
    let refusal = |text: &str| import("", text.as_bytes(), &ImportOptions::default()).unwrap_err();
    for (text, cause) in cases {
        assert_has(&refusal(text).to_string(), &[cause]);
    }
    assert!(matches!(refusal(&"1,2\n".repeat(501_000)), ImportError::TooManyPoints));
}

#[test]
fn the_guide_s_drawing_is_imported_either_way_round_and_its_pits_work() {
    let scratch = Scratch::empty();
    scratch
        .write("lakeside.svg", std::fs::read(in_repository("docs/tracks/lakeside.svg")).unwrap());
    let mut turns = Vec::new();
    for (name, flag) in [("a.trk", "--png a.png"), ("b.trk", "--reverse")] {
        let result = scratch.json(&format!("track import lakeside.svg -o {name} {flag}"));
        assert!(result["rms_error_ft"].as_f64().unwrap() < 2.0, "{result}");
        let track = Track::read(&scratch.path(name)).unwrap();
        assert_eq!(result["segments"], track.segments().len());
        turns.push(
            track.segments().iter().map(|arc| arc.turn * arc.shape.size).sum::<f64>().round(),
        );
    }
    assert_eq!(turns, [6.0, -6.0]);
    assert!(scratch.bytes("a.png").starts_with(b"\x89PNG"));
    let car = &scratch.json("race a.trk -d novice --laps 4 --fuel 5 --seed 1")["cars"][0];
    assert!(car["laps"] == 4 && car["damage"] == 0 && car["pit_stops"] != 0, "{car}");
}

fn best_lap(track: &Arc<Track>, driver: &str) -> f64 {
    let result = super::time_trial(track, driver, &Default::default()).unwrap();
    assert_eq!(result.damage, 0, "{result:?}");
    result.best_lap_s.unwrap()
}

#[test]
#[ignore = "races on every built-in track twice"]
fn a_survey_of_a_built_in_track_gives_its_lap_time() {
    for original in built_in_tracks().iter().filter(|track| track.defects().count() == 0) {
        let copy = imported(&table(&survey(original), original.width())).track.into();
        let ratio = best_lap(&copy, "k1999") / best_lap(original, "k1999");
        assert!((ratio - 1.0).abs() <= 0.003, "{}: {ratio}", original.name());
    }
}

/// Each real circuit, with whether its line is dense.
static REAL_CIRCUITS: LazyLock<Vec<(Import, bool)>> = LazyLock::new(real_circuits);

fn real_circuits() -> Vec<(Import, bool)> {
    let files = std::fs::read_dir(in_repository("../shared/circuits")).unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| !path.ends_with("README.md"));
    assert!(paths.len() > 20);
    let circuit = |path: &std::path::PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        let options = ImportOptions {
            scale: name.contains("centerline").then_some(10.0),
            ..ImportOptions::default()
        };
        (import(name, &std::fs::read(path).unwrap(), &options).unwrap(), name.ends_with(".csv"))
    };
    paths.iter().map(circuit).collect()
}

#[test]
#[ignore = "needs the circuits in ../shared"]
fn real_circuits_are_followed_closely_by_few_segments() {
    let mut misses = String::new();
    for (Import { track, source, rms_error_ft, max_error_ft, .. }, is_dense) in
        REAL_CIRCUITS.clone()
    {
        let track = Track::parse(track.name(), trk::write(track.layout()).as_bytes()).unwrap();
        let length: f64 =
            source.iter().zip(source.iter().cycle().skip(1)).map(|(a, b)| a.distance(*b)).sum();
        let crosses = ["Suzuka", "jp-"].iter().any(|name| track.name().starts_with(name));
        let targets = [
            ("error", !is_dense || (rms_error_ft <= 2.0 && max_error_ft <= 8.0)),
            (
                "length",
                (track.length() / length - 1.0).abs() <= if is_dense { 0.003 } else { 0.01 },
            ),
            ("count", track.segments().len() as f64 <= 25.0 * track.length() / FEET_PER_MILE),
            ("shortest", track.segments().iter().all(|segment| segment.length >= 15.0)),
            ("warnings", track.warnings().count() == usize::from(crosses)),
        ];
        for (target, _) in targets.iter().filter(|(_, is_met)| !is_met) {
            writeln!(misses, "{}: {target}", track.name()).unwrap();
        }
    }
    assert_eq!(misses, "");
}

#[test]
#[ignore = "needs the circuits in ../shared"]
fn real_circuits_are_driven_unharmed() {
    for (import, _) in REAL_CIRCUITS.iter() {
        let track = Arc::new(import.track.clone());
        for driver in ["champion", "k1999", "neural", "novice"] {
            let car = &race(&track, &[driver], noisy(1, 2)).cars[0];
            assert_eq!((car.laps, car.damage), (2, 0), "{driver} on {}", track.name());
        }
        let car = &race(&track, &["novice"], Settings { fuel: Some(6.0), ..noisy(1, 4) }).cars[0];
        assert!(car.pit_stops > 0 && car.damage_taken == Some(0), "{}: {car:?}", track.name());
    }
}
