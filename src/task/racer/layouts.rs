//! Generated tracks to train on.
//!
//! [`track::generate`] makes tracks that are good to race on. Real ones are stranger: they have
//! hairpins round a post, corners that tighten or reverse with no straight between, and ends that
//! do not meet. Three in four training tracks have such features, and may cross themselves.

use std::f64::consts::TAU;

use glam::DVec2;
use rand::{RngExt, SeedableRng};

use crate::learn::Rng;
use crate::track::{self, Layout, PitLane, Pose, Shape, Track};

/// The most feet by which two straights are lengthened to close a lap.
const MAX_CLOSING: f64 = 2500.0;

/// The same track for each `number`.
pub fn training_track(number: u64) -> Track {
    if number % 4 == 3 {
        return track::generate(number);
    }
    let mut rng = Rng::seed_from_u64(number);
    let width = if number % 8 == 5 {
        log_uniform(150.0, 260.0, &mut rng)
    } else {
        log_uniform(50.0, 150.0, &mut rng)
    };
    irregular_track(&format!("training-{number}.trk"), width, number % 8 == 6, rng)
}

/// The same track for each `number`, and about half as wide as a [`training_track`].
pub fn narrow_track(number: u64) -> Track {
    if number.is_multiple_of(2) {
        return track::generate_flowing(number);
    }
    let mut rng = Rng::seed_from_u64(!number);
    irregular_track(&format!("narrow-{number}.trk"), log_uniform(30.0, 52.0, &mut rng), false, rng)
}

fn irregular_track(name: &str, width: f64, is_speedway: bool, mut rng: Rng) -> Track {
    loop {
        let open = Track::new(name, open_layout(width.round(), is_speedway, &mut rng));
        let gap = DVec2::new(rng.random_range(-20.0..20.0), rng.random_range(-8.0..8.0));
        let gap = gap * rng.random::<f64>().powi(2);
        if let Some(Ok(track)) =
            open.ok().and_then(|open| closed(&open, gap)).map(|layout| Track::new(name, layout))
        {
            return track;
        }
    }
}

/// A number whose logarithm is uniform.
fn log_uniform(low: f64, high: f64, rng: &mut Rng) -> f64 {
    low * libm::pow(high / low, rng.random())
}

/// Straights and corners that end up pointing the way that they began.
fn open_layout(width: f64, is_speedway: bool, rng: &mut Rng) -> Layout {
    let straight = |size| Shape { radius: 0.0, size };
    let arc = |inner: f64, angle: f64| Shape {
        radius: if angle > 0.0 { inner + width } else { -inner },
        size: angle.abs(),
    };
    let mut shapes = vec![straight(log_uniform(400.0, 2500.0, rng))];
    let (mut turned, mut side) = (0.0, 1.0);
    for _ in 0..if is_speedway { 4 } else { 13 } {
        let inner = match rng.random_range(0..10) {
            _ if is_speedway => log_uniform(250.0, 2000.0, rng),
            0 => log_uniform(1.0, 40.0, rng),
            1 => log_uniform(500.0, 3000.0, rng),
            _ => log_uniform(20.0, 500.0, rng),
        };
        let longest = if is_speedway { 3000.0 } else { 1700.0 };
        side *= if rng.random_bool(if is_speedway { 0.2 } else { 0.6 }) { -1.0 } else { 1.0 };
        let angle = side * (longest / inner).min(4.2) * log_uniform(0.12, 1.0, rng);
        turned += angle;
        shapes.push(arc(inner, angle));
        if rng.random_bool(0.7) {
            let (shortest, longest) =
                if rng.random_bool(0.15) { (900.0, 2800.0) } else { (25.0, 900.0) };
            shapes.push(straight(log_uniform(shortest, longest, rng)));
        }
    }
    let inner = log_uniform(if is_speedway { 250.0 } else { 30.0 }, 500.0, rng);
    shapes.push(arc(inner, -libm::remainder(turned, TAU)));
    let (start, pit) = (Pose::default(), PitLane::default());
    Layout {
        width,
        start,
        finish_fraction: rng.random_range(0.2..0.9),
        cars_per_row: 2,
        pit,
        shapes,
    }
}

/// Lengthens the two straights that most cheaply bring the lap's end within `gap` of its start.
fn closed(open: &Track, gap: DVec2) -> Option<Layout> {
    let needed = gap - open.gap();
    let straights = || {
        let segments = open.segments().iter().enumerate();
        segments
            .filter(|(_, segment)| segment.is_straight())
            .map(|(index, segment)| (index, segment.start.direction()))
    };
    let pairs = straights().flat_map(|first| straights().map(move |second| (first, second)));
    let additions = pairs.map(|((i, a), (j, b))| {
        [(i, needed.perp_dot(b) / a.perp_dot(b)), (j, a.perp_dot(needed) / a.perp_dot(b))]
    });
    let best = additions
        .filter(|pair| pair.iter().all(|(_, feet)| (0.0..MAX_CLOSING).contains(feet)))
        .min_by_key(|[(_, first), (_, second)]| (first + second) as u32)?;
    let mut layout = open.layout().clone();
    for (index, feet) in best {
        layout.shapes[index].size += feet;
    }
    Some(layout)
}
