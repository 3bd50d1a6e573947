//! Numbers that carry their first and second derivatives.

use std::ops::{Add, Mul, Sub};

/// Like the standard library's, which is not always inlined, and so stays out of vector code.
#[inline(always)]
fn from_fn<const N: usize>(entry: impl Fn(usize) -> f64) -> [f64; N] {
    let mut vector = [0.0; N];
    for (i, slot) in vector.iter_mut().enumerate() {
        *slot = entry(i);
    }
    vector
}

#[inline(always)]
fn matrix<const N: usize>(entry: impl Fn(usize, usize) -> f64) -> [[f64; N]; N] {
    let mut rows = [[0.0; N]; N];
    for (i, row) in rows.iter_mut().enumerate() {
        *row = from_fn(|j| entry(i, j));
    }
    rows
}

/// A value with its gradient and Hessian in `N` variables. With `N` = 0, a jet is a plain number.
#[derive(Clone, Copy, Debug)]
pub struct Jet<const N: usize> {
    pub value: f64,
    pub gradient: [f64; N],
    pub hessian: [[f64; N]; N],
}

impl<const N: usize> Jet<N> {
    #[inline(always)]
    pub fn variable(index: usize, value: f64) -> Self {
        Self { value, gradient: from_fn(|i| f64::from(i == index)), hessian: [[0.0; N]; N] }
    }

    /// The same number in `M` variables, among which its own have these `places`.
    #[inline(always)]
    pub fn widen<const M: usize>(self, places: &[usize]) -> Jet<M> {
        let mut wide = Jet { value: self.value, gradient: [0.0; M], hessian: [[0.0; M]; M] };
        for i in 0..N {
            wide.gradient[places[i]] = self.gradient[i];
            for j in 0..N {
                wide.hessian[places[i]][places[j]] = self.hessian[i][j];
            }
        }
        wide
    }

    /// A function of this number, given its value, slope and second derivative here.
    #[inline(always)]
    pub fn map(self, value: f64, slope: f64, bend: f64) -> Self {
        let Self { gradient, hessian, .. } = self;
        Self {
            value,
            gradient: from_fn(|i| slope * gradient[i]),
            hessian: matrix(|i, j| slope * hessian[i][j] + bend * gradient[i] * gradient[j]),
        }
    }

    #[inline(always)]
    pub fn square(self) -> Self {
        self.map(self.value * self.value, 2.0 * self.value, 2.0)
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        self.map(root, 0.5 / root, -0.25 / (root * self.value))
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        let inverse = 1.0 / self.value;
        self.map(inverse, -inverse * inverse, 2.0 * inverse * inverse * inverse)
    }
}

impl<const N: usize> Add for Jet<N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            gradient: from_fn(|i| self.gradient[i] + other.gradient[i]),
            hessian: matrix(|i, j| self.hessian[i][j] + other.hessian[i][j]),
        }
    }
}

impl<const N: usize> Sub for Jet<N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl<const N: usize> Mul for Jet<N> {
    type Output = Self;

    #[inline(always)]
    #[expect(clippy::suspicious_arithmetic_impl, reason = "the product rule has sums")]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (&self, &other);
        let second = |i: usize, j: usize| {
            a.value * b.hessian[i][j]
                + b.value * a.hessian[i][j]
                + (a.gradient[i] * b.gradient[j] + b.gradient[i] * a.gradient[j])
        };
        Self {
            value: a.value * b.value,
            gradient: from_fn(|i| a.value * b.gradient[i] + b.value * a.gradient[i]),
            hessian: matrix(second),
        }
    }
}

impl<const N: usize> Add<f64> for Jet<N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, constant: f64) -> Self {
        Self { value: self.value + constant, ..self }
    }
}

impl<const N: usize> Mul<f64> for Jet<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self {
            value: self.value * factor,
            gradient: from_fn(|i| self.gradient[i] * factor),
            hessian: matrix(|i, j| self.hessian[i][j] * factor),
        }
    }
}
