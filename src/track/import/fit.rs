//! Chooses the pieces: a local search for the least error plus a penalty for each piece.

use super::chain::{Chain, FitTarget, MIN_LENGTH, Piece};
use super::segmentation::initial_pieces;
use crate::track::FEET_PER_MILE;

/// Penalties are in the unit of the error's integral: cubic feet.
const FIRST_PENALTY: f64 = 20.0;
const USUAL_PENALTY: f64 = 1500.0;
const MAX_PENALTY: f64 = 1e6;
/// A line that really is made of arcs keeps them all, as the penalty stays below this many times the
/// mean square error.
const PENALTY_PER_ERROR: f64 = 15_000.0;
const MAX_PIECES_PER_MILE: f64 = 24.5;
/// An arc's penalty as a multiple of a straight's, and the extra if the arc covers all of [`FINISH`].
const ARC_PENALTY: f64 = 1.2;
const FINISH_ARC_PENALTY: f64 = 8.0;
/// Where the main straight should be, in feet from the first sample.
const FINISH: [f64; 2] = [-450.0, 200.0];
/// The pieces on each side of a change that are fitted again with it.
const MARGIN: usize = 2;
const MIN_PIECES: usize = 3;
const MAX_ANGLE: f64 = 4.5;
/// Robots slow down for any arc, so one with less curvature than this costs as much as a straight
/// with a kink in it, and more.
const MIN_CURVATURE: f64 = 2e-5;
const FLAT_ARC_PENALTY: f64 = 5.0;
const STIFFNESS: f64 = 200.0;
const MAX_SWEEPS: usize = 8;

/// How far a fit may stray, in feet, for the sake of fewer pieces.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub rms: f64,
    pub max: f64,
    /// The penalty at which pieces no longer follow the line's noise.
    pub noise_penalty: f64,
}

/// Few pieces that follow the target and meet each other. At least one is straight.
pub fn fit(target: &FitTarget, tolerance: Tolerance) -> Vec<Piece> {
    let chain = Chain { pieces: initial_pieces(target), ends: None, stiffness: STIFFNESS };
    let mut search =
        PieceSearch { target, chain, penalty: FIRST_PENALTY.max(tolerance.noise_penalty / 8.0) };
    search.chain.optimise(target, 30, 1.0);
    search.improve();
    let miles = target.samples.len() as f64 * target.spacing / FEET_PER_MILE;
    let mut errors = search.errors();
    // Where the road is too wide for a turn, no number of pieces makes the errors small.
    let limits = [tolerance.rms.max(1.2 * errors[0]), tolerance.max.max(1.2 * errors[1])];
    while search.penalty < MAX_PENALTY {
        let justified = (PENALTY_PER_ERROR * errors[0] * errors[0])
            .min(USUAL_PENALTY)
            .max(tolerance.noise_penalty);
        search.penalty = match search.chain.pieces.len() as f64 / miles {
            _ if justified > 1.2 * search.penalty => justified.min(3.0 * search.penalty),
            per_mile if per_mile > MAX_PIECES_PER_MILE => 1.5 * search.penalty,
            _ => break,
        };
        let finer = search.chain.clone();
        search.improve();
        errors = search.errors();
        if search.penalty > tolerance.noise_penalty
            && (errors[0] > limits[0] || errors[1] > limits[1])
        {
            search.chain = finer;
            break;
        }
    }
    search.finish()
}

struct PieceSearch<'a> {
    target: &'a FitTarget<'a>,
    chain: Chain,
    penalty: f64,
}

impl PieceSearch<'_> {
    /// The root mean square error and the largest error.
    fn errors(&self) -> [f64; 2] {
        let errors = self.chain.pieces.iter().flat_map(|piece| self.target.errors(piece));
        super::rms_and_max(errors.map(|(error, _)| error))
    }

    /// Sweeps the circuit repeatedly, making every change that lowers the cost.
    fn improve(&mut self) {
        let mut is_settled = vec![false; self.chain.pieces.len()];
        for _ in 0..MAX_SWEEPS {
            for _ in 0..self.chain.pieces.len() {
                if !std::mem::replace(&mut is_settled[MARGIN], true)
                    && let Some((replaced, pieces)) = self.best_change()
                {
                    is_settled.splice(..replaced, pieces.iter().map(|_| false));
                    self.chain.pieces.splice(..replaced, pieces);
                }
                self.chain.pieces.rotate_left(1);
                is_settled.rotate_left(1);
            }
            self.chain.optimise(self.target, 10, self.penalty / 100.0);
            if !is_settled.contains(&false) {
                break;
            }
        }
    }

    /// The best change to the piece at [`MARGIN`]: how many pieces it replaces, and by which.
    fn best_change(&self) -> Option<(usize, Vec<Piece>)> {
        let all = &self.chain.pieces;
        let pieces = &all[..all.len().min(2 * MARGIN + 2)];
        let ends = all.get(pieces.len()).map(|next| [all[all.len() - 1].end(), next.start]);
        let window = |pieces| Chain { pieces, ends, stiffness: STIFFNESS };
        let turn = |pieces: &[Piece]| pieces.iter().map(Piece::angle).sum::<f64>();
        let error = window(pieces.to_vec()).cost(self.target);
        let (mut least, mut best) = (error + self.penalty_of(pieces) - self.penalty / 50.0, None);
        for changed in self.changes(pieces) {
            if changed.len() < MIN_PIECES || self.penalty * changed.len() as f64 > least {
                continue;
            }
            let mut trial = window(changed);
            let cost = trial.optimise(self.target, 15, self.penalty / 50.0)
                + self.penalty_of(&trial.pieces);
            // A loop would get round a sharp corner, as no sample lies beside it to object.
            let has_loop = (turn(&trial.pieces) - turn(pieces)).abs() > 1.0;
            if cost < least
                && !has_loop
                && trial.pieces.iter().all(|piece| piece.angle().abs() < MAX_ANGLE)
            {
                (least, best) = (cost, Some((pieces.len(), trial.pieces)));
            }
        }
        best
    }

    fn penalty_of(&self, pieces: &[Piece]) -> f64 {
        let FitTarget { samples, spacing, .. } = self.target;
        let penalty = |piece: &Piece| {
            let half = piece.count as f64 * spacing / 2.0;
            let lap = samples.len() as f64 * spacing;
            let middle = libm::remainder(piece.first as f64 * spacing + half, lap);
            let covered = (middle + half).min(FINISH[1]) - (middle - half).max(FINISH[0]);
            let share = covered.max(0.0) / (FINISH[1] - FINISH[0]);
            match piece.curvature.abs() {
                0.0 => 1.0,
                ..MIN_CURVATURE => FLAT_ARC_PENALTY + FINISH_ARC_PENALTY * share,
                _ => ARC_PENALTY + FINISH_ARC_PENALTY * share,
            }
        };
        // Road that no sample lies beside has strayed, though no error shows it.
        let stray = |piece: &Piece| (piece.length - (piece.count + 2) as f64 * spacing).max(0.0);
        pieces.iter().map(|piece| self.penalty * penalty(piece) + stray(piece).powi(3)).sum()
    }

    /// The pieces, changed at [`MARGIN`] in each way that may lower the cost.
    fn changes(&self, pieces: &[Piece]) -> Vec<Vec<Piece>> {
        let (before, piece, next) = (pieces[MARGIN - 1], pieces[MARGIN], pieces.get(MARGIN + 1));
        let mut changes = Vec::new();
        let mut replace = |range, new: &[Piece]| {
            let mut changed = pieces.to_vec();
            changed.splice(range, new.iter().copied());
            changed.dedup_by(|second, first| {
                let are_straight = first.is_straight() && second.is_straight();
                are_straight.then(|| *first = joined(*first, *second)).is_some()
            });
            changes.push(changed);
        };
        // A straight in an arc's place is out by about the arc's sagitta.
        let is_gentle = |arc: Piece| {
            (arc.angle() * arc.length / 8.0).powi(2) * arc.length < 200.0 * self.penalty
                && arc.angle().abs() < 0.7
        };
        let this = MARGIN..MARGIN + 1;
        if piece.is_straight() {
            replace(this.clone(), &[Piece { curvature: 1e-9, ..piece }]);
        } else if is_gentle(piece) {
            replace(this.clone(), &[straightened(piece)]);
        }
        if let Some(&next) = next {
            let both = joined(piece, next);
            replace(MARGIN..MARGIN + 2, &[both]);
            if !both.is_straight() && is_gentle(both) {
                replace(MARGIN..MARGIN + 2, &[straightened(both)]);
            }
            let [head, tail] = self.halves(piece);
            let before = Piece {
                length: before.length + head.length,
                count: before.count + head.count,
                ..before
            };
            let start = next.pose_at(-tail.length);
            let next = Piece { start, curvature: next.curvature, ..joined(tail, next) };
            replace(MARGIN - 1..MARGIN + 2, &[before, next]);
        }
        let bent = |part: Piece| Piece { curvature: part.curvature + 1e-9, ..part };
        let [head, tail] = self.halves(piece);
        if piece.length > 2.0 * MIN_LENGTH
            && piece.angle().abs() > 0.0
            && self.target.cost(&piece) > self.penalty / 4.0
        {
            replace(this.clone(), &[head, tail]);
        }
        if piece.length > 8.0 * MIN_LENGTH && piece.angle().abs() < 0.3 {
            let [[first, second], [third, fourth]] = [head, tail].map(|half| self.halves(half));
            replace(this.clone(), &[straightened(head), bent(tail)]);
            replace(this.clone(), &[bent(head), straightened(tail)]);
            let middle = bent(joined(second, third));
            replace(this, &[straightened(first), middle, straightened(fourth)]);
        }
        changes
    }

    fn halves(&self, piece: Piece) -> [Piece; 2] {
        let head = Piece { length: piece.length / 2.0, count: piece.count / 2, ..piece };
        let first = (piece.first + head.count) % self.target.samples.len();
        [head, Piece { start: head.end(), first, count: piece.count - head.count, ..head }]
    }

    /// Makes sure of a straight for the finish line, and pulls the joints shut.
    fn finish(mut self) -> Vec<Piece> {
        for piece in &mut self.chain.pieces {
            if piece.curvature.abs() < MIN_CURVATURE / 50.0 {
                *piece = straightened(*piece);
            }
        }
        let pieces = &mut self.chain.pieces;
        if !pieces.iter().any(Piece::is_straight) {
            let at = (0..pieces.len()).min_by_key(|&index| pieces[index].first).unwrap_or(0);
            pieces.rotate_left(at);
            // A circle cannot close with only one, so a second goes opposite it.
            for at in [pieces.len() / 2, 0] {
                let straight = Piece { curvature: 0.0, length: MIN_LENGTH, count: 0, ..pieces[at] };
                pieces.insert(at, straight);
            }
        }
        for _ in 0..8 {
            self.chain.optimise(self.target, 20, 0.01);
            self.chain.stiffness *= 10.0;
        }
        self.chain.pieces
    }
}

/// One piece that turns as much as both.
fn joined(first: Piece, second: Piece) -> Piece {
    let length = first.length + second.length;
    let curvature = (first.angle() + second.angle()) / length;
    Piece { curvature, length, count: first.count + second.count, ..first }
}

fn straightened(mut piece: Piece) -> Piece {
    piece.start.heading += piece.angle() / 2.0;
    Piece { curvature: 0.0, ..piece }
}
