//! Trained files that released versions wrote: each keeps its score, and can be resumed.

use std::fs;

use serde_json::Value;

use crate::scratch::{Scratch, in_repository};

const FIRST: &str = "tests/released/654e5be";
const SECOND: &str = "tests/released/ba59fa1";

/// A scratch folder with a copy of the file, called `f`.
fn holding(folder: &str, name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("f", fs::read(in_repository(folder).join(name)).unwrap());
    scratch
}

#[test]
fn each_keeps_its_score() {
    for (folder, count) in [(FIRST, 6), (SECOND, 4)] {
        let scores = fs::read(in_repository(folder).join("scores.json")).unwrap();
        let scores: serde_json::Map<String, Value> = serde_json::from_slice(&scores).unwrap();
        assert_eq!(scores.len(), count);
        for (name, score) in scores {
            assert_eq!(holding(folder, &name).json("eval f")["score"], score, "{name}");
        }
    }
}

/// Its own version reaches a mean value of −85.8. Weights that were not rescaled would give 1/26 of it.
#[test]
fn a_td_checkpoint_of_format_1_is_migrated_with_its_values_and_goes_on() {
    let scratch = holding(FIRST, "racer-thesis.policy");
    let before = scratch.json("eval f");
    scratch.run("train racer --resume --trials 1 -o f");
    assert!(scratch.bytes("f").starts_with(b"chicane trained policy, format 2\n"));
    assert_eq!(scratch.json("eval f")["last_score"], before["last_score"]);
    scratch.run("train racer --resume --trials 1503 -o f");
    let after = scratch.json("eval f");
    assert_eq!(after["trials"], 1503);
    let last = after["curve"].as_array().unwrap().last().unwrap();
    assert!(last["score"].as_f64().unwrap() > 40.0, "{last}");
    assert!((last["mean_value"].as_f64().unwrap() + 85.8).abs() < 5.0, "{last}");
}

#[test]
fn a_network_of_truncated_gaussians_keeps_its_figures() {
    let report = holding("tests/learn/samples", "gaussian.policy").json("eval f");
    let kept = super::files::sample("gaussian").kept;
    assert_eq!(report["score"], kept.score);
    let squared_hamiltonian = kept.diagnostics.unwrap().mean_squared_hamiltonian;
    assert_eq!(report["mean_squared_hamiltonian"], squared_hamiltonian);
}

#[test]
fn each_resumes_to_the_score_that_its_own_version_reaches() {
    let runs = [
        (FIRST, "cartpole-thesis", "cartpole", 503, -0.9866130139813936),
        (FIRST, "pendulum-fast", "pendulum", 2304, 0.6859191643910851),
        (FIRST, "racer-line", "racer", 3043, 70.60826131263643),
        (FIRST, "swimmer", "swimmer", 1092, 0.9705908343794594),
        (FIRST, "underwater", "underwater", 6, -8.031525827679305),
        (SECOND, "cartpole-thesis", "cartpole", 401, -0.9803407750467935),
        (SECOND, "pendulum-fast", "pendulum", 1024, 0.6793743117277049),
        (SECOND, "racecraft", "racecraft", 144, 1.0),
        (SECOND, "racer-line", "racer", 1550, 74.54117504338106),
        ("tests/learn/samples", "policy-iteration", "pendulum", 8, 0.09951241290990066),
        ("tests/learn/samples", "residual-gradient", "pendulum", 8, -0.9999843599449064),
    ];
    for (folder, name, task, trials, score) in runs {
        let scratch = holding(folder, &format!("{name}.policy"));
        scratch.run(&format!("train {task} --resume --trials {trials} -o f"));
        let report = scratch.json("eval f");
        assert_eq!(report["trials"], trials, "{name}");
        let reached = report["last_score"].as_f64().unwrap();
        assert!((reached - score).abs() < 1e-12, "{name}: {reached}");
    }
}
