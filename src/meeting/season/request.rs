//! A whole season in one call: start it, go on with it, or show it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{DriverArguments, Manifest, Season, SeasonFolder, SeasonResults};
use crate::driver::{BUILT_IN, Entrant, built_in};
use crate::meeting::league::LeagueFolder;
use crate::meeting::records::Records;
use crate::meeting::series::{
    DriverChange, RunOptions, SeriesError, SeriesEvent, SeriesOptions, Spool, Store, public,
};
use crate::meeting::{Length, Programme, Regulations};
use crate::{entry, external};

/// Who drives in a season.
#[derive(Clone, Default)]
pub enum DriverSource {
    /// The drivers of the season in the folder, or the built-in ones for a new season. Unless they
    /// are built in or the season is over, the answer is [`SeriesError::NeedsDrivers`].
    #[default]
    Stored,
    /// These drivers, with the folder's settings for all that the request leaves open.
    Recalled(Vec<Arc<dyn Entrant>>),
    /// These drivers, with the usual settings for all that the request leaves open. The words that
    /// entered them, if there are any, are remembered as [`DriverArguments`].
    Named(Vec<Arc<dyn Entrant>>, Vec<String>),
}

/// What is asked of a season.
#[derive(Clone, Default)]
pub struct SeasonRequest<'a> {
    /// Where the races are kept, if they are to outlast the call.
    pub folder: Option<PathBuf>,
    /// The heading of the site, in place of the folder's.
    pub title: Option<String>,
    /// Who drives.
    pub drivers: DriverSource,
    /// How the drivers were loaded, which says where their logs and data go.
    pub driver_options: external::Options,
    /// Whether every race is to have a replay in the folder.
    pub replays: bool,
    /// The lap records as they stand, if they are being kept.
    pub records: Option<Records>,
    /// The seed, the tracks, the programme, and how to run the races.
    pub options: SeriesOptions<'a>,
}

/// A season after a run.
pub struct SeasonOutcome {
    season: Season,
    store: Box<dyn Store>,
    records: Option<Records>,
    /// Whether the run was stopped before its end.
    pub is_stopped: bool,
    /// Whether the season is in a folder to which summaries can be written.
    pub is_writable: bool,
}

impl SeasonOutcome {
    /// The finished races, to be scored.
    pub fn results(&self) -> SeasonResults<'_> {
        SeasonResults { season: &self.season, store: &*self.store, records: self.records.clone() }
    }
}

impl SeasonRequest<'_> {
    /// Checks the stored races, and runs the missing ones. A stop is an error only if it leaves
    /// nothing that can be shown.
    pub fn run(&self) -> Result<SeasonOutcome, SeriesError> {
        let run = &self.options.run;
        // A shard sees only some races, so it leaves the records to the run that merges.
        let mut records = self.records.clone().filter(|_| run.shard.is_none());
        let Some(path) = &self.folder else {
            let (season, store) = (self.season(None)?, Spool::new()?);
            let is_stopped = was_stopped(season.run(&store, run.clone()), &season, &store)?;
            let store = Box::new(store);
            return Ok(SeasonOutcome { season, store, records, is_stopped, is_writable: false });
        };
        let stored = Manifest::at(path)?;
        let mut season = self.season(stored.as_ref())?;
        if let (DriverSource::Named(given, _), None) = (&self.drivers, stored) {
            let names = given.iter().map(|entrant| entrant.name()).zip(season.names());
            for (given, public) in names.filter(|(given, public)| given != public) {
                run.note(format!("{given} races as {public}"));
            }
        }
        let folder = match self.open(path, &season) {
            // An equal command may just have begun the season, with a seed of its own choosing.
            Err(SeriesError::Different { .. }) => {
                season = self.season(Manifest::at(path)?.as_ref())?;
                self.open(path, &season)?
            }
            folder => folder?,
        };
        records = records.map(|current| folder.records_before(current)).transpose()?;
        let outcome = self.fill(path, &mut season, &folder);
        let (is_stopped, is_writable) =
            (was_stopped(outcome, &season, &folder)?, folder.is_writable());
        folder.forget_paths(run);
        Ok(SeasonOutcome { season, store: Box::new(folder), records, is_stopped, is_writable })
    }

    /// The season that is asked for, checked, with the settings that it takes from a `stored` one.
    fn season(&self, stored: Option<&Manifest>) -> Result<Season, SeriesError> {
        let (entrants, inherited) = match (&self.drivers, stored) {
            (DriverSource::Named(entrants, _), _) => (entrants.clone(), None),
            (DriverSource::Recalled(entrants), _) => (entrants.clone(), stored),
            (DriverSource::Stored, Some(manifest)) => (manifest.names_only(), stored),
            (DriverSource::Stored, None) => {
                (built_ins(BUILT_IN.iter().map(|driver| driver.name)).unwrap_or_default(), None)
            }
        };
        // An old folder has the names in full.
        let names = Vec::from_iter(entrants.iter().map(|entrant| entrant.name()));
        let keeps_names = self.folder.is_none() || stored.is_some_and(|old| old.names() == names);
        let entrants = if keeps_names { entrants } else { under_public_names(&entrants) };
        let seed = self.options.seed_or(stored.map(|stored| stored.seed));
        let usual = || Programme::new(Regulations::new(Length::default()));
        let programme = inherited.map_or_else(usual, |old| old.programme.clone());
        let mut tracks = match (&self.options.calendar, inherited) {
            (None, Some(old)) => old.tracks.iter().cloned().map(Arc::new).collect(),
            (calendar, _) => calendar.clone().unwrap_or_default().tracks(seed),
        };
        if let Some(stored) = stored {
            tracks = stored.arrange(tracks);
        }
        let title = self.title.clone().or_else(|| stored?.title.clone());
        let season = Season {
            programme: (self.options.programme)(programme),
            tracks,
            entrants,
            seed,
            title,
        };
        season.check()?;
        let external::Options { logs, keep, .. } = &self.driver_options;
        let claims = self.options.claims.clone().drivers(&season.entrants, logs);
        if let Some(path) = &self.folder {
            LeagueFolder::check_outside_any(path)?;
            SeasonFolder::claim(claims, path, stored).check()?;
            let sources = season.entrants.iter().flat_map(|entrant| entry::files_of(&**entrant));
            public::check_outside(sources.chain(logs.clone()).chain(keep.clone()), path)?;
        } else {
            claims.check()?;
        }
        public::check_unpublished(logs.iter().chain(keep))?;
        Ok(season)
    }

    fn open(&self, path: &Path, season: &Season) -> Result<SeasonFolder, SeriesError> {
        let inherits = !matches!(self.drivers, DriverSource::Named(..));
        let mut folder = SeasonFolder::open(path, season, &self.options.run)?;
        if self.replays || (inherits && folder.has_replays()) {
            folder.keep_replays(self.replays, self.options.claims.clone())?;
        }
        Ok(folder)
    }

    /// Runs what the `folder` lacks, with the drivers under their stored names.
    fn fill(
        &self,
        path: &Path,
        season: &mut Season,
        folder: &SeasonFolder,
    ) -> Result<(), SeriesError> {
        let (run, names) = (&self.options.run, folder.manifest().names());
        if matches!(self.drivers, DriverSource::Stored) {
            if folder.lacks_nothing() && is_uniform(season, folder)? {
                return Ok(());
            }
            let arguments = DriverArguments::recall(path, season)?;
            season.entrants = match built_ins(names.iter().copied()) {
                Some(entrants) if arguments.is_none() => entrants,
                _ => return Err(SeriesError::NeedsDrivers { folder: path.to_owned(), arguments }),
            };
        }
        let renaming = folder.manifest().renaming(season);
        for (entrant, name) in season.entrants.iter_mut().zip(names) {
            if entrant.name() != name {
                *entrant = entry::rename(Arc::clone(entrant), name.to_owned());
            }
        }
        let on_event = &|event: SeriesEvent| {
            // By now the drivers are known to be those of the stored races.
            if let (SeriesEvent::Started { .. }, DriverSource::Named(_, words)) =
                (&event, &self.drivers)
                && !words.is_empty()
                && let Err(error) = DriverArguments::remember(words, path, season)
            {
                run.note(format!("warning: cannot remember the drivers: {error}"));
            }
            (run.on_event)(event);
        };
        match season.run(folder, RunOptions { on_event, ..run.clone() }) {
            Err(SeriesError::Changed(_)) if !renaming.is_empty() => Err(SeriesError::Different {
                folder: path.to_owned(),
                what: "season",
                differences: renaming,
            }),
            Err(SeriesError::Changed(change))
                if may_be_chicane(&change, season)
                    && folder.is_finished()
                    && is_uniform(season, folder)? =>
            {
                run.note(format!(
                    "{change}. The season is over, and is shown as it was driven then."
                ));
                Ok(())
            }
            outcome => outcome,
        }
    }
}

/// The `entrants` under names that may be published, with a number for each later namesake.
fn under_public_names(entrants: &[Arc<dyn Entrant>]) -> Vec<Arc<dyn Entrant>> {
    // A driver that is entered twice has one name, and one that has its public name keeps it.
    let mut given =
        Vec::from_iter(entrants.iter().map(|one| (one.name(), entry::public_name(&**one))));
    given.sort_by_key(|(name, public)| name != public);
    let mut names = BTreeMap::<&str, String>::new();
    for (name, public) in given {
        let numbered = (2..).map(|number| format!("{public} #{number}"));
        let is_free = |wanted: &String| names.values().all(|taken| taken != wanted);
        let free = [public.to_owned()].into_iter().chain(numbered).find(is_free);
        names.entry(name).or_insert(free.unwrap_or_default());
    }
    entrants.iter().map(|one| entry::rename(Arc::clone(one), names[one.name()].clone())).collect()
}

/// A name in a folder is only ever taken for a built-in driver, and never for a file or a command.
fn built_ins<'a>(names: impl Iterator<Item = &'a str>) -> Option<Vec<Arc<dyn Entrant>>> {
    names.map(|name| Some(Arc::new(built_in(name)?) as _)).collect()
}

/// Whether a new version of Chicane may be the cause, which the user cannot undo by an edit.
fn may_be_chicane(change: &DriverChange, season: &Season) -> bool {
    let is_built_in = |entrant: &Arc<dyn Entrant>| {
        built_in(entrant.name()).is_some() && entry::files_of(&**entrant).is_empty()
    };
    let is_suspect = |entrant: &&Arc<dyn Entrant>| change.drivers.contains(&entrant.name().into());
    change.drivers.is_empty() || season.entrants.iter().filter(is_suspect).any(is_built_in)
}

fn is_uniform(season: &Season, store: &dyn Store) -> Result<bool, SeriesError> {
    SeasonResults { season, store, records: None }.is_uniform()
}

/// A stop may come before the races of two versions have been compared, and then stays an error.
fn was_stopped(
    outcome: Result<(), SeriesError>,
    season: &Season,
    store: &dyn Store,
) -> Result<bool, SeriesError> {
    match outcome {
        Err(SeriesError::Stopped) if is_uniform(season, store)? => Ok(true),
        outcome => outcome.map(|()| false),
    }
}
