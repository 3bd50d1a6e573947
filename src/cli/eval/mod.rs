//! `chicane eval`. Each family of tasks has a file that scores its trained files, draws them, and
//! hands the figures to [`report`].

mod curves;
mod pictures;
pub mod racecraft;
pub mod racer;
mod several;
pub mod thesis;
pub mod tracking;

use std::cell::RefCell;
use std::path::PathBuf;

use anyhow::ensure;
use serde::Serialize;
use serde_json::Value;

use super::claim::{Force, kind};
use super::options::Tracks;
use super::{UsageError, output, tasks};
use crate::cockpit::Scenario;
use crate::driver::Ace;
use crate::driver::learned::SavedNetwork;
use crate::files;
use crate::learn::numpy::{self, Array};
use crate::learn::{Preset, TrainedFile, TrainedFileError};

/// Score trained files on their task
#[derive(clap::Args)]
pub struct Args {
    /// Files that `train` wrote, or built-in drivers such as td; several are compared
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The one that is being scored.
    #[arg(skip)]
    file: PathBuf,
    /// With several files, their reports are gathered here and not printed.
    #[arg(skip)]
    gathered: RefCell<Vec<Value>>,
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
    /// Write the learning curves as CSV
    #[arg(long, value_name = "OUT.csv")]
    curve: Option<PathBuf>,
    /// Write the policy's weights for numpy.load
    #[arg(long, value_name = "OUT.npz")]
    weights: Option<PathBuf>,
    /// Score a driver on these tracks, or folders of them, in place of those that it trained on
    #[arg(long = "track", value_name = "TRACK", num_args = 1..)]
    track_names: Vec<PathBuf>,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    tracking: tracking::TrackingArgs,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    (args.force.claims().json(args.json))
        .input(&args.files, "trained file")
        .input(&args.tracking.profile.profile, "profile")
        .tracks(&args.tracks.catalogue(), &args.track_names)
        .output(args.png.iter().chain(&args.gif), kind::PICTURE)
        .output(&args.tracking.csv, kind::EPISODE)
        .output(&args.curve, kind::CURVE)
        .output(&args.weights, kind::WEIGHTS)
        .check()?;
    let load = |path: &PathBuf| Ok((path.clone(), tasks::trained_file(path)?.slim()));
    let runs = args.files.iter().map(load).collect::<anyhow::Result<Vec<_>>>()?;
    match &runs[..] {
        [(path, file)] => args.score(path.clone(), file)?,
        _ => several::run(&mut args, &runs)?,
    }
    let Some(path) = &args.curve else { return Ok(()) };
    Ok(files::write_atomically(path, &curves::csv(&runs)?)?)
}

impl Args {
    /// Hands the `file` from `path` to its task.
    fn score(&mut self, path: PathBuf, file: &TrainedFile) -> anyhow::Result<()> {
        let name = &file.header.task;
        ensure!(
            name != SavedNetwork::TASK,
            "{} is a saved network: `bench` times it",
            path.display()
        );
        let unknown =
            || TrainedFileError::malformed("task", format!("there is none called {name}"));
        let task = tasks::find(name).ok_or_else(|| unknown().at(&path))?;
        ensure!(
            self.track_names.is_empty() || [Scenario::TASK, Ace::TASK].contains(&name.as_str()),
            UsageError(format!("--track does not apply to {name}"))
        );
        self.file = path;
        (task.eval)(self, file)
    }

    /// Does nothing unless `--weights` was given.
    fn save_weights(&self, arrays: impl FnOnce() -> Vec<Array>) -> anyhow::Result<()> {
        let Some(path) = &self.weights else { return Ok(()) };
        Ok(files::write_atomically(path, &numpy::npz(&arrays()))?)
    }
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
        started_from: Option<&'a str>,
        /// When the policy was kept, and how training ended.
        kept_after_trials: u64,
        trials: u64,
        last_score: f64,
        setup: Value,
        curve: Vec<curves::Row>,
    }
    let TrainedFile { header, kept, curve, .. } = file;
    let last = curve.last().unwrap_or(kept);
    let report = Report {
        task: &header.task,
        figures,
        preset: header.preset,
        seed: header.seed,
        started_from: header.origin.as_deref(),
        kept_after_trials: kept.trials,
        trials: last.trials,
        last_score: last.score,
        setup: file.setup()?,
        curve: curve.iter().map(Into::into).collect(),
    };
    if args.files.len() > 1 {
        args.gathered.borrow_mut().push(serde_json::to_value(report)?);
        return Ok(());
    } else if args.json {
        return output::print_json(&report);
    }
    let Value::Object(figures) = serde_json::to_value(figures)? else {
        unreachable!("figures are a struct")
    };
    let mut rows: Vec<_> = figures
        .iter()
        .filter_map(|(name, value)| Some(vec![name.clone(), shown(value)?]))
        .collect();
    rows.sort_by_key(|row| row[0] != "score");
    rows.push(vec!["kept after".into(), format!("{} of {} trials", kept.trials, last.trials)]);
    rows.extend(header.origin.iter().map(|origin| vec!["started from".into(), origin.clone()]));
    Ok(output::print(output::table(&["<task", &format!("<{}", header.task)], rows))?)
}

/// A figure as a table's cell, if it fits in one.
fn shown(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) if number.is_f64() => {
            number.as_f64().map(|number| format!("{number:.3}"))
        }
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Object(_) | Value::Null => None,
        other => Some(other.to_string()),
    }
}
