//! What a track's author should know about it.

use std::f64::consts::TAU;

use serde::Serialize;

use super::{Track, outline};

/// A smaller miss than this, in feet or degrees, is rounding in the file.
const CLOSED_FEET: f64 = 0.1;
const CLOSED_DEGREES: f64 = 0.05;

/// A track's measurements and flaws. Tracks with warnings can still be raced, as they can in RARS.
#[derive(Debug, Serialize)]
pub struct Report {
    pub track: String,
    pub segments: usize,
    pub width_ft: f64,
    pub length_ft: f64,
    /// How far the end of the right wall is from its start.
    pub gap_ft: f64,
    /// Segments are counted from 1 here, as a file's rows are.
    pub warnings: Vec<String>,
}

impl Report {
    pub fn of(track: &Track) -> Self {
        let segments = track.segments();
        let (start, end) = (segments[0].start, segments[segments.len() - 1].end);
        let gap_ft = start.position.distance(end.position);
        let turned = end.heading - start.heading;
        let skew = (turned - TAU * (turned / TAU).round()).to_degrees();

        let mut warnings = Vec::new();
        if gap_ft > CLOSED_FEET || skew.abs() > CLOSED_DEGREES {
            let (miss, ahead) = (end.position - start.position, start.direction());
            let (along, across) = (miss.dot(ahead), ahead.perp_dot(miss));
            warnings.push(format!(
                "does not close: it ends {gap_ft:.2} ft from its start ({:.2} ft {}, {:.2} ft to \
                 the {}), pointing {:.2}° too far {}",
                along.abs(),
                if along > 0.0 { "past it" } else { "short" },
                across.abs(),
                side(across),
                skew.abs(),
                side(skew),
            ));
        }
        if let Some((first, second)) = outline::meeting(track, 0.0) {
            warnings.push(format!("crosses itself: segments {} and {}", first + 1, second + 1));
        }
        for (segment, number) in segments.iter().zip(1..) {
            if !segment.is_straight() && segment.inner_radius <= 0.0 {
                warnings.push(format!(
                    "segment {number} has an inner radius of {:.1} ft: a left turn's radius is that \
                     of its outer wall, and must exceed the width",
                    segment.inner_radius
                ));
            }
        }
        if let Some(defect) = track.pit().defect(track.length()) {
            warnings.push(format!("the pit lane cannot work: {defect}"));
        }
        Self {
            track: track.name().to_owned(),
            segments: segments.len(),
            width_ft: track.width(),
            length_ft: track.length(),
            gap_ft,
            warnings,
        }
    }
}

fn side(leftwards: f64) -> &'static str {
    if leftwards > 0.0 { "left" } else { "right" }
}
