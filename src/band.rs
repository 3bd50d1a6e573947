//! A symmetric matrix that is banded but for its wrap-around, and its LDLᵀ factors.
//!
//! The wrap-around fills only the last `REACH` rows of the factor, the *border*. With columns of a
//! fixed shape, factorising needs none of the bookkeeping of a general sparse solver.

/// Each unknown is coupled to its neighbours within `REACH`, round the cycle.
pub struct CyclicBand<const REACH: usize> {
    /// The lower triangle.
    columns: Vec<Column<REACH>>,
    /// The columns of L, each with the inverse of its pivot on the diagonal.
    factor: Vec<Column<REACH>>,
}

#[derive(Clone, Copy)]
struct Column<const REACH: usize> {
    diagonal: f64,
    /// The next rows, which are zero where they are the border's.
    band: [f64; REACH],
    /// The border's rows, of which those below the diagonal count.
    border: [f64; REACH],
}

impl<const REACH: usize> CyclicBand<REACH> {
    const ZERO: Column<REACH> = Column { diagonal: 0.0, band: [0.0; REACH], border: [0.0; REACH] };

    /// A zero matrix.
    pub fn new(size: usize) -> Self {
        assert!(size > 2 * REACH, "the band would meet itself");
        Self { columns: vec![Self::ZERO; size], factor: vec![Self::ZERO; size] }
    }

    pub fn clear(&mut self) {
        self.columns.fill(Self::ZERO);
    }

    /// Adds to an entry, and so to the symmetric entry.
    #[inline]
    pub fn add(&mut self, first: usize, second: usize, value: f64) {
        let (edge, row, at) = (self.columns.len() - REACH, first.max(second), first.min(second));
        let column = &mut self.columns[at];
        *match row.checked_sub(edge) {
            Some(row) => &mut column.border[row],
            None if row == at => &mut column.diagonal,
            None => &mut column.band[row - at - 1],
        } += value;
    }

    /// Factorises the matrix, and says whether it is positive definite.
    pub fn factorise(&mut self) -> bool {
        self.factor.copy_from_slice(&self.columns);
        let edge = self.factor.len() - REACH;
        for at in 0..self.factor.len() {
            let Column { diagonal, band, mut border } = self.factor[at];
            let pivot = at.checked_sub(edge).map_or(diagonal, |row| border[row]);
            if pivot.is_nan() || pivot <= 0.0 {
                return false;
            }
            border[..(at + 1).saturating_sub(edge)].fill(0.0);
            let inverse = 1.0 / pivot;
            let [band_shares, border_shares] = [band, border].map(|part| part.map(|y| y * inverse));
            if at < edge {
                for (row, later) in self.factor[at + 1..][..REACH].iter_mut().enumerate() {
                    later.diagonal -= band_shares[row] * band[row];
                    subtract(&mut later.band, band_shares[row], &band[row + 1..]);
                    subtract(&mut later.border, band_shares[row], &border);
                }
            }
            for (later, share) in self.factor[edge..][..REACH].iter_mut().zip(border_shares) {
                subtract(&mut later.border, share, &border);
            }
            self.factor[at] =
                Column { diagonal: inverse, band: band_shares, border: border_shares };
        }
        true
    }

    /// Replaces a right-hand side by the solution for the matrix as last factorised.
    pub fn solve(&self, vector: &mut [f64]) {
        let edge = vector.len() - REACH;
        for (at, column) in self.factor.iter().enumerate() {
            let value = vector[at];
            subtract(&mut vector[at + 1..], value, &column.band);
            subtract(&mut vector[edge..], value, &column.border);
        }
        for (at, column) in self.factor.iter().enumerate().rev() {
            let band = column.band.iter().zip(&vector[at + 1..]);
            let terms = band.chain(column.border.iter().zip(&vector[edge..]));
            vector[at] = terms.fold(vector[at] * column.diagonal, |rest, (l, x)| rest - l * x);
        }
    }
}

#[inline(always)]
fn subtract(from: &mut [f64], scale: f64, values: &[f64]) {
    from.iter_mut().zip(values).for_each(|(entry, value)| *entry -= scale * value);
}
