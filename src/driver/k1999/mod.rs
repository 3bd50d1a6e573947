//! K1999: plans a line, and holds it with a [`servo`]. It leaves that line only to go round a much
//! slower car, on one of two [`lanes`].

mod lanes;
mod servo;

use std::sync::Arc;

use glam::DVec2;

use super::built_in::Planned;
use super::{Conditions, Crew, Driver, Failure, Plan, Tyres, traffic};
use crate::line::{Envelope, Line, Margins, Planner};
use crate::sim::{self, Controls, Situation};
use crate::stop::{StopToken, Stopped};
use crate::track::Track;
use lanes::{Lane, Lanes};

pub(super) fn plan(
    track: &Arc<Track>,
    conditions: Conditions,
    has_company: bool,
    stop: &StopToken,
) -> Planned {
    plan_with(|planner| planner.k1999(), track, conditions, has_company, stop)
}

pub(super) fn plan_tuned(
    track: &Arc<Track>,
    conditions: Conditions,
    has_company: bool,
    stop: &StopToken,
) -> Planned {
    plan_with(|planner| planner.k1999_tuned(), track, conditions, has_company, stop)
}

fn plan_with(
    method: fn(Planner) -> Result<Line, Stopped>,
    track: &Arc<Track>,
    conditions: Conditions,
    has_company: bool,
    stop: &StopToken,
) -> Planned {
    // What is left of grip and road is the servo's, for its corrections.
    let (share, margins) = if conditions.random_traction {
        (0.985, Margins { inside: 1.0, outside: 1.5 })
    } else {
        (0.999, Margins { inside: 0.2, outside: 0.2 })
    };
    let line = method(Planner {
        track,
        envelope: &Envelope::new(conditions.surface, share),
        margins,
        stop,
    })?;
    let lanes = Lanes::new(Arc::clone(track), conditions.surface, line);
    if has_company {
        lanes.sides(stop)?;
    }
    Ok(Arc::new(lanes))
}

impl Plan for Lanes {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(K1999 {
            tyres: Tyres::new(self.surface),
            lanes: self,
            lane: Lane::Racing,
            crew: Crew::default(),
        })
    }

    fn line(&self) -> Option<&Line> {
        Some(self.get(Lane::Racing))
    }
}

struct K1999 {
    lanes: Arc<Lanes>,
    lane: Lane,
    tyres: Tyres,
    crew: Crew,
}

impl Driver for K1999 {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if situation.is_starting() {
            (self.lane, self.tyres) = (Lane::Racing, Tyres::new(self.lanes.surface));
        }
        crate::simd::vectorised(
            #[inline(always)]
            || {
                let mut controls = match sim::recover(situation.me) {
                    Some(recovery) => recovery,
                    None => self.race(situation),
                };
                controls.side_vision = true;
                self.crew.attend(situation, self.lanes.get(Lane::Racing).lap_time(), &mut controls);
                Ok(controls)
            },
        )
    }
}

impl K1999 {
    #[inline(always)]
    fn race(&mut self, situation: &Situation) -> Controls {
        let (me, grip) = (situation.me, self.tyres.grip());
        let wanted = if situation.nearby.is_empty() && self.lane == Lane::Racing {
            servo::acceleration(
                me,
                &self.lanes.get(Lane::Racing).deviation(me),
                &servo::Traffic::CLEAR,
                grip,
            )
        } else {
            self.through_traffic(situation)
        };
        self.tyres.controls(me, wanted)
    }

    #[inline(never)]
    fn through_traffic(&mut self, situation: &Situation) -> DVec2 {
        self.lane = self.lanes.choose(self.lane, situation);
        let line = self.lanes.get(self.lane);
        let safe_speed = traffic::safe_speed(situation, |other| lanes::passing_place(line, other));
        let traffic = servo::Traffic::around(situation, safe_speed);
        servo::acceleration(
            situation.me,
            &line.deviation(situation.me),
            &traffic,
            self.tyres.grip(),
        )
    }
}
