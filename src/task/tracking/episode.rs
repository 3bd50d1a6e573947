//! Taking a plant through a profile.
//!
//! A [`SampledProfile`] is a profile laid out for one plant, and a [`PlantEpisode`] is one pass
//! along it. A [`Response`] keeps every [`ResponseSample`] of a run.

use std::sync::Arc;

use super::spec::{Plant, PlantSpec};
use crate::learn::actor_critic::{ControlValues, Inputs, TaughtEpisode};

/// Steps of Euler's method for each action.
const SUBSTEPS: usize = 4;

/// A profile, laid out in one plant's steps.
#[derive(Clone)]
pub struct SampledProfile {
    pub(crate) spec: &'static PlantSpec,
    /// The profile at the start of each substep.
    signal: Arc<[[f64; SUBSTEPS]]>,
}

/// One pass of a plant along a profile.
pub struct PlantEpisode {
    profile: SampledProfile,
    plant: Box<dyn Plant>,
    step: usize,
}

/// The end of a step.
#[derive(Clone, Copy, Debug)]
pub struct ResponseSample {
    /// Seconds since the start.
    pub time_s: f64,
    /// The profile's value in the last substep.
    pub signal: f64,
    /// The quantity that is to follow the set-point.
    pub output: f64,
    /// The output's distance from the set-point.
    pub error: f64,
    /// What was held during the step.
    pub action: ControlValues,
}

/// What a plant did under one controller.
pub struct Response {
    /// The end of each step.
    pub samples: Vec<ResponseSample>,
    /// The mean reward.
    pub score: f64,
}

impl SampledProfile {
    /// Samples the `profile` for as many whole steps as fit `duration_s`, and at least one.
    pub fn new(spec: &'static PlantSpec, duration_s: f64, profile: impl Fn(f64) -> f64) -> Self {
        // The margin keeps a quotient such as 0.15 / 0.05 from rounding down to 2.
        let steps = ((duration_s / spec.step_s + 1e-6) as usize).max(1);
        let time = |step, substep| (step as f64 + substep as f64 / SUBSTEPS as f64) * spec.step_s;
        let signal =
            (0..steps).map(|step| std::array::from_fn(|substep| profile(time(step, substep))));
        Self { spec, signal: signal.collect() }
    }

    pub(crate) fn start(&self) -> PlantEpisode {
        PlantEpisode { profile: self.clone(), plant: (self.spec.start)(self.signal[0][0]), step: 0 }
    }

    /// The mean reward under a controller.
    pub fn score(&self, mut control: impl FnMut(&Inputs) -> ControlValues) -> f64 {
        let mut episode = self.start();
        let rewards = (0..episode.steps()).map(|_| episode.advance(control(&episode.inputs())));
        rewards.sum::<f64>() / self.signal.len() as f64
    }

    /// Runs a controller, and keeps each step.
    pub fn response(&self, mut control: impl FnMut(&Inputs) -> ControlValues) -> Response {
        let (mut episode, mut total) = (self.start(), 0.0);
        let sample = |signal: &[f64; SUBSTEPS]| {
            let action = self.spec.clip(control(&episode.inputs()));
            total += episode.advance(action);
            ResponseSample {
                time_s: episode.step as f64 * self.spec.step_s,
                signal: signal[SUBSTEPS - 1],
                output: episode.plant.output(),
                error: episode.plant.error(),
                action,
            }
        };
        let samples = self.signal.iter().map(sample).collect();
        Response { samples, score: total / self.signal.len() as f64 }
    }
}

impl TaughtEpisode for PlantEpisode {
    fn steps(&self) -> usize {
        self.profile.signal.len()
    }

    fn inputs(&self) -> Inputs {
        self.plant.inputs()
    }

    fn advance(&mut self, action: ControlValues) -> f64 {
        let spec = self.profile.spec;
        let action = spec.clip(action);
        for signal in self.profile.signal[self.step] {
            self.plant.integrate(action, signal, spec.step_s / SUBSTEPS as f64);
        }
        self.step += 1;
        spec.reward(self.plant.error())
    }

    /// A set-point that moves by more than twice the tolerance within a step has jumped.
    fn has_jumped(&self) -> bool {
        let SampledProfile { spec, signal } = &self.profile;
        let after = |steps: usize| signal[steps.saturating_sub(1)][SUBSTEPS - 1];
        let change = after(self.step) - after(self.step.saturating_sub(1));
        spec.fixed_set_point.is_none() && change.abs() > 2.0 * spec.tolerance
    }
}

impl Response {
    /// The root mean square of the error.
    pub fn rms_error(&self) -> f64 {
        self.mean(|sample| sample.error.powi(2)).sqrt()
    }

    /// The share of steps that end with an error of at most `tolerance`.
    pub fn share_within(&self, tolerance: f64) -> f64 {
        self.mean(|sample| f64::from(sample.error.abs() <= tolerance))
    }

    fn mean(&self, of: impl Fn(&ResponseSample) -> f64) -> f64 {
        self.samples.iter().map(of).sum::<f64>() / self.samples.len() as f64
    }
}
