//! Whether a track's ends meet and, if they do not, the likely cause.

use std::f64::consts::TAU;

use super::{Layout, Segment, Track};

/// A smaller miss than this, in feet or degrees, is rounding in the file.
const CLOSED_FEET: f64 = 0.1;
const CLOSED_DEGREES: f64 = 0.05;
/// The worst original track misses a whole turn by 4.8°.
const MAX_SKEW_DEGREES: f64 = 5.0;
/// However wide the road, a gap of more than this share of its length is too wide to drive.
const MAX_GAP_SHARE: f64 = 0.1;

/// A track whose ends are too far apart for it to be driven.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "{track} does not close: it ends {gap_ft:.1} ft from its start, and can be driven only with a \
     gap of up to {max_gap_ft:.0} ft; {cause}"
)]
pub struct OpenTrack {
    /// The track's name.
    pub track: String,
    /// How far the end of the right wall is from its start.
    pub gap_ft: f64,
    /// The lesser of the road's width and a tenth of the lap.
    pub max_gap_ft: f64,
    /// The likely mistake in the track's file.
    pub cause: String,
}

impl Track {
    /// Refuses a track whose ends are more than a road's width apart.
    pub fn check_closed(&self) -> Result<(), OpenTrack> {
        let (gap_ft, max_gap_ft) = (self.wall_gap(), self.max_gap());
        if gap_ft <= max_gap_ft {
            return Ok(());
        }
        Err(OpenTrack { track: self.name.clone(), gap_ft, max_gap_ft, cause: self.likely_cause() })
    }

    /// How far the end of the right wall is from its start.
    pub(super) fn wall_gap(&self) -> f64 {
        let (first, last) = self.ends();
        first.start.position.distance(last.end.position)
    }

    /// How the end misses the start, unless that is only rounding.
    pub(super) fn describe_gap(&self) -> Option<String> {
        let (gap, skew) = (self.wall_gap(), self.skew_degrees());
        if gap <= CLOSED_FEET && skew.abs() <= CLOSED_DEGREES {
            return None;
        }
        let (first, last) = self.ends();
        let (miss, ahead) = (last.end.position - first.start.position, first.start.direction());
        let (along, across) = (miss.dot(ahead), ahead.perp_dot(miss));
        let side = |leftwards: f64| if leftwards > 0.0 { "left" } else { "right" };
        let consequence = match &self.likely_mistake {
            _ if gap > self.max_gap() => format!("; it cannot be driven: {}", self.likely_cause()),
            Some(likely_mistake) => format!("; {likely_mistake}"),
            None => String::new(),
        };
        Some(format!(
            "does not close: it ends {gap:.2} ft from its start ({:.2} ft {}, {:.2} ft to the {}), \
             pointing {:.2}° too far {}{consequence}",
            along.abs(),
            if along > 0.0 { "past it" } else { "short" },
            across.abs(),
            side(across),
            skew.abs(),
            side(skew),
        ))
    }

    /// Notes the first other reading of the track's file that would close it much better.
    pub(super) fn note_likely_mistake(&mut self, readings: Vec<(Layout, String)>) {
        let gap = self.wall_gap();
        let closes = |other: Self| other.wall_gap() < other.max_gap().min(gap / 2.0);
        self.likely_mistake = readings.into_iter().find_map(|(layout, cause)| {
            (gap > CLOSED_FEET && Self::new("", layout).is_ok_and(closes)).then_some(cause)
        });
    }

    pub(super) fn likely_cause(&self) -> String {
        if let Some(likely_mistake) = &self.likely_mistake {
            likely_mistake.clone()
        } else if self.skew_degrees().abs() > MAX_SKEW_DEGREES {
            format!(
                "its arcs add up to {:.1}°, and a circuit's to a multiple of 360°, so a row is \
                 missing, or an arc has the wrong angle or side",
                self.turn().to_degrees().abs()
            )
        } else {
            "its angles add up, so a straight is missing, or a length or a radius is wrong (a radius \
             is that of the right wall)"
                .into()
        }
    }

    fn max_gap(&self) -> f64 {
        self.width().min(MAX_GAP_SHARE * self.length)
    }

    pub(super) fn turn(&self) -> f64 {
        let (first, last) = self.ends();
        last.end.heading - first.start.heading
    }

    fn skew_degrees(&self) -> f64 {
        libm::remainder(self.turn(), TAU).to_degrees()
    }

    fn ends(&self) -> (&Segment, &Segment) {
        (&self.segments[0], &self.segments[self.segments.len() - 1])
    }
}
