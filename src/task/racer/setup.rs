//! All that defines a racer's training, and the presets for it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Features, Losses, training_track};
use crate::learn::settings::{Control, Method};
use crate::learn::{Preset, Settings};
use crate::sim::Surface;
use crate::sim::model::TICK;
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
    pub settings: Settings,
}

impl Setup {
    pub fn new(preset: Preset, features: Option<Features>, tracks: Vec<Track>) -> Self {
        let (usual_features, losses) = match preset {
            Preset::Fast => (Features::Line, Losses::Slip),
            Preset::Thesis => (Features::Dac, Losses::None),
        };
        let features = features.unwrap_or(usual_features);
        let generated = if tracks.is_empty() { 48 } else { 0 };
        let settings = match preset {
            Preset::Fast => fast(features),
            Preset::Thesis => thesis(),
        };
        Self { features, losses, surface: Surface::Hard, tracks, generated, settings }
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
            Features::Ahead => 43,
            Features::Line => 48,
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
        if self.settings.method == Method::Fast { self.settings.anneal } else { 100_000 }
    }
}

fn fast(_features: Features) -> Settings {
    Settings {
        gain: 2.0,
        s_gamma: 0.25,
        s_lambda: 1.0,
        rate: 2e-3,
        time_step: TICK,
        trial_length: 6.0,
        horizon: 32,
        anneal: 50_000,
        costate_weight: 1000.0,
        s_costate: 3.0,
        ..Settings::default()
    }
}

/// The thesis gives all of these but the rate (§6.2).
fn thesis() -> Settings {
    Settings {
        control: Control::BangBang,
        s_gamma: 1.0 / 26.0,
        s_lambda: 1.0,
        rate: 0.01,
        ..Settings::thesis()
    }
}
