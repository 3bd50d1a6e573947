//! One driver alone against the clock.

use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use super::Session;
use crate::driver::{Abort, Entrant};
use crate::sim::model::TANK;
use crate::sim::{Settings, SetupError};
use crate::stop::StopToken;
use crate::track::Track;

#[derive(Clone, Debug, Serialize)]
pub struct BenchResult {
    pub track: String,
    pub driver: String,
    /// Laps completed.
    pub laps: usize,
    pub best_lap_s: Option<f64>,
    pub best_mph: Option<f64>,
    pub damage: u32,
    /// Wall-clock time to plan and to answer the first tick, on which RARS robots do their planning.
    pub plan_s: f64,
    /// Why the car retired, if it did.
    pub reason: Option<String>,
    #[serde(skip)]
    pub caveat: Option<String>,
}

/// A run that has no result.
#[derive(Debug, thiserror::Error)]
pub enum BenchError {
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Abort(#[from] Abort),
}

/// Five laps on the hard surface, with a full tank and steady grip.
pub fn default_settings() -> Settings {
    Settings { fuel: Some(TANK), ..Settings::race(1, 5) }
}

/// Runs an entrant's car until the session is over or `stop` is stopped.
pub fn run(
    track: &Arc<Track>,
    entrant: &dyn Entrant,
    mut settings: Settings,
    stop: &StopToken,
) -> Result<BenchResult, BenchError> {
    settings.briefing.names = vec![entrant.name().to_owned()];
    let started = Instant::now();
    let plan =
        entrant.plan_until(track, (&settings).into(), false, stop).or(Err(Abort::Stopped))?;
    let caveat = plan.caveat(false);
    let mut drivers = [plan.driver()];
    let mut session = Session::new(Arc::clone(track), settings, &mut drivers)?;
    session.step();
    let plan_s = started.elapsed().as_secs_f64();
    while !session.is_over() && !stop.is_stopped() {
        session.run_for(100);
    }
    session.check()?;

    let car = session.result(&[entrant.name()], 0).cars.remove(0);
    Ok(BenchResult {
        track: track.name().to_owned(),
        driver: car.driver,
        laps: car.laps,
        best_lap_s: car.best_lap_s,
        best_mph: car.best_mph,
        damage: car.damage,
        plan_s,
        reason: car.reason,
        caveat,
    })
}
