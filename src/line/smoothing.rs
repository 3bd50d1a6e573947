//! K1999's basic algorithm: each node in turn takes a curvature between its neighbours'.

use super::{Gate, Path, Planner, SpeedProfile};
use crate::stop::Stopped;

/// How often the gates are halved. The coarsest path has a node every 64 gates.
const LEVELS: usize = 6;
/// Speeds are estimated this often on the finest level, and more often on the coarser ones.
const ROUNDS: usize = 6;
const STENCILS_A_ROUND: usize = 5;
const SWEEPS: usize = 6;
/// Over-relaxation speeds convergence. Above about 1.7 the sweeps are unstable.
const RELAXATION: f64 = 1.6;
/// How far a node leans towards its more curved neighbour while grip is to spare (Algorithm C.7).
const ROUNDING: f64 = 0.3;
/// Nodes closer than this many feet lean less, so that the gates bunched at an apex do no harm.
const ROUNDING_SPACING: f64 = 10.0;
/// How far a node leans the other way at the limit of grip, for each radian turned. A steady force
/// draws a parabola, and this figure gives that shape: a sharper apex, and a shorter path.
const SHARPENING: f64 = 0.75;
/// The share of grip that cornering takes when no grip counts as spare, without and with braking. The
/// change from rounding to sharpening is spread over a `BAND` below that share.
const FULL_USE: f64 = 0.905;
const FULL_USE_BRAKING: f64 = 0.82;
const BAND: f64 = 0.09;
/// A gate is not left out if the path would then turn by more than the angle of this cosine.
const SHARPEST_TURN: f64 = 0.5;

/// A node's coefficients, held fixed for a few sweeps to avoid square roots and divisions.
#[derive(Clone, Copy)]
struct Stencil {
    /// Curvature for each unit of the cross product of the node's two sides.
    stiffness: f64,
    /// The share of the next node in the mean curvature.
    weight: f64,
    /// How far the mean curvature leans to the more curved neighbour.
    lean: f64,
    /// The slide along the gate that removes a unit of error in curvature.
    gain: f64,
}

impl Planner<'_> {
    pub(super) fn smooth_path(&self, gates: &[Gate]) -> Result<Path, Stopped> {
        let mut path = self.solve_level(gates, 0)?;
        self.smooth(&mut path, None);
        Ok(path)
    }

    /// Smooths a path through half of the gates first, and so on down to a few (Algorithm C.4).
    fn solve_level(&self, gates: &[Gate], level: usize) -> Result<Path, Stopped> {
        let mut path = Path::through_middles(gates.to_vec());
        if level < LEVELS && gates.len() >= 24 {
            let kept = thin_out(gates);
            let coarse_gates: Vec<_> = kept.iter().map(|&index| gates[index]).collect();
            self.fill_in(&mut path, &self.solve_level(&coarse_gates, level + 1)?, &kept);
        }
        for _ in 0..ROUNDS * (1 + level) {
            let profile = SpeedProfile::of(&path, self.envelope);
            for _ in 0..STENCILS_A_ROUND {
                self.stop.check()?;
                self.smooth(&mut path, Some(&profile));
            }
        }
        Ok(path)
    }

    /// Gives each node the mean of its neighbours' curvatures (Algorithm C.1), a few times over.
    fn smooth(&self, path: &mut Path, profile: Option<&SpeedProfile>) {
        let stencils = self.stencils(path, profile);
        // Each move depends on the one before, so four parts of the lap are interleaved for speed.
        let part = path.len().div_ceil(4);
        for start in (0..part).cycle().take(SWEEPS * part) {
            for index in [0, 1, 2, 3].map(|number| start + number * part) {
                let Some(stencil) = stencils.get(index) else { break };
                let curvature = |index: usize| stencils[index].stiffness * path.turn(index);
                let (first, second) =
                    (curvature(path.previous(index)), curvature(path.next(index)));
                let mut weight = stencil.weight;
                if first * second > 0.0 {
                    weight += stencil.lean
                        * if first.abs() < second.abs() { 1.0 - weight } else { -weight };
                }
                let mean = first + weight * (second - first);
                let offset = path.offsets[index] + stencil.gain * (mean - curvature(index));
                path.set(index, self.margins.keep_inside(&path.gates[index], offset, mean));
            }
        }
    }

    fn stencils(&self, path: &Path, profile: Option<&SpeedProfile>) -> Vec<Stencil> {
        let chord =
            |index: usize| path.points[path.next(index)] - path.points[path.previous(index)];
        let lengths: Vec<_> = (0..path.len()).map(|index| path.length(index)).collect();
        let spans: Vec<_> = (0..path.len()).map(|index| chord(index).length().max(1e-9)).collect();
        let stencil = |index: usize| {
            let (before, after) = (path.previous(index), path.next(index));
            let (into, out, span) = (lengths[before], lengths[index], spans[index]);
            let squareness = chord(index).perp_dot(path.gates[index].across);
            let (stiffness, weight) = (2.0 / (into * out * span), into / (into + out));
            // Moving a node bends its neighbours the other way, by far more where the gaps are uneven.
            let recoil = (1.0 - weight) * out / spans[before] + weight * into / spans[after];
            Stencil {
                stiffness,
                weight,
                lean: profile.map_or(0.0, |profile| self.lean(profile, index, (into + out) / 2.0)),
                gain: -RELAXATION / ((1.0 + recoil) * stiffness * squareness.max(0.2 * span)),
            }
        };
        (0..path.len()).map(stencil).collect()
    }

    /// Rounds a corner where the car has grip to spare (Algorithm C.7), and sharpens it elsewhere.
    fn lean(&self, profile: &SpeedProfile, index: usize, spacing: f64) -> f64 {
        let (speed, curvature) = (profile.speeds[index], profile.curvatures[index].abs());
        let full_use = if speed >= profile.limits[index] { FULL_USE_BRAKING } else { FULL_USE };
        let spare =
            ((full_use - speed * speed * curvature / self.envelope.grip) / BAND).clamp(0.0, 1.0);
        let rounding = ROUNDING * (spacing / ROUNDING_SPACING).min(1.0);
        spare * rounding - (1.0 - spare) * SHARPENING * (curvature * spacing).min(0.3)
    }

    /// Lays a path along a `coarse` one, whose gates are those numbered in `kept`.
    fn fill_in(&self, path: &mut Path, coarse: &Path, kept: &[usize]) {
        for (&index, &offset) in kept.iter().zip(&coarse.offsets) {
            path.set(index, offset);
        }
        for (node, &index) in kept.iter().enumerate() {
            let (between, next) = (path.next(index), coarse.next(node));
            if between != kept[next] {
                // The first call sets the distances to the neighbours, which the second call needs.
                self.bend(path, between, 0.0);
                self.bend(path, between, coarse.curvature(node).midpoint(coarse.curvature(next)));
            }
        }
    }

    /// Slides a node along its gate until the path has this curvature there, or meets a margin.
    #[inline]
    fn bend(&self, path: &mut Path, index: usize, curvature: f64) {
        let (before, after) = (path.points[path.previous(index)], path.points[path.next(index)]);
        let (gate, point) = (&path.gates[index], path.points[index]);
        let chord = after - before;
        let squareness = chord.perp_dot(gate.across);
        if squareness > 0.0 {
            let sides = point.distance_squared(before)
                * point.distance_squared(after)
                * chord.length_squared();
            let offset = (chord.perp_dot(before - gate.origin) - 0.5 * curvature * sides.sqrt())
                / squareness;
            path.set(index, self.margins.keep_inside(gate, offset, curvature));
        }
    }
}

/// Every second gate, plus any gate that is needed to keep a sharp corner in the path.
fn thin_out(gates: &[Gate]) -> Vec<usize> {
    let mut kept = vec![0];
    for index in 1..gates.len() {
        let [before, own, after] =
            [index - 1, index, (index + 1) % gates.len()].map(|at| gates[at].across);
        let is_sharp = before.dot(own).min(own.dot(after)).min(before.dot(after)) < SHARPEST_TURN;
        if is_sharp || kept.last() != Some(&(index - 1)) {
            kept.push(index);
        }
    }
    kept
}
