//! What the caller of a season or a league chooses, and what the caller is told.

use super::{Calendar, Shard};
use crate::diff::{Change, Difference, differences};
use crate::meeting::{Programme, RaceResult, seed};
use crate::outputs::Claims;
use crate::stop::StopToken;

/// Shards in separate folders cannot agree on a seed of their own choosing.
const SHARD_SEED: u64 = 1;

/// What a run tells its caller, from any thread.
pub enum SeriesEvent<'a> {
    /// A sentence for the user, such as a driver's caveat, or whose results were dropped.
    Note(&'a str),
    /// The stored races have been checked, and the racing begins.
    Started {
        /// The races that the run will drive.
        to_do: usize,
        /// The races of its share that the run found finished.
        done: usize,
    },
    /// So many of so many unscored races have been driven, as when stored races are checked.
    Rehearsed(usize, usize),
    /// A race has ended.
    Finished(&'a RaceResult),
}

/// How races are run. No result depends on these options.
#[derive(Clone)]
pub struct RunOptions<'a> {
    /// The run's share of the work. Shards use a folder together, and any other run uses it alone.
    pub shard: Option<Shard>,
    /// Ends the run. The races under way are left out.
    pub stop: StopToken,
    /// Is told of the run's progress.
    pub on_event: &'a (dyn Fn(SeriesEvent) + Sync),
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { shard: None, stop: StopToken::default(), on_event: &|_| {} }
    }
}

impl RunOptions<'_> {
    pub(crate) fn note(&self, sentence: impl ToString) {
        (self.on_event)(SeriesEvent::Note(&sentence.to_string()));
    }

    /// Whether this piece of work is in the run's share.
    pub(in crate::meeting) fn takes(&self, piece: usize) -> bool {
        self.shard.is_none_or(|shard| shard.takes(piece))
    }
}

/// The choices that a request for a season and one for a league have in common.
#[derive(Clone)]
pub struct SeriesOptions<'a> {
    /// The seed, in place of the folder's or a new one.
    pub seed: Option<u64>,
    /// The tracks, in place of the folder's or the built-in ones.
    pub calendar: Option<Calendar>,
    /// Makes the caller's changes to the folder's programme, or to the usual one.
    pub programme: &'a (dyn Fn(Programme) -> Programme + Sync),
    /// The caller's other inputs and outputs.
    pub claims: Claims,
    /// How the races are run.
    pub run: RunOptions<'a>,
}

impl Default for SeriesOptions<'_> {
    fn default() -> Self {
        let (claims, run) = Default::default();
        Self { seed: None, calendar: None, programme: &|programme| programme, claims, run }
    }
}

impl SeriesOptions<'_> {
    pub(in crate::meeting) fn seed_or(&self, stored: Option<u64>) -> u64 {
        self.seed.or(stored).or(self.run.shard.map(|_| SHARD_SEED)).unwrap_or_else(seed::choose)
    }
}

/// A line for each difference between two seeds and programmes that would change a race.
pub fn changed_settings(before: (u64, &Programme), now: (u64, &Programme)) -> Vec<String> {
    let mut found = differences(&before.1.racing_part(), &now.1.racing_part());
    let seed = |seed: u64| serde_json::json!({ "seed": seed });
    found.extend(differences(&seed(before.0), &seed(now.0)));
    let line = |Difference { path, change }| {
        let name = path.join(" ").replace('_', " ");
        match change {
            Change::Value { before, now } if name == "qualifying cut" => {
                // The usual cut is not stored.
                let usual = |cut: String| {
                    if cut == "off" { "1.2".into() } else { cut.replace("none", "off") }
                };
                format!("{name}: was {}, now {}", usual(before), usual(now))
            }
            Change::Value { before, now } => format!("{name}: was {before}, now {now}"),
            Change::Item(item) => format!("{name}: {item} has changed"),
        }
    };
    found.into_iter().map(line).collect()
}

impl Programme {
    /// The programme without the settings that may change once races have been run.
    pub(in crate::meeting) fn racing_part(&self) -> Self {
        Self { races: 1, scoring: Default::default(), ..self.clone() }
    }
}
