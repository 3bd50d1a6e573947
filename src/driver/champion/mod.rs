//! The champion: the minimum-time line, and the racecraft to use it in traffic.
//!
//! The line is cut into a `course` of stations. A `manoeuvre` is an offset from the line at each of
//! the next few. `racecraft` keeps the best one that it knows and tries variations of it, pricing
//! each by a `rollout` along its `shape`. A rival's `habit` drives a `phantom`, whose path is a
//! `forecast`; each `encounter` with one has a `risk`, and a rule for `following`. The `controller`
//! holds the car on the winner, `rejoin` brings it back from the grass, and `strategy` looks after
//! fuel and repairs.
//!
//! Most prices and margins come from a stochastic search over races against five original robots.

mod controller;
mod course;
mod encounter;
mod following;
mod forecast;
mod habit;
mod manoeuvre;
mod phantom;
mod racecraft;
mod rejoin;
mod risk;
mod rollout;
mod shape;
mod strategy;
mod thrust;

use std::sync::{Arc, OnceLock};

use super::built_in::Planned;
use super::{Conditions, Driver, Failure, Plan, Tyres};
use crate::line::{Envelope, Line, Margins, Planner, min_time};
use crate::sim::{Controls, PitPhase, Situation};
use crate::stop::{StopToken, Stopped, to_the_end};
use crate::track::Track;
use course::Course;
use racecraft::Racecraft;
use rejoin::Rejoin;
use strategy::{Costs, Strategy};

/// The share of grip that the line uses, and its margins, when nothing disturbs the car and when
/// something does. The rest is the controller's.
const EXACT_GRIP: f64 = 0.9975;
const EXACT_INSIDE: f64 = 0.25;
const EXACT_OUTSIDE: f64 = 0.45;
const CAREFUL_GRIP: f64 = 0.996;
const CAREFUL_INSIDE: f64 = 0.52;
const CAREFUL_OUTSIDE: f64 = 1.1;

pub(super) fn plan(
    track: &Arc<Track>,
    conditions: Conditions,
    has_company: bool,
    stop: &StopToken,
) -> Planned {
    let plan = ChampionPlan {
        track: Arc::clone(track),
        conditions,
        exact: OnceLock::new(),
        careful: OnceLock::new(),
    };
    // A car that races in company qualifies alone.
    for has_company in [false, has_company] {
        if plan.slot(has_company).get().is_none() {
            let preparation = plan.prepare(has_company, stop)?;
            plan.slot(has_company).get_or_init(|| preparation);
        }
    }
    Ok(Arc::new(plan))
}

struct ChampionPlan {
    track: Arc<Track>,
    conditions: Conditions,
    /// For a car alone on steady grip, and for one that random traction or other cars disturb.
    exact: OnceLock<Preparation>,
    careful: OnceLock<Preparation>,
}

struct Preparation {
    course: Course,
    grip: f64,
    costs: Costs,
    has_converged: bool,
}

impl ChampionPlan {
    fn slot(&self, has_company: bool) -> &OnceLock<Preparation> {
        if self.is_careful(has_company) { &self.careful } else { &self.exact }
    }

    fn is_careful(&self, has_company: bool) -> bool {
        has_company || self.conditions.random_traction
    }

    fn preparation(&self, has_company: bool) -> &Preparation {
        self.slot(has_company).get_or_init(|| to_the_end(|stop| self.prepare(has_company, stop)))
    }

    fn prepare(&self, has_company: bool, stop: &StopToken) -> Result<Preparation, Stopped> {
        let (share, margins) = if self.is_careful(has_company) {
            (CAREFUL_GRIP, Margins { inside: CAREFUL_INSIDE, outside: CAREFUL_OUTSIDE })
        } else {
            (EXACT_GRIP, Margins { inside: EXACT_INSIDE, outside: EXACT_OUTSIDE })
        };
        let envelope = Envelope::new(self.conditions.surface, share);
        let min_time::Solution { line, has_converged } =
            Planner { track: &self.track, envelope: &envelope, margins, stop }.min_time()?;
        let costs = Costs::new(&self.track, &line, &envelope);
        Ok(Preparation {
            course: Course::new(line, &envelope),
            grip: envelope.grip,
            costs,
            has_converged,
        })
    }
}

impl Plan for ChampionPlan {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(Champion { plan: self, session: None })
    }

    fn line(&self) -> Option<&Line> {
        Some(&self.preparation(false).course.line)
    }

    fn caveat(&self, has_company: bool) -> Option<String> {
        let caveat = "the minimum-time solver did not converge, so this is the best drivable line that it found";
        (!self.preparation(has_company).has_converged).then(|| caveat.into())
    }
}

struct Champion {
    plan: Arc<ChampionPlan>,
    session: Option<SessionState>,
}

struct SessionState {
    racecraft: Racecraft,
    rejoin: Rejoin,
    strategy: Strategy,
    tyres: Tyres,
}

impl Driver for Champion {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let Preparation { course, grip, costs, .. } =
            self.plan.preparation(situation.settings.grid.len() > 1);
        if situation.is_starting() {
            self.session = None;
        }
        let SessionState { racecraft, rejoin, strategy, tyres } =
            self.session.get_or_insert_with(|| SessionState {
                racecraft: Racecraft::new(course, situation),
                rejoin: Rejoin::default(),
                strategy: Strategy::new(*costs),
                tyres: Tyres::new(situation.settings.surface),
            });
        let me = situation.me;
        racecraft.watch(course, situation);
        let mut controls = if me.pit.phase != PitPhase::None && me.pit.is_on_lane {
            // The rules are driving.
            Controls::default()
        } else {
            rejoin.controls(course, situation, tyres).unwrap_or_else(|| {
                controller::controls(me, &racecraft.choose(course, situation, *grip), tyres)
            })
        };
        strategy.attend(situation, &mut controls);
        Ok(controls)
    }
}
