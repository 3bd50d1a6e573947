//! A tracking task as the learner sees it.

use rand::{RngExt, SeedableRng};

use super::{PlantEpisode, Practice, SampledProfile, TrackingSetup};
use crate::learn::actor_critic::{ControlValues, GridActor, Inputs, Range, TaughtProblem};
use crate::learn::{Assessment, Rng};

/// The set-points of [`Practice::Constant`], in radians.
const CONSTANT_SET_POINTS: std::ops::Range<f64> = -0.25..0.75;

/// A policy's merit is taken over at least this many steps of drawn profiles.
const MERIT_STEPS: f64 = 20_000.0;

/// A plant with its profiles, as a problem to learn.
pub struct Tracking {
    practice: Practice,
    duration_s: f64,
    /// Where the score is taken.
    scored: SampledProfile,
    teacher_score: f64,
    /// Drawn as training's profiles are, so that the score plays no part in choosing a policy.
    /// Empty if training is on the scored profile itself.
    validation: Vec<SampledProfile>,
}

impl Tracking {
    /// Lays out the profiles that the score and the merit are taken on.
    pub fn new(setup: &TrackingSetup) -> Self {
        let TrackingSetup { practice, duration_s, .. } = *setup;
        let scored = setup.sampled_profile();
        let spec = scored.spec;
        let teacher_score = scored.score(|inputs| spec.teacher(inputs));
        let mut tracking =
            Self { practice, duration_s, scored, teacher_score, validation: Vec::new() };
        let mut rng = Rng::seed_from_u64(u64::MAX);
        let count = (MERIT_STEPS * spec.step_s / duration_s).ceil() as usize;
        tracking.validation = (0..count).map_while(|_| tracking.draw(&mut rng)).collect();
        tracking
    }

    /// A new profile to train on, unless training is on the scored one.
    fn draw(&self, rng: &mut Rng) -> Option<SampledProfile> {
        let spec = self.scored.spec;
        match self.practice {
            Practice::Scored => None,
            Practice::Constant => {
                let set_point = rng.random_range(CONSTANT_SET_POINTS);
                Some(SampledProfile::new(spec, self.duration_s, |_| set_point))
            }
            Practice::Varied => {
                let profile = (spec.varied)(rng, self.duration_s);
                Some(SampledProfile::new(spec, self.duration_s, |time| profile.at(time)))
            }
        }
    }
}

impl TaughtProblem for Tracking {
    type Episode = PlantEpisode;

    fn action_ranges(&self) -> &[Range] {
        self.scored.spec.action_ranges
    }

    fn teacher(&self, inputs: &Inputs) -> ControlValues {
        self.scored.spec.teacher(inputs)
    }

    fn episode(&self, rng: &mut Rng) -> PlantEpisode {
        self.draw(rng).as_ref().unwrap_or(&self.scored).start()
    }

    fn assess(&self, actor: &mut GridActor) -> Assessment {
        let spec = self.scored.spec;
        let mut score_on = |profile: &SampledProfile| {
            profile.score(|inputs| actor.act(inputs, |centre| spec.teacher(centre)))
        };
        let score = score_on(&self.scored);
        let merit = match self.validation.len() {
            0 => score,
            count => self.validation.iter().map(score_on).sum::<f64>() / count as f64,
        };
        Assessment { score, merit, note: format!("teacher {:.3}", self.teacher_score) }
    }
}
