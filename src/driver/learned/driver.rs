//! Drives by a policy of the racer task.

use std::sync::Arc;

use crate::cockpit::{Cockpit, GreedyController};
use crate::driver::passing::{self, Passing};
use crate::driver::racecraft::Route;
use crate::driver::traffic::FollowingStyle;
use crate::driver::{Crew, Driver, Failure};
use crate::learn::Policy;
use crate::line::Line;
use crate::sim::{self, Controls, Situation};

#[derive(Clone)]
pub struct LearnedDriver {
    cockpit: Arc<Cockpit>,
    controller: GreedyController,
    crew: Crew,
    /// Without a route, the driver cannot pass.
    pub(super) route: Option<Arc<Route>>,
    passing: Passing,
    /// A guess at the lap time, for the starting fuel.
    lap_time: f64,
}

impl Driver for LearnedDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if situation.is_starting() {
            self.passing = Passing::new(self.cockpit.surface);
        }
        let taken_over = match &self.route {
            Some(route) => self.passing.take_over(route, situation),
            None => sim::recover(situation.me),
        };
        let mut controls = taken_over.unwrap_or_else(|| self.race(situation));
        controls.side_vision = true;
        self.crew.attend(situation, self.lap_time, &mut controls);
        Ok(controls)
    }

    fn duplicate(&self) -> Option<Box<dyn Driver>> {
        Some(Box::new(self.clone()))
    }
}

impl LearnedDriver {
    pub fn new(cockpit: &Arc<Cockpit>, policy: &Policy) -> Self {
        Self {
            cockpit: Arc::clone(cockpit),
            controller: GreedyController::new(policy.clone(), cockpit),
            crew: Crew::default(),
            route: None,
            passing: Passing::new(cockpit.surface),
            lap_time: cockpit.line().map_or(cockpit.track().length() / 80.0, Line::lap_time),
        }
    }

    fn race(&mut self, situation: &Situation) -> Controls {
        let me = situation.me;
        let mut wanted = self.controller.acceleration(&self.cockpit, situation);
        if !situation.nearby.is_empty() {
            wanted =
                passing::follow(wanted, situation, self.passing.tyres.grip(), FollowingStyle::WARY);
        }
        self.passing.tyres.controls(me, wanted)
    }
}
