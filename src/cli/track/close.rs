//! `chicane track close`

use std::path::PathBuf;

use serde::Serialize;

use super::{describe, file_name, save};
use crate::cli::claim::{Force, kind};
use crate::cli::options::Tracks;
use crate::cli::output;
use crate::text::printable;
use crate::track::{Report, Shape};

/// Make a track's ends meet, by the least change to its lengths and angles
///
/// The radii stay as they are, and the pit lane keeps its place beside the finish line.
#[derive(clap::Args)]
pub struct Args {
    /// A built-in track, a file, or a name in a folder of tracks
    track: PathBuf,
    /// The .trk file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: Force,
}

#[derive(Serialize)]
struct Document {
    gap_ft: f64,
    changes: Vec<Change>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Change {
    /// From 1.
    segment: usize,
    unit: &'static str,
    from: f64,
    to: f64,
}

pub fn run(args: &Args, tracks: &Tracks) -> anyhow::Result<()> {
    let open = tracks.catalogue().load(&args.track).map_err(Tracks::explain)?;
    let claims = args.force.claims().tracks(&tracks.catalogue(), [&args.track]).json(args.json);
    claims.output([&args.output], kind::ORIGINAL).check()?;
    let closed = open.closed()?;
    save(&closed, &format!("close {}", open.name()), &args.output)?;

    let change = |((from, to), segment): ((&Shape, &Shape), usize)| match from.is_straight() {
        true => Change { segment, unit: "ft", from: from.size, to: to.size },
        false => Change {
            segment,
            unit: "degrees",
            from: from.size.to_degrees(),
            to: to.size.to_degrees(),
        },
    };
    let pairs = open.layout().shapes.iter().zip(&closed.layout().shapes).zip(1..);
    let changes: Vec<_> = pairs.filter(|((from, to), _)| from != to).map(change).collect();
    let gap_ft = Report::of(&open).gap_ft;
    let report = Report { track: file_name(&args.output), ..Report::of(&closed) };
    if args.json {
        return output::print_json(&Document { gap_ft, changes, warnings: report.warnings });
    }

    let name = printable(open.name());
    if changes.is_empty() {
        output::print(format_args!("{name} closes already, and nothing was changed"))?;
    } else {
        let row = |Change { segment, unit, from, to }: &Change| {
            let change = format!("{:+.2}%", 100.0 * (to / from - 1.0));
            vec![
                segment.to_string(),
                format!("{from:.2}"),
                format!("{to:.2}"),
                (*unit).into(),
                change,
            ]
        };
        output::print(format_args!(
            "{name} ended {gap_ft:.1} ft from its start. These changes close it:"
        ))?;
        output::print(output::table(
            &["Segment", "From", "To", "<Unit", "Change"],
            changes.iter().map(row),
        ))?;
    }
    Ok(output::print(describe(&report))?)
}
