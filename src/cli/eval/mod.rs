//! `chicane eval`.

mod pictures;
mod tables;

use std::path::PathBuf;

use anyhow::{bail, ensure};
use pictures::PictureArgs;
use serde_json::json;

use super::claim::{Force, kind};
use super::tasks::{self, ProfileArgs, TaskTracks};
use super::{UsageError, interrupt, output};
use crate::files;
use crate::learn::numpy;
use crate::task::TaskNotice;
use crate::task::eval::{self, EvalOptions, LoadedPolicy, ScoredFile};

/// Score trained files on their task
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane eval mine.policy
  chicane eval mine.policy td --track kidney hook")]
#[command(mut_arg("track", |track| track.help(
    "Score a driver on these tracks, or folders of them, in place of those that it trained on"
)))]
pub struct Args {
    /// Files that `train` wrote, or built-in drivers such as td; several are compared
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print the figures and the learning curve as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pictures: PictureArgs,
    /// Write the learning curves as CSV
    #[arg(long, value_name = "OUT.csv")]
    curve: Option<PathBuf>,
    /// Write the policy's weights for numpy.load
    #[arg(long, value_name = "OUT.npz")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    tracks: TaskTracks,
    #[command(flatten)]
    force: Force,
    #[command(flatten, next_help_heading = "For pitch, underwater and turbine")]
    profile: ProfileArgs,
    /// Write what the agent and the teacher do at each step
    #[arg(long, value_name = "OUT")]
    csv: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (PictureArgs { png, gif, watch }, profile) = (&args.pictures, args.profile.choice());
    (args.force.claims().json(args.json))
        .input(&args.files, "trained file")
        .input(&profile.path, "profile")
        .tracks(&args.tracks.folders.catalogue(), &args.tracks.names)
        .output(png.iter().chain(gif), kind::PICTURE)
        .output(&args.csv, kind::EPISODE)
        .output(&args.curve, kind::CURVE)
        .output(&args.weights, kind::WEIGHTS)
        .check()?;
    let needs_one = gif.is_some() || *watch || args.weights.is_some() || args.csv.is_some();
    ensure!(
        args.files.len() == 1 || !needs_one,
        UsageError("--gif, --watch, --weights and --csv take one trained file".into())
    );
    let options = EvalOptions { tracks: args.tracks.load()?, profile, stop: interrupt::token() };
    let bar = output::progress(args.files.len() as u64, "files");
    let notify = move |notice| match notice {
        TaskNotice::FileScored => bar.inc(1),
        other => tasks::announce(other),
    };
    let (scored, policy) = eval::evaluate(&args.files, &options, notify).map_err(tasks::explain)?;
    match (&scored[..], policy) {
        ([only], Some(policy)) => show_one(&args, only, policy, &options)?,
        _ => show_several(&args, &scored)?,
    }
    let Some(path) = &args.curve else { return Ok(()) };
    Ok(files::write_atomically(path, &eval::curves_csv(&scored)?)?)
}

fn show_one(
    args: &Args,
    scored: &ScoredFile,
    policy: LoadedPolicy,
    options: &EvalOptions,
) -> anyhow::Result<()> {
    match (&args.csv, &policy) {
        (Some(path), LoadedPolicy::Plant(_, runs)) => files::write_atomically(path, &runs.csv()?)?,
        (Some(_), _) => {
            bail!(UsageError(format!("--csv does not apply to {}", scored.file.header.task)))
        }
        (None, _) => {}
    }
    if let Some(path) = &args.weights {
        files::write_atomically(path, &numpy::npz(&policy.arrays()))?;
    }
    match args.json {
        true => output::print_json(&scored.report)?,
        false => output::print(tables::one_file(scored, !options.tracks.is_empty()))?,
    }
    args.pictures.draw(scored, policy, options.tracks.first())
}

fn show_several(args: &Args, scored: &[ScoredFile]) -> anyhow::Result<()> {
    let experiments = eval::summarise(scored);
    args.pictures.draw_curves(scored, &experiments)?;
    let mut reports: Vec<_> = scored.iter().map(|file| json!(file.report)).collect();
    reports.iter_mut().zip(scored).for_each(|(report, file)| report["file"] = json!(file.name));
    match args.json {
        true => output::print_json(&json!({ "results": reports, "experiments": experiments })),
        false => Ok(output::print(tables::several_files(&reports, &experiments))?),
    }
}
