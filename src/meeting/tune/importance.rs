//! Which parameters mattered, judged from the candidates that the search tried.
//!
//! The scores are fitted by a sum of one parabola for each parameter. Only differences within a
//! generation are used, as each generation has races of its own.

use super::cholesky::{Cholesky, dot};
use super::{Candidate, Generation, ParamRange};

/// Scores are cut off here, or one retirement would outweigh everything else.
const MAX_SCORE: f64 = 50.0;
/// A parameter counts if its F statistic is above this, which noise reaches about once in 50 times.
const MIN_F: f64 = 4.0;
/// With fewer degrees of freedom than this, the noise is not known well enough.
const MIN_FREEDOM: usize = 10;
/// Keeps the fit defined when a parameter has hardly varied.
const RIDGE: f64 = 1e-9;

/// For each parameter, the share of the scores' variance that is explained only with its help.
/// The share is 0 if noise could have done as much. Too few candidates give no answer.
pub(super) fn importance(ranges: &[ParamRange], generations: &[Generation]) -> Option<Vec<f64>> {
    let centred = |term: &dyn Fn(&Candidate) -> f64| -> Vec<f64> {
        let within = |generation: &Generation| {
            let terms: Vec<_> = generation.candidates.iter().map(term).collect();
            let mean = terms.iter().sum::<f64>() / terms.len() as f64;
            terms.into_iter().map(move |term| term - mean)
        };
        generations.iter().flat_map(within).collect()
    };
    let scores = centred(&|candidate| candidate.score.clamp(-MAX_SCORE, MAX_SCORE));
    let freedom = scores.len().checked_sub(generations.len() + 2 * ranges.len());
    let freedom = freedom.filter(|freedom| *freedom >= MIN_FREEDOM)?;
    let parabola = |range: &ParamRange| {
        let x = |candidate: &Candidate| range.share(candidate.values[range.name()]) - 0.5;
        [centred(&x), centred(&|candidate| x(candidate) * x(candidate))]
    };
    let columns: Vec<_> = ranges.iter().flat_map(parabola).collect();
    let products = |with: &Vec<f64>| Vec::from_iter(columns.iter().map(|column| dot(column, with)));
    let (gram, moments) = (Vec::from_iter(columns.iter().map(products)), products(&scores));

    let explained = |left_out: Option<usize>| {
        let kept = || (0..columns.len()).filter(|column| Some(column / 2) != left_out);
        let row = |i: usize| kept().map(|j| gram[i][j] + RIDGE * f64::from(i == j)).collect();
        let factor = Cholesky::of(&Vec::from_iter(kept().map(row)));
        let projection = factor.solve(&Vec::from_iter(kept().map(|i| moments[i])));
        dot(&projection, &projection)
    };
    let (total, by_all) = (dot(&scores, &scores), explained(None));
    let noise = ((total - by_all) / freedom as f64).max(RIDGE);
    let share = |index| match by_all - explained(Some(index)) {
        own if own / 2.0 > MIN_F * noise => own / total,
        _ => 0.0,
    };
    Some((0..ranges.len()).map(share).collect())
}
