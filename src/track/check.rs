//! What a track's author should know about it.

use serde::Serialize;

use super::{Track, outline};

/// A track's measurements and flaws.
#[derive(Debug, Serialize)]
pub struct Report {
    /// The track's name.
    pub track: String,
    /// How many straights and arcs it has.
    pub segments: usize,
    /// From wall to wall.
    pub width_ft: f64,
    /// Along the centre line.
    pub length_ft: f64,
    /// How far the end of the right wall is from its start.
    pub gap_ft: f64,
    /// Segments are counted from 1 here, as a file's rows are.
    pub warnings: Vec<String>,
}

impl Report {
    /// Measures and checks a track.
    pub fn of(track: &Track) -> Self {
        let crossing = outline::meeting(track, 0.0).map(|(first, second)| {
            format!("crosses itself: segments {} and {}", first + 1, second + 1)
        });
        Self {
            track: track.name().to_owned(),
            segments: track.segments().len(),
            width_ft: track.width(),
            length_ft: track.length(),
            gap_ft: track.wall_gap(),
            warnings: track.defects().chain(crossing).collect(),
        }
    }
}

impl Track {
    /// What is wrong with the track, worst first. A crossing is no defect, since cars pass there.
    pub fn defects(&self) -> impl Iterator<Item = String> {
        let pinched = (self.segments.iter().zip(1..))
            .filter(|(segment, _)| !segment.is_straight() && segment.inner_radius <= 0.0)
            .map(|(segment, number)| {
                format!(
                    "segment {number} has an inner radius of {:.1} ft: a left turn's radius is that \
                     of its outer wall, and must exceed the width",
                    segment.inner_radius
                )
            });
        let pit = self.pit().defect(self.length);
        let pit = pit.map(|defect| format!("the pit lane cannot work: {defect}"));
        self.describe_gap().into_iter().chain(pinched).chain(pit)
    }
}
