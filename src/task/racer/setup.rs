//! All that defines a racer's training, and the presets for it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Features, Losses, Reward, training_track};
use crate::learn::settings::{ApproximatorKind, Control, Method, Rates};
use crate::learn::{Preset, Settings};
use crate::sim::Surface;
use crate::sim::model::TICK;
use crate::task::thesis::Recipe;
use crate::track::Track;

pub const MOST_TRACKS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub features: Features,
    pub losses: Losses,
    pub surface: Surface,
    /// The tracks that were given, and how many generated ones there are besides.
    pub tracks: Vec<Track>,
    pub generated: usize,
    pub reward: Reward,
    pub settings: Settings,
}

impl Setup {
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
            _ => 64,
        });
        let approximator = recipe.approximator.unwrap_or(usual_approximator);
        let (reward, settings) = match recipe.method() {
            Method::Fast => fast(features, tracks.len().saturating_add(generated)),
            method => thesis(method, approximator, features),
        };
        Self { features, losses, surface: Surface::Hard, tracks, generated, reward, settings }
    }

    /// Whether the learner fits the value's gradient, and not values alone.
    pub fn learns_gradients(&self) -> bool {
        self.settings.method == Method::Fast && self.settings.costate_weight > 0.0
    }

    pub fn track_count(&self) -> usize {
        self.tracks.len().saturating_add(self.generated)
    }

    pub fn all_tracks(&self) -> Vec<Arc<Track>> {
        let generated = (0..self.generated as u64).map(training_track);
        self.tracks.iter().cloned().chain(generated).map(Arc::new).collect()
    }

    /// Whether z is an input, which ties the policy to its one track.
    pub fn sees_z(&self) -> bool {
        matches!(self.features, Features::Plain | Features::Dac) && self.track_count() == 1
    }

    pub fn input_count(&self) -> usize {
        match self.features {
            Features::Plain => 5,
            Features::Dac => 6 + 2 * usize::from(self.sees_z()),
            Features::Ahead | Features::Line => 48,
        }
    }

    /// Why no racer can be trained like this, if none can.
    pub fn fault(&self) -> Option<String> {
        Some(if !(1..=MOST_TRACKS).contains(&self.track_count()) {
            format!("a racer trains on 1 to {MOST_TRACKS} tracks, not {}", self.track_count())
        } else if self.features == Features::Plain && !self.sees_z() {
            "--features plain knows the road only by z, so it needs exactly one --track".into()
        } else if self.settings.control == Control::Filippov {
            "a racer has two controls, and Filippov control is for one".into()
        } else {
            return None;
        })
    }

    /// The budget of a run that is given none.
    pub fn default_trials(&self) -> u64 {
        if self.settings.method == Method::Fast { self.settings.anneal } else { 40_000 }
    }
}

/// The less that the features tell, the further its cushions reach and the later it bootstraps.
fn fast(features: Features, tracks: usize) -> (Reward, Settings) {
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
    let (cushion_ft, stiffness, settings) = match features {
        Features::Line => {
            (3.5, 0.04, Settings { trial_length: 6.0, horizon: 24, s_costate: 5.0, ..usual })
        }
        Features::Ahead => (12.0, 0.025, Settings { s_gamma: 0.2, anneal: 100_000, ..usual }),
        Features::Dac => (
            24.0,
            0.03,
            Settings { width: 48, horizon: 48, s_costate: 1.5, anneal: 25_000, ..usual },
        ),
        Features::Plain => (9.0, 0.02, usual),
    };
    let anneal = settings.anneal * tracks.isqrt().clamp(1, 4) as u64;
    (Reward { second: 10.0, cushion_ft, stiffness }, Settings { anneal, ..settings })
}

/// The settings of §6.2. It gives no learning rate, and does not say what a wall does.
fn thesis(
    method: Method,
    approximator: ApproximatorKind,
    features: Features,
) -> (Reward, Settings) {
    let settings = Settings {
        method,
        approximator,
        // A cascade's neurons include its inputs.
        neurons: if matches!(features, Features::Ahead | Features::Line) { 70 } else { 30 },
        control: Control::BangBang,
        s_gamma: 1.0 / 26.0,
        s_lambda: 1.0,
        rates: Rates::VarioEta,
        rate: 0.0015,
        ..Settings::thesis()
    };
    (Reward { second: 0.2, cushion_ft: 12.0, stiffness: 0.01 }, settings)
}
