//! The stored forms of what a trained file holds.
//!
//! Format 1 names no fields: it is their values in order. So no live struct derives its encoding.
//! [`stored!`] gives it a stored type with a fixed list of fields, and an enum's new variants go last.

use serde::{Deserialize, Serialize};

use super::actor_critic::{ActorCriticSettings, Conditioning, Range, Rule, Schedule};
use super::settings::{ApproximatorKind, Control, Hamiltonian, Method, Rates};

/// Stores a struct as exactly these fields, in this order. The lists belong to format 1, and never
/// change. Any other field must be named after `fresh`, and starts from its default.
macro_rules! stored {
    ($live:ident $(<$task:ident: $bound:path>)? {
        $($(#[$how:meta])* $field:ident: $type:ty),+ $(,)?
    } $(fresh $($fresh:ident),+)?) => {
        impl<$($task: $bound)?> serde::Serialize for $live<$($task)?> {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                #[derive(serde::Serialize)]
                #[serde(bound = "")]
                struct Stored<'a, $($task: $bound)?> { $($(#[$how])* $field: &'a $type),+ }
                let stored = Stored::<$($task)?> { $($field: &self.$field),+ };
                serde::Serialize::serialize(&stored, serializer)
            }
        }

        impl<'de, $($task: $bound)?> serde::Deserialize<'de> for $live<$($task)?> {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                #[serde(bound = "")]
                struct Stored<$($task: $bound)?> { $($(#[$how])* $field: $type),+ }
                let Stored::<$($task)?> { $($field),+ } =
                    serde::Deserialize::deserialize(deserializer)?;
                Ok(Self { $($field,)+ $($($fresh: Default::default()),+)? })
            }
        }
    };
}
pub(crate) use stored;

/// The settings in a value learner's checkpoint. The header has them by name, as JSON.
#[derive(Serialize, Deserialize)]
#[serde(remote = "super::Settings")]
pub(super) struct StoredSettings {
    method: Method,
    approximator: ApproximatorKind,
    layers: usize,
    width: usize,
    neurons: usize,
    grid: Vec<usize>,
    control: Control,
    gain: f64,
    s_gamma: f64,
    s_lambda: f64,
    rate: f64,
    time_step: f64,
    trial_length: f64,
    hamiltonian: Hamiltonian,
    rates: Rates,
    /// The learner's engine says.
    #[serde(skip)]
    side_by_side: bool,
    shards: usize,
    passes: usize,
    lanes: usize,
    horizon: usize,
    batch: usize,
    anneal: u64,
    averaging: f64,
    noise: f64,
    costate_weight: f64,
    s_costate: f64,
}

/// The same for the actor-critic.
#[derive(Serialize, Deserialize)]
#[serde(remote = "ActorCriticSettings")]
pub(super) struct StoredActorCriticSettings {
    conditioning: Conditioning,
    critic: Rule,
    centres: usize,
    ranges: Vec<Range>,
    focus: f64,
    gamma: f64,
    lambda: f64,
    noise: Schedule,
    actor_rate: Schedule,
    critic_rate: Schedule,
    skip_jumps: bool,
    anneal: u64,
    lessons: u64,
    lesson_noise: f64,
}
