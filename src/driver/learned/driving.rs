//! A learned policy at the wheel.

use std::sync::Arc;

use super::manners::mind_traffic;
use crate::driver::{Crew, Driver, Failure, Tyres};
use crate::learn::Policy;
use crate::line::Line;
use crate::sim::model::{TANK, TICK};
use crate::sim::{self, Car, Controls, Settings, Simulator, Situation};
use crate::task::racer::{Course, Motion, Pilot, Run};

/// Behind another car, the policy is told that it goes this much faster than it does. A slipstream
/// takes away drag that it counts on for braking.
const SLIPSTREAM_CAUTION: f64 = 1.02;

/// A time trial is given up at this mean speed, in feet a second. Its car is only creeping.
const HOPELESS_SPEED: f64 = 35.0;

pub struct Driving {
    course: Arc<Course>,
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
    pub fn new(course: &Arc<Course>, policy: &Policy) -> Self {
        Self {
            course: Arc::clone(course),
            pilot: Pilot::new(policy.clone(), course),
            tyres: Tyres::new(course.surface),
            crew: Crew::default(),
            lap_time: course.line().map_or(course.track().length() / 80.0, Line::lap_time),
        }
    }

    fn controls(&mut self, situation: &Situation) -> Controls {
        if situation.is_starting() {
            self.tyres = Tyres::new(self.course.surface);
        }
        let mut controls = sim::recover(situation.me).unwrap_or_else(|| self.race(situation));
        controls.side_vision = true;
        self.crew.attend(situation, self.lap_time, &mut controls);
        controls
    }

    fn race(&mut self, situation: &Situation) -> Controls {
        let me = situation.me;
        let mut motion = Motion::from(me);
        if situation.nearby.first().is_some_and(|nearest| nearest.offset.y < me.speed) {
            motion.speed *= SLIPSTREAM_CAUTION;
        }
        let mut wanted = self.pilot.acceleration(&self.course, motion, me.mass());
        if !situation.nearby.is_empty() {
            wanted = mind_traffic(wanted, situation, self.course.line(), self.tyres.grip());
        }
        self.tyres.controls(me, wanted)
    }
}

/// Runs a policy as `bench` would: alone for five laps, with a full tank and steady grip.
pub fn time_trial(course: &Arc<Course>, policy: &Policy) -> Run {
    let settings = Settings { fuel: Some(TANK), surface: course.surface, ..Settings::race(1, 5) };
    let ticks = f64::from(settings.laps) * course.track().length() / (HOPELESS_SPEED * TICK);
    let Ok(mut sim) = Simulator::new(Arc::clone(course.track()), settings) else {
        // A track that does not close has no laps to time.
        return Run::default();
    };
    let mut driving = Driving::new(course, policy);
    let mut run = Run { least_clearance: f64::INFINITY, ..Run::default() };
    let (mut was_off, mut had_finished) = (false, false);
    while !sim.is_over() && (sim.tick() as f64) < ticks {
        sim.observe();
        let Some(situation) = sim.situation(0) else {
            sim.advance();
            continue;
        };
        let Car { road, timing, pit, .. } = situation.me;
        if timing.has_just_crossed && timing.laps_done > 0 && !had_finished {
            run.best_mph = run.best_mph.max(situation.track.lap_mph(timing.last_lap));
            had_finished = timing.has_finished;
        }
        if pit.phase == sim::PitPhase::None {
            run.excursions += u32::from(road.is_off_road() && !was_off);
            run.least_clearance = run.least_clearance.min(road.clearance());
        }
        was_off = road.is_off_road();
        let controls = driving.controls(&situation);
        sim.control(0, controls);
        sim.advance();
    }
    run
}
