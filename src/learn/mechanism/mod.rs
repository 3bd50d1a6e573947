//! Tasks that are given by their equations of motion.
//!
//! A [`Mechanism`] writes its accelerations and its reward as formulas. A [`Simulation`] derives
//! from them the integrators, the greedy control and the adjoint, for one trial or many in vector
//! lanes, and is a [`Task`](super::Task) for every method. It also runs the mechanism's [`Test`],
//! which gives a [`TestRun`].
//!
//! A state is the positions, then the speeds in the same order.

mod formulas;
mod simulation;
mod test;

use std::f64::consts::PI;

use rand::RngExt;

pub use formulas::{FeatureSet, Integrator, Model};
pub use simulation::Simulation;
pub use test::{CONTROL_INTERVAL_S, Goal, SUBSTEPS, Test, TestRun};

use super::Rng;
use super::symbolic::Expr;

/// A second-order system that is driven by bounded forces or torques.
pub trait Mechanism: Send + Sync {
    /// The degrees of freedom.
    fn coordinates(&self) -> Vec<Coordinate>;

    /// The number of motors.
    fn control_count(&self) -> usize;

    /// Each control runs from −1 to 1, and the accelerations must be affine in them.
    fn accelerations(&self, positions: &[Expr], speeds: &[Expr], controls: &[Expr]) -> Vec<Expr>;

    /// The reward at a state.
    fn reward(&self, positions: &[Expr], speeds: &[Expr]) -> Expr;

    /// How a policy is scored.
    fn test(&self) -> Test;

    /// The reward for ever after, if `state` ends a trial.
    fn terminal_reward(&self, _state: &[f64]) -> Option<f64> {
        None
    }

    /// The reward for ever after, if `state` is so near the goal that a trial could stay there. In
    /// training, that ends the trial; tests go on.
    fn settled_reward(&self, _state: &[f64]) -> Option<f64> {
        None
    }

    /// What training takes off the reward, to keep the learner out of a poor local optimum. Scores
    /// leave it out.
    fn penalty(&self, _positions: &[Expr], _speeds: &[Expr]) -> Expr {
        0.0.into()
    }

    /// The mirror image of a state, if that has the same value. Each feature must keep its size.
    fn mirrored(&self, _state: &[f64]) -> Option<Vec<f64>> {
        None
    }

    /// Features that make the value easier to learn than [`FeatureSet::Circular`] do. They replace
    /// the circular features, and should mostly lie between −1 and 1.
    fn tailored_features(&self, _positions: &[Expr], _speeds: &[Expr]) -> Option<Vec<Expr>> {
        None
    }

    /// Where a trial starts, if not anywhere within the coordinates' ranges.
    fn tailored_start(&self, _simulation: &Simulation, _rng: &mut Rng) -> Option<Vec<f64>> {
        None
    }

    /// The ends of the links in metres, for pictures.
    fn skeleton(&self, _positions: &[f64]) -> Vec<[f64; 2]> {
        Vec::new()
    }
}

/// One degree of freedom.
#[derive(Clone, Debug)]
pub struct Coordinate {
    /// The coordinate's label in charts.
    pub name: String,
    /// The positions that the coordinate can take.
    pub span: Span,
    /// The speeds worth learning lie within ± this. A trial is abandoned at three times as much.
    pub speed_range: f64,
    /// Whether the speed is held within its range.
    pub speed_is_bounded: bool,
}

/// The positions that a coordinate can take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span {
    /// Radians from the vertical, which wrap round at ±π.
    Angle,
    /// The positions worth learning lie within ± this.
    Within(f64),
    /// Nothing depends on the position, so the value function does not see it.
    Irrelevant,
}

impl Coordinate {
    /// A coordinate whose speed is not bounded.
    pub fn new(name: impl Into<String>, span: Span, speed_range: f64) -> Self {
        Self { name: name.into(), span, speed_range, speed_is_bounded: false }
    }

    pub(crate) fn position_range(&self) -> f64 {
        match self.span {
            Span::Angle => PI,
            Span::Within(range) => range,
            Span::Irrelevant => 0.0,
        }
    }
}

/// A number from −`range` to `range`.
pub fn within(range: f64, rng: &mut Rng) -> f64 {
    range * rng.random_range(-1.0..1.0)
}
