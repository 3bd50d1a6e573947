//! Spending a budget of races: generations of CMA-ES, then a final among the most promising.

use serde::Serialize;

use super::heats::Heats;
use super::{Cma, ParamRange, TuneError, TuneEvent, Values};

/// The size of the final: two centres of the search, and the best single candidates.
const FINALISTS: usize = 5;

/// Values that were raced.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// The values of the parameters that are searched.
    pub values: Values,
    /// The mean lead over the start in the same races. A point is about one per cent of speed.
    pub score: f64,
    /// Why the candidate first retired, if it did.
    pub retirement: Option<String>,
    #[serde(skip)]
    pub(super) has_lapped: bool,
}

/// Candidates that ran the same races.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Generation {
    /// The races of the search up to the end of this generation.
    pub races: usize,
    /// The candidates, in the order in which they were drawn.
    pub candidates: Vec<Candidate>,
    /// The search's best guess after this generation.
    pub centre: Values,
}

/// How the races are shared out. The start runs every race too. All are counted in seeds: a seed
/// is one race alone, and a pair of races among other cars.
pub(super) struct SearchBudget {
    population: usize,
    generations: usize,
    /// The races of each candidate in a generation, and in the final.
    heats: usize,
    finals: usize,
    races_per_seed: usize,
}

impl SearchBudget {
    /// A larger budget buys both more generations and less noise in each.
    pub fn new(races: usize, races_per_seed: usize, parameters: usize, tracks: usize) -> Self {
        let races = races / races_per_seed;
        let for_search = races - races / 4 / (FINALISTS + 1) * (FINALISTS + 1);
        let population = Cma::population_for(parameters).min(for_search - 1);
        let turns = for_search / (population + 1);
        let whole_rounds =
            |races: usize| if races < tracks { races } else { races - races % tracks };
        let heats = whole_rounds((turns / (parameters + 2)).isqrt().max(1));
        let generations = turns / heats;
        let left = races - generations * heats * (population + 1);
        Self {
            population,
            generations,
            heats,
            finals: whole_rounds(left / (FINALISTS + 1)),
            races_per_seed,
        }
    }

    pub fn races(&self) -> usize {
        let in_generations = self.generations * self.heats * (self.population + 1);
        (in_generations + self.finals * (FINALISTS + 1)) * self.races_per_seed
    }
}

/// The generations, and the candidate that did best in the final.
pub(super) fn search(
    heats: &mut Heats,
    start: &Values,
    budget: &SearchBudget,
    seed: u64,
) -> Result<(Vec<Generation>, Candidate), TuneError> {
    let ranges = &heats.tuning.ranges;
    let values_at = |point: &Vec<f64>| -> Values {
        ranges.iter().zip(point).map(|(range, x)| (range.name().into(), range.at(*x))).collect()
    };
    let share = |range: &ParamRange| start.get(range.name()).map_or(0.5, |at| range.share(*at));
    let mut cma = Cma::new(ranges.iter().map(share).collect(), budget.population, seed);
    let (mut generations, mut centres) = (Vec::new(), Vec::new());
    for _ in 0..budget.generations {
        let candidates = heats.score(cma.ask().iter().map(values_at).collect(), budget.heats)?;
        cma.tell(&Vec::from_iter(candidates.iter().map(|candidate| candidate.score)));
        let centre = values_at(&cma.centre());
        let generation = Generation { races: heats.races, candidates, centre };
        (heats.on_event)(TuneEvent::Generation(&generation));
        generations.push(generation);
        centres.push(cma.centre());
    }

    let mut best = best_first(generations.iter().flat_map(|all| all.candidates.clone()).collect());
    if budget.finals > 0 {
        // Noise shakes the centre about, and the mean of its later places is steadier.
        let later = &centres[centres.len() / 2..];
        let mean = |i| later.iter().map(|centre| centre[i]).sum::<f64>() / later.len() as f64;
        let centres = [(0..ranges.len()).map(mean).collect(), cma.centre()];
        let singles = best.into_iter().map(|candidate| candidate.values);
        let finalists = centres.iter().map(values_at).chain(singles).take(FINALISTS);
        best = best_first(heats.score(finalists.collect(), budget.finals)?);
    }
    Ok((generations, best.swap_remove(0)))
}

fn best_first(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by(|a, b| b.has_lapped.cmp(&a.has_lapped).then(b.score.total_cmp(&a.score)));
    candidates
}
