//! `season` and `league`, which give the JSON of the commands.

use std::path::PathBuf;

use chicane::entry::EntrySource;
use chicane::env::check_range;
use chicane::meeting::league::{LeagueRequest, Replays};
use chicane::meeting::season::{DriverSource, MAX_RACES, SeasonRequest};
use chicane::meeting::series::{Calendar, RunOptions, SeriesError, SeriesEvent, SeriesOptions};
use chicane::meeting::{Length, Programme, Regulations};
use chicane::report::{league as league_report, season as season_report};
use chicane::sim::MAX_CARS;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::calls::{Caller, claim_error, env_error, interruptible, runtime_error, value_error};
use crate::meeting::{regulations, threads};
use crate::policy::{DriverChoice, entrants, options};
use crate::settings::{Settings, Texts, to_json};
use crate::track::Track;

/// Reads the settings that change a programme.
type Changes = fn(&mut Settings, Programme) -> PyResult<Programme>;

fn racing(settings: &mut Settings, base: Programme) -> PyResult<Programme> {
    let practice_laps = settings.take("practice", base.practice_laps)?.filter(|&laps| laps > 0);
    Ok(Programme { regulations: regulations(settings, base.regulations)?, practice_laps, ..base })
}

fn championship(settings: &mut Settings, base: Programme) -> PyResult<Programme> {
    let base = racing(settings, base)?;
    let (races, qualifies) =
        (settings.take("races", base.races)?, settings.take("qualify", base.qualifying.is_some())?);
    check_range("races", races, 1..=MAX_RACES).map_err(env_error)?;
    let qualifying = qualifies.then(|| base.qualifying.unwrap_or_default());
    Ok(Programme { races, qualifying, scoring: settings.take("scoring", base.scoring)?, ..base })
}

/// What both calls take.
struct SeriesArguments {
    seed: Option<u64>,
    calendar: Option<Calendar>,
    programme: Box<dyn Fn(Programme) -> Programme + Send + Sync>,
}

impl SeriesArguments {
    /// Reads the last of the `settings`. The changes are tried now, and made once the folder's
    /// programme is known.
    fn new(mut settings: Settings, tracks: Option<Vec<Track>>, changes: Changes) -> PyResult<Self> {
        let (seed, unread) = (settings.take("seed", None)?, settings.clone());
        changes(&mut settings, Programme::new(Regulations::new(Length::default())))?;
        settings.finish()?;
        let meetings = |tracks: Vec<Track>| tracks.into_iter().map(|track| Some(track.0)).collect();
        let programme = move |base| changes(&mut unread.clone(), base).expect("they were tried");
        Ok(Self {
            seed,
            calendar: tracks.map(meetings).map(Calendar),
            programme: Box::new(programme),
        })
    }

    fn run<T>(
        &self,
        caller: &Caller,
        request: impl FnOnce(SeriesOptions) -> Result<T, SeriesError>,
    ) -> PyResult<T> {
        let on_event = &|event: SeriesEvent| {
            if let SeriesEvent::Note(note) = event {
                caller.warn(note);
            }
        };
        let options = SeriesOptions {
            seed: self.seed,
            calendar: self.calendar.clone(),
            programme: &*self.programme,
            run: RunOptions { shard: None, stop: caller.stop.clone(), on_event },
            ..SeriesOptions::default()
        };
        request(options).map_err(|error| match error {
            SeriesError::Claim(error) => claim_error(error),
            SeriesError::File(error) => PyOSError::new_err(error.to_string()),
            error => value_error(error),
        })
    }
}

#[pyfunction]
pub fn season(
    py: Python,
    tracks: Option<Vec<Track>>,
    drivers: Vec<DriverChoice>,
    texts: Texts,
) -> PyResult<String> {
    let mut settings = Settings::new(texts);
    let folder: Option<PathBuf> = settings.take("out", None)?;
    let title: Option<String> = settings.take("title", None)?;
    let (replays, threads) = (settings.take("record", false)?, threads(&mut settings, &drivers)?);
    let arguments = SeriesArguments::new(settings, tracks, championship)?;
    if replays && folder.is_none() {
        return Err(value_error("record needs out, the folder that keeps the season"));
    }
    interruptible(py, threads, |caller| {
        let drivers = match drivers.is_empty() {
            true => DriverSource::Stored,
            false => DriverSource::Named(entrants(drivers, caller)?, Vec::new()),
        };
        let outcome = arguments.run(caller, |options| {
            let folder = folder.clone();
            SeasonRequest { folder, title, drivers, replays, options, ..SeasonRequest::default() }
                .run()
        })?;
        let (results, mut json) = (outcome.results(), Vec::new());
        let totals = results.totals().map_err(value_error)?;
        if let Some(folder) = folder.filter(|_| outcome.is_writable) {
            season_report::save_site(&folder, &results, &caller.stop).map_err(runtime_error)?;
        }
        season_report::write_json(&mut json, &results, &totals)?;
        String::from_utf8(json).map_err(runtime_error)
    })
}

#[pyfunction]
pub fn league(
    py: Python,
    folder: PathBuf,
    tracks: Option<Vec<Track>>,
    drivers: Vec<String>,
    entry_folders: Vec<PathBuf>,
    texts: Texts,
) -> PyResult<String> {
    let mut settings = Settings::new(texts);
    let (field, races) = (settings.take("field", None)?, settings.take("races", None)?);
    check_range("field", field.unwrap_or(2), 2..=MAX_CARS)
        .and(check_range("races", races.unwrap_or(1), 1..=MAX_RACES))
        .map_err(env_error)?;
    let replays = match settings.take("record", None)? {
        None => Replays::Featured,
        Some(true) => Replays::All,
        Some(false) => Replays::None,
    };
    let (title, threads) = (settings.take("title", None)?, threads(&mut settings, &[])?);
    let arguments = SeriesArguments::new(settings, tracks, racing)?;
    let mut sources = Vec::from_iter(drivers.into_iter().map(EntrySource::Typed));
    for entries in &entry_folders {
        sources.extend(EntrySource::all_in(entries).map_err(value_error)?);
    }
    interruptible(py, threads, |caller| {
        let driver_options = options(caller);
        let outcome = arguments.run(caller, |options| {
            let folder = folder.clone();
            LeagueRequest {
                folder,
                sources,
                entry_folders,
                driver_options,
                title,
                field,
                races,
                replays,
                options,
            }
            .run()
        })?;
        if outcome.is_writable {
            league_report::save_site(&folder, &outcome.results, &caller.stop)
                .map_err(runtime_error)?;
        }
        Ok(to_json(&league_report::LeagueDocument::new(&outcome.results, &outcome.rejected)))
    })
}
