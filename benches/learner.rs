//! The fast learner's steps a second: on one thread and two, and against PyTorch.
//!
//! `cargo bench --bench learner`. The comparison runs `learner_torch.py` with the interpreter in
//! `PYTHON`, or else `python3`. It needs a machine that is otherwise idle.

use std::process::Command;
use std::time::{Duration, Instant};

use chicane::learn::{Learner, Settings, ValueLearner};
use chicane::task::thesis::{Recipe, Setup, System};

/// The best of a few spells, as other work on the machine can only slow one down.
fn steps_per_second(setup: &Setup, threads: usize) -> f64 {
    let simulation = setup.simulation();
    let mut learner = ValueLearner::new(&simulation, &setup.settings, 1).unwrap();
    let mut spell = || {
        let (started, before) = (Instant::now(), learner.trials());
        while started.elapsed() < Duration::from_millis(300) {
            learner.learn(&simulation).unwrap();
        }
        ((learner.trials() - before) * setup.settings.trial_steps()) as f64
            / started.elapsed().as_secs_f64()
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| (0..5).map(|_| spell()).fold(0.0, f64::max))
}

fn torch_steps_per_second() -> Result<f64, String> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/learner_torch.py");
    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    let output = Command::new(python).arg(script).output().map_err(|cause| cause.to_string())?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let rate = String::from_utf8_lossy(&output.stdout).trim().parse();
    rate.map_err(|_| complaint.lines().last().unwrap_or("it printed no number").to_owned())
}

fn main() {
    println!("{:24}{:>12}{:>12}{:>8}", "million steps a second", "1 thread", "2 threads", "ratio");
    let swimmers = [3, 10].map(|segments| System::Swimmer { segments });
    for system in [System::Pendulum, System::CartPole, System::Acrobot].into_iter().chain(swimmers)
    {
        let [one, two] =
            [1, 2].map(|threads| steps_per_second(&Recipe::default().setup(system), threads) / 1e6);
        println!("{:24}{one:12.2}{two:12.2}{:8.2}", system.to_string(), two / one);
    }

    // The script has the same task, network and parameters.
    let mut setup = Recipe::default().setup(System::Pendulum);
    setup.settings = Settings { shards: 1, lanes: 128, ..Settings::default() };
    let ours = steps_per_second(&setup, 1) / 1e6;
    print!("\npendulum with a 2 × 64 network, one thread: {ours:.2}; ");
    match torch_steps_per_second().map(|theirs| theirs / 1e6) {
        Ok(theirs) => println!("PyTorch: {theirs:.3}; ratio {:.1}", ours / theirs),
        Err(cause) => println!("PyTorch did not run: {cause}"),
    }

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("peak memory: {}", peak.trim());
    }
}
