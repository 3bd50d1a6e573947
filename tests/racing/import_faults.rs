//! Centre lines as maps, loggers, games and drawing programs write them: right, or refused.

use chicane::track::import::{ImportError, ImportOptions, import};
use glam::{DVec2, dvec2};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::imports::{degrees, furthest, gpx, imported, rows, survey};
use super::races::track;
use crate::scratch::{Scratch, assert_has, in_repository};

fn sample(name: &str) -> String {
    std::fs::read_to_string(in_repository("tests/racing/samples/import").join(name)).unwrap()
}

fn refusal(text: &str) -> ImportError {
    import("", text.as_bytes(), &ImportOptions::default()).unwrap_err()
}

fn map(ways: &[(Value, Vec<DVec2>)]) -> String {
    let feature = |(tags, points): &(Value, Vec<DVec2>)| {
        let points: Vec<_> = points.iter().map(|&point| degrees(point).to_array()).collect();
        json!({"properties": tags, "geometry": {"type": "LineString", "coordinates": points}})
    };
    json!({"features": Vec::from_iter(ways.iter().map(feature))}).to_string()
}

/// A closed line of 120 sides, anticlockwise, in metres.
fn ring() -> Vec<DVec2> {
    let point = |step: u32| {
        let (sin, cos) = libm::sincos(f64::from(step % 120 * 3).to_radians());
        dvec2(300.0 * cos + 30.0 * sin * sin, 170.0 * sin)
    };
    (0..=120).map(point).collect()
}

fn pit_lane(ring: &[DVec2], from: usize) -> Vec<DVec2> {
    let beside = ring[from + 2..from + 15].iter().map(|point| *point * 1.07);
    [ring[from]].into_iter().chain(beside).chain([ring[from + 16]]).collect()
}

#[test]
fn each_sample_gives_its_circuit() {
    for (name, length) in [
        ("pit-lane-joined.geojson", 7197.0),
        ("lap-times-above-header.csv", 7205.0),
        ("height-is-y.csv", 7191.0),
        ("one-wild-fix.gpx", 7210.0),
        ("ends-beside-start.gpx", 2878.0),
        ("handle-points-back.svg", 4686.0),
        ("nested-x2.svg", 6411.0),
        ("use.svg", 3205.0),
        ("transform-none.svg", 3205.0),
        ("epsg3857.geojson", 3205.0),
    ] {
        let track = imported(&sample(name)).track;
        assert!((track.length() - length).abs() < 3.0, "{name}: {}", track.length());
        assert_eq!(track.warnings().next(), None, "{name}");
    }
    assert!(matches!(refusal(&sample("hidden-wins.svg")), ImportError::Open { .. }));
    assert_has(&imported(&sample("one-wild-fix.gpx")).notes[0], &["point 41", "47.202659"]);
}

#[test]
fn a_step_back_leaves_no_kink() {
    let track = imported(&sample("handle-points-back.svg")).track;
    assert!(track.segments().iter().all(|arc| arc.is_straight() || arc.inner_radius > 150.0));
}

#[test]
fn a_map_gives_one_track_however_its_ways_are_cut_ordered_and_turned() {
    let ring = ring();
    let tidy =
        imported(&map(&[(json!({}), ring[..=60].into()), (json!({}), ring[60..].into())])).track;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..12 {
        let mut cuts: Vec<usize> =
            (0..5).map(|_| random.random_range(1..120)).chain([0, 120]).collect();
        cuts.sort_unstable();
        let mut ways: Vec<_> =
            cuts.array_windows().map(|&[from, to]| (json!({}), ring[from..=to].to_vec())).collect();
        let pit_tags = [
            None,
            Some(json!({})),
            Some(json!({"raceway": "pit_lane"})),
            Some(json!({"name": "Boxengasse"})),
        ];
        let lane = pit_lane(&ring, random.random_range(15..30));
        ways.extend(pit_tags[case % 4].clone().map(|tags| (tags, lane)));
        ways[0].0 = json!({"oneway": "yes"});
        ways[1..].iter_mut().filter(|_| random.random()).for_each(|(_, points)| points.reverse());
        ways.shuffle(&mut random);
        assert_eq!(imported(&map(&ways)).track.layout(), tidy.layout(), "case {case}");
    }
}

#[test]
fn a_map_s_layouts_are_listed_without_its_pit_lane_and_other_roads() {
    let (scratch, ring) = (Scratch::empty(), ring());
    let raceway = |name| json!({"highway": "raceway", "oneway": "yes", "name": name});
    scratch.write(
        "map.geojson",
        map(&[
            (raceway("Pit Lane"), pit_lane(&ring, 5)),
            (raceway("Pit Straight"), ring[..=40].into()),
            (raceway("Forest"), ring[40..=80].into()),
            (raceway("Link"), vec![ring[40], dvec2(-190.0, 80.0), dvec2(-190.0, -80.0), ring[80]]),
            (raceway("Last"), ring[80..].into()),
            (json!({"highway": "service"}), vec![ring[3], DVec2::ZERO, ring[60]]),
        ]),
    );
    let command = "track import map.geojson -o out.trk";
    let (_, message) = scratch.ends(command, 1);
    assert_has(&message, &["ft)  Forest", "ft)  Link", "--path"]);
    assert_eq!(message.matches("miles").count(), 2, "{message}");
    let length = scratch.json(&format!("{command} --path forest"))["length_ft"].as_f64().unwrap();
    assert!((length - imported(&gpx(&ring)).track.length()).abs() < 3.0);
}

#[test]
fn a_broken_circuit_and_a_town_are_refused() {
    let ring = ring();
    let ways = [pit_lane(&ring, 20), ring[..50].into(), ring[75..].into()];
    assert_has(&refusal(&map(&ways.map(|way| (json!({}), way)))).to_string(), &["open path"]);
    let street = |index: u32| {
        let corner = 50.0 * dvec2(f64::from(index / 100), f64::from(index / 2 % 50));
        (json!({}), vec![corner, corner + 50.0 * DVec2::AXES[index as usize % 2]])
    };
    for count in [400, 5000] {
        let town = map(&Vec::from_iter((0..count).map(street)));
        assert!(matches!(refusal(&town), ImportError::TooManyJunctions));
    }
}

#[test]
fn wild_fixes_titles_and_heights_change_nothing() {
    let kidney = track("kidney");
    let points = survey(&kidney);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for case in 0..6 {
        let (mut log, first, run) =
            (points.clone(), random.random_range(0..points.len() - 3), 1 + case % 3);
        let leap = [40.0, 3e4][case % 2]
            * dvec2(random.random_range(1.0..2.0), random.random_range(-2.0..2.0));
        log[first..first + run].iter_mut().for_each(|point| *point += leap);
        let mended = imported(&gpx(&log));
        assert_eq!(mended.notes.len(), run, "{:?}", mended.notes);
        assert_has(&mended.notes[0], &[&format!("point {} ", first + 1)]);

        let title = rows(&log[..case], |_| "Sector,61.2,60.4".into());
        let slope = random.random_range(0.0..0.05);
        let table = rows(&points, |at| {
            let mut cells = vec![at.x, at.y];
            cells.insert(case % 3, 80.0 + slope * at.y);
            format!("{},{},{}", cells[0], cells[1], cells[2])
        });
        for copy in [mended, imported(&format!("{title}x,y,z\n{table}"))] {
            assert!(furthest(&kidney, &copy.track) < 2.0, "case {case}");
        }
    }
}

#[test]
fn units_kml_and_shapes_give_true_lengths() {
    let ring = ring();
    let scaled = |metres: f64| rows(&ring, |at| format!("{},{}", at.x / metres, at.y / metres));
    let places =
        |gap: &str| rows(&ring, |at| format!("{}{gap}{}{gap}0", degrees(at).x, degrees(at).y));
    let recorded = places(" ").trim().replace('\n', "</coord><coord>");
    let length = imported(&scaled(1.0)).track.length();
    for text in [
        format!("x,y\nft,ft\n{}", scaled(0.3048)),
        format!("x_yd,y_yd\n{}", scaled(0.9144)),
        format!("X [km],Y [km]\n{}", scaled(1000.0)),
        format!("<kml><LineString><coordinates>{}</coordinates></LineString></kml>", places(", ")),
        format!("<kml><Track><coord>{recorded}</coord></Track></kml>"),
    ] {
        assert!((imported(&text).track.length() - length).abs() < 3.0, "{text:.60}");
    }
    let page = r#"<svg width="210mm" height="297mm" viewBox="0 0 420 594">
        <rect width="420" height="594" fill="white"/><circle r="5" stroke="red"/>
        <circle r="200" stroke="red" opacity="0"/>
        <rect x="20" y="20" width="200" height="400" rx="60" fill="none" stroke="red"/></svg>"#;
    assert!((imported(page).track.length() - 3599.0).abs() < 3.0);
}

#[test]
fn an_unclear_height_is_settled_by_naming_the_columns() {
    let scratch = Scratch::empty();
    scratch.write(
        "lap.csv",
        format!("x,y,z\n{}", rows(&ring(), |at| format!("{},{},{}", at.x, at.x / 2.0, at.y))),
    );
    let command = "track import lap.csv -o out.trk --force";
    scratch.refuses(command, 1, &["height", "--columns x,z"]);
    let [named, numbered] =
        ["x,z", "1,3"].map(|pair| scratch.json(&format!("{command} --columns {pair}")));
    assert_eq!(named, numbered);
    scratch.refuses(&format!("{command} --columns x,q"), 1, &["no two columns"]);
}

#[test]
fn a_track_that_strays_is_drawn_but_not_saved() {
    let scratch = Scratch::empty();
    scratch.write("wedge.svg", r#"<svg><path d="M0,0L400,0L200,-150z"/></svg>"#);
    let (_, message) = scratch.ends("track import wedge.svg -o out.trk --png out.png", 1);
    assert_has(&message, &["strays 65 ft", "into the source's lap"]);
    assert!(!message.contains("--scale") && !scratch.path("out.trk").exists());
    assert!(scratch.bytes("out.png").starts_with(b"\x89PNG"));
}

#[test]
fn a_table_s_titles_and_columns_give_its_unit_or_projection() {
    let ring = ring();
    let feet = rows(&ring, |at| format!("{},{}", at.x / 0.3048, at.y / 0.3048));
    let mercator = rows(&ring, |at| {
        let DVec2 { x, y } = degrees(at).map(f64::to_radians);
        format!("{},{}", 6_378_137.0 * x, 6_378_137.0 * libm::asinh(libm::tan(y)))
    });
    let length = imported(&gpx(&ring)).track.length();
    for text in [
        format!("# EPSG:3857\nx,y\n{mercator}"),
        format!("x,y,srid\n{}", mercator.replace('\n', ",3857\n")),
        format!("mercator_x,mercator_y\n{mercator}"),
        format!("x_3857,y_3857\n{mercator}"),
        format!("Units: feet\nx,y\n{feet}"),
        format!("# Coordinates are in feet\n{feet}"),
        format!("x,y,unit\n{}", feet.replace('\n', ",ft\n")),
        format!("Rechtswert [ft],Hochwert [ft]\n{feet}"),
        format!("xft,yft\n{feet}"),
        format!("Transverse Mercator\nx_ft,y_ft\n{feet}"),
    ] {
        assert!((imported(&text).track.length() - length).abs() < 3.0, "{text:.60}");
    }
    for (head, cause) in [
        ("CRS: EPSG:2263\nx,y", "EPSG:2263"),
        ("pixel_x,pixel_y", "pixels"),
        ("x in rods,y in rods", "rods"),
        ("Units: chains\nx,y", "chains"),
    ] {
        assert_has(&refusal(&format!("{head}\n{feet}")).to_string(), &[cause]);
    }
}

#[test]
fn a_kart_track_does_not_stand_in_for_a_broken_circuit() {
    let ring = ring();
    let kart = Vec::from_iter(ring.iter().map(|point| *point * 0.6));
    let raceway = json!({"highway": "raceway"});
    for (tags, pieces) in [
        (&raceway, vec![&ring[..90]]),
        (&raceway, vec![&ring[..38], &ring[40..78], &ring[80..118]]),
        (&json!({}), vec![&ring[..90]]),
    ] {
        let ways = pieces.into_iter().chain([&kart[..]]).map(|way| (tags.clone(), way.to_vec()));
        assert!(matches!(refusal(&map(&Vec::from_iter(ways))), ImportError::Several(_)));
    }
}

#[test]
fn paths_drawn_by_hand_are_joined_and_a_hidden_draft_is_left_out() {
    let ring = ring();
    let path = |visibility: u8, points: &[DVec2], scale: f64| {
        let list =
            rows(points, |at| format!("{},{}", degrees(at * scale).x, degrees(at * scale).y));
        let line = format!("<LineString><coordinates>{list}</coordinates></LineString>");
        format!("<Placemark><visibility>{visibility}</visibility>{line}</Placemark>")
    };
    let paths = [path(0, &ring, 2.0), path(1, &ring[..=60], 1.005), path(1, &ring[60..], 0.995)];
    let length = imported(&format!("<kml>{}</kml>", paths.concat())).track.length();
    assert!((length / imported(&gpx(&ring)).track.length() - 1.0).abs() < 0.002);
}

#[test]
fn a_track_that_is_too_short_or_crosses_itself_is_refused() {
    let square = refusal(r#"<svg><path d="M0,0h100v100h-100z"/></svg>"#);
    assert_has(&square.to_string(), &["and the source 1312 ft", "differ most"]);
    // The two sides of this waist all but touch.
    let waist = r#"<svg><path d="M0,0 C100,0 150,99.99 300,99.99 C450,99.99 500,0 600,0
        a100,100 0 0 1 0,200 C500,200 450,100.01 300,100.01 C150,100.01 100,200 0,200
        a100,100 0 0 1 0,-200z"/></svg>"#;
    assert_has(&refusal(waist).to_string(), &["crosses itself where the source does not"]);
}
