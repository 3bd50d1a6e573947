//! Training a racing driver.

use std::path::PathBuf;
use std::sync::Arc;

use super::Common;
use super::job::Job;
use super::settings::SettingsArgs;
use crate::cli::UsageError;
use crate::cli::options::{Tracks, surface};
use crate::driver::learned::time_trial;
use crate::learn::ValueLearner;
use crate::sim::Surface;
use crate::task::racer::{self, Features, Losses, Racer, Setup};
use crate::track::Track;

/// Each point of the learning curve costs a time trial on every track. A run makes about this many.
const TIME_TRIALS: u64 = 600;

#[derive(clap::Args)]
pub struct Args {
    /// Tracks to train on, or folders of them [default: generated ones]
    #[arg(long = "track", value_name = "TRACK", num_args = 1..)]
    names: Vec<PathBuf>,
    #[command(flatten)]
    tracks: Tracks,
    /// How many generated tracks to train on [default: 64, 160 for ahead, none with --track]
    #[arg(long, value_name = "N")]
    generated: Option<usize>,
    /// What the value function sees [default: line, or dac with --preset thesis]
    #[arg(long)]
    features: Option<Features>,
    /// The road: 0 loose, 1 hard, 2 asphalt [default: 1]
    #[arg(long, value_name = "0|1|2", value_parser = surface)]
    surface: Option<Surface>,
    /// What takes engine power in the model [default: slip, or none with --preset thesis]
    #[arg(long)]
    losses: Option<Losses>,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn train(common: &Common, args: &Args) -> anyhow::Result<()> {
    let mut given: Vec<Track> = Vec::new();
    if !args.names.is_empty() {
        for track in args.tracks.load_each(&args.names) {
            given.push(Arc::unwrap_or_clone(track?));
        }
    }
    let mut job =
        Job::open(common, racer::NAME, common.claims().tracks(&args.tracks, &args.names))?;
    let setup = job.setup(
        |preset| {
            Ok(Setup::new(
                args.settings.recipe(preset),
                args.features,
                given.clone(),
                args.generated,
            ))
        },
        |setup| {
            if !given.is_empty() {
                setup.tracks.clone_from(&given);
            }
            setup.generated = args.generated.unwrap_or(setup.generated);
            setup.features = args.features.unwrap_or(setup.features);
            setup.surface = args.surface.unwrap_or(setup.surface);
            setup.losses = args.losses.unwrap_or(setup.losses);
            args.settings.apply(&mut setup.settings)?;
            setup.fault().map_or(Ok(()), |fault| Err(UsageError(fault).into()))
        },
    )?;
    job.curve_points = (TIME_TRIALS / setup.track_count() as u64).clamp(5, 100);
    let racer = Racer::new(&setup, time_trial);
    job.run(&setup, &racer, setup.default_trials(), |seed| {
        let learner = ValueLearner::new(&racer, &setup.settings, seed);
        Ok(learner.map_err(|cause| UsageError(cause.to_string()))?)
    })
}
