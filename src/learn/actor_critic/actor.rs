//! The policy: an action for each cell of a grid, blended by the cells' shares.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{ControlValues, Feature, Inputs, SparseGrid};
use crate::learn::numpy::Array;

/// A policy: an action for each cell visited so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GridActor {
    grid: SparseGrid,
    /// Whether a cell starts with the teacher's action at its centre, or else with zero.
    copies_teacher: bool,
    cells: Cells,
    #[serde(skip)]
    active: Vec<(u64, f64)>,
}

/// The cells visited so far, in the order of their first visits. A cell's place in that order is
/// its *slot*.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(u64, ControlValues)>")]
struct Cells {
    actions: Vec<(u64, ControlValues)>,
    #[serde(skip)]
    slots: FxHashMap<u64, usize>,
}

impl From<Vec<(u64, ControlValues)>> for Cells {
    fn from(actions: Vec<(u64, ControlValues)>) -> Self {
        let slots = actions.iter().enumerate().map(|(slot, (cell, _))| (*cell, slot)).collect();
        Self { actions, slots }
    }
}

impl GridActor {
    /// An actor whose cells start with the teacher's action, or else with zero.
    pub fn new(grid: SparseGrid, copies_teacher: bool) -> Self {
        Self { grid, copies_teacher, cells: Cells::default(), active: Vec::new() }
    }

    pub(crate) fn grid(&self) -> &SparseGrid {
        &self.grid
    }

    /// How many cells have weights of their own.
    pub fn cell_count(&self) -> usize {
        self.cells.actions.len()
    }

    /// The centre and the action of each visited cell, in rows.
    pub fn arrays(&self) -> Vec<Array> {
        let cells = &self.cells.actions;
        let centres = cells.iter().flat_map(|&(cell, _)| self.grid.centre(cell));
        let actions = cells.iter().flat_map(|&(_, action)| action);
        vec![
            Array::new("centres", &[cells.len(), Inputs::default().len()], centres),
            Array::new("actions", &[cells.len(), ControlValues::default().len()], actions),
        ]
    }

    /// The policy's action, which may be past the limits. It stores no new cell.
    pub fn act(
        &mut self,
        inputs: &Inputs,
        teacher: impl Fn(&Inputs) -> ControlValues,
    ) -> ControlValues {
        self.grid.active_cells(inputs, &mut self.active);
        blend(self.active.iter().map(|&(cell, share)| match self.cells.slots.get(&cell) {
            Some(&slot) => (self.cells.actions[slot].1, share),
            None => (self.first_action(cell, &teacher), share),
        }))
    }

    /// Finds the features of `inputs`, giving a slot to each cell that is new.
    pub(super) fn find_features(
        &mut self,
        inputs: &Inputs,
        teacher: impl Fn(&Inputs) -> ControlValues,
        features: &mut Vec<Feature>,
    ) {
        self.grid.active_cells(inputs, &mut self.active);
        features.clear();
        for &(cell, share) in &self.active {
            let slot = self.cells.slots.get(&cell).copied().unwrap_or(self.cell_count());
            if slot == self.cell_count() {
                self.cells.slots.insert(cell, slot);
                self.cells.actions.push((cell, self.first_action(cell, &teacher)));
            }
            features.push(Feature { slot, share });
        }
    }

    pub(super) fn action(&self, features: &[Feature]) -> ControlValues {
        blend(features.iter().map(|feature| (self.cells.actions[feature.slot].1, feature.share)))
    }

    /// Moves the action at `features`, which is now `from`, a step of size `rate` towards `to`.
    pub(super) fn shift(
        &mut self,
        features: &[Feature],
        from: ControlValues,
        to: ControlValues,
        rate: f64,
    ) {
        for &Feature { slot, share } in features {
            for (k, weight) in self.cells.actions[slot].1.iter_mut().enumerate() {
                *weight += rate * (to[k] - from[k]) * share;
            }
        }
    }

    fn first_action(&self, cell: u64, teacher: impl Fn(&Inputs) -> ControlValues) -> ControlValues {
        match self.copies_teacher {
            true => teacher(&self.grid.centre(cell)),
            false => ControlValues::default(),
        }
    }
}

fn blend(terms: impl Iterator<Item = (ControlValues, f64)>) -> ControlValues {
    terms.fold(ControlValues::default(), |sum, (action, share)| {
        std::array::from_fn(|k| sum[k] + share * action[k])
    })
}
