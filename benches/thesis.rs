//! Runs the experiments of Coulom 2002 again, and ours beside them.
//!
//! `cargo bench --bench thesis [-- WORD…]` prints the tables of `docs/thesis/learning-results.md`, and
//! leaves each run's picture in `target/tmp/thesis/`. Words choose the runs whose section or name
//! contains one of them. Each run has one thread, and is timed in processor seconds.

use std::fs;
use std::path::Path;

use chicane::learn::settings::{ApproximatorKind, Control, Hamiltonian, Method, Rates, Recipe};
use chicane::learn::{Ending, Preset, Settings};
use chicane::task::thesis::{System, ThesisSetup, Trained};
use chicane::view::learning::sheet;

struct Experiment {
    section: &'static str,
    name: String,
    setup: ThesisSetup,
    trials: u64,
    seeds: u64,
}

impl Experiment {
    fn new(section: &'static str, name: impl ToString, setup: ThesisSetup, seeds: u64) -> Self {
        Self { section, name: name.to_string(), trials: setup.default_trials(), setup, seeds }
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.setup.settings);
        self
    }
}

fn thesis() -> Recipe {
    Recipe { preset: Preset::Thesis, ..Recipe::default() }
}

fn pendulum(method: Method, approximator: ApproximatorKind) -> ThesisSetup {
    ThesisSetup::new(
        Recipe { method: Some(method), approximator: Some(approximator), ..thesis() },
        System::Pendulum,
    )
}

fn experiments() -> Vec<Experiment> {
    use ApproximatorKind::{Cascade, Gaussian, Grid};
    let swimmer = |segments| System::Swimmer { segments };
    let fast = |system, seeds| {
        Experiment::new("fast", system, ThesisSetup::new(Recipe::default(), system), seeds)
    };
    let method = |name, method, kind| Experiment::new("methods", name, pendulum(method, kind), 1);
    let preset = |system| Experiment::new("preset", system, ThesisSetup::new(thesis(), system), 1);
    let variant = |name, rates| Experiment {
        trials: 20_000,
        ..Experiment::new(
            "variants",
            name,
            ThesisSetup::new(Recipe { rates, ..thesis() }, System::Pendulum),
            5,
        )
    };
    vec![
        // The first is the ground truth for the pendulum's values.
        method("value iteration, 1600 × 1600", Method::ValueIteration, Grid),
        method("value iteration, 20 × 20", Method::ValueIteration, Grid)
            .with(|s| s.grid = vec![20]),
        method("value iteration, 200 × 200", Method::ValueIteration, Grid)
            .with(|s| s.grid = vec![200]),
        method("policy iteration, 200 × 200", Method::PolicyIteration, Grid)
            .with(|s| s.grid = vec![200]),
        method("value gradient, 66 weights", Method::ValueGradient, Cascade),
        method("residual gradient, 66 weights", Method::ResidualGradient, Cascade),
        method("TD(λ), 20 × 20 grid", Method::Td, Grid).with(|s| s.grid = vec![20]),
        method("TD(λ), 15 × 15 Gaussians", Method::Td, Gaussian),
        Experiment { seeds: 20, ..method("TD(λ), 66 weights", Method::Td, Cascade) },
        variant("as in the thesis", None),
        variant("bang-bang control", None).with(|s| s.control = Control::BangBang),
        variant("smooth control", None).with(|s| s.control = Control::Smooth),
        variant("Algorithm 4.2", None).with(|s| s.hamiltonian = Hamiltonian::Gradient),
        variant("one rate, η = 1", Some(Rates::Uniform)),
        variant("one rate, η = 1/√12", Some(Rates::Uniform)).with(|s| s.rate /= 12_f64.sqrt()),
        variant("Vario-η", Some(Rates::VarioEta)),
        fast(System::Pendulum, 5),
        fast(System::CartPole, 5),
        fast(System::Acrobot, 5),
        fast(swimmer(3), 3),
        fast(swimmer(5), 3),
        fast(swimmer(10), 3),
        preset(System::CartPole),
        Experiment { name: "cartpole, Algorithm 4.2".into(), ..preset(System::CartPole) }
            .with(|s| s.hamiltonian = Hamiltonian::Gradient),
        Experiment { seeds: 5, ..preset(System::Acrobot) },
        preset(swimmer(3)),
        preset(swimmer(4)),
        preset(swimmer(5)),
    ]
}

fn processor_seconds() -> f64 {
    cpu_time::ProcessTime::now().as_duration().as_secs_f64()
}

const COLUMNS: &str = "run | seed | score | last score | upright (s) | random starts upright \
                       | slow approach (rad) | return (m) | chatter | ⟨H²⟩ | value error | trials | seconds";

fn run(experiment: &Experiment, seed: u64, truth: Option<&Trained>, folder: &Path) -> Trained {
    let Experiment { section, name, setup, trials, .. } = experiment;
    // Where the thesis reports on the last value function, so do we.
    let points = if matches!(*section, "methods" | "variants") { 1 } else { setup.curve_points() };
    let started = processor_seconds();
    let (file, ending) = setup.train(seed, *trials, points).unwrap();
    let seconds = processor_seconds() - started;
    let mut trained = Trained::open(&file).unwrap();
    fs::write(
        folder.join(format!("{section} {} {seed}.png", name.replace('/', "÷"))),
        sheet(&file, &mut trained).png(),
    )
    .unwrap();

    let figures = trained.figures();
    let last = file.curve.last().unwrap();
    let truth = truth.filter(|_| setup.system == System::Pendulum);
    let cell =
        |figure: Option<f64>, decimals| figure.map_or(String::new(), |x| format!("{x:.decimals$}"));
    let cells = [
        cell(Some(figures.score), 3),
        cell(Some(last.score), 3),
        cell(figures.upright_s, 1),
        cell(figures.random_starts_upright, 2),
        cell(figures.slow_approach_rad, 2),
        cell(figures.return_m, 0),
        cell(Some(figures.chatter), 3),
        cell(figures.mean_squared_hamiltonian, 3),
        cell(truth.map(|truth| trained.value_error(truth)), 3),
        if matches!(ending, Ending::Diverged(_)) {
            "diverged".into()
        } else {
            last.trials.to_string()
        },
        cell(Some(seconds), 1),
    ];
    println!("| {name} | {seed} | {} |", cells.join(" | "));
    trained
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("thesis");
    fs::create_dir_all(&folder).unwrap();
    let (mut truth, mut heading) = (None, "");
    for (index, experiment) in experiments().iter().enumerate() {
        let title = format!("{} {}", experiment.section, experiment.name);
        if !words.is_empty() && !words.iter().any(|word| title.contains(word)) {
            continue;
        }
        if std::mem::replace(&mut heading, experiment.section) != heading {
            println!(
                "\n## {heading}\n\n| {COLUMNS} |\n|{}",
                "---|".repeat(COLUMNS.split('|').count())
            );
        }
        for seed in 1..=experiment.seeds {
            let trained = run(experiment, seed, truth.as_ref(), &folder);
            if index == 0 {
                truth = Some(trained);
            }
        }
    }
}
