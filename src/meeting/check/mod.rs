//! Putting one driver through some trials, each of which comes to a [`Finding`].

mod trials;

use std::sync::Arc;

use serde::Serialize;

use crate::driver::{Abort, Conditions, Entrant};
use crate::sim::{Car, RoadPosition, Settings, SetupError, Simulator};
use crate::stop::StopToken;
use crate::track::Track;
use trials::Trials;

/// The laps of most trials.
const LAPS: u32 = 3;

/// How a driver did in one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// There is nothing to mend.
    Ok,
    /// It can race, and could do better.
    Advice,
    /// It broke the protocol, which ends the trials.
    Failed,
}

/// The outcome of one check.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The check's name.
    pub check: &'static str,
    /// How the driver did.
    #[serde(rename = "verdict")]
    pub grade: Grade,
    /// What was seen, and what to do about it.
    pub detail: String,
}

/// What kept the trials from being held. It is not the driver's doing.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    /// The track has no room for them.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The machine failed.
    #[error(transparent)]
    Abort(#[from] Abort),
}

/// Runs the trials, up to the first that the driver fails or until `stop` is stopped.
pub fn run(
    entrant: &dyn Entrant,
    track: &Arc<Track>,
    stop: &StopToken,
) -> Result<Vec<Finding>, CheckError> {
    Simulator::new(Arc::clone(track), Settings::race(2, LAPS))?;
    let mut findings = Vec::new();
    let Ok(plan) = entrant.plan_until(track, Conditions::default(), true, stop) else {
        return Ok(findings);
    };
    match (Trials { entrant, plan, track, stop }).run_all(&mut findings) {
        Err(Halt::Breach(finding)) => findings.push(finding),
        Err(Halt::Abort(abort)) if abort != Abort::Stopped => return Err(abort.into()),
        _ => {}
    }
    Ok(findings)
}

/// What ends the trials early.
enum Halt {
    Breach(Finding),
    Abort(Abort),
}

impl Finding {
    fn ok(check: &'static str, detail: impl Into<String>) -> Self {
        Self { check, grade: Grade::Ok, detail: detail.into() }
    }

    fn advice(check: &'static str, detail: impl Into<String>) -> Self {
        Self { check, grade: Grade::Advice, detail: detail.into() }
    }

    /// A retirement for `reason` during `check`. It is filed under its own kind, if it has one.
    fn breach(check: &'static str, reason: &str, tick: u64, car: &Car) -> Self {
        let RoadPosition { segment, distance, to_right, .. } = car.road;
        let place = format!(
            "the car was in segment {segment}, {distance:.0} ft past the line and {to_right:.0} ft \
             from the right wall, at {:.0} ft/s",
            car.speed
        );
        let detail = match reason {
            _ if reason.starts_with("at start-up") => reason.to_owned(),
            _ if reason.starts_with("on tick") => format!("{reason}; {place}"),
            _ => format!("on tick {tick}, {reason}; {place}"),
        };
        // What follows a quotation mark is the driver's own text.
        let check = match reason.split('\'').next().unwrap_or_default() {
            words if words.contains("NaN") => "sends finite numbers",
            _ if check != trials::PROTOCOL => check,
            _ if tick == 0 => trials::STARTS,
            words if words.contains("timed out") => trials::IN_TIME,
            _ => check,
        };
        Self { check, grade: Grade::Failed, detail }
    }
}
