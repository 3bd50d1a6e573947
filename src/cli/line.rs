//! `chicane line`

use std::path::PathBuf;

use super::claim::{Force, kind};
use super::options::{Drivers, Road, Tracks};
use super::{UsageError, interrupt, output};
use crate::driver::Conditions;
use crate::meeting::planned_line;
use crate::report;

/// Show the line and the speeds that a driver plans
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane line kidney -d ant.py --png line.png
  chicane line parkland -d k1999-tuned --png line.png --csv line.csv")]
pub struct Args {
    /// A built-in track, a file, or a name in a folder of tracks
    track: PathBuf,
    #[command(flatten)]
    drivers: Drivers,
    #[command(flatten)]
    road: Road,
    /// Plan with the margins that random traction needs, as in a race
    #[arg(long)]
    noise: bool,
    /// Write the line's points, curvature and speeds
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Draw the line, coloured by speed, and the speed profile
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    tracks: Tracks,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let track = args.tracks.load(&args.track)?;
    let entrants = args.drivers.pool(&["k1999"])?;
    let [entrant] = &entrants[..] else {
        return Err(UsageError("`line` takes one driver".into()).into());
    };
    args.force
        .claims()
        .tracks(&args.tracks.catalogue(), [&args.track])
        .drivers(&entrants, &args.drivers.external.driver_logs)
        .output(&args.csv, kind::LINE)
        .output(&args.png, kind::PICTURE)
        .check()?;
    let conditions = Conditions { surface: args.road.surface, random_traction: args.noise };
    let on_caveat = |caveat: &str| output::note(caveat);
    let line = &planned_line(entrant, &track, conditions, &interrupt::token(), on_caveat)?;
    let (csv, png) = (args.csv.as_deref(), args.png.as_deref());
    Ok(output::print(report::line::export(entrant.name(), &track, line, csv, png)?)?)
}
