//! The editions of the rules.

use serde::{Deserialize, Serialize};

/// Which rules a session runs under. An old edition only serves to verify old replays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub(crate) enum Edition {
    /// Any track is driven, every crossing of the line counts, and a car hits only those in its
    /// own segment and the next.
    First = 1,
    Current = 2,
}

impl Edition {
    /// The edition of a file that names none.
    pub fn first() -> Self {
        Self::First
    }
}

impl From<Edition> for u32 {
    fn from(edition: Edition) -> Self {
        edition as Self
    }
}

impl TryFrom<u32> for Edition {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        let edition =
            [Self::First, Self::Current].into_iter().find(|&known| known as u32 == number);
        edition.ok_or_else(|| format!("edition {number} of the rules is unknown to this version"))
    }
}
