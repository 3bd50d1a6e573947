//! CMA-ES on functions whose best point is known, and ranges as people type them.

use chicane::meeting::tune::{Cma, ParamRange, RangeError};

fn maximise(dimensions: usize, generations: usize, score: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let mut cma = Cma::new(vec![0.5; dimensions], Cma::population_for(dimensions), 1);
    for _ in 0..generations {
        let points = cma.ask();
        assert!(points.iter().flatten().all(|x| (0.0..=1.0).contains(x)));
        cma.tell(&Vec::from_iter(points.iter().map(|point| score(point))));
    }
    cma.centre()
}

#[test]
fn it_follows_a_narrow_slanting_ridge() {
    let across = |x: &[f64]| x.windows(2).map(|pair| (pair[0] - pair[1]).powi(2)).sum::<f64>();
    let best = maximise(5, 500, |x| -1e6 * across(x) - (x[0] - 0.8).powi(2));
    assert!(best.iter().all(|x| (x - 0.8).abs() < 1e-4), "{best:?}");
}

#[test]
fn it_finds_a_corner_and_stays_finite_long_after() {
    let best = maximise(3, 3000, |x| x[0] - x[1]);
    assert!(best[0] > 0.9999 && best[1] < 0.0001 && best[2].is_finite(), "{best:?}");
}

#[test]
fn it_leaves_a_plateau() {
    let best = maximise(1, 60, |x| (0.03 - (x[0] - 0.95).abs()).max(0.0));
    assert!((best[0] - 0.95).abs() < 0.001, "{best:?}");
}

#[test]
fn ranges_are_read_or_refused() {
    let read = |text: &str| text.parse::<ParamRange>();
    assert_eq!(read(" gain = -1e-2 .. .5"), ParamRange::new("gain", -0.01, 0.5));
    for empty in ["a=1..1", "a=2..1"] {
        assert_eq!(read(empty), Err(RangeError::Empty));
    }
    for malformed in ["a", "a=1", "=0..1", "a=0...5", "a=0-1"] {
        assert_eq!(read(malformed), Err(RangeError::Malformed), "{malformed}");
    }
    for text in ["a=0,5..1", "a=..1", "a=0..inf", "a=nan..1", "a=-1e308..1e308"] {
        assert!(matches!(read(text), Err(RangeError::NotANumber(_))), "{text}");
    }
}
