//! The acrobot of §B.2: a gymnast who hangs from a bar, with a weak motor at the hips only.
//!
//! Standing on its hands it has two ways to fall, at 2.7 and 7.2 per second. The motor has so
//! little hold on the slower that the body may lean by only 0.04 rad. The tailored features and
//! starts are there to let a learner find and resolve that sliver of the state space.

use std::f64::consts::PI;

use rand::RngExt;

use super::link_end;
use crate::learn::mechanism::{Coordinate, Goal, Mechanism, Simulation, Span, Test, within};
use crate::learn::symbolic::{Expr, dot};
use crate::learn::{Rng, Task};

const GRAVITY: f64 = 9.81;
/// Body and legs are alike.
const MASS: f64 = 1.0;
const HALF_LINK: f64 = 0.5;
const FRICTION: f64 = 0.05;
const MAX_TORQUE: f64 = 2.0;

/// The thesis's a₁₁ and a₂₂, and a₁₂ when the links are in line.
const BODY_INERTIA: f64 = (4.0 / 3.0 + 4.0) * MASS * HALF_LINK * HALF_LINK;
const LEG_INERTIA: f64 = 4.0 / 3.0 * MASS * HALF_LINK * HALF_LINK;
const COUPLING: f64 = 2.0 * MASS * HALF_LINK * HALF_LINK;

/// The torques of gravity on each link when it is level.
const BODY_WEIGHT: f64 = 3.0 * MASS * HALF_LINK * GRAVITY;
const LEG_WEIGHT: f64 = MASS * HALF_LINK * GRAVITY;

/// The most that training charges for being lower than a handstand, and the metres that cost half.
const SAG_PENALTY: f64 = 0.3;
const SLIGHT_SAG: f64 = 0.005;

pub struct Acrobot;

impl Mechanism for Acrobot {
    fn coordinates(&self) -> Vec<Coordinate> {
        vec![Coordinate::new("θ₁", Span::Angle, 8.0), Coordinate::new("θ₂", Span::Angle, 12.0)]
    }

    fn control_count(&self) -> usize {
        1
    }

    fn accelerations(&self, angles: &[Expr], speeds: &[Expr], control: &[Expr]) -> Vec<Expr> {
        let (hip, torque) = (angles[1] - angles[0], MAX_TORQUE * control[0]);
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

    /// Otherwise, half of a good policy's training would be spent on one and the same state.
    fn settled_reward(&self, state: &[f64]) -> Option<f64> {
        let is_still = |(number, most): (&f64, f64)| number.abs() < most;
        state.iter().zip([0.0075, 0.02, 0.03, 0.06]).all(is_still).then_some(2.0 * HALF_LINK)
    }

    /// The reward is flat at the top, where a leaning handstand would otherwise be as good as any.
    fn penalty(&self, angles: &[Expr], speeds: &[Expr]) -> Expr {
        let sag = 2.0 * HALF_LINK - self.reward(angles, speeds);
        SAG_PENALTY * sag / (sag + SLIGHT_SAG)
    }

    fn mirrored(&self, state: &[f64]) -> Option<Vec<f64>> {
        Some(state.iter().map(|number| -number).collect())
    }

    fn tailored_features(&self, angles: &[Expr], speeds: &[Expr]) -> Option<Vec<Expr>> {
        let (body, legs, hip) = (angles[0], angles[1], angles[1] - angles[0]);
        let coupling = COUPLING * hip.cos();
        let momenta = [
            BODY_INERTIA * speeds[0] + coupling * speeds[1],
            LEG_INERTIA * speeds[1] + coupling * speeds[0],
        ];
        let spare_energy = 0.5 * dot(&momenta, speeds)
            + BODY_WEIGHT * (body.cos() - 1.0)
            + LEG_WEIGHT * (legs.cos() - 1.0);
        // The unstable modes of the linearised handstand, scaled so that the motor can just hold
        // each at 1. It moves both at once, and can catch the body only where `sliver` is small.
        let lean = [body.sin(), legs.sin(), momenta[0], momenta[1]];
        let slow_fall = dot(&[15.95, 7.77, 2.88, 4.21].map(Expr::from), &lean);
        let fast_fall = dot(&[-2.39, 1.656, -1.136, 2.364].map(Expr::from), &lean);
        let sliver = slow_fall - 0.55 * fast_fall;
        let magnified = |x: Expr, scale: f64| x / (scale * scale + x.squared()).sqrt();
        let circular = [body, legs, hip].into_iter().flat_map(|angle| [angle.cos(), angle.sin()]);
        let rest = [
            speeds[0] / 4.0,
            speeds[1] / 6.0,
            (momenta[0] + momenta[1]) / 6.0,
            spare_energy / 20.0,
            magnified(spare_energy, 3.0),
            magnified(sliver, 2.5),
            magnified(fast_fall, 2.0),
        ];
        Some(circular.chain(rest).collect())
    }

    fn tailored_start(&self, simulation: &Simulation, rng: &mut Rng) -> Option<Vec<f64>> {
        let around = |centre: f64, scale: f64, rng: &mut Rng| {
            let mut draw = |range: f64| within(range * scale, rng);
            vec![centre + draw(1.0), centre + draw(1.0), draw(2.0), draw(3.0)]
        };
        let kind: f64 = rng.random();
        Some(if kind < 0.3 {
            around(PI, rng.random(), rng)
        } else if kind < 0.5 {
            vec![within(PI, rng), within(PI, rng), within(3.0, rng), within(6.0, rng)]
        } else if kind < 0.65 {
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
