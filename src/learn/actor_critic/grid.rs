//! A normalised Gaussian grid that is too large to store.
//!
//! A [`SparseGrid`] has the axes and the factors of a [`Lattice`](crate::learn::approximator::Lattice),
//! but no weights: it only says which few cells an input touches, and how much.

use serde::{Deserialize, Serialize};

use super::{Inputs, Range};
use crate::learn::approximator::{Axis, Factor, LatticeBasis};

/// Three centres along each of four inputs.
const MAX_ACTIVE_CELLS: usize = 81;

/// The places of the Gaussians over some inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SparseGrid {
    /// Along each input, from one end of its range to the other.
    centres: usize,
    ranges: Vec<Range>,
    /// How many times closer than evenly spaced the centres are in the middle of each range. At
    /// its ends they are as many times further apart.
    focus: f64,
    #[serde(skip)]
    factors: Vec<Factor>,
}

impl PartialEq for SparseGrid {
    fn eq(&self, other: &Self) -> bool {
        (self.centres, &self.ranges, self.focus) == (other.centres, &other.ranges, other.focus)
    }
}

impl SparseGrid {
    /// A grid with `centres` along each range, `focus` times closer in its middle.
    pub fn new(centres: usize, ranges: &[Range], focus: f64) -> Self {
        Self { centres, ranges: ranges.to_vec(), focus, factors: Vec::new() }
    }

    /// Lists the cells that `inputs` touch, each with its share. The shares sum to 1. In a cell's
    /// number, the first input varies fastest.
    pub fn active_cells(&mut self, inputs: &Inputs, cells: &mut Vec<(u64, f64)>) {
        let axis = Axis { nodes: self.centres, periodic: false };
        let mut products = [(0, 1.0); MAX_ACTIVE_CELLS];
        let (mut count, mut stride) = (1, 1);
        for (range, input) in self.ranges.iter().zip(inputs) {
            let place = (range.clip(*input) - range.0) / range.half_width() - 1.0;
            LatticeBasis::NarrowGaussian.factors(
                axis,
                magnify(place, self.focus),
                &mut self.factors,
            );
            // Backwards, so that the products so far are overwritten last.
            for (block, factor) in self.factors.iter().enumerate().rev() {
                let offset = stride * factor.node as u64;
                for at in 0..count {
                    let (cell, share) = products[at];
                    products[block * count + at] = (cell + offset, share * factor.share);
                }
            }
            count *= self.factors.len();
            stride *= self.centres as u64;
        }
        // A filter without a branch, which would be mispredicted half of the time.
        let mut kept = 0;
        for at in 0..count {
            products[kept] = products[at];
            kept += usize::from(products[at].1 >= LatticeBasis::MIN_SHARE);
        }
        let scale = 1.0 / products[..kept].iter().map(|(_, share)| share).sum::<f64>();
        cells.clear();
        cells.extend(products[..kept].iter().map(|&(cell, share)| (cell, share * scale)));
    }

    /// The inputs at the centre of a cell.
    pub fn centre(&self, mut cell: u64) -> Inputs {
        let centres = self.centres as u64;
        let mut inputs = Inputs::default();
        for (input, range) in inputs.iter_mut().zip(&self.ranges) {
            let place = 2.0 * (cell % centres) as f64 / (centres - 1) as f64 - 1.0;
            *input = range.0 + range.half_width() * (1.0 + magnify(place, 1.0 / self.focus));
            cell /= centres;
        }
        inputs
    }
}

/// Maps −1…1 onto itself, with a slope of `factor` at 0. The inverse factor undoes it.
fn magnify(place: f64, factor: f64) -> f64 {
    factor * place / (1.0 + (factor - 1.0) * place.abs())
}
