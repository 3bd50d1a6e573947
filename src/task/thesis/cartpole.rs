//! The cart-pole of §B.3: a pole to swing up and balance on a cart, on a short track.

use std::f64::consts::PI;

use rand::RngExt;

use super::link_end;
use crate::learn::Rng;
use crate::learn::mechanism::{Coordinate, Goal, Mechanism, Simulation, Span, Test, within};
use crate::learn::symbolic::Expr;

const GRAVITY: f64 = 9.8;
const CART_MASS: f64 = 1.0;
const POLE_MASS: f64 = 0.1;
const HALF_POLE: f64 = 0.5;
const CART_FRICTION: f64 = 0.0005;
const PIVOT_FRICTION: f64 = 0.000_002;
const MAX_FORCE: f64 = 10.0;

pub struct CartPole;

impl CartPole {
    pub(crate) const HALF_TRACK: f64 = 2.4;
}

impl Mechanism for CartPole {
    fn coordinates(&self) -> Vec<Coordinate> {
        vec![
            Coordinate::new("x", Span::Within(Self::HALF_TRACK), 4.0),
            Coordinate::new("θ", Span::Angle, 10.0),
        ]
    }

    fn control_count(&self) -> usize {
        1
    }

    fn accelerations(&self, positions: &[Expr], speeds: &[Expr], control: &[Expr]) -> Vec<Expr> {
        let (sin, cos, spin) = (positions[1].sin(), positions[1].cos(), speeds[1]);
        let (mass, moment) = (CART_MASS + POLE_MASS, HALF_POLE * POLE_MASS);
        // Equations B.3.1 and B.3.2: mass·ẍ − moment·cos·θ̈ = push, and 4l/3·θ̈ − cos·ẍ = fall.
        let push =
            MAX_FORCE * control[0] - CART_FRICTION * speeds[0].sign() - moment * spin * spin * sin;
        let fall = GRAVITY * sin - PIVOT_FRICTION / moment * spin;
        let pole = (mass * fall + cos * push) / (4.0 / 3.0 * HALF_POLE * mass - moment * cos * cos);
        vec![(push + moment * cos * pole) / mass, pole]
    }

    fn reward(&self, positions: &[Expr], _: &[Expr]) -> Expr {
        positions[1].cos()
    }

    fn test(&self) -> Test {
        Test { start: vec![0.0, PI - 0.01, 0.0, 0.0], seconds: 10.0, goal: Goal::Balance }
    }

    fn terminal_reward(&self, state: &[f64]) -> Option<f64> {
        (state[0].abs() > Self::HALF_TRACK).then_some(-1.0)
    }

    fn tailored_features(&self, positions: &[Expr], speeds: &[Expr]) -> Option<Vec<Expr>> {
        let angle = positions[1];
        Some(vec![positions[0] / 1.5, angle.cos(), angle.sin(), speeds[0] / 3.0, speeds[1] / 5.0])
    }

    /// Half of the trials start near where a swing-up begins or ends.
    fn tailored_start(&self, _: &Simulation, rng: &mut Rng) -> Option<Vec<f64>> {
        let (angle, scale) = match rng.random_range(0..8) {
            0..3 => (PI, 0.6 * rng.random::<f64>()),
            3 => (0.0, 0.6 * rng.random::<f64>()),
            _ => (0.0, 1.0),
        };
        let [x, theta, speed, spin] = [Self::HALF_TRACK, PI, 3.0, 8.0];
        let mut draw = |range: f64| within(range * scale, rng);
        Some(vec![draw(x), angle + draw(theta * scale), draw(speed), draw(spin)])
    }

    fn skeleton(&self, positions: &[f64]) -> Vec<[f64; 2]> {
        let cart = [positions[0], 0.0];
        vec![cart, link_end(cart, 2.0 * HALF_POLE, positions[1])]
    }
}
