//! Linear approximators on a regular grid (Coulom 2002, §2.3.1).
//!
//! A [`Lattice`] has a weight at each node. A node's share of the value is a product with one
//! factor for each [`Axis`], and the [`LatticeBasis`] gives the factors: that holds for normalised
//! Gaussians as it does for multilinear interpolation.

use serde::{Deserialize, Serialize};

use super::{Approximator, WRONG_WEIGHT_COUNT, add_scaled};
use crate::learn::numpy::Array;

/// Evenly spaced nodes from −1 to 1.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Axis {
    /// The number of nodes.
    pub nodes: usize,
    /// Whether 1 is the same place as −1.
    pub periodic: bool,
}

impl Axis {
    pub(crate) fn spacing(self) -> f64 {
        2.0 / (self.nodes - usize::from(!self.periodic)) as f64
    }

    /// The node with this number, counting on round a periodic axis, if there is one.
    pub fn node(self, number: isize) -> Option<usize> {
        let nodes = self.nodes as isize;
        if (0..nodes).contains(&number) {
            return Some(number as usize);
        }
        self.periodic.then(|| number.rem_euclid(nodes) as usize)
    }

    /// The nearest node that has a neighbour on each side. `place` is in spacings from the first.
    fn inner_node_near(self, place: f64) -> isize {
        let nearest = (place + 0.5) as isize;
        if self.periodic { nearest } else { nearest.min(self.nodes as isize - 2).max(1) }
    }
}

/// How a lattice blends the weights of its nodes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum LatticeBasis {
    /// Interpolation between the corners of a cell.
    Multilinear,
    /// [`Gaussian`](Self::Gaussian) without its taper, so the slope jumps a little at each node.
    /// Only stored policies have this basis, and their scores depend on it.
    TruncatedGaussian,
    /// Normalised Gaussians with σ² an eighth of a squared spacing, over the three nearest nodes
    /// (Fernandez-Gauna, Osa and Graña 2018).
    NarrowGaussian,
    /// Normalised Gaussians with σ² half a squared spacing. Each is tapered, so that its height
    /// and its slope reach zero three spacings from its centre, on both sides.
    Gaussian,
}

/// A node's factor along one axis, and the factor's derivative.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Factor {
    pub node: usize,
    pub share: f64,
    slope: f64,
}

impl LatticeBasis {
    /// A narrow Gaussian that is lower than this is left out.
    pub(crate) const MIN_SHARE: f64 = 1e-4;

    #[inline]
    pub(crate) fn factors(self, axis: Axis, input: f64, factors: &mut Vec<Factor>) {
        let inside = if axis.periodic { input } else { input.clamp(-1.0, 1.0) };
        let per_input = if inside == input { 1.0 / axis.spacing() } else { 0.0 };
        let place = (inside + 1.0) / axis.spacing();
        let below = (place.floor() as isize)
            .clamp(-1, axis.nodes as isize - 2 + isize::from(axis.periodic));
        let (first, count) = match self {
            Self::Multilinear => (below, 2),
            Self::Gaussian | Self::TruncatedGaussian => (below - 2, 6),
            Self::NarrowGaussian => (axis.inner_node_near(place) - 1, 3),
        };
        factors.clear();
        factors.extend((first..first + count).filter_map(|number| {
            let offset = place - number as f64;
            let (share, slope) = match self {
                Self::Multilinear if number == below => (1.0 - offset, -1.0),
                Self::Multilinear => (1.0 + offset, 1.0),
                Self::Gaussian => {
                    // Subtracts the tangent, as a function of offset², at the edge of the window.
                    let (height, edge) = (libm::exp(-offset * offset), libm::exp(-9.0));
                    (height - edge * (10.0 - offset * offset), -2.0 * offset * (height - edge))
                }
                Self::TruncatedGaussian => {
                    let height = libm::exp(-offset * offset);
                    (height, -2.0 * offset * height)
                }
                Self::NarrowGaussian => {
                    let height = libm::exp(-4.0 * offset * offset);
                    (height >= Self::MIN_SHARE).then_some((height, -8.0 * offset * height))?
                }
            };
            Some(Factor { node: axis.node(number)?, share, slope: slope * per_input })
        }));
        let total: f64 = factors.iter().map(|factor| factor.share).sum();
        let total_slope: f64 = factors.iter().map(|factor| factor.slope).sum();
        for factor in factors {
            factor.share /= total;
            factor.slope = (factor.slope - factor.share * total_slope) / total;
        }
    }
}

/// A function with a weight at each node of a regular grid.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredLattice")]
pub struct Lattice {
    basis: LatticeBasis,
    axes: Vec<Axis>,
    /// The last axis varies fastest.
    weights: Vec<f64>,
    /// Each axis's factors at the last inputs.
    #[serde(skip)]
    factors: Vec<Vec<Factor>>,
}

#[derive(Deserialize)]
struct StoredLattice(LatticeBasis, Vec<Axis>, Vec<f64>);

impl TryFrom<StoredLattice> for Lattice {
    type Error = &'static str;

    fn try_from(StoredLattice(basis, axes, weights): StoredLattice) -> Result<Self, Self::Error> {
        let nodes = axes.iter().try_fold(1_usize, |nodes, axis| nodes.checked_mul(axis.nodes));
        let fits = nodes == Some(weights.len()) && axes.iter().all(|axis| axis.nodes >= 2);
        let factors = vec![Vec::new(); axes.len()];
        fits.then_some(Self { basis, axes, weights, factors }).ok_or(WRONG_WEIGHT_COUNT)
    }
}

impl Lattice {
    /// A function that is zero everywhere. Each axis needs two nodes or more.
    pub fn new(basis: LatticeBasis, axes: Vec<Axis>) -> Self {
        let weights = vec![0.0; axes.iter().map(|axis| axis.nodes).product()];
        Self::try_from(StoredLattice(basis, axes, weights)).expect("each axis has two nodes")
    }

    pub(crate) fn axes(&self) -> &[Axis] {
        &self.axes
    }

    pub(crate) fn weights_mut(&mut self) -> &mut [f64] {
        &mut self.weights
    }

    fn sizes(&self) -> Vec<usize> {
        self.axes.iter().map(|axis| axis.nodes).collect()
    }

    pub(super) fn array(&self) -> Array {
        Array::new("weights", &self.sizes(), self.weights.iter().copied())
    }

    pub(super) fn describe(&self) -> String {
        let nodes =
            if matches!(self.basis, LatticeBasis::Multilinear) { "nodes" } else { "Gaussians" };
        format!("a grid of {:?} {nodes}", self.sizes())
    }

    /// Visits each node in use with its share of V, or of ∂V/∂x along the `derived` axis.
    fn each_node(&self, derived: Option<usize>, visit: &mut impl FnMut(usize, f64)) {
        self.descend(0, 0, 1.0, derived, visit);
    }

    fn descend(
        &self,
        axis: usize,
        node: usize,
        share: f64,
        derived: Option<usize>,
        visit: &mut impl FnMut(usize, f64),
    ) {
        for factor in &self.factors[axis] {
            let node = node * self.axes[axis].nodes + factor.node;
            let share = share * if derived == Some(axis) { factor.slope } else { factor.share };
            if axis + 1 == self.axes.len() {
                visit(node, share);
            } else {
                self.descend(axis + 1, node, share, derived, visit);
            }
        }
    }

    fn weighted_sum(&self, derived: Option<usize>) -> f64 {
        let mut sum = 0.0;
        self.each_node(derived, &mut |node, share| sum += share * self.weights[node]);
        sum
    }
}

impl Approximator for Lattice {
    fn input_count(&self) -> usize {
        self.axes.len()
    }

    fn weight_count(&self) -> usize {
        self.weights.len()
    }

    fn value(&mut self, inputs: &[f64]) -> f64 {
        for ((axis, input), factors) in self.axes.iter().zip(inputs).zip(&mut self.factors) {
            self.basis.factors(*axis, *input, factors);
        }
        self.weighted_sum(None)
    }

    fn input_gradient(&mut self, gradient: &mut [f64]) {
        for (axis, slope) in gradient.iter_mut().enumerate() {
            *slope = self.weighted_sum(Some(axis));
        }
    }

    fn add_weight_gradient(&mut self, scale: f64, along: Option<&[f64]>, sum: &mut [f64]) {
        self.each_node(None, &mut |node, share| sum[node] += scale * share);
        for (axis, along) in along.into_iter().flatten().enumerate() {
            self.each_node(Some(axis), &mut |node, share| sum[node] += along * share);
        }
    }

    fn shift(&mut self, scale: f64, direction: &[f64]) {
        add_scaled(&mut self.weights, scale, direction);
    }
}
