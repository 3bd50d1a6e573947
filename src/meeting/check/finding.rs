//! What a trial of a driver comes to.

use serde::Serialize;

/// How a driver did in one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// There is nothing to mend.
    Ok,
    /// The driver can race, and could do better.
    Advice,
    /// The driver broke the protocol, which ends the trials.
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

impl Finding {
    pub(super) fn ok(check: &'static str, detail: impl Into<String>) -> Self {
        Self { check, grade: Grade::Ok, detail: detail.into() }
    }

    pub(super) fn advice(check: &'static str, detail: impl Into<String>) -> Self {
        Self { check, grade: Grade::Advice, detail: detail.into() }
    }
}
