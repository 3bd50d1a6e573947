//! Driving a racing car (Coulom 2002, chapter 6).
//!
//! A [`RacerSetup`] says what to train on. Each of its tracks becomes a [`Cockpit`], in which a
//! [`Racer`] drives a modelled car, and is paid by a [`RacerReward`]. Policies are judged in the real
//! simulator, by [`TimeTrials`], one on each track.

mod costates;
mod layouts;
mod reward;
mod setup;
mod time_trial;

use std::sync::Arc;

use glam::{DVec2, Vec2, Vec4Swizzles};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use layouts::{narrow_track, training_track};
pub use reward::RacerReward;
pub use setup::RacerSetup;
pub use time_trial::{TimeTrial, TimeTrials};

use crate::cockpit::{Cockpit, Motion, Observation, Scenario};
use crate::learn::{Assessment, Differentiable, Law, Policy, Rng, Step, Task, Termination};
use crate::stop::to_the_end;
use crate::track::Track;

/// Feet beyond a wall at which a trial ends, if the learner follows gradients.
const LOST_FT: f32 = 12.0;

/// The cosine of θ below which a car has turned round.
const TURNED_ROUND: f64 = -0.3;

/// Driving alone, as a task to learn.
pub struct Racer {
    cockpits: Vec<Arc<Cockpit>>,
    reward: RacerReward,
    s_gamma: f64,
    law: Law,
    /// Whether a car that hits a wall is put back on the road, nearly at rest. A learner of values
    /// finds out what that costs. A learner of gradients would see nothing of the jump, so its car
    /// goes on into the cushion until it is lost.
    bounces: bool,
    /// Whether trials may see their track in a mirror. Given tracks are never raced mirrored.
    uses_mirrored_tracks: bool,
    /// Any observation, for its size.
    sample: Observation,
}

/// A car in a training trial.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RacerState {
    cockpit: usize,
    motion: Motion,
    observation: Observation,
    reward: f64,
    reward_slope: Vec2,
    is_lost: bool,
}

/// The given tracks and then the generated ones, each prepared.
fn cockpits(scenario: &Scenario) -> impl ParallelIterator<Item = Arc<Cockpit>> {
    let generated = scenario.generated as u64;
    let narrow = ((scenario.narrow * generated as f64).round() as u64).min(generated);
    let tracks = (scenario.tracks.par_iter().cloned())
        .chain((0..generated - narrow).into_par_iter().map(training_track))
        .chain((0..narrow).into_par_iter().map(narrow_track));
    tracks.map(|track| cockpit(track.into(), scenario))
}

fn cockpit(track: Arc<Track>, scenario: &Scenario) -> Arc<Cockpit> {
    to_the_end(|stop| Cockpit::for_scenario(track, scenario, scenario.surface, stop)).into()
}

impl Racer {
    /// Prepares the tracks of a `setup` whose scenario has passed its [check](Scenario::check).
    pub fn new(setup @ RacerSetup { scenario, reward, settings }: &RacerSetup) -> Self {
        let mut racer = Self {
            cockpits: cockpits(scenario).collect(),
            reward: *reward,
            s_gamma: settings.s_gamma,
            bounces: setup.learns_values_alone(),
            law: settings.law(),
            uses_mirrored_tracks: scenario.generated > 0 && !scenario.sees_z(),
            sample: Observation::default(),
        };
        racer.sample = racer.start(&mut Rng::seed_from_u64(0)).observation;
        racer
    }

    /// Returns whether the car has bounced.
    fn observe(&self, state: &mut RacerState) -> bool {
        let cockpit = &self.cockpits[state.cockpit];
        let place = cockpit.observe_motion(&mut state.motion, &mut state.observation);
        let (reward, slope) =
            self.reward.at(state.motion.speed, &place, &state.observation, self.s_gamma);
        (state.reward, state.reward_slope) = (reward, slope.as_vec2());
        let has_turned = place.direction.x < TURNED_ROUND;
        if !self.bounces {
            state.is_lost = has_turned || place.clearance() < -LOST_FT;
        } else if has_turned || place.clearance() < 0.0 {
            state.motion.bounce(&place);
            cockpit.observe_motion(&mut state.motion, &mut state.observation);
            return true;
        }
        false
    }
}

impl Task for Racer {
    type State = RacerState;

    fn feature_count(&self) -> usize {
        self.sample.inputs.len()
    }

    /// The forward and the sideways acceleration, as shares of grip.
    fn control_count(&self) -> usize {
        2
    }

    fn start(&self, rng: &mut Rng) -> RacerState {
        let cockpit = rng.random_range(0..self.cockpits.len() as u32) as usize;
        let mut observation = self.sample.clone();
        observation.is_mirrored = self.uses_mirrored_tracks && rng.random();
        let motion = self.cockpits[cockpit].random_start(rng);
        let mut state = RacerState {
            cockpit,
            motion,
            observation,
            reward: 0.0,
            reward_slope: Vec2::ZERO,
            is_lost: false,
        };
        self.observe(&mut state);
        state
    }

    fn features(&self, state: &RacerState, features: &mut [f64]) {
        state.observation.widen(features);
    }

    fn greedy(&self, state: &RacerState, gradient: &[f64], law: Law, control: &mut [f64]) {
        let model = &self.cockpits[state.cockpit].model;
        let slope = state.observation.costate(gradient).zw().as_dvec2();
        (model.greedy(state.motion.speed, slope, law) / model.grip()).write_to_slice(control);
    }

    fn advance(&self, state: &mut RacerState, control: &[f64], seconds: f64) -> Step {
        if state.is_lost {
            let standing_still = -self.reward.second / self.s_gamma;
            return Step {
                reward: standing_still,
                termination: Termination::Terminal(standing_still),
            };
        }
        let cockpit @ Cockpit { model, .. } = &*self.cockpits[state.cockpit];
        let control =
            model.limit(state.motion.speed, cockpit.acceleration(DVec2::from_slice(control)));
        let effort = 0.5 * model.effort_cost(self.law) * control.length_squared();
        let mut reward = state.reward - effort / self.s_gamma;
        model.advance(&mut state.motion, control, seconds);
        if self.observe(state) {
            reward -= self.reward.second / self.s_gamma * self.reward.crash_s / seconds;
        }
        Step { reward, termination: Termination::Running }
    }

    fn differentiable(&self) -> Option<&dyn Differentiable<RacerState>> {
        Some(self)
    }

    fn assess(&self, policy: &mut Policy) -> Assessment {
        let trials = self.cockpits.par_iter().map(|cockpit| TimeTrial::run(cockpit, policy));
        let trials: Vec<_> = trials.collect();
        let merit = trials.iter().map(TimeTrial::merit).sum::<f64>() / trials.len() as f64;
        let TimeTrials { score, excursions, .. } = trials.into();
        let note = format!("laps at {score:.1} mph; excursions: {excursions}");
        Assessment { score, merit, note }
    }
}
