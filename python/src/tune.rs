//! `tune`, which gives the JSON of the command.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chicane::entry::{DriverError, DriverSpec};
use chicane::env::check_range;
use chicane::meeting::Regulations;
use chicane::meeting::compare::{self, Company, Count};
use chicane::meeting::tune::{DEFAULT_RACES, ParamRange, TuneError, TuneJob, Tuning, Values};
use chicane::outputs::Claims;
use pyo3::prelude::*;

use crate::calls::{claim_error, env_error, interruptible, value_error};
use crate::meeting::{regulations, threads};
use crate::policy::{DriverChoice, entrants, options};
use crate::settings::{Settings, Texts, to_json};
use crate::track::Track;

/// The search starts from the `driver`.
#[pyfunction]
pub fn tune(
    py: Python,
    tracks: Vec<Track>,
    driver: DriverChoice,
    rivals: Vec<DriverChoice>,
    texts: Texts,
) -> PyResult<String> {
    let mut settings = Settings::new(texts);
    let range = |(name, (low, high)): (String, _)| {
        ParamRange::new(&name, low, high).map_err(|cause| value_error(format!("{name}: {cause}")))
    };
    let ranges = settings.take("params", BTreeMap::new())?.into_iter().map(range);
    let ranges = ranges.collect::<PyResult<_>>()?;
    let regulations = regulations(&mut settings, Regulations::new(compare::DEFAULT_LENGTH))?;
    let (seed, races) = (settings.take("seed", None)?, settings.take("races", DEFAULT_RACES)?);
    let (pairs, max_pairs) = (settings.take("pairs", None)?, settings.take("max_pairs", None)?);
    let (is_solo, threads) = (settings.take("solo", false)?, threads(&mut settings, &rivals)?);
    let threads = if driver.is_callable() { 1 } else { threads };
    let (out, replays): (Option<PathBuf>, Option<PathBuf>) =
        (settings.take("out", None)?, settings.take("record", None)?);
    settings.finish()?;
    check_range("pairs", pairs.or(max_pairs).unwrap_or(1), compare::PAIRS).map_err(env_error)?;
    let spec = match &driver {
        DriverChoice::Named(name) => Some(DriverSpec::parse(name).map_err(value_error)?),
        _ => None,
    };
    if is_solo && !rivals.is_empty() {
        return Err(value_error("a solo search has no rivals"));
    } else if out.is_some() && spec.is_none() {
        return Err(value_error("out writes an entry, so the driver must be a name or a file"));
    }
    interruptible(py, threads, |caller| {
        let (rivals, options) = (entrants(rivals, caller)?, options(caller));
        let enter = |values: &Values| match &spec {
            Some(spec) => spec.clone().with_params(values.clone()).load(&rivals, &options),
            None => (driver.own_entrant(to_json(values), caller))
                .map_err(|error| DriverError::NoParams(error.to_string())),
        };
        let mut field = vec![enter(&Values::new()).map_err(value_error)?];
        field.extend(rivals.iter().cloned());
        let given = spec.iter().flat_map(|spec| &spec.params);
        let tracks = tracks.into_iter().map(|track| track.0).collect();
        let claims = Claims::default().drivers(&field, None::<PathBuf>).folder(&replays);
        let tuning = Tuning {
            start: given
                .filter_map(|(name, value)| Some((name.clone(), value.as_f64()?)))
                .collect(),
            company: if is_solo { Company::Solo } else { Company::Rivals(rivals.clone()) },
            regulations,
            races,
            check: pairs.map(Count::Fixed).or(max_pairs.map(Count::UntilSure)),
            replays,
            ..Tuning::new(
                &enter,
                ranges,
                tracks,
                seed.unwrap_or_else(chicane::meeting::seed::choose),
            )
        };
        let tuned = match spec.as_ref().zip(out.as_deref()) {
            Some((start, output)) => {
                let job = TuneJob { tuning, start, output, claims, adopts_seed: seed.is_none() };
                job.run(&caller.stop, |_| {})
            }
            None => {
                claims.check().map_err(claim_error)?;
                tuning.run(None, &caller.stop, |_| {})
            }
        };
        match tuned {
            Err(TuneError::Claim(error)) => Err(claim_error(error)),
            tuned => Ok(to_json(&tuned.map_err(value_error)?)),
        }
    })
}
