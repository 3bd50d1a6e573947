//! Searching for the parameters with which a driver does best.
//!
//! A [`Tuning`] draws generations of candidates with [`Cma`], and gives all of a generation the same
//! seeded races. The best that it finds is then compared with the start on fresh seeds, and counts
//! as a gain only if that comparison is sure.
//!
//! ```no_run
//! use chicane::entry::DriverSpec;
//! use chicane::meeting::tune::{Tuning, Values};
//!
//! let entry = DriverSpec::parse("champion")?;
//! let enter = |values: &Values| entry.clone().with_params(values.clone()).load(&[], &Default::default());
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! let tuning = Tuning::new(&enter, vec!["careful_grip=0.9..1".parse()?], vec![track.into()], 7);
//! let tuned = tuning.run(None, &Default::default(), |_| {})?;
//! println!("{:?}", tuned.params);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoint;
mod cholesky;
mod cma;
mod error;
mod heats;
mod importance;
mod job;
mod range;
mod score;
mod search;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

pub use checkpoint::Checkpoint;
pub use cma::Cma;
pub use error::{TuneError, TuneSetupError};
pub use job::TuneJob;
pub use range::{ParamRange, RangeError};
pub use search::{Candidate, Generation};

use super::compare::{self, Company, Comparison, Count, Summary, Verdict};
use super::start::check_starts;
use super::{Regulations, seed};
use crate::driver::{Entrant, Plan};
use crate::entry::DriverError;
use crate::session::{SessionSetup, briefing_of};
use crate::stop::{StopToken, Stopped};
use crate::track::Track;
use crate::{digest, text};
use checkpoint::Doubt;
use heats::Heats;
use search::SearchBudget;

/// The budgets that a search may have.
pub const RACES: RangeInclusive<usize> = 4..=1_000_000;
/// The budget, unless told otherwise.
pub const DEFAULT_RACES: usize = 300;
/// The most parameters in one search.
pub const MAX_PARAMS: usize = 200;
/// Enough pairs to show that a win rate is level, so that lap times can decide.
const MIN_CHECK_PAIRS: usize = 200;

/// Parameters' values, by name.
pub type Values = BTreeMap<String, f64>;

/// Makes the driver with some of its parameters set. With none set, the driver is the start.
pub type Enter<'a> = dyn Fn(&Values) -> Result<Arc<dyn Entrant>, DriverError> + Sync + 'a;

/// What is to be tuned, and how.
pub struct Tuning<'a> {
    /// The driver.
    pub enter: &'a Enter<'a>,
    /// The start's values, where they are not those that the driver lists as its defaults.
    pub start: Values,
    /// The parameters to search.
    pub ranges: Vec<ParamRange>,
    /// Who else is on the track. With an empty list of rivals, candidates race the start.
    pub company: Company,
    /// The tracks, which are taken in turn.
    pub tracks: Vec<Arc<Track>>,
    /// Each race's length and conditions.
    pub regulations: Regulations,
    /// Decides the candidates, and the races of the search and of the check.
    pub seed: u64,
    /// The most races that the search may run. The check comes on top.
    pub races: usize,
    /// The check's pairs, in place of a limit that suits the budget. The last round is completed.
    pub check: Option<Count>,
    /// Where the races are saved after each generation, and at a stop.
    pub checkpoint: Option<PathBuf>,
    /// The folder in which the check keeps the replays of its noted races, if any.
    pub replays: Option<PathBuf>,
}

/// What a search tells its caller, from any thread.
pub enum TuneEvent<'a> {
    /// These drivers differ from the checkpoint's, so the stored races are driven again first.
    Rechecking(&'a [String]),
    /// The checkpoint is dropped, for this reason.
    Restarted(&'a TuneError),
    /// The search begins.
    Started {
        /// The search's seed.
        seed: u64,
        /// The races of the whole search.
        races: usize,
        /// The races that the checkpoint holds.
        done: usize,
    },
    /// One more race has ended.
    Raced,
    /// A generation has ended.
    Generation(&'a Generation),
    /// The search is over.
    Searched,
    /// The best candidate is being compared with the start.
    Check(compare::Event<'a>),
}

/// What a search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tuned {
    /// The seed of the search.
    pub seed: u64,
    /// The races of the search, without the check.
    pub races: usize,
    /// Whether the check is sure that `best` is better than the start.
    pub improved: bool,
    /// The values to use: `best` if it is an improvement, and otherwise `start`.
    pub params: Values,
    /// The start's values of the parameters that were searched, where they are known.
    pub start: Values,
    /// The values that won the search.
    pub best: Values,
    /// For each parameter, the share of the differences in score that it alone explains.
    /// The shares are missing if there were too few races to tell.
    pub importance: Option<Values>,
    /// Whether any candidate's race differed at all from the start's.
    pub has_effect: bool,
    /// `best`, as A, against the start.
    pub check: Summary,
    /// What was searched.
    pub ranges: Vec<ParamRange>,
    /// The course of the search.
    pub generations: Vec<Generation>,
}

/// The parts of a search that have seeds of their own.
enum SeedUse {
    Races,
    Candidates,
    Check,
}

impl<'a> Tuning<'a> {
    /// A search alone against the clock, with the usual budget and races.
    pub fn new(
        enter: &'a Enter<'a>,
        ranges: Vec<ParamRange>,
        tracks: Vec<Arc<Track>>,
        seed: u64,
    ) -> Self {
        Self {
            enter,
            start: Values::new(),
            ranges,
            company: Company::Solo,
            tracks,
            regulations: Regulations::new(compare::DEFAULT_LENGTH),
            seed,
            races: DEFAULT_RACES,
            check: None,
            checkpoint: None,
            replays: None,
        }
    }

    /// Searches on rayon's threads, going on from an `earlier` checkpoint, and checks the result.
    /// A stop is an error, even during the check.
    pub fn run(
        &self,
        earlier: Option<Checkpoint>,
        stop: &StopToken,
        on_event: impl Fn(TuneEvent) + Sync,
    ) -> Result<Tuned, TuneError> {
        let driver = (self.enter)(&Values::new())?;
        let field = match &self.company {
            Company::Solo => vec![Arc::clone(&driver)],
            Company::Rivals(rivals) if rivals.is_empty() => vec![Arc::clone(&driver); 2],
            Company::Rivals(rivals) => [&[Arc::clone(&driver)], &rivals[..]].concat(),
        };
        self.check_setup(&driver)?;
        let mut start = driver.params().unwrap_or_default();
        start.extend(self.start.clone());
        let is_searched = |name: &str| self.ranges.iter().any(|range| range.name() == name);
        start.retain(|name, value| value.is_finite() && is_searched(name));
        let mut checkpoint = Checkpoint::new(self.seed, self.setup(field.len()), &field);
        let doubt = earlier.map(|earlier| checkpoint.resume(earlier, &field)).transpose()?;
        let doubt: Doubt = doubt.unwrap_or_default();
        let track = &self.tracks[0];
        let setup = SessionSetup::new(track, &self.regulations, briefing_of(&field), self.seed);
        check_starts(&field, &setup)?;

        let budget = SearchBudget::new(
            self.races,
            self.races_per_seed(),
            self.ranges.len(),
            self.tracks.len(),
        );
        let done = if doubt.covers_all { 0 } else { checkpoint.runs.len() };
        if doubt.covers_all {
            on_event(TuneEvent::Rechecking(&doubt.suspects));
        }
        on_event(TuneEvent::Started { seed: self.seed, races: budget.races(), done });
        let mut heats = Heats::plan(self, &field, (checkpoint, doubt), stop, &on_event)?;
        let (generations, best) =
            search::search(&mut heats, &start, &budget, self.seed_of(SeedUse::Candidates))?;
        if !best.has_lapped {
            return Err(TuneError::NoLap(best.retirement.unwrap_or_else(|| "too slow".into())));
        }

        on_event(TuneEvent::Searched);
        let comparison =
            self.comparison([(self.enter)(&best.values)?, (self.enter)(&Values::new())?]);
        let mut check = comparison.run(stop, |event| on_event(TuneEvent::Check(event)))?;
        stop.check()?;
        check.a.push_str(" tuned");
        let improved = check.verdict == Verdict::A;
        let names = self.ranges.iter().map(|range| range.name().to_owned());
        let importance = importance::importance(&self.ranges, &generations);
        Ok(Tuned {
            seed: self.seed,
            races: heats.races,
            improved,
            params: if improved { best.values.clone() } else { start.clone() },
            start,
            best: best.values,
            importance: importance.map(|shares| names.zip(shares).collect()),
            has_effect: heats.has_effect,
            check,
            ranges: self.ranges.clone(),
            generations,
        })
    }

    fn seed_of(&self, part: SeedUse) -> u64 {
        seed::derive(self.seed, part as u64)
    }

    /// Among other cars, each seed is raced twice, as in a comparison.
    fn races_per_seed(&self) -> usize {
        if matches!(self.company, Company::Solo) { 1 } else { 2 }
    }

    fn check_setup(&self, driver: &Arc<dyn Entrant>) -> Result<(), TuneSetupError> {
        let has_ranges = (1..=MAX_PARAMS).contains(&self.ranges.len());
        if self.tracks.is_empty() || !has_ranges || !RACES.contains(&self.races) {
            return Err(TuneSetupError::Size);
        }
        let least_races = RACES.start() * self.races_per_seed();
        let check = self.comparison([Arc::clone(driver), Arc::clone(driver)]);
        let (pairs, needed) = (check.limit(), check.pairs_to_win());
        if self.races < least_races {
            return Err(TuneSetupError::TooFewRaces(least_races));
        } else if pairs < needed {
            return Err(TuneSetupError::ShortCheck { pairs, needed });
        }
        let known = driver.params();
        let (mut lows, mut highs) = (Values::new(), Values::new());
        for range in &self.ranges {
            let (name, (low, high)) = (range.name().to_owned(), range.ends());
            if let Some(known) = known.as_ref().filter(|known| !known.contains_key(&name)) {
                let names: Vec<_> = known.keys().map(String::as_str).collect();
                let hint = match text::nearest(&name, names.iter().copied()) {
                    Some(nearest) => format!("did you mean '{nearest}'?"),
                    None if names.is_empty() => "it has none".into(),
                    None => format!("it has {}", names.join(", ")),
                };
                return Err(TuneSetupError::Unknown { driver: driver.name().into(), name, hint });
            } else if lows.insert(name.clone(), low).is_some() {
                return Err(TuneSetupError::Repeated(name));
            }
            highs.insert(name, high);
        }
        for ends in [lows, highs] {
            (self.enter)(&ends).map_err(TuneSetupError::Refused)?;
        }
        // The check has the most cars.
        Ok(self.tracks.iter().try_for_each(|track| self.regulations.check(track, check.cars()))?)
    }

    /// All that the races of the search depend on, besides the seed, the drivers and the rules.
    fn setup(&self, cars: usize) -> Value {
        let track = |track: &Arc<Track>| json!({ "name": track.name(), "digest": digest::of_json(&**track) });
        json!({
            "cars": cars,
            "tracks": Vec::from_iter(self.tracks.iter().map(track)),
            "parameters": self.ranges,
            "start": self.start,
            "races": self.races,
            "regulations": self.regulations,
        })
    }

    fn plan(
        &self,
        entrant: &dyn Entrant,
        track: usize,
        stop: &StopToken,
    ) -> Result<Arc<dyn Plan>, Stopped> {
        let track = &self.tracks[track];
        let conditions = self.regulations.conditions();
        entrant.plan_until(track, conditions, !matches!(self.company, Company::Solo), stop)
    }

    fn comparison(&self, drivers: [Arc<dyn Entrant>; 2]) -> Comparison {
        let (round, seed) = (self.tracks.len(), self.seed_of(SeedUse::Check));
        let limit = (self.races / 2).max(MIN_CHECK_PAIRS).max(4 * round);
        Comparison {
            company: self.company.clone(),
            replays: self.replays.clone(),
            count: match self.check {
                Some(Count::Fixed(pairs)) => Count::Fixed(pairs.next_multiple_of(round as u64)),
                count => count.unwrap_or(Count::UntilSure(limit as u64)),
            },
            ..Comparison::new(drivers, self.tracks.clone(), self.regulations.clone(), seed)
        }
    }
}

impl Tuned {
    /// Each range with its importance, the most important first.
    pub fn by_importance(&self) -> Vec<(&ParamRange, Option<f64>)> {
        let share = |range: &ParamRange| self.importance.as_ref()?.get(range.name()).copied();
        let mut ranges: Vec<_> = self.ranges.iter().map(|range| (range, share(range))).collect();
        ranges.sort_by(|a, b| b.1.unwrap_or(0.0).total_cmp(&a.1.unwrap_or(0.0)));
        ranges
    }
}
