//! Drives by a policy of the racer task.

use std::sync::Arc;

use crate::cockpit::{Cockpit, GreedyController};
use crate::driver::passing::{self, Passing};
use crate::driver::racecraft::Route;
use crate::driver::{Crew, Driver, Failure, Tyres};
use crate::learn::Policy;
use crate::line::Line;
use crate::sim::{self, Controls, Situation};

pub struct LearnedDriver {
    cockpit: Arc<Cockpit>,
    controller: GreedyController,
    tyres: Tyres,
    crew: Crew,
    /// Without a route, the driver cannot pass.
    route: Option<Arc<Route>>,
    passing: Passing,
    /// A guess at the lap time, for the starting fuel.
    lap_time: f64,
}

impl Driver for LearnedDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if situation.is_starting() {
            (self.passing, self.tyres) = (Passing::default(), Tyres::new(self.cockpit.surface));
        }
        let taken_over = match &self.route {
            Some(route) => self.passing.take_over(route, situation, &mut self.tyres),
            None => sim::recover(situation.me),
        };
        let mut controls = taken_over.unwrap_or_else(|| self.race(situation));
        controls.side_vision = true;
        self.crew.attend(situation, self.lap_time, &mut controls);
        Ok(controls)
    }
}

impl LearnedDriver {
    pub fn new(cockpit: &Arc<Cockpit>, policy: &Policy) -> Self {
        Self {
            cockpit: Arc::clone(cockpit),
            controller: GreedyController::new(policy.clone(), cockpit),
            tyres: Tyres::new(cockpit.surface),
            crew: Crew::default(),
            route: None,
            passing: Passing::default(),
            lap_time: cockpit.line().map_or(cockpit.track().length() / 80.0, Line::lap_time),
        }
    }

    /// The same driver, ready to race among other cars.
    pub(super) fn with_route(self, route: &Arc<Route>) -> Self {
        Self { route: Some(Arc::clone(route)), ..self }
    }

    fn race(&mut self, situation: &Situation) -> Controls {
        let me = situation.me;
        let mut wanted = self.controller.acceleration(&self.cockpit, situation);
        if !situation.nearby.is_empty() {
            wanted = passing::follow(wanted, situation, self.tyres.grip());
        }
        self.tyres.controls(me, wanted)
    }
}
