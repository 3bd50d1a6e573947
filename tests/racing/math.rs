//! The series that stand in for `libm` in a tick.

use chicane::sim::math::{decay, rough_angle, rough_log, unit_vector};
use glam::DVec2;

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
    }
}
