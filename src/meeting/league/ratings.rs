//! Strengths from finishing orders, by the Plackett–Luce model.
//!
//! Each place goes to one of the cars that are left, with a chance in proportion to the exponential
//! of its strength. The strengths have a normal prior, without which an entry that always wins
//! would have no finite one; its variance is estimated from the same orders (MacKay's evidence
//! update). Newton's method finds the posterior's mean, by Laplace's approximation with a term for
//! its skew. The curvature there, and the doubt about the prior's variance, give the covariance.

use std::f64::consts::LN_10;

use crate::simd::vectorised;

/// The rating of the average entry.
const MEAN_RATING: f64 = 1500.0;
/// As in chess, 400 points more are odds of 10 to 1 of finishing ahead.
const POINTS: f64 = 400.0 / LN_10;
/// Standard deviations on each side of a 95% interval.
const Z_95: f64 = 1.959_964;
/// The prior's variance before any race, which weighs as much as one entry of known strength.
const FIRST_VARIANCE: f64 = 2.0;
/// Entries that always finish in one order would drive the variance up without end.
const MAX_VARIANCE: f64 = 25.0;
const MAX_ITERATIONS: usize = 200;
/// An iteration costs the cube of the entries, and an update may cost this much. That is enough for
/// a field of 60 to converge.
const UPDATE_BUDGET: usize = 10_000_000;
/// The pivots that one pass over a matrix eliminates.
const PIVOTS: usize = 4;
/// A long sum is kept in so many parts, which the processor adds side by side.
const LANES: usize = 16;
const TOLERANCE: f64 = 1e-4;
/// The most that a strength moves in one step, which keeps Newton's method from overshooting.
const MAX_STEP: f64 = 1.0;

/// The strengths that best explain some finishing orders, and how well they are known.
#[derive(Clone, Debug, PartialEq)]
pub struct Ratings {
    strengths: Vec<f64>,
    /// The covariance of the strengths less their mean, row by row.
    covariance: Vec<f64>,
    /// The prior's variance.
    prior: f64,
}

impl Ratings {
    /// Each order lists some of the `entries`, from the winner down. The order of the orders
    /// changes no bit of the result.
    pub fn fit<'a>(entries: usize, orders: impl IntoIterator<Item = &'a [usize]>) -> Self {
        Self::unknown(entries).iterate(orders, MAX_ITERATIONS)
    }

    /// The ratings before any race.
    pub fn unknown(entries: usize) -> Self {
        let (strengths, prior) = (vec![0.0; entries], FIRST_VARIANCE);
        let cell = |index: usize| {
            prior * (f64::from(index / entries == index % entries) - 1.0 / entries as f64)
        };
        Self { strengths, covariance: (0..entries * entries).map(cell).collect(), prior }
    }

    /// Moves ratings from before the latest `orders` towards the [`fit`](Self::fit) to all of them.
    /// A large field takes one step, which is close enough to draw heats by.
    pub fn update<'a>(self, orders: impl IntoIterator<Item = &'a [usize]>) -> Self {
        let iterations = UPDATE_BUDGET / self.strengths.len().pow(3).max(1);
        self.iterate(orders, iterations.clamp(1, MAX_ITERATIONS))
    }

    fn iterate<'a>(self, orders: impl IntoIterator<Item = &'a [usize]>, iterations: usize) -> Self {
        let mut orders: Vec<_> = orders.into_iter().collect();
        orders.sort_unstable();
        let Self { mut strengths, mut covariance, mut prior } = self;
        let entries = strengths.len();
        for _ in 0..iterations {
            let weights: Vec<_> = strengths.iter().map(|&strength| libm::exp(strength)).collect();
            covariance = inverse(curvature(&weights, &orders, prior), entries);
            // Only the prior says anything about the mean.
            covariance.iter_mut().for_each(|cell| *cell -= prior / entries as f64);
            let mut gradient = gradient(&weights, &orders, &covariance);
            gradient
                .iter_mut()
                .zip(&strengths)
                .for_each(|(slope, strength)| *slope -= strength / prior);
            let step = product(&covariance, &gradient);
            let longest = step.iter().fold(0.0, |longest, step| step.abs().max(longest));
            let share = (MAX_STEP / longest).min(1.0);
            strengths.iter_mut().zip(&step).for_each(|(strength, step)| *strength += share * step);

            let determined = (entries as f64 - 1.0).max(0.0) - trace(&covariance, entries) / prior;
            let next = ((dot(&strengths, &strengths) + FIRST_VARIANCE) / (determined + 1.0))
                .min(MAX_VARIANCE);
            if longest < TOLERANCE && (next / prior - 1.0).abs() < TOLERANCE {
                break;
            }
            prior = next;
        }
        // Another variance would stretch all the strengths together.
        let stretch: Vec<_> =
            product(&covariance, &strengths).iter().map(|pull| pull / prior).collect();
        let squared_shares = (entries as f64 - 1.0).max(0.0)
            - 2.0 * trace(&covariance, entries) / prior
            + dot(&covariance, &covariance) / (prior * prior);
        let doubt = if prior < MAX_VARIANCE { 2.0 / (squared_shares + 1.0) } else { 0.0 };
        for (index, cell) in covariance.iter_mut().enumerate() {
            *cell += doubt * stretch[index / entries] * stretch[index % entries];
        }
        Self { strengths, covariance, prior }
    }

    /// The rating of a strength that is measured from the field's mean.
    pub fn points(strength: f64) -> f64 {
        MEAN_RATING + POINTS * strength
    }

    /// An entry's rating.
    pub fn rating(&self, entry: usize) -> f64 {
        Self::points(self.strengths[entry])
    }

    /// The 95% interval of an entry's rating.
    pub fn interval(&self, entry: usize) -> [f64; 2] {
        let half = Z_95 * self.covariance(entry, entry).max(0.0).sqrt();
        [-half, half].map(|offset| Self::points(self.strengths[entry] + offset))
    }

    /// How far apart two entries' strengths are, and the variance of the gap.
    pub(super) fn gap(&self, a: usize, b: usize) -> (f64, f64) {
        let variance = self.covariance(a, a) + self.covariance(b, b) - 2.0 * self.covariance(a, b);
        (self.strengths[a] - self.strengths[b], variance)
    }

    /// By how much the sum of all variances falls for each unit of information on two entries' gap.
    pub(super) fn leverage(&self, a: usize, b: usize) -> f64 {
        let size = self.strengths.len();
        let [(a, a_rest), (b, b_rest)] =
            [a, b].map(|entry| self.covariance[entry * size..][..size].as_chunks::<LANES>());
        let mut sums = [0.0; LANES];
        let mut add = |a: &[f64], b: &[f64]| {
            sums.iter_mut()
                .zip(a.iter().zip(b))
                .for_each(|(sum, (a, b))| *sum += (a - b) * (a - b));
        };
        a.iter().zip(b).for_each(|(a, b)| add(a, b));
        add(a_rest, b_rest);
        sums.iter().sum()
    }

    fn covariance(&self, a: usize, b: usize) -> f64 {
        self.covariance[a * self.strengths.len() + b]
    }
}

/// The gradient of the log likelihood's mean, to second order, over strengths that have this
/// `covariance` round those whose exponentials are the `weights`.
fn gradient(weights: &[f64], orders: &[&[usize]], covariance: &[f64]) -> Vec<f64> {
    let (mut gradient, mut links, mut chances) = (vec![0.0; weights.len()], Vec::new(), Vec::new());
    let between = |a: usize, b: usize| covariance[a * weights.len() + b];
    for order in orders {
        // Sums over the cars that are left, each by its weight: of 1, of their variances, and of
        // their covariances with each car.
        let (mut total, mut variances) = (0.0, 0.0);
        links.clear();
        links.resize(order.len(), 0.0);
        for (place, &winner) in order.iter().enumerate().rev() {
            total += weights[winner];
            variances += weights[winner] * between(winner, winner);
            links
                .iter_mut()
                .zip(*order)
                .for_each(|(link, &car)| *link += weights[winner] * between(winner, car));
            let (left, share) = (|| order[place..].iter().zip(&links[place..]), 1.0 / total);
            let common =
                left().map(|(&car, link)| weights[car] * link).sum::<f64>() * share * share;
            let weight = |(&car, link): (&usize, &f64)| {
                let skew = 0.5 * (between(car, car) - (2.0 * link + variances) * share) + common;
                // The expansion holds only while the correction is small.
                weights[car] * (1.0 + skew / (1.0 + skew.abs()))
            };
            chances.clear();
            chances.extend(left().map(weight));
            let share = 1.0 / chances.iter().sum::<f64>();
            gradient[winner] += 1.0;
            order[place..]
                .iter()
                .zip(&chances)
                .for_each(|(&car, chance)| gradient[car] -= chance * share);
        }
    }
    gradient
}

/// The negative Hessian of the log posterior.
fn curvature(weights: &[f64], orders: &[&[usize]], prior: f64) -> Vec<f64> {
    let entries = weights.len();
    let (mut curvature, mut totals) = (vec![0.0; entries * entries], Vec::new());
    for order in orders {
        // The weight of the cars that are left at each place, from the last place up.
        totals.clear();
        totals.extend(order.iter().rev().scan(0.0, |sum, &car| {
            *sum += weights[car];
            Some(*sum)
        }));
        let mut so_far = 0.0;
        for (place, (&car, total)) in order.iter().zip(totals.iter().rev()).enumerate() {
            so_far += 1.0 / (total * total);
            for &behind in &order[place + 1..] {
                let link = weights[car] * weights[behind] * so_far;
                curvature[car * entries + behind] -= link;
                curvature[behind * entries + car] -= link;
            }
        }
    }
    for (entry, row) in curvature.chunks_mut(entries.max(1)).enumerate() {
        row[entry] = 1.0 / prior - row.iter().sum::<f64>();
    }
    curvature
}

/// Gauss–Jordan elimination, which needs no pivoting on a positive definite matrix. Its time goes
/// into reading the matrix, so each pass takes several pivots.
fn inverse(mut matrix: Vec<f64>, size: usize) -> Vec<f64> {
    for first in (0..size).step_by(PIVOTS) {
        let block = first..size.min(first + PIVOTS);
        // Each pivot's row as it is at its turn. A short block is filled up with zeros.
        let mut owns = [(); PIVOTS].map(|()| vec![0.0; size]);
        for (own, pivot) in owns.iter_mut().zip(block.clone()) {
            own.copy_from_slice(&matrix[pivot * size..][..size]);
            let divisor = std::mem::replace(&mut own[pivot], 1.0);
            own.iter_mut().for_each(|cell| *cell /= divisor);
            for row in matrix[first * size..block.end * size].chunks_mut(size) {
                eliminate(row, own, pivot);
            }
            matrix[pivot * size..][..size].copy_from_slice(own);
        }
        for (_, row) in matrix.chunks_mut(size).enumerate().filter(|(at, _)| !block.contains(at)) {
            // The block's own columns give the factors, and so go one pivot at a time.
            let (mut factors, mut columns) = ([0.0; PIVOTS], [0.0; PIVOTS]);
            let columns = &mut columns[..block.len()];
            columns.copy_from_slice(&row[block.clone()]);
            for pivot in 0..block.len() {
                factors[pivot] = eliminate(columns, &owns[pivot][block.clone()], pivot);
            }
            let owns = owns.each_ref().map(|own| &own[..row.len()]);
            vectorised(
                #[inline(always)]
                || subtract_rows(row, factors, owns),
            );
            row[block.clone()].copy_from_slice(columns);
        }
    }
    matrix
}

/// Takes the multiple of a pivot's `own` row from a `row` that clears its column, and gives the factor.
fn eliminate(row: &mut [f64], own: &[f64], pivot: usize) -> f64 {
    let factor = std::mem::take(&mut row[pivot]);
    row.iter_mut().zip(own).for_each(|(cell, own)| *cell -= factor * own);
    factor
}

#[inline(always)]
fn subtract_rows(row: &mut [f64], [p, q, r, s]: [f64; PIVOTS], [a, b, c, d]: [&[f64]; PIVOTS]) {
    for (cell, (((a, b), c), d)) in row.iter_mut().zip(a.iter().zip(b).zip(c).zip(d)) {
        *cell = *cell - p * a - q * b - r * c - s * d;
    }
}

fn product(matrix: &[f64], vector: &[f64]) -> Vec<f64> {
    matrix.chunks(vector.len().max(1)).map(|row| dot(row, vector)).collect()
}

fn trace(matrix: &[f64], size: usize) -> f64 {
    matrix.iter().step_by(size + 1).sum()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
