//! What the folder of a season or a league may hold, given that all of it is published.
//!
//! No text is cleaned up. A published reason is put together from the fixed phrases here, so
//! nothing that a driver, an entry file or the system wrote can be part of it.

use std::path::{Path, PathBuf};

use super::{FinishedRace, RunOptions, SeriesError, Store};
use crate::driver::{Diagnosis, FailureKind};
use crate::entry::DriverError;
use crate::external::ExternalError;
use crate::files;
use crate::meeting::league::LeagueFolder;
use crate::meeting::season::Manifest;
use crate::sim::Retirement;

/// Python's own exceptions, less their "Error". Any other name is the driver's, and is private.
const EXCEPTIONS: &str = "Assertion Attribute BrokenPipe EOF FileNotFound FloatingPoint Import \
    Indentation Index JSONDecode Key Memory ModuleNotFound Name NotImplemented OS Overflow \
    Permission Recursion Runtime Syntax Tab Type UnboundLocal UnicodeDecode Value ZeroDivision";
pub(in crate::meeting) const DOES_NOT_COMPILE: &str = "it does not compile";
pub(in crate::meeting) const CANNOT_BE_RUN: &str = "its driver cannot be run";

/// Why a car retired: by a rule of the race, or by a kind of `failure`.
pub fn cause(reason: &str, failure: Option<&Diagnosis>) -> String {
    use Retirement::*;
    let Some(Diagnosis { kind, summary, words, .. }) = failure else {
        let rules = [Damage, OutOfFuel, Stalled, QualifyingDone, BadControls];
        let rule = rules.into_iter().find(|rule| rule.to_string() == reason);
        return rule.unwrap_or(DriverFailed).to_string();
    };
    let deed = match kind {
        FailureKind::CannotStart => "could not start",
        FailureKind::Exited => "exited",
        FailureKind::Crashed => "crashed",
        FailureKind::TimedOut => "timed out",
        FailureKind::BadReply => "sent a bad reply",
        FailureKind::NotFinite => "sent a control that was NaN, infinite or missing",
        FailureKind::OverLimit => "went over its limit of time, memory, disk or processes",
    };
    // A traceback ends with `module.Name: message`, and a published summary with `(Name)`.
    let raised = words.as_ref().and_then(|words| words.split(':').next()?.rsplit('.').next());
    let mut names = EXCEPTIONS.split(' ').map(|name| format!("{name}Error"));
    match names.find(|name| raised == Some(name) || summary.ends_with(&format!("({name})"))) {
        Some(exception) => format!("the driver {deed} ({exception})"),
        None => format!("the driver {deed}"),
    }
}

/// The [`cause`], with the tick of a `failure`.
pub fn reason(reason: &str, failure: Option<&Diagnosis>) -> String {
    let when = failure.map(|failure| {
        failure.tick.map_or("at start-up, ".into(), |tick| format!("on tick {tick}, "))
    });
    when.unwrap_or_default() + &cause(reason, failure)
}

/// Why a driver cannot be entered.
pub fn rejection(error: &DriverError) -> &'static str {
    match error {
        DriverError::Entry(error) if error.path.extension() == Some("toml".as_ref()) => {
            "its entry file has a mistake"
        }
        DriverError::Entry(_) => "its files do not make an entry",
        DriverError::NoParams(_) | DriverError::NotANumber(_) | DriverError::Param(_) => {
            "its driver does not take its parameters"
        }
        DriverError::Unknown { .. } => "its driver was not found",
        DriverError::BlankName => "its name cannot be seen",
        DriverError::External(ExternalError::Compile(..)) => DOES_NOT_COMPILE,
        _ => CANNOT_BE_RUN,
    }
}

impl FinishedRace {
    /// The race with only the kind and the tick of each failure.
    pub fn published(mut self) -> Self {
        for (text, failure) in self.retirements() {
            *text = reason(text, failure.as_ref());
            if let Some(failure) = failure {
                (failure.summary, failure.words) = (text.clone(), None);
            }
        }
        self
    }

    /// The reason for each retirement from the race or its qualifying, and the reason's parts.
    pub(super) fn retirements(
        &mut self,
    ) -> impl Iterator<Item = (&mut String, &mut Option<Diagnosis>)> {
        let racers = self.result.cars.iter_mut().map(|car| (&mut car.reason, &mut car.failure));
        let qualifiers = self.qualifying.iter_mut().flat_map(|ranking| &mut ranking.0);
        let all = racers.chain(qualifiers.map(|car| (&mut car.reason, &mut car.failure)));
        all.filter_map(|(reason, failure)| Some((reason.as_mut()?, failure)))
    }
}

/// A store whose races are read as they may be published.
pub struct PublishedStore<'a>(pub &'a dyn Store);

impl Store for PublishedStore<'_> {
    fn get(&self, race: usize) -> Result<Option<FinishedRace>, SeriesError> {
        Ok(self.0.get(race)?.map(FinishedRace::published))
    }

    fn put(&self, race: usize, finished: FinishedRace) -> Result<(), SeriesError> {
        self.0.put(race, finished)
    }

    fn replay_path(&self, race: usize) -> Option<PathBuf> {
        self.0.replay_path(race)
    }
}

/// Tells of an old folder's `names` that may hold a path or an argument. Its races are labelled by
/// them, so they cannot be changed.
pub(in crate::meeting) fn warn_of_names<'a>(
    names: impl IntoIterator<Item = &'a str>,
    options: &RunOptions,
) {
    for name in names.into_iter().filter(|name| name.contains(['/', '\\', '='])) {
        options.note(format!(
            "warning: the folder keeps the name '{name}'; if that is private, the folder is not fit to publish"
        ));
    }
}

/// Refuses private files that lie in the folder of any season or league.
pub fn check_unpublished(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), SeriesError> {
    let is_site = |folder: &&Path| {
        matches!(LeagueFolder::league_at(folder), Ok(Some(_)))
            || matches!(Manifest::at(folder), Ok(Some(_)))
    };
    paths.into_iter().try_for_each(|path| {
        let place = files::resolve(&std::path::absolute(&path).unwrap_or_default());
        place.ancestors().find(is_site).map_or(Ok(()), |site| check_outside([&path], site))
    })
}

/// Refuses private files that lie in the folder of this `site`, which may be new.
pub(in crate::meeting) fn check_outside(
    paths: impl IntoIterator<Item: AsRef<Path>>,
    site: &Path,
) -> Result<(), SeriesError> {
    let resolve = |path: &Path| files::resolve(&std::path::absolute(path).unwrap_or_default());
    let folder = resolve(site);
    match paths.into_iter().find(|path| resolve(path.as_ref()).starts_with(&folder)) {
        Some(path) => Err(SeriesError::Published { path: path.as_ref().into(), site: site.into() }),
        None => Ok(()),
    }
}
