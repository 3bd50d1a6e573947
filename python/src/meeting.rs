//! `race`, `bench` and `compare`, which give the JSON of the commands.

use std::path::PathBuf;

use chicane::env::check_range;
use chicane::meeting::bench::Bench;
use chicane::meeting::compare::{self, Company, Comparison, Count, Event};
use chicane::meeting::score::{Suite, SuiteProgress};
use chicane::meeting::{Length, Race, RaceError, RaceJob, Regulations};
use chicane::outputs::Claims;
use chicane::report::rerun::{self, TypedComparison};
use chicane::sim::MAX_LAPS;
use chicane::track::Catalogue;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::calls::{claim_error, env_error, interruptible, value_error};
use crate::policy::{DriverChoice, entrants};
use crate::settings::{Settings, Texts, to_json};
use crate::track::Track;

pub fn regulations(settings: &mut Settings, usual: Regulations) -> PyResult<Regulations> {
    let length = match (settings.take("laps", None)?, settings.take("miles", None)?) {
        (Some(_), Some(_)) => return Err(value_error("give laps or miles, not both")),
        (Some(laps), None) => check_range("laps", laps, 1..=MAX_LAPS).map(|()| Length::Laps(laps)),
        (None, Some(miles)) => {
            check_range("miles", miles, 1e-3..=1e6).map(|()| Length::Miles(miles))
        }
        (None, None) => Ok(usual.length),
    };
    Ok(Regulations {
        length: length.map_err(env_error)?,
        grid: settings.take("grid", usual.grid)?,
        surface: settings.take("surface", usual.surface)?,
        noise: settings.take("noise", usual.noise)?,
        fuel_lb: settings.take("fuel", usual.fuel_lb)?,
        ..usual
    })
}

/// A callable may keep state from tick to tick, so its races are run one after another.
pub fn threads(settings: &mut Settings, drivers: &[DriverChoice]) -> PyResult<usize> {
    let threads = settings.take("threads", 0)?;
    check_range("threads", threads, 0..=1024).map_err(env_error)?;
    Ok(if drivers.iter().any(DriverChoice::is_callable) { 1 } else { threads })
}

fn or_defaults(drivers: Option<Vec<DriverChoice>>, defaults: &[&str]) -> Vec<DriverChoice> {
    drivers
        .unwrap_or_else(|| defaults.iter().map(|&name| DriverChoice::Named(name.into())).collect())
}

#[pyfunction]
pub fn race(
    py: Python,
    track: Track,
    drivers: Option<Vec<DriverChoice>>,
    texts: Texts,
) -> PyResult<String> {
    let (drivers, mut settings) =
        (or_defaults(drivers, Race::DEFAULT_DRIVERS), Settings::new(texts));
    let regulations = regulations(&mut settings, Regulations::new(Race::DEFAULT_LENGTH))?;
    let (seed, threads) = (settings.take("seed", 0)?, threads(&mut settings, &drivers)?);
    let record: Option<PathBuf> = settings.take("record", None)?;
    let keeps_debug = settings.take("debug", false)?;
    settings.finish()?;
    if keeps_debug && record.is_none() {
        return Err(value_error("debug needs record, the replay that keeps the debug data"));
    }
    interruptible(py, threads, |caller| {
        let race = Race { regulations, ..Race::new(track.0, entrants(drivers, caller)?, seed) };
        let (claims, replay) = (Claims::default(), record.as_deref());
        let job = RaceJob { race, replay, telemetry: None, keeps_debug, records: None, claims };
        let report = job.run(Vec::new(), &caller.stop, |note| caller.warn(note));
        let result = report.and_then(|report| report.saved.map(|()| report.result));
        Ok(to_json(&result.map_err(race_error)?))
    })
}

fn race_error(error: RaceError) -> PyErr {
    match error {
        RaceError::Claim(error) => claim_error(error),
        RaceError::File(error) => PyOSError::new_err(error.to_string()),
        error => value_error(error),
    }
}

#[pyfunction]
pub fn bench(
    py: Python,
    tracks: Vec<Track>,
    drivers: Option<Vec<DriverChoice>>,
    texts: Texts,
) -> PyResult<String> {
    let drivers = or_defaults(drivers, Bench::DEFAULT_DRIVERS);
    let mut settings = Settings::new(texts);
    let mut bench = Bench::new(tracks.into_iter().map(|track| track.0).collect(), Vec::new());
    bench.regulations = regulations(&mut settings, bench.regulations)?;
    bench.seed = settings.take("seed", bench.seed)?;
    bench.replays = settings.take("record", None)?;
    let threads = threads(&mut settings, &drivers)?;
    settings.finish()?;
    interruptible(py, threads, |caller| {
        bench.entrants = entrants(drivers, caller)?;
        bench.claim(Claims::default()).map_err(claim_error)?;
        let report = bench.run(&caller.stop, || ());
        if let Some((track, error)) = report.failures.first() {
            return Err(value_error(format!("{track}: {error}")));
        }
        report.caveats().for_each(|caveat| caller.warn(&caveat));
        Ok(to_json(&report))
    })
}

/// The `drivers` are A, B and the rivals. The noted races get commands only if names stand for all
/// the drivers, and `track_names` for all the tracks.
#[pyfunction]
#[pyo3(name = "compare")]
pub fn compare_drivers(
    py: Python,
    tracks: Vec<Track>,
    drivers: Vec<DriverChoice>,
    texts: Texts,
    track_names: Option<Vec<PathBuf>>,
) -> PyResult<String> {
    let mut settings = Settings::new(texts);
    let regulations = regulations(&mut settings, Regulations::new(compare::DEFAULT_LENGTH))?;
    let (seed, is_solo) = (settings.take("seed", 0)?, settings.take("solo", false)?);
    let pairs = settings.take("pairs", None)?;
    let replays: Option<PathBuf> = settings.take("record", None)?;
    let max_pairs = settings.take("max_pairs", compare::DEFAULT_MAX_PAIRS)?;
    let (margin, threads) = (settings.take("margin", 5.0)?, threads(&mut settings, &drivers)?);
    settings.finish()?;
    check_range("pairs", pairs.unwrap_or(max_pairs), compare::PAIRS)
        .and(check_range("margin", margin, 0.0..=49.9))
        .map_err(env_error)?;
    if tracks.is_empty() || drivers.len() < 2 {
        return Err(value_error("a comparison needs two drivers and at least one track"));
    } else if is_solo && drivers.len() > 2 {
        return Err(value_error("a solo comparison has no rivals"));
    }
    let name = |driver: &DriverChoice| match driver {
        DriverChoice::Named(name) => Some(name.clone()),
        _ => None,
    };
    let driver_names: Option<Vec<_>> = drivers.iter().map(name).collect();
    interruptible(py, threads, |caller| {
        let mut entrants = entrants(drivers, caller)?;
        Claims::default().folder(&replays).check().map_err(claim_error)?;
        let pair = [entrants.remove(0), entrants.remove(0)];
        let tracks = tracks.into_iter().map(|track| track.0).collect();
        let comparison = Comparison {
            company: if is_solo { Company::Solo } else { Company::Rivals(entrants) },
            count: pairs.map_or(Count::UntilSure(max_pairs), Count::Fixed),
            margin: margin / 100.0,
            replays,
            ..Comparison::new(pair, tracks, regulations.clone(), seed)
        };
        let summary = comparison.run(&caller.stop, |event| {
            if let Event::Caveat(caveat) = event {
                caller.warn(caveat);
            }
        });
        let summary = summary.map_err(value_error)?;
        let commands = driver_names.zip(track_names).map(|(drivers, tracks)| {
            let typed = TypedComparison {
                drivers: &Vec::from_iter(drivers.iter().map(String::as_str)),
                tracks: &tracks,
                folders: Vec::from_iter(Catalogue::folders_from_environment()),
                regulations: &regulations,
                driver_words: Vec::new(),
            };
            typed.commands(&summary)
        });
        Ok(to_json(&rerun::document(&summary, &commands.unwrap_or_default())))
    })
}

#[pyfunction]
pub fn score(py: Python, driver: DriverChoice, texts: Texts) -> PyResult<String> {
    let (drivers, mut settings) = (vec![driver], Settings::new(texts));
    let (replays, threads) = (settings.take("record", None)?, threads(&mut settings, &drivers)?);
    settings.finish()?;
    interruptible(py, threads, |caller| {
        let mut suite = Suite::new(entrants(drivers, &caller.forgiving())?.remove(0));
        suite.replays = replays;
        suite.claim(Claims::default()).map_err(claim_error)?;
        let report = suite.run(&caller.stop, |progress| {
            if let SuiteProgress::Caveat(caveat) = progress {
                caller.warn(caveat);
            }
        });
        Ok(to_json(&report.map_err(value_error)?))
    })
}
