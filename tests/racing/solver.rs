//! The parts of the minimum-time solver, which are private, and so are compiled here again.

use std::array::from_fn;

#[allow(dead_code, reason = "the solver uses more of it")]
#[path = "../../src/band.rs"]
mod band;
#[allow(dead_code, reason = "the solver uses more of it")]
#[path = "../../src/line/min_time/jet.rs"]
mod jet;

use band::CyclicBand;
use jet::Jet;

#[test]
fn a_cyclic_system_is_solved_and_an_indefinite_one_noticed() {
    let mut matrix = CyclicBand::<2>::new(7);
    for i in 0..7 {
        matrix.add(i, i, 5.0);
        matrix.add(i, (i + 2) % 7, -1.0);
    }
    assert!(matrix.factorise());
    let wanted = |i: usize| (i % 7) as f64;
    let mut vector: Vec<_> =
        (0..7).map(|i| 5.0 * wanted(i) - wanted(i + 2) - wanted(i + 5)).collect();
    matrix.solve(&mut vector);
    assert!((0..7).all(|i| (vector[i] - wanted(i)).abs() < 1e-12), "{vector:?}");

    matrix.add(3, 3, -6.0);
    assert!(!matrix.factorise());
}

#[test]
fn derivatives_match_finite_differences() {
    let function = |at: [f64; 2]| {
        let [x, y] = [0, 1].map(|index| Jet::<2>::variable(index, at[index]));
        (x.square() * y + 2.0).sqrt() * (x - y * 3.0).recip()
    };
    let (at, step) = ([1.3, 0.2], 1e-6);
    let jet = function(at);
    for i in 0..2 {
        let nudged = |by: f64| function(from_fn(|index| at[index] + f64::from(index == i) * by));
        let (above, below) = (nudged(step), nudged(-step));
        assert!((jet.gradient[i] - (above.value - below.value) / (2.0 * step)).abs() < 1e-6);
        for j in 0..2 {
            let difference = (above.gradient[j] - below.gradient[j]) / (2.0 * step);
            assert!((jet.hessian[i][j] - difference).abs() < 1e-6);
        }
    }
}
