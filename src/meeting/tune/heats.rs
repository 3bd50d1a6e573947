//! Racing a batch of candidates, each in the same races as the start.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::score::Run;
use super::{Candidate, Checkpoint, Event, TuneError, Tuning, Values};
use crate::driver::{Abort, Entrant, Plan};
use crate::meeting::revision::RevisionMonitor;
use crate::meeting::{Session, seed};
use crate::session::SessionError;
use crate::stop::StopToken;

/// Runs the races of a search, or finds them in its checkpoint.
pub(super) struct Heats<'a> {
    pub tuning: &'a Tuning<'a>,
    /// The start, then the others in its races.
    pub field: &'a [Arc<dyn Entrant>],
    pub monitor: RevisionMonitor<'a>,
    /// The field's plans, by track.
    pub plans: Vec<Vec<Arc<dyn Plan>>>,
    pub checkpoint: Checkpoint,
    pub path: Option<&'a Path>,
    pub stop: &'a StopToken,
    pub on_event: &'a (dyn Fn(Event) + Sync),
    pub seed: u64,
    /// The seeds used so far. Each has its track, in turn.
    pub seeds: usize,
    /// The races so far.
    pub races: usize,
    /// Whether any candidate's race has differed from the start's.
    pub has_effect: bool,
}

impl Heats<'_> {
    /// Gives the start and each candidate the same `count` races, which no earlier batch had.
    pub fn score(&mut self, batch: Vec<Values>, count: usize) -> Result<Vec<Candidate>, TuneError> {
        let first = self.races;
        let cars: Vec<_> = [None].into_iter().chain(batch.iter().map(Some)).collect();
        let results: Vec<_> = (cars.par_iter().with_max_len(1).enumerate())
            .flat_map(|(car, values)| self.race_car(*values, first + car * count, count))
            .collect();
        self.keep(results)?;
        self.seeds += count;
        self.races += cars.len() * count;

        let runs: Vec<_> =
            self.checkpoint.runs.range(first..self.races).map(|(_, run)| run).collect();
        let (start, runs) = runs.split_at(count);
        self.has_effect |= runs.chunks(count).any(|runs| runs != start);
        let is_solo = self.field.len() == 1;
        let candidate = |(values, runs): (Values, &[&Run])| {
            let scores = runs.iter().zip(start).map(|(run, start)| run.score(start, is_solo));
            Candidate {
                values,
                score: scores.sum::<f64>() / count as f64,
                retirement: runs.iter().find_map(|run| run.reason.clone()),
                has_lapped: runs.iter().any(|run| run.completed > 0.0),
            }
        };
        Ok(batch.into_iter().zip(runs.chunks(count)).map(candidate).collect())
    }

    /// Saves the races that ended, even if others did not.
    fn keep(&mut self, results: Vec<Result<(usize, Run), TuneError>>) -> Result<(), TuneError> {
        if results.is_empty() {
            return Ok(());
        }
        // Each candidate is made from the driver's files as they are at that moment.
        let start = &self.field[0];
        let now = (self.tuning.enter)(&Values::new());
        let is_edited = now.is_ok_and(|now| now.fingerprint() != start.fingerprint());
        if let Some(driver) = self.monitor.edited().or(is_edited.then(|| start.name())) {
            return Err(TuneError::Edited(driver.to_owned()));
        }
        self.checkpoint.runs.extend(results.iter().flatten().cloned());
        self.path.map_or(Ok(()), |path| self.checkpoint.write(path))?;
        results.into_iter().try_for_each(|result| result.map(drop))
    }

    /// Those races of a candidate, or of the start, that the checkpoint lacks, with their numbers.
    fn race_car(
        &self,
        values: Option<&Values>,
        first: usize,
        count: usize,
    ) -> Vec<Result<(usize, Run), TuneError>> {
        let is_missing = |race: &usize| !self.checkpoint.runs.contains_key(&(first + race));
        let track_of = |race: &usize| (self.seeds + race) % self.plans.len();
        let mut missing: Vec<_> = (0..count).filter(is_missing).collect();
        missing.sort_by_key(track_of);
        let entrant = values.filter(|_| !missing.is_empty()).map(self.tuning.enter).transpose();
        let entrant = match entrant {
            Ok(entrant) => entrant,
            Err(error) => return vec![Err(error.into())],
        };
        let on_one_track = |races: &[usize]| {
            let track = track_of(&races[0]);
            let plan = match &entrant {
                Some(entrant) => self.tuning.plan(&**entrant, track, self.stop),
                None => Ok(Arc::clone(&self.plans[track][0])),
            };
            let race = |race: &usize| {
                let plan = plan.clone().or(Err(SessionError::Abort(Abort::Stopped)))?;
                Ok((first + race, self.race(plan, track, self.seeds + race)?))
            };
            races.par_iter().with_max_len(1).map(race).collect::<Vec<_>>()
        };
        missing.par_chunk_by(|a, b| track_of(a) == track_of(b)).flat_map(on_one_track).collect()
    }

    fn race(&self, plan: Arc<dyn Plan>, track: usize, index: usize) -> Result<Run, SessionError> {
        let plans = [plan].into_iter().chain(self.plans[track][1..].iter().cloned());
        let track = &self.tuning.tracks[track];
        let seed = seed::derive(self.seed, index as u64);
        let mut settings = self.tuning.regulations.settings(track, self.field.len(), seed);
        let names: Vec<_> = self.field.iter().map(|entrant| entrant.name().to_owned()).collect();
        settings.briefing.names.clone_from(&names);
        let laps = settings.laps;
        let drivers = plans.map(Plan::driver).collect();
        let mut session = Session::owning(Arc::clone(track), settings, drivers)
            .expect("the settings were checked before the search");
        session.run_with(&mut [], self.stop)?;
        (self.on_event)(Event::Raced);
        let car = session.result(&names, seed).cars.into_iter().find(|car| car.entry == 0);
        Ok(Run::of(car.expect("the candidate was on the grid"), laps))
    }
}
