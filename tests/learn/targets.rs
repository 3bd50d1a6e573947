//! The default runs reach what the manual says. `cargo bench --bench thesis` has more seeds.

use crate::scratch::Scratch;

fn check(task: &str, least: &[(&str, f64)]) {
    let scratch = Scratch::empty();
    scratch.run(&format!("train {task} -o f"));
    let figures = scratch.json("eval f");
    for (name, least) in least {
        assert!(figures[name].as_f64().unwrap() >= *least, "{name} is {}", figures[name]);
    }
}

#[test]
fn pendulum() {
    check("pendulum", &[("score", 0.68), ("upright_s", 7.0)]);
}

#[test]
#[ignore = "trains for some seconds"]
fn cartpole() {
    check("cartpole", &[("score", 0.79), ("upright_s", 8.0)]);
}

#[test]
#[ignore = "trains for a minute"]
fn acrobot() {
    check("acrobot", &[("upright_s", 20.0), ("random_starts_upright", 0.9)]);
}

#[test]
#[ignore = "trains for half a minute"]
fn swimmer() {
    check("swimmer", &[("score", 111.0), ("last_score", 111.0), ("return_m", 100.0)]);
}
