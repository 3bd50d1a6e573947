//! The fast learner's steps a second: on one thread and two, and against PyTorch. And the trials a
//! second of the thesis's learner, which `cargo bench --bench learner -- thesis` gives alone.
//!
//! `cargo bench --bench learner`. The comparison runs `learner_torch.py` with the interpreter in
//! `PYTHON`, or else `python3`. It needs a machine that is otherwise idle.

use std::process::Command;
use std::time::{Duration, Instant};

use chicane::learn::mechanism::Simulation;
use chicane::learn::settings::Recipe;
use chicane::learn::{Learner, Preset, Settings, ValueLearner};
use chicane::task::thesis::{System, ThesisSetup};
use rayon::{ThreadPool, ThreadPoolBuilder};

const SPELLS: usize = 31;

/// A learner with threads of its own.
struct Runner<'a> {
    simulation: &'a Simulation,
    learner: ValueLearner<Simulation>,
    trial_steps: u64,
    pool: ThreadPool,
}

impl<'a> Runner<'a> {
    fn new(setup: &ThesisSetup, simulation: &'a Simulation, threads: usize) -> Self {
        Self {
            simulation,
            learner: ValueLearner::new(simulation, &setup.settings, 1).unwrap(),
            trial_steps: setup.settings.trial_steps(),
            pool: ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
        }
    }

    /// Millions of steps a second, over a short spell.
    fn rate(&mut self) -> f64 {
        self.pool.install(|| {
            let (started, before) = (Instant::now(), self.learner.trials());
            while started.elapsed() < Duration::from_millis(100) {
                self.learner.learn(self.simulation).unwrap();
            }
            let steps = (self.learner.trials() - before) * self.trial_steps;
            steps as f64 / started.elapsed().as_secs_f64() / 1e6
        })
    }
}

fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Spells alternate, because a shared machine's speed drifts. Two learners that never wait for each
/// other show the most that its second core can give.
fn compare_threads(system: System) {
    let setup = ThesisSetup::new(Recipe::default(), system);
    let simulation = setup.simulation();
    let [mut one, mut other, mut two] =
        [1, 1, 2].map(|threads| Runner::new(&setup, &simulation, threads));
    let spells = [(); SPELLS].map(|()| {
        let (single, double) = (one.rate(), two.rate());
        let apart = std::thread::scope(|scope| {
            let beside = scope.spawn(|| other.rate());
            one.rate() + beside.join().unwrap()
        });
        [single, double, double / single, apart / single]
    });
    let cells = [0, 1, 2, 3]
        .map(|column| format!("{:12.2}", median(spells.iter().map(|spell| spell[column]))));
    println!("{:24}{}", system.to_string(), cells.concat());
}

/// TD(λ) on the swimmer, one trial after another and side by side.
fn compare_lanes(segments: usize) {
    let system = System::Swimmer { segments };
    let rates = [false, true].map(|side_by_side| {
        let recipe = Recipe { preset: Preset::Thesis, ..Recipe::default() };
        let mut setup = ThesisSetup::new(recipe, system);
        setup.settings.side_by_side = side_by_side;
        let simulation = setup.simulation();
        let mut runner = Runner::new(&setup, &simulation, 1);
        median((0..SPELLS).map(|_| runner.rate())) * 1e6 / runner.trial_steps as f64
    });
    println!("{:24}{:12.0}{:14.0}", system.to_string(), rates[0], rates[1]);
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
    println!("{:24}{:>12}{:>14}", "thesis, trials a second", "one by one", "side by side");
    [3, 5].into_iter().for_each(compare_lanes);
    if std::env::args().any(|word| word == "thesis") {
        return;
    }

    let headings =
        ["1 thread", "2 threads", "ratio", "2 learners"].map(|text| format!("{text:>12}"));
    println!("\n{:24}{}", "million steps a second", headings.concat());
    let swimmers = [3, 10].map(|segments| System::Swimmer { segments });
    [System::Pendulum, System::CartPole, System::Acrobot]
        .into_iter()
        .chain(swimmers)
        .for_each(compare_threads);

    // The script has the same task, network and parameters.
    let mut setup = ThesisSetup::new(Recipe::default(), System::Pendulum);
    setup.settings = Settings { shards: 1, lanes: 128, ..Settings::default() };
    let simulation = setup.simulation();
    let mut runner = Runner::new(&setup, &simulation, 1);
    let ours = median((0..SPELLS).map(|_| runner.rate()));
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
