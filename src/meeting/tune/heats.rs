//! Racing a batch of candidates, each in the same races as the start.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::checkpoint::Doubt;
use super::score::RunFigures;
use super::{Candidate, Checkpoint, SeedUse, TuneError, TuneEvent, Tuning, Values};
use crate::driver::{Entrant, Plan};
use crate::entry::DriverId;
use crate::meeting::edits::EditWatch;
use crate::session::{SessionError, SessionSetup, briefing_of, seed};
use crate::stop::StopToken;

/// Runs the races of a search, or finds them in its checkpoint.
///
/// A heat is a track, a seed and a grid. Each candidate of a batch runs the same heats, and every
/// run of a heat has a number in the checkpoint.
pub(super) struct Heats<'a> {
    pub tuning: &'a Tuning<'a>,
    /// The start, then the other drivers in each race.
    field: &'a [Arc<dyn Entrant>],
    /// The field's plans, by track.
    plans: Vec<Vec<Arc<dyn Plan>>>,
    checkpoint: Checkpoint,
    doubt: Doubt,
    /// The tracks on which a stored race has been driven again.
    rechecked_tracks: BTreeSet<usize>,
    watch: EditWatch,
    /// The start's id when its files were last read.
    start_id: DriverId,
    /// The start's first heat on each track, and its run there.
    samples: BTreeMap<usize, (usize, RunFigures)>,
    stop: &'a StopToken,
    pub on_event: &'a (dyn Fn(TuneEvent) + Sync),
    /// The heats of earlier batches.
    heats: usize,
    /// The races so far.
    pub races: usize,
    /// Whether any candidate's race has differed from the start's.
    pub has_effect: bool,
}

type NumberedRun = Result<(usize, RunFigures), TuneError>;

impl<'a> Heats<'a> {
    /// Lets the field plan every track.
    pub fn plan(
        tuning: &'a Tuning<'a>,
        field: &'a [Arc<dyn Entrant>],
        (checkpoint, doubt): (Checkpoint, Doubt),
        stop: &'a StopToken,
        on_event: &'a (dyn Fn(TuneEvent) + Sync),
    ) -> Result<Self, TuneError> {
        let plans = |track| field.par_iter().map(|one| tuning.plan(&**one, track, stop)).collect();
        Ok(Self {
            tuning,
            field,
            watch: EditWatch::new(field),
            plans: (0..tuning.tracks.len()).into_par_iter().map(plans).collect::<Result<_, _>>()?,
            checkpoint,
            doubt,
            rechecked_tracks: BTreeSet::new(),
            start_id: DriverId::of(&*field[0]),
            samples: BTreeMap::new(),
            stop,
            on_event,
            heats: 0,
            races: 0,
            has_effect: false,
        })
    }

    /// Gives the start and each candidate the races of the same `seeds`, which no earlier batch had.
    pub fn score(&mut self, batch: Vec<Values>, seeds: usize) -> Result<Vec<Candidate>, TuneError> {
        let (first, count) = (self.races, seeds * self.tuning.races_per_seed());
        let cars: Vec<_> = [None].into_iter().chain(batch.iter().map(Some)).collect();
        self.races += cars.len() * count;
        let doubted = self.take_doubted(first, count);
        let results: Vec<_> = (cars.par_iter().with_max_len(1).enumerate())
            .flat_map(|(car, values)| self.race_car(*values, first + car * count, count))
            .collect();
        self.checkpoint.runs.extend(results.iter().flatten().cloned());
        for (heat, number) in (self.heats..).zip(first..first + count) {
            if let Some(run) = self.checkpoint.runs.get(&number) {
                self.samples.entry(self.track_of(heat)).or_insert((heat, run.clone()));
            }
        }
        if !results.is_empty() {
            self.save(&doubted)?;
        }
        results.into_iter().try_for_each(|result| result.map(drop))?;
        self.heats += count;

        let runs: Vec<_> =
            self.checkpoint.runs.range(first..self.races).map(|(_, run)| run).collect();
        let (start, runs) = runs.split_at(count);
        self.has_effect |= runs.chunks(count).any(|runs| runs != start);
        let is_solo = self.field.len() == 1;
        let candidate = |(values, runs): (Values, &[&RunFigures])| {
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

    /// Removes the batch's runs that must be driven again from the checkpoint, and gives them.
    fn take_doubted(&mut self, first: usize, count: usize) -> Vec<(usize, RunFigures)> {
        let mut doubted = Vec::new();
        for number in first..self.races {
            let track = self.track_of(self.heats + (number - first) % count);
            if !self.doubt.suspects.is_empty()
                && self.checkpoint.runs.contains_key(&number)
                && (self.doubt.covers_all || self.rechecked_tracks.insert(track))
            {
                doubted.extend(self.checkpoint.runs.remove_entry(&number));
            }
        }
        doubted
    }

    /// Saves the races that ended, even if others did not, unless the drivers have changed.
    fn save(&mut self, doubted: &[(usize, RunFigures)]) -> Result<(), TuneError> {
        // The file gets the new ids only when every stored race has been confirmed.
        let mut is_confirmed = self.checkpoint.runs.range(self.races..).next().is_none();
        for (number, stored) in doubted {
            match self.checkpoint.runs.get(number) {
                Some(run) if run.is_like(stored) => {}
                Some(_) => return Err(TuneError::Stale(self.doubt.suspects.clone())),
                None => is_confirmed = false,
            }
        }
        self.check_for_edits()?;
        let path = self.tuning.checkpoint.as_ref().filter(|_| is_confirmed);
        path.map_or(Ok(()), |path| self.checkpoint.write(path))
    }

    /// Each candidate is made from the driver's files as they are at that moment. If any driver's
    /// files have changed, the start must still drive as it did on each track.
    fn check_for_edits(&mut self) -> Result<(), TuneError> {
        let start = (self.tuning.enter)(&Values::new())?;
        let is_new = std::mem::replace(&mut self.start_id, DriverId::of(&*start)) != self.start_id;
        let Some(driver) = self.watch.touched().or(is_new.then(|| start.name().to_owned())) else {
            return Ok(());
        };
        self.checkpoint.drivers.clear();
        self.samples.par_iter().try_for_each(|(&track, (heat, before))| {
            let now = self.race(self.tuning.plan(&*start, track, self.stop)?, *heat)?;
            if now.is_like(before) { Ok(()) } else { Err(TuneError::Edited(driver.clone())) }
        })
    }

    /// Runs the races of a candidate, or of the start, that the checkpoint lacks.
    fn race_car(&self, values: Option<&Values>, first: usize, count: usize) -> Vec<NumberedRun> {
        let is_missing = |race: &usize| !self.checkpoint.runs.contains_key(&(first + race));
        let track_of = |race: &usize| self.track_of(self.heats + race);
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
                let run = self.race(plan.clone()?, self.heats + race)?;
                (self.on_event)(TuneEvent::Raced);
                Ok((first + race, run))
            };
            races.par_iter().with_max_len(1).map(race).collect::<Vec<_>>()
        };
        missing.par_chunk_by(|a, b| track_of(a) == track_of(b)).flat_map(on_one_track).collect()
    }

    /// The seeds take the tracks in turn.
    fn track_of(&self, heat: usize) -> usize {
        heat / self.tuning.races_per_seed() % self.plans.len()
    }

    /// In the second heat of a pair, the candidate and the next driver have each other's cars.
    fn race(&self, plan: Arc<dyn Plan>, heat: usize) -> Result<RunFigures, SessionError> {
        let per_seed = self.tuning.races_per_seed();
        let (track, entry) = (self.track_of(heat), heat % per_seed);
        let mut plans = [&[plan], &self.plans[track][1..]].concat();
        let mut field: Vec<_> = self.field.iter().map(Arc::as_ref).collect();
        plans.swap(0, entry);
        field.swap(0, entry);
        let Tuning { tracks, regulations, .. } = self.tuning;
        let seed = seed::derive(self.tuning.seed_of(SeedUse::Races), (heat / per_seed) as u64);
        let setup = SessionSetup::new(&tracks[track], regulations, briefing_of(&field), seed);
        let result = setup.run(plans.into_iter().map(Plan::driver).collect(), None, self.stop)?;
        let car = result.cars.into_iter().find(|car| car.entry == entry);
        Ok(RunFigures::of(car.expect("the candidate was on the grid"), setup.settings.laps))
    }
}
