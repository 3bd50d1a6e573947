//! The standard suite, which gives a driver one score to quote. `docs/write/score.md` has its rules.
//!
//! ```no_run
//! use chicane::meeting::score::Suite;
//!
//! let report = Suite::new(chicane::entry::find("k1999")?).run(&Default::default(), |_| {})?;
//! println!("{:.1} in version {}", report.score, report.version);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod heat;
mod rival;
mod tracks;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

pub use heat::{RaceScore, SuiteEvent, SuiteRace};
pub use rival::LADDER;
pub use tracks::SuiteTrack;

use super::{Provenance, Regulations, seed};
use crate::driver::Entrant;
use crate::outputs::{ClaimError, Claims};
use crate::session::SessionError;
use crate::stop::StopToken;

/// Raised whenever a driver that has not changed would get another score. A test enforces that.
pub const SUITE_VERSION: u32 = 1;
const SEED: u64 = 1;
const EVENTS: [SuiteEvent; 3] = [SuiteEvent::TimeTrial, SuiteEvent::Duels, SuiteEvent::Endurance];

/// A driver's run through the suite.
pub struct Suite {
    entrant: Arc<dyn Entrant>,
    circuits: Vec<Arc<SuiteTrack>>,
    /// Each race with its circuit's index. A race is followed by its repeat with another seed.
    races: Vec<(usize, SuiteRace)>,
    seed: u64,
    /// The folder in which a replay of each race is kept, if any is. [`claim`](Self::claim) makes it.
    pub replays: Option<PathBuf>,
}

/// What a run tells its caller, from any thread.
pub enum SuiteProgress<'a> {
    /// What the driver says of its plan for a track.
    Caveat(&'a str),
    /// One more race has ended.
    Raced,
}

/// A driver's score, with all that is needed to repeat it.
#[derive(Debug, Serialize)]
pub struct SuiteReport {
    /// The suite's name.
    pub suite: &'static str,
    /// Only scores of one version can be compared.
    pub version: u32,
    /// The driver's name.
    pub driver: String,
    /// The mean of the events, from 0 to 100.
    pub score: f64,
    /// A 95% interval for the driver's mean score over all seeds, on these tracks.
    pub interval: [f64; 2],
    /// The mean score of each event's races.
    pub events: BTreeMap<SuiteEvent, f64>,
    /// The program, the seed, the driver and the tracks.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The length and the conditions of each event's races.
    pub regulations: BTreeMap<SuiteEvent, Regulations>,
    /// Every race, event by event.
    pub races: Vec<RaceScore>,
}

impl Suite {
    /// The standard suite.
    pub fn new(entrant: Arc<dyn Entrant>) -> Self {
        Self::with_seed(entrant, SEED)
    }

    /// The same races with other random traction, for a study of the interval.
    pub fn with_seed(entrant: Arc<dyn Entrant>, seed: u64) -> Self {
        let (circuits, mut races) = (SuiteTrack::all(), Vec::new());
        for event in EVENTS {
            for (index, circuit) in circuits.iter().enumerate() {
                for (rivals, start) in
                    event.grids().into_iter().flat_map(|grid| [grid.clone(), grid])
                {
                    let (track, seed) =
                        (circuit.track.name().into(), seed::derive(seed, races.len() as u64));
                    races.push((index, SuiteRace { event, track, rivals, start, seed }));
                }
            }
        }
        Self { entrant, circuits, races, seed, replays: None }
    }

    /// How many races a run has.
    pub fn races(&self) -> usize {
        self.races.len()
    }

    /// Checks the replays together with the `claims` so far, and makes their folder.
    pub fn claim(&self, claims: Claims) -> Result<(), ClaimError> {
        let paths = (0..self.races()).filter_map(|race| self.replay(race));
        claims.replays_in(self.replays.as_deref(), paths)
    }

    fn replay(&self, race: usize) -> Option<PathBuf> {
        let SuiteRace { event, track, .. } = &self.races[race].1;
        let name = format!("{:03}-{event:?}-{}.replay", race + 1, track.trim_end_matches(".trk"));
        Some(self.replays.as_ref()?.join(name.to_lowercase()))
    }

    /// Runs the races on rayon's threads. A part of the suite has no score, so a stop is an error.
    pub fn run(
        &self,
        stop: &StopToken,
        on_progress: impl Fn(SuiteProgress) + Sync,
    ) -> Result<SuiteReport, SessionError> {
        let tracks = Vec::from_iter(self.circuits.iter().map(|circuit| circuit.track.clone()));
        let conditions = SuiteEvent::Duels.regulations().conditions();
        let plans =
            tracks.par_iter().map(|track| self.entrant.plan_until(track, conditions, true, stop));
        let plans: Vec<_> = plans.collect::<Result<_, _>>()?;
        let mut caveats = Vec::from_iter(plans.iter().filter_map(|plan| plan.caveat(true)));
        caveats.dedup();
        caveats.iter().for_each(|caveat| on_progress(SuiteProgress::Caveat(caveat)));

        let run = |(index, (circuit, race)): (usize, &(usize, SuiteRace))| {
            let (driver, replay) = (Arc::clone(&plans[*circuit]).driver(), self.replay(index));
            race.run(&self.circuits[*circuit], &self.entrant, driver, replay.as_deref(), stop)
                .inspect(|_| on_progress(SuiteProgress::Raced))
        };
        let races = self.races.par_iter().enumerate().with_max_len(1).map(run);
        let races: Vec<_> = races.collect::<Result<_, _>>()?;

        let scores = EVENTS.map(|event| {
            Vec::from_iter(races.iter().filter(|one| one.race.event == event).map(|one| one.score))
        });
        let means = scores.each_ref().map(|scores| mean(scores));
        let (score, margin) = (mean(&means), margin(&scores));
        Ok(SuiteReport {
            suite: "chicane-standard",
            version: SUITE_VERSION,
            driver: self.entrant.name().into(),
            score,
            interval: [score - margin, score + margin].map(|end| end.clamp(0.0, 100.0)),
            events: EVENTS.into_iter().zip(means).collect(),
            provenance: Provenance::new(std::slice::from_ref(&self.entrant), &tracks, self.seed),
            regulations: EVENTS.map(|event| (event, event.regulations())).into(),
            races,
        })
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Half of the total's 95% interval, from the differences between the races and their repeats.
///
/// The squared difference of two independent scores estimates the variance of their sum. Pairs may
/// all agree by luck, so one more is counted, whose endurance races differ by two places.
fn margin(events: &[Vec<f64>; 3]) -> f64 {
    let weight = |scores: &[f64]| 1.0 / (events.len() * scores.len()) as f64;
    let differences = events.iter().flat_map(|scores| {
        scores.as_chunks().0.iter().map(|[first, second]| (first - second) * weight(scores))
    });
    let unseen = 2.0 * 100.0 / LADDER.len() as f64 * weight(&events[2]);
    2.0 * differences.chain([unseen]).map(|difference| difference * difference).sum::<f64>().sqrt()
}
