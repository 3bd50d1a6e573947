//! A set-point or a wind speed over time, as knots joined by straight lines.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::learn::actor_critic::Range;
use crate::learn::{Rng, standard_normal};

/// Pairs of seconds and value, in the order of time. Two knots at one time make a jump. The first
/// value holds until the first knot, and after the last knot the profile starts again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignalProfile(pub(super) Vec<(f64, f64)>);

impl SignalProfile {
    /// The value at a time.
    pub fn at(&self, time: f64) -> f64 {
        interpolate(&self.0, time)
    }

    /// The times of the first knot and the last.
    pub fn span_s(&self) -> Range {
        let time = |knot: Option<&(f64, f64)>| knot.map_or(0.0, |(time, _)| *time);
        Range(time(self.0.first()), time(self.0.last()))
    }

    /// Jumps and ramps between random `levels`, each followed by a rest of up to `longest_rest_s`.
    pub(super) fn moves(rng: &mut Rng, seconds: f64, levels: Range, longest_rest_s: f64) -> Self {
        let (mut time, mut knots) = (0.0, vec![(0.0, 0.0)]);
        while time < seconds {
            if rng.random_bool(0.5) {
                time += rng.random_range(0.5..2.0) * longest_rest_s;
            }
            let level = rng.random_range(levels.0..levels.1);
            knots.push((time, level));
            time += rng.random_range(0.25..1.0) * longest_rest_s;
            knots.push((time, level));
        }
        Self(knots)
    }

    /// An Ornstein-Uhlenbeck process, about a mean that is drawn from `means`.
    pub(super) fn turbulence(rng: &mut Rng, seconds: f64, means: Range, deviation: f64) -> Self {
        const KNOT_S: f64 = 0.02;
        const MEMORY_S: f64 = 7.0;
        let mean = rng.random_range(means.0..means.1);
        let kept = libm::exp(-KNOT_S / MEMORY_S);
        let kick = deviation * (1.0 - kept * kept).sqrt();
        let knots = (0..=(seconds / KNOT_S).ceil() as u32).scan(0.0, |gust, knot| {
            *gust = kept * *gust + kick * standard_normal(rng);
            Some((f64::from(knot) * KNOT_S, mean + *gust))
        });
        Self(knots.collect())
    }
}

/// At the instant of a jump, and at the end of each period, the earlier value holds.
pub(super) fn interpolate(knots: &[(f64, f64)], time: f64) -> f64 {
    let Some(&(period, last)) = knots.last() else { return 0.0 };
    let time = if time > period { time - period * ((time / period).ceil() - 1.0) } else { time };
    match knots.partition_point(|(knot, _)| *knot < time) {
        next if next == knots.len() || period == 0.0 => last,
        0 => knots[0].1,
        next => {
            let ((start, from), (end, to)) = (knots[next - 1], knots[next]);
            from + (to - from) * (time - start) / (end - start)
        }
    }
}
