//! Drives by a policy that was trained elsewhere, with the observations and actions of `env`.

use std::sync::Arc;

use super::{Actuator, Assistant, Interface, OFF_ROAD_LIMIT, Pits};
use crate::cockpit::{Cockpit, SensedCar, View};
use crate::driver::{Conditions, Driver, Entrant, Failure, Plan, PlanResult};
use crate::line::Line;
use crate::sim::{self, Controls, PitPhase, Situation, Surface};
use crate::stop::StopToken;
use crate::track::Track;

/// Anything that answers an observation with an action.
pub trait AgentPolicy: Send + Sync {
    /// Comes before the first action of each session.
    fn start(&self, _situation: &Situation) -> Result<(), Failure> {
        Ok(())
    }

    /// A failure retires the car.
    fn act(&self, observation: &[f32]) -> Result<Vec<f64>, Failure>;
}

/// An [`AgentPolicy`] as an entrant. The car drives exactly as in an episode, with two additions: a crew
/// sees to the fuel and repairs that the policy does not, and a lost car is led back to the road.
#[derive(Clone)]
pub struct Agent {
    /// The name in results.
    pub name: String,
    /// See [`Entrant::fingerprint`].
    pub fingerprint: String,
    /// See [`Entrant::has_memory`].
    pub has_memory: bool,
    /// The surfaces of the training, if they are known.
    pub surfaces: Vec<Surface>,
    /// The driver that a residual action is added to.
    pub base: Option<Arc<dyn Entrant>>,
    /// Whether the base drives differently than it did in the training.
    pub has_base_changed: bool,
    /// What the policy sees, and what its actions mean.
    pub interface: Interface,
    /// The policy.
    pub policy: Arc<dyn AgentPolicy>,
}

impl Agent {
    /// Raised whenever the same policy drives differently.
    pub const VERSION: u32 = 2;

    /// An agent that has no file.
    pub fn new(name: &str, interface: Interface, policy: Arc<dyn AgentPolicy>) -> Self {
        let (name, fingerprint) = (name.to_owned(), name.to_owned());
        Self {
            name,
            fingerprint,
            has_memory: true,
            surfaces: Vec::new(),
            base: None,
            has_base_changed: false,
            interface,
            policy,
        }
    }
}

impl Entrant for Agent {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn has_memory(&self) -> bool {
        self.has_memory
    }

    fn plan_until(
        &self,
        track: &Arc<Track>,
        conditions: Conditions,
        has_company: bool,
        stop: &StopToken,
    ) -> PlanResult {
        let cockpits = self.interface.sensors.cockpits(track, conditions.surface, stop)?;
        let base =
            self.base.as_ref().map(|base| base.plan_until(track, conditions, has_company, stop));
        Ok(Arc::new(AgentPlan { agent: self.clone(), cockpits, base: base.transpose()? }))
    }
}

struct AgentPlan {
    agent: Agent,
    cockpits: Vec<Cockpit>,
    base: Option<Arc<dyn Plan>>,
}

impl AgentPlan {
    fn actuator(&self) -> Actuator {
        Actuator::new(self.agent.interface.action, self.cockpits[0].surface)
    }
}

impl Plan for AgentPlan {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        let Interface { sensors, pits, .. } = &self.agent.interface;
        // A policy that sees its fuel, and was trained without pits, knows only a full tank.
        let fills_tank = pits.is_none() && sensors.views.contains(&View::State);
        let base = self.base.clone().map(Plan::driver);
        Box::new(AgentDriver {
            actuator: self.actuator(),
            assistant: Assistant::new(pits.or(Some(Pits::Crew)), fills_tank, base),
            observation: vec![0.0; sensors.size()],
            action: Vec::new(),
            step: None,
            is_lost: false,
            plan: self,
        })
    }

    fn line(&self) -> Option<&Line> {
        self.cockpits.iter().find_map(Cockpit::line).or_else(|| self.base.as_ref()?.line())
    }

    fn caveat(&self, has_company: bool) -> Option<String> {
        let (Agent { surfaces, interface, .. }, surface) = (&self.agent, self.cockpits[0].surface);
        let sees_cars = interface.sensors.neighbours > 0
            || interface.sensors.views.contains(&View::Lidar)
            || self.base.is_some();
        if !surfaces.is_empty() && !surfaces.contains(&surface) {
            let known: Vec<_> = surfaces.iter().map(|&known| u8::from(known).to_string()).collect();
            let (known, surface) = (known.join(" or "), u8::from(surface));
            Some(format!(
                "it was trained for surface {known}, not {surface}, and may leave the road"
            ))
        } else if self.agent.has_base_changed {
            Some("it was trained on another version of its base, and may leave the road".into())
        } else {
            (has_company && !sees_cars)
                .then(|| "it sees no other cars, and may run into them".into())
        }
    }
}

struct AgentDriver {
    plan: Arc<AgentPlan>,
    actuator: Actuator,
    assistant: Assistant,
    observation: Vec<f32>,
    action: Vec<f64>,
    /// The step of an episode that the action was chosen for.
    step: Option<u64>,
    is_lost: bool,
}

impl AgentDriver {
    fn race(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let AgentPlan { agent: Agent { interface, policy, .. }, cockpits, .. } = &*self.plan;
        let &Situation { me, cars, settings, tick, .. } = situation;
        let step = tick / u64::from(interface.frame_skip);
        if self.step.replace(step) != Some(step) {
            let fuel = if tick == 0 { self.assistant.starting_fuel() } else { me.fuel };
            let sensed = SensedCar { cockpits, me, cars, laps: settings.laps, fuel };
            interface.sensors.observe(&[sensed], &mut self.observation);
            self.action = policy.act(&self.observation)?;
        }
        let (action, size) = (&self.action, interface.action_size());
        if action.len() != size || !action.iter().all(|value| value.is_finite()) {
            return Err(Failure(format!("its action {action:?} is not {size} finite numbers")));
        }
        Ok(self.assistant.controls(&mut self.actuator, situation, action))
    }
}

impl Driver for AgentDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if situation.is_starting() {
            self.plan.agent.policy.start(situation)?;
            (self.actuator, self.step, self.is_lost) = (self.plan.actuator(), None, false);
        }
        self.assistant.consult(situation)?;
        let (me, road) = (situation.me, &situation.me.road);
        self.is_lost |=
            road.clearance() < -OFF_ROAD_LIMIT && me.pit.phase == PitPhase::None || road.backward;
        match sim::recover(me).filter(|_| self.is_lost) {
            Some(controls) => {
                self.step = None;
                Ok(self.assistant.with_advice(controls))
            }
            None => {
                self.is_lost = false;
                self.race(situation)
            }
        }
    }

    fn duplicate(&self) -> Option<Box<dyn Driver>> {
        if self.plan.agent.has_memory {
            return None;
        }
        Some(Box::new(Self {
            plan: Arc::clone(&self.plan),
            actuator: self.actuator.clone(),
            assistant: self.assistant.duplicate()?,
            observation: self.observation.clone(),
            action: self.action.clone(),
            ..*self
        }))
    }
}
