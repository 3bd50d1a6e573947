//! The picture of a track as paths, for a browser to draw at any size.

use std::f64::consts::FRAC_PI_2;
use std::fmt::Write;

use glam::DVec2;
use serde::Serialize;

use super::markings::{PIT_PAINT, PIT_ROAD};
use super::road::WIDEST_SEAM;
use super::{ASPHALT, GRASS, PAINT, THINNEST_ROAD, TrackMap, VERGE, VERGE_WIDTH, kerbs};
use crate::view::Colour;

/// All that [`TrackMap`] draws. Lengths are in feet.
#[derive(Serialize)]
pub(crate) struct Drawing {
    /// The least x and y, and the greatest.
    bounds: [DVec2; 2],
    grass: [Colour; 2],
    /// SVG paths. The first is the centre line.
    paths: Vec<String>,
    /// The layers, from the bottom up.
    layers: Vec<PathLayer>,
}

#[derive(Serialize)]
struct PathLayer {
    path: usize,
    colour: Colour,
    /// A line is as wide as the widest of these sums of feet and pixels. A path with no widths is
    /// filled.
    widths: Vec<[f64; 2]>,
    /// The length of the line's dashes, given as `widths` is.
    dashes: Vec<[f64; 2]>,
    /// The layer is left out below this many pixels a foot.
    least_scale: f64,
}

impl TrackMap {
    pub(crate) fn drawing(&self) -> Drawing {
        let (width, markings) = (self.track.width(), &self.markings);
        let line = self.track.pose_at(0.0, width / 2.0);
        let finish = [-0.5, 0.5].map(|end| line.position + line.direction().perp() * end * width);
        let paths = [
            self.centre_line(),
            svg_path([markings.pit_lane.iter().copied()]),
            svg_path([markings.pit_wall.iter().copied()]),
            svg_path(self.kerbs.walls()),
            svg_path([finish]),
            svg_path(markings.finish[0].iter().copied()),
            svg_path(markings.finish[1].iter().copied()),
        ];
        let layer = |path, colour, widths: &[[f64; 2]], least_scale| PathLayer {
            path,
            colour,
            widths: widths.to_vec(),
            dashes: Vec::new(),
            least_scale,
        };
        // The road hides the inner half of a kerb.
        let kerb = [[2.0 * kerbs::SIZE.y, 0.0], [0.0, 2.0 * kerbs::LEAST_SIZE.y]];
        let dashes = vec![[kerbs::SIZE.x, 0.0], [0.0, kerbs::LEAST_SIZE.x]];
        let (road_scale, kerb_scale) =
            (THINNEST_ROAD / width, kerbs::LEAST_SCALE.max(THINNEST_ROAD / width));
        let layers = vec![
            layer(0, VERGE, &[[width + 2.0 * VERGE_WIDTH, 0.0]], 5.0 / VERGE_WIDTH),
            layer(1, PIT_ROAD, &[], road_scale),
            layer(2, PIT_PAINT, &[[1.2, 0.0], [0.0, 0.8]], road_scale),
            layer(0, PAINT, &[[width + 2.4, 0.0], [width, 1.8], [0.0, THINNEST_ROAD]], 0.0),
            layer(3, PAINT, &kerb, kerb_scale),
            PathLayer { dashes, ..layer(3, kerbs::RED, &kerb, kerb_scale) },
            layer(0, ASPHALT, &[[width, 0.0], [0.0, THINNEST_ROAD - 2.0]], 0.0),
            layer(4, Colour::WHITE, &[[0.0, 2.5]], 0.0),
            layer(5, Colour::WHITE, &[], 0.0),
            layer(6, ASPHALT.mix(Colour::BLACK, 0.7), &[], 0.3),
        ];
        Drawing {
            bounds: [self.bounds.min, self.bounds.max],
            grass: GRASS,
            paths: paths.into(),
            layers,
        }
    }

    fn centre_line(&self) -> String {
        let middle = self.track.width() / 2.0;
        let mut path = svg_path([[self.track.segments()[0].pose_at(0.0, middle).position]]);
        for segment in self.track.segments() {
            let angle = segment.turn * segment.shape.size;
            let pieces = (angle.abs() / FRAC_PI_2).ceil().clamp(1.0, 64.0);
            for piece in 1..=pieces as u32 {
                let DVec2 { x, y } = segment.pose_at(f64::from(piece) / pieces, middle).position;
                // An arc of radius 0 is a straight line.
                let radius = if segment.is_straight() { 0.0 } else { segment.length / angle.abs() };
                let sweep = u8::from(angle > 0.0);
                write!(path, "A{radius:.2} {radius:.2} 0 0 {sweep} {x:.2} {y:.2}").ok();
            }
        }
        path + if self.track.gap().length() < WIDEST_SEAM { "Z" } else { "" }
    }
}

/// Joins the points of each line.
pub(crate) fn svg_path(lines: impl IntoIterator<Item: IntoIterator<Item = DVec2>>) -> String {
    let mut path = String::new();
    for (index, DVec2 { x, y }) in lines.into_iter().flat_map(|line| line.into_iter().enumerate()) {
        write!(path, "{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' }).ok();
    }
    path
}
