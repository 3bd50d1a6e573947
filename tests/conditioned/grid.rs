//! The sparse grid of normalised Gaussians.

use chicane::learn::actor_critic::{Range, SparseGrid};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn active_cells(grid: &mut SparseGrid, inputs: [f64; 4]) -> Vec<(u64, f64)> {
    let mut cells = Vec::new();
    grid.active_cells(&inputs, &mut cells);
    cells
}

#[test]
fn at_a_centre_each_neighbour_has_its_gaussian_share() {
    let cells =
        active_cells(&mut SparseGrid::new(11, &[Range(0.0, 10.0); 2], 1.0), [4.0, 7.0, 0.0, 0.0]);
    let numbers: Vec<_> = cells.iter().map(|(cell, _)| *cell).collect();
    assert_eq!(numbers, [69, 70, 71, 80, 81, 82, 91, 92, 93]);
    assert!((cells[3].1 / cells[4].1 - (-4.0_f64).exp()).abs() < 1e-12);
    assert!((cells[0].1 / cells[4].1 - (-8.0_f64).exp()).abs() < 1e-12);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn shares_sum_to_one_and_the_largest_cell_is_its_own_centres(
        centres in 3..50_000_usize,
        focus in 1.0..20.0,
        inputs in prop::array::uniform4(-3.0..4.0),
    ) {
        let mut grid = SparseGrid::new(centres, &[Range(-2.0, 3.0); 4], focus);
        let largest = |cells: &[(u64, f64)]| cells.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
        let cells = active_cells(&mut grid, inputs);
        prop_assert!((cells.iter().map(|(_, share)| share).sum::<f64>() - 1.0).abs() < 1e-12);
        prop_assert!(cells.iter().all(|&(cell, share)| cell < (centres as u64).pow(4) && share >= 1e-4));
        let centre = grid.centre(largest(&cells));
        prop_assert_eq!(largest(&active_cells(&mut grid, centre)), largest(&cells));
    }
}
