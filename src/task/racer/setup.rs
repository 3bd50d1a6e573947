//! All that defines a racer's training, and the presets for it.

use serde::{Deserialize, Serialize};

use super::RacerReward;
use crate::cockpit::{Features, Losses, Scenario};
use crate::learn::settings::{ApproximatorKind, Control, Method, Rates, Recipe};
use crate::learn::{Overrides, Preset, Settings, SettingsError};
use crate::sim::model::TICK;
use crate::track::Track;

/// Each point of the learning curve costs a time trial on every track. A run makes about this many.
const TIME_TRIALS: u64 = 600;

/// All the choices of a training run. Trained files store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RacerSetup {
    /// What the driver sees, and where it drives.
    #[serde(flatten)]
    pub scenario: Scenario,
    /// The reward's weights.
    pub reward: RacerReward,
    /// The learner's parameters.
    pub settings: Settings,
}

impl RacerSetup {
    /// The defaults that go with these choices. What is `None` follows from the rest.
    pub fn new(
        recipe: Recipe,
        features: Option<Features>,
        tracks: Vec<Track>,
        generated: Option<usize>,
    ) -> Self {
        let (usual_features, losses, usual_approximator) = match recipe.preset {
            Preset::Fast => (Features::Line, Losses::Slip, ApproximatorKind::Dense),
            Preset::Thesis => (Features::Dac, Losses::None, ApproximatorKind::Cascade),
        };
        let features = features.unwrap_or(usual_features);
        let generated = generated.unwrap_or(match features {
            _ if !tracks.is_empty() => 0,
            Features::Ahead => 160,
            Features::Line => 96,
            _ => 64,
        });
        let approximator = recipe.approximator.unwrap_or(usual_approximator);
        let narrow = if features == Features::Line { 0.5 } else { 0.0 };
        let scenario = Scenario { losses, narrow, ..Scenario::new(features, tracks, generated) };
        let (reward, settings) = match recipe.method() {
            Method::Fast => fast(&scenario),
            method => thesis(method, approximator, features),
        };
        Self { scenario, reward, settings }
    }

    /// Applies the `overrides` of the reward and the learner. Refuses any override that would have
    /// no effect on a racer.
    pub(crate) fn apply(&mut self, overrides: &Overrides) -> Result<(), SettingsError> {
        self.settings.apply(overrides)?;
        overrides.apply(&mut self.reward)?;
        let only = |setting| SettingsError::new(setting, "applies only to");
        let Scenario { features, generated, .. } = self.scenario;
        let error = SettingsError::new("narrow", "applies only to generated tracks");
        overrides.require(generated > 0, error)?;
        overrides
            .require(features == Features::Dac, only("derived_inputs").with("features", "dac"))?;
        overrides.require(features == Features::Line, only("straying").with("features", "line"))?;
        let error =
            SettingsError::new("crash", "applies only to a learner of values alone, as with");
        overrides.require(self.learns_values_alone(), error.with("costate_weight", 0))?;
        SettingsError::new("reward_scale", "must be above 0").unless(self.reward.second > 0.0)?;
        let error = SettingsError::new("control", "filippov and second-order are not for a racer");
        error.unless(!self.settings.law().looks_ahead())
    }

    /// Whether the racer learns from the temporal differences of values, with no targets for the
    /// gradient.
    pub fn learns_values_alone(&self) -> bool {
        self.settings.method != Method::Fast || self.settings.costate_weight == 0.0
    }

    /// The points of the learning curve, which are fewer where they cost more.
    pub fn curve_points(&self) -> u64 {
        (TIME_TRIALS / self.scenario.track_count() as u64).clamp(5, 100)
    }

    /// The budget of a run that is given none.
    pub fn default_trials(&self) -> u64 {
        if self.settings.anneal > 0 { self.settings.anneal } else { 40_000 }
    }
}

/// The fast preset. Poorer features get wider cushions and later bootstrapping.
fn fast(scenario: &Scenario) -> (RacerReward, Settings) {
    let usual = Settings {
        gain: 2.0,
        s_gamma: 0.25,
        s_lambda: 1.0,
        rate: 2e-3,
        time_step: TICK,
        trial_length: 12.0,
        horizon: 32,
        anneal: 50_000,
        costate_weight: 1000.0,
        s_costate: 3.0,
        ..Settings::default()
    };
    let (cushion_ft, stiffness, settings) = match scenario.features {
        Features::Line => (
            3.5,
            // A driver is less precise on roads that it has not seen.
            if scenario.generated > 0 { 0.12 } else { 0.04 },
            Settings { trial_length: 6.0, horizon: 24, s_costate: 5.0, ..usual },
        ),
        Features::Ahead => (12.0, 0.025, Settings { s_gamma: 0.2, anneal: 100_000, ..usual }),
        Features::Dac => (
            24.0,
            0.03,
            Settings { width: 48, horizon: 48, s_costate: 1.5, anneal: 25_000, ..usual },
        ),
        Features::Plain => (9.0, 0.02, usual),
    };
    let anneal = settings.anneal * scenario.track_count().isqrt().clamp(1, 4) as u64;
    (
        RacerReward { cushion_ft, stiffness, ..RacerReward::default() },
        Settings { anneal, ..settings },
    )
}

/// The settings of §6.2, which gives no learning rate, and does not say what a wall does.
fn thesis(
    method: Method,
    approximator: ApproximatorKind,
    features: Features,
) -> (RacerReward, Settings) {
    let side_by_side = (method, approximator) == (Method::Td, ApproximatorKind::Cascade);
    // At a steady rate the policy never settles, but one trial at a time is too slow to anneal.
    let (rate, anneal) = if side_by_side { (0.004, 150_000) } else { (0.0015, 0) };
    let settings = Settings {
        method,
        approximator,
        // A cascade's neurons include its inputs.
        neurons: if matches!(features, Features::Ahead | Features::Line) { 70 } else { 30 },
        control: Control::BangBang,
        s_gamma: 1.0 / 26.0,
        s_lambda: 1.0,
        rates: Rates::VarioEta,
        rate,
        anneal,
        side_by_side,
        ..Settings::thesis()
    };
    let walls =
        RacerReward { cushion_ft: 22.0, stiffness: 0.004, crash_s: 3.0, ..RacerReward::default() };
    (RacerReward { second: 0.04, ..walls }, settings)
}
