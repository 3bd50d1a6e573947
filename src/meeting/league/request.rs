//! A whole league in one call: start it, go on with it, or show it.

use std::path::{Path, PathBuf};

use super::admission::path_of;
use super::{Admission, League, LeagueFolder, LeagueResults, Rejection, Replays};
use crate::driver::BUILT_IN;
use crate::entry::{self, EntrySource};
use crate::meeting::season::Manifest;
use crate::meeting::series::{SeriesError, SeriesOptions, public};
use crate::track::Track;
use crate::{external, files};

/// What is asked of a league. A setting that is left open is the folder's, or else the usual one.
#[derive(Clone, Default)]
pub struct LeagueRequest<'a> {
    /// The league's folder, which is also its site.
    pub folder: PathBuf,
    /// The entries. With none, a league is only shown, and a new one has the built-in drivers.
    pub sources: Vec<EntrySource>,
    /// The folders in which entries were submitted.
    pub entry_folders: Vec<PathBuf>,
    /// How the entries are run.
    pub driver_options: external::Options,
    /// The heading of the site.
    pub title: Option<String>,
    /// Cars in a heat.
    pub field: Option<usize>,
    /// Races for each entry.
    pub races: Option<usize>,
    /// Which heats have their replays kept.
    pub replays: Replays,
    /// The seed, the tracks, the programme, and how to run the races.
    pub options: SeriesOptions<'a>,
}

/// A league after a run.
pub struct LeagueOutcome {
    /// The races that count, and the ratings.
    pub results: LeagueResults,
    /// The entries that cannot race. Those of this run have their reasons in full.
    pub rejected: Vec<Rejection>,
    /// Whether the site can be written to the folder.
    pub is_writable: bool,
    /// Keeps other runs out while the caller writes the site.
    _folder: LeagueFolder,
}

impl LeagueRequest<'_> {
    /// Admits the entries, checks their stored races, and runs heats until each has had its races.
    pub fn run(&self) -> Result<LeagueOutcome, SeriesError> {
        let (stored, run) = (LeagueFolder::league_at(&self.folder)?, &self.options.run);
        let (is_new, league) = (stored.is_none(), self.league(stored.clone()));
        self.check_places()?;
        let claims = LeagueFolder::claim(self.options.claims.clone(), &self.folder, is_new);
        claims.clone().folder(&self.driver_options.logs).check()?;
        let admission =
            (is_new || !self.sources.is_empty()).then(|| self.admit(&league)).transpose()?;
        let entrants = admission.iter().flat_map(|admission| &admission.admitted);
        let entrants: Vec<_> = entrants.map(|applicant| applicant.entrant.clone()).collect();
        claims.drivers(&entrants, &self.driver_options.logs).check()?;

        let is_changed = stored.as_ref() != Some(&league);
        let mut folder = LeagueFolder::open(&self.folder, league, run)?;
        let is_writable = folder.archive.is_writable();
        let results = match &admission {
            Some(admission) => {
                folder.archive.check_replays(self.options.claims.clone())?;
                match folder.run(admission, self.replays, run.clone()) {
                    // A new league that is stopped before its members are saved has nothing to show.
                    Err(SeriesError::Stopped)
                        if LeagueFolder::league_at(&self.folder)?.is_some() =>
                    {
                        folder.results()?
                    }
                    outcome => outcome?,
                }
            }
            None if is_changed => folder.save().and_then(|()| folder.results())?,
            None => folder.results()?,
        };
        let rejected = admission.map_or_else(|| results.rejected.clone(), |today| today.rejected);
        Ok(LeagueOutcome { results, rejected, is_writable, _folder: folder })
    }

    fn league(&self, stored: Option<League>) -> League {
        let seed = self.options.seed_or(stored.as_ref().map(|league| league.seed));
        let mut league = stored.unwrap_or_else(|| League::new(Vec::new(), seed));
        if self.options.calendar.is_some() || league.tracks.is_empty() {
            league.tracks.clear();
            for track in self.options.calendar.clone().unwrap_or_default().tracks(seed) {
                if !league.tracks.contains(&track) {
                    league.tracks.push(Track::clone(&track));
                }
            }
        }
        League {
            title: self.title.clone().unwrap_or(league.title),
            seed,
            programme: (self.options.programme)(league.programme),
            field: self.field.unwrap_or(league.field),
            races: self.races.unwrap_or(league.races),
            tracks: league.tracks,
        }
    }

    /// Refuses a folder that is in use for something else, or would publish something private.
    fn check_places(&self) -> Result<(), SeriesError> {
        if matches!(Manifest::at(&self.folder), Ok(Some(_))) {
            let cause = "it holds a season; use another folder".into();
            return Err(SeriesError::BadFile { path: self.folder.clone(), cause });
        }
        let external::Options { logs, keep, .. } = &self.driver_options;
        let private = || self.entry_folders.iter().chain(logs).chain(keep);
        let sources = self.sources.iter().filter_map(path_of);
        public::check_outside(private().cloned().chain(sources), &self.folder)?;
        public::check_unpublished(private())?;
        match self.entry_folders.iter().find(|entries| is_inside(&self.folder, entries)) {
            Some(entries) => Err(SeriesError::AmongEntries {
                site: self.folder.clone(),
                entries: entries.clone(),
            }),
            None => Ok(()),
        }
    }

    /// Loads and starts every entry, and tells of those that fail.
    fn admit(&self, league: &League) -> Result<Admission, SeriesError> {
        let built_in =
            Vec::from_iter(BUILT_IN.iter().map(|driver| EntrySource::Typed(driver.name.into())));
        let sources = if self.sources.is_empty() { &built_in } else { &self.sources };
        league.check(sources.len())?;
        let mut admission = Admission::load(sources, &self.driver_options)?;
        let files = admission.admitted.iter().flat_map(|entry| entry::files_of(&*entry.entrant));
        public::check_outside(files, &self.folder)?;
        admission.start_each(league)?;
        for Rejection { name, reason } in &admission.rejected {
            self.options.run.note(format!("rejected {name}: {reason}"));
        }
        match admission.admitted.len() {
            count @ ..2 => Err(SeriesError::TooFewAdmitted(count)),
            _ => Ok(admission),
        }
    }
}

fn is_inside(path: &Path, folder: &Path) -> bool {
    files::resolve(path).starts_with(files::resolve(folder))
}
