//! Trained files that version 0.1.0 wrote: each keeps its score, and goes on as it would have then.

use std::fs;

use serde_json::Value;

use crate::scratch::{Scratch, in_repository};

const RELEASED: &str = "tests/released/654e5be";

/// A scratch folder with a copy of the file, called `f`.
fn holding(folder: &str, name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("f", fs::read(in_repository(folder).join(name)).unwrap());
    scratch
}

#[test]
fn each_keeps_its_score() {
    let scores = fs::read(in_repository(RELEASED).join("scores.json")).unwrap();
    let scores: serde_json::Map<String, Value> = serde_json::from_slice(&scores).unwrap();
    assert_eq!(scores.len(), 6);
    for (name, score) in scores {
        assert_eq!(holding(RELEASED, &name).json("eval f")["score"], score, "{name}");
    }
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
        (RELEASED, "cartpole-thesis", "cartpole", 503, -0.9866130139813936),
        (RELEASED, "pendulum-fast", "pendulum", 2304, 0.6859191643910851),
        (RELEASED, "racer-line", "racer", 3043, 70.60826131263643),
        (RELEASED, "racer-thesis", "racer", 1503, 45.73000674385408),
        (RELEASED, "swimmer", "swimmer", 1092, 0.9705908343794594),
        (RELEASED, "underwater", "underwater", 6, -8.031525827679305),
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
