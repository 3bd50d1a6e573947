//! Waiting for one reply, and the ways in which it can fail to come.

use std::time::{Duration, Instant};
use std::{fmt, io};

use crate::driver::{Diagnosis, Failure, FailureKind};
use crate::stop::StopToken;
use crate::text::printable;

/// The tick of the message that opens a session, and of its reply.
pub const NEW_SESSION: i64 = -1;
/// The longest wait between two checks of the stop token.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Why there is no reply.
#[derive(Debug, thiserror::Error)]
pub enum ExchangeError {
    /// The driver's own doing, and so a race result.
    #[error(transparent)]
    Driver(Failure),
    /// Chicane's or the machine's doing.
    #[error(transparent)]
    System(#[from] io::Error),
}

impl ExchangeError {
    /// A driver that cannot be given a session at all.
    pub fn cannot_start(summary: String) -> Self {
        let diagnosis =
            Diagnosis { kind: FailureKind::CannotStart, tick: None, summary, words: None };
        Self::Driver(Failure::diagnosed(diagnosis, ""))
    }
}

/// When the reply to one message is due.
pub struct Deadline<'a> {
    pub tick: i64,
    limit: Duration,
    left: Duration,
    stop: &'a StopToken,
}

impl<'a> Deadline<'a> {
    pub fn after(limit: Duration, tick: i64, stop: &'a StopToken) -> Self {
        Self { tick, limit, left: limit, stop }
    }

    /// A failure on this tick. `deed` completes "the driver …", and quotes nothing of the driver's.
    pub fn failure(&self, kind: FailureKind, deed: impl fmt::Display) -> ExchangeError {
        ExchangeError::Driver(Failure::diagnosed(self.diagnosis(kind, deed), ""))
    }

    /// The same, with the driver's own `words` quoted after a `lead_in`.
    pub fn failure_quoting(
        &self,
        kind: FailureKind,
        deed: impl fmt::Display,
        lead_in: &str,
        words: &[u8],
    ) -> ExchangeError {
        let words = excerpt(words);
        let details = format!("{lead_in} '{words}'");
        let diagnosis = Diagnosis { words: Some(words), ..self.diagnosis(kind, deed) };
        ExchangeError::Driver(Failure::diagnosed(diagnosis, &details))
    }

    fn diagnosis(&self, kind: FailureKind, deed: impl fmt::Display) -> Diagnosis {
        let tick = u64::try_from(self.tick).ok();
        let when = tick.map_or("at start-up".into(), |tick| format!("on tick {tick}"));
        Diagnosis { kind, tick, summary: format!("{when}, the driver {deed}"), words: None }
    }

    /// Repeats `attempt`, which is told how long it may block, until it gives something. The
    /// driver is late if it has not `done` its part by the deadline.
    pub fn wait<T>(
        &mut self,
        done: &str,
        mut attempt: impl FnMut(Duration) -> io::Result<Option<T>>,
    ) -> Result<T, ExchangeError> {
        while !self.left.is_zero() {
            let started = Instant::now();
            let outcome = attempt(self.left.min(POLL_INTERVAL))?;
            // If an attempt took longer, the job was suspended, and the driver with it.
            self.left = self.left.saturating_sub(started.elapsed().min(2 * POLL_INTERVAL));
            match outcome {
                Some(value) => return Ok(value),
                None if self.stop.is_stopped() => return Err(io::Error::other("stopped").into()),
                None => {}
            }
        }
        let seconds = self.limit.as_secs_f64();
        Err(self.failure(
            FailureKind::TimedOut,
            format_args!("timed out: it had not {done} in {seconds} s"),
        ))
    }
}

/// The start of a driver's text, fit for a result.
pub fn excerpt(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let mut letters = text.trim().chars();
    let start: String = letters.by_ref().take(100).collect();
    printable(&start) + if letters.next().is_some() { "…" } else { "" }
}
