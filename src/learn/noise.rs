//! Gaussian noise that has the same bits on every system.

use rand::RngExt;
use rand::distr::Open01;
use rand_distr::StandardNormal;

use super::Rng;

/// Where the tail of `rand_distr`'s ziggurat begins.
const TAIL: f64 = 3.654_152_885_361_009;

/// A draw from the standard normal distribution.
///
/// `rand_distr` makes a draw in the tail with the system's logarithm, whose last bit varies. Such a
/// draw is made again with `libm`, from the same random number: the last but one that it took.
pub fn standard_normal(rng: &mut Rng) -> f64 {
    let mut again = rng.clone();
    let draw: f64 = rng.sample(StandardNormal);
    if draw.abs() < TAIL {
        return draw;
    }
    let mut last_two = [1.0; 2];
    while again != *rng {
        last_two = [last_two[1], again.sample(Open01)];
    }
    (TAIL - libm::log(last_two[0]) / TAIL).copysign(draw)
}
