//! Checking, generating and finding tracks.

use std::f64::consts::PI;
use std::fs;
use std::path::Path;

use chicane::track::{Catalogue, Layout, PitLane, Report, Track, generate, trk};

use crate::racing::races::{built_in_tracks, custom, track};

fn warnings(track: &Track) -> String {
    Report::of(track).warnings.join("\n")
}

#[test]
fn only_the_built_in_tracks_that_are_meant_to_have_warnings() {
    for track in built_in_tracks() {
        let expected = match track.name() {
            "hook.trk" => {
                "does not close: it ends 7.23 ft from its start (0.67 ft past it, 7.19 ft to the right), \
                 pointing 1.00° too far left"
            }
            "lemniscate.trk" => "crosses itself: segments 1 and 5",
            _ => "",
        };
        assert_eq!(warnings(&track), expected, "{}", track.name());
    }
}

#[test]
fn a_turn_tighter_than_the_road_is_wide_gets_a_warning() {
    let pinched = custom(80.0, &[(0.0, 1200.0), (70.0, PI), (0.0, 1200.0), (70.0, PI)]);
    assert!(warnings(&pinched).starts_with("segment 2 has an inner radius of -10.0 ft"));
}

#[test]
fn a_pit_lane_that_cannot_work_gets_a_warning() {
    let kidney = track("kidney");
    let good = *kidney.pit();
    let cases = [
        (PitLane { speed: 0.0, ..good }, "speed limit"),
        (PitLane { entry: 9000.0, ..good }, "entry is not on the lap"),
        (PitLane { start: 1900.0, ..good }, "starts before its entry"),
        (PitLane { end: -300.0, ..good }, "ends before it starts"),
        (PitLane { exit: 0.0, ..good }, "exit comes before its end"),
        (PitLane { exit: 1200.0, ..good }, "too far round"),
    ];
    for (pit, expected) in cases {
        let flawed = Track::new("a.trk", Layout { pit, ..kidney.layout().clone() }).unwrap();
        assert!(warnings(&flawed).contains(expected), "{pit:?}: {}", warnings(&flawed));
    }
}

#[test]
fn generated_tracks_are_flawless_repeatable_and_varied() {
    let mut lengths = Vec::new();
    for seed in (0..200).chain([u64::MAX]) {
        let generated = generate(seed);
        let reread = Track::parse("a.trk", trk::write(generated.layout()).as_bytes()).unwrap();
        assert_eq!(warnings(&reread), "", "seed {seed}");
        assert_eq!(reread.layout(), generated.layout());
        lengths.push(generated.length().to_bits());
    }
    assert_eq!(generate(5), generate(5));
    lengths.sort_unstable();
    lengths.dedup();
    assert_eq!(lengths.len(), 201);
}

#[test]
fn names_need_neither_extension_nor_case_and_folders_come_first() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["MONZA.TRK", "hook.trk", "._hook.trk", "notes.txt"] {
        fs::write(folder.path().join(name), include_str!("../../tracks/kidney.trk")).unwrap();
    }
    let catalogue = Catalogue::new(vec![folder.path().into()]);
    for name in [Path::new("monza"), Path::new("Monza.trk"), &folder.path().join("monza")] {
        assert_eq!(catalogue.load(name).unwrap().name(), "MONZA.TRK");
    }
    assert_eq!(catalogue.load("hook").unwrap().length(), track("kidney").length());
    assert_eq!(catalogue.find_all(folder.path()).unwrap().len(), 2);
    assert_eq!(
        catalogue.load("monsa").unwrap_err().to_string(),
        "no track is called 'monsa'; did you mean 'MONZA'?"
    );
}

#[test]
fn flowing_tracks_are_narrow_and_flawless_and_their_arcs_meet() {
    let (mut arcs, mut joined) = (0, 0);
    for seed in 0..20 {
        let track = chicane::track::generate_flowing(seed);
        assert_eq!(warnings(&track), "", "seed {seed}");
        assert!((30.0..=52.0).contains(&track.width()));
        assert!(track.segments().iter().all(|segment| segment.length >= 15.0));
        for [arc, next] in track.segments().array_windows().filter(|[arc, _]| !arc.is_straight()) {
            assert!(arc.inner_radius > 11.9);
            (arcs, joined) = (arcs + 1, joined + usize::from(!next.is_straight()));
        }
    }
    assert!(4 * joined > arcs, "{joined} of {arcs}");
}
