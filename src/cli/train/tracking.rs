//! Training on the tasks that have a teacher.

use anyhow::{anyhow, ensure};
use clap::{ArgMatches, FromArgMatches};

use super::job::Job;
use super::{Common, advice};
use crate::cli::options::ProfileArgs;
use crate::cli::{UsageError, output};
use crate::learn::actor_critic::{ActorCritic, ActorCriticSettings, Conditioning, Rule};
use crate::task::tracking::{Practice, System, Tracking, TrackingSetup};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    profile: ProfileArgs,
    /// What to train on [default: scored with --profile, else the preset's choice]
    #[arg(long)]
    practice: Option<Practice>,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learner (defaults depend on the task and the preset)")]
struct SettingsArgs {
    /// How to start from the teacher [default: direct-critic]
    #[arg(long)]
    conditioning: Option<Conditioning>,
    /// How to learn the value of the policy
    #[arg(long)]
    critic: Option<Rule>,
    /// Gaussians along each input
    #[arg(long, value_name = "N", alias = "centers")]
    centres: Option<usize>,
    /// How many times closer they are in the middle of a range; 1 spaces them evenly
    #[arg(long, value_name = "F")]
    focus: Option<f64>,
    /// The discount of one step
    #[arg(long, value_name = "G")]
    gamma: Option<f64>,
    /// The share of eligibility that lasts one step
    #[arg(long, value_name = "L")]
    lambda: Option<f64>,
    /// Exploration at the start, for actions scaled to lie between -1 and 1
    #[arg(long, value_name = "VARIANCE")]
    noise: Option<f64>,
    /// The actor's learning rate at the start
    #[arg(long, value_name = "R")]
    actor_rate: Option<f64>,
    /// The critic's learning rate at the start
    #[arg(long, value_name = "R")]
    critic_rate: Option<f64>,
    /// Trials over which the noise and the rates fall; also the default budget
    #[arg(long, value_name = "N")]
    anneal: Option<u64>,
    /// pitch, underwater: whether to learn nothing from a step in which the set-point jumps
    #[arg(long, value_name = "BOOL")]
    skip_jumps: Option<bool>,
    /// supervised, direct-critic: episodes of conditioning, before the first trial
    #[arg(long, value_name = "N")]
    lessons: Option<u64>,
    /// supervised: as --noise, while the teacher drives
    #[arg(long, value_name = "VARIANCE")]
    lesson_noise: Option<f64>,
}

pub fn train(common: &Common, system: System, flags: &ArgMatches) -> anyhow::Result<()> {
    let args = &Args::from_arg_matches(flags)?;
    let inputs = common.claims().input(&args.profile.profile, "profile");
    let job = Job::open(common, system.model().name, inputs)?;
    let setup = job.setup(
        |preset| {
            let setup = TrackingSetup::new(system, preset);
            let practice = if args.profile.has_file() { Practice::Scored } else { setup.practice };
            TrackingSetup { practice, ..setup }
        },
        |setup| args.apply(setup),
    )?;
    let TrackingSetup { settings, .. } = &setup;
    if settings.stops_exploring() && common.trials.is_some_and(|trials| trials > settings.anneal) {
        output::note(format_args!(
            "exploration dies out after {} trials, and training ends there; --anneal puts that off",
            settings.anneal
        ));
    }
    let task = Tracking::new(&setup);
    job.run(&setup, &task, settings.anneal, |seed| {
        ActorCritic::new(&task, settings, seed).map_err(|cause| anyhow!(advice(&cause)))
    })
}

impl Args {
    /// Overrides `setup` with the flags given, and refuses a flag that would have no effect.
    fn apply(&self, setup: &mut TrackingSetup) -> anyhow::Result<()> {
        setup.practice = self.practice.unwrap_or(setup.practice);
        ensure!(
            setup.practice != Practice::Constant || setup.system == System::Pitch,
            UsageError("--practice constant applies only to pitch".into())
        );
        ensure!(
            self.settings.skip_jumps.is_none() || setup.system != System::Turbine,
            UsageError("--skip-jumps does not apply to turbine, whose set-point is fixed".into())
        );
        self.settings.apply(&mut setup.settings)?;
        self.profile.apply(setup)
    }
}

impl SettingsArgs {
    fn apply(&self, settings: &mut ActorCriticSettings) -> anyhow::Result<()> {
        override_with!(self, settings: conditioning, critic, centres, focus, gamma, lambda, anneal);
        override_with!(self, settings: noise.first, actor_rate.first, critic_rate.first);
        override_with!(self, settings: skip_jumps, lessons, lesson_noise);
        ensure!(
            self.lessons.is_none() || settings.conditioning.has_lessons(),
            UsageError(
                "--lessons applies only to --conditioning supervised or direct-critic".into()
            )
        );
        ensure!(
            self.lesson_noise.is_none() || settings.conditioning == Conditioning::Supervised,
            UsageError("--lesson-noise applies only to --conditioning supervised".into())
        );
        Ok(settings.check().map_err(UsageError::from)?)
    }
}
