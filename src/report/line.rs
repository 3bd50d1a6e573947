//! A planned line as CSV.

use std::io::{self, Write};

use crate::line::{Line, Node};
use crate::track::mph;

/// A row for each point, from the first that is past the finish line.
pub fn write_csv(out: &mut dyn Write, line: &Line) -> io::Result<()> {
    let mut nodes = line.nodes().to_vec();
    let first = (0..nodes.len()).min_by(|&a, &b| nodes[a].distance.total_cmp(&nodes[b].distance));
    nodes.rotate_left(first.unwrap_or(0));
    let row = |Node { distance, position, to_right, curvature, speed, .. }| {
        (distance, position.x, position.y, to_right, curvature, speed, mph(speed))
    };
    writeln!(out, "distance_ft,x_ft,y_ft,to_right_ft,curvature_per_ft,speed_fps,speed_mph")?;
    super::write_csv(out, nodes.into_iter().map(row))
}
