//! K1999: plans a line, and holds it with a [`servo`]. The car leaves that line only for [`passing`].

mod servo;

use std::sync::Arc;

use super::passing::{self, Passing};
use super::racecraft::Route;
use super::traffic::FollowingStyle;
use super::{Conditions, Crew, Driver, Failure, Plan, PlanRequest, PlanResult};
use crate::cockpit::slipstream_caution;
use crate::line::{Envelope, Line, Margins, Planner};
use crate::sim::{Controls, Situation, Surface};
use crate::stop::Stopped;

/// In a field of more cars than this, wary following jams the track. The jam spoils lap times, so
/// that equal cars take each other for slow ones and search for passes all the time.
const CROWD: usize = 12;

/// The plan of a driver whose line is found by `method`.
pub(super) fn plan(
    method: fn(Planner) -> Result<Line, Stopped>,
    request: PlanRequest,
) -> PlanResult {
    let Conditions { surface, random_traction } = request.conditions;
    // The servo corrects with the grip and the road that the line leaves unused.
    let (share, margins) = if random_traction {
        (0.985, Margins { inside: 1.0, outside: 1.5 })
    } else {
        (0.999, Margins { inside: 0.2, outside: 0.2 })
    };
    let envelope = &Envelope::new(surface, share);
    let route = passing::route(method(request.planner(envelope, margins))?, envelope);
    let crew = Crew::for_line(request.track, &route.line, envelope, &route.params);
    Ok(Arc::new(K1999Plan { surface, route, crew }))
}

struct K1999Plan {
    surface: Surface,
    route: Route,
    crew: Crew,
}

impl Plan for K1999Plan {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(K1999 { crew: self.crew.clone(), passing: Passing::new(self.surface), plan: self })
    }

    fn line(&self) -> Option<&Line> {
        Some(&self.route.line)
    }
}

#[derive(Clone)]
struct K1999 {
    plan: Arc<K1999Plan>,
    crew: Crew,
    passing: Passing,
}

impl Driver for K1999 {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if situation.is_starting() {
            self.passing = Passing::new(self.plan.surface);
        }
        crate::simd::vectorised(
            #[inline(always)]
            || {
                let mut controls = self.race(situation);
                controls.side_vision = true;
                self.crew.attend(situation, self.plan.route.line.lap_time(), &mut controls);
                Ok(controls)
            },
        )
    }

    fn duplicate(&self) -> Option<Box<dyn Driver>> {
        Some(Box::new(self.clone()))
    }
}

impl K1999 {
    #[inline(always)]
    fn race(&mut self, situation: &Situation) -> Controls {
        let (me, route, grip) = (situation.me, &self.plan.route, self.passing.tyres.grip());
        if let Some(controls) = self.passing.take_over(route, situation) {
            return controls;
        }
        let line = route.line.deviation(me);
        let wanted = if situation.nearby.is_empty() {
            servo::acceleration(me, &line, 1.0, grip)
        } else {
            let caution = 1.0 / slipstream_caution(situation).powi(2);
            let is_crowd = situation.settings.grid.len() > CROWD;
            let style = if is_crowd { FollowingStyle::CLOSE } else { FollowingStyle::WARY };
            passing::follow(servo::acceleration(me, &line, caution, grip), situation, grip, style)
        };
        self.passing.tyres.controls(me, wanted)
    }
}
