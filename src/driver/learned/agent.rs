//! Drives by a policy that was trained elsewhere, with the observations and actions of `env`.

use std::sync::Arc;

use super::{Actuator, Interface, OFF_ROAD_LIMIT};
use crate::cockpit::Cockpit;
use crate::driver::{Conditions, Crew, Driver, Entrant, Failure, Plan, PlanResult};
use crate::line::Line;
use crate::sim::model::TANK;
use crate::sim::{self, Controls, Situation, Surface};
use crate::stop::StopToken;
use crate::track::Track;

/// Anything that answers an observation with an action.
pub trait AgentPolicy: Send + Sync {
    /// Comes before the first action of each session.
    fn start(&self, _situation: &Situation) -> Result<(), Failure> {
        Ok(())
    }

    /// A failure retires the car.
    fn act(&self, observation: &[f32]) -> Result<[f64; 2], Failure>;
}

/// An [`AgentPolicy`] as an entrant. The car drives exactly as in an episode, with two additions: a crew
/// calls it in for fuel and repairs, and a lost car is led back to the road.
#[derive(Clone)]
pub struct Agent {
    /// The name in results.
    pub name: String,
    /// See [`Entrant::fingerprint`].
    pub fingerprint: String,
    /// See [`Entrant::has_memory`].
    pub has_memory: bool,
    /// The surface of the training, if known.
    pub surface: Option<Surface>,
    /// What the policy sees, and what its actions mean.
    pub interface: Interface,
    /// The policy.
    pub policy: Arc<dyn AgentPolicy>,
}

impl Agent {
    /// Raised whenever the same policy drives differently.
    pub const VERSION: u32 = 1;

    /// An agent that has no file.
    pub fn new(name: &str, interface: Interface, policy: Arc<dyn AgentPolicy>) -> Self {
        let (name, fingerprint) = (name.to_owned(), name.to_owned());
        Self { name, fingerprint, has_memory: true, surface: None, interface, policy }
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
        Conditions { surface, .. }: Conditions,
        _has_company: bool,
        stop: &StopToken,
    ) -> PlanResult {
        let cockpit = self.interface.sensors.cockpit(track, surface, stop)?;
        Ok(Arc::new(AgentPlan { agent: self.clone(), cockpit }))
    }
}

struct AgentPlan {
    agent: Agent,
    cockpit: Cockpit,
}

impl Plan for AgentPlan {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(AgentDriver::new(self))
    }

    fn line(&self) -> Option<&Line> {
        self.cockpit.line()
    }

    fn caveat(&self, has_company: bool) -> Option<String> {
        match self.agent.surface {
            Some(surface) if surface != self.cockpit.surface => Some(format!(
                "it was trained for surface {}, not {}, and may leave the road",
                u8::from(surface),
                u8::from(self.cockpit.surface)
            )),
            _ => (has_company && self.agent.interface.sensors.neighbours == 0)
                .then(|| "it sees no other cars, and may run into them".into()),
        }
    }
}

struct AgentDriver {
    plan: Arc<AgentPlan>,
    actuator: Actuator,
    crew: Crew,
    observation: Vec<f32>,
    action: [f64; 2],
    /// How much longer the action is held.
    ticks_left: u32,
    is_lost: bool,
}

impl AgentDriver {
    fn new(plan: Arc<AgentPlan>) -> Self {
        let interface = plan.agent.interface;
        Self {
            actuator: Actuator::new(interface.action, plan.cockpit.surface),
            crew: Crew::default(),
            observation: vec![0.0; interface.sensors.size()],
            action: [0.0; 2],
            ticks_left: 0,
            is_lost: false,
            plan,
        }
    }

    fn race(&mut self, &Situation { me, cars, .. }: &Situation) -> Result<Controls, Failure> {
        let AgentPlan { agent, cockpit } = &*self.plan;
        if self.ticks_left == 0 {
            agent.interface.sensors.observe(cockpit, me, cars, &mut self.observation);
            self.action = agent.policy.act(&self.observation)?;
            self.ticks_left = agent.interface.frame_skip;
        }
        if !self.action.iter().all(|value| value.is_finite()) {
            return Err(Failure(format!("its action {:?} is not finite", self.action)));
        }
        self.ticks_left -= 1;
        self.actuator.set_action(me, self.action);
        Ok(self.actuator.controls(me))
    }
}

impl Driver for AgentDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if situation.is_starting() {
            self.plan.agent.policy.start(situation)?;
            *self = Self::new(Arc::clone(&self.plan));
        }
        let road = &situation.me.road;
        self.is_lost |= road.clearance() < -OFF_ROAD_LIMIT || road.backward;
        let mut controls = match sim::recover(situation.me).filter(|_| self.is_lost) {
            Some(controls) => {
                self.ticks_left = 0;
                controls
            }
            None => {
                self.is_lost = false;
                self.race(situation)?
            }
        };
        self.crew.attend(situation, situation.track.length() / 80.0, &mut controls);
        Ok(Controls { fuel: TANK, ..controls })
    }
}
