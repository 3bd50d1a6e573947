//! A learned policy at the wheel.

use std::sync::Arc;

use super::manners::mind_traffic;
use crate::cockpit::{Cockpit, Pilot};
use crate::driver::{Crew, Driver, Failure, Tyres};
use crate::learn::Policy;
use crate::line::Line;
use crate::sim::{self, Controls, Situation};

pub struct Driving {
    cockpit: Arc<Cockpit>,
    pilot: Pilot,
    tyres: Tyres,
    crew: Crew,
    /// A guess, for the starting fuel.
    lap_time: f64,
}

impl Driver for Driving {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        Ok(self.controls(situation))
    }
}

impl Driving {
    pub fn new(cockpit: &Arc<Cockpit>, policy: &Policy) -> Self {
        Self {
            cockpit: Arc::clone(cockpit),
            pilot: Pilot::new(policy.clone(), cockpit),
            tyres: Tyres::new(cockpit.surface),
            crew: Crew::default(),
            lap_time: cockpit.line().map_or(cockpit.track().length() / 80.0, Line::lap_time),
        }
    }

    pub fn controls(&mut self, situation: &Situation) -> Controls {
        if situation.is_starting() {
            self.tyres = Tyres::new(self.cockpit.surface);
        }
        let mut controls = sim::recover(situation.me).unwrap_or_else(|| self.race(situation));
        controls.side_vision = true;
        self.crew.attend(situation, self.lap_time, &mut controls);
        controls
    }

    fn race(&mut self, situation: &Situation) -> Controls {
        let me = situation.me;
        let mut wanted = self.pilot.acceleration(&self.cockpit, situation);
        if !situation.nearby.is_empty() {
            wanted = mind_traffic(wanted, situation, self.cockpit.line(), self.tyres.grip());
        }
        self.tyres.controls(me, wanted)
    }
}
