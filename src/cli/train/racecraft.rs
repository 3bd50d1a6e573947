//! Training a driver to race among other cars.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use clap::{ArgMatches, FromArgMatches};

use super::Common;
use super::job::Job;
use crate::cli::options::{Drivers, Tracks, surface};
use crate::cli::{UsageError, interrupt, output};
use crate::driver::{Abort, Ace, BUILT_IN};
use crate::env::EnvError;
use crate::learn::Preset;
use crate::learn::ppo::Ppo;
use crate::sim::Surface;
use crate::task::racecraft::{Racecraft, RacecraftSetup};

/// Few, as a test takes as long as two thousand trials.
const CURVE_POINTS: u64 = 10;

#[derive(clap::Args)]
#[command(mut_arg("driver", |rivals| rivals.help(
    "A fixed rival; repeat it for each one [default: novice]"
)))]
pub struct Args {
    /// Tracks to train on, or folders of them [default: the built-in ones]
    #[arg(long = "track", value_name = "TRACK", num_args = 1..)]
    names: Vec<PathBuf>,
    #[command(flatten)]
    tracks: Tracks,
    /// How many generated tracks to train on as well [default: 100, or none with --track]
    #[arg(long, value_name = "N")]
    generated: Option<usize>,
    /// The road: 0 loose, 1 hard, 2 asphalt [default: 1]
    #[arg(long, value_name = "0|1|2", value_parser = surface)]
    surface: Option<Surface>,
    /// Sizes of field, from which each episode draws one [default: 2,2,2,2,3,4,6]
    #[arg(long, value_name = "N,N...", value_delimiter = ',')]
    cars: Vec<usize>,
    /// The chance that a car other than the first is a fixed rival [default: 0.06]
    #[arg(long, value_name = "P")]
    rival_share: Option<f64>,
    /// The chance that one of the rest is a pacer, which drives a slower line [default: 0.6]
    #[arg(long, value_name = "P")]
    pacer_share: Option<f64>,
    /// Races in each test of the policy, half in a pack and half duels [default: 26]
    #[arg(long, value_name = "N")]
    test_races: Option<usize>,
    #[command(flatten)]
    rivals: Drivers,
    #[command(flatten)]
    reward: RewardArgs,
    #[command(flatten)]
    settings: PpoArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reward")]
struct RewardArgs {
    /// For each second gained on the racing line [default: 1]
    #[arg(long, value_name = "W")]
    progress: Option<f64>,
    /// For a pass, and against being passed [default: 9]
    #[arg(long, value_name = "W")]
    passing: Option<f64>,
    /// Against each second in contact [default: 2.5]
    #[arg(long, value_name = "W")]
    contact: Option<f64>,
    /// Against a blow of 300 points [default: 2]
    #[arg(long, value_name = "W")]
    damage: Option<f64>,
    /// Against each second off the road [default: 2]
    #[arg(long, value_name = "W")]
    off_road: Option<f64>,
    /// Against putting a rival off the road [default: 10]
    #[arg(long, value_name = "W")]
    foul: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learner")]
struct PpoArgs {
    /// Hidden layers [default: 3]
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// Neurons in each, a multiple of 16 [default: 96]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// Episodes between two rounds of learning [default: 48]
    #[arg(long, value_name = "N")]
    episodes: Option<usize>,
    /// Steps in a minibatch [default: 512]
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// The discount of one step [default: 0.993]
    #[arg(long, value_name = "G")]
    gamma: Option<f64>,
    /// The share of an advantage that is passed to the step before [default: 0.9]
    #[arg(long, value_name = "L")]
    lambda: Option<f64>,
    /// The learning rate at the start [default: 0.0006]
    #[arg(long, value_name = "R")]
    rate: Option<f64>,
    /// The weight of exploration at the start [default: 0.01]
    #[arg(long, value_name = "W")]
    entropy: Option<f64>,
    /// Trials over which those two fall; also the default budget [default: 100000]
    #[arg(long, value_name = "N")]
    anneal: Option<u64>,
    /// The share of the policy that outlasts a round of learning [default: 0.9]
    #[arg(long, value_name = "A")]
    averaging: Option<f64>,
}

pub fn train(common: &Common, flags: &ArgMatches) -> anyhow::Result<()> {
    let args = &Args::from_arg_matches(flags)?;
    ensure!(
        common.preset != Some(Preset::Thesis),
        UsageError("the thesis did not learn racecraft, so it has only --preset fast".into())
    );
    let given = match &args.names[..] {
        [] => Vec::new(),
        names => Tracks::all_or_none(args.tracks.load_each(names))?,
    };
    let named = args.rivals.pool(&[])?;
    let inputs = common
        .claims()
        .tracks(&args.tracks.catalogue(), &args.names)
        .drivers(&named, &args.rivals.external.driver_logs);
    let mut job = Job::open(common, Ace::TASK, inputs)?;
    job.curve_points = CURVE_POINTS;
    let setup = job.setup(
        |_| {
            let usual = RacecraftSetup::default();
            RacecraftSetup {
                generated: if given.is_empty() { usual.generated } else { 0 },
                ..usual
            }
        },
        |setup| {
            if !given.is_empty() {
                setup.tracks = given.iter().cloned().map(Arc::unwrap_or_clone).collect();
            }
            if job.has_origin() && !given.is_empty() {
                setup.generated = 0;
            }
            if !named.is_empty() {
                // An entry is marked, since it may have the name of a built-in driver.
                let typed = &args.rivals.names;
                let entries =
                    named[typed.len()..].iter().map(|entry| format!("entry {}", entry.name()));
                setup.rivals = typed.iter().cloned().chain(entries).collect();
            }
            args.apply(setup);
            Ok(setup.check().map_err(UsageError::from)?)
        },
    )?;
    let rivals =
        if named.is_empty() { args.rivals.find_all(&built_in_rivals(&setup)?)? } else { named };

    output::note("planning the lines");
    let task = Racecraft::new(&setup, &rivals, &interrupt::token())?;
    job.run(&setup, &task, setup.settings.anneal, |seed| {
        Ok(Ppo::new::<Racecraft>(&setup.settings, seed))
    })?;
    match task.failure() {
        None | Some(EnvError::Abort(Abort::Stopped)) => Ok(()),
        Some(fault) => Err(fault.into()),
    }
}

/// The rivals of a setup, unless it names a file or a command: only the user may have one run.
fn built_in_rivals(setup: &RacecraftSetup) -> anyhow::Result<Vec<&str>> {
    let is_built_in =
        |name: &String| BUILT_IN.iter().any(|driver| driver.name.eq_ignore_ascii_case(name));
    ensure!(
        setup.rivals.iter().all(is_built_in),
        UsageError(format!(
            "name its rivals again with -d or --entries, as they are not built in: {:?}",
            setup.rivals
        ))
    );
    Ok(setup.rivals.iter().map(String::as_str).collect())
}

impl Args {
    fn apply(&self, setup: &mut RacecraftSetup) {
        override_with!(self, setup: generated, surface, rival_share, pacer_share, test_races);
        if !self.cars.is_empty() {
            setup.cars.clone_from(&self.cars);
        }
        let RacecraftSetup { reward, settings, .. } = setup;
        override_with!(self.reward, reward: progress, passing, contact, damage, off_road, foul);
        override_with!(self.settings, settings: layers, width, episodes, batch, gamma, lambda);
        override_with!(self.settings, settings: rate, entropy, anneal, averaging);
    }
}
