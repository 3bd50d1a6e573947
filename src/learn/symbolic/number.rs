//! The numbers that a tape runs on: one trial in double precision, or many in single.

use std::cell::RefCell;
use std::f32::consts::{FRAC_1_PI, PI};
use std::thread::LocalKey;

use super::expr::Unary;
use crate::learn::vector::Lanes;

/// What a [`Tape`](super::Tape) can compute with.
pub trait Number: Copy + Default + 'static {
    /// A constant.
    fn of(constant: f64) -> Self;

    /// `a`·`b` + `c`, rounded twice so that every processor agrees.
    fn multiply_add(a: &Self, b: &Self, c: &Self) -> Self;

    /// A function of one number.
    fn apply(&self, function: Unary) -> Self;

    /// This thread's working memory.
    fn slots() -> &'static LocalKey<RefCell<Vec<Self>>>;
}

impl Number for f64 {
    #[inline(always)]
    fn of(constant: f64) -> Self {
        constant
    }

    #[inline(always)]
    fn multiply_add(a: &Self, b: &Self, c: &Self) -> Self {
        a * b + c
    }

    #[inline(always)]
    fn apply(&self, function: Unary) -> Self {
        match function {
            Unary::Recip => self.recip(),
            Unary::Sqrt => self.sqrt(),
            Unary::Sin => libm::sin(*self),
            Unary::Cos => libm::cos(*self),
            Unary::Sign if *self == 0.0 => 0.0,
            Unary::Sign => self.signum(),
            Unary::Round => self.round_ties_even(),
        }
    }

    fn slots() -> &'static LocalKey<RefCell<Vec<Self>>> {
        thread_local!(static SLOTS: RefCell<Vec<f64>> = RefCell::default());
        &SLOTS
    }
}

/// `Lanes::from_fn` with a closure that is sure to be compiled for the chosen instructions.
macro_rules! lanes {
    (|$lane:ident| $value:expr) => {
        Lanes::from_fn(
            #[inline(always)]
            |$lane| $value,
        )
    };
}

impl Number for Lanes {
    #[inline(always)]
    fn of(constant: f64) -> Self {
        Self::splat(constant as f32)
    }

    #[inline(always)]
    fn multiply_add(a: &Self, b: &Self, c: &Self) -> Self {
        lanes!(|i| a.0[i] * b.0[i] + c.0[i])
    }

    #[inline(always)]
    fn apply(&self, function: Unary) -> Self {
        let x = &self.0;
        match function {
            Unary::Recip => lanes!(|i| x[i].recip()),
            Unary::Sqrt => lanes!(|i| x[i].sqrt()),
            Unary::Sin => lanes!(|i| sine(x[i], 0.0)),
            Unary::Cos => lanes!(|i| sine(x[i], 0.5)),
            Unary::Sign => lanes!(|i| if x[i] == 0.0 { 0.0 } else { 1_f32.copysign(x[i]) }),
            Unary::Round => lanes!(|i| x[i].round_ties_even()),
        }
    }

    fn slots() -> &'static LocalKey<RefCell<Vec<Self>>> {
        thread_local!(static SLOTS: RefCell<Vec<Lanes>> = RefCell::default());
        &SLOTS
    }
}

/// sin(`angle` + π·`phase`) without branches, to within 5·10⁻⁷ for an angle of a turn or less.
#[inline(always)]
fn sine(angle: f32, phase: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that number's parity in the lowest bit.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let rounded = (angle * FRAC_1_PI + phase) + ROUNDER;
    let rest = angle - ((rounded - ROUNDER) - phase) * PI;
    let square = rest * rest;
    let mut series = -1.0 / 39_916_800.0;
    for coefficient in [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0] {
        series = series * square + coefficient;
    }
    f32::from_bits((series * rest).to_bits() ^ (rounded.to_bits() << 31))
}
