//! A dense network that was trained elsewhere, and its trained file.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Agent, AgentPolicy, Interface, file_fingerprint};
use crate::cockpit::Sensors;
use crate::driver::{Entrant, Failure, built_in};
use crate::files::{self, Kind};
use crate::learn::{Header, TrainedFile, TrainedFileError};
use crate::sim::Surface;

/// A layer's activation function. Files store the position in this list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "they have their usual names")]
pub enum Activation {
    Linear,
    Tanh,
    Relu,
    Elu,
    Silu,
}

/// One layer of a [`SavedNetwork`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedLayer {
    /// A row for each input, with its weight in each output.
    pub weights: Vec<Vec<f32>>,
    /// One for each output.
    pub biases: Vec<f32>,
    /// Applied to each output.
    pub activation: Activation,
}

/// A policy from observation to action. Its fields are the format of its file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedNetwork {
    /// An input is `(observation − mean) / std`, kept within ± `clip`.
    pub mean: Vec<f32>,
    /// See `mean`.
    pub std: Vec<f32>,
    /// See `mean`.
    pub clip: f32,
    /// From the first to the last.
    pub layers: Vec<SavedLayer>,
    /// The least and the most of each of the first two outputs.
    pub limits: [[f32; 2]; 2],
}

#[derive(Serialize, Deserialize)]
struct NetworkSetup {
    #[serde(flatten)]
    interface: Interface,
    observation_version: u32,
    #[serde(rename = "surface", with = "crate::one_or_many")]
    surfaces: Vec<Surface>,
    /// The driver that a residual is added to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    base: Option<SavedBase>,
}

/// The base of a residual. No base is a program, so opening a trained file never runs one.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedBase {
    BuiltIn {
        name: String,
        fingerprint: String,
    },
    /// The bytes of a trained file follow the network. `depth` counts the files within files.
    File {
        depth: u32,
    },
}

/// How many trained files may lie one within another.
const MAX_DEPTH: u32 = 8;

/// How many trained files lie one within another in `file`.
fn depth_of(file: &TrainedFile) -> u32 {
    match file.setup() {
        Ok(NetworkSetup { base: Some(SavedBase::File { depth }), .. }) => depth,
        _ => 0,
    }
}

impl SavedNetwork {
    /// The task's name in trained files.
    pub const TASK: &str = "network";

    /// A saved network may replace only another saved network.
    pub const KIND: Kind = Kind {
        objection: "exists and is not a saved network",
        replaces: |path, _| {
            TrainedFile::load(path).is_ok_and(|file| file.header.task == Self::TASK)
        },
    };

    /// The network as a trained file, or why the network does not fit `interface`. The `base` of a
    /// residual is a built-in driver's name, or the path of a trained file, which is copied in.
    pub fn file(
        &self,
        interface: Interface,
        surfaces: Vec<Surface>,
        base: Option<&str>,
    ) -> Result<TrainedFile, String> {
        self.check(&interface, base.is_some())?;
        let header = |base| {
            let observation_version = Sensors::VERSION;
            let setup = NetworkSetup { interface, observation_version, surfaces, base };
            Header::new(Self::TASK, &setup, 0, 0)
        };
        let file = match base.map(|name| built_in(name).ok_or(Path::new(name))).transpose() {
            Ok(driver) => {
                let base = driver.map(|driver| SavedBase::BuiltIn {
                    name: driver.name.into(),
                    fingerprint: driver.fingerprint(),
                });
                TrainedFile::of_policy(header(base), self)
            }
            Err(path) => {
                let inner = TrainedFile::load(path).map_err(|cause| {
                    format!(
                        "a saved network's base is a built-in driver or a trained file: {cause}"
                    )
                })?;
                let base = SavedBase::File { depth: depth_of(&inner).saturating_add(1) };
                TrainedFile::of_policy(header(Some(base)), &(self, inner.slim().to_bytes()))
            }
        };
        Self::open(Path::new("base"), &file).map_err(|cause| cause.to_string())?;
        Ok(file)
    }

    /// The driver in a `file` that has been read from `path`.
    pub fn open(path: &Path, file: &TrainedFile) -> Result<Agent, TrainedFileError> {
        let (setup, network): (NetworkSetup, Self) = (file.setup()?, file.policy()?);
        if setup.observation_version != Sensors::VERSION {
            let cause =
                format!("it sees version {} of the observations", setup.observation_version);
            return Err(TrainedFileError::malformed("setup", cause));
        }
        (network.check(&setup.interface, setup.base.is_some()))
            .map_err(|why| TrainedFileError::malformed("policy", why))?;
        let bad_base = |why| TrainedFileError::malformed("base", why);
        let (mut fingerprint, mut has_base_changed) =
            (file_fingerprint(file, Agent::VERSION), false);
        let base: Option<Arc<dyn Entrant>> = match setup.base {
            None => None,
            Some(SavedBase::BuiltIn { name, fingerprint }) => {
                let base =
                    built_in(&name).ok_or_else(|| bad_base(format!("there is no {name}")))?;
                has_base_changed = base.fingerprint() != fingerprint;
                Some(Arc::new(base))
            }
            Some(SavedBase::File { depth }) => {
                let inner = TrainedFile::from_bytes(&file.policy::<(Self, Vec<u8>)>()?.1)?;
                if depth > MAX_DEPTH || depth <= depth_of(&inner) {
                    return Err(bad_base(format!(
                        "more than {MAX_DEPTH} files lie within each other"
                    )));
                }
                Some(super::open(path, &inner)?)
            }
        };
        fingerprint.extend(base.iter().map(|base| format!(" on {}", base.fingerprint())));
        Ok(Agent {
            fingerprint,
            has_memory: false,
            surfaces: setup.surfaces,
            base,
            has_base_changed,
            ..Agent::new(&files::stem(path), setup.interface, Arc::new(network))
        })
    }

    fn check(&self, interface: &Interface, has_base: bool) -> Result<(), String> {
        interface.check(has_base)?;
        let inputs = interface.sensors.size();
        let mut size = inputs;
        let are_finite = |numbers: &[f32]| numbers.iter().all(|number| number.is_finite());
        for (index, SavedLayer { weights, biases, .. }) in self.layers.iter().enumerate() {
            if weights.len() != size {
                return Err(format!(
                    "layer {index} takes {} inputs, but gets {size}",
                    weights.len()
                ));
            }
            size = biases.len();
            if let Some(row) = weights.iter().find(|row| row.len() != size) {
                return Err(format!("layer {index} has {} outputs, but {size} biases", row.len()));
            }
            if !weights.iter().chain([biases]).all(|row| are_finite(row)) {
                return Err(format!("layer {index} has a number that is NaN or infinite"));
            }
        }
        if self.mean.len() != inputs || self.std.len() != inputs {
            return Err(format!("mean and std must each have the observation's {inputs} values"));
        }
        let is_positive = self.std.iter().chain([&self.clip]).all(|&number| number > 0.0);
        if !are_finite(&self.mean) || !is_positive {
            return Err("mean must be finite, and std and clip above 0".into());
        }
        if !self.limits.iter().all(|[least, most]| least <= most) {
            return Err("an output's limits are not in order".into());
        }
        match interface.action_size() {
            needed if needed == size => Ok(()),
            needed => Err(format!("the last layer must have {needed} outputs, not {size}")),
        }
    }
}

impl AgentPolicy for SavedNetwork {
    fn act(&self, observation: &[f32]) -> Result<Vec<f64>, Failure> {
        let scaled = observation.iter().zip(self.mean.iter().zip(&self.std));
        let inputs = scaled.map(|(x, (mean, std))| ((x - mean) / std).clamp(-self.clip, self.clip));
        let mut outputs = self.layers.iter().fold(inputs.collect(), SavedLayer::apply);
        for (output, [least, most]) in outputs.iter_mut().zip(self.limits) {
            *output = output.clamp(least, most);
        }
        Ok(outputs.into_iter().map(f64::from).collect())
    }
}

impl SavedLayer {
    fn apply(inputs: Vec<f32>, layer: &Self) -> Vec<f32> {
        let mut sums = layer.biases.clone();
        for (input, row) in inputs.into_iter().zip(&layer.weights) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
        }
        for sum in &mut sums {
            *sum = match layer.activation {
                Activation::Linear => *sum,
                Activation::Tanh => libm::tanhf(*sum),
                Activation::Relu => sum.max(0.0),
                Activation::Elu if *sum > 0.0 => *sum,
                Activation::Elu => libm::expm1f(*sum),
                Activation::Silu => *sum / (1.0 + libm::expf(-*sum)),
            };
        }
        sums
    }
}
