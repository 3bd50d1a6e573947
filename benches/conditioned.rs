//! The comparison of Fernandez-Gauna, Osa and Graña 2018 (task × resolution × critic ×
//! conditioning), and then our own preset under each conditioning. It prints Markdown tables, and
//! writes the learning curves as pictures and as CSV.
//!
//!     cargo bench --bench conditioned -- --help

use std::path::PathBuf;

use chicane::files::write_atomically;
use chicane::learn::actor_critic::{ActorCritic, ActorCriticSettings, Conditioning, Rule};
use chicane::learn::{Budget, Ending, Header, ParameterValue, Point, Preset, Training};
use chicane::task::tracking::{PlantKind, Tracking, TrackingScores, TrackingSetup, TrainedPlant};
use chicane::view::{Area, Canvas, Chart, Series, theme};
use clap::Parser;
use indicatif::{ProgressBar, ProgressFinish};
use rayon::prelude::*;

/// The large comparison saves time on its curves. The small one has as many points as `train`,
/// and so keeps the same policies.
const SHORT_CURVE_POINTS: u64 = 5;
const TRAIN_CURVE_POINTS: u64 = 40;

#[derive(Parser)]
struct Args {
    /// Only this preset's table
    #[arg(long, value_parser = named::<Preset>)]
    preset: Option<Preset>,
    /// Only this task
    #[arg(long, value_parser = named::<PlantKind>)]
    task: Option<PlantKind>,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The authors' 1000 trials and 100 lessons, which take over an hour of one core
    #[arg(long)]
    full: bool,
    /// Where to write the curves
    #[arg(long, value_name = "DIR", default_value = env!("CARGO_TARGET_TMPDIR"))]
    out: PathBuf,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// One setup, trained once for each seed.
struct Outcome {
    setup: TrackingSetup,
    runs: Vec<PlantEpisode>,
}

struct PlantEpisode {
    curve: Vec<Point>,
    /// Of the policy that `train` would keep; for our preset only.
    kept: Option<TrackingScores>,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    std::fs::create_dir_all(&args.out)?;
    let systems =
        PlantKind::ALL.into_iter().filter(|&system| args.task.is_none_or(|t| t == system));
    for preset in [Preset::Thesis, Preset::Fast] {
        if args.preset.is_some_and(|only| only != preset) {
            continue;
        }
        let setups = systems.clone().flat_map(|system| setups(system, preset, args.full));
        let outcomes = train_all(setups.collect(), preset, args.seeds)?;
        match preset {
            Preset::Thesis => print_progress(&outcomes),
            Preset::Fast => print_kept(&outcomes),
        }
        let path = args.out.join(format!("conditioned-{}", name(preset)));
        write_atomically(&path.with_extension("png"), &draw(&outcomes).png())?;
        write_atomically(&path.with_extension("csv"), &curves(&outcomes)?)?;
        eprintln!("curves: {}.png and .csv", path.display());
    }
    Ok(())
}

/// Every conditioning in turn, for each resolution and critic that is compared.
fn setups(system: PlantKind, preset: Preset, full: bool) -> Vec<TrackingSetup> {
    let mut base = TrackingSetup::new(system, preset);
    let (mut resolutions, mut critics) = (vec![base.settings.centres], vec![base.settings.critic]);
    if preset == Preset::Thesis {
        let (step, trials, lessons) = match system {
            PlantKind::Pitch => (50, 100, 100),
            PlantKind::Underwater => (2500, 100, 10),
            PlantKind::Turbine => (20, 20, 10),
        };
        (resolutions, critics) = ((1..=4).map(|k| k * step).collect(), variants::<Rule>());
        if !full {
            (base.settings.anneal, base.settings.lessons) = (trials, lessons);
        }
    }
    let mut setups = Vec::new();
    for centres in resolutions {
        for &critic in &critics {
            for conditioning in variants::<Conditioning>() {
                let settings =
                    ActorCriticSettings { centres, critic, conditioning, ..base.settings.clone() };
                setups.push(TrackingSetup { settings, ..base.clone() });
            }
        }
    }
    setups
}

fn train_all(
    setups: Vec<TrackingSetup>,
    preset: Preset,
    seeds: u64,
) -> anyhow::Result<Vec<Outcome>> {
    let bar = ProgressBar::new(setups.len() as u64 * seeds).with_finish(ProgressFinish::AndClear);
    let outcome = |setup: TrackingSetup| {
        let task = Tracking::new(&setup);
        let runs = (1..=seeds).into_par_iter().map(|seed| train(&task, &setup, preset, seed));
        let runs = runs.inspect(|_| bar.inc(1)).collect::<anyhow::Result<_>>()?;
        Ok(Outcome { setup, runs })
    };
    setups.into_par_iter().map(outcome).collect()
}

/// What `chicane train` and `chicane eval` do.
fn train(
    task: &Tracking,
    setup: &TrackingSetup,
    preset: Preset,
    seed: u64,
) -> anyhow::Result<PlantEpisode> {
    let trials = setup.settings.anneal;
    let points = if preset == Preset::Thesis { SHORT_CURVE_POINTS } else { TRAIN_CURVE_POINTS };
    let header = Header {
        origin: None,
        task: name(setup.system),
        preset,
        seed,
        planned_trials: trials,
        assess_every: trials.div_ceil(points),
        setup: serde_json::to_string(setup)?,
    };
    let learner = ActorCritic::new(task, &setup.settings, seed)?;
    let budget = Budget { trials, time: None };
    let (file, ending) = Training::start(task, header, learner).run(budget, &mut ())?;
    if let Ending::Diverged(cause) = ending {
        return Err(cause.into());
    }
    let mut trained = TrainedPlant::open(&file)?;
    let kept = (preset == Preset::Fast).then(|| {
        let comparison = trained.compare();
        trained.figures(&comparison)
    });
    Ok(PlantEpisode { curve: file.curve, kept })
}

impl Outcome {
    fn mean_curve(&self) -> Vec<(f64, f64)> {
        let scores = |at: usize| self.runs.iter().map(move |run| run.curve[at].score);
        let points = self.runs[0].curve.iter().enumerate();
        points.map(|(at, point)| (point.trials as f64, mean(scores(at)))).collect()
    }

    fn labels(&self) -> [String; 4] {
        let ActorCriticSettings { centres, critic, conditioning, .. } = self.setup.settings;
        [name(self.setup.system), centres.to_string(), name(critic), name(conditioning)]
    }
}

/// The outcomes that differ only in their conditioning.
fn rows(outcomes: &[Outcome]) -> impl Iterator<Item = &[Outcome]> {
    outcomes.chunks(variants::<Conditioning>().len())
}

/// The mean score before the first trial and after the last.
fn print_progress(outcomes: &[Outcome]) {
    print_heading("Task | Centres | Critic | none | supervised | direct | direct-critic");
    for row in rows(outcomes) {
        let cell = |outcome: &Outcome| {
            let curve = outcome.mean_curve();
            format!("{:.2} → {:.2}", curve[0].1, curve[curve.len() - 1].1)
        };
        let cells: Vec<_> = row.iter().map(cell).collect();
        println!("| {} | {} |", row[0].labels()[..3].join(" | "), cells.join(" | "));
    }
}

fn print_kept(outcomes: &[Outcome]) {
    print_heading(
        "Task | Conditioning | Before trials | Score | Worst seed | Teacher | Seeds above it | \
         Unseen | Teacher, unseen",
    );
    for outcome in outcomes {
        let kept: Vec<_> = outcome.runs.iter().filter_map(|run| run.kept.as_ref()).collect();
        let scores = kept.iter().map(|figures| figures.score);
        let TrackingScores { teacher_score, unseen_teacher_score, .. } = *kept[0];
        let [task, .., conditioning] = outcome.labels();
        println!(
            "| {task} | {conditioning} | {:.3} | {:.3} | {:.3} | {teacher_score:.3} | {} of {} | \
             {:.3} | {unseen_teacher_score:.3} |",
            outcome.mean_curve()[0].1,
            mean(scores.clone()),
            scores.clone().fold(f64::INFINITY, f64::min),
            scores.filter(|&score| score > teacher_score).count(),
            kept.len(),
            mean(kept.iter().map(|figures| figures.unseen_score)),
        );
    }
}

fn print_heading(columns: &str) {
    println!("\n| {columns} |\n|{}", "---|".repeat(columns.split('|').count()));
}

/// A chart for each task and resolution. Where there are two critics, the second is drawn thinner.
fn draw(outcomes: &[Outcome]) -> Canvas {
    let (width, height) = (400.0, 300.0);
    let charts: Vec<_> = outcomes.chunk_by(|a, b| a.labels()[..2] == b.labels()[..2]).collect();
    let columns = charts.len().min(4);
    let size = [width * columns as f64, height * charts.len().div_ceil(columns) as f64];
    let mut canvas = Canvas::new(size[0] as u32, size[1] as u32);
    for (place, outcomes) in charts.into_iter().enumerate() {
        let [task, centres, ..] = outcomes[0].labels();
        let mut chart = Chart::new(format!("{task}, {centres} centres"), "trials", "");
        for (critic, row) in rows(outcomes).enumerate() {
            for (index, outcome) in row.iter().enumerate() {
                let [.., label] = outcome.labels();
                let (label, width) = if critic == 0 { (label, 2.4) } else { (String::new(), 0.9) };
                let series = Series::new(label, theme::series(index), outcome.mean_curve());
                chart = chart.with(Series { width, ..series });
            }
        }
        let (column, row) = ((place % columns) as f64, (place / columns) as f64);
        chart.draw(Area::new(column * width, row * height, width, height), &mut canvas);
    }
    canvas
}

fn curves(outcomes: &[Outcome]) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([
        "task",
        "centres",
        "critic",
        "conditioning",
        "seed",
        "trials",
        "score",
    ])?;
    for outcome in outcomes {
        for (seed, run) in (1..).zip(&outcome.runs) {
            for point in &run.curve {
                writer.serialize((outcome.labels(), seed, point.trials, point.score))?;
            }
        }
    }
    Ok(writer.into_inner()?)
}

fn variants<T: ParameterValue>() -> Vec<T> {
    T::CHOICES.iter().flat_map(|(names, _)| T::parse(names[0])).collect()
}

fn named<T: serde::de::DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}

fn name(choice: impl serde::Serialize) -> String {
    serde_json::json!(choice).as_str().expect("a choice is stored by its name").to_owned()
}

fn mean(numbers: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = numbers.len() as f64;
    numbers.sum::<f64>() / count
}
