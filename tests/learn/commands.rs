//! What `train` promises: the same bytes however a run is split, and clear refusals.

#[cfg(unix)]
use std::{process::Child, process::Stdio, time::Duration};

use crate::scratch::Scratch;

#[test]
fn threads_do_not_change_the_file_but_the_seed_does() {
    let scratch = Scratch::empty();
    let train = "train cartpole --trials 300 --costate-weight 1";
    scratch.run(&format!("{train} --threads 1 -o one"));
    scratch.run(&format!("{train} --threads 2 -o two"));
    scratch.run(&format!("{train} --seed 7 -o other"));
    assert!(scratch.bytes("one") == scratch.bytes("two"));
    assert!(scratch.bytes("one") != scratch.bytes("other"));
}

#[test]
fn every_method_resumes_to_the_bytes_of_an_unbroken_run() {
    let runs = [
        ("pendulum", "--seed 3 --assess-every 300", 400, 900),
        ("swimmer", "--segments 2", 20, 60),
        ("pendulum", "--preset thesis --rates vario-eta", 20, 50),
        ("pendulum", "--preset thesis --rates adam --side-by-side true", 32, 96),
        ("pendulum", "--method policy-iteration --grid 20", 7, 40),
        ("pendulum", "--method residual-gradient", 20, 50),
    ];
    for (task, flags, pause, end) in runs {
        let scratch = Scratch::empty();
        scratch.run(&format!("train {task} {flags} --trials {end} -o unbroken"));
        scratch.run(&format!("train {task} {flags} --trials {pause} -o resumed"));
        scratch.run(&format!("train {task} --resume --trials {end} -o resumed"));
        assert!(scratch.bytes("unbroken") == scratch.bytes("resumed"), "{task} {flags}");
    }
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_a_file_that_loads_and_resumes() {
    let scratch = Scratch::empty();
    let start = |name: &str| -> Child {
        let mut command = scratch.command(&format!("train pendulum --seconds 60 -o {name}"));
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !scratch.path(name).exists() {
            std::thread::sleep(Duration::from_millis(2));
        }
        child
    };
    for (name, signal, code) in
        [("stopped", libc::SIGINT, Some(130)), ("killed", libc::SIGKILL, None)]
    {
        let mut child = start(name);
        // SAFETY: the process is our child, and has not been waited for.
        unsafe { libc::kill(child.id() as i32, signal) };
        assert_eq!(child.wait().unwrap().code(), code);
        let end = scratch.json(&format!("eval {name}"))["trials"].as_u64().unwrap() + 200;
        scratch.run(&format!("train pendulum --resume --trials {end} -o {name}"));
        scratch.run(&format!("train pendulum --force --trials {end} -o unbroken"));
        assert!(scratch.bytes("unbroken") == scratch.bytes(name), "{name}");
    }
}

#[test]
fn divergence_stops_with_its_cause_and_keeps_a_policy() {
    for flags in ["--rate 1000", "--preset thesis --rate 1000"] {
        let scratch = Scratch::empty();
        scratch.refuses(
            &format!("train pendulum {flags} -o f"),
            1,
            &["diverged: the value function"],
        );
        assert!(scratch.json("eval f")["score"].is_f64());
        scratch.refuses("train pendulum --resume -o f", 1, &["no checkpoint"]);
    }
}

#[test]
fn a_trained_file_is_only_replaced_on_request() {
    let scratch = Scratch::empty();
    scratch.run("train pendulum --trials 0 -o f");
    let before = scratch.bytes("f");
    scratch.refuses("train pendulum -o f", 1, &["f exists"]);
    scratch.refuses(
        "train cartpole --resume -o f",
        1,
        &["trained on the task pendulum, not cartpole"],
    );
    scratch.refuses("train pendulum --resume --seed 9 -o f", 2, &["started with seed 1"]);
    scratch.refuses("train pendulum --resume --s-gamma 2 -o f", 2, &["started with s-gamma 0.7"]);
    scratch.refuses("train pendulum --force --width 17 -o f", 2, &["multiple of 16"]);
    assert!(scratch.bytes("f") == before);
    scratch.run("train cartpole --trials 0 --force -o f");
    assert_eq!(scratch.json("eval f")["task"], "cartpole");
}

#[test]
fn bad_requests_are_refused_before_training() {
    let scratch = Scratch::empty();
    let refusals = [
        ("pendulum", 2, "-o FILE"),
        ("pendulum -o no/such/folder", 1, "cannot write no/such/folder"),
        ("pendulum --resume -o f", 1, "cannot read f"),
        #[cfg(target_os = "linux")]
        ("pendulum --watch -o f", 1, "no display"),
        ("pendulum --seconds nan -o f", 2, "number of seconds"),
        ("pendulum --segments 3 -o f", 2, "--segments"),
        ("pendulum --neurons 20 -o f", 2, "--neurons does not apply to --approximator dense"),
        ("swimmer --preset thesis --mirror true -o f", 2, "--mirror does not apply"),
        ("pendulum --method value-iteration --features circular -o f", 2, "--features state"),
        ("pendulum --s-gamma 0 -o f", 2, "--s-gamma must be"),
        ("pendulum --method value-iteration --grid 5000 -o f", 2, "the limit is 4194304"),
        ("pendulum --method value-iteration --approximator cascade -o f", 2, "--approximator grid"),
        ("swimmer --approximator gaussian -o f", 2, "too large"),
        ("swimmer --segments 21 -o f", 2, "--segments must be from 2 to 20"),
    ];
    for (arguments, code, cause) in refusals {
        scratch.refuses(&format!("train {arguments}"), code, &[cause]);
    }
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 0);
}
