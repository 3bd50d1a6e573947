//! The tools for experiments: `--from`, `--seeds`, several files in `eval`, and the exports.

use chicane::learn::TrainedFile;
use chicane::task::thesis::Trained;

use crate::scratch::{Scratch, assert_has};

const QUICK: &str = "pendulum --preset thesis --trials 40 --assess-every 20";

#[test]
fn a_run_starts_with_the_policy_and_the_parameters_of_its_origin() {
    let runs = [
        ("pendulum", "--width 16 --trials 200", "--s-lambda 2"),
        ("pendulum", "--width 16 --trials 200", "--method td --control linear --gain 100"),
        ("pendulum", "--preset thesis --s-gamma 0.5 --trials 200", "--rates adam"),
        ("pendulum", "--method value-iteration --grid 30", ""),
        ("underwater", "--trials 2 --lessons 1 --duration 20", ""),
    ];
    for (task, first, second) in runs {
        let scratch = Scratch::empty();
        scratch.run(&format!("train {task} {first} --assess-every 9999 -o first"));
        scratch.run(&format!("train {task} --from first {second} --trials 0 -o second"));
        let [first, second] = ["eval first", "eval second"].map(|line| scratch.json(line));
        assert_eq!(second["started_from"], "first");
        assert_eq!((&first["preset"], &first["score"]), (&second["preset"], &second["score"]));
    }
}

#[test]
fn another_task_other_inputs_or_another_network_is_refused_in_words() {
    let scratch = Scratch::empty();
    scratch.run("train pendulum --width 16 --trials 0 -o f");
    let refusals = [
        ("cartpole --from f", "trained on the task pendulum, not cartpole"),
        ("pendulum --from f --width 32", "it has width 16, and this run has 32"),
        ("pendulum --from f --features state", "features tailored, and this run has state"),
        ("pendulum --from f --approximator cascade --method td", "approximator dense"),
        ("racer --from td --features line", "features dac, and this run has line"),
        ("pendulum --from nothing", "cannot read nothing"),
    ];
    for (arguments, cause) in refusals {
        scratch.refuses(&format!("train {arguments} -o g"), 1, &[cause]);
    }
    scratch.refuses("train pendulum --from f --force -o f", 2, &["itself"]);
    assert_eq!(scratch.files("").len(), 1);
}

#[test]
fn a_built_in_racer_is_scored_and_trained_on_another_track() {
    let scratch = Scratch::new();
    let built_in = scratch.json("eval td --track oval");
    assert_eq!(built_in["results"][0]["track"], "oval.trk");
    assert_eq!(built_in["score"], scratch.json("bench oval -d td")["results"][0]["best_mph"]);
    scratch.run("train racer --from td --track oval --cushion 7 --crash 2 --trials 0 -o f");
    let own = scratch.json("eval f");
    assert_eq!((&own["score"], &own["tracks"]), (&built_in["score"], &1.into()));
    assert_eq!(own["setup"]["reward"]["cushion_ft"], 7.0);
    scratch.refuses("train racer --from td --straying 1 -o g", 2, &["only to --features line"]);
}

#[test]
fn a_sweep_makes_the_files_of_single_runs_and_resumes() {
    let scratch = Scratch::empty();
    scratch.run(&format!("train {QUICK} --seed 5 -o alone"));
    scratch.run(&format!("train {} --seed 4 --seeds 3 -o s.policy", QUICK.replace("40", "10")));
    scratch.refuses(&format!("train {QUICK} --seeds 4 -o s.policy"), 1, &["s-4.policy exists"]);
    scratch.run("train pendulum --resume --trials 40 --seed 4 --seeds 3 -o s.policy");
    assert!(scratch.bytes("alone") == scratch.bytes("s-5.policy"));
    assert_eq!(scratch.files("").len(), 4);
}

#[test]
fn a_resumed_sweep_trains_the_seeds_that_have_no_file_yet() {
    let scratch = Scratch::empty();
    scratch.run(&format!("train {QUICK} --rate 0.02 --seeds 3 -o whole"));
    scratch.run(&format!("train {QUICK} --rate 0.02 -o killed-1"));
    scratch.run("train pendulum --resume --seeds 3 -o killed");
    for seed in 1..=3 {
        assert!(
            scratch.bytes(&format!("whole-{seed}")) == scratch.bytes(&format!("killed-{seed}"))
        );
    }
    scratch.refuses("train pendulum --resume --seeds 3 -o none", 1, &["cannot read none-1"]);
}

#[cfg(unix)]
#[test]
fn a_sweep_that_is_killed_resumes_every_seed_from_its_origin() {
    let scratch = Scratch::empty();
    scratch.run(&format!("train {QUICK} -o origin"));
    let sweep = "train pendulum --from origin --seeds 3 --threads 1";
    let mut command = scratch.command(&format!("{sweep} --seconds 60 -o killed"));
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    while !scratch.path("killed-3").exists() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    scratch.run("train pendulum --resume --seeds 3 --trials 40 -o killed");
    scratch.run("train pendulum --from origin --seed 3 --trials 40 -o alone");
    assert!(scratch.bytes("killed-3") == scratch.bytes("alone"));
}

#[test]
fn a_resumed_sweep_leaves_a_finished_slim_seed_as_it_is() {
    let scratch = Scratch::empty();
    scratch.run(&format!("train {QUICK} --slim -o s-1"));
    let finished = scratch.bytes("s-1");
    scratch.run("train pendulum --resume --slim --seeds 2 -o s");
    assert!(scratch.bytes("s-1") == finished);
    assert_eq!(scratch.json("eval s-2")["trials"], 40);
}

#[test]
fn several_files_are_given_with_their_spread() {
    let scratch = Scratch::empty();
    scratch.run(&format!("train {QUICK} --seeds 2 -o s"));
    scratch.run(&format!("train {QUICK} --rate 0.5 -o other"));
    let report = scratch.json("eval s-1 other s-2 --curve c.csv --png c.png");
    let experiment = &report["experiments"][0];
    assert_eq!(experiment["files"], serde_json::json!(["s-1", "s-2"]));
    let [a, b] = [0, 2].map(|run| report["results"][run]["score"].as_f64().unwrap());
    let spread = &experiment["spread"]["score"];
    assert_eq!((&spread["mean"], &spread["least"]), (&((a + b) / 2.0).into(), &a.min(b).into()));
    assert!(scratch.bytes("c.png").starts_with(b"\x89PNG"));

    let table = scratch.read("c.csv");
    assert_has(&table, &["file,seed,trials,score,merit,mean_value,mean_squared_hamiltonian\n"]);
    assert_eq!(table.lines().count(), 1 + 3 * 3);
    let first = &report["results"][0];
    let kept = &first["curve"][first["kept_after_trials"].as_u64().unwrap() as usize / 20];
    assert_eq!(kept["mean_squared_hamiltonian"], first["mean_squared_hamiltonian"]);
    scratch.refuses("eval s-1 td", 1, &["td: it was trained on the task racer, not pendulum"]);
    scratch.refuses("eval s-1 s-2 --weights w", 2, &["one trained file"]);
    scratch.refuses("eval s-1 --track hook", 2, &["does not apply to pendulum"]);
}

/// The formulas of the manual.
const FORWARD: &str = "
import sys, numpy as np
arrays, x = np.load(sys.argv[1]), np.array([0.3, -0.2, 0.5])
if 'weights' in arrays:
    w = arrays['weights']
    y = np.zeros(len(w))
    y[:4] = [1, *x]
    for i in range(1, len(w) - 1):
        a = w[i] @ y
        y[i] += a / np.sqrt(1 + a * a)
    print(w[-1] @ y)
else:
    for layer in range(len(arrays.files) // 2):
        a = x @ arrays[f'weights_{layer}'] + arrays[f'biases_{layer}']
        x = np.where(a > 1, a, np.clip((a + 1) / 2, 0, 1) ** 2)
    print(a[0])
";

#[test]
#[ignore = "needs python3 with NumPy"]
fn numpy_computes_the_same_value_from_the_weights() {
    for train in [QUICK, "pendulum --trials 100"] {
        let scratch = Scratch::empty();
        scratch.run(&format!("train {train} -o f"));
        scratch.run("eval f --weights w.npz");
        scratch.write("forward.py", FORWARD);
        let printed =
            crate::scratch::succeed(scratch.start("/usr/bin/python3", "forward.py w.npz"));
        let mut trained = Trained::open(&TrainedFile::load(&scratch.path("f")).unwrap()).unwrap();
        let value = trained.policy.evaluate(&[0.3, -0.2, 0.5], &mut [0.0; 3]);
        assert!((printed.trim().parse::<f64>().unwrap() - value).abs() < 1e-5, "{train}");
    }
}
