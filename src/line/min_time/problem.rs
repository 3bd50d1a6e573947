//! The minimum-time lap as a nonlinear program.
//!
//! Each gate has three unknowns: the path's offset, the tyres' slip speed, and the car's speed
//! along the chord to the next gate. Accelerations follow from these by differences, so there are
//! no equations of motion to satisfy, only two inequalities a gate: the tyres give the force that
//! the path needs, and the engine gives the power that this force and the slip take.

use super::jet::Jet;
use crate::line::{Envelope, Margins, Path, SpeedProfile};
use crate::sim::Surface;
use crate::sim::model::{DRAG, GRAVITY, SLIP_SCALE};

/// Unknowns a gate, and the unknowns that a gate's terms depend on.
pub const PER_GATE: usize = 3;
pub const STENCIL: usize = 6;
pub const CONSTRAINTS: usize = 2;
/// The places of the offsets in a stencil. The path's shape depends on these alone.
const OFFSETS: [usize; 3] = [0, 2, 5];

const SPEEDS: [f64; 2] = [5.0, 400.0];

pub struct LapProblem<'a> {
    start: &'a Path,
    envelope: &'a Envelope,
    /// The lowest and highest value of each unknown.
    pub bounds: Vec<[f64; 2]>,
    /// Values strictly within `bounds`.
    pub first_guess: Vec<f64>,
}

/// A gate's share of the lap time, and its constraints, which hold where they are negative.
pub struct GateTerms<const N: usize> {
    pub time: Jet<N>,
    pub constraints: [Jet<N>; CONSTRAINTS],
}

impl<'a> LapProblem<'a> {
    /// The problem on the gates of `start`, with that path, driven gently, as the first guess.
    pub fn new(start: &'a Path, envelope: &'a Envelope, margins: Margins) -> Self {
        let profile = SpeedProfile::of(start, envelope);
        let max_slip = envelope.surface.slip_for(envelope.grip / GRAVITY);
        let (mut bounds, mut first_guess) = (Vec::new(), Vec::new());
        for index in 0..start.len() {
            let speed = 0.93 * profile.speeds[index].midpoint(profile.speeds[start.next(index)]);
            let slip = (0.35 * max_slip).min(0.1 * speed);
            let offsets = road(start, index, &profile, envelope, margins);
            for (value, [low, high]) in
                [(start.offsets[index], offsets), (slip, [0.0, max_slip]), (speed, SPEEDS)]
            {
                let inset = (0.25 * (high - low)).min(0.1);
                bounds.push([low, high]);
                first_guess.push(value.max(low + inset).min(high - inset));
            }
        }
        Self { start, envelope, bounds, first_guess }
    }

    pub fn gates(&self) -> usize {
        self.start.len()
    }

    pub fn path(&self, unknowns: &[f64]) -> Path {
        let mut path = self.start.clone();
        (0..path.len()).for_each(|index| path.set(index, unknowns[PER_GATE * index]));
        path
    }

    /// The unknowns of a gate's terms, in the order of their derivatives.
    #[inline]
    pub fn stencil(&self, gate: usize) -> [usize; STENCIL] {
        let [before, own, after] =
            [self.start.previous(gate), gate, self.start.next(gate)].map(|at| PER_GATE * at);
        [before, before + 2, own, own + 1, own + 2, after]
    }

    /// A gate's terms, without derivatives.
    #[inline(always)]
    pub fn values(&self, gate: usize, unknowns: &[f64]) -> GateTerms<0> {
        self.terms::<0, 0>(gate, unknowns)
    }

    /// A gate's terms, with their derivatives in the unknowns of its stencil.
    #[inline(always)]
    pub fn derivatives(&self, gate: usize, unknowns: &[f64]) -> GateTerms<STENCIL> {
        self.terms::<STENCIL, { OFFSETS.len() }>(gate, unknowns)
    }

    /// The path's shape is differentiated in `SHAPE` variables, and the rest in `N`.
    #[inline(always)]
    fn terms<const N: usize, const SHAPE: usize>(
        &self,
        gate: usize,
        unknowns: &[f64],
    ) -> GateTerms<N> {
        let stencil = self.stencil(gate);
        let offset =
            |index: usize| Jet::<SHAPE>::variable(index, unknowns[stencil[OFFSETS[index]]]);
        let (offset_before, offset, offset_after) = (offset(0), offset(1), offset(2));
        let [before, own, after] = [self.start.previous(gate), gate, self.start.next(gate)]
            .map(|at| &self.start.gates[at]);
        let (shift_in, shift_out) = (own.origin - before.origin, after.origin - own.origin);
        let in_x = offset * own.across.x - offset_before * before.across.x + shift_in.x;
        let in_y = offset * own.across.y - offset_before * before.across.y + shift_in.y;
        let out_x = offset_after * after.across.x - offset * own.across.x + shift_out.x;
        let out_y = offset_after * after.across.y - offset * own.across.y + shift_out.y;

        let length_in = (in_x.square() + in_y.square() + 1e-9).sqrt();
        let length_out = (out_x.square() + out_y.square() + 1e-9).sqrt();
        let span = ((in_x + out_x).square() + (in_y + out_y).square() + 1e-9).sqrt();
        let curvature =
            (in_x * out_y - in_y * out_x) * (length_in * length_out * span).recip() * 2.0;

        let per_length = (length_in + length_out).recip().widen(&OFFSETS);
        let (length_in, length_out) = (length_in.widen(&OFFSETS), length_out.widen(&OFFSETS));
        let curvature = curvature.widen(&OFFSETS);

        let unknown = |index: usize| Jet::<N>::variable(index, unknowns[stencil[index]]);
        let (speed_in, slip, speed_out) = (unknown(1), unknown(3), unknown(4));
        let Envelope { mass, surface, .. } = *self.envelope;
        let squared_in = speed_in.square();
        let acceleration = (speed_out.square() - squared_in) * per_length;
        let speed_squared = squared_in + acceleration * length_in;
        let forward = acceleration + speed_squared * (DRAG / mass);
        let needed = (forward.square() + (curvature * speed_squared).square() + 1e-2).sqrt();
        let given = friction(surface, slip) * GRAVITY;
        let power = speed_squared.sqrt() * forward + slip * given;
        GateTerms {
            time: length_out * speed_out.recip(),
            constraints: [
                (needed - given) * (1.0 / self.envelope.grip),
                power * (1.0 / self.envelope.power()) + -1.0,
            ],
        }
    }
}

#[inline(always)]
fn friction<const N: usize>(surface: Surface, slip: Jet<N>) -> Jet<N> {
    let value = surface.friction(slip.value);
    let slope = surface.friction_slope(value);
    let decay =
        if surface == Surface::Loose { 2.0 / (SLIP_SCALE + slip.value) } else { 1.0 / SLIP_SCALE };
    slip.map(value, slope, -decay * slope)
}

/// The offsets allowed at a gate. Between gates, a curving path and a curving wall can come closer
/// than they are at either, so the bounds leave extra room.
fn road(
    path: &Path,
    index: usize,
    profile: &SpeedProfile,
    envelope: &Envelope,
    margins: Margins,
) -> [f64; 2] {
    let (gate, next) = (&path.gates[index], &path.gates[path.next(index)]);
    let turn = gate.across.perp_dot(next.across);
    let tightest = envelope.grip / profile.speeds[index].powi(2);
    let room = |wall: f64, side: f64| {
        let chord = gate.point(wall).distance(next.point(wall));
        let is_inside = side * profile.curvatures[index] > 0.0;
        let bulge = if is_inside {
            chord * (side * turn).max(0.0)
        } else {
            chord.min(15.0).powi(2) * tightest
        };
        bulge / 8.0 + if is_inside { margins.inside } else { margins.outside }
    };
    let (low, high) = (gate.low + room(gate.low, -1.0), gate.high - room(gate.high, 1.0));
    if high - low > 0.1 { [low, high] } else { [gate.middle() - 0.05, gate.middle() + 0.05] }
}
