//! Lines that no planner found: one beside another, and one through a user's points.

use glam::DVec2;

use super::{Envelope, Gate, Gates, Line, Node, Path};
use crate::track::Track;

/// About the seconds in which a shifted line makes way for a wall.
const SHIFT_TIME: f64 = 0.7;
/// Seconds between the knots of a shift.
const KNOT_TIME: f64 = 0.15;
/// The sweeps and the over-relaxation that smooth a shift.
const SHIFT_SWEEPS: usize = 200;
const RELAXATION: f64 = 1.9;
/// Feet between the samples of a spline, and feet by which rounding may put a line beyond a wall.
const SAMPLE_SPACING: f64 = 0.5;
const WALL_TOLERANCE: f64 = 0.05;

impl Line {
    /// The line `offset` feet further left, across the road. Where that would come within `margin` of
    /// a wall, the shift shrinks smoothly.
    pub fn shifted(&self, offset: f64, margin: f64, envelope: &Envelope) -> Self {
        // The shift is a cubic B-spline over the lap's time, as the nodes crowd together in a hairpin.
        let seconds = |node: &Node| node.length / node.speed;
        let lap: f64 = self.nodes.iter().map(seconds).sum();
        let count = (lap / KNOT_TIME).ceil().max(4.0) as usize;
        let places = self.nodes.iter().scan(0.0, |time, node| {
            Some(std::mem::replace(time, *time + seconds(node)) / lap * count as f64)
        });
        // The shift that each knot has room for.
        let mut room = vec![offset.abs(); count];
        for ((gate, node), place) in self.gates.iter().zip(&self.nodes).zip(places.clone()) {
            let to_wall =
                if offset > 0.0 { gate.high - node.to_right } else { node.to_right - gate.low };
            for knot in [place as usize % count, (place as usize + 1) % count] {
                room[knot] = room[knot].min(to_wall - margin).max(0.0);
            }
        }
        // Projected over-relaxation on Σ (shift − offset)² + stiffness · (second difference)².
        let (mut shifts, slack) = (room.clone(), (KNOT_TIME / SHIFT_TIME).powi(2).powi(2));
        let wrap = |knot: usize| if knot < count { knot } else { knot - count };
        for _ in 0..SHIFT_SWEEPS {
            for at in 0..count {
                let around = |by: usize| shifts[wrap(at + by)] + shifts[wrap(at + count - by)];
                let bend = around(2) - 4.0 * around(1) + 6.0 * shifts[at];
                let step = (slack * (offset.abs() - shifts[at]) - bend) / (6.0 + slack);
                shifts[at] = (shifts[at] + RELAXATION * step).clamp(0.0, room[at]);
            }
        }
        let mut path = Path::through_middles(self.gates.to_vec());
        for (at, (node, place)) in self.nodes.iter().zip(places).enumerate() {
            let knot = |ahead: usize| shifts[(place as usize + count - 1 + ahead) % count];
            let (past, rest) = (place.fract(), 1.0 - place.fract());
            let (far, near) = (|t: f64| t * t * t, |t: f64| 4.0 + t * t * (3.0 * t - 6.0));
            let sum = far(rest) * knot(0)
                + near(past) * knot(1)
                + near(rest) * knot(2)
                + far(past) * knot(3);
            path.set(at, node.to_right + (sum / 6.0).copysign(offset));
        }
        Self::new(self.gates.clone(), &path, envelope)
    }

    /// The closed cubic spline through `points`, which go once round the track from anywhere. An
    /// error says what is wrong with the points.
    pub fn through(track: &Track, points: &[DVec2], envelope: &Envelope) -> Result<Self, String> {
        let gates = Gates::new(track, 12.0, 0.1);
        let samples = spline(points, track.length())?;
        let chord = |at: usize| (samples[at % samples.len()], samples[(at + 1) % samples.len()]);
        let crossing = |gate: &Gate, at: usize| {
            let (from, to) = chord(at);
            let [before, after] =
                [from, to].map(|point| (point - gate.origin).perp_dot(gate.across));
            let offset = gate.across.dot(from.lerp(to, before / (before - after)) - gate.origin);
            (before < 0.0 && after >= 0.0).then_some((at, offset))
        };
        let is_on_road = |gate: &Gate, offset: f64| {
            (gate.low - WALL_TOLERANCE..=gate.high + WALL_TOLERANCE).contains(&offset)
        };
        let (mut path, mut first, mut last) = (Path::through_middles(gates.to_vec()), None, 0);
        for (number, gate) in gates.iter().enumerate() {
            let ahead = last..=first.unwrap_or(0) + samples.len();
            let mut crossings = ahead.filter_map(|at| crossing(gate, at));
            let Some((at, offset)) = crossings.find(|&(_, offset)| is_on_road(gate, offset)) else {
                let place = format!("{:.0} ft past the finish line", gate.distance);
                return Err(format!("the line leaves the road, or runs backward, {place}"));
            };
            (first, last) = (first.or(Some(at)), at);
            path.set(number, offset);
        }
        Ok(Self::new(gates, &path, envelope))
    }

    /// The same path with other `speeds`, one for each of the `points` that the line goes through.
    pub fn with_speeds(mut self, points: &[DVec2], speeds: &[f64]) -> Self {
        for node in &mut self.nodes {
            // The nearest chord that runs the node's way, as a track may cross itself.
            let beside = |at: usize| {
                let next = (at + 1) % points.len();
                let (chord, offset) = (points[next] - points[at], node.position - points[at]);
                let share = (offset.dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
                let speed = speeds[at] + share * (speeds[next] - speeds[at]);
                (chord.dot(node.direction) > 0.7 * chord.length())
                    .then(|| (offset.distance_squared(share * chord), speed))
            };
            let nearest = (0..speeds.len()).filter_map(beside).min_by(|a, b| a.0.total_cmp(&b.0));
            node.speed = nearest.map_or(node.speed, |(_, speed)| speed);
        }
        let steps = self.nodes.iter().zip(self.nodes.iter().cycle().skip(1));
        let lap_time =
            steps.map(|(node, next)| node.length / node.speed.midpoint(next.speed)).sum();
        Self { lap_time, ..self }
    }

    /// A `value` of the nodes, at a `distance` from the finish line.
    pub fn value_at(&self, track: &Track, distance: f64, value: fn(&Node) -> f64) -> f64 {
        let (segment, fraction) = track.segment_at(distance);
        let behind =
            self.gates.behind(segment, (1.0 - fraction) * track.segments()[segment].shape.size);
        let (node, next) = (&self.nodes[behind], &self.nodes[(behind + 1) % self.nodes.len()]);
        let span = (next.distance - node.distance).rem_euclid(track.length());
        let share = libm::remainder(distance - node.distance, track.length()) / span.max(1e-9);
        value(node) + share.clamp(0.0, 1.0) * (value(next) - value(node))
    }
}

/// Close samples of the periodic cubic spline through the points of a `lap`.
fn spline(points: &[DVec2], lap: f64) -> Result<Vec<DVec2>, String> {
    if let Some(at) = points.iter().position(|point| !point.is_finite()) {
        return Err(format!("point {at} of the line is NaN or infinite"));
    }
    let mut knots = points.to_vec();
    knots.dedup_by(|next, kept| next.distance(*kept) < SAMPLE_SPACING);
    if knots.len() > 1 && knots[0].distance(knots[knots.len() - 1]) < SAMPLE_SPACING {
        knots.pop();
    }
    let count = knots.len();
    let chords: Vec<_> = (0..count).map(|at| knots[(at + 1) % count] - knots[at]).collect();
    let length: f64 = chords.iter().map(|chord| chord.length()).sum();
    if count < 4 {
        return Err(format!("a line needs at least 4 different points, not {count}"));
    } else if !(0.4 * lap..1.6 * lap).contains(&length) {
        return Err(format!(
            "the line is {length:.0} ft long, so it is not on this road of {lap:.0} ft"
        ));
    }
    // The second derivatives, by Gauss–Seidel. Each sweep at least halves their error.
    let mut bends = vec![DVec2::ZERO; count];
    for at in (0..count).cycle().take(30 * count) {
        let (before, after) = ((at + count - 1) % count, (at + 1) % count);
        let (into, out) = (chords[before].length(), chords[at].length());
        let turn = chords[at] / out - chords[before] / into;
        bends[at] = (6.0 * turn - into * bends[before] - out * bends[after]) / (2.0 * (into + out));
    }
    let piece = |at: usize| {
        let (knot, chord, from, to) = (knots[at], chords[at], bends[at], bends[(at + 1) % count]);
        let steps = (chord.length() / SAMPLE_SPACING).ceil();
        (0..steps as usize).map(move |step| {
            let share = step as f64 / steps;
            let sag = (2.0 - share) * from + (1.0 + share) * to;
            knot + share * chord - sag * (share * (1.0 - share) * chord.length_squared() / 6.0)
        })
    };
    Ok((0..count).flat_map(piece).collect())
}
