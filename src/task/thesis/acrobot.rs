//! The acrobot of §B.2: a gymnast who hangs from a bar, with a weak motor at the hips only.
//!
//! Standing on its hands it has two ways to fall, at 2.7 and 7.2 per second. The motor has so
//! little hold on the slower that the body may lean by only 0.04 rad. The tailored features and
//! starts are there to let a learner find and resolve that sliver of the state space.

use std::f64::consts::PI;

use rand::RngExt;

use super::link_end;
use crate::learn::mechanism::{Coordinate, Goal, Mechanism, Simulation, Span, Test, within};
use crate::learn::symbolic::Expr;
use crate::learn::{Rng, Task, tune};

const GRAVITY: f64 = 9.81;
/// Body and legs are alike.
const MASS: f64 = 1.0;
const HALF_LINK: f64 = 0.5;
const FRICTION: f64 = 0.05;
const MOST_TORQUE: f64 = 2.0;

/// The thesis's a₁₁ and a₂₂, and a₁₂ when the links are in line.
const BODY_INERTIA: f64 = (4.0 / 3.0 + 4.0) * MASS * HALF_LINK * HALF_LINK;
const LEG_INERTIA: f64 = 4.0 / 3.0 * MASS * HALF_LINK * HALF_LINK;
const COUPLING: f64 = 2.0 * MASS * HALF_LINK * HALF_LINK;

/// The torques of gravity on each link when it is level.
const BODY_WEIGHT: f64 = 3.0 * MASS * HALF_LINK * GRAVITY;
const LEG_WEIGHT: f64 = MASS * HALF_LINK * GRAVITY;

pub struct Acrobot;

impl Mechanism for Acrobot {
    fn coordinates(&self) -> Vec<Coordinate> {
        vec![Coordinate::new("θ₁", Span::Angle, 8.0), Coordinate::new("θ₂", Span::Angle, 12.0)]
    }

    fn control_count(&self) -> usize {
        1
    }

    fn accelerations(&self, angles: &[Expr], speeds: &[Expr], control: &[Expr]) -> Vec<Expr> {
        let (hip, torque) = (angles[1] - angles[0], MOST_TORQUE * control[0]);
        let (coupling, swing) = (COUPLING * hip.cos(), COUPLING * hip.sin());
        let body = swing * speeds[1].squared() + BODY_WEIGHT * angles[0].sin()
            - FRICTION * speeds[0]
            - torque;
        let legs =
            LEG_WEIGHT * angles[1].sin() - swing * speeds[0].squared() - FRICTION * speeds[1]
                + torque;
        let determinant = BODY_INERTIA * LEG_INERTIA - coupling.squared();
        vec![
            (LEG_INERTIA * body - coupling * legs) / determinant,
            (BODY_INERTIA * legs - coupling * body) / determinant,
        ]
    }

    fn reward(&self, angles: &[Expr], _: &[Expr]) -> Expr {
        HALF_LINK * (angles[0].cos() + angles[1].cos())
    }

    fn test(&self) -> Test {
        Test { start: vec![PI - 0.01, PI - 0.01, 0.0, 0.0], seconds: 30.0, goal: Goal::Balance }
    }

    fn tailored_features(&self, angles: &[Expr], speeds: &[Expr]) -> Option<Vec<Expr>> {
        let (body, legs, hip) = (angles[0], angles[1], angles[1] - angles[0]);
        let coupling = COUPLING * hip.cos();
        let body_momentum = BODY_INERTIA * speeds[0] + coupling * speeds[1];
        let leg_momentum = LEG_INERTIA * speeds[1] + coupling * speeds[0];
        let momentum = body_momentum + leg_momentum;
        let spare_energy = 0.5 * (body_momentum * speeds[0] + leg_momentum * speeds[1])
            + BODY_WEIGHT * (body.cos() - 1.0)
            + LEG_WEIGHT * (legs.cos() - 1.0);
        // The two unstable modes of the linearised handstand, in radians.
        let slow_fall = 2.1 * body.sin() + legs.sin() + momentum / 2.3;
        let fast_fall = legs.sin() - 1.43 * body.sin() + (speeds[1] - 1.43 * speeds[0]) / 7.2;
        let magnified = |x: Expr, scale: f64| x / (scale * scale + x.squared()).sqrt();
        Some(vec![
            body.cos(),
            body.sin(),
            legs.cos(),
            legs.sin(),
            hip.cos(),
            hip.sin(),
            speeds[0] / 4.0,
            speeds[1] / 6.0,
            momentum / 6.0,
            spare_energy / 20.0,
            magnified(spare_energy, 3.0),
            magnified(slow_fall, 0.3),
            magnified(fast_fall, 1.0),
        ])
    }

    fn tailored_start(&self, simulation: &Simulation, rng: &mut Rng) -> Option<Vec<f64>> {
        let around = |centre: f64, scale: f64, rng: &mut Rng| {
            let mut draw = |range: f64| within(range * scale, rng);
            vec![centre + draw(1.0), centre + draw(1.0), draw(2.0), draw(3.0)]
        };
        let kind: f64 = rng.random();
        Some(if kind < tune("A", 0.15) {
            around(PI, rng.random(), rng)
        } else if kind < tune("B", 0.5) {
            vec![within(PI, rng), within(PI, rng), within(3.0, rng), within(6.0, rng)]
        } else if kind < tune("C", 0.65) {
            around(0.0, libm::exp(rng.random_range(-4.0..0.0)), rng)
        } else {
            // Going back in time from the handstand gives states from which it can be reached.
            let (mut state, mut control) = (around(0.0, 0.03, rng), 0.0);
            for step in 0..rng.random_range(5..50) {
                if step % 5 == 0 {
                    control = within(1.0, rng);
                }
                simulation.advance(&mut state, &[control], -0.04);
            }
            state
        })
    }

    fn skeleton(&self, angles: &[f64]) -> Vec<[f64; 2]> {
        let hips = link_end([0.0; 2], 2.0 * HALF_LINK, angles[0]);
        vec![[0.0; 2], hips, link_end(hips, 2.0 * HALF_LINK, angles[1])]
    }
}
