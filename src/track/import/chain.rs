//! A chain of straights and arcs, and its least-squares fit to the samples of a line.
//!
//! Each piece has a place of its own, and a stiff spring joins its end to the next one's start
//! (multiple shooting). So closing the circuit is one joint more, the normal equations are banded,
//! and a few pieces can be fitted again without the rest.

use std::f64::consts::TAU;

use glam::{DMat3, DVec2, DVec3};

use crate::band::CyclicBand;
use crate::track::Pose;
use crate::track::layout::MIN_SEGMENT;

/// A piece's unknowns: its start's slide along it, shift and turn; its curvature and its length.
const UNKNOWNS: usize = 5;
/// The feet that a radian counts as in a joint. With fewer, a kink would pass for a gentle arc.
const FEET_PER_RADIAN: f64 = 3000.0;
/// Each unknown's weight in the damping: about how far a unit of it moves the end of a short piece.
const DAMPING_SCALES: [f64; UNKNOWNS] = [1.0, 1.0, 1e2, 1e4, 1.0];
/// An error of this many feet costs twice its square, which keeps the largest ones down.
const PEAK_ERROR: f64 = 5.0;
/// Leaves room for the closing of the track, and for rounding.
pub const MIN_LENGTH: f64 = MIN_SEGMENT + 0.1;

/// The normal equations, in which a joint couples a piece to its neighbour.
type NormalMatrix = CyclicBand<{ UNKNOWNS + 2 }>;

/// A straight or an arc of the centre line.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub start: Pose,
    /// Left is positive. A straight has exactly 0, and keeps it.
    pub curvature: f64,
    pub length: f64,
    /// The first of the samples that lie beside the piece, and their number.
    pub first: usize,
    pub count: usize,
}

impl Piece {
    pub fn is_straight(&self) -> bool {
        self.curvature == 0.0
    }

    pub fn angle(&self) -> f64 {
        self.curvature * self.length
    }

    pub fn pose_at(&self, distance: f64) -> Pose {
        let half = self.curvature * distance / 2.0;
        let chord = Pose { heading: self.start.heading + half, ..self.start }.direction();
        let position = self.start.position + chord * distance * sinc(half);
        Pose { position, heading: self.start.heading + 2.0 * half }
    }

    pub fn end(&self) -> Pose {
        self.pose_at(self.length)
    }

    /// How the end's x, y and heading change with each unknown.
    fn end_slopes(&self, end: Pose) -> [DVec3; UNKNOWNS] {
        let (half, chord) = (self.angle() / 2.0, end.position - self.start.position);
        let shortening =
            if half.abs() < 1e-3 { -half / 3.0 } else { 1.0 / libm::tan(half) - 1.0 / half };
        let bend = (chord * shortening + chord.perp()) * self.length / 2.0;
        let onwards = end.direction().extend(self.curvature * FEET_PER_RADIAN);
        let shift = self.start.direction().perp().extend(0.0);
        [
            onwards,
            shift,
            chord.perp().extend(FEET_PER_RADIAN),
            bend.extend(self.length * FEET_PER_RADIAN),
            onwards,
        ]
    }

    fn start_slopes(&self) -> [DVec3; 3] {
        let ahead = self.start.direction();
        [
            ahead.extend(self.curvature * FEET_PER_RADIAN),
            ahead.perp().extend(0.0),
            DVec3::Z * FEET_PER_RADIAN,
        ]
    }
}

fn sinc(angle: f64) -> f64 {
    if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle }
}

/// What a chain is fitted to.
pub struct FitTarget<'a> {
    /// A closed line's points, `spacing` feet apart.
    pub samples: &'a [DVec2],
    pub spacing: f64,
    pub max_curvature: f64,
    /// The cost of the integral of the squared curvature, which keeps noise from making wiggles.
    pub bending: f64,
}

/// Pieces in driving order.
#[derive(Clone)]
pub struct Chain {
    pub pieces: Vec<Piece>,
    /// Where the chain must start and end. The whole circuit has no fixed ends.
    pub ends: Option<[Pose; 2]>,
    /// The cost of a square foot of gap in a joint.
    pub stiffness: f64,
}

impl FitTarget<'_> {
    /// How far each sample is to the left of its piece, and the derivatives of that error by the
    /// piece's shift, turn and curvature.
    pub fn errors(&self, piece: &Piece) -> impl Iterator<Item = (f64, DVec3)> {
        let (ahead, bend) = (piece.start.direction(), piece.curvature);
        let samples = self.samples[piece.first..].iter().chain(self.samples).take(piece.count);
        samples.map(move |&sample| {
            let offset = sample - piece.start.position;
            let (along, across) = (ahead.dot(offset), ahead.perp_dot(offset));
            let radii = DVec2::new(bend * along, 1.0 - bend * across).length().max(1e-3);
            let error = (2.0 * across - bend * offset.length_squared()) / (1.0 + radii);
            let by_curvature = (error * error - offset.length_squared()) / 2.0;
            (error, DVec3::new(bend * across - 1.0, -along, by_curvature) * radii.recip())
        })
    }

    /// About the integral of the squared error along a piece, and the cost of its bending.
    pub fn cost(&self, piece: &Piece) -> f64 {
        let cost = |(error, _): (f64, _)| {
            error * error * (1.0 + error * error / (PEAK_ERROR * PEAK_ERROR))
        };
        self.errors(piece).map(cost).sum::<f64>() * self.spacing
            + self.bending * piece.curvature * piece.angle()
    }
}

impl Chain {
    pub fn cost(&self, target: &FitTarget) -> f64 {
        let gaps = self.joints().map(|joint| self.gap(joint).length_squared());
        self.pieces.iter().map(|piece| target.cost(piece)).sum::<f64>()
            + self.stiffness * gaps.sum::<f64>()
    }

    /// Fits the pieces by Levenberg–Marquardt, until a step gains less than `tolerance`. Returns
    /// the cost.
    pub fn optimise(&mut self, target: &FitTarget, max_steps: usize, tolerance: f64) -> f64 {
        let mut matrix = NormalMatrix::new(UNKNOWNS * self.pieces.len());
        self.reassign_samples(target);
        let (mut cost, mut damping) = (self.cost(target), 0.1);
        for _ in 0..max_steps {
            let trial = self.step(target, damping, &mut matrix);
            let gain = trial.as_ref().map_or(f64::MIN, |trial| cost - trial.cost(target));
            match trial {
                Some(trial) if gain > 0.0 => {
                    (*self, cost, damping) = (trial, cost - gain, damping / 4.0)
                }
                _ => damping *= 10.0,
            }
            if gain.abs() < tolerance {
                break;
            }
        }
        cost
    }

    /// The pieces before and after each joint. `None` is a fixed end.
    fn joints(&self) -> impl Iterator<Item = [Option<usize>; 2]> {
        let count = self.pieces.len();
        let outer = match self.ends {
            Some(_) => [Some([None, Some(0)]), Some([Some(count - 1), None])],
            None => [Some([Some(count - 1), Some(0)]), None],
        };
        (1..count).map(|index| [Some(index - 1), Some(index)]).chain(outer.into_iter().flatten())
    }

    fn gap(&self, [before, after]: [Option<usize>; 2]) -> DVec3 {
        let [first, last] = self.ends.unwrap_or_default();
        let end = before.map_or(first, |index| self.pieces[index].end());
        let start = after.map_or(last, |index| self.pieces[index].start);
        let kink = libm::remainder(end.heading - start.heading, TAU);
        (end.position - start.position).extend(kink * FEET_PER_RADIAN)
    }

    fn step(&self, target: &FitTarget, damping: f64, matrix: &mut NormalMatrix) -> Option<Self> {
        matrix.clear();
        let mut descent = vec![0.0; UNKNOWNS * self.pieces.len()];
        self.add_samples(target, matrix, &mut descent);
        self.add_joints(matrix, &mut descent);
        for (piece, at) in self.pieces.iter().zip((0..).step_by(UNKNOWNS)) {
            for (unknown, unit) in DAMPING_SCALES.into_iter().enumerate() {
                matrix.add(at + unknown, at + unknown, damping * unit * unit);
            }
            let is_tightest = piece.curvature.abs() >= 0.999 * target.max_curvature;
            if piece.is_straight() || (is_tightest && descent[at + 3] * piece.curvature > 0.0) {
                matrix.add(at + 3, at + 3, 1e60);
            }
            if piece.length <= 1.001 * MIN_LENGTH && descent[at + 4] < 0.0 {
                matrix.add(at + 4, at + 4, 1e60);
            }
        }
        matrix.factorise().then(|| matrix.solve(&mut descent))?;

        let mut moved = self.clone();
        for (piece, &[slide, shift, turn, bend, stretch]) in
            moved.pieces.iter_mut().zip(descent.as_chunks().0)
        {
            let start = piece.pose_at(slide);
            let position = start.position + start.direction().perp() * shift;
            piece.start = Pose { position, heading: start.heading + turn };
            // The angle follows the linear model exactly, which keeps the joints from kinking.
            let angle = piece.curvature * (piece.length + stretch) + bend * piece.length;
            piece.length = (piece.length + stretch).max(MIN_LENGTH);
            if !piece.is_straight() {
                let most = target.max_curvature;
                piece.curvature = (angle / piece.length).clamp(-most, most);
                piece.length = (angle / piece.curvature).max(MIN_LENGTH);
            }
        }
        moved.reassign_samples(target);
        Some(moved)
    }

    fn add_samples(&self, target: &FitTarget, matrix: &mut NormalMatrix, descent: &mut [f64]) {
        for (piece, at) in self.pieces.iter().zip((1..).step_by(UNKNOWNS)) {
            let (mut hessian, mut gradient) = (DMat3::ZERO, DVec3::ZERO);
            for (error, slopes) in target.errors(piece) {
                let peak = error * error / (PEAK_ERROR * PEAK_ERROR);
                let row = slopes * (1.0 + 6.0 * peak);
                hessian += DMat3::from_cols(row * slopes.x, row * slopes.y, row * slopes.z);
                gradient += slopes * error * (1.0 + 2.0 * peak);
            }
            descent[at + 2] -= target.bending * piece.angle();
            descent[at + 3] -= target.bending * piece.curvature * piece.curvature / 2.0;
            matrix.add(at + 2, at + 2, target.bending * piece.length);
            for column in 0..3 {
                descent[at + column] -= target.spacing * gradient[column];
                for row in 0..=column {
                    matrix.add(at + row, at + column, target.spacing * hessian.col(column)[row]);
                }
            }
        }
    }

    fn add_joints(&self, matrix: &mut NormalMatrix, descent: &mut [f64]) {
        let mut slopes = Vec::new();
        for joint @ [before, after] in self.joints() {
            slopes.clear();
            if let Some(index) = before {
                let piece = &self.pieces[index];
                slopes.extend((UNKNOWNS * index..).zip(piece.end_slopes(piece.end())));
            }
            if let Some(index) = after {
                let opposed = self.pieces[index].start_slopes().map(|slope| -slope);
                slopes.extend((UNKNOWNS * index..).zip(opposed));
            }
            let gap = self.gap(joint);
            for (index, &(column, slope)) in slopes.iter().enumerate() {
                descent[column] -= self.stiffness * slope.dot(gap);
                for &(row, other) in &slopes[..=index] {
                    matrix.add(row, column, self.stiffness * slope.dot(other));
                }
            }
        }
    }

    /// Hands samples across each joint until they lie on their own side of it.
    fn reassign_samples(&mut self, FitTarget { samples, .. }: &FitTarget) {
        let (count, total) = (self.pieces.len(), samples.len());
        for index in usize::from(self.ends.is_some())..count {
            let pair = self.pieces.get_disjoint_mut([(index + count - 1) % count, index]);
            let [before, after] = pair.expect("a chain has several pieces");
            let (joint, ahead) = (after.start.position, after.start.direction());
            let is_past = |sample: usize| ahead.dot(samples[sample % total] - joint) > 0.0;
            while after.count > 0 && !is_past(after.first) {
                after.first = (after.first + 1) % total;
                (before.count, after.count) = (before.count + 1, after.count - 1);
            }
            while before.count > 0 && is_past(after.first + total - 1) {
                after.first = (after.first + total - 1) % total;
                (before.count, after.count) = (before.count - 1, after.count + 1);
            }
        }
    }
}
