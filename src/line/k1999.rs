//! K1999's path optimisation (Coulom 2002, Appendix C).

use super::path::{self, Path};
use super::{Envelope, Gates, Line, Margins, Profile, descent};
use crate::track::Track;

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().map_or(default, |v| v.parse().unwrap())
}

/// Plans a line by smoothing its curvature.
pub fn plan(track: &Track, envelope: &Envelope, margins: Margins) -> Line {
    plan_through(gates(track), envelope, margins)
}

/// Plans a line, then improves its lap time by gradient descent.
pub fn plan_tuned(track: &Track, envelope: &Envelope, margins: Margins) -> Line {
    let gates = gates(track);
    let smoother = Smoother::new(envelope, margins);
    let path = descent::improve(&gates, &smoother);
    Line::new(gates, &path, envelope)
}

/// Plans a line that stays between two distances from the right wall.
pub fn plan_lane(
    track: &Track,
    envelope: &Envelope,
    margins: Margins,
    low: f64,
    high: f64,
) -> Line {
    plan_through(gates(track).narrowed(low, high), envelope, margins)
}

fn gates(track: &Track) -> Gates {
    Gates::new(track, knob("SP", 12.0), knob("ANG", 0.2))
}

fn plan_through(gates: Gates, envelope: &Envelope, margins: Margins) -> Line {
    let path = Smoother::new(envelope, margins).solve(&gates, 1);
    Line::new(gates, &path, envelope)
}

/// Moves nodes so that curvature varies evenly.
pub(super) struct Smoother<'a> {
    pub envelope: &'a Envelope,
    margins: Margins,
    pub slack: f64,
    pub bias: f64,
    pub rounds: usize,
    pub sweeps: usize,
    pub polish: usize,
}

impl<'a> Smoother<'a> {
    fn new(envelope: &'a Envelope, margins: Margins) -> Self {
        Self {
            envelope,
            margins,
            slack: knob("SLACK", 8.0),
            bias: knob("BIAS", 0.3),
            rounds: knob("ROUNDS", 8.0) as usize,
            sweeps: knob("SWEEPS", 20.0) as usize,
            polish: knob("POLISH", 4.0) as usize,
        }
    }

    /// Smooths a path through every `finest`-th gate, from coarse to fine (Algorithm C.4).
    pub fn solve(&self, gates: &Gates, finest: usize) -> Path {
        let mut stride = finest;
        while stride < knob("COARSE", 32.0) as usize && gates.len() / stride >= 24 {
            stride *= 2;
        }
        let mut path = Path::through_middles(gates.iter().copied().step_by(stride).collect());
        loop {
            for _ in 0..self.rounds * stride.isqrt() {
                let speeds = Profile::of(&path, self.envelope).speeds;
                for _ in 0..self.sweeps {
                    (0..path.len()).for_each(|index| self.adjust(&mut path, index, speeds[index]));
                }
            }
            if stride == finest {
                for _ in 0..self.polish {
                    (0..path.len()).for_each(|index| self.adjust(&mut path, index, f64::INFINITY));
                }
                return path;
            }
            stride /= 2;
            path = self.refine(&path, gates, stride);
        }
    }

    /// Puts a node between each two of a path through every other one of these gates.
    pub fn refine(&self, coarse: &Path, gates: &Gates, stride: usize) -> Path {
        let mut path = Path::through_middles(gates.iter().copied().step_by(stride).collect());
        for (index, &offset) in coarse.offsets.iter().enumerate() {
            path.set(2 * index, offset);
        }
        for index in (1..path.len()).step_by(2) {
            let curvature =
                coarse.curvature(index / 2).midpoint(coarse.curvature(coarse.next(index / 2)));
            // The first pass gives the second its distances to the neighbours.
            self.bend(&mut path, index, 0.0);
            self.bend(&mut path, index, curvature);
        }
        path
    }

    /// Gives a node the mean of its neighbours' curvatures (Algorithm C.1), or more where the car,
    /// expected there at `speed`, would leave grip unused (Algorithm C.7).
    #[inline]
    pub fn adjust(&self, path: &mut Path, index: usize, speed: f64) {
        let (before, after) = (path.previous(index), path.next(index));
        let (mut first, mut second) = (path.curvature(before), path.curvature(after));
        let has_spare_grip =
            2.0 * self.envelope.grip > (speed + self.slack).powi(2) * (first + second).abs();
        if first * second > 0.0 && has_spare_grip {
            if first.abs() < second.abs() {
                first += self.bias * (second - first);
            } else {
                second += self.bias * (first - second);
            }
        }
        let (into, out) = (path.length(before), path.length(index));
        self.bend(path, index, (out * first + into * second) / (into + out));
    }

    /// Slides a node along its gate until the path has this curvature there, or meets a margin.
    #[inline]
    fn bend(&self, path: &mut Path, index: usize, curvature: f64) {
        let (before, after) = (path.points[path.previous(index)], path.points[path.next(index)]);
        let (gate, point) = (path.gates[index], path.points[index]);
        let chord = after - before;
        let squareness = chord.perp_dot(gate.across);
        if squareness <= 0.0 {
            return;
        }
        let sides = (point.distance_squared(before)
            * point.distance_squared(after)
            * chord.length_squared())
        .sqrt();
        let offset = (chord.perp_dot(before - gate.origin) - 0.5 * curvature * sides) / squareness;
        let _ = path::curvature;
        path.set(index, self.keep_on_road(&gate, offset, curvature));
    }

    #[inline]
    pub fn keep_on_road(&self, gate: &super::Gate, offset: f64, curvature: f64) -> f64 {
        let Margins { inside, outside } = self.margins;
        let (right, left) = if curvature > 0.0 { (outside, inside) } else { (inside, outside) };
        let (low, high) = (gate.low + right, gate.high - left);
        if low < high { offset.max(low).min(high) } else { gate.middle() }
    }
}
