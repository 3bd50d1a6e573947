//! Conditioning, and then CACLA (the Continuous Actor-Critic Learning Automaton).

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::{
    ActorCriticSettings, Conditioning, ControlValues, Critic, GridActor, Inputs, Range,
    TaughtEpisode, TaughtProblem,
};
use crate::learn::{Assessment, Divergence, Learner, Rng, standard_normal};

const MIN_TRACE: f64 = 1e-4;
const LESSON_CRITIC_RATE: f64 = 0.1;
const IMITATION_RATE: f64 = 0.5;

/// As many as a trained file has room for, with its checkpoint.
const MAX_CELLS: usize = 2_000_000;

/// The learner for a [`TaughtProblem`].
#[derive(Serialize, Deserialize)]
pub struct ActorCritic {
    settings: ActorCriticSettings,
    actor: GridActor,
    critic: Critic,
    rng: Rng,
    trials: u64,
}

/// The exploration and the learning rates of one step.
struct StepRates {
    /// Whether the teacher drives, and the actor follows it whatever the critic says.
    imitates: bool,
    noise: f64,
    actor_rate: f64,
    critic_rate: f64,
}

impl ActorCritic {
    /// A conditioned agent, for settings that have passed their range checks.
    pub fn new(
        problem: &impl TaughtProblem,
        settings: &ActorCriticSettings,
        seed: u64,
    ) -> Result<Self, Divergence> {
        let actor = GridActor::new(settings.grid(), settings.conditioning.copies_teacher());
        let imitates = settings.conditioning == Conditioning::Supervised;
        Self::conditioned(problem, settings, actor, imitates, Rng::seed_from_u64(seed))
    }

    /// Runs the episodes of conditioning. Unless the actor `imitates`, only the critic learns.
    fn conditioned(
        problem: &impl TaughtProblem,
        settings: &ActorCriticSettings,
        actor: GridActor,
        imitates: bool,
        rng: Rng,
    ) -> Result<Self, Divergence> {
        let ActorCriticSettings { conditioning, critic, gamma, lambda, lesson_noise, .. } =
            *settings;
        let critic = Critic::new(critic, gamma, lambda, MIN_TRACE);
        let mut learner = Self { settings: settings.clone(), actor, critic, rng, trials: 0 };
        let (noise, actor_rate) =
            if imitates { (lesson_noise, IMITATION_RATE) } else { (0.0, 0.0) };
        let lesson =
            |_, _| StepRates { imitates, noise, actor_rate, critic_rate: LESSON_CRITIC_RATE };
        if conditioning.has_lessons() {
            (0..settings.lessons).try_for_each(|_| learner.run_episode(problem, lesson))?;
        }
        Ok(learner)
    }

    /// `rates_at` is given the step's number, and the episode's length.
    fn run_episode(
        &mut self,
        problem: &impl TaughtProblem,
        rates_at: impl Fn(usize, usize) -> StepRates,
    ) -> Result<(), Divergence> {
        let Self { settings, actor, critic, rng, .. } = self;
        let teacher = |inputs: &Inputs| problem.teacher(inputs);
        let mut episode = problem.episode(rng);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        actor.find_features(&episode.inputs(), teacher, &mut before);
        critic.grow(actor.cell_count());
        critic.begin_episode(&before);
        for step in 0..episode.steps() {
            let StepRates { imitates, noise, actor_rate, critic_rate } =
                rates_at(step, episode.steps());
            let own = actor.action(&before);
            let intended = if imitates { teacher(&episode.inputs()) } else { own };
            let taken = explore(intended, noise, problem.action_ranges(), rng);
            let reward = episode.advance(taken);

            actor.find_features(&episode.inputs(), teacher, &mut after);
            critic.grow(actor.cell_count());
            let error = if settings.skip_jumps && episode.has_jumped() {
                critic.begin_episode(&after);
                0.0
            } else {
                critic.update(&before, reward, &after, critic_rate)
            };
            if imitates {
                actor.shift(&before, own, intended, actor_rate);
            } else if error > 0.0 {
                actor.shift(&before, own, taken, actor_rate);
            }
            check(error, actor)?;
            std::mem::swap(&mut before, &mut after);
        }
        Ok(())
    }
}

fn explore(
    mut action: ControlValues,
    variance: f64,
    ranges: &[Range],
    rng: &mut Rng,
) -> ControlValues {
    for (action, range) in action.iter_mut().zip(ranges) {
        let draw = standard_normal(rng);
        *action = range.clip(*action + range.half_width() * variance.sqrt() * draw);
    }
    action
}

fn check(error: f64, actor: &GridActor) -> Result<(), Divergence> {
    let (symptom, too_high) = if !error.is_finite() {
        ("the critic's values are no longer finite".into(), "critic_rate")
    } else if actor.cell_count() > MAX_CELLS {
        (format!("it has met over {MAX_CELLS} cells"), "centres")
    } else {
        return Ok(());
    };
    Err(Divergence { symptom, too_high })
}

impl<P: TaughtProblem> Learner<P> for ActorCritic {
    type Policy = GridActor;

    fn learn(&mut self, problem: &P) -> Result<(), Divergence> {
        let ActorCriticSettings { noise, actor_rate, critic_rate, anneal, .. } = self.settings;
        let trials = self.trials as f64;
        self.run_episode(problem, |step, steps| {
            let last_step = anneal as f64 * steps as f64 - 1.0;
            let progress = (trials * steps as f64 + step as f64) / last_step.max(1.0);
            StepRates {
                imitates: false,
                noise: noise.at(progress),
                actor_rate: actor_rate.at(progress),
                critic_rate: critic_rate.at(progress),
            }
        })?;
        self.trials += 1;
        Ok(())
    }

    fn trials(&self) -> u64 {
        self.trials
    }

    fn has_converged(&self) -> bool {
        self.trials >= self.settings.anneal && self.settings.stops_exploring()
    }

    fn policy(&self) -> GridActor {
        self.actor.clone()
    }

    fn assess(problem: &P, actor: &mut GridActor) -> Assessment {
        problem.assess(actor)
    }

    fn adopt(&mut self, problem: &P, actor: GridActor) -> Result<(), String> {
        if actor.grid() != self.actor.grid() {
            return Err("its grid is not that of this run".into());
        }
        let learner = Self::conditioned(problem, &self.settings, actor, false, self.rng.clone());
        *self = learner.map_err(|cause| cause.to_string())?;
        Ok(())
    }
}
