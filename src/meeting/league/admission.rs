//! Which entries can race in a league today, and which cannot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::League;
use crate::driver::{Entrant, Failure};
use crate::entry::{self, DriverError, EntrySource, Rejected};
use crate::external::{ExternalError, Options};
use crate::meeting::StartRefusal;
use crate::meeting::series::{SeriesError, public};
use crate::{digest, files};

/// The entries that can race, and those that cannot.
#[derive(Default)]
pub struct Admission {
    /// In the order in which they were given.
    pub admitted: Vec<Applicant>,
    /// With reasons in full, which may quote code and paths.
    pub rejected: Vec<Rejection>,
    /// The same entries, with reasons that may be published.
    pub(super) published: Vec<Rejection>,
}

/// A driver that is to race in a league.
#[derive(Clone)]
pub struct Applicant {
    /// The driver, under a name that tells it from today's namesakes, perhaps by a path.
    pub entrant: Arc<dyn Entrant>,
    /// The driver's [`public_name`](entry::public_name).
    pub(super) own_name: String,
    /// A digest of where the driver came from, which tells it from a namesake in later runs.
    pub(super) origin: String,
}

impl From<Arc<dyn Entrant>> for Applicant {
    fn from(entrant: Arc<dyn Entrant>) -> Self {
        let own_name = entry::public_name(&*entrant).to_owned();
        Self { origin: digest::of_json(&entrant.name()), own_name, entrant }
    }
}

/// An entry that cannot race.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    /// The entry's name.
    pub name: String,
    /// What is wrong with the entry.
    pub reason: String,
}

impl Admission {
    /// Admits drivers that are known to start.
    pub fn of(entrants: impl IntoIterator<Item = Arc<dyn Entrant>>) -> Self {
        Self { admitted: entrants.into_iter().map(Applicant::from).collect(), ..Self::default() }
    }

    /// Loads each source, and rejects those that cannot be loaded.
    pub(super) fn load(sources: &[EntrySource], options: &Options) -> Result<Self, SeriesError> {
        let (field, mut admission) =
            (entry::load_with_own_names(sources, options), Self::default());
        options.stop.check()?;
        for (source, (own_name, loaded)) in sources.iter().zip(field) {
            match loaded {
                Ok(entrant) => {
                    admission
                        .admitted
                        .push(Applicant { origin: origin(source), ..Applicant::from(entrant) });
                }
                Err(rejected) if is_organisers_fault(source, &rejected.error) => {
                    return Err(SeriesError::Driver(Box::new(rejected)));
                }
                Err(Rejected { name, error }) => {
                    admission.reject(
                        [name, own_name],
                        [error.to_string(), public::rejection(&error).into()],
                    );
                }
            }
        }
        Ok(admission)
    }

    /// Starts each driver alone, and rejects those that fail. A driver that fails only in a full
    /// heat is not at fault, so then the league is refused.
    pub(super) fn start_each(&mut self, league: &League) -> Result<(), SeriesError> {
        let track = Arc::new(league.tracks[0].clone());
        let start = |applicant: &Applicant, cars: usize| {
            let mut settings = league.programme.regulations.settings(&track, cars, league.seed);
            settings.briefing.names = vec![String::new(); cars];
            let failure = entry::check_start(&*applicant.entrant, &track, &settings).err();
            failure.map(Failure::unless_abort).transpose()
        };
        let cars = league.field.min(self.admitted.len());
        let failure = |applicant: &Applicant| match start(applicant, cars)? {
            Some(why) if start(applicant, 1)?.is_none() => {
                Err(StartRefusal::Drivers(vec![(applicant.entrant.name().to_owned(), why)]))
            }
            failure => Ok(failure),
        };
        let failures: Result<Vec<_>, _> =
            self.admitted.par_iter().with_max_len(1).map(failure).collect();
        for (applicant, failure) in std::mem::take(&mut self.admitted).into_iter().zip(failures?) {
            match failure {
                None => self.admitted.push(applicant),
                Some(why) => self.reject(
                    [applicant.entrant.name().to_owned(), applicant.own_name],
                    [why.to_string(), public::reason(&why.to_string(), why.diagnosis())],
                ),
            }
        }
        Ok(())
    }

    /// Each pair has the words for the organiser, and then those that may be published.
    fn reject(&mut self, [name, public_name]: [String; 2], [reason, public_reason]: [String; 2]) {
        self.rejected.push(Rejection { name, reason });
        self.published.push(Rejection { name: public_name, reason: public_reason });
    }
}

/// A slip of the organiser's, or a fault of the machine, is held against no entry.
fn is_organisers_fault(source: &EntrySource, error: &DriverError) -> bool {
    use ExternalError::{Cache, File, NoCompiler, NoPython, Unconfined, Unusable};
    match error {
        DriverError::Unknown { .. }
        | DriverError::Entry(_)
        | DriverError::External(File(_) | Unusable(..)) => path_of(source).is_none(),
        DriverError::External(Unconfined(..) | NoCompiler(_) | NoPython(_) | Cache(..)) => true,
        _ => false,
    }
}

/// The file or folder that a source is, with or without a `NAME=`, if it is there.
pub(super) fn path_of(source: &EntrySource) -> Option<PathBuf> {
    match source {
        EntrySource::Submitted(path) => Some(path.clone()),
        EntrySource::Typed(driver) => {
            let unnamed = driver.split_once('=').map(|(_, driver)| driver);
            [&**driver].into_iter().chain(unnamed).map(PathBuf::from).find(|path| path.exists())
        }
    }
}

/// Only the last two parts of a path count, so that the entries can move together.
fn origin(source: &EntrySource) -> String {
    let path = match source {
        EntrySource::Typed(driver) if !Path::new(driver).exists() => {
            return digest::of_json(driver);
        }
        EntrySource::Typed(driver) => files::resolve(driver.as_ref()),
        EntrySource::Submitted(path) => files::resolve(path),
    };
    digest::of_parts(path.iter().rev().take(2).map(|part| part.as_encoded_bytes()))
}
