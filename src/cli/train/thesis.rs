//! Training on the thesis's mechanisms.

use clap::builder::RangedU64ValueParser;
use clap::{ArgMatches, FromArgMatches};

use super::job::Job;
use super::settings::{SettingsArgs, misplaced};
use super::{Common, up_to};
use crate::cli::UsageError;
use crate::learn::ValueLearner;
use crate::learn::mechanism::{Features, Integrator};
use crate::learn::settings::Method;
use crate::task::thesis::{MAX_SUBSTEPS, Swimmer, System, ThesisSetup};

const DEFAULT_SEGMENTS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: SettingsArgs,
    /// What the value function sees
    #[arg(long)]
    features: Option<Features>,
    /// Multiplies the speeds among the state and circular features
    #[arg(long, value_name = "G", value_parser = up_to(100.0))]
    speed_gain: Option<f64>,
    /// Whether trials start where the task suggests, or else anywhere
    #[arg(long, value_name = "BOOL")]
    tailored_starts: Option<bool>,
    /// Multiplies the speeds with which trials start
    #[arg(long, value_name = "SHARE", value_parser = up_to(1.0))]
    start_speed: Option<f64>,
    /// How to integrate the motion in training
    #[arg(long)]
    integrator: Option<Integrator>,
    /// Its steps between two controls
    #[arg(long, value_name = "N", value_parser = count(1..=MAX_SUBSTEPS))]
    substeps: Option<usize>,
    /// Choose the control that is greedy this many seconds later
    #[arg(long, value_name = "S", value_parser = up_to(1.0))]
    lead: Option<f64>,
    /// The weight of the task's penalty in training; the acrobot and the swimmer have one
    #[arg(long, value_name = "W", value_parser = up_to(1000.0))]
    shaping: Option<f64>,
    /// fast: whether the acrobot's and the swimmer's networks are made mirror-symmetric
    #[arg(long, value_name = "BOOL")]
    mirror: Option<bool>,
}

#[derive(clap::Args)]
pub struct SwimmerArgs {
    /// From 2 to 20; two cannot leave the scored start, which is symmetric [default: 3]
    #[arg(long, value_name = "N", value_parser = count(Swimmer::SEGMENTS))]
    segments: Option<usize>,
    #[command(flatten)]
    rest: Args,
}

fn count(range: std::ops::RangeInclusive<usize>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(*range.start() as u64..=*range.end() as u64)
}

pub fn train(common: &Common, system: System, flags: &ArgMatches) -> anyhow::Result<()> {
    train_as(common, Some(system), &Args::from_arg_matches(flags)?)
}

pub fn train_swimmer(common: &Common, flags: &ArgMatches) -> anyhow::Result<()> {
    let SwimmerArgs { segments, rest } = SwimmerArgs::from_arg_matches(flags)?;
    train_as(common, segments.map(|segments| System::Swimmer { segments }), &rest)
}

/// With no system `asked` for, it is a swimmer: the one that is resumed, or else the usual one.
fn train_as(common: &Common, asked: Option<System>, args: &Args) -> anyhow::Result<()> {
    let system = asked.unwrap_or(System::Swimmer { segments: DEFAULT_SEGMENTS });
    let mut job = Job::open(common, system.name(), common.claims())?;
    let setup = job.setup(
        |preset| ThesisSetup::new(args.settings.recipe(preset), system),
        |ThesisSetup { system, model, settings }| {
            *system = asked.unwrap_or(*system);
            if let Some(recipe) = args.settings.new_recipe(settings).filter(|_| job.has_origin()) {
                *settings =
                    ThesisSetup::new(recipe, *system).settings.with_approximator_of(settings);
            }
            override_with!(args, model: features, tailored_starts, integrator, substeps);
            override_with!(args, model: speed_gain, start_speed, lead, shaping, mirror);
            args.settings.apply(settings)?;
            if args.mirror.is_some() && settings.method != Method::Fast {
                return Err(misplaced("mirror", "method", &settings.method).into());
            }
            Ok(())
        },
    )?;
    job.curve_points = setup.curve_points();
    let simulation = setup.simulation();
    job.run(&setup, &simulation, setup.default_trials(), |seed| {
        Ok(ValueLearner::new(&simulation, &setup.settings, seed).map_err(UsageError::from)?)
    })
}
