//! Dual numbers: values that carry their own derivatives.

use std::ops::{Add, Div, Mul, Sub};

use glam::{DVec2, Vec4};

use super::Motion;

/// A quantity, and its gradient with respect to the car's position (x, y) and velocity (z, w).
/// The first of each pair is along the velocity, and the second to its left.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dual {
    pub value: f32,
    pub slope: Vec4,
}

impl Dual {
    #[inline]
    pub fn new(value: f64, by_position: DVec2, by_velocity: DVec2) -> Self {
        let (p, v) = (by_position.as_vec2(), by_velocity.as_vec2());
        Self { value: value as f32, slope: Vec4::new(p.x, p.y, v.x, v.y) }
    }

    /// A quantity that depends on the position alone.
    #[inline]
    pub fn of_place(value: f64, by_position: DVec2) -> Self {
        Self::new(value, by_position, DVec2::ZERO)
    }

    #[inline]
    pub fn speed(motion: &Motion) -> Self {
        Self { value: motion.speed as f32, slope: Vec4::Z }
    }

    /// The angle by which the velocity has turned from where it points now.
    #[inline]
    pub fn turn(motion: &Motion) -> Self {
        Self { value: 0.0, slope: Vec4::W / motion.speed as f32 }
    }

    /// A soft limit: about `value / scale` for small values, and never beyond ±1.
    #[inline]
    pub fn squashed(self, scale: f32) -> Self {
        let shrink = 1.0 / (scale * scale + self.value * self.value).sqrt();
        let slope = self.slope * (scale * scale * shrink * shrink * shrink);
        Self { value: self.value * shrink, slope }
    }
}

impl From<f32> for Dual {
    #[inline]
    fn from(value: f32) -> Self {
        Self { value, slope: Vec4::ZERO }
    }
}

impl From<Dual> for f32 {
    #[inline]
    fn from(dual: Dual) -> Self {
        dual.value
    }
}

impl<T: Into<Dual>> Add<T> for Dual {
    type Output = Self;

    #[inline]
    fn add(self, other: T) -> Self {
        let other = other.into();
        Self { value: self.value + other.value, slope: self.slope + other.slope }
    }
}

impl<T: Into<Dual>> Sub<T> for Dual {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        self + other.into() * -1.0
    }
}

impl Mul<f32> for Dual {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self { value: self.value * factor, slope: self.slope * factor }
    }
}

impl Mul for Dual {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let slope = self.slope * other.value + other.slope * self.value;
        Self { value: self.value * other.value, slope }
    }
}

impl Div for Dual {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        let inverse = 1.0 / other.value;
        let value = self.value * inverse;
        Self { value, slope: (self.slope - other.slope * value) * inverse }
    }
}
