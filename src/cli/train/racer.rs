//! Training a racing driver.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use clap::{ArgMatches, FromArgMatches};

use super::job::Job;
use super::settings::SettingsArgs;
use super::{Common, up_to};
use crate::cli::UsageError;
use crate::cli::options::{Tracks, surface};
use crate::cockpit::{Features, Losses, Scenario, ScenarioError};
use crate::learn::ValueLearner;
use crate::sim::Surface;
use crate::task::racer::{Racer, RacerSetup, Reward};
use crate::track::Track;

#[derive(clap::Args)]
pub struct Args {
    /// Tracks to train on, or folders of them [default: generated ones]
    #[arg(long = "track", value_name = "TRACK", num_args = 1..)]
    names: Vec<PathBuf>,
    #[command(flatten)]
    tracks: Tracks,
    /// How many generated tracks to train on [default: 96 for line, 160 for ahead, or else 64;
    /// none with --track]
    #[arg(long, value_name = "N")]
    generated: Option<usize>,
    /// The share of those that are narrow, from 30 to 52 ft [default: 0.5 for line, or else 0]
    #[arg(long, value_name = "SHARE", value_parser = up_to(1.0))]
    narrow: Option<f64>,
    /// What the value function sees [default: line, or dac with --preset thesis]
    #[arg(long)]
    features: Option<Features>,
    /// dac: whether it also sees the feet to each side, and functions of its inputs such as v²/D
    #[arg(long, value_name = "BOOL")]
    derived_inputs: Option<bool>,
    /// The road: 0 loose, 1 hard, 2 asphalt [default: 1]
    #[arg(long, value_name = "0|1|2", value_parser = surface)]
    surface: Option<Surface>,
    /// What takes engine power in the model [default: slip, or none with --preset thesis]
    #[arg(long)]
    losses: Option<Losses>,
    #[command(flatten)]
    reward: RewardArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reward (defaults depend on the features and the method)")]
struct RewardArgs {
    /// The value of being a second ahead
    #[arg(long, value_name = "V", value_parser = up_to(1000.0))]
    reward_scale: Option<f64>,
    /// How far a cushion reaches from each wall; more is safer and slower
    #[arg(long, value_name = "FT", alias = "cushion-ft", value_parser = up_to(100.0))]
    cushion: Option<f64>,
    /// Seconds lost each second for each square foot of depth in a cushion
    #[arg(long, value_name = "K", value_parser = up_to(10.0))]
    stiffness: Option<f64>,
    /// The same for the distance from the planned line
    #[arg(long, value_name = "K", value_parser = up_to(10.0))]
    straying: Option<f64>,
    /// Seconds lost by hitting a wall, when values alone are learned
    #[arg(long, value_name = "S", value_parser = up_to(1000.0))]
    crash: Option<f64>,
}

impl RewardArgs {
    /// Overrides the reward with the flags given, and refuses a flag that would have no effect.
    fn apply(&self, setup: &mut RacerSetup) -> anyhow::Result<()> {
        let misplaced = |flag, needs| UsageError(format!("--{flag} applies only to {needs}"));
        ensure!(
            self.reward_scale != Some(0.0),
            UsageError("--reward-scale must be above 0".into())
        );
        let has_line = setup.scenario.features == Features::Line;
        ensure!(self.straying.is_none() || has_line, misplaced("straying", "--features line"));
        let needs = "a learner of values alone, as with --costate-weight 0";
        ensure!(self.crash.is_none() || setup.learns_values_alone(), misplaced("crash", needs));

        let (old, single) = (setup.reward, |flag: Option<f64>| flag.map(|number| number as f32));
        setup.reward = Reward {
            second: self.reward_scale.unwrap_or(old.second),
            cushion_ft: single(self.cushion).unwrap_or(old.cushion_ft),
            stiffness: single(self.stiffness).unwrap_or(old.stiffness),
            straying: single(self.straying).unwrap_or(old.straying),
            crash_s: self.crash.unwrap_or(old.crash_s),
        };
        Ok(())
    }
}

pub fn train(common: &Common, flags: &ArgMatches) -> anyhow::Result<()> {
    let args = &Args::from_arg_matches(flags)?;
    let mut given: Vec<Track> = Vec::new();
    if !args.names.is_empty() {
        for track in args.tracks.load_each(&args.names) {
            given.push(Arc::unwrap_or_clone(track?));
        }
    }
    let mut job = Job::open(
        common,
        Scenario::TASK,
        common.claims().tracks(&args.tracks.catalogue(), &args.names),
    )?;
    let origin = job.origin_setup::<RacerSetup>()?.map(|setup| setup.scenario);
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
            if origin.is_some() && !given.is_empty() {
                scenario.generated = 0;
            }
            override_with!(args, scenario: generated, narrow, features, surface);
            override_with!(args, scenario: losses, derived_inputs);
            ensure!(
                args.narrow.is_none() || scenario.generated > 0,
                UsageError("--narrow applies only to generated tracks".into())
            );
            ensure!(
                args.derived_inputs.is_none() || scenario.features == Features::Dac,
                UsageError("--derived-inputs applies only to --features dac".into())
            );
            if let Some(origin) = &origin {
                scenario.hides_z = origin.features == Features::Dac && !origin.sees_z();
                ensure!(
                    scenario.sees_z() == origin.sees_z() || scenario.features != origin.features,
                    "cannot start from a policy that sees z, its place on its one track, and train on several"
                );
                if let Some(recipe) = args.settings.new_recipe(&setup.settings) {
                    let Scenario { features, tracks, generated, .. } = setup.scenario.clone();
                    let new = RacerSetup::new(recipe, Some(features), tracks, Some(generated));
                    setup.settings = new.settings.with_approximator_of(&setup.settings);
                    setup.reward = new.reward;
                }
            }
            args.settings.apply(&mut setup.settings)?;
            args.reward.apply(setup)?;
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
