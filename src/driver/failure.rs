//! Why a driver gives no controls: by its own doing, or by the machine's.

use serde::{Deserialize, Serialize};

/// Why a driver gives no controls. `Failure("out of ideas".into())` makes one.
///
/// A failure retires the car, and is a race result. The exception is one made from an [`Abort`],
/// which leaves the session without a result. So a driver that wraps another needs only `?`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{text}")]
pub struct Failure {
    text: String,
    cause: Option<Box<Cause>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Cause {
    Driver(Diagnosis),
    Machine(Abort),
}

/// A driver's failure, for the reason that it gives.
#[expect(non_snake_case, reason = "it is the type's constructor")]
pub fn Failure(reason: String) -> Failure {
    Failure { text: reason, cause: None }
}

impl Failure {
    /// A failure that Chicane has observed. `details` follows the summary in the failure's text,
    /// and may quote the driver.
    pub fn diagnosed(diagnosis: Diagnosis, details: &str) -> Self {
        let text = diagnosis.summary.clone() + details;
        Self { text, cause: Some(Box::new(Cause::Driver(diagnosis))) }
    }

    /// What Chicane observed, unless the driver reported the failure itself.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        match self.cause.as_deref()? {
            Cause::Driver(diagnosis) => Some(diagnosis),
            Cause::Machine(_) => None,
        }
    }

    /// Parts the driver's own failure (`Ok`) from an abort (`Err`), which `?` can then pass on.
    pub fn unless_abort(self) -> Result<Self, Abort> {
        self.abort().cloned().map_or(Ok(self), Err)
    }

    /// The abort that this failure carries, if the driver is not to blame.
    pub fn abort(&self) -> Option<&Abort> {
        match self.cause.as_deref()? {
            Cause::Driver(_) => None,
            Cause::Machine(abort) => Some(abort),
        }
    }
}

impl From<Abort> for Failure {
    fn from(abort: Abort) -> Self {
        Self { text: abort.to_string(), cause: Some(Box::new(Cause::Machine(abort))) }
    }
}

/// A driver's failure, with Chicane's words and the driver's kept apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// What went wrong.
    pub kind: FailureKind,
    /// The tick that was not answered, or `None` at start-up.
    pub tick: Option<u64>,
    /// What happened and when, in Chicane's words.
    pub summary: String,
    /// The driver's last message, bad reply or panic, which may hold its code or a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
}

/// The ways in which Chicane sees a driver fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The driver's program could not be started, or cannot take its parameters or this field.
    CannotStart,
    /// The driver's process exited, or closed its output.
    Exited,
    /// A signal or an exception ended the driver's process, or the driver panicked.
    Crashed,
    /// The driver did not answer within its time limit.
    TimedOut,
    /// The driver sent something that the protocol does not allow.
    BadReply,
    /// The driver sent a control that is NaN, infinite or missing.
    NotFinite,
    /// The driver used too much processor time, memory or disk, or too many processes.
    OverLimit,
}

/// Why a session cannot go on, through no fault of any driver. It is never a race result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Abort {
    /// A stop was asked for.
    #[error("interrupted")]
    Stopped,
    /// Chicane or the machine failed, as when there are no more open files or processes.
    #[error("cannot run the driver {driver}: {cause}")]
    Fault {
        /// The name of the driver that could not be asked.
        driver: String,
        /// What the system said.
        cause: String,
    },
}
