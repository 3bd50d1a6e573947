//! Running the races that a store lacks.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::{Finished, Season, SeasonError, Shard, Store};
use crate::driver::{Driver, Field};
use crate::files::FileError;
use crate::meeting::{Meeting, Qualifying, RaceResult, Session, ShouldStop, run_unless};
use crate::replay::Recorder;

/// What a run tells its caller, from any thread.
pub enum Event<'a> {
    /// The run has this many races to do, and found this many of its share done.
    Started {
        to_do: usize,
        done: usize,
    },
    Caveat(&'a str),
    Finished(&'a RaceResult),
}

/// Which session is being driven.
#[derive(Clone, Copy)]
pub struct Occasion {
    pub seed: u64,
    /// The season's number for it, if it is a race whose result will be stored.
    pub race: Option<usize>,
}

pub struct Run<'a> {
    pub season: &'a Season,
    pub store: &'a dyn Store,
    pub shard: Shard,
    pub should_stop: ShouldStop<'a>,
    pub on_event: &'a (dyn Fn(Event) + Sync),
}

/// A meeting, and those of its races that are still to be run, numbered within it.
struct Job<'a> {
    meeting: Meeting<'a>,
    /// The season's number for the meeting's first race.
    first: usize,
    races: Vec<usize>,
    /// The qualifying of a race that has finished, which stands for the whole meeting.
    qualifying: Option<Qualifying>,
}

impl<'a> Run<'a> {
    /// The whole season, in silence.
    pub fn new(season: &'a Season, store: &'a dyn Store) -> Self {
        Self { season, store, shard: Shard::WHOLE, should_stop: &|| false, on_event: &|_| {} }
    }

    /// Runs the races on rayon's threads. Each driver plans each track once.
    pub fn in_parallel(&self) -> Result<(), SeasonError> {
        let mut visits: Vec<Vec<Job>> = Vec::new();
        for job in self.jobs()? {
            match visits.iter_mut().find(|jobs| jobs[0].meeting.track() == job.meeting.track()) {
                Some(jobs) => jobs.push(job),
                None => visits.push(vec![job]),
            }
        }
        visits.par_iter().with_max_len(1).try_for_each(|jobs| {
            let field = self.plan(&jobs[0].meeting)?;
            jobs.par_iter().with_max_len(1).try_for_each(|job| match self.season.keeps_drivers() {
                true => self.with_one_set(job, &field, |session, of| self.drive(session, of)),
                false => self.with_fresh_sets(job, &field),
            })
        })
    }

    /// Runs every session in turn on this thread as RARS does, each meeting with one set of
    /// drivers. `drive` takes a session to its end.
    pub fn in_order<E: From<SeasonError>>(
        &self,
        mut drive: impl FnMut(&mut Session, Occasion) -> Result<(), E>,
    ) -> Result<(), E> {
        let jobs = self.jobs()?;
        jobs.iter()
            .try_for_each(|job| self.with_one_set(job, &self.plan(&job.meeting)?, &mut drive))
    }

    fn jobs(&self) -> Result<Vec<Job<'a>>, SeasonError> {
        let (count, keeps_drivers) = (self.season.programme.races, self.season.keeps_drivers());
        let (mut jobs, mut done) = (Vec::new(), 0);
        for (index, meeting) in self.season.meetings()?.into_iter().enumerate() {
            let mut job =
                Job { meeting, first: index * count, races: Vec::new(), qualifying: None };
            for (race, number) in (0..count).zip(job.first..) {
                if !self.shard.takes(if keeps_drivers { index } else { number }) {
                    continue;
                }
                let lacks_replay =
                    self.store.replay_path(number).is_some_and(|path| !path.exists());
                match self.store.get(number)? {
                    Some(finished) if !lacks_replay => {
                        job.qualifying = finished.qualifying;
                        done += 1;
                    }
                    _ => job.races.push(race),
                }
            }
            jobs.extend((!job.races.is_empty()).then_some(job));
        }
        (self.on_event)(Event::Started {
            to_do: jobs.iter().map(|job| job.races.len()).sum(),
            done,
        });
        Ok(jobs)
    }

    fn plan(&self, meeting: &Meeting) -> Result<Field, SeasonError> {
        self.go_on()?;
        let field = Field::plan(&self.season.entrants, meeting.track(), meeting.conditions());
        field.caveats().iter().for_each(|caveat| (self.on_event)(Event::Caveat(caveat)));
        Ok(field)
    }

    fn with_fresh_sets(&self, job: &Job, field: &Field) -> Result<(), SeasonError> {
        let mut qualifying = job.qualifying.clone();
        if qualifying.is_none() && self.season.programme.has_warm_up() {
            let drive = |session: &mut Session, _| self.finish(session);
            qualifying = job.meeting.warm_up(&mut field.drivers(), drive)?;
        }
        job.races.par_iter().with_max_len(1).try_for_each(|&race| {
            self.go_on()?;
            self.race(job, race, &qualifying, &mut field.drivers(), |session, of| {
                self.drive(session, of)
            })
        })
    }

    /// The drivers must come to each race as they would in an unbroken run, so the finished races
    /// before it are driven again, though not stored again.
    fn with_one_set<E: From<SeasonError>>(
        &self,
        job: &Job,
        field: &Field,
        mut drive: impl FnMut(&mut Session, Occasion) -> Result<(), E>,
    ) -> Result<(), E> {
        let drivers = &mut field.drivers();
        let fresh = job
            .meeting
            .warm_up(drivers, |session, seed| drive(session, Occasion { seed, race: None }))?;
        let qualifying = job.qualifying.clone().or(fresh);
        let mut next = 0;
        for &race in &job.races {
            for finished in next..race {
                let again =
                    |session: &mut Session, seed| drive(session, Occasion { seed, race: None });
                job.meeting.race(finished, qualifying.as_ref(), drivers, again)?;
            }
            self.race(job, race, &qualifying, drivers, &mut drive)?;
            next = race + 1;
        }
        Ok(())
    }

    fn race<E: From<SeasonError>>(
        &self,
        job: &Job,
        race: usize,
        qualifying: &Option<Qualifying>,
        drivers: &mut [Box<dyn Driver>],
        drive: impl FnOnce(&mut Session, Occasion) -> Result<(), E>,
    ) -> Result<(), E> {
        let number = job.first + race;
        let drive =
            |session: &mut Session, seed| drive(session, Occasion { seed, race: Some(number) });
        let result = job.meeting.race(race, qualifying.as_ref(), drivers, drive)?;
        (self.on_event)(Event::Finished(&result));
        Ok(self.store.put(number, Finished { result, qualifying: qualifying.clone() })?)
    }

    fn drive(&self, session: &mut Session, occasion: Occasion) -> Result<(), SeasonError> {
        match occasion.race.and_then(|race| self.store.replay_path(race)) {
            Some(path) => self.record(session, occasion.seed, &path),
            None => self.finish(session),
        }
    }

    /// A replay gets its name only once it is whole, since a resumed run goes by that.
    fn record(&self, session: &mut Session, seed: u64, path: &Path) -> Result<(), SeasonError> {
        let partial = path.with_added_extension("partial");
        let mut recorder = Recorder::create(&partial, session.sim(), &self.season.names(), seed)?;
        while !session.is_over() {
            session.step();
            session.check()?;
            recorder.record(session.sim())?;
            self.go_on()?;
        }
        Ok(fs::rename(recorder.finish()?, path).map_err(|cause| FileError::writing(path, cause))?)
    }

    fn finish(&self, session: &mut Session) -> Result<(), SeasonError> {
        Ok(run_unless(session, self.should_stop)?)
    }

    fn go_on(&self) -> Result<(), SeasonError> {
        if (self.should_stop)() { Err(SeasonError::Stopped) } else { Ok(()) }
    }
}
