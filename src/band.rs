//! A symmetric matrix that is banded but for its wrap-around, and its LDLᵀ factors.

use ldl::Marker;

/// The upper triangle in compressed columns, which is what the `ldl` crate takes.
pub struct CyclicBand {
    size: usize,
    reach: usize,
    starts: Vec<usize>,
    rows: Vec<usize>,
    values: Vec<f64>,
    counts: Vec<usize>,
    tree: Vec<Option<usize>>,
    factor_starts: Vec<usize>,
    factor_rows: Vec<usize>,
    factor_values: Vec<f64>,
    inverse_pivots: Vec<f64>,
}

impl CyclicBand {
    /// A zero matrix in which each unknown is coupled to its neighbours within `reach`, round the
    /// cycle.
    pub fn new(size: usize, reach: usize) -> Self {
        assert!(size > 2 * reach, "the band would meet itself");
        let (mut starts, mut rows) = (vec![0], Vec::new());
        for column in 0..size {
            rows.extend(0..(column + reach + 1).saturating_sub(size));
            rows.extend(column.saturating_sub(reach)..=column);
            starts.push(rows.len());
        }
        let (mut counts, mut tree) = (vec![0; size], vec![None; size]);
        let fill = ldl::etree(size, &starts, &rows, &mut vec![0; size], &mut counts, &mut tree)
            .expect("the pattern is an upper triangle with a full diagonal");
        Self {
            size,
            reach,
            values: vec![0.0; rows.len()],
            starts,
            rows,
            counts,
            tree,
            factor_starts: vec![0; size + 1],
            factor_rows: vec![0; fill],
            factor_values: vec![0.0; fill],
            inverse_pivots: vec![0.0; size],
        }
    }

    pub fn clear(&mut self) {
        self.values.fill(0.0);
    }

    /// Adds to an entry, and so to the symmetric entry.
    #[inline]
    pub fn add(&mut self, first: usize, second: usize, value: f64) {
        let (row, column) = (first.min(second), first.max(second));
        let place = if column - row <= self.reach {
            self.starts[column + 1] - 1 - (column - row)
        } else {
            self.starts[column] + row
        };
        self.values[place] += value;
    }

    /// Factorises the matrix, and says whether it is positive definite.
    pub fn factorise(&mut self) -> bool {
        let size = self.size;
        let positive_pivots = ldl::factor(
            size,
            &self.starts,
            &self.rows,
            &self.values,
            &mut self.factor_starts,
            &mut self.factor_rows,
            &mut self.factor_values,
            &mut vec![0.0; size],
            &mut self.inverse_pivots,
            &self.counts,
            &self.tree,
            &mut vec![Marker::Unused; size],
            &mut vec![0; 3 * size],
            &mut vec![0.0; size],
        );
        positive_pivots == Ok(size)
    }

    /// Replaces a right-hand side by the solution for the matrix as last factorised.
    pub fn solve(&self, vector: &mut [f64]) {
        let (starts, rows) = (&self.factor_starts, &self.factor_rows);
        ldl::solve(self.size, starts, rows, &self.factor_values, &self.inverse_pivots, vector);
    }
}
