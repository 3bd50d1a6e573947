//! Waiting for one reply, and the ways in which it can fail to come.

use std::time::{Duration, Instant};
use std::{fmt, io};

use crate::driver::Failure;
use crate::stop::StopToken;

/// The tick of the message that opens a session, and of its reply.
pub const NEW_SESSION: i64 = -1;
/// The longest wait between two looks at the stop token.
const SLICE: Duration = Duration::from_millis(100);

/// Why there is no reply.
#[derive(Debug, thiserror::Error)]
pub enum ExchangeError {
    /// The driver's own doing, and so a race result.
    #[error(transparent)]
    Driver(Failure),
    /// Chicane's or the machine's.
    #[error(transparent)]
    System(#[from] io::Error),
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

    /// Says what the driver did, and when.
    pub fn failure(&self, deed: impl fmt::Display) -> ExchangeError {
        ExchangeError::Driver(Failure(match self.tick {
            NEW_SESSION => format!("at start-up, the driver {deed}"),
            tick => format!("on tick {tick}, the driver {deed}"),
        }))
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
            let outcome = attempt(self.left.min(SLICE))?;
            // If it took longer, the job was suspended, and the driver with it.
            self.left = self.left.saturating_sub(started.elapsed().min(2 * SLICE));
            match outcome {
                Some(value) => return Ok(value),
                None if self.stop.is_stopped() => return Err(io::Error::other("stopped").into()),
                None => {}
            }
        }
        let seconds = self.limit.as_secs_f64();
        Err(self.failure(format_args!("timed out: it had not {done} in {seconds} s")))
    }
}
