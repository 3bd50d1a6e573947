//! Function approximators, learning rules and the training loop.
//!
//! A [`Task`] is a control problem. A [`Policy`] controls it greedily, by following the gradient of
//! a value function that an [`approximator`] holds. A [`ValueLearner`] improves that function by
//! the method that its [`Settings`] name. A mechanical system need not implement `Task` itself: it
//! states its equations of motion as a [`mechanism::Mechanism`], and gets the rest.
//!
//! [`Training`] runs any [`Learner`], value-based or not, within a budget. It keeps the best policy
//! and the learning curve, and stores them with a checkpoint in a [`TrainedFile`].
//!
//! [`ppo`] is another kind of learner, for games in which several agents make discrete choices.
//!
//! Every value here is s_γ·V in the terms of Coulom 2002: the discounted *mean* of the reward to
//! come, which has the reward's unit and size whatever the discount. Only the thesis's TD(λ)
//! works on V itself, and scales the policies that it hands out.

pub mod actor_critic;
pub mod approximator;
mod file;
mod limits;
pub mod mechanism;
pub mod method;
mod noise;
pub mod numpy;
pub mod parameters;
mod policy;
pub mod ppo;
pub mod settings;
pub mod symbolic;
mod task;
mod training;
pub mod vector;
mod weights;

pub use file::{Diagnostics, Header, Point, TrainedFile, TrainedFileError};
pub use method::ValueLearner;
pub use noise::standard_normal;
pub use parameters::{Overrides, ParameterValue, Parameters, SettingsError};
pub(crate) use parameters::{choices, parameters};
pub use policy::{Law, Policy};
pub use settings::{Preset, Settings};
pub use task::{Differentiable, Step, Task, Termination};
pub use training::{Assessment, Budget, Divergence, Ending, Learner, Monitor, Training};

/// The generator behind all of learning. It gives the same numbers on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;
