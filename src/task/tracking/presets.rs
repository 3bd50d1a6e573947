//! The choices of a training run, and the two sets of defaults.

use serde::{Deserialize, Serialize};

use super::{PlantKind, SampledProfile, SignalProfile};
use crate::learn::actor_critic::{ActorCriticSettings, Conditioning, LinearSchedule, Range, Rule};
use crate::learn::{Overrides, Preset, SettingsError, choices, parameters};

choices! {
    /// The profiles of training.
    pub enum Practice {
        /// A new random profile for each trial.
        Varied = "varied",
        /// The profile that the score is taken on.
        Scored = "scored",
        /// For pitch: a new constant set-point for each trial.
        Constant = "constant",
    }
}

parameters! {
    /// All the choices of a training run.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct TrackingSetup {
        /// The plant.
        system: PlantKind,
        /// What to train on.
        practice: Practice => "PRACTICE",
        /// The user's profile, which takes the place of the standard one.
        profile: Option<SignalProfile>,
        /// The length of an episode.
        duration_s: f64,
        /// The learner's parameters.
        settings: ActorCriticSettings,
    }
}

impl TrackingSetup {
    /// The lengths that an episode may have.
    pub const DURATIONS_S: Range = Range(1.0, 10_000.0);

    /// A preset's defaults.
    pub fn new(system: PlantKind, preset: Preset) -> Self {
        let (practice, settings) = match (preset, system) {
            (Preset::Fast, _) => (Practice::Varied, ours(system)),
            (Preset::Thesis, PlantKind::Pitch) => (Practice::Constant, authors(system)),
            (Preset::Thesis, _) => (Practice::Scored, authors(system)),
        };
        Self { system, practice, profile: None, duration_s: system.spec().duration_s, settings }
    }

    /// Applies the `overrides`, and refuses one that would have no effect.
    pub(crate) fn apply(&mut self, overrides: &Overrides) -> Result<(), SettingsError> {
        overrides.apply(self)?;
        overrides.apply(&mut self.settings)?;
        let error = SettingsError::new("practice", "constant applies only to pitch");
        error.unless(self.practice != Practice::Constant || self.system == PlantKind::Pitch)?;
        let problem = "does not apply to turbine, whose set-point is fixed";
        overrides.require(
            self.system != PlantKind::Turbine,
            SettingsError::new("skip_jumps", problem),
        )?;
        let only = |setting, kinds| {
            SettingsError::new(setting, "applies only to").with("conditioning", kinds)
        };
        let conditioning = self.settings.conditioning;
        overrides
            .require(conditioning.has_lessons(), only("lessons", "supervised or direct-critic"))?;
        overrides
            .require(conditioning == Conditioning::Supervised, only("lesson_noise", "supervised"))
    }

    /// The profile that the score is taken on.
    pub fn sampled_profile(&self) -> SampledProfile {
        let spec = self.system.spec();
        match &self.profile {
            Some(profile) => SampledProfile::new(spec, self.duration_s, |time| profile.at(time)),
            None => SampledProfile::new(spec, self.duration_s, spec.standard),
        }
    }
}

/// The parameters in the authors' software, at one of their four resolutions. They have none for
/// supervised conditioning, so `lesson_noise` is ours.
fn authors(system: PlantKind) -> ActorCriticSettings {
    let (fading, constant) = (LinearSchedule::to_zero, LinearSchedule::constant);
    let (centres, noise, actor_rate, critic_rate, lesson_noise) = match system {
        PlantKind::Pitch => (200, fading(2e-5), fading(0.003), fading(0.01), 0.01),
        PlantKind::Underwater => (2500, fading(1e-4), fading(0.001), fading(0.1), 0.01),
        PlantKind::Turbine => (80, fading(1e-5), constant(0.1), constant(0.1), 1e-4),
    };
    ActorCriticSettings {
        conditioning: Conditioning::DirectCritic,
        critic: Rule::Td,
        centres,
        ranges: system.spec().input_ranges.to_vec(),
        focus: 1.0,
        gamma: 0.9,
        lambda: 0.9,
        noise,
        actor_rate,
        critic_rate,
        skip_jumps: false,
        anneal: 1000,
        lessons: 100,
        lesson_noise,
    }
}

/// Few centres, spent where the plant is steered, and far more exploration than the authors'.
fn ours(system: PlantKind) -> ActorCriticSettings {
    // Nothing fades to zero, so that a longer run goes on learning.
    let fading = |first, last_share| LinearSchedule { first, last_share };
    let around_zero = |half_width| Range::around(0.0, half_width);
    let common = ActorCriticSettings {
        critic: Rule::TrueOnline,
        lambda: 0.8,
        skip_jumps: true,
        critic_rate: fading(0.1, 0.1),
        ..authors(system)
    };
    match system {
        PlantKind::Pitch => ActorCriticSettings {
            centres: 31,
            ranges: [1.5, 0.04, 1.2].map(around_zero).to_vec(),
            focus: 16.0,
            gamma: 0.85,
            noise: fading(0.3, 0.3),
            actor_rate: fading(0.02, 0.05),
            anneal: 2000,
            lessons: 20,
            lesson_noise: 0.1,
            ..common
        },
        PlantKind::Underwater => ActorCriticSettings {
            centres: 41,
            focus: 8.0,
            // Turning round takes some forty steps.
            gamma: 0.97,
            noise: fading(0.06, 0.3),
            actor_rate: fading(0.03, 0.05),
            critic_rate: fading(0.03, 0.1),
            anneal: 200,
            lessons: 5,
            ..common
        },
        PlantKind::Turbine => ActorCriticSettings {
            centres: 61,
            // The middle centres of the error are then 25 W apart, which turns the teacher's
            // sign term into a slope that is gentle enough not to chatter.
            ranges: [&common.ranges[..3], &[around_zero(4500.0)]].concat(),
            focus: 6.0,
            gamma: 0.5,
            noise: fading(3e-6, 0.3),
            actor_rate: fading(0.1, 0.2),
            anneal: 40,
            lessons: 5,
            ..common
        },
    }
}
