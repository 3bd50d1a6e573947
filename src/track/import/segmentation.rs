//! A first division of a line into arcs. Along straights and arcs the heading is piecewise linear in
//! distance, so this is segmented least squares on the heading, by dynamic programming.

use glam::DVec2;

use super::chain::{FitTarget, Piece};
use super::polyline::{angle_between, edges};
use crate::track::Pose;

/// What one more piece must save, in square radians times feet. A low value, as spare pieces are
/// merged later.
const PENALTY: f64 = 0.1;
/// The fewest and the most samples in a piece.
const SPAN: [usize; 2] = [3, 300];
/// The most that a piece turns, and that two pieces kink without an arc between, in radians.
const MAX_ANGLE: f64 = 2.0;
const MAX_KINK: f64 = 0.6;

/// Arcs that follow the samples, though they do not yet meet.
pub fn initial_pieces(target: &FitTarget) -> Vec<Piece> {
    let (mut heading, mut direction) = (0.0, DVec2::X);
    let turn = |[from, to]: [DVec2; 2]| {
        heading += angle_between(direction, to - from);
        direction = to - from;
        heading
    };
    let headings: Vec<_> = edges(target.samples).map(turn).collect();

    // For each sample: the least cost of the samples before it, and the last piece of that solution.
    let mut best = vec![(f64::INFINITY, None); headings.len() + 1];
    best[0].0 = 0.0;
    for (first, &origin) in headings.iter().enumerate() {
        let (mut sum, mut moment, mut squares) = (0.0, 0.0, 0.0);
        for (&heading, count) in headings[first..].iter().zip(1..=SPAN[1]) {
            let (turned, n) = (heading - origin, count as f64);
            (sum, moment, squares) =
                (sum + turned, moment + turned * (n - 0.5), squares + turned * turned);
            if count < SPAN[0] {
                continue;
            }
            let covariance = moment - sum * n / 2.0;
            let slope = covariance / (n * (n * n - 1.0) / 12.0);
            let misfit = (squares - sum * sum / n - slope * covariance) * target.spacing;
            if count >= 2 * SPAN[0] && (turned.abs() > MAX_ANGLE || misfit > 10.0 * PENALTY) {
                break;
            }
            let cost = best[first].0 + misfit + PENALTY;
            if cost < best[first + count].0 {
                best[first + count] = (cost, Some((first, count, origin + sum / n, slope)));
            }
        }
    }

    let cuts = std::iter::successors(best[headings.len()].1, |&(first, ..)| best[first].1);
    let piece = |(first, count, mean, slope): (usize, usize, f64, f64)| {
        let (angle, most) = (slope * count as f64, target.max_curvature);
        let length = (count as f64 * target.spacing).max(angle.abs() / most);
        let curvature = angle / length;
        let start = Pose { position: target.samples[first], heading: mean - angle / 2.0 };
        Piece { start, curvature, length, first, count }
    };
    let mut pieces: Vec<_> = cuts.map(piece).collect();
    pieces.reverse();
    round_kinks(pieces, target.max_curvature)
}

/// Puts the tightest arc into each sharp corner, such as a polygon has.
fn round_kinks(mut pieces: Vec<Piece>, max_curvature: f64) -> Vec<Piece> {
    for index in (0..pieces.len()).rev() {
        let next = (index + 1) % pieces.len();
        let (before, after) = (pieces[index], pieces[next]);
        let kink = angle_between(before.end().direction(), after.start.direction());
        if kink.abs() > MAX_KINK {
            let room = 0.45 * before.length.min(after.length);
            let cut = room.min(libm::tan(kink.abs() / 2.0) / max_curvature);
            pieces[index].length -= cut;
            pieces[next] = Piece { start: after.pose_at(cut), length: after.length - cut, ..after };
            let (curvature, length) = (max_curvature.copysign(kink), kink.abs() / max_curvature);
            let arc = Piece { start: pieces[index].end(), curvature, length, count: 0, ..after };
            pieces.insert(index + 1, arc);
        }
    }
    pieces
}
