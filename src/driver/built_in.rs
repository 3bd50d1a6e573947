//! The drivers that are part of the program.

use std::sync::Arc;

use super::{Champion, Conditions, Entrant, Novice, PlanResult, ace, k1999, learned};
use crate::stop::StopToken;
use crate::track::Track;

/// A driver that is part of the program.
#[derive(Clone, Copy)]
pub struct BuiltIn {
    /// What the user types.
    pub name: &'static str,
    /// Raised whenever the driver drives differently. A test of fixed races enforces that.
    pub version: u32,
    /// One line on how the driver drives.
    pub summary: &'static str,
    plan: fn(&Arc<Track>, Conditions, bool, &StopToken) -> PlanResult,
}

/// Every driver that is part of the program.
pub const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "novice",
        version: 1,
        summary: "reacts to the road ahead; short, and meant to be copied",
        plan: |_, _, _, _| Ok(Arc::new(Novice::default())),
    },
    BuiltIn {
        name: "k1999",
        version: 1,
        summary: "follows a smoothed racing line (Coulom 2002, Appendix C)",
        plan: |track, conditions, _, stop| {
            k1999::plan(|planner| planner.k1999(), track, conditions, stop)
        },
    },
    BuiltIn {
        name: "k1999-tuned",
        version: 1,
        summary: "k1999, with its line improved by gradient descent on lap time",
        plan: |track, conditions, _, stop| {
            k1999::plan(|planner| planner.k1999_tuned(), track, conditions, stop)
        },
    },
    BuiltIn {
        name: "td",
        version: 1,
        summary: "learned; sees only the wall straight ahead (Coulom 2002, §6.3)",
        plan: |track, conditions, company, stop| {
            learned::TD.plan_until(track, conditions, company, stop)
        },
    },
    BuiltIn {
        name: "neural",
        version: 1,
        summary: "learned; a value function drives it along a planned line",
        plan: |track, conditions, company, stop| {
            learned::NEURAL.plan_until(track, conditions, company, stop)
        },
    },
    BuiltIn {
        name: "champion",
        version: Champion::VERSION,
        summary: "drives the minimum-time line, and plans its way through traffic",
        plan: |track, conditions, has_company, stop| {
            Champion::default().plan_until(track, conditions, has_company, stop)
        },
    },
    BuiltIn {
        name: "ace",
        version: 1,
        summary: "learned by self-play; chooses how to pass and defend on the champion's line",
        plan: |track, conditions, company, stop| {
            ace::ACE.plan_until(track, conditions, company, stop)
        },
    },
];

impl Entrant for BuiltIn {
    fn name(&self) -> &str {
        self.name
    }

    fn fingerprint(&self) -> String {
        let champion = Champion::default();
        match self.name == champion.name() {
            true => champion.fingerprint(),
            false => format!("{} {}", self.name, self.version),
        }
    }

    fn has_memory(&self) -> bool {
        false
    }

    fn plan_until(
        &self,
        track: &Arc<Track>,
        conditions: Conditions,
        has_company: bool,
        stop: &StopToken,
    ) -> PlanResult {
        stop.check()?;
        (self.plan)(track, conditions, has_company, stop)
    }
}

/// The built-in driver of this name, in any case.
pub fn built_in(name: &str) -> Option<BuiltIn> {
    BUILT_IN.iter().find(|driver| driver.name.eq_ignore_ascii_case(name)).copied()
}
