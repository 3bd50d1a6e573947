//! Driving the races of a season or a league, on many threads or on one.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

use rayon::prelude::*;
use tempfile::TempPath;

use super::{FinishedRace, Revision, RunOptions, SeriesError, SeriesEvent, Store};
use crate::digest;
use crate::driver::{Driver, Entrant, Field};
use crate::entry::DriverId;
use crate::files::{self, FileError};
use crate::meeting::edits::EditWatch;
use crate::meeting::programme::Meeting;
use crate::meeting::{Programme, Qualifying, Session, Unraceable};
use crate::replay::Recorder;
use crate::sim::RULES_VERSION;
use crate::track::Track;

/// Extensions of the files whose edit interrupts a run. A driver may write its other files itself.
const CODE: &str = "exe jar py js mjs cjs ts rb sh bash lua pl pm jl php r";

/// Which session is being driven.
#[derive(Clone, Copy)]
pub struct SessionInfo {
    /// The session's own seed.
    pub seed: u64,
    /// The race's number in its store, if the session is a race whose result will be kept.
    pub race: Option<usize>,
}

/// Some races of one meeting: a season's visit to a track, or a league's heat.
#[derive(Clone)]
pub struct Fixture<'a> {
    pub programme: &'a Programme,
    pub track: &'a Arc<Track>,
    /// Which of the runner's entrants drives each car.
    pub entrants: Vec<usize>,
    pub seed: u64,
    /// The store's number for the meeting's first race.
    pub first_race: usize,
    /// The races to drive, in order, by the store's numbers.
    pub races: Vec<usize>,
    /// The qualifying of a stored race, which stands for the whole meeting.
    pub qualifying: Option<Qualifying>,
}

impl<'a> Fixture<'a> {
    /// A meeting of one race, which has this `number` in its store.
    pub fn single(
        programme: &'a Programme,
        track: &'a Arc<Track>,
        entrants: Vec<usize>,
        seed: u64,
        number: usize,
    ) -> Self {
        let (first_race, races) = (number, vec![number]);
        Self { programme, track, entrants, seed, first_race, races, qualifying: None }
    }

    pub fn meeting(&self, all: &[Arc<dyn Entrant>]) -> Result<Meeting<'a>, Unraceable> {
        let entrants: Vec<_> = self.entrants.iter().map(|&entrant| &*all[entrant]).collect();
        Meeting::new(self.programme, self.track, &entrants, self.seed)
    }

    /// Whether one set of drivers has the whole meeting, so as to use what they learn in practice
    /// and qualifying. Otherwise each race has fresh drivers, and depends on no other race.
    pub fn keeps_drivers(&self, all: &[Arc<dyn Entrant>]) -> bool {
        self.programme.has_warm_up()
            && self.entrants.iter().any(|&entrant| all[entrant].has_memory())
    }
}

/// Drives fixtures between some entrants.
pub struct Runner<'a> {
    pub entrants: &'a [Arc<dyn Entrant>],
    /// By entrant.
    pub ids: Vec<DriverId>,
    pub options: RunOptions<'a>,
    code: Mutex<EditWatch>,
    /// The first driver whose code was seen to be edited.
    edited: OnceLock<String>,
    /// The plans for each track so far, if they are being kept.
    plans: Option<Mutex<Vec<PlannedTrack>>>,
    /// The subjects of the notes that are given only once.
    noted: Mutex<HashSet<String>>,
}

type PlannedTrack = (Arc<Track>, Arc<Field>);
/// A session's replay, if one was recorded.
type Recording = Result<Option<TempPath>, SeriesError>;
/// Takes a session to its end.
type Drive<'a> = dyn FnMut(&mut Session, SessionInfo) -> Recording + 'a;
/// Takes a race's number, its result and its replay.
type Keep<'a> =
    dyn Fn(usize, FinishedRace, Option<TempPath>) -> Result<(), SeriesError> + Sync + 'a;

impl<'a> Runner<'a> {
    pub fn new(entrants: &'a [Arc<dyn Entrant>], options: RunOptions<'a>) -> Self {
        let ids = entrants.iter().map(|entrant| DriverId::of(&**entrant)).collect();
        let code = Mutex::new(EditWatch::new(entrants).only(is_code));
        let (edited, plans, noted) = Default::default();
        Self { entrants, ids, options, code, edited, plans, noted }
    }

    /// The revision of a race between these entrants.
    pub fn revision(&self, entrants: &[usize]) -> Revision {
        let drivers = entrants.iter().map(|&entrant| self.ids[entrant].digest.clone()).collect();
        Revision { rules: RULES_VERSION, drivers }
    }

    /// Goes on after an edit, with new ids for the drivers that the edit may have reached.
    pub fn accept_edit(&mut self) {
        self.edited.take();
        for id in self.ids.iter_mut().filter(|id| id.reads_beyond_bundle) {
            id.digest = digest::of_parts([&id.digest, &format!("{:?}", SystemTime::now())]);
        }
    }

    /// For a caller that comes back to its tracks. Plans cost memory for each track.
    pub fn keeping_plans(self) -> Self {
        Self { plans: Some(Mutex::default()), ..self }
    }

    /// Runs the races on rayon's threads, and keeps their results and replays in the `store`.
    pub fn run(&self, fixtures: &[Fixture], store: &dyn Store) -> Result<(), SeriesError> {
        let drive = |session: &mut Session, info: SessionInfo| {
            let race = info.race.filter(|&race| store.wants_replay(race));
            match race.and_then(|race| store.replay_path(race)) {
                Some(path) => self.record(session, info.seed, &path),
                None => self.drive_unrecorded(session),
            }
        };
        self.in_parallel(fixtures, &drive, &|race, result, replay| {
            self.keep(store, race, result, replay)
        })
    }

    /// Runs every session in turn on this thread, each meeting with one set of drivers.
    pub fn run_in_order(
        &self,
        fixtures: &[Fixture],
        store: &dyn Store,
        mut drive: impl FnMut(&mut Session, SessionInfo) -> Result<(), SeriesError>,
    ) -> Result<(), SeriesError> {
        fixtures.iter().try_for_each(|fixture| {
            self.with_same_drivers(
                fixture,
                &*self.plan(fixture)?,
                &mut |session, info| drive(session, info).map(|()| None),
                &|race, result, replay| self.keep(store, race, result, replay),
            )
        })
    }

    /// Drives races without storing them, and hands each to `look_at`.
    pub fn rehearse(
        &self,
        fixtures: &[Fixture],
        look_at: impl Fn(usize, FinishedRace) -> Result<(), SeriesError> + Sync,
    ) -> Result<(), SeriesError> {
        let drive = |session: &mut Session, _| self.drive_unrecorded(session);
        let (done, all) = (AtomicUsize::new(1), fixtures.iter().map(|one| one.races.len()).sum());
        self.in_parallel(fixtures, &drive, &|race, result, _| {
            (self.options.on_event)(SeriesEvent::Rehearsed(
                done.fetch_add(1, Ordering::Relaxed),
                all,
            ));
            look_at(race, result)
        })
    }

    /// A stored result stands, and a replay is kept only with the result that it shows. The replay
    /// is put in place first, so that a run that is killed in between leaves the race to do.
    fn keep(
        &self,
        store: &dyn Store,
        race: usize,
        finished: FinishedRace,
        replay: Option<TempPath>,
    ) -> Result<(), SeriesError> {
        self.announce(&finished);
        let stored = store.get(race)?;
        if stored
            .as_ref()
            .is_some_and(|stored| stored.driving_digest() != finished.driving_digest())
        {
            let note = "a race that comes out differently keeps its result, and gets no replay";
            self.note_once(note, note);
            return Ok(());
        }
        if let Some(path) = store.replay_path(race)
            && (replay.is_some() || (stored.is_none() && path.exists()))
        {
            remove_if_there(&path.with_extension("html"))?;
            match replay {
                Some(file) => files::put_in_place(file, &path)
                    .map_err(|cause| FileError::writing(&path, cause))?,
                None => remove_if_there(&path)?,
            }
        }
        if stored.is_none() { store.put(race, finished) } else { Ok(()) }
    }

    fn announce(&self, FinishedRace { result, .. }: &FinishedRace) {
        (self.options.on_event)(SeriesEvent::Finished(result));
        // A broken driver is better heard of now than when all the races are over.
        for car in result.cars.iter().filter(|car| car.laps == 0 || car.failure.is_some()) {
            if let Some(reason) = &car.reason {
                let fate = if car.laps == 0 { "completed no lap of" } else { "retired at" };
                let note = format!("{} {fate} {}: {reason}", car.driver, result.track);
                self.note_once(&car.driver, &note);
            }
        }
    }

    fn note_once(&self, subject: &str, note: &str) {
        if lock(&self.noted).insert(subject.to_owned()) {
            self.options.note(note);
        }
    }

    fn in_parallel(
        &self,
        fixtures: &[Fixture],
        drive: &(impl Fn(&mut Session, SessionInfo) -> Recording + Sync),
        keep: &Keep,
    ) -> Result<(), SeriesError> {
        let mut by_track: Vec<Vec<&Fixture>> = Vec::new();
        for fixture in fixtures {
            match by_track.iter_mut().find(|group| group[0].track == fixture.track) {
                Some(group) => group.push(fixture),
                None => by_track.push(vec![fixture]),
            }
        }
        by_track.par_iter().with_max_len(1).try_for_each(|group| {
            let field = self.plan(group[0])?;
            group.par_iter().with_max_len(1).try_for_each(|&fixture| {
                if fixture.keeps_drivers(self.entrants) {
                    return self.with_same_drivers(fixture, &field, &mut { drive }, keep);
                }
                let drivers = || field.drivers_of(&fixture.entrants);
                let mut qualified = fixture.clone();
                if fixture.qualifying.is_none() && fixture.programme.has_warm_up() {
                    qualified.qualifying = self.warm_up(fixture, &mut drivers(), &mut { drive })?;
                }
                fixture.races.par_iter().with_max_len(1).try_for_each(|&race| {
                    self.race(&qualified, race, &mut drivers(), &mut { drive }, keep)
                })
            })
        })
    }

    fn plan(&self, fixture: &Fixture) -> Result<Arc<Field>, SeriesError> {
        if let Some(plans) = &self.plans
            && let Some((_, field)) = lock(plans).iter().find(|(track, _)| track == fixture.track)
        {
            return Ok(Arc::clone(field));
        }
        let conditions = fixture.programme.regulations.conditions();
        let field =
            Field::plan_until(self.entrants, fixture.track, conditions, &self.options.stop)?;
        field.caveats().iter().for_each(|caveat| self.note_once(caveat, caveat));
        let field = Arc::new(field);
        if let Some(plans) = &self.plans {
            lock(plans).push((Arc::clone(fixture.track), Arc::clone(&field)));
        }
        Ok(field)
    }

    /// The drivers must come to each race as they would in an unbroken run, so the meeting's
    /// earlier races are driven again, though not stored again.
    fn with_same_drivers(
        &self,
        fixture: &Fixture,
        field: &Field,
        drive: &mut Drive,
        keep: &Keep,
    ) -> Result<(), SeriesError> {
        let drivers = &mut field.drivers_of(&fixture.entrants);
        let qualifying = fixture.qualifying.clone().or(self.warm_up(fixture, drivers, drive)?);
        let fixture = &Fixture { qualifying, ..fixture.clone() };
        let mut next = fixture.first_race;
        for &race in &fixture.races {
            for earlier in next..race {
                let again: &mut Drive =
                    &mut |session, info| drive(session, SessionInfo { race: None, ..info });
                self.race(fixture, earlier, drivers, again, &|_, _, _| Ok(()))?;
            }
            self.race(fixture, race, drivers, drive, keep)?;
            next = race + 1;
        }
        Ok(())
    }

    fn warm_up(
        &self,
        fixture: &Fixture,
        drivers: &mut [Box<dyn Driver>],
        drive: &mut Drive,
    ) -> Result<Option<Qualifying>, SeriesError> {
        fixture.meeting(self.entrants)?.warm_up(drivers, |session, seed| {
            drive(session, SessionInfo { seed, race: None }).map(drop)
        })
    }

    fn race(
        &self,
        fixture: &Fixture,
        race: usize,
        drivers: &mut [Box<dyn Driver>],
        drive: &mut Drive,
        keep: &Keep,
    ) -> Result<(), SeriesError> {
        let (qualifying, mut replay) = (fixture.qualifying.clone(), None);
        let drive = |session: &mut Session, seed| {
            self.check_edits()?;
            replay = drive(session, SessionInfo { seed, race: Some(race) })?;
            self.check_edits()
        };
        let meeting = fixture.meeting(self.entrants)?;
        let result =
            meeting.race(race - fixture.first_race, qualifying.as_ref(), drivers, drive)?;
        let revision = Some(self.revision(&fixture.entrants));
        keep(race, FinishedRace { result, qualifying, revision }, replay)
    }

    fn drive_unrecorded(&self, session: &mut Session) -> Recording {
        session.run_with(&mut [], &self.options.stop)?;
        Ok(None)
    }

    /// Records the session in a temporary file beside `path`.
    fn record(&self, session: &mut Session, seed: u64, path: &Path) -> Recording {
        let partial = tempfile::Builder::new()
            .suffix(".partial")
            .make_in(path.with_file_name("."), |path| File::create_new(path))
            .map_err(|cause| FileError::writing(path, cause))?
            .into_temp_path();
        let names = &session.sim().settings().briefing.names;
        let mut recorder = Recorder::create(&partial, session.sim(), names, seed)?;
        session.run_with(&mut [&mut recorder], &self.options.stop)?;
        recorder.finish()?;
        Ok(Some(partial))
    }

    fn check_edits(&self) -> Result<(), SeriesError> {
        if let Some(driver) = lock(&self.code).touched() {
            self.edited.get_or_init(|| driver);
        }
        self.edited.get().map_or(Ok(()), |driver| Err(SeriesError::Edited(driver.clone())))
    }
}

fn is_code(path: &Path) -> bool {
    let is_known = |extension: &std::ffi::OsStr| {
        CODE.split(' ').any(|known| extension.eq_ignore_ascii_case(known))
    };
    path.is_file() && path.extension().is_none_or(is_known)
}

fn remove_if_there(path: &Path) -> Result<(), FileError> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(FileError::writing(path, cause)),
        _ => Ok(()),
    }
}

/// Locks a value that a panic cannot leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
