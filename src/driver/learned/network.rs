//! A dense network that was trained elsewhere, and its trained file.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Agent, AgentPolicy, Interface, file_fingerprint};
use crate::cockpit::Sensors;
use crate::driver::Failure;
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
    /// The least and the most of each of the two outputs.
    pub limits: [[f32; 2]; 2],
}

#[derive(Serialize, Deserialize)]
struct NetworkSetup {
    #[serde(flatten)]
    interface: Interface,
    observation_version: u32,
    surface: Surface,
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

    /// The network as a trained file, or why the network does not fit `interface`.
    pub fn file(&self, interface: Interface, surface: Surface) -> Result<TrainedFile, String> {
        self.check(interface)?;
        let setup = NetworkSetup { interface, observation_version: Sensors::VERSION, surface };
        Ok(TrainedFile::of_policy(Header::new(Self::TASK, &setup, 0, 0), self))
    }

    /// The driver in a `file` that has been read from `path`.
    pub fn open(path: &Path, file: &TrainedFile) -> Result<Agent, TrainedFileError> {
        let (setup, network): (NetworkSetup, Self) = (file.setup()?, file.policy()?);
        if setup.observation_version != Sensors::VERSION {
            let cause =
                format!("it sees version {} of the observations", setup.observation_version);
            return Err(TrainedFileError::malformed("setup", cause));
        }
        network.check(setup.interface).map_err(|why| TrainedFileError::malformed("policy", why))?;
        Ok(Agent {
            fingerprint: file_fingerprint(file, Agent::VERSION),
            has_memory: false,
            surface: Some(setup.surface),
            ..Agent::new(&files::stem(path), setup.interface, Arc::new(network))
        })
    }

    fn check(&self, interface: Interface) -> Result<(), String> {
        interface.check()?;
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
        if size == 2 {
            Ok(())
        } else {
            Err(format!("the last layer must have 2 outputs, not {size}"))
        }
    }
}

impl AgentPolicy for SavedNetwork {
    fn act(&self, observation: &[f32]) -> Result<[f64; 2], Failure> {
        let scaled = observation.iter().zip(self.mean.iter().zip(&self.std));
        let inputs = scaled.map(|(x, (mean, std))| ((x - mean) / std).clamp(-self.clip, self.clip));
        let outputs = self.layers.iter().fold(inputs.collect(), SavedLayer::apply);
        Ok([0, 1].map(|at| outputs[at].clamp(self.limits[at][0], self.limits[at][1]).into()))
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
