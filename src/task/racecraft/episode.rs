//! A stretch of a race, in which the first cars are learners and the rest are fixed rivals.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::reward::ProgressTracker;
use super::setup::{CROWD_CARS, SCENE_CARS};
use super::{RacecraftSetup, RacecraftTask, RacecraftTrack};
use crate::cockpit::racecraft::{INPUTS, Rival};
use crate::driver::Hazard;
use crate::driver::ace::{PERIOD, Pacer, Servo};
use crate::env::{self, EnvError, EpisodeCars, Start};
use crate::learn::Rng;
use crate::learn::ppo::{self, ActionChoices, StepOutcome};
use crate::sim::model::TANK;

/// Seconds that an episode lasts at most, and after the last learner has run out of cars to pass.
const DURATION: f64 = 60.0;
const ALONE_TIME: f64 = 3.0;
/// The chance that an episode starts from the grid, and not rolling in a pack.
const GRID_SHARE: f64 = 0.3;
/// The chance that the learners start behind all the others, and not among them.
const LAST_SHARE: f64 = 0.6;
/// The chance that a learner is held back, and the most that is taken from its pace.
const HELD_BACK_SHARE: f64 = 0.25;
const MAX_HANDICAP: f64 = 0.08;

/// One episode of [`RacecraftTask`].
pub struct SelfPlayEpisode<'a> {
    task: &'a RacecraftTask,
    planned: &'a RacecraftTrack,
    race: env::Episode,
    servos: Vec<Servo>,
    tracker: ProgressTracker,
    last_rival_ahead: f64,
}

impl<'a> SelfPlayEpisode<'a> {
    /// The episode for a `place` in its batch: the scenes come first, and the full fields last.
    pub(super) fn draw(
        task: &'a RacecraftTask,
        place: f64,
        rng: &mut Rng,
    ) -> Result<Self, EnvError> {
        let setup = &task.setup;
        let planned = task.tracks.choose(rng).expect("there is a track");
        let is_scene = place < setup.scene_share;
        let cars = match *setup.cars.choose(rng).expect("there is a size of field") {
            _ if is_scene => SCENE_CARS,
            _ if place > 1.0 - setup.crowd_share => CROWD_CARS,
            cars => cars,
        };
        let rival = |car| match car {
            1 if is_scene => Some(Pacer::KINDS.len() + rng.random_range(0..Hazard::ALL.len())),
            _ => draw_rival(setup, rng),
        };
        let rivals: Vec<_> = (1..cars).filter_map(rival).collect();
        let lineup = EpisodeCars { agents: cars - rivals.len(), rivals };
        let servo = |learner: usize| {
            let is_held_back = learner > 0 && rng.random_bool(HELD_BACK_SHARE);
            let handicap = MAX_HANDICAP * rng.random::<f64>().powi(2) * f64::from(is_held_back);
            Servo::new(setup.surface, 1.0 - handicap)
        };
        let servos = (0..lineup.agents).map(servo).collect();
        let mut rules = planned.rules(2.0 * DURATION);
        rules.regulations.fuel_lb = Some(10.0 + (TANK - 10.0) * rng.random::<f64>().powi(3));
        rules.start = if rng.random_bool(GRID_SHARE) { Start::Grid } else { Start::Pack };
        rules.agents_start_last = rng.random_bool(LAST_SHARE);
        if is_scene {
            (rules.start, rules.agents_start_last) = (Start::Pack, true);
        }
        let race =
            env::Episode::new(&planned.track, &planned.rivals, &lineup, &rules, rng.random())?;
        let tracker = ProgressTracker::new(race.sim(), planned.lines.route());
        Ok(Self { task, planned, race, servos, tracker, last_rival_ahead: 0.0 })
    }
}

/// Who drives a car, if not a learner: an index into the pacers, the hazards and the setup's rivals.
fn draw_rival(setup: &RacecraftSetup, rng: &mut Rng) -> Option<usize> {
    let pacers = Pacer::KINDS.len();
    if !setup.rivals.is_empty() && rng.random_bool(setup.rival_share) {
        return Some(pacers + Hazard::ALL.len() + rng.random_range(0..setup.rivals.len()));
    }
    rng.random_bool(setup.pacer_share).then(|| rng.random_range(0..pacers))
}

impl ppo::GameEpisode for SelfPlayEpisode<'_> {
    fn agents(&self) -> usize {
        self.servos.len()
    }

    fn observe(&mut self, inputs: &mut [f32]) {
        let route = self.planned.lines.route();
        for (index, (servo, inputs)) in
            self.servos.iter_mut().zip(inputs.chunks_exact_mut(INPUTS)).enumerate()
        {
            if let Some(situation) = self.race.situation(index) {
                servo.observer.update(route, &situation);
                servo.observer.write_inputs(route, &situation, servo.top_pace, inputs);
                if !servo.observer.rivals.iter().all(Rival::is_behind) {
                    self.last_rival_ahead = situation.time;
                }
            }
        }
    }

    fn step(&mut self, actions: &[ActionChoices], rewards: &mut [f32]) -> StepOutcome {
        let Self { task, race, servos, tracker, .. } = self;
        let route = self.planned.lines.route();
        for (index, (servo, action)) in servos.iter_mut().zip(actions).enumerate() {
            if let Some(situation) = race.situation(index) {
                servo.apply_action(route, &situation, *action);
            }
        }
        let ticked = crate::simd::vectorised(
            #[inline(always)]
            || {
                for _ in 0..PERIOD {
                    race.tick(|index, situation| servos[index].controls(route, situation))?;
                }
                Ok(())
            },
        );
        if let Err(cause) = ticked {
            task.fail(cause);
            return StepOutcome::Failed;
        }
        let sim = race.sim();
        tracker.update(sim, route);
        for (index, reward) in rewards.iter_mut().enumerate() {
            *reward = task.setup.reward.earned(tracker, sim, index) as f32;
        }
        let is_over = sim.time() >= DURATION.min(self.last_rival_ahead + ALONE_TIME)
            || !(0..servos.len()).all(|agent| race.is_racing(agent));
        if is_over { StepOutcome::Over } else { StepOutcome::Running }
    }
}
