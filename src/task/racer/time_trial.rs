//! Judging a policy in the real simulator.

use std::ops::ControlFlow;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use crate::cockpit::Cockpit;
use crate::driver::learned::{Learned, LearnedDriver};
use crate::learn::Policy;
use crate::session::{GO_ON, Observer, Regulations, SessionSetup};
use crate::sim::model::TICK;
use crate::sim::{Briefing, Car, PitPhase, Simulator, Situation};
use crate::stop::StopToken;
use crate::track::Track;

/// A time trial is given up at this mean speed, in feet a second. Such a car is only creeping.
const HOPELESS_SPEED: f64 = 35.0;

/// How a policy did on one track: alone for five laps, with a full tank and steady grip.
#[derive(Debug, Default, Serialize)]
pub struct TimeTrial {
    /// The track's name.
    pub track: String,
    /// The speed of the best lap, if one was completed.
    pub best_mph: Option<f64>,
    /// How often the car left the road.
    pub excursions: u32,
    #[serde(skip)]
    least_clearance: f64,
    #[serde(skip)]
    was_off_road: bool,
}

/// How a policy did on several tracks.
#[derive(Debug, Serialize)]
pub struct TimeTrials {
    /// The mean of the best laps' mph, with 0 for a track that was not lapped.
    pub score: f64,
    /// How many tracks there are.
    pub tracks: usize,
    /// On how many tracks the car completed a lap.
    pub tracks_lapped: usize,
    /// How often the car left the road.
    pub excursions: u32,
    /// Each track's time trial.
    pub results: Vec<TimeTrial>,
}

impl TimeTrials {
    /// Runs a trained driver on these `tracks` or, if there are none, on those that it trained on.
    pub fn of(Learned { scenario, policy, .. }: &Learned, tracks: &[Arc<Track>]) -> Self {
        let run = |cockpit| TimeTrial::run(&cockpit, policy);
        let prepare = |track| super::cockpit(Arc::clone(track), scenario);
        Self::from(match tracks {
            [] => super::cockpits(scenario).map(run).collect::<Vec<_>>(),
            _ => tracks.par_iter().map(prepare).map(run).collect(),
        })
    }
}

impl From<Vec<TimeTrial>> for TimeTrials {
    fn from(results: Vec<TimeTrial>) -> Self {
        let speeds = || results.iter().filter_map(|result| result.best_mph);
        Self {
            score: speeds().fold(0.0, |sum, mph| sum + mph) / results.len() as f64,
            tracks: results.len(),
            tracks_lapped: speeds().count(),
            excursions: results.iter().map(|result| result.excursions).sum(),
            results,
        }
    }
}

impl TimeTrial {
    pub(super) fn run(cockpit: &Arc<Cockpit>, policy: &Policy) -> Self {
        let track = cockpit.track();
        let regulations = Regulations { surface: cockpit.surface, ..Regulations::time_trial() };
        let briefing = Briefing { names: vec!["policy".into()], ..Briefing::default() };
        let setup = SessionSetup::new(track, &regulations, briefing, 0);
        let ticks = f64::from(setup.settings.laps) * track.length() / (HOPELESS_SPEED * TICK);
        let mut trial = Self { track: track.name().into(), ..Self::default() };
        let mut drivers = [Box::new(LearnedDriver::new(cockpit, policy)) as _];
        // A track that does not close has no laps to time.
        let Ok(mut session) = setup.start(&mut drivers) else {
            return trial;
        };
        let mut give_up = |sim: &Simulator| match (sim.tick() as f64) < ticks {
            true => GO_ON,
            false => Ok(ControlFlow::Break(())),
        };
        trial.least_clearance = f64::INFINITY;
        (session.run_with(&mut [&mut trial, &mut give_up], &StopToken::default()))
            .expect("nothing here can fail or be stopped");
        let best_lap = session.lap_times(0).iter().copied().reduce(f64::min);
        Self { best_mph: best_lap.map(|seconds| track.lap_mph(seconds)), ..trial }
    }

    /// The lap speed, less a part for leaving the road, or for coming within a foot of that.
    pub(super) fn merit(&self) -> f64 {
        let risk = 0.01 * (1.0 - self.least_clearance).clamp(0.0, 1.0);
        self.best_mph.unwrap_or(0.0) * (1.0 - risk)
            / (1.0 + 0.05 * f64::from(self.excursions).sqrt())
    }
}

impl Observer for TimeTrial {
    fn before_drive(&mut self, situation: &Situation) {
        let Car { road, pit, .. } = situation.me;
        if pit.phase == PitPhase::None {
            self.excursions += u32::from(road.is_off_road() && !self.was_off_road);
            self.least_clearance = self.least_clearance.min(road.clearance());
        }
        self.was_off_road = road.is_off_road();
    }
}
