//! `chicane eval`. Each family of tasks has a file that scores its trained files, draws them, and
//! hands the figures to [`report`].

mod pictures;
pub mod racer;
pub mod thesis;
pub mod tracking;

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::claim::{Claims, Force, kind};
use super::{output, tasks};
use crate::learn::{Point, Preset, TrainedFile, TrainedFileError};

/// Score a trained file on its task
#[derive(clap::Args)]
pub struct Args {
    /// A file that `train` wrote
    file: PathBuf,
    /// Print the figures and the learning curve as JSON
    #[arg(long)]
    json: bool,
    /// Draw the learning curve and what the policy does
    #[arg(long, value_name = "OUT")]
    png: Option<PathBuf>,
    /// Animate what the policy does
    #[arg(long, value_name = "OUT")]
    gif: Option<PathBuf>,
    /// Show the policy at work in a window
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    tracking: tracking::TrackingArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    (Claims::new(args.force).json(args.json))
        .input([&args.file], "trained file")
        .input(&args.tracking.profile.profile, "profile")
        .output(args.png.iter().chain(&args.gif), kind::PICTURE)
        .output(&args.tracking.csv, kind::EPISODE)
        .check()?;
    let file = TrainedFile::load(&args.file)?;
    let name = &file.header.task;
    let unknown = || TrainedFileError::malformed("task", format!("there is none called {name}"));
    (tasks::find(name).ok_or_else(|| unknown().at(&args.file))?.eval)(&args, &file)
}

/// Prints a task's `figures`, which start with its `score`, and what every trained file has to say.
fn report(args: &Args, file: &TrainedFile, figures: &impl Serialize) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Report<'a, F> {
        task: &'a str,
        #[serde(flatten)]
        figures: F,
        preset: Preset,
        seed: u64,
        /// When the policy was kept, and how training ended.
        kept_after_trials: u64,
        trials: u64,
        last_score: f64,
        setup: Value,
        curve: &'a [Point],
    }
    let TrainedFile { header, kept, curve, .. } = file;
    let last = curve.last().unwrap_or(kept);
    let report = Report {
        task: &header.task,
        figures,
        preset: header.preset,
        seed: header.seed,
        kept_after_trials: kept.trials,
        trials: last.trials,
        last_score: last.score,
        setup: file.setup()?,
        curve,
    };
    if args.json {
        return output::print_json(&report);
    }
    let Value::Object(figures) = serde_json::to_value(figures)? else {
        unreachable!("figures are a struct")
    };
    let shown = |value: &Value| match value {
        Value::Number(number) if number.is_f64() => {
            number.as_f64().map(|number| format!("{number:.3}"))
        }
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Object(_) | Value::Null => None,
        other => Some(other.to_string()),
    };
    let mut rows: Vec<_> = figures
        .iter()
        .filter_map(|(name, value)| Some(vec![name.clone(), shown(value)?]))
        .collect();
    rows.sort_by_key(|row| row[0] != "score");
    rows.push(vec!["kept after".into(), format!("{} of {} trials", kept.trials, last.trials)]);
    Ok(output::print(output::table(&["<task", &format!("<{}", header.task)], rows))?)
}
