//! What a race's seed decides.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

/// A seed for a run that was given none. It is short enough to type again.
pub fn choose() -> u64 {
    rand::random_range(0..1_000_000_000)
}

/// The seed of random traction. A seed that fits in 32 bits gives the same stream as in RARS.
pub fn traction(seed: u64) -> u32 {
    (seed ^ (seed >> 32)) as u32
}

/// The entry in each grid slot.
pub fn random_grid(cars: usize, seed: u64) -> Vec<usize> {
    let mut grid: Vec<_> = (0..cars).collect();
    grid.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    grid
}

/// The seed of part `index` of whatever `seed` decides. It has 48 bits, which JSON readers keep.
pub fn derive(seed: u64, index: u64) -> u64 {
    let draw = |seed| Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
    draw(draw(seed).wrapping_add(index)) >> 16
}
