//! The drivers that are part of the program.

use std::path::Path;
use std::sync::Arc;

use super::learned::Learned;
use super::{Ace, Champion, Conditions, Entrant, Novice, PlanRequest, PlanResult, k1999};
use crate::learn::{TrainedFile, TrainedFileError};
use crate::line::LineCache;
use crate::stop::StopToken;
use crate::track::Track;

/// The trained files of the built-in drivers. `docs` has the commands that trained them.
const FILES: &[(&str, &[u8])] = &[
    ("td", include_bytes!("../../drivers/td.policy")),
    ("neural", include_bytes!("../../drivers/neural.policy")),
    ("ace", include_bytes!("../../drivers/ace.policy")),
];

/// A driver that is part of the program.
#[derive(Clone, Copy)]
pub struct BuiltIn {
    /// What the user types.
    pub name: &'static str,
    /// Raised whenever the driver drives differently. A test of fixed races enforces that.
    pub version: u32,
    /// One line on how the driver drives.
    pub summary: &'static str,
    plan: fn(PlanRequest) -> PlanResult,
}

/// Every driver that is part of the program.
pub const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "novice",
        version: 1,
        summary: "reacts to the road ahead; short, and meant to be copied",
        plan: |_| Ok(Arc::new(Novice::default())),
    },
    BuiltIn {
        name: "k1999",
        version: 3,
        summary: "follows a smoothed racing line (Coulom 2002, Appendix C)",
        plan: |request| k1999::plan(|planner| planner.k1999(), request),
    },
    BuiltIn {
        name: "k1999-tuned",
        version: 3,
        summary: "k1999, with its line improved by gradient descent on lap time",
        plan: |request| k1999::plan(|planner| planner.k1999_tuned(), request),
    },
    BuiltIn {
        name: "td",
        version: 2,
        summary: "learned; sees only the wall straight ahead (Coulom 2002, §6.3)",
        plan: |request| load("td", Learned::open).plan_sharing(request),
    },
    BuiltIn {
        name: "neural",
        version: 2,
        summary: "learned; a value function drives it along a planned line",
        plan: |request| load("neural", Learned::open).plan_sharing(request),
    },
    BuiltIn {
        name: "champion",
        version: Champion::VERSION,
        summary: "drives the minimum-time line, and plans its way through traffic",
        plan: |request| Champion::default().plan_sharing(request),
    },
    BuiltIn {
        name: "ace",
        version: 2,
        summary: "learned by self-play; chooses how to pass and defend on the champion's line",
        plan: |request| load("ace", Ace::open).plan_sharing(request),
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
        self.plan_sharing(PlanRequest {
            track,
            conditions,
            has_company,
            cache: &LineCache::default(),
            stop,
        })
    }

    fn plan_sharing(&self, request: PlanRequest) -> PlanResult {
        request.stop.check()?;
        (self.plan)(request)
    }
}

/// The built-in driver of this name, in any case.
pub fn built_in(name: &str) -> Option<BuiltIn> {
    BUILT_IN.iter().find(|driver| driver.name.eq_ignore_ascii_case(name)).copied()
}

/// The trained file of the built-in driver with this name, if it has one.
pub fn built_in_file(name: &str) -> Option<TrainedFile> {
    let (_, bytes) = FILES.iter().find(|(known, _)| *known == name)?;
    Some(TrainedFile::from_bytes(bytes).expect("a shipped file is whole"))
}

fn load<T>(name: &str, open: fn(&Path, &TrainedFile) -> Result<T, TrainedFileError>) -> T {
    let file = built_in_file(name).expect("the driver has a file");
    open(name.as_ref(), &file).expect("a shipped driver fits its setup")
}
