//! Whether one driver is better than another, and how sure that is.
//!
//! A [`Comparison`] runs pairs of races that differ only in which car each driver has. It takes
//! the tracks in turn, and one pair on each is a round. After each round its [`Summary`] gives
//! [`Estimate`]s whose intervals hold however often they are looked at, and a [`Verdict`].
//!
//! ```
//! use chicane::meeting::compare::{Comparison, Verdict};
//! use chicane::meeting::{Length, Regulations};
//!
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! let drivers = [chicane::driver::find("k1999")?, chicane::driver::find("novice")?];
//! let regulations = Regulations::new(Length::Laps(1));
//! let comparison = Comparison::new(drivers, vec![track.into()], regulations, 7);
//! assert_eq!(comparison.plan(&|| {})?.run(&|| false, |_| {})?.verdict, Verdict::A);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod interval;
mod pair;
mod summary;

use std::sync::Arc;

use rayon::prelude::*;

pub use interval::Estimate;
pub use summary::{Basis, Figures, Summary, TrackFigures, Verdict};

use super::{Grid, Regulations, ShouldStop, Unraceable, seed};
use crate::driver::{Abort, Entrant, Field};
use crate::track::Track;
use pair::Pair;
use summary::Tally;

/// Fewer rounds than this leave a track's lap-time interval too wide to be of use.
const MIN_ROUNDS: u64 = 4;
pub const DEFAULT_MAX_PAIRS: u64 = 2000;

/// What is to be compared, and how.
pub struct Comparison {
    /// A and B.
    pub drivers: [Arc<dyn Entrant>; 2],
    pub company: Company,
    pub tracks: Vec<Arc<Track>>,
    pub regulations: Regulations,
    pub seed: u64,
    pub count: Count,
    /// Win rates this close to a half are level. Halving it takes four times the pairs to show.
    pub margin: f64,
}

/// Who else is on the track.
pub enum Company {
    /// Each runs alone against the clock.
    Solo,
    /// They race each other, and these.
    Rivals(Vec<Arc<dyn Entrant>>),
}

/// How many pairs are run.
#[derive(Clone, Copy)]
pub enum Count {
    Fixed(u64),
    /// Until the verdict is sure, or a round ends at or beyond this many.
    UntilSure(u64),
}

/// A comparison whose drivers have studied every track.
pub struct Planned {
    comparison: Comparison,
    fields: Vec<Field>,
}

impl Comparison {
    /// A sequential test, head to head.
    pub fn new(
        drivers: [Arc<dyn Entrant>; 2],
        tracks: Vec<Arc<Track>>,
        regulations: Regulations,
        seed: u64,
    ) -> Self {
        let (company, count) = (Company::Rivals(Vec::new()), Count::UntilSure(DEFAULT_MAX_PAIRS));
        Self { drivers, company, tracks, regulations, seed, count, margin: 0.05 }
    }

    /// Checks every track, and lets each driver plan for it. Calls `on_track` as each is done.
    pub fn plan(mut self, on_track: &(dyn Fn() + Sync)) -> Result<Planned, Unraceable> {
        if self.rivals().is_empty() {
            self.regulations.grid = Grid::Entry;
        }
        self.tracks.iter().try_for_each(|track| self.regulations.check(track, self.cars()))?;
        let entrants = [&self.drivers, self.rivals()].concat();
        let plan = |track: &Arc<Track>| {
            Field::plan(&entrants, track, (&self.regulations.settings(track, 1, 0)).into())
        };
        let fields = self.tracks.par_iter().map(plan).inspect(|_| on_track()).collect();
        Ok(Planned { fields, comparison: self })
    }

    fn rivals(&self) -> &[Arc<dyn Entrant>] {
        match &self.company {
            Company::Solo => &[],
            Company::Rivals(rivals) => rivals,
        }
    }

    /// How many cars are in each race.
    fn cars(&self) -> usize {
        if matches!(self.company, Company::Solo) { 1 } else { 2 + self.rivals().len() }
    }

    /// Whether the seed changes nothing, so that only the drivers can make two pairs differ.
    fn ignores_seed(&self) -> bool {
        !self.regulations.noise && self.regulations.grid == Grid::Entry
    }
}

impl Planned {
    pub fn caveats(&self) -> impl Iterator<Item = &String> {
        self.fields.iter().flat_map(Field::caveats)
    }

    /// The most pairs that will be run.
    pub fn limit(&self) -> u64 {
        match self.comparison.count {
            Count::Fixed(pairs) => pairs,
            Count::UntilSure(pairs) => pairs.next_multiple_of(self.fields.len().max(1) as u64),
        }
    }

    /// Runs the pairs, and calls `on_round` with the summary so far after each round. A stop
    /// is no error: it gives the pairs that had ended.
    pub fn run(
        &self,
        should_stop: ShouldStop,
        mut on_round: impl FnMut(&Summary),
    ) -> Result<Summary, Abort> {
        let comparison = &self.comparison;
        let round = self.fields.len() as u64;
        let limit = if round == 0 { 0 } else { self.limit() };
        let is_sequential = matches!(comparison.count, Count::UntilSure(_));
        let mut tallies = vec![Tally::default(); self.fields.len()];
        let mut summary = Summary::of(comparison, &tallies, false);

        // Pairs are run ahead in batches but counted in order, so that threads change nothing.
        let batch = 4 * rayon::current_num_threads();
        for first in (0..limit).step_by(batch) {
            let indices = first as usize..limit.min(first + batch as u64) as usize;
            let pairs: Vec<_> = (indices.into_par_iter().with_max_len(1))
                .map(|index| self.pair(index as u64, should_stop))
                .collect();
            for (index, pair) in (first..).zip(pairs) {
                if pair == Err(Abort::Stopped) {
                    return Ok(Summary::of(comparison, &tallies, index % round == 0));
                }
                tallies[(index % round) as usize].add(pair?);
                // In the middle of a round, the tracks that come first would count for more.
                if (index + 1) % round != 0 && index + 1 != limit {
                    continue;
                }
                summary = Summary::of(comparison, &tallies, true);
                on_round(&summary);
                let has_enough = summary.exact || index + 1 >= MIN_ROUNDS * round;
                if is_sequential && has_enough && summary.verdict != Verdict::Undecided {
                    return Ok(summary);
                }
            }
        }
        Ok(summary)
    }

    fn pair(&self, index: u64, should_stop: ShouldStop) -> Result<Pair, Abort> {
        let comparison = &self.comparison;
        let turn = (index % self.fields.len() as u64) as usize;
        let (track, field) = (&comparison.tracks[turn], &self.fields[turn]);
        let seed = seed::derive(comparison.seed, index);
        let settings = comparison.regulations.settings(track, comparison.cars(), seed);
        match comparison.company {
            Company::Solo => Pair::solo(track, field, &settings, should_stop),
            Company::Rivals(_) => Pair::swapped(track, field, &settings, should_stop),
        }
    }
}
