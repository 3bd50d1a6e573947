//! Confidence sequences: intervals that all hold at once, so that looking at them after every
//! round, and stopping on what they show, costs nothing in error.
//!
//! Each is the set of values that a nonnegative martingale has not yet refuted. By Ville's
//! inequality, the true value's martingale ever reaches 1/risk with a chance of at most `risk`.

use serde::Serialize;

/// A figure and its interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The figure in the sample.
    pub value: f64,
    /// Missing while there are too few pairs to bound the figure at all.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    pub(super) fn exactly(value: f64) -> Self {
        Self { value, interval: Some([value; 2]) }
    }
}

/// The shares of its wealth that each of the gamblers stakes. Small stakes detect small edges.
const STAKES: [f64; 7] = [0.95, 0.7, 0.45, 0.25, 0.14, 0.08, 0.04];

/// The win rate from the counts of pairs lost, split and won, with no assumption about their spread.
///
/// Gamblers bet that the rate is above a candidate, at odds that are fair if it is not. With
/// constant stakes they can expect no gain over a round even if the tracks' rates differ, because
/// a product of factors is at most that of their mean.
pub fn win_rate([lost, split, won]: [u64; 3], risk: f64) -> Option<Estimate> {
    let pairs = lost + split + won;
    let low = lowest_rate([lost, split, won], risk / 2.0);
    let high = 1.0 - lowest_rate([won, split, lost], risk / 2.0);
    let value = (won as f64 + split as f64 / 2.0) / pairs as f64;
    (pairs > 0).then_some(Estimate { value, interval: Some([low, high]) })
}

fn lowest_rate(counts: [u64; 3], risk: f64) -> f64 {
    let mean_wealth = |rate: f64| {
        let wealth = |stake: f64| {
            let gain = |(count, score): (&u64, f64)| {
                *count as f64 * libm::log1p(stake * (score / rate - 1.0))
            };
            libm::exp(counts.iter().zip([0.0, 0.5, 1.0]).map(gain).sum())
        };
        STAKES.map(wealth).iter().sum::<f64>() / STAKES.len() as f64
    };
    let (mut refuted, mut standing) = (0.0, 1.0);
    for _ in 0..20 {
        let rate = (refuted + standing) / 2.0;
        *(if mean_wealth(rate) >= 1.0 / risk { &mut refuted } else { &mut standing }) = rate;
    }
    refuted
}

/// The count, mean and spread of a sample.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub(super) count: f64,
    mean: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
}

impl Moments {
    /// Adds a value to the sample.
    pub fn add(&mut self, value: f64) {
        *self = self.merge(Self { count: 1.0, mean: value, squares: 0.0 });
    }

    fn merge(self, other: Self) -> Self {
        let (count, step) = (self.count + other.count, other.mean - self.mean);
        let share = other.count / count;
        let squares = self.squares + other.squares + step * step * self.count * share;
        Self { count, mean: self.mean + step * share, squares }
    }

    fn variance_of_mean(&self) -> f64 {
        self.squares / (self.count - 1.0) / self.count
    }
}

/// The weight, in pairs, of the belief that there is no difference. A higher weight narrows the
/// intervals of long runs a little, and leaves the intervals of three or four pairs unbounded.
const PRIOR_PAIRS: f64 = 0.1;

/// The mean of the tracks' means, for roughly normal samples.
///
/// The martingale is the Bayes factor of a t-test with a normal prior on the effect size. The
/// tracks' variances may differ, so the degrees of freedom are Satterthwaite's.
pub fn mean(tracks: impl Iterator<Item = Moments>, risk: f64) -> Option<Estimate> {
    let mut strata: Vec<_> = tracks.filter(|track| track.count > 0.0).collect();
    let pooled = strata.iter().copied().reduce(Moments::merge)?;
    if strata.iter().any(|track| track.count < 2.0) {
        strata = vec![pooled];
    }
    let sum = |term: fn(&Moments) -> f64| strata.iter().map(term).sum::<f64>();
    let value = sum(|track| track.mean) / strata.len() as f64;
    let variance = sum(Moments::variance_of_mean);
    let freedom = if variance > 0.0 {
        variance.powi(2) / sum(|track| track.variance_of_mean().powi(2) / (track.count - 1.0))
    } else {
        sum(|track| track.count - 1.0)
    };

    let shrinkage = PRIOR_PAIRS / (pooled.count + PRIOR_PAIRS);
    let bound = libm::pow(risk * shrinkage.sqrt(), -2.0 / (freedom + 1.0));
    let interval = (bound * shrinkage < 1.0).then(|| {
        let t_squared = freedom * (bound - 1.0) / (1.0 - bound * shrinkage);
        let reach = (t_squared * variance).sqrt() / strata.len() as f64;
        [value - reach, value + reach]
    });
    Some(Estimate { value, interval })
}
