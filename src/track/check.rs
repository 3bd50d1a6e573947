//! A track's measurements and warnings.

use glam::DVec2;
use serde::Serialize;

use super::Track;
use super::proximity::{self, CloseApproach};

/// A track's measurements and flaws.
#[derive(Debug, Serialize)]
pub struct Report {
    /// The track's name.
    pub track: String,
    /// How many straights and arcs the track has.
    pub segments: usize,
    /// The road's width, from wall to wall.
    pub width_ft: f64,
    /// The length of the centre line.
    pub length_ft: f64,
    /// How far the end of the right wall is from its start.
    pub gap_ft: f64,
    /// What is wrong. Segments are counted from 1 here, as a file's rows are.
    pub warnings: Vec<String>,
    /// Whether one of the warnings is that the track does not close.
    #[serde(skip)]
    pub is_open: bool,
}

impl Report {
    /// Measures and checks a track.
    pub fn of(track: &Track) -> Self {
        Self {
            track: track.name().to_owned(),
            segments: track.segments().len(),
            width_ft: track.width(),
            length_ft: track.length(),
            gap_ft: track.wall_gap(),
            warnings: track.warnings().map(|warning| warning.text).collect(),
            is_open: track.describe_gap().is_some(),
        }
    }
}

/// Something that [`Report`] warns of.
#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    /// What is wrong, in words.
    pub text: String,
    /// Where: one place, or both ends of a gap.
    pub places: Vec<DVec2>,
}

impl Track {
    /// What is wrong with the track, worst first. A crossing is no defect, since cars pass there.
    pub fn defects(&self) -> impl Iterator<Item = String> {
        self.located_defects().map(|warning| warning.text)
    }

    /// The track's [`defects`](Self::defects), then a crossing if there is one.
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        let crossing = |CloseApproach { segments: [first, second], place }| Warning {
            text: format!("crosses itself: segments {} and {}", first + 1, second + 1),
            places: vec![place],
        };
        self.located_defects().chain(proximity::close_approach(self, 0.0).map(crossing))
    }

    fn located_defects(&self) -> impl Iterator<Item = Warning> {
        let middle = self.width() / 2.0;
        let start = self.segments[0].pose_at(0.0, middle).position;
        let gap = self
            .describe_gap()
            .map(|text| Warning { text, places: vec![start + self.gap(), start] });
        let pinched = (self.segments.iter().zip(1..))
            .filter(|(segment, _)| !segment.is_straight() && segment.inner_radius <= 0.0)
            .map(|(segment, number)| Warning {
                text: format!(
                    "segment {number} has an inner radius of {:.1} ft: a left turn's radius is that \
                     of its outer wall, and must exceed the width",
                    segment.inner_radius
                ),
                places: vec![segment.centre],
            });
        let pit = self.pit().defect(self.length).map(|defect| Warning {
            text: format!("the pit lane cannot work: {defect}"),
            places: vec![self.pose_at(self.pit().entry, middle).position],
        });
        gap.into_iter().chain(pinched).chain(pit)
    }
}
