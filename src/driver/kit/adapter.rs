//! A pilot as a driver, and a built-in driver as a pilot.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;

use super::answer::CommandServo;
use super::{Answer, CarView, Circuit, Command, KitSession};
use crate::driver::{BuiltIn, Conditions, Crew, DebugData, Driver, Entrant, Failure, Plan};
use crate::sim::{Controls, Situation};
use crate::stop::{StopToken, Stopped};
use crate::track::Track;

/// Feet a second of a typical lap, from which the crew guesses the fuel. A line would say too
/// little, as a pilot that changes lanes burns more.
const TYPICAL_SPEED: f64 = 80.0;

/// The user's part of a driver. It drives one car.
pub trait Pilot: Send {
    /// Comes before each practice, qualifying run and race.
    fn start(&mut self, session: &Arc<KitSession>) -> Result<Assists, Failure>;

    /// Comes on every tick, even while the rules or the recovery are steering.
    fn drive(&mut self, car: CarView) -> Result<Answer, Failure>;
}

/// The help that a pilot wants in a session.
#[derive(Clone, Copy, Debug)]
pub struct Assists {
    /// Whether a [`Crew`] chooses the starting fuel and calls for stops.
    pub crew: bool,
    /// Whether a car that is deep in the grass, or going backward, is led back to the road.
    pub recovery: bool,
    /// See [`Controls::side_vision`].
    pub side_vision: bool,
}

/// A kind of [`Pilot`] as an entrant.
#[derive(Clone)]
pub struct KitEntrant {
    /// The name in results.
    pub name: String,
    /// See [`Entrant::params`].
    pub params: BTreeMap<String, f64>,
    /// Makes the pilot of one car.
    pub make_pilot: Arc<dyn Fn() -> Box<dyn Pilot> + Send + Sync>,
}

impl Entrant for KitEntrant {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> String {
        format!("{} {:?}", self.name, self.params)
    }

    fn params(&self) -> Option<BTreeMap<String, f64>> {
        Some(self.params.clone())
    }

    fn plan(&self, track: &Arc<Track>, conditions: Conditions) -> Arc<dyn Plan> {
        let circuit = Circuit::new(Arc::clone(track), conditions.surface);
        Arc::new(KitPlan { entrant: self.clone(), circuit })
    }
}

struct KitPlan {
    entrant: KitEntrant,
    circuit: Arc<Circuit>,
}

impl Plan for KitPlan {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        let (pilot, circuit) = ((self.entrant.make_pilot)(), Arc::clone(&self.circuit));
        Box::new(KitDriver { pilot, circuit, state: None, debug: DebugData::default() })
    }
}

struct KitDriver {
    pilot: Box<dyn Pilot>,
    circuit: Arc<Circuit>,
    state: Option<(Arc<KitSession>, Assists, CommandServo, Crew)>,
    debug: DebugData,
}

impl Driver for KitDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if situation.is_starting() || self.state.is_none() {
            let session = KitSession::new(Arc::clone(&self.circuit), situation);
            let assists = self.pilot.start(&session)?;
            let servo = CommandServo::new(self.circuit.surface, assists.recovery);
            self.state = Some((session, assists, servo, Crew::default()));
        }
        let (session, assists, servo, crew) = self.state.as_mut().expect("it was set above");
        let lap_time = situation.track.length() / TYPICAL_SPEED;
        let attend = |crew: &mut Crew, mut controls: Controls| {
            if assists.crew {
                crew.attend(situation, lap_time, &mut controls);
            }
            Controls { side_vision: assists.side_vision, ..controls }
        };
        let starting = situation.is_starting().then(Crew::default);
        let fuel = starting.map_or(0.0, |mut crew| attend(&mut crew, Controls::default()).fuel);
        let mut answer = self.pilot.drive(CarView::new(session, situation, servo.clone(), fuel))?;

        if let Some(line) = answer.line.filter(|_| situation.is_starting())
            && answer.debug.whole_line().is_none()
        {
            answer.debug.set_whole_line((&line.line).into());
        }
        let assisted = attend(crew, servo.controls(situation.me, answer.command));
        let controls = answer.built_in.map_or(assisted, |own| {
            let Controls { alpha, vc, .. } = servo.obey(situation.me, answer.command);
            Controls { alpha, vc, pit: None, ..own }
        });
        self.debug = answer.debug;
        let (fuel, pit) = (answer.fuel.unwrap_or(controls.fuel), answer.pit.or(controls.pit));
        Ok(Controls { fuel, pit, ..controls })
    }

    fn debug(&self, _: &Situation, data: &mut DebugData) {
        data.clone_from(&self.debug);
    }
}

/// A built-in driver that a pilot may ask on any tick.
pub struct BuiltInPilot {
    entrant: BuiltIn,
    driving: Option<(Arc<KitSession>, Box<dyn Driver>)>,
}

impl BuiltInPilot {
    /// A pilot that has yet to start.
    pub fn new(entrant: BuiltIn) -> Self {
        Self { entrant, driving: None }
    }

    /// Whether the pilot has started this `session`.
    pub fn is_in(&self, session: &Arc<KitSession>) -> bool {
        self.driving.as_ref().is_some_and(|(own, _)| Arc::ptr_eq(own, session))
    }

    /// Plans for a session, unless the session's circuit has the plan already.
    pub fn start(&mut self, session: &Arc<KitSession>, stop: &StopToken) -> Result<(), Stopped> {
        let plan = session.circuit.plan_of(self.entrant, &session.settings, stop)?;
        self.driving = Some((Arc::clone(session), plan.driver()));
        Ok(())
    }

    /// What the driver would do, with its own starting fuel, stops and recovery.
    pub fn drive(&mut self, car: &CarView) -> Result<Answer, Failure> {
        let (_, driver) = self.driving.as_mut().ok_or_else(|| Failure("not started".into()))?;
        let controls = driver.drive(&car.situation())?;
        let command = Command::Wheel(DVec2::new(controls.alpha, controls.vc));
        Ok(Answer { pit: controls.pit, built_in: Some(controls), ..command.into() })
    }
}
