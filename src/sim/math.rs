//! Fast maths for the narrow ranges that a tick needs.
//!
//! The functions are plain series, so they give the same bits on every machine, and agree with `libm`
//! to rounding at a third of its cost. Two series are summed at once, in one vector register.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use glam::DVec2;

/// The smaller of two numbers that are not NaN. Unlike `f64::min`, this is one instruction.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The larger of two numbers that are not NaN.
#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// 1 / n!
const INVERSE_FACTORIALS: [f64; 18] = {
    let (mut table, mut n, mut factorial) = ([1.0; 18], 1, 1.0);
    while n < 18 {
        factorial *= n as f64;
        table[n] = 1.0 / factorial;
        n += 1;
    }
    table
};

/// The cosine and sine of an angle.
#[inline(always)]
pub fn unit_vector(angle: f64) -> DVec2 {
    if angle.abs() > 0.5 {
        let (sin, cos) = libm::sincos(angle);
        return DVec2::new(cos, sin);
    }
    let term = |n: usize| DVec2::new(INVERSE_FACTORIALS[2 * n], INVERSE_FACTORIALS[2 * n + 1]);
    let sum = (0..7).rev().fold(term(7), |sum, n| term(n) - sum * (angle * angle));
    sum * DVec2::new(1.0, angle)
}

/// e^−x of two numbers that are not negative.
#[inline(always)]
pub fn decay(x: DVec2) -> DVec2 {
    // Adding SHIFT rounds to an integer, and leaves the biased exponent in the low bits.
    const SHIFT: f64 = (3_u64 << 51) as f64 + 1023.0;
    let x = DVec2::new(lesser(x.x, 40.0), lesser(x.y, 40.0));
    let shifted = SHIFT - x * LOG2_E;
    let rest = (SHIFT - shifted) * LN_2 - x;
    let series = (0..12)
        .rev()
        .fold(DVec2::splat(INVERSE_FACTORIALS[12]), |sum, n| sum * rest + INVERSE_FACTORIALS[n]);
    series * shifted.map(|power| f64::from_bits(power.to_bits() << 52))
}

/// The natural logarithm of a positive number, to within 2·10⁻⁶. The rules do not use it.
#[inline(always)]
pub fn rough_log(x: f64) -> f64 {
    // Splits x into a power of two and a factor between √½ and √2.
    let power = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i64 >> 52;
    let factor = f64::from_bits(x.to_bits().wrapping_sub((power << 52) as u64));
    let z = (factor - 1.0) / (factor + 1.0);
    power as f64 * LN_2 + z * (2.0 + z * z * (2.0 / 3.0 + z * z * 0.4))
}

/// The angle of a vector that points forward, to within 5·10⁻⁶. The rules do not use it.
#[inline(always)]
pub fn rough_angle(vector: DVec2) -> f64 {
    let slope = vector.y / vector.x;
    if slope.abs() < 0.3 {
        slope * (15.0 + 4.0 * slope * slope) / (15.0 + 9.0 * slope * slope)
    } else if vector.x > 0.0 {
        libm::atan(slope)
    } else {
        libm::atan2(vector.y, vector.x)
    }
}

/// The angle of any vector but zero, in single precision. It has no branch, so loops are vectorised.
#[inline(always)]
pub fn single_angle(x: f32, y: f32) -> f32 {
    use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};
    let is_steep = y.abs() > x.abs();
    let (long, short) = if is_steep { (y.abs(), x.abs()) } else { (x.abs(), y.abs()) };
    // The series needs a slope below tan π/8, so a steeper one is measured from the diagonal.
    let is_diagonal = short > (SQRT_2 - 1.0) * long;
    let (rise, run) = if is_diagonal { (short - long, short + long) } else { (short, long) };
    let slope = rise / run;
    let sum = (0..9).rev().fold(0.0, |sum, n| 1.0 / (2 * n + 1) as f32 - sum * (slope * slope));
    let angle = slope * sum + if is_diagonal { FRAC_PI_4 } else { 0.0 };
    let angle = if is_steep { FRAC_PI_2 - angle } else { angle };
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}

/// A difference of two distances round a `lap`, taken the shorter way.
#[inline(always)]
pub(crate) fn shorter_way_round(difference: f64, lap: f64) -> f64 {
    if 2.0 * difference.abs() > lap { difference - lap.copysign(difference) } else { difference }
}
