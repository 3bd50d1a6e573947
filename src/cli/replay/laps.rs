//! The flags that choose laps to compare.

use std::path::PathBuf;

use crate::cli::UsageError;
use crate::replay::{LapAnalysis, LapChoice, LapError, Replay};

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing laps")]
#[command(group(clap::ArgGroup::new("analysis").multiple(true)))]
pub struct LapArgs {
    /// Print the time that each lap loses in each corner
    #[arg(long, groups = ["analysis", "printed"])]
    pub corners: bool,
    /// Plot the laps: their lines, and speed, time lost, steering and grip against distance
    #[arg(long, value_name = "OUT", group = "analysis")]
    pub laps_png: Option<PathBuf>,
    /// The same as a page, in which the charts and the map share a cursor
    #[arg(long, value_name = "OUT", group = "analysis")]
    pub laps_html: Option<PathBuf>,
    /// A lap to compare: a car's best, or its lap N. The first is the reference [default: the
    /// best of each --car, or of every car]
    #[arg(long = "lap", value_name = "CAR[:N]", requires = "analysis")]
    laps: Vec<LapChoice>,
    /// Another replay of the same track, whose laps are measured against those of FILE
    #[arg(long, value_name = "FILE", requires = "analysis")]
    pub against: Option<PathBuf>,
    /// A lap of that replay [default: the best of each --car, or its quickest]
    #[arg(long = "against-lap", value_name = "CAR[:N]", requires = "against")]
    against_laps: Vec<LapChoice>,
}

impl LapArgs {
    pub fn is_wanted(&self) -> bool {
        self.corners || self.laps_png.is_some() || self.laps_html.is_some()
    }

    /// `replays` are FILE and that of `--against`. Where no lap is named, the `cars` give their best.
    pub fn analyse<'a>(
        &self,
        replays: impl Iterator<Item = (&'a PathBuf, &'a Replay)>,
        cars: &[String],
    ) -> anyhow::Result<LapAnalysis> {
        let best =
            Vec::from_iter(cars.iter().map(|car| LapChoice { car: car.clone(), number: None }));
        let choices = [&self.laps, &self.against_laps]
            .map(|named| if named.is_empty() { &best } else { named });
        let replays = replays
            .zip(choices)
            .map(|((path, replay), laps)| (path.display().to_string(), replay, &laps[..]));
        LapAnalysis::of(&Vec::from_iter(replays)).map_err(|error| match error {
            LapError::Car(..) => UsageError(error.to_string()).into(),
            error => error.into(),
        })
    }
}
