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
//! let drivers = [chicane::entry::find("k1999")?, chicane::entry::find("novice")?];
//! let regulations = Regulations::new(Length::Laps(1));
//! let comparison = Comparison::new(drivers, vec![track.into()], regulations, 7);
//! assert_eq!(comparison.run(&Default::default(), |_| {})?.verdict, Verdict::A);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod interval;
mod pair;
mod races;
mod summary;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

pub use interval::Estimate;
pub use races::{NoteKind, NotedRace, Side};
pub use summary::{Basis, Cause, PairFigures, Summary, TrackFigures, Verdict};

use super::edits::EditWatch;
use super::start::check_starts;
use super::{Grid, Length, Regulations, StartRefusal, Unraceable, seed};
use crate::driver::{Entrant, Field};
use crate::session::{CarResult, SessionError, SessionSetup, briefing_of};
use crate::stop::StopToken;
use crate::track::Track;
use pair::Pair;
use races::NotedRaces;
use summary::Tally;

/// Fewer rounds than this leave a track's lap-time interval too wide to be of use.
const MIN_ROUNDS: u64 = 4;
/// A track that has had no timed pair in this many rounds is not waited for.
const MAX_UNTIMED_ROUNDS: u64 = 20;
/// How many pairs may be asked for.
pub const PAIRS: RangeInclusive<u64> = 1..=100_000_000;
/// Where a sequential test gives up, unless told otherwise.
pub const DEFAULT_MAX_PAIRS: u64 = 2000;
/// How long each race is, unless told otherwise.
pub const DEFAULT_LENGTH: Length = Length::Laps(5);

/// What is to be compared, and how.
pub struct Comparison {
    /// A and B.
    pub drivers: [Arc<dyn Entrant>; 2],
    /// Who else is on the track.
    pub company: Company,
    /// The tracks, which all count alike.
    pub tracks: Vec<Arc<Track>>,
    /// Each race's length and conditions.
    pub regulations: Regulations,
    /// The seed from which each pair's seed is derived.
    pub seed: u64,
    /// How many pairs are run.
    pub count: Count,
    /// Win rates this close to a half are level. Half the margin takes four times the pairs.
    pub margin: f64,
    /// The folder in which to keep the replays of the summary's [races](Summary::races), if any.
    pub replays: Option<PathBuf>,
}

/// Who else is on the track.
#[derive(Clone)]
pub enum Company {
    /// Each driver runs alone against the clock.
    Solo,
    /// A and B race each other, and these rivals.
    Rivals(Vec<Arc<dyn Entrant>>),
}

/// How many pairs are run.
#[derive(Clone, Copy)]
pub enum Count {
    /// Exactly this many pairs.
    Fixed(u64),
    /// Until the verdict is sure, or a round ends at or beyond this many.
    UntilSure(u64),
}

/// What a comparison tells its caller, from any thread.
pub enum Event<'a> {
    /// The drivers have planned one more track.
    Planned,
    /// What a driver says of its plan for a track.
    Caveat(&'a str),
    /// The pairs begin, and there will be at most so many.
    Started(u64),
    /// A round has ended.
    Round(&'a Summary),
}

/// A comparison whose drivers have studied every track.
struct PlannedComparison {
    comparison: Comparison,
    fields: Vec<Field>,
    stop: StopToken,
}

/// Why a comparison has no figures.
#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    /// A track cannot hold the races.
    #[error(transparent)]
    Unraceable(#[from] Unraceable),
    /// A driver cannot start.
    #[error(transparent)]
    Start(#[from] StartRefusal),
    /// The machine failed, or a stop came before the first pair.
    #[error(transparent)]
    Session(#[from] SessionError),
    /// The pairs would mix two versions of this driver.
    #[error("driver {0} was edited during the comparison, and drives differently")]
    Edited(String),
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
        Self { drivers, company, tracks, regulations, seed, count, margin: 0.05, replays: None }
    }

    /// Checks every track and driver, lets the drivers plan, and runs the pairs on rayon's threads.
    /// A stop after the planning is no error: it gives the pairs that had ended.
    pub fn run(
        self,
        stop: &StopToken,
        on_event: impl Fn(Event) + Sync,
    ) -> Result<Summary, CompareError> {
        let planned = self.plan(stop, &|| on_event(Event::Planned))?;
        for caveat in planned.fields.iter().flat_map(Field::caveats) {
            on_event(Event::Caveat(caveat));
        }
        on_event(Event::Started(planned.comparison.limit()));
        planned.run(|summary| on_event(Event::Round(summary)))
    }

    fn plan(
        mut self,
        stop: &StopToken,
        on_track: &(dyn Fn() + Sync),
    ) -> Result<PlannedComparison, CompareError> {
        self.regulations.grid = self.grid();
        self.tracks.iter().try_for_each(|track| self.regulations.check(track, self.cars()))?;
        let entrants = self.entrants();
        if let Some(track) = self.tracks.first() {
            // A driver that cannot start must not make another a winner, but may meet itself.
            let is_alone = entrants.iter().all(|other| Arc::ptr_eq(other, &entrants[0]));
            let setup = self.setup(track, &Vec::from_iter(0..self.cars()), self.seed);
            check_starts(if is_alone { &[] } else { &entrants }, &setup)?;
        }
        let plan = |track: &Arc<Track>| {
            let conditions = self.regulations.conditions();
            Field::plan_until(&entrants, track, conditions, stop).map_err(SessionError::from)
        };
        let fields = self.tracks.par_iter().map(plan).inspect(|_| on_track());
        Ok(PlannedComparison {
            fields: fields.collect::<Result<_, _>>()?,
            comparison: self,
            stop: stop.clone(),
        })
    }

    fn entrants(&self) -> Vec<Arc<dyn Entrant>> {
        [&self.drivers, self.rivals()].concat()
    }

    /// A race with one of the [entrants](Self::entrants) in each of the `seats`.
    fn setup(&self, track: &Arc<Track>, seats: &[usize], seed: u64) -> SessionSetup {
        let entrants = self.entrants();
        let seated: Vec<_> = seats.iter().map(|&seat| &*entrants[seat]).collect();
        SessionSetup::new(track, &self.regulations, briefing_of(&seated), seed)
    }

    fn rivals(&self) -> &[Arc<dyn Entrant>] {
        match &self.company {
            Company::Solo => &[],
            Company::Rivals(rivals) => rivals,
        }
    }

    /// Without rivals, swapping the cars of a pair leaves nothing for a random grid to do.
    fn grid(&self) -> Grid {
        if self.rivals().is_empty() { Grid::Entry } else { self.regulations.grid }
    }

    /// The fewest pairs, in whole rounds, after which a driver that wins them all is the winner.
    pub(super) fn pairs_to_win(&self) -> u64 {
        let round = self.tracks.len() as u64;
        let by_win_rate = summary::wins_to_be_sure().next_multiple_of(round);
        self.pairs_to_be_exact().map_or(by_win_rate, |pairs| by_win_rate.min(pairs * round))
    }

    /// The most pairs that will be run.
    pub(super) fn limit(&self) -> u64 {
        match self.count {
            Count::Fixed(pairs) => pairs,
            Count::UntilSure(pairs) => pairs.next_multiple_of(self.tracks.len().max(1) as u64),
        }
    }

    /// How many cars are in each race.
    pub(super) fn cars(&self) -> usize {
        if matches!(self.company, Company::Solo) { 1 } else { 2 + self.rivals().len() }
    }

    /// How many equal pairs on each track show that nothing is random, if the seed changes nothing.
    /// A program may draw random numbers of its own, and repeat a pair by luck.
    fn pairs_to_be_exact(&self) -> Option<u64> {
        let has_program = self.entrants().iter().any(|entrant| entrant.has_memory());
        let ignores_seed = !self.regulations.noise && self.grid() == Grid::Entry;
        ignores_seed.then_some(if has_program { 10 } else { 2 })
    }
}

impl PlannedComparison {
    fn run(&self, mut on_round: impl FnMut(&Summary)) -> Result<Summary, CompareError> {
        let comparison = &self.comparison;
        let round = self.fields.len() as u64;
        let limit = if round == 0 { 0 } else { comparison.limit() };
        let is_sequential = matches!(comparison.count, Count::UntilSure(_));
        let mut watch = EditWatch::new(&comparison.entrants());
        let mut first_round = Vec::new();
        let mut notes =
            NotedRaces::new(comparison.replays.as_deref()).map_err(SessionError::from)?;
        let mut tallies = vec![Tally::default(); self.fields.len()];
        // In the middle of a round, the tracks that come first would count for more.
        let mut whole_rounds = tallies.clone();

        // Pairs are run ahead in batches but counted in order, so that threads change nothing.
        let batch = 4 * rayon::current_num_threads();
        'pairs: for first in (0..limit).step_by(batch) {
            let indices = first as usize..limit.min(first + batch as u64) as usize;
            let pairs: Vec<_> = (indices.into_par_iter().with_max_len(1))
                .map(|index| self.pair(index as u64, &notes))
                .collect();
            let ended = pairs.iter().map_while(|pair| pair.as_ref().ok()).cloned();
            first_round.extend(ended.take(self.fields.len() - first_round.len()));
            if let Some(driver) = watch.touched() {
                match self.repeats(&first_round) {
                    Err(error) if error.is_stop() => break,
                    Ok(false) => return Err(CompareError::Edited(driver)),
                    repeats => repeats?,
                };
            }
            for (index, pair) in (first..).zip(pairs) {
                if pair.as_ref().is_err_and(SessionError::is_stop) {
                    break 'pairs;
                }
                let pair = pair?;
                self.note(index, &pair, &mut notes);
                tallies[(index % round) as usize].add(pair);
                if (index + 1) % round != 0 {
                    continue;
                }
                whole_rounds.clone_from(&tallies);
                let summary = Summary::of(comparison, &tallies, &whole_rounds);
                on_round(&summary);
                let rounds_needed = match summary.cause {
                    Some(Cause::NoTimedPair | Cause::UntimedTrack) if summary.exact => 0,
                    Some(Cause::NoTimedPair | Cause::UntimedTrack) => MAX_UNTIMED_ROUNDS,
                    Some(_) => u64::MAX,
                    None if summary.exact => 0,
                    None => MIN_ROUNDS,
                };
                if is_sequential && (index + 1) / round >= rounds_needed {
                    break 'pairs;
                }
            }
        }
        let races = notes.finish().map_err(SessionError::from)?;
        Ok(Summary { races, ..Summary::of(comparison, &tallies, &whole_rounds) })
    }

    /// Whether the drivers still drive the comparison's first `pairs` as they did.
    fn repeats(&self, pairs: &[Pair]) -> Result<bool, SessionError> {
        let notes = NotedRaces::new(None)?;
        let again = (0..pairs.len()).into_par_iter().map(|index| self.pair(index as u64, &notes));
        Ok(again.collect::<Result<Vec<_>, _>>()? == pairs)
    }

    /// The place of a pair's track among the tracks, and its seed.
    fn track_and_seed(&self, index: u64) -> (usize, u64) {
        ((index % self.fields.len() as u64) as usize, seed::derive(self.comparison.seed, index))
    }

    fn pair(&self, index: u64, notes: &NotedRaces) -> Result<Pair, SessionError> {
        let race = |sides: &[Side]| self.race(index, sides, notes);
        match self.comparison.company {
            Company::Solo => Pair::solo(&race),
            Company::Rivals(_) => Pair::swapped(&race),
        }
    }

    /// Each car's result in a race of pair `index`, by entry. The rivals follow the `sides`.
    fn race(
        &self,
        index: u64,
        sides: &[Side],
        notes: &NotedRaces,
    ) -> Result<Vec<CarResult>, SessionError> {
        let (comparison, (track, seed)) = (&self.comparison, self.track_and_seed(index));
        let seats = sides.iter().map(|&side| side as usize).chain(2..comparison.cars());
        let seats: Vec<_> = seats.collect();
        let setup = comparison.setup(&comparison.tracks[track], &seats, seed);
        let replay = notes.recording(setup.track.name(), seed, sides);
        let drivers = self.fields[track].drivers_of(&seats);
        let mut cars = setup.run(drivers, replay.as_deref(), &self.stop)?.cars;
        cars.sort_by_key(|car| car.entry);
        Ok(cars)
    }

    fn note(&self, index: u64, pair: &Pair, notes: &mut NotedRaces) {
        let (track_index, seed) = self.track_and_seed(index);
        let track = self.comparison.tracks[track_index].name();
        let recording = |seats| notes.recording(track, seed, seats);
        let race = |(seats, kind): &(&'static [Side], NoteKind)| NotedRace {
            kind: kind.clone(),
            track: track.to_owned(),
            track_index,
            seed,
            seats,
            replay: recording(seats),
        };
        let races: Vec<_> = pair.noted.iter().map(race).collect();
        let recordings = pair.seats.into_iter().flat_map(recording).collect();
        notes.add(races.into_iter(), recordings);
    }
}
