//! Leagues whose finishing orders are drawn from known strengths.

use chicane::meeting::league::{Draw, Ratings};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand_distr::{Distribution, Gumbel, Normal};

pub const FIELD: usize = 6;

pub struct Simulation {
    /// Their mean is 0.
    strengths: Vec<f64>,
    random: Xoshiro256PlusPlus,
    pub orders: Vec<Vec<usize>>,
}

impl Simulation {
    /// Strengths are normal, with a standard deviation of `spread`.
    pub fn new(entries: usize, spread: f64, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let drawn: Vec<_> =
            Normal::new(0.0, spread).unwrap().sample_iter(&mut random).take(entries).collect();
        let mean = drawn.iter().sum::<f64>() / entries as f64;
        Self {
            strengths: drawn.iter().map(|strength| strength - mean).collect(),
            random,
            orders: Vec::new(),
        }
    }

    /// Gumbel noise on each strength gives a Plackett–Luce order.
    fn race(&mut self, cars: &[usize]) {
        let luck = Gumbel::new(0.0, 1.0).unwrap();
        let mut forms: Vec<_> = cars
            .iter()
            .map(|&car| (self.strengths[car] + luck.sample(&mut self.random), car))
            .collect();
        forms.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.orders.push(forms.into_iter().map(|(_, car)| car).collect());
    }

    /// Gives each entry so many races, in heats of a random draw.
    pub fn at_random(mut self, races: usize) -> Self {
        let mut entries: Vec<_> = (0..self.strengths.len()).collect();
        for _ in 0..races {
            entries.shuffle(&mut self.random);
            entries.chunks(FIELD).for_each(|cars| self.race(cars));
        }
        self
    }

    /// Gives each entry so many races, in the heats that a league chooses.
    pub fn by_choice(mut self, races: usize) -> Self {
        let mut draw = Draw::new(self.strengths.len(), 1, FIELD, races);
        let mut ratings = Ratings::unknown(self.strengths.len());
        while draw.heats_to_go() > 0 {
            for heat in draw.clone().round(&ratings, self.orders.len() as u64) {
                heat.grid.iter().enumerate().for_each(|(slot, &car)| draw.note(car, Some(0), slot));
                self.race(&heat.grid);
            }
            ratings = ratings.update(self.orders.iter().map(Vec::as_slice));
        }
        self
    }

    pub fn fit(&self) -> Ratings {
        Ratings::fit(self.strengths.len(), self.orders.iter().map(Vec::as_slice))
    }

    /// The share of intervals that hold the truth, and the mean squared error in rating points.
    pub fn score(&self) -> (f64, f64) {
        let (ratings, mut covered, mut squares) = (self.fit(), 0.0, 0.0);
        for (entry, &strength) in self.strengths.iter().enumerate() {
            let (truth, [low, high]) = (Ratings::points(strength), ratings.interval(entry));
            covered += f64::from(u8::from((low..=high).contains(&truth)));
            squares += (ratings.rating(entry) - truth).powi(2);
        }
        let entries = self.strengths.len() as f64;
        (covered / entries, squares / entries)
    }
}

/// The coverage and the root mean squared error over so many `leagues`, each made from its seed.
pub fn mean_score(leagues: u64, league: impl Fn(u64) -> Simulation) -> (f64, f64) {
    let scores = (0..leagues).map(|seed| league(seed).score());
    let (covered, squares) =
        scores.fold((0.0, 0.0), |sum, score| (sum.0 + score.0, sum.1 + score.1));
    (covered / leagues as f64, (squares / leagues as f64).sqrt())
}
