//! The Cholesky factor of a small dense matrix, in arithmetic that every processor rounds alike.

/// The lower triangle L for which L·Lᵀ is a symmetric, positive definite matrix.
pub(super) struct Cholesky(Vec<Vec<f64>>);

/// The sum of the products, as far as the shorter side goes.
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Cholesky {
    pub fn of(matrix: &[Vec<f64>]) -> Self {
        let mut rows: Vec<Vec<f64>> = Vec::new();
        for (index, given) in matrix.iter().enumerate() {
            let mut row = forward(&rows, given);
            // Rounding can take a nearly singular matrix just past singular.
            row.push((given[index] - dot(&row, &row)).max(1e-14 * given[index]).sqrt());
            rows.push(row);
        }
        Self(rows)
    }

    /// L·`vector`.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        self.0.iter().map(|row| dot(row, vector)).collect()
    }

    /// L⁻¹·`vector`.
    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        forward(&self.0, vector)
    }
}

fn forward(rows: &[Vec<f64>], vector: &[f64]) -> Vec<f64> {
    let mut solution = Vec::with_capacity(rows.len() + 1);
    for (index, (row, value)) in rows.iter().zip(vector).enumerate() {
        solution.push((value - dot(row, &solution)) / row[index]);
    }
    solution
}
