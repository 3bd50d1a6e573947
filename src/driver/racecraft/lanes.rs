//! Several manoeuvres are priced side by side, one in each lane of the processor's vectors.
//!
//! The compiler makes vector code of a loop over the lanes only if its body does not branch.

pub use std::hint::select_unpredictable as select;

pub const LANES: usize = 16;

/// A number for each lane.
pub type PerLane = [f64; LANES];

#[inline(always)]
pub fn each(value: impl Fn(usize) -> f64) -> PerLane {
    let mut lanes = [0.0; LANES];
    for (lane, slot) in lanes.iter_mut().enumerate() {
        *slot = value(lane);
    }
    lanes
}

#[inline(always)]
pub fn any(holds: impl Fn(usize) -> bool) -> bool {
    let mut found = false;
    for lane in 0..LANES {
        found |= holds(lane);
    }
    found
}
