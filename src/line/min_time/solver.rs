//! A primal-dual interior-point method, after Wächter and Biegler 2006.
//!
//! Every inequality has a slack, kept positive by a logarithmic barrier, and a multiplier. Slacks
//! and multipliers are eliminated from each Newton step, which leaves a banded system.

use super::problem::{CONSTRAINTS, GateTerms, LapProblem, STENCIL};
use crate::band::CyclicBand;
use crate::stop::{StopToken, Stopped};

/// The barrier's weight in seconds a constraint, at the start and at the end. A gate takes about 0.1
/// s, so the last weight costs some 0.002% of the lap.
const FIRST_BARRIER: f64 = 1e-3;
const LAST_BARRIER: f64 = 1e-6;
/// The barrier shrinks by `BARRIER_RATIO` once a step gains under `CENTRED` times the barrier for
/// each gate.
const BARRIER_RATIO: f64 = 0.3;
const CENTRED: f64 = 0.3;
/// A step is shortened if a constraint exceeds its linear prediction by this share of grip or power.
/// The last barrier allows less, or full steps could alternate between two points for ever.
const MAX_MODEL_ERROR: f64 = 0.3;
const LAST_MODEL_ERROR: f64 = 0.02;
/// The part of the way to a bound that one step may go.
const TO_BOUNDARY: f64 = 0.99;

/// An inequality's slack and multiplier, or a change in them.
#[derive(Clone, Copy, Default)]
struct SlackPair {
    slack: f64,
    multiplier: f64,
}

/// An inequality that holds where `value + gradient · step` is negative.
#[derive(Clone, Copy, Default)]
struct Linearised {
    value: f64,
    gradient: [f64; STENCIL],
}

pub struct Solver<'a> {
    problem: &'a LapProblem<'a>,
    pub unknowns: Vec<f64>,
    /// The gates' constraints, then each unknown's lower and upper bound.
    pairs: Vec<SlackPair>,
    barrier: f64,
    /// What had to be added to the diagonal to make the last system positive definite.
    damping: f64,
    matrix: CyclicBand<STENCIL>,
    constraints: Vec<Linearised>,
}

impl<'a> Solver<'a> {
    pub fn new(problem: &'a LapProblem<'a>) -> Self {
        let barrier = FIRST_BARRIER;
        let unknowns = problem.first_guess.clone();
        let constraints =
            (0..problem.gates()).flat_map(|gate| problem.values(gate, &unknowns).constraints);
        let to_bounds = unknowns
            .iter()
            .zip(&problem.bounds)
            .flat_map(|(value, [low, high])| [value - low, high - value]);
        let slacks = constraints.map(|constraint| (-constraint.value).max(0.1)).chain(to_bounds);
        Self {
            pairs: slacks.map(|slack| SlackPair { slack, multiplier: barrier / slack }).collect(),
            barrier,
            damping: 0.0,
            matrix: CyclicBand::new(unknowns.len()),
            constraints: vec![Linearised::default(); CONSTRAINTS * problem.gates()],
            problem,
            unknowns,
        }
    }

    /// Takes one Newton step. Returns whether the solution is reached, or `None` if there is no step.
    pub fn iterate(&mut self, stop: &StopToken) -> Result<Option<bool>, Stopped> {
        let descent = crate::simd::vectorised(
            #[inline(always)]
            || self.assemble(stop),
        )?;
        if !self.factorise(stop)? {
            return Ok(None);
        }
        let mut step = descent.clone();
        self.matrix.solve(&mut step);
        let changes = self.changes(&step);

        let longest = |part: fn(&SlackPair) -> f64| {
            let shrinking =
                self.pairs.iter().zip(&changes).filter(|(_, change)| part(change) < 0.0);
            shrinking
                .map(|(pair, change)| -TO_BOUNDARY * part(pair) / part(change))
                .fold(1.0, f64::min)
        };
        let (mut length, dual_length) =
            (longest(|pair| pair.slack), longest(|pair| pair.multiplier));
        let allowed = if self.barrier > LAST_BARRIER { MAX_MODEL_ERROR } else { LAST_MODEL_ERROR };
        let (unknowns, worst) = loop {
            stop.check()?;
            let moves = self.unknowns.iter().zip(&step);
            let unknowns: Vec<_> = moves.map(|(value, step)| value + length * step).collect();
            let (worst, model_error) = self.violation(&unknowns, &changes, length);
            if model_error < allowed {
                break (unknowns, worst);
            }
            length *= 0.5;
            if length < 1e-8 {
                return Ok(None);
            }
        };
        self.unknowns = unknowns;
        for (pair, change) in self.pairs.iter_mut().zip(&changes) {
            pair.slack += length * change.slack;
            let centred = self.barrier / pair.slack;
            pair.multiplier = (pair.multiplier + dual_length * change.multiplier)
                .max(centred / 1e3)
                .min(centred * 1e3);
        }

        let gain = descent.iter().zip(&step).map(|(descent, step)| descent * step).sum::<f64>()
            / self.problem.gates() as f64;
        if gain < CENTRED * self.barrier {
            if self.barrier <= LAST_BARRIER {
                return Ok(Some(worst < 1e-3));
            }
            self.barrier = (BARRIER_RATIO * self.barrier).max(LAST_BARRIER);
        }
        Ok(Some(false))
    }

    /// Fills in the Newton matrix, and returns its right-hand side.
    #[inline(always)]
    fn assemble(&mut self, stop: &StopToken) -> Result<Vec<f64>, Stopped> {
        self.matrix.clear();
        let mut descent = vec![0.0; self.unknowns.len()];
        for gate in 0..self.problem.gates() {
            stop.check()?;
            let GateTerms { time, constraints } = self.problem.derivatives(gate, &self.unknowns);
            let (mut gradient, mut hessian) = (time.gradient, time.hessian);
            for (index, constraint) in (CONSTRAINTS * gate..).zip(constraints) {
                let SlackPair { slack, multiplier } = self.pairs[index];
                let stiffness = multiplier / slack;
                let push = self.barrier / slack + stiffness * (constraint.value + slack);
                for i in 0..STENCIL {
                    gradient[i] += push * constraint.gradient[i];
                    for (j, entry) in hessian[i].iter_mut().enumerate() {
                        *entry += multiplier * constraint.hessian[i][j]
                            + stiffness * constraint.gradient[i] * constraint.gradient[j];
                    }
                }
                self.constraints[index] =
                    Linearised { value: constraint.value, gradient: constraint.gradient };
            }
            let stencil = self.problem.stencil(gate);
            for i in 0..STENCIL {
                descent[stencil[i]] -= gradient[i];
                (i..STENCIL).for_each(|j| self.matrix.add(stencil[i], stencil[j], hessian[i][j]));
            }
        }
        let (bounds, _) = self.pairs[self.constraints.len()..].as_chunks();
        for (index, [low, high]) in bounds.iter().enumerate() {
            let stiffness = low.multiplier / low.slack + high.multiplier / high.slack;
            self.matrix.add(index, index, stiffness);
            descent[index] += self.barrier / low.slack - self.barrier / high.slack;
        }
        Ok(descent)
    }

    /// Factorises the matrix with as little damping as will do, and returns whether that worked.
    fn factorise(&mut self, stop: &StopToken) -> Result<bool, Stopped> {
        let mut added = 0.0;
        self.damping = if self.damping < 1e-10 { 0.0 } else { self.damping / 4.0 };
        while self.damping < 1e6 {
            stop.check()?;
            (0..self.unknowns.len())
                .for_each(|index| self.matrix.add(index, index, self.damping - added));
            if self.matrix.factorise() {
                return Ok(true);
            }
            added = self.damping;
            self.damping = (8.0 * self.damping).max(1e-8);
        }
        Ok(false)
    }

    /// The changes in slacks and multipliers that go with a step of the unknowns.
    fn changes(&self, step: &[f64]) -> Vec<SlackPair> {
        let of_constraints = self.constraints.iter().zip(&self.pairs).enumerate().map(
            |(index, (constraint, pair))| {
                let stencil = self.problem.stencil(index / CONSTRAINTS);
                let rise: f64 =
                    (0..STENCIL).map(|i| constraint.gradient[i] * step[stencil[i]]).sum();
                -constraint.value - rise - pair.slack
            },
        );
        let slack_changes = of_constraints.chain(step.iter().flat_map(|&step| [step, -step]));
        let change = |(slack, pair): (f64, &SlackPair)| SlackPair {
            slack,
            multiplier: (self.barrier - pair.multiplier * slack) / pair.slack - pair.multiplier,
        };
        slack_changes.zip(&self.pairs).map(change).collect()
    }

    /// After a step of this `length`: the largest constraint value, and the most by which a
    /// constraint exceeds its linear prediction.
    fn violation(&self, unknowns: &[f64], changes: &[SlackPair], length: f64) -> (f64, f64) {
        let values = (0..self.problem.gates())
            .flat_map(|gate| self.problem.values(gate, unknowns).constraints);
        let (mut worst, mut model_error) = (0.0_f64, 0.0_f64);
        for (index, constraint) in values.enumerate() {
            let before = self.constraints[index].value;
            let predicted =
                before - length * (before + self.pairs[index].slack + changes[index].slack);
            worst = worst.max(constraint.value);
            model_error = if constraint.value.is_nan() {
                f64::INFINITY
            } else {
                model_error.max(constraint.value - predicted.max(0.0))
            };
        }
        (worst, model_error)
    }
}
