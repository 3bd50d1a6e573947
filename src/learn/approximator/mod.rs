//! Parametric functions from features to a value.
//!
//! [`Cascade`] is the thesis's network, [`Lattice`] its normalised Gaussian network or its
//! multilinear grid, and [`Dense`] the layered network of the fast learner. Each is an
//! [`Approximator`]; a [`Function`] is any of them, in a form that can be stored.

mod cascade;
mod cascade_lanes;
mod dense;
mod lattice;
mod propagation;

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

pub use cascade::Cascade;
pub(super) use cascade_lanes::CascadeLanes;
pub use dense::Dense;
pub(crate) use lattice::Factor;
pub use lattice::{Axis, Lattice, LatticeBasis};
pub use propagation::Propagation;

use super::numpy::Array;

/// A differentiable function of some inputs and some weights. The gradients are taken at the
/// inputs last given to [`value`](Self::value).
pub trait Approximator {
    /// The number of inputs.
    fn input_count(&self) -> usize;

    /// The number of weights.
    fn weight_count(&self) -> usize;

    /// V at `inputs`.
    fn value(&mut self, inputs: &[f64]) -> f64;

    /// Writes ∂V/∂x.
    fn input_gradient(&mut self, gradient: &mut [f64]);

    /// Adds to `sum` the gradient, with respect to the weights, of `scale`·V + `along`·∂V/∂x.
    fn add_weight_gradient(&mut self, scale: f64, along: Option<&[f64]>, sum: &mut [f64]);

    /// Adds `scale` × `direction` to the weights.
    fn shift(&mut self, scale: f64, direction: &[f64]);

    /// A learning rate for each weight, relative to the others (Coulom 2002, §4.3.3).
    fn relative_rates(&self) -> Vec<f64> {
        vec![1.0; self.weight_count()]
    }
}

/// Any of the approximators.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Function {
    /// The fast learner's network.
    Dense(Box<Dense>),
    /// The thesis's network.
    Cascade(Box<Cascade>),
    /// A Gaussian network or a grid.
    Lattice(Box<Lattice>),
}

impl Function {
    /// Multiplies every value by `factor`.
    pub(super) fn scale(&mut self, factor: f64) {
        match self {
            Self::Dense(network) => network.scale(factor as f32),
            Self::Cascade(network) => network.scale(factor),
            Self::Lattice(lattice) => lattice.weights_mut().iter_mut().for_each(|w| *w *= factor),
        }
    }

    /// The weights, by name.
    pub fn arrays(&self) -> Vec<Array> {
        match self {
            Self::Dense(network) => network.store.arrays(),
            Self::Cascade(network) => vec![network.array()],
            Self::Lattice(lattice) => vec![lattice.array()],
        }
    }

    /// The form and size in words. Functions with equal descriptions have the same shape.
    pub(super) fn describe(&self) -> String {
        let form = match self {
            Self::Dense(network) => {
                let shape = network.store.shape;
                format!("a dense network of {} × {}", shape.layers, shape.width)
            }
            Self::Cascade(network) => format!("a cascade of {} neurons", network.neurons()),
            Self::Lattice(lattice) => lattice.describe(),
        };
        format!("{form} on {} inputs", self.input_count())
    }
}

impl Deref for Function {
    type Target = dyn Approximator;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Dense(network) => &**network,
            Self::Cascade(network) => &**network,
            Self::Lattice(lattice) => &**lattice,
        }
    }
}

impl DerefMut for Function {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Dense(network) => &mut **network,
            Self::Cascade(network) => &mut **network,
            Self::Lattice(lattice) => &mut **lattice,
        }
    }
}

/// What a stored approximator is refused with.
const WRONG_WEIGHT_COUNT: &str = "the weights do not fit the approximator's shape";

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], scale: f64, terms: &[f64]) {
    sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}

/// A weight with standard deviation 1/√`fan_in`, as Le Cun et al. advise.
fn initial_weight(fan_in: usize, rng: &mut super::Rng) -> f64 {
    rand::RngExt::random_range(rng, -1.0..1.0) * (3.0 / fan_in as f64).sqrt()
}
