//! The pendulum of §B.1, whose motor is too weak to lift it without swinging.

use std::f64::consts::PI;

use super::link_end;
use crate::learn::mechanism::{Coordinate, Goal, Mechanism, Span, Test};
use crate::learn::symbolic::Expr;

const GRAVITY: f64 = 9.81;
const MASS: f64 = 1.0;
const LENGTH: f64 = 1.0;
const FRICTION: f64 = 0.01;
const MAX_TORQUE: f64 = 5.0;
const MAX_SPEED: f64 = 10.0;

pub struct Pendulum;

impl Mechanism for Pendulum {
    fn coordinates(&self) -> Vec<Coordinate> {
        vec![Coordinate { speed_is_bounded: true, ..Coordinate::new("θ", Span::Angle, MAX_SPEED) }]
    }

    fn control_count(&self) -> usize {
        1
    }

    fn accelerations(&self, angle: &[Expr], speed: &[Expr], control: &[Expr]) -> Vec<Expr> {
        let weight = MASS * GRAVITY * LENGTH * angle[0].sin();
        vec![(weight - FRICTION * speed[0] + MAX_TORQUE * control[0]) / (MASS * LENGTH * LENGTH)]
    }

    fn reward(&self, angle: &[Expr], _: &[Expr]) -> Expr {
        angle[0].cos()
    }

    fn test(&self) -> Test {
        Test { start: vec![PI - 0.01, 0.0], seconds: 10.0, goal: Goal::Balance }
    }

    fn tailored_features(&self, angle: &[Expr], speed: &[Expr]) -> Option<Vec<Expr>> {
        Some(vec![angle[0].cos(), angle[0].sin(), speed[0] / 3.0])
    }

    fn skeleton(&self, angle: &[f64]) -> Vec<[f64; 2]> {
        vec![[0.0; 2], link_end([0.0; 2], LENGTH, angle[0])]
    }
}
