//! Stored files: the committed samples, and files that are not what they should be.

use std::path::Path;

use chicane::learn::mechanism::{SUBSTEPS, Test};
use chicane::learn::{TrainedFile, TrainedFileError};
use chicane::task::thesis::Trained;

use crate::scratch::Scratch;

/// Each sample was written by `chicane train NAME --slim`; the swimmer has 3 segments.
pub fn sample(name: &str) -> TrainedFile {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/learn/samples");
    TrainedFile::load(&folder.join(format!("{name}.policy"))).unwrap()
}

#[test]
fn samples_score_as_they_did_and_halving_the_step_hardly_moves_that() {
    for name in ["pendulum", "cartpole", "acrobot", "swimmer"] {
        let file = sample(name);
        let Trained { simulation, mut policy, .. } = Trained::open(&file).unwrap();
        let mut test = simulation.mechanism().test();
        let mut score =
            |test: &Test, substeps| simulation.run_test(test, &mut policy, substeps).score;
        // A gait is chaotic: in 50 s, a rounding error can grow to 2% of the distance.
        let swims = name == "swimmer";
        assert!(
            (score(&test, SUBSTEPS) / file.kept.score - 1.0).abs()
                < if swims { 0.03 } else { 0.01 },
            "{name}"
        );
        if swims {
            test.seconds = 2.0;
        }
        assert!((score(&test, 2 * SUBSTEPS) / score(&test, SUBSTEPS) - 1.0).abs() < 0.01, "{name}");
    }
}

#[test]
fn eval_does_not_draw_over_the_trained_file() {
    let (scratch, bytes) = (Scratch::empty(), sample("pendulum").to_bytes());
    scratch.write("f", &bytes);
    scratch.refuses("eval f --png ./f", 2, &["is the trained file itself"]);
    assert_eq!(scratch.bytes("f"), bytes);
}

#[test]
fn no_cut_or_flipped_bit_goes_unnoticed() {
    let bytes = sample("pendulum").to_bytes();
    for place in (0..bytes.len()).step_by(7) {
        assert!(TrainedFile::from_bytes(&bytes[..place]).is_err());
        let mut flipped = bytes.clone();
        flipped[place] ^= 4;
        assert!(TrainedFile::from_bytes(&flipped).is_err());
    }
}

#[test]
fn a_policy_that_does_not_fit_its_setup_is_refused() {
    let mut file = sample("pendulum");
    file.header = sample("acrobot").header;
    assert!(matches!(
        Trained::open(&file),
        Err(TrainedFileError::Malformed { part: "policy", .. })
    ));
}

#[test]
fn eval_names_what_is_wrong_with_a_file() {
    let scratch = Scratch::empty();
    let bytes = sample("pendulum").to_bytes();
    let files = [
        ("cut", &bytes[..bytes.len() / 2], "cut: the file is cut short"),
        ("stub", &bytes[..20], "stub: the file is cut short"),
        ("foreign", b"GIF89a", "foreign: not a trained file"),
        ("newer", b"chicane trained policy, format 3\nabcd", "not version 1 or 2"),
    ];
    for (name, content, cause) in files {
        scratch.write(name, content);
        scratch.refuses(&format!("eval {name}"), 1, &[cause]);
    }
}
