//! Drivers that have learned racecraft, of which `ace` is the one that is built in.
//!
//! Every few ticks a network chooses a drift across the champion's line, and a pace. A `servo` turns
//! the choice into controls. With no car in sight, the car returns to the line. The network races
//! for places, and the champion's planner deals with the start and with cars on another lap.

mod pacer;
mod servo;

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

pub(crate) use pacer::Pacer;
pub(crate) use servo::{PERIOD, Servo};

use super::champion::{ChampionPlan, Preparation};
use super::learned::file_fingerprint;
use super::racecraft::{Route, TrafficPlanner, stakes};
use super::{Conditions, Crew, Driver, Entrant, Failure, Params, Plan, PlanRequest, PlanResult};
use crate::cockpit::racecraft::{INPUTS, Rival, VERSION};
use crate::files;
use crate::learn::ppo::{Activations, PolicyNetwork};
use crate::learn::{TrainedFile, TrainedFileError};
use crate::line::{Line, LineCache};
use crate::sim::{Controls, Situation};
use crate::stop::{StopToken, Stopped};
use crate::track::Track;

/// Feet from the line, counting a second of drift, within which a lone car needs no network.
const NEAR_LINE: f64 = 2.0;

/// Racing for a place burns more than the line does.
const PARAMS: Params = Params { fuel_factor: 1.06, fuel_reserve: 1.2, ..Params::DEFAULT };

/// A network that was trained by `train racecraft`, ready to be entered.
pub struct Ace {
    name: String,
    fingerprint: String,
    network: Arc<PolicyNetwork>,
}

impl Ace {
    /// The task's name in trained files.
    pub const TASK: &str = "racecraft";

    /// Raised whenever the same trained file drives differently.
    pub const VERSION: u32 = 2;

    /// The driver in a `file` that has been read from `path`, and is named after the file.
    pub fn open(path: &Path, file: &TrainedFile) -> Result<Self, TrainedFileError> {
        Self::read(path, file).map_err(|cause| cause.at(path))
    }

    fn read(path: &Path, file: &TrainedFile) -> Result<Self, TrainedFileError> {
        #[derive(Deserialize)]
        struct AceSetup {
            observation_version: u32,
        }
        file.expect_task(Self::TASK)?;
        let (AceSetup { observation_version }, network): (_, PolicyNetwork) =
            (file.setup()?, file.policy()?);
        if observation_version != VERSION {
            let cause =
                format!("it sees version {observation_version} of the inputs, not {VERSION}");
            return Err(TrainedFileError::malformed("setup", cause));
        } else if network.input_count() != INPUTS || !network.is_finite() {
            return Err(TrainedFileError::malformed("policy", "it is no network for this task"));
        }
        let fingerprint = file_fingerprint(file, Self::VERSION);
        Ok(Self { name: files::stem(path), fingerprint, network: Arc::new(network) })
    }

    /// The trained network.
    pub fn network(&self) -> &PolicyNetwork {
        &self.network
    }
}

impl Entrant for Ace {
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
        Ok(ChampionLines::plan(request)?.driven_by(&self.network))
    }
}

/// The champion's lines for one track, which any number of networks can share.
#[derive(Clone)]
pub(crate) struct ChampionLines(Arc<ChampionPlan>);

impl ChampionLines {
    pub fn plan(request: PlanRequest) -> Result<Self, Stopped> {
        Ok(Self(Arc::new(ChampionPlan::new(&PARAMS, request)?)))
    }

    /// The route for a car in company.
    pub fn route(&self) -> &Route {
        &self.0.preparation(true).route
    }

    pub fn driven_by(&self, network: &Arc<PolicyNetwork>) -> Arc<dyn Plan> {
        Arc::new(AcePlan { lines: Arc::clone(&self.0), network: Arc::clone(network) })
    }
}

struct AcePlan {
    lines: Arc<ChampionPlan>,
    network: Arc<PolicyNetwork>,
}

impl Plan for AcePlan {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        let alone = Arc::clone(&self.lines).driver();
        Box::new(AceDriver { plan: self, alone, session: None, activations: Default::default() })
    }

    fn line(&self) -> Option<&Line> {
        self.lines.line()
    }

    fn caveat(&self, has_company: bool) -> Option<String> {
        self.lines.caveat(has_company)
    }
}

struct AceDriver {
    plan: Arc<AcePlan>,
    /// The champion, which drives when there is no other car. The network never trains alone.
    alone: Box<dyn Driver>,
    session: Option<AceSession>,
    activations: Activations,
}

#[derive(Clone)]
struct AceSession {
    servo: Servo,
    crew: Crew,
    /// The champion's planner. It drives from the grid and among lapped cars, and then on until the
    /// car is back on its line.
    planner: TrafficPlanner,
    is_planning: bool,
}

impl Driver for AceDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if situation.settings.grid.len() == 1 {
            return self.alone.drive(situation);
        }
        let Preparation { route, crew, .. } = self.plan.lines.preparation(true);
        let is_new = situation.is_starting() || self.session.is_none();
        if is_new {
            self.session = None;
        }
        let AceSession { servo, crew, planner, is_planning } =
            self.session.get_or_insert_with(|| AceSession {
                servo: Servo::new(situation.settings.surface, 1.0),
                crew: crew.clone(),
                planner: TrafficPlanner::new(route, situation),
                is_planning: true,
            });
        if is_new || situation.tick.is_multiple_of(PERIOD) {
            let observer = &mut servo.observer;
            observer.update(route, situation);
            let is_near_line = observer.place.offset.abs() + observer.place.drift.abs() < NEAR_LINE;
            let is_on_another_lap =
                |rival: &Rival| stakes::is_on_another_lap(situation, &situation.cars[rival.index]);
            *is_planning =
                observer.rivals.iter().any(is_on_another_lap) || *is_planning && !is_near_line;
            let action = if *is_planning || observer.rivals.is_empty() && is_near_line {
                servo::ON_LINE
            } else {
                let mut inputs = [0.0; INPUTS];
                observer.write_inputs(route, situation, servo.top_pace, &mut inputs);
                self.plan.network.likeliest(&inputs, &mut self.activations)
            };
            servo.apply_action(route, situation, action);
        }
        let mut controls = if *is_planning {
            planner.controls(route, situation, false, &mut servo.tyres)
        } else {
            // Every second tick is enough to learn the habits of a car that will be lapped.
            if situation.tick % 2 == 1 {
                planner.observe(route, situation, |car| stakes::is_on_another_lap(situation, car));
            }
            servo.controls(route, situation)
        };
        crew.attend(situation, route.line.lap_time(), &mut controls);
        (servo.coasting, planner.coasting) = (crew.coasting(), crew.coasting());
        Ok(controls)
    }

    fn duplicate(&self) -> Option<Box<dyn Driver>> {
        let (plan, alone) = (Arc::clone(&self.plan), self.alone.duplicate()?);
        let (session, activations) = (self.session.clone(), Activations::default());
        Some(Box::new(Self { plan, alone, session, activations }))
    }
}
