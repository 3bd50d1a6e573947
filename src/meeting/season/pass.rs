//! Driving a run's races, on many threads or on one.

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::{Event, Finished, Run, SeasonError, SessionInfo};
use crate::driver::{Driver, Field};
use crate::files::FileError;
use crate::meeting::programme::Meeting;
use crate::meeting::revision::RevisionMonitor;
use crate::meeting::{Qualifying, Session};
use crate::replay::Recorder;
use crate::track::Track;

/// The entrants' plans for the tracks that have been visited.
#[derive(Default)]
pub(in crate::meeting) struct Plans(Mutex<Vec<Planned>>);

type Planned = (Arc<Track>, Arc<Field>);

impl Plans {
    fn all(&self) -> MutexGuard<'_, Vec<Planned>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn of(&self, track: &Arc<Track>) -> Option<Arc<Field>> {
        self.all().iter().find(|(known, _)| known == track).map(|(_, field)| Arc::clone(field))
    }
}

/// The part of a run during which no driver's code is edited.
pub(super) struct Pass<'a> {
    pub run: &'a Run<'a>,
    pub monitor: &'a RevisionMonitor<'a>,
    /// Where plans are kept, if they are to outlast the pass.
    pub plans: Option<&'a Plans>,
    pub meetings: &'a [Meeting<'a>],
    /// Whether each meeting has one set of drivers, and not one for each race.
    pub keeps_drivers: bool,
}

/// Some races of one meeting, by the season's numbers.
pub(super) struct Job<'a> {
    meeting: &'a Meeting<'a>,
    races: &'a [usize],
    entrants: Vec<usize>,
    /// The qualifying of a race that has finished, which stands for the whole meeting.
    qualifying: Option<Qualifying>,
}

/// Takes a session to its end.
type Drive<'a> = dyn FnMut(&mut Session, SessionInfo) -> Result<(), SeasonError> + 'a;
/// Takes a race that has ended, with its number.
type Keep<'a> = dyn Fn(usize, Finished) -> Result<(), SeasonError> + Sync + 'a;

impl Pass<'_> {
    /// Checks the stored races, and has `work` run the others.
    pub fn complete(
        &self,
        work: impl FnOnce(&Pass, &[Job]) -> Result<(), SeasonError>,
    ) -> Result<(), SeasonError> {
        let Run { season, store, on_event, .. } = self.run;
        self.audit()?;
        let (mut to_do, mut done) = (Vec::new(), 0);
        let mut qualifyings = vec![None; self.meetings.len()];
        for race in (0..season.races()).filter(|&race| self.takes(race)) {
            match store.get(race)? {
                Some(finished) if !self.lacks_replay(race) => {
                    qualifyings[season.locate(race).0] = finished.qualifying;
                    done += 1;
                }
                _ => to_do.push(race),
            }
        }
        if !to_do.is_empty() {
            season.check_drivers()?;
        }
        on_event(Event::Started { to_do: to_do.len(), done });
        work(self, &self.jobs(&to_do, |meeting| qualifyings[meeting].take()))?;
        self.audit_after(&to_do)
    }

    /// Whether a race is in this run's share.
    pub fn takes(&self, race: usize) -> bool {
        self.run.shard.takes(if self.keeps_drivers { self.run.season.locate(race).0 } else { race })
    }

    pub fn lacks_replay(&self, race: usize) -> bool {
        self.run.store.replay_path(race).is_some_and(|path| !path.exists())
    }

    /// Drives races unseen, qualifying and all, and hands them to `keep`.
    pub fn drive_again(&self, races: &[usize], keep: &Keep) -> Result<(), SeasonError> {
        self.in_parallel(&self.jobs(races, |_| None), false, keep)
    }

    pub fn jobs<'a>(
        &'a self,
        races: &'a [usize],
        mut qualifying: impl FnMut(usize) -> Option<Qualifying>,
    ) -> Vec<Job<'a>> {
        let meeting = |race: &usize| self.run.season.locate(*race).0;
        let job = |races: &'a [usize]| {
            let index = meeting(&races[0]);
            let entrants = self.run.season.entrants_of(races[0]);
            Job { meeting: &self.meetings[index], races, entrants, qualifying: qualifying(index) }
        };
        races.chunk_by(|a, b| meeting(a) == meeting(b)).map(job).collect()
    }

    pub fn keep(&self, race: usize, finished: Finished) -> Result<(), SeasonError> {
        (self.run.on_event)(Event::Finished(&finished.result));
        self.run.store.put(race, finished)
    }

    pub fn in_order(&self, jobs: &[Job], drive: &mut Drive) -> Result<(), SeasonError> {
        let keep = |race, finished| self.keep(race, finished);
        jobs.iter().try_for_each(|job| {
            self.with_one_set(job, &*self.plan(job.meeting, true)?, drive, &keep)
        })
    }

    /// Replays and caveats are for races that are new, and not for those that are being checked.
    pub fn in_parallel(&self, jobs: &[Job], is_new: bool, keep: &Keep) -> Result<(), SeasonError> {
        let mut visits: Vec<Vec<&Job>> = Vec::new();
        for job in jobs {
            match visits.iter_mut().find(|jobs| jobs[0].meeting.track() == job.meeting.track()) {
                Some(jobs) => jobs.push(job),
                None => visits.push(vec![job]),
            }
        }
        let replay_path = |race| self.run.store.replay_path(race).filter(|_| is_new);
        let drive = |session: &mut Session, info: SessionInfo| match info.race.and_then(replay_path)
        {
            Some(path) => self.record(session, info.seed, &path),
            None => Ok(session.run_with(&mut [], &self.run.stop)?),
        };
        visits.par_iter().with_max_len(1).try_for_each(|jobs| {
            let field = self.plan(jobs[0].meeting, is_new)?;
            jobs.par_iter().with_max_len(1).try_for_each(|job| {
                if self.keeps_drivers {
                    return self.with_one_set(job, &field, &mut { drive }, keep);
                }
                let qualifying = match &job.qualifying {
                    None if self.run.season.programme.has_warm_up() => {
                        &warm_up(job, &mut field.drivers_of(&job.entrants), &mut { drive })?
                    }
                    stored => stored,
                };
                job.races.par_iter().with_max_len(1).try_for_each(|&race| {
                    let drivers = &mut field.drivers_of(&job.entrants);
                    keep(race, self.race(job, race, qualifying, drivers, &mut { drive })?)
                })
            })
        })
    }

    fn plan(&self, meeting: &Meeting, is_new: bool) -> Result<Arc<Field>, SeasonError> {
        if let Some(field) = self.plans.and_then(|plans| plans.of(meeting.track())) {
            return Ok(field);
        }
        let Run { season, stop, on_event, .. } = self.run;
        let field =
            Field::plan_until(&season.entrants, meeting.track(), meeting.conditions(), stop)?;
        if is_new {
            field.caveats().iter().for_each(|caveat| on_event(Event::Caveat(caveat)));
        }
        let field = Arc::new(field);
        if let Some(plans) = self.plans {
            plans.all().push((Arc::clone(meeting.track()), Arc::clone(&field)));
        }
        Ok(field)
    }

    /// The drivers must come to each race as they would in an unbroken run, so the finished races
    /// before it are driven again, though not stored again.
    fn with_one_set(
        &self,
        job: &Job,
        field: &Field,
        drive: &mut Drive,
        keep: &Keep,
    ) -> Result<(), SeasonError> {
        let drivers = &mut field.drivers_of(&job.entrants);
        let qualifying = job.qualifying.clone().or(warm_up(job, drivers, drive)?);
        let mut next = 0;
        for &race in job.races {
            let number = self.run.season.locate(race).1;
            for finished in next..number {
                let again =
                    |session: &mut Session, seed| drive(session, SessionInfo { seed, race: None });
                job.meeting.race(finished, qualifying.as_ref(), drivers, again)?;
            }
            keep(race, self.race(job, race, &qualifying, drivers, drive)?)?;
            next = number + 1;
        }
        Ok(())
    }

    fn race(
        &self,
        job: &Job,
        race: usize,
        qualifying: &Option<Qualifying>,
        drivers: &mut [Box<dyn Driver>],
        drive: &mut Drive,
    ) -> Result<Finished, SeasonError> {
        let drive = |session: &mut Session, seed| {
            self.check_edits()?;
            drive(session, SessionInfo { seed, race: Some(race) })?;
            self.check_edits()
        };
        let number = self.run.season.locate(race).1;
        let result = job.meeting.race(number, qualifying.as_ref(), drivers, drive)?;
        let revision = Some(self.monitor.revision(&job.entrants));
        Ok(Finished { result, qualifying: qualifying.clone(), revision })
    }

    /// A replay gets its name only once it is whole, since a resumed run goes by that.
    fn record(&self, session: &mut Session, seed: u64, path: &Path) -> Result<(), SeasonError> {
        let partial = tempfile::Builder::new()
            .suffix(".partial")
            .make_in(path.with_file_name("."), |path| File::create_new(path))
            .map_err(|cause| FileError::writing(path, cause))?
            .into_temp_path();
        let names = &session.sim().settings().briefing.names;
        let mut recorder = Recorder::create(&partial, session.sim(), names, seed)?;
        session.run_with(&mut [&mut recorder], &self.run.stop)?;
        recorder.finish()?;
        self.check_edits()?;
        Ok(partial.persist(path).map_err(|failure| FileError::writing(path, failure.error))?)
    }

    fn check_edits(&self) -> Result<(), SeasonError> {
        self.monitor.edited().map_or(Ok(()), |driver| Err(SeasonError::Edited(driver.to_owned())))
    }
}

fn warm_up(
    job: &Job,
    drivers: &mut [Box<dyn Driver>],
    drive: &mut Drive,
) -> Result<Option<Qualifying>, SeasonError> {
    job.meeting.warm_up(drivers, |session, seed| drive(session, SessionInfo { seed, race: None }))
}
