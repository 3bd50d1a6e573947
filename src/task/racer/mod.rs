//! Driving a racing car (Coulom 2002, chapter 6).
//!
//! A [`Setup`] says what to train on. Each of its tracks becomes a [`Course`], which describes the
//! [`Motion`] of a car to the value function in a [`Sight`]. The [`Model`] turns that function's
//! gradient into an acceleration, and moves the car. A [`Racer`] is all this as a task to learn; a
//! [`Pilot`] is the same control for a car in a race.

mod costates;
mod course;
mod dual;
mod features;
mod layouts;
mod model;
mod reward;
mod road;
mod setup;
mod starts;

use std::sync::Arc;

use glam::{DVec2, Vec2, Vec4Swizzles};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

pub use course::{Course, Pilot};
pub use features::{Features, Sight, ray};
pub use layouts::training_track;
pub use model::{Losses, Model, Motion};
pub use reward::Reward;
pub use setup::{MOST_TRACKS, Setup};

use crate::learn::{Assessment, Differentiable, Fate, Law, Policy, Rng, Step, Task, stored};

/// The task's name in trained files.
pub const NAME: &str = "racer";

/// Feet beyond a wall at which a trial ends, if the learner follows gradients.
const LOST_FT: f32 = 12.0;

/// The cosine of θ below which a car has turned round.
const TURNED_ROUND: f64 = -0.3;

/// Tries a policy out in the real simulator. It is handed in because drivers build on tasks.
pub type TimeTrial = fn(&Arc<Course>, &Policy) -> Run;

/// How a time trial went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Run {
    /// 0 if no lap was completed.
    pub best_mph: f64,
    /// How often the car left the road, and the least distance that it kept from a wall.
    pub excursions: u32,
    pub least_clearance: f64,
}

pub struct Racer {
    courses: Vec<Arc<Course>>,
    reward: Reward,
    s_gamma: f64,
    law: Law,
    /// Whether a car that hits a wall is put back on the road, nearly at rest. A learner of values
    /// finds out what that costs. A learner of gradients would see nothing of the jump, so its car
    /// goes on into the cushion until it is lost.
    bounces: bool,
    /// Whether trials may see their course in a mirror. On given tracks it would only be a burden.
    mirrors: bool,
    /// Any sight, for its size.
    sample: Sight,
    time_trial: TimeTrial,
}

/// A car in a training trial.
#[derive(Clone, Debug)]
pub struct State {
    course: usize,
    pub motion: Motion,
    pub sight: Sight,
    reward: f64,
    reward_slope: Vec2,
    is_lost: bool,
}

stored! { State {
    course: usize, motion: Motion, sight: Sight, reward: f64, reward_slope: Vec2, is_lost: bool,
} }

impl Racer {
    /// Prepares the courses of a `setup` that has no [fault](Setup::fault).
    pub fn new(setup: &Setup, time_trial: TimeTrial) -> Self {
        let course = |track| Arc::new(Course::new(track, setup, setup.surface));
        let mut racer = Self {
            courses: setup.all_tracks().into_par_iter().map(course).collect(),
            reward: setup.reward,
            s_gamma: setup.settings.s_gamma,
            bounces: !setup.learns_gradients(),
            law: setup.settings.law(),
            mirrors: setup.generated > 0 && !setup.sees_z(),
            sample: Sight::default(),
            time_trial,
        };
        racer.sample = racer.start(&mut Rng::seed_from_u64(0)).sight;
        racer
    }

    pub fn courses(&self) -> &[Arc<Course>] {
        &self.courses
    }

    fn observe(&self, state: &mut State) {
        let course = &self.courses[state.course];
        let place = course.look(&mut state.motion, &mut state.sight);
        let (reward, slope) =
            self.reward.at(state.motion.speed, &place, &state.sight, self.s_gamma);
        (state.reward, state.reward_slope) = (reward, slope.as_vec2());
        let has_turned = place.direction.x < TURNED_ROUND;
        if !self.bounces {
            state.is_lost = has_turned || place.clearance() < -LOST_FT;
        } else if has_turned || place.clearance() < 0.0 {
            state.motion.bounce(&place);
            course.look(&mut state.motion, &mut state.sight);
        }
    }
}

impl Task for Racer {
    type State = State;

    fn feature_count(&self) -> usize {
        self.sample.inputs.len()
    }

    /// The forward and the sideways acceleration, as shares of grip.
    fn control_count(&self) -> usize {
        2
    }

    fn start(&self, rng: &mut Rng) -> State {
        let course = rng.random_range(0..self.courses.len() as u32) as usize;
        let mut sight = self.sample.clone();
        sight.is_mirrored = self.mirrors && rng.random();
        let motion = self.courses[course].start(rng);
        let mut state =
            State { course, motion, sight, reward: 0.0, reward_slope: Vec2::ZERO, is_lost: false };
        self.observe(&mut state);
        state
    }

    fn features(&self, state: &State, features: &mut [f64]) {
        features
            .iter_mut()
            .zip(&state.sight.inputs)
            .for_each(|(wide, &input)| *wide = input.into());
    }

    fn greedy(&self, state: &State, gradient: &[f64], law: Law, control: &mut [f64]) {
        let model = &self.courses[state.course].model;
        let slope = state.sight.costate(gradient).zw().as_dvec2();
        (model.greedy(state.motion.speed, slope, law) / model.grip()).write_to_slice(control);
    }

    fn advance(&self, state: &mut State, control: &[f64], seconds: f64) -> Step {
        if state.is_lost {
            let standing_still = -self.reward.second / self.s_gamma;
            return Step { reward: standing_still, fate: Fate::Ends(standing_still) };
        }
        let model = &self.courses[state.course].model;
        let control = model.limit(state.motion.speed, DVec2::from_slice(control) * model.grip());
        let effort = 0.5 * model.effort_cost(self.law) * control.length_squared();
        let reward = state.reward - effort / self.s_gamma;
        model.advance(&mut state.motion, control, seconds);
        self.observe(state);
        Step { reward, fate: Fate::Continues }
    }

    fn differentiable(&self) -> Option<&dyn Differentiable<State>> {
        Some(self)
    }

    fn assess(&self, policy: &mut Policy) -> Assessment {
        let runs: Vec<_> =
            self.courses.par_iter().map(|course| (self.time_trial)(course, policy)).collect();
        let mean = |of: fn(&Run) -> f64| runs.iter().map(of).sum::<f64>() / runs.len() as f64;
        let excursions: u32 = runs.iter().map(|run| run.excursions).sum();
        let score = mean(|run| run.best_mph);
        let note = format!("laps at {score:.1} mph; excursions: {excursions}");
        Assessment { score, merit: mean(Run::merit), note }
    }
}

impl Run {
    /// The lap speed, less a part for leaving the road, or for coming within a foot of that.
    fn merit(&self) -> f64 {
        let risk = 0.01 * (1.0 - self.least_clearance).clamp(0.0, 1.0);
        self.best_mph * (1.0 - risk) / (1.0 + 0.05 * f64::from(self.excursions).sqrt())
    }
}
