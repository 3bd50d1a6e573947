//! The vector code under the fast learner, which picks its instructions at run time.
//!
//! [`Lanes`] holds one number for each of the trials that run side by side, and `Aligned` any
//! number of floats. `multiply` is the one matrix kernel; loops given to `vectorised` are left
//! to the compiler. No sum runs across a register, and a product is rounded once with its sum
//! whether or not the processor has an instruction for that, so every processor gives the same bits.

use std::ops::{Deref, DerefMut};

use bytemuck::cast;
use pulp::{Simd, WithSimd};

use crate::simd::with_simd;

/// How many trials run side by side.
pub const LANES: usize = 32;

/// The columns of a product come in multiples of this: the floats in the widest register.
pub(crate) const COLUMN_UNIT: usize = 16;

/// One number for each of the trials that run side by side.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

// SAFETY: it is an array of floats whose size is a multiple of its alignment, so it has no padding.
unsafe impl bytemuck::Zeroable for Lanes {}
unsafe impl bytemuck::Pod for Lanes {}

impl Lanes {
    /// The same number in every lane.
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    /// A number for each lane.
    #[inline(always)]
    pub fn from_fn(mut value_in: impl FnMut(usize) -> f32) -> Self {
        let mut lanes = Self::default();
        for lane in 0..LANES {
            lanes.0[lane] = value_in(lane);
        }
        lanes
    }

    /// Rows of zeros.
    pub fn zeros(rows: usize) -> Vec<Self> {
        vec![Self::default(); rows]
    }

    /// The numbers of all the rows, one row after another.
    pub fn flat(rows: &[Self]) -> &[f32] {
        bytemuck::cast_slice(rows)
    }

    /// Like [`flat`](Self::flat), but mutable.
    pub fn flat_mut(rows: &mut [Self]) -> &mut [f32] {
        bytemuck::cast_slice_mut(rows)
    }

    /// Copies out one trial's numbers.
    pub fn read(rows: &[Self], lane: usize, numbers: &mut [f64]) {
        numbers.iter_mut().zip(rows).for_each(|(number, row)| *number = row.0[lane].into());
    }

    /// Copies in one trial's numbers.
    pub fn write(rows: &mut [Self], lane: usize, numbers: &[f64]) {
        rows.iter_mut().zip(numbers).for_each(|(row, number)| row.0[lane] = *number as f32);
    }
}

/// Floats that start on a cache line, so that no vector load straddles two.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(from = "Vec<f32>", into = "Vec<f32>")]
pub(crate) struct Aligned {
    lines: Vec<Lanes>,
    len: usize,
}

impl Aligned {
    pub fn zeros(len: usize) -> Self {
        Self { lines: Lanes::zeros(len.div_ceil(LANES)), len }
    }
}

impl Deref for Aligned {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &Lanes::flat(&self.lines)[..self.len]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut Lanes::flat_mut(&mut self.lines)[..self.len]
    }
}

impl From<Vec<f32>> for Aligned {
    fn from(floats: Vec<f32>) -> Self {
        let mut aligned = Self::zeros(floats.len());
        aligned.copy_from_slice(&floats);
        aligned
    }
}

impl From<Aligned> for Vec<f32> {
    fn from(aligned: Aligned) -> Self {
        aligned.to_vec()
    }
}

/// The left factor of a product, and how it is stored.
#[derive(Clone, Copy)]
pub(crate) enum LeftFactor<'a> {
    ByRows(&'a [f32]),
    ByColumns(&'a [f32]),
}

/// What a product is added to.
#[derive(Clone, Copy)]
pub(crate) enum Addend<'a> {
    Zero,
    /// The same row under every row of the product.
    Row(&'a [f32]),
    /// What the output already holds.
    Output,
}

/// `output = left × right + onto`. `right` and `output` are stored by rows of `columns` floats.
pub(crate) fn multiply(
    output: &mut [f32],
    left: LeftFactor,
    right: &[f32],
    columns: usize,
    onto: Addend,
) {
    assert!(columns.is_multiple_of(COLUMN_UNIT));
    let (rows, depth) = (output.len() / columns, right.len() / columns);
    with_simd(Product { output, left, right, onto, rows, depth, columns });
}

struct Product<'a> {
    output: &'a mut [f32],
    left: LeftFactor<'a>,
    right: &'a [f32],
    onto: Addend<'a>,
    rows: usize,
    depth: usize,
    columns: usize,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let vectors = self.columns / S::F32_LANES;
        let widest = if S::REGISTER_COUNT >= 32 { 4 } else { 2 };
        let mut first = 0;
        while first < vectors {
            first += match (vectors - first).min(widest) {
                1 => self.strip::<S, 1>(simd, first),
                2 => self.strip::<S, 2>(simd, first),
                3 => self.strip::<S, 3>(simd, first),
                _ if vectors - first == 6 => self.strip::<S, 3>(simd, first),
                _ => self.strip::<S, 4>(simd, first),
            };
        }
    }
}

impl Product<'_> {
    /// Fills `WIDTH` registers' worth of columns, from register `first` on.
    #[inline(always)]
    fn strip<S: Simd, const WIDTH: usize>(&mut self, simd: S, first: usize) -> usize {
        let tiled = self.rows / 4 * 4;
        for row in (0..tiled).step_by(4) {
            self.tile::<S, 4, WIDTH>(simd, row, first);
        }
        for row in tiled..self.rows {
            self.tile::<S, 1, WIDTH>(simd, row, first);
        }
        WIDTH
    }

    /// Fills a block of the output that is small enough to stay in registers.
    #[inline(always)]
    #[expect(clippy::manual_memcpy, reason = "plain loops unroll, and keep the sums in registers")]
    fn tile<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &mut self,
        simd: S,
        top: usize,
        first: usize,
    ) {
        let (stride, depth) = (self.columns / S::F32_LANES, self.depth);
        let right = S::as_simd_f32s(self.right).0;
        let output = &mut S::as_mut_simd_f32s(self.output).0[top * stride + first..];
        let mut sums = [[simd.splat_f32s(0.0); WIDTH]; HEIGHT];
        for row in 0..HEIGHT {
            let start = match self.onto {
                Addend::Zero => continue,
                Addend::Row(bias) => &S::as_simd_f32s(bias).0[first..][..WIDTH],
                Addend::Output => &output[row * stride..][..WIDTH],
            };
            for column in 0..WIDTH {
                sums[row][column] = start[column];
            }
        }
        match self.left {
            LeftFactor::ByRows(left) => {
                let mut rows = [&left[..depth]; HEIGHT];
                for row in 0..HEIGHT {
                    rows[row] = &left[(top + row) * depth..][..depth];
                }
                for k in 0..depth {
                    let right = &right[k * stride + first..][..WIDTH];
                    for row in 0..HEIGHT {
                        add_scaled(simd, &mut sums[row], rows[row][k], right);
                    }
                }
            }
            LeftFactor::ByColumns(left) => {
                for k in 0..depth {
                    let left = &left[k * self.rows + top..][..HEIGHT];
                    let right = &right[k * stride + first..][..WIDTH];
                    for row in 0..HEIGHT {
                        add_scaled(simd, &mut sums[row], left[row], right);
                    }
                }
            }
        }
        for row in 0..HEIGHT {
            let output = &mut output[row * stride..][..WIDTH];
            for column in 0..WIDTH {
                output[column] = sums[row][column];
            }
        }
    }
}

#[inline(always)]
fn add_scaled<S: Simd, const WIDTH: usize>(
    simd: S,
    sums: &mut [S::f32s; WIDTH],
    scale: f32,
    row: &[S::f32s],
) {
    for column in 0..WIDTH {
        sums[column] = match S::F32_LANES {
            1 => simd.splat_f32s(fused(scale, cast(row[column]), cast(sums[column]))),
            _ => simd.mul_add_f32s(simd.splat_f32s(scale), row[column], sums[column]),
        };
    }
}

/// `a`·`b` + `c` with one rounding, for a processor that has no such instruction.
#[inline(always)]
fn fused(a: f32, b: f32, c: f32) -> f32 {
    // The product is exact. Rounding twice errs only halfway between two floats, and this test
    // finds those places for all but the subnormal floats.
    let sum = f64::from(a) * f64::from(b) + f64::from(c);
    let is_halfway = sum.to_bits() & 0x1fff_ffff == 0x1000_0000;
    let is_subnormal = (1..f64::from(f32::MIN_POSITIVE).to_bits()).contains(&sum.abs().to_bits());
    if is_halfway || is_subnormal { libm::fmaf(a, b, c) } else { sum as f32 }
}
