//! CMA-ES, the covariance matrix adaptation evolution strategy, on the unit cube.
//!
//! The names and constants are those of Hansen's tutorial (arXiv:1604.00772), with positive weights
//! only and the Cholesky factor in place of the symmetric root of the covariance. The search itself
//! is unbounded, and its points are reflected into the cube.

use std::f64::consts::TAU;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::cholesky::{Cholesky, dot};

/// The first step size, as a share of each range.
const FIRST_SIGMA: f64 = 0.25;
/// A distribution this wide in every direction already covers the cube.
const MAX_DEVIATION: f64 = 0.4;
/// How much wider the search gets after a generation whose scores were all alike.
const FLAT_GROWTH: f64 = 1.3;

/// A search for the point of the unit cube with the highest score.
pub struct Cma {
    mean: Vec<f64>,
    sigma: f64,
    covariance: Vec<Vec<f64>>,
    path_c: Vec<f64>,
    path_sigma: Vec<f64>,
    population: usize,
    generation: u32,
    /// The steps of the points last asked for, before scaling by sigma.
    steps: Vec<Vec<f64>>,
    rng: Xoshiro256PlusPlus,
}

impl Cma {
    /// The usual number of points in a generation, but no fewer than noisy scores need.
    pub fn population_for(dimensions: usize) -> usize {
        (4 + (3.0 * libm::log(dimensions as f64)) as usize).max(6)
    }

    /// A search round `mean`, with a `population` of two or more.
    pub fn new(mean: Vec<f64>, population: usize, seed: u64) -> Self {
        let n = mean.len();
        Self {
            mean,
            sigma: FIRST_SIGMA,
            covariance: (0..n).map(|i| (0..n).map(|j| f64::from(i == j)).collect()).collect(),
            path_c: vec![0.0; n],
            path_sigma: vec![0.0; n],
            population,
            generation: 0,
            steps: Vec::new(),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        }
    }

    /// The mean of the distribution, which is the search's best guess.
    pub fn centre(&self) -> Vec<f64> {
        self.mean.iter().copied().map(reflect).collect()
    }

    /// The points of the next generation.
    pub fn ask(&mut self) -> Vec<Vec<f64>> {
        let factor = Cholesky::of(&self.covariance);
        let step =
            |_| factor.times(&Vec::from_iter(self.mean.iter().map(|_| normal(&mut self.rng))));
        self.steps = (0..self.population).map(step).collect();
        let point = |step: &Vec<f64>| {
            self.mean.iter().zip(step).map(|(mean, y)| reflect(mean + self.sigma * y)).collect()
        };
        self.steps.iter().map(point).collect()
    }

    /// Moves towards the points that scored highest. Only the order of the `scores` matters.
    pub fn tell(&mut self, scores: &[f64]) {
        if scores.iter().all(|score| *score == scores[0]) {
            self.sigma *= FLAT_GROWTH;
        } else {
            let mut ranked: Vec<_> = scores.iter().zip(std::mem::take(&mut self.steps)).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(a.0));
            self.adapt(&Vec::from_iter(ranked.into_iter().map(|(_, step)| step)));
        }
        let variances = self.covariance.iter().enumerate().map(|(i, row)| row[i]);
        self.sigma = self.sigma.min(MAX_DEVIATION / variances.fold(f64::MAX, f64::min).sqrt());
    }

    /// Updates the mean, the step size and the covariance. `steps` has the best first.
    fn adapt(&mut self, steps: &[Vec<f64>]) {
        let (dimensions, n) = (self.mean.len(), self.mean.len() as f64);
        let weights = weights(self.population);
        let mu_eff = 1.0 / dot(&weights, &weights);
        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 5.0);
        let d_sigma = 1.0 + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).max(1.0).sqrt() - 1.0) + c_sigma;
        let c_c = (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n);
        let c_1 = 2.0 / ((n + 1.3) * (n + 1.3) + mu_eff);
        let c_mu = 2.0 * (mu_eff - 2.0 + 1.0 / mu_eff) / ((n + 2.0) * (n + 2.0) + mu_eff);
        let c_mu = c_mu.min(1.0 - c_1);
        let expected_norm = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let weighted = |term: &dyn Fn(&[f64]) -> f64| -> f64 {
            weights.iter().zip(steps).map(|(weight, step)| weight * term(step)).sum()
        };
        let cumulate = |path: &mut [f64], rate: f64, share: f64, step: &[f64]| {
            let gain = share * (rate * (2.0 - rate) * mu_eff).sqrt();
            path.iter_mut().zip(step).for_each(|(p, y)| *p = (1.0 - rate) * *p + gain * y);
        };

        let step: Vec<_> = (0..dimensions).map(|i| weighted(&|y| y[i])).collect();
        self.mean.iter_mut().zip(&step).for_each(|(mean, y)| *mean += self.sigma * y);
        self.generation += 1;

        cumulate(&mut self.path_sigma, c_sigma, 1.0, &Cholesky::of(&self.covariance).solve(&step));
        let norm = dot(&self.path_sigma, &self.path_sigma).sqrt() / expected_norm;
        self.sigma *= libm::exp(c_sigma / d_sigma * (norm - 1.0));

        let bias_correction =
            (1.0 - libm::pow(1.0 - c_sigma, 2.0 * f64::from(self.generation))).sqrt();
        let h_sigma = f64::from(norm / bias_correction < 1.4 + 2.0 / (n + 1.0));
        cumulate(&mut self.path_c, c_c, h_sigma, &step);
        let kept = 1.0 - c_1 - c_mu + c_1 * (1.0 - h_sigma) * c_c * (2.0 - c_c);
        for (i, row) in self.covariance.iter_mut().enumerate() {
            for (j, cell) in row.iter_mut().enumerate() {
                let rank_one = self.path_c[i] * self.path_c[j];
                *cell = kept * *cell + c_1 * rank_one + c_mu * weighted(&|y| y[i] * y[j]);
            }
        }
    }
}

/// The recombination weights of the better half, which add up to 1.
fn weights(population: usize) -> Vec<f64> {
    let weight = |rank| libm::log((population + 1) as f64 / (2 * rank) as f64);
    let total: f64 = (1..=population / 2).map(weight).sum();
    (1..=population / 2).map(|rank| weight(rank) / total).collect()
}

fn reflect(x: f64) -> f64 {
    1.0 - (x.rem_euclid(2.0) - 1.0).abs()
}

/// Box and Muller's method, with `libm`, as the system's logarithm varies.
fn normal(rng: &mut Xoshiro256PlusPlus) -> f64 {
    let (radius, angle): (f64, f64) = rng.random();
    (-2.0 * libm::log(1.0 - radius)).sqrt() * libm::cos(TAU * angle)
}
