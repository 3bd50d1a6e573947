//! The centre line as short chords, to find where a track meets itself.

use glam::DVec2;

use super::Track;

/// The most that one chord turns through, in radians.
const CHORD_ANGLE: f64 = 0.1;

#[derive(Clone, Copy)]
struct Chord {
    from: DVec2,
    to: DVec2,
    segment: usize,
    start_distance: f64,
    end_distance: f64,
}

/// Two segments that come near each other, and about where.
pub(super) struct CloseApproach {
    pub segments: [usize; 2],
    pub place: DVec2,
}

/// Two segments whose centre lines come within `reach` feet of each other, other than by being
/// neighbours along the track. A `reach` of 0 finds crossings.
pub(super) fn close_approach(track: &Track, reach: f64) -> Option<CloseApproach> {
    // Half a turn round a circle of this reach, and the overlap where the ends do not meet.
    let neighbourhood = 2.0 * reach.max(track.width()) + track.gap().length().min(200.0);
    let mut chords = chords(track);
    chords.sort_by(|a, b| a.min().x.total_cmp(&b.min().x));
    for (index, a) in chords.iter().enumerate() {
        for b in chords[index + 1..].iter().take_while(|b| b.min().x <= a.max().x + reach) {
            let (first, second) = if a.start_distance < b.start_distance { (a, b) } else { (b, a) };
            let onwards = second.start_distance - first.end_distance;
            let round = first.start_distance + track.length() - second.end_distance;
            if onwards.min(round) > neighbourhood && a.distance_to(b) <= reach {
                return Some(CloseApproach {
                    segments: [first.segment, second.segment],
                    place: a.towards(b),
                });
            }
        }
    }
    None
}

fn chords(track: &Track) -> Vec<Chord> {
    let mut chords = Vec::new();
    for (index, segment) in track.segments().iter().enumerate() {
        let by_angle = segment.turn.abs() * segment.shape.size / CHORD_ANGLE;
        let count = by_angle.max(segment.length / 100.0).ceil();
        for step in 0..count as usize {
            let (from, to) = (step as f64 / count, (step + 1) as f64 / count);
            chords.push(Chord {
                from: segment.pose_at(from, track.width() / 2.0).position,
                to: segment.pose_at(to, track.width() / 2.0).position,
                segment: index,
                start_distance: segment.end_distance - (1.0 - from) * segment.length,
                end_distance: segment.end_distance - (1.0 - to) * segment.length,
            });
        }
    }
    chords
}

impl Chord {
    fn min(&self) -> DVec2 {
        self.from.min(self.to)
    }

    fn max(&self) -> DVec2 {
        self.from.max(self.to)
    }

    fn distance_to(&self, other: &Self) -> f64 {
        if self.straddles(other) && other.straddles(self) {
            return 0.0;
        }
        let ends = [(self, other.from), (self, other.to), (other, self.from), (other, self.to)];
        ends.map(|(chord, end)| chord.distance_from(end)).into_iter().fold(f64::INFINITY, f64::min)
    }

    /// The point of this chord that is nearest to the line through `other`.
    fn towards(&self, other: &Self) -> DVec2 {
        let side = |point: DVec2| (other.to - other.from).perp_dot(point - other.from).abs();
        self.from.lerp(self.to, side(self.from) / (side(self.from) + side(self.to)).max(1e-9))
    }

    /// Whether this chord's ends lie on either side of the line through `other`.
    fn straddles(&self, other: &Self) -> bool {
        let is_left = |point: DVec2| (other.to - other.from).perp_dot(point - other.from) > 1e-6;
        is_left(self.from) != is_left(self.to)
    }

    fn distance_from(&self, point: DVec2) -> f64 {
        let along = self.to - self.from;
        let fraction = ((point - self.from).dot(along) / along.length_squared()).clamp(0.0, 1.0);
        point.distance(self.from + along * fraction)
    }
}
