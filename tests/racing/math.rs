//! The series that stand in for `libm` in a tick, and noise that is the same on every system.

use chicane::learn::{Rng, standard_normal};
use chicane::sim::math::{decay, rough_angle, rough_log, single_angle, unit_vector};
use glam::DVec2;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

#[test]
fn the_series_agree_with_libm() {
    for step in 0..=2000 {
        let angle = f64::from(step - 1000) / 900.0;
        assert!(
            unit_vector(angle).abs_diff_eq(DVec2::new(libm::cos(angle), libm::sin(angle)), 3e-16)
        );
        let x = DVec2::new(f64::from(step) / 40.0, f64::from(step) / 1500.0);
        assert!(decay(x).abs_diff_eq(x.map(|x| libm::exp(-x)), 4e-16), "{x}");
        assert!((rough_log(x.y + 1e-4) - libm::log(x.y + 1e-4)).abs() < 2e-6, "{x}");
        assert!((rough_angle(unit_vector(angle)) - angle).abs() < 5e-6, "{angle}");
        let way = (3.0 * unit_vector(2.8 * angle)).as_vec2();
        let exact = libm::atan2(way.y.into(), way.x.into());
        assert!((f64::from(single_angle(way.x, way.y)) - exact).abs() < 4e-7, "{angle}");
    }
}

/// Stored checkpoints and the turbine's wind were made with `rand_distr`'s own draws.
#[test]
fn noise_is_that_of_rand_distr_to_the_last_bit_but_one() {
    let (mut ours, mut theirs) = (Rng::seed_from_u64(1), Rng::seed_from_u64(1));
    let (mut in_tail, mut checksum) = (0, 0_u64);
    for _ in 0..1_000_000 {
        let (draw, theirs): (f64, f64) =
            (standard_normal(&mut ours), theirs.sample(StandardNormal));
        assert!(draw.to_bits().abs_diff(theirs.to_bits()) <= 1, "{draw} {theirs}");
        in_tail += u32::from(draw.abs() > 3.7);
        checksum = checksum.wrapping_add(draw.to_bits());
    }
    assert!(in_tail > 150, "{in_tail}");
    assert_eq!(checksum, 4_357_051_784_790_554_745);
}
