//! A planned line as a sentence, a table and a picture.

use std::io::{self, Write};
use std::path::Path;

use crate::files::{FileError, PendingFile};
use crate::line::{Line, Node};
use crate::text::{clock, printable};
use crate::track::{Track, mph};
use crate::view::{Canvas, sheet};

/// Writes a `driver`'s line to the files that are given, and sums it up in a sentence.
pub fn export(
    driver: &str,
    track: &Track,
    line: &Line,
    csv: Option<&Path>,
    png: Option<&Path>,
) -> Result<String, FileError> {
    if let Some(path) = csv {
        PendingFile::filled(path, |out| write_csv(out, line))?.commit()?;
    }
    if let Some(path) = png {
        let mut canvas = Canvas::new(1400, 1100);
        sheet::draw_line(driver, track, line, &mut canvas);
        canvas.save_png(path)?;
    }
    let speeds = || line.nodes().iter().map(|node| mph(node.speed));
    Ok(format!(
        "{} on {}: a lap in {} ({:.3} mph), along {:.0} ft, at {:.0} to {:.0} mph",
        printable(driver),
        printable(track.name()),
        clock(line.lap_time()),
        track.lap_mph(line.lap_time()),
        line.nodes().iter().map(|node| node.length).sum::<f64>(),
        speeds().fold(f64::INFINITY, f64::min),
        speeds().fold(0.0, f64::max),
    ))
}

/// A row for each point, from the first that is past the finish line.
fn write_csv(out: &mut dyn Write, line: &Line) -> io::Result<()> {
    let mut nodes = line.nodes().to_vec();
    let first = (0..nodes.len()).min_by(|&a, &b| nodes[a].distance.total_cmp(&nodes[b].distance));
    nodes.rotate_left(first.unwrap_or(0));
    let row = |Node { distance, position, to_right, curvature, speed, .. }| {
        (distance, position.x, position.y, to_right, curvature, speed, mph(speed))
    };
    writeln!(out, "distance_ft,x_ft,y_ft,to_right_ft,curvature_per_ft,speed_fps,speed_mph")?;
    super::write_csv(out, nodes.into_iter().map(row))
}
