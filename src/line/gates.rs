//! Cross-sections of the road, spread evenly round the lap.

use std::ops::Deref;

use glam::DVec2;

use crate::sim::math::{greater, lesser};
use crate::track::{Segment, Track};

/// How far a line keeps from the walls, in feet (Coulom 2002, §C.2.2).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margins {
    /// At the wall that the line curves round.
    pub inside: f64,
    /// At the wall that the line curves away from, towards which a sliding car goes.
    pub outside: f64,
}

impl Margins {
    /// The same margin at both walls.
    pub fn even(feet: f64) -> Self {
        Self { inside: feet, outside: feet }
    }

    /// The nearest allowed offset on a gate, for a path that has this `curvature` there.
    #[inline]
    pub(super) fn keep_inside(self, gate: &Gate, offset: f64, curvature: f64) -> f64 {
        let (right, left) =
            if curvature > 0.0 { (self.outside, self.inside) } else { (self.inside, self.outside) };
        let (low, high) = (gate.low + right, gate.high - left);
        if low < high { lesser(greater(offset, low), high) } else { gate.middle() }
    }
}

/// A straight line across the road.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    /// The point on the right wall, and the unit vector towards the left one.
    pub origin: DVec2,
    pub across: DVec2,
    /// The offsets from the origin between which a path may cross.
    pub low: f64,
    pub high: f64,
    /// From the finish line.
    pub distance: f64,
}

impl Gate {
    fn new(track: &Track, segment: &Segment, fraction: f64) -> Self {
        let pose = segment.pose_at(fraction, 0.0);
        // A left turn tighter than the road is wide has no road beyond its centre.
        let high = if segment.turn > 0.0 {
            track.width().min(segment.shape.radius)
        } else {
            track.width()
        };
        let distance = segment.end_distance - (1.0 - fraction) * segment.length;
        let distance = distance.rem_euclid(track.length());
        Self { origin: pose.position, across: pose.direction().perp(), low: 0.0, high, distance }
    }

    #[inline]
    pub fn point(&self, offset: f64) -> DVec2 {
        self.origin + self.across * offset
    }

    pub fn middle(&self) -> f64 {
        self.low.midpoint(self.high)
    }
}

/// The gates of one lap. Gate 0 is at the end of the last segment. On a track that does not close,
/// gate 0 spans only the width that is road on both sides of the gap.
#[derive(Clone, Debug)]
pub(crate) struct Gates {
    gates: Vec<Gate>,
    spans: Vec<GateSpan>,
}

/// The gate number at the end of a segment, and how that number changes with the segment's `to_end`.
#[derive(Clone, Copy, Debug)]
struct GateSpan {
    end: f64,
    density: f64,
}

impl Gates {
    /// Gates about `spacing` feet apart on the centre line, and closer in turns so tight that
    /// they would otherwise be more than `angle` radians apart.
    pub fn new(track: &Track, spacing: f64, angle: f64) -> Self {
        let segments = track.segments();
        let (seam, first_size) = seam(track);
        let mut spans = Vec::with_capacity(segments.len());
        let mut end = 0.0;
        for (index, segment) in segments.iter().enumerate() {
            let density = (segment.scale / spacing).max(segment.turn.abs() / angle);
            end += density * if index == 0 { first_size } else { segment.shape.size };
            spans.push(GateSpan { end, density });
        }
        let count = end.round().max(16.0);
        for span in &mut spans {
            *span = GateSpan { end: span.end * count / end, density: span.density * count / end };
        }

        let gate = |number: usize| {
            let index = spans.partition_point(|span| span.end < number as f64);
            let to_end = (spans[index].end - number as f64) / spans[index].density;
            Gate::new(track, &segments[index], 1.0 - to_end / segments[index].shape.size.max(1e-9))
        };
        Self { gates: [seam].into_iter().chain((1..count as usize).map(gate)).collect(), spans }
    }

    /// The last gate that a car has passed, from its segment and its `to_end`.
    #[inline]
    pub fn behind(&self, segment: usize, to_end: f64) -> usize {
        let span = self.spans[segment];
        ((span.end - to_end * span.density) as u32 as usize).min(self.gates.len() - 1)
    }
}

impl Deref for Gates {
    type Target = [Gate];

    fn deref(&self) -> &[Gate] {
        &self.gates
    }
}

/// The gate where the lap's ends meet, and how much of segment 0 lies beyond it.
fn seam(track: &Track) -> (Gate, f64) {
    let (first, last) = (&track.segments()[0], &track.segments()[track.segments().len() - 1]);
    let mut gate = Gate::new(track, last, 1.0);
    let (right, left) = (first.measure(gate.point(gate.low)), first.measure(gate.point(gate.high)));
    let gain = (left.to_right - right.to_right) / gate.high;
    let (low, high) = (-right.to_right / gain, (track.width() - right.to_right) / gain);
    if gain > 0.0 && low < gate.high && high > gate.low {
        (gate.low, gate.high) = (low.max(gate.low), high.min(gate.high));
    }
    let most = first.shape.size + track.length() / first.scale.max(1.0);
    (gate, right.to_end.min(left.to_end).clamp(0.0, most))
}
