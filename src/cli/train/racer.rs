//! Training a racing driver.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{ArgMatches, FromArgMatches};

use super::Common;
use super::job::Job;
use super::settings::SettingsArgs;
use crate::cli::UsageError;
use crate::cli::options::{Tracks, surface};
use crate::cockpit::{Features, Losses, Scenario, ScenarioError};
use crate::learn::ValueLearner;
use crate::sim::Surface;
use crate::task::racer::{Racer, RacerSetup};
use crate::track::Track;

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

pub fn train(common: &Common, flags: &ArgMatches) -> anyhow::Result<()> {
    let args = &Args::from_arg_matches(flags)?;
    let mut given: Vec<Track> = Vec::new();
    if !args.names.is_empty() {
        for track in args.tracks.load_each(&args.names) {
            given.push(Arc::unwrap_or_clone(track?));
        }
    }
    let mut job =
        Job::open(common, Scenario::TASK, common.claims().tracks(&args.tracks, &args.names))?;
    let setup = job.setup(
        |preset| {
            let recipe = args.settings.recipe(preset);
            RacerSetup::new(recipe, args.features, given.clone(), args.generated)
        },
        |setup| {
            let scenario = &mut setup.scenario;
            if !given.is_empty() {
                scenario.tracks.clone_from(&given);
            }
            override_with!(args, scenario: generated, features, surface, losses);
            args.settings.apply(&mut setup.settings)?;
            setup.scenario.check().map_err(refusal)?;
            Ok(setup.check_settings().map_err(UsageError::from)?)
        },
    )?;
    setup.scenario.tracks.iter().try_for_each(Track::check_closed)?;
    job.curve_points = setup.curve_points();
    let racer = Racer::new(&setup);
    job.run(&setup, &racer, setup.default_trials(), |seed| {
        Ok(ValueLearner::new(&racer, &setup.settings, seed).map_err(UsageError::from)?)
    })
}

fn refusal(cause: ScenarioError) -> UsageError {
    UsageError(match cause {
        ScenarioError::NeedsOneTrack => {
            "--features plain knows the road only by z, so it needs exactly one --track".into()
        }
        other => other.to_string(),
    })
}
