//! A track from above.

use glam::DVec2;
use maud::{Markup, html};

use crate::track::Track;

/// The most that a chord of the centre line turns through, in radians.
const CHORD_ANGLE: f64 = 0.08;

pub fn picture(track: &Track) -> Markup {
    let middle = track.width() / 2.0;
    let mut points = Vec::new();
    for segment in track.segments() {
        let chords = (segment.turn.abs() * segment.shape.size / CHORD_ANGLE).ceil().max(1.0);
        let at = |step| segment.pose_at(f64::from(step) / chords, middle).position;
        points.extend((0..=chords as u32).map(at));
    }
    let low = points.iter().copied().fold(DVec2::INFINITY, DVec2::min);
    let high = points.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
    // A long track's road would be a hair if it were drawn to scale.
    let road = track.width().max((high - low).max_element() / 70.0);
    let border = 3.0 * road;
    let size = high - low + 2.0 * border;

    let line = track.pose_at(0.0, middle);
    let (along, across) = (line.direction() * road, line.direction().perp() * road);
    let arrow = line.position + 1.5 * across;
    // SVG's y axis points down.
    let path = |points: &[DVec2]| {
        let pairs = points.iter().map(|point| {
            format!("{:.0},{:.0}", point.x - low.x + border, high.y - point.y + border)
        });
        pairs.collect::<Vec<_>>().join(" ")
    };
    html! {
        svg.map role="img" aria-label="Track map" viewBox=(format!("0 0 {:.0} {:.0}", size.x, size.y)) {
            polygon.road points=(path(&points)) stroke-width=(road.round()) {}
            polyline.line stroke-width=((road / 3.0).ceil())
                points=(path(&[line.position - 0.8 * across, line.position + 0.8 * across])) {}
            polygon.arrow
                points=(path(&[arrow + 1.6 * along, arrow + 0.5 * across, arrow - 0.5 * across])) {}
        }
    }
}
