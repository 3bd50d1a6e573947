//! Finding a driver from what the user typed.

use std::sync::Arc;

use super::{Conditions, Entrant, Novice, Plan, k1999};
use crate::text;
use crate::track::Track;

/// A driver that is part of the program.
#[derive(Clone, Copy)]
pub struct BuiltIn {
    pub name: &'static str,
    pub summary: &'static str,
    plan: fn(&Arc<Track>, Conditions) -> Arc<dyn Plan>,
}

pub const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "novice",
        summary: "reacts to the road ahead; short, and meant to be copied",
        plan: |_, _| Arc::new(Novice::default()),
    },
    BuiltIn {
        name: "k1999",
        summary: "follows a smoothed racing line (Coulom 2002, Appendix C)",
        plan: k1999::plan,
    },
    BuiltIn {
        name: "k1999-tuned",
        summary: "k1999, with its line improved by gradient descent on lap time",
        plan: k1999::plan_tuned,
    },
];

impl Entrant for BuiltIn {
    fn name(&self) -> &str {
        self.name
    }

    fn fingerprint(&self) -> String {
        format!("chicane {}", env!("CARGO_PKG_VERSION"))
    }

    fn plan(&self, track: &Arc<Track>, conditions: Conditions) -> Arc<dyn Plan> {
        (self.plan)(track, conditions)
    }
}

/// A driver that cannot be entered.
#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    #[error("no driver is called '{name}'; {}", match nearest {
        Some(nearest) => format!("did you mean '{nearest}'?"),
        None => "`chicane driver list` shows the drivers".into(),
    })]
    Unknown { name: String, nearest: Option<&'static str> },
}

/// The entrant that `name` means.
pub fn find(name: &str) -> Result<Arc<dyn Entrant>, DriverError> {
    if let Some(built_in) = BUILT_IN.iter().find(|driver| driver.name.eq_ignore_ascii_case(name)) {
        return Ok(Arc::new(*built_in));
    }
    let nearest = text::nearest(name, BUILT_IN.iter().map(|driver| driver.name));
    Err(DriverError::Unknown { name: name.to_owned(), nearest })
}
