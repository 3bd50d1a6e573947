//! `chicane line`

use std::path::PathBuf;

use anyhow::Context;

use super::claim::{Force, kind};
use super::options::{Drivers, Road, Tracks};
use super::{UsageError, output};
use crate::driver::Conditions;
use crate::files::{self, PendingFile};
use crate::report;
use crate::text::{clock, printable};
use crate::track::mph;
use crate::view::{Canvas, sheet};

/// Show the line and the speeds that a driver plans
#[derive(clap::Args)]
#[command(after_help = "Example:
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
    let plan = entrant
        .plan(&track, Conditions { surface: args.road.surface, random_traction: args.noise });
    plan.caveat(false).into_iter().for_each(output::note);
    let line =
        plan.line().with_context(|| format!("{} plans no line; k1999 does", entrant.name()))?;
    if let Some(path) = &args.csv {
        PendingFile::filled(path, |out| report::line::write_csv(out, line))?.commit()?;
    }
    if let Some(path) = &args.png {
        let mut canvas = Canvas::new(1400, 1100);
        sheet::draw_line(entrant.name(), &track, line, &mut canvas);
        files::write_atomically(path, &canvas.png())?;
    }

    let speeds = || line.nodes().iter().map(|node| mph(node.speed));
    Ok(output::print(format_args!(
        "{} on {}: a lap in {} ({:.3} mph), along {:.0} ft, at {:.0} to {:.0} mph",
        printable(entrant.name()),
        printable(track.name()),
        clock(line.lap_time()),
        track.lap_mph(line.lap_time()),
        line.nodes().iter().map(|node| node.length).sum::<f64>(),
        speeds().fold(f64::INFINITY, f64::min),
        speeds().fold(0.0, f64::max),
    ))?)
}
