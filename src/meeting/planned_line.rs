//! The line that a driver plans, wherever it does its planning.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Length, Regulations};
use crate::driver::{Conditions, DebugData, Dropped, Entrant, WholeLine};
use crate::line::{Envelope, Line};
use crate::session::{Flow, GO_ON, Observer, SessionError, SessionSetup, briefing_of};
use crate::sim::Simulator;
use crate::stop::StopToken;
use crate::track::Track;

/// Why there is no line. Each text starts with the driver's name.
#[derive(Debug, thiserror::Error)]
pub enum PlannedLineError {
    /// The driver has no line, and sent none in a lap.
    #[error("{0} plans no line, or does not send it as debug data")]
    Missing(String),
    /// The car retired, for this reason, before the driver sent a line.
    #[error("{0} retired before it sent a line: {1}")]
    Retired(String, String),
    /// The line that the driver sent has this fault.
    #[error("{0} sent a line that cannot be drawn: {1}")]
    Unsound(String, String),
    /// The session could not be held, or was stopped.
    #[error(transparent)]
    Session(#[from] SessionError),
}

/// The line of an entrant's plan, or else the [whole line](DebugData::set_whole_line) that its driver
/// sends in a lap alone. A line without speeds gets the highest that its path allows.
pub fn planned_line(
    entrant: &Arc<dyn Entrant>,
    track: &Arc<Track>,
    conditions: Conditions,
    stop: &StopToken,
    on_caveat: impl FnOnce(&str),
) -> Result<Line, PlannedLineError> {
    let plan = entrant.plan_until(track, conditions, false, stop).map_err(SessionError::from)?;
    plan.caveat(false).inspect(|caveat| on_caveat(caveat));
    if let Some(line) = plan.line() {
        return Ok(line.clone());
    }
    let Conditions { surface, random_traction: noise } = conditions;
    let regulations = Regulations { surface, noise, ..Regulations::new(Length::Laps(1)) };
    let setup = SessionSetup::new(track, &regulations, briefing_of(&[&**entrant]), 1);
    let (mut drivers, mut listener) = ([plan.driver()], LineListener(None));
    let mut session = setup.start(&mut drivers).map_err(SessionError::from)?;
    session.run_with(&mut [&mut listener], stop)?;

    let (name, reason) = (entrant.name().to_owned(), setup.result(&session).cars.remove(0).reason);
    match (listener.0, reason) {
        (Some(sent), _) => sent
            .and_then(|WholeLine { points, speeds }| {
                let line = Line::through(track, &points, &Envelope::new(surface, 1.0))?;
                Ok(line.with_speeds(&points, &speeds))
            })
            .map_err(|fault| PlannedLineError::Unsound(name, fault)),
        (None, Some(reason)) => Err(PlannedLineError::Retired(name, reason)),
        (None, None) => Err(PlannedLineError::Missing(name)),
    }
}

/// Ends the session once it has a whole line, or the reason why one was dropped.
struct LineListener(Option<Result<WholeLine, String>>);

impl Observer for LineListener {
    fn wants_debug(&self) -> bool {
        true
    }

    fn on_debug(&mut self, _tick: u64, _entry: usize, data: &DebugData) {
        let refusal = data.dropped().filter(|why| *why == Dropped::WholeLine);
        self.0 = refusal.map(|why| Err(why.to_string())).or(data.whole_line().cloned().map(Ok));
    }

    fn after_tick(&mut self, _: &Simulator) -> Flow {
        if self.0.is_some() { Ok(ControlFlow::Break(())) } else { GO_ON }
    }
}
