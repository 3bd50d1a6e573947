//! Drivers that have been trained on the racer task.
//!
//! A [`Learned`] entrant is a trained file. Its drivers ask the file's policy for an acceleration
//! each tick. Nothing corrects the answer unless another car is near, or the car must
//! [recover](crate::sim::recover).
//!
//! An [`Agent`] is a policy that was trained elsewhere, on `env`: a saved [`SavedNetwork`], or any
//! [`AgentPolicy`].

mod agent;
mod assistant;
mod driver;
mod interface;
mod network;

use std::path::Path;
use std::sync::Arc;

use super::racecraft::Route;
use super::{Ace, Conditions, Driver, Entrant, Plan, PlanRequest, PlanResult, passing};
use crate::cockpit::{Cockpit, LINE_GRIP, Scenario};
use crate::files;
use crate::learn::{Policy, TrainedFile, TrainedFileError};
use crate::line::{Envelope, Line, LineCache, Margins};
use crate::stop::StopToken;
use crate::track::Track;
pub use agent::{Agent, AgentPolicy};
pub use assistant::Assistant;
pub(crate) use driver::LearnedDriver;
pub use interface::{ActionKind, Actuator, Interface, MAX_FRAME_SKIP, OFF_ROAD_LIMIT, Pits};
pub use network::{Activation, SavedLayer, SavedNetwork};

/// A policy that has no line passes along one that uses this share of grip, and keeps this margin in
/// feet. That line is about as quick as such a policy, so the policy can take over again.
const PASSING_GRIP: f64 = 0.8;
const PASSING_MARGIN: f64 = 6.0;

/// The fingerprint of a trained file, less its checkpoint, under this `version` of the driving code.
pub(super) fn file_fingerprint(file: &TrainedFile, version: u32) -> String {
    let content = crate::digest::of_bytes(&file.clone().slim().to_bytes());
    format!("{} {version} {content}", file.header.task)
}

/// The driver in any kind of trained `file`, which has been read from `path`.
pub fn open(path: &Path, file: &TrainedFile) -> Result<Arc<dyn Entrant>, TrainedFileError> {
    Ok(match file.header.task.as_str() {
        SavedNetwork::TASK => {
            Arc::new(SavedNetwork::open(path, file).map_err(|cause| cause.at(path))?)
        }
        Ace::TASK => Arc::new(Ace::open(path, file)?),
        _ => Arc::new(Learned::open(path, file)?),
    })
}

/// A trained racer, ready to be entered.
pub struct Learned {
    name: String,
    fingerprint: String,
    /// What the driver was trained for.
    pub scenario: Scenario,
    /// The value function.
    pub policy: Policy,
}

impl Learned {
    /// Raised whenever the same trained file drives differently.
    pub const VERSION: u32 = 2;

    /// The driver in a `file` that has been read from `path`, and is named after the file.
    pub fn open(path: &Path, file: &TrainedFile) -> Result<Self, TrainedFileError> {
        Self::read(path, file).map_err(|cause| cause.at(path))
    }

    fn read(path: &Path, file: &TrainedFile) -> Result<Self, TrainedFileError> {
        file.expect_task(Scenario::TASK)?;
        let (scenario, policy): (Scenario, Policy) = (file.setup()?, file.policy()?);
        scenario.check().map_err(|cause| TrainedFileError::malformed("setup", cause))?;
        if policy.function.input_count() != scenario.input_count() {
            let cause = "it does not take the task's features";
            return Err(TrainedFileError::malformed("policy", cause));
        }
        let fingerprint = file_fingerprint(file, Self::VERSION);
        Ok(Self { name: files::stem(path), fingerprint, scenario, policy })
    }

    /// A warning of how this race differs from the training, if it does.
    fn caveat(&self, track: &Track, conditions: Conditions) -> Option<String> {
        let Scenario { tracks, generated, surface, .. } = &self.scenario;
        let is_known = tracks.iter().any(|known| {
            known.width() == track.width() && known.layout().shapes == track.layout().shapes
        });
        let other_track = match &tracks[..] {
            _ if is_known || *generated > 0 => None,
            [only] if only.name() == track.name() => Some(format!("another {}", only.name())),
            [only] => Some(format!("{} only", only.name())),
            several => Some(format!("{} other tracks only", several.len())),
        };
        let other_surface = (*surface != conditions.surface).then(|| {
            format!("surface {}, not {}", u8::from(*surface), u8::from(conditions.surface))
        });
        let differences: Vec<_> = other_track.into_iter().chain(other_surface).collect();
        (!differences.is_empty()).then(|| {
            format!("it was trained for {}, and may leave the road", differences.join(" and for "))
        })
    }
}

impl Entrant for Learned {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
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
        let PlanRequest { track, conditions, cache, stop, .. } = request;
        let cockpit = Cockpit::sharing_lines(
            Arc::clone(track),
            &self.scenario,
            conditions.surface,
            cache,
            stop,
        )?;
        let share = if cockpit.line().is_some() { LINE_GRIP } else { PASSING_GRIP };
        let envelope = &Envelope::new(conditions.surface, share);
        let line = match cockpit.line() {
            Some(line) => line.clone(),
            None => request.planner(envelope, Margins::even(PASSING_MARGIN)).k1999()?,
        };
        Ok(Arc::new(LearnedPlan {
            route: Arc::new(passing::route(line, envelope)),
            cockpit: Arc::new(cockpit),
            policy: self.policy.clone(),
            caveat: self.caveat(track, conditions),
        }))
    }
}

struct LearnedPlan {
    route: Arc<Route>,
    cockpit: Arc<Cockpit>,
    policy: Policy,
    caveat: Option<String>,
}

impl Plan for LearnedPlan {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        let mut driver = LearnedDriver::new(&self.cockpit, &self.policy);
        driver.route = Some(Arc::clone(&self.route));
        Box::new(driver)
    }

    fn line(&self) -> Option<&Line> {
        self.cockpit.line()
    }

    fn caveat(&self, _: bool) -> Option<String> {
        self.caveat.clone()
    }
}
