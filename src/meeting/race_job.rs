//! A race with the files that are kept of it.

use std::path::Path;

use super::records::{NewRecord, Record, RecordsError, RecordsFile};
use super::telemetry::Telemetry;
use super::{Race, RaceResult};
use crate::files::{FileError, PendingFile};
use crate::outputs::{ClaimError, Claims, kind};
use crate::replay::Recorder;
use crate::session::{Observer, SessionError, optional};
use crate::stop::StopToken;

/// All that `chicane race` does.
pub struct RaceJob<'a> {
    /// The race. The job tells it the lap record.
    pub race: Race,
    /// Where to keep a replay.
    pub replay: Option<&'a Path>,
    /// Where to write each car's state on each tick.
    pub telemetry: Option<&'a Path>,
    /// Whether the replay and the telemetry have the drivers' debug data.
    pub keeps_debug: bool,
    /// Where lap records are kept.
    pub records: Option<RecordsFile<'a>>,
    /// The race's inputs, and any other outputs.
    pub claims: Claims,
}

/// What came of a [`RaceJob`].
pub struct RaceReport {
    /// The result, or the order so far.
    pub result: RaceResult,
    /// Whether the race was run to its end.
    pub is_over: bool,
    /// The lap record that the race set, if it set one.
    pub new_record: Option<NewRecord>,
    /// The first failure to save a file. It costs neither the result nor another file.
    pub saved: Result<(), RaceError>,
}

/// Why a race has no result, or a file of the race is missing.
#[derive(Debug, thiserror::Error)]
pub enum RaceError {
    /// An output is refused.
    #[error(transparent)]
    Claim(#[from] ClaimError),
    /// The lap records cannot be used.
    #[error(transparent)]
    Records(#[from] RecordsError),
    /// The replay or the telemetry cannot be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The race cannot be held, was stopped while the drivers planned, or broke down.
    #[error(transparent)]
    Session(#[from] SessionError),
}

impl RaceJob<'_> {
    /// Claims the files, runs the race and saves the files. `on_note` is given the drivers'
    /// caveats, and is told what a stop has left of a file.
    pub fn run(
        mut self,
        observers: Vec<&mut dyn Observer>,
        stop: &StopToken,
        mut on_note: impl FnMut(&str),
    ) -> Result<RaceReport, RaceError> {
        let (surface, race) = (self.race.regulations.surface, &mut self.race);
        let records = self.records.map(RecordsFile::read).transpose()?;
        race.record_mph = records.and_then(|records| records.mph_on(&race.track, surface));
        // A replay grows under this name while an older one is in its place.
        let partial = self.replay.map(|path| path.with_added_extension("partial"));
        (self.claims.output(self.replay, kind::REPLAY).reserve(partial))
            .output(self.telemetry, kind::TELEMETRY)
            .output(self.records.map(|file| file.path), kind::RECORDS)
            .check()?;

        let (setup, debug) = (race.setup(), self.keeps_debug);
        let (sim, names) = (setup.on_grid().map_err(SessionError::from)?, setup.names());
        let telemetry = self.telemetry.map(|path| Telemetry::create(path, names, debug));
        let mut telemetry = telemetry.transpose()?;
        let recorder = self.replay.map(|path| Recorder::create(path, &sim, names, race.seed));
        let mut recorder = recorder.transpose()?.map(|recorder| recorder.with_debug(debug));
        let mut all =
            Vec::from_iter(optional(&mut telemetry).into_iter().chain(optional(&mut recorder)));
        all.extend(observers.into_iter().map(|observer| observer as &mut dyn Observer));
        let (result, is_over) = race.drive(&mut all, stop, &mut on_note)?;

        let recorded = recorder.map(Recorder::finish).transpose();
        if let (Ok(Some(path)), false) = (&recorded, is_over) {
            on_note(&format!("the race so far is in {}", path.display()));
        }
        let keep = |file: PendingFile| file.keep(stop, on_note);
        let logged = telemetry.map_or(Ok(()), |telemetry| telemetry.close().and_then(keep));
        let best_lap = Record::best_of(&result, &Record::content_of(&race.track), surface);
        let set = self.records.map_or(Ok(Vec::new()), |file| file.submit(best_lap));
        let new_record = set.iter().flatten().next().cloned();
        let saved =
            recorded.and(logged).map_err(RaceError::from).and(set.map(drop).map_err(Into::into));
        Ok(RaceReport { result, is_over, new_record, saved })
    }
}
