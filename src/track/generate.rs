//! Random circuits. Each is a polygon with rounded corners, so it closes by construction.

use glam::DVec2;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::Deserialize;

use super::layout::rounded;
use super::{Layout, PitLane, Pose, Shape, Track, generate_flowing, proximity};

/// Long enough for the pit lane with its way in and out.
pub(super) const MIN_MAIN_STRAIGHT: f64 = 1300.0;
pub(super) const MIN_INNER_RADIUS: f64 = 12.0;
/// Grass between two stretches of road, which leaves room for the pit lane.
pub(super) const CLEARANCE: f64 = 70.0;

/// A track that closes, never crosses itself and has a working pit lane; the same for each `seed`.
pub fn generate(seed: u64) -> Track {
    rounded_polygon("random", seed, |random| random.random_range(12..=26) * 5)
}

/// A way to generate tracks.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Generator {
    /// [`generate`].
    Random,
    /// As [`generate`], but 30 to 52 ft wide.
    Narrow,
    /// [`generate_flowing`].
    Flowing,
}

impl Generator {
    /// The same track for each `seed`.
    pub fn track(self, seed: u64) -> Track {
        match self {
            Self::Random => generate(seed),
            Self::Narrow => rounded_polygon("narrow", seed, |random| random.random_range(30..=52)),
            Self::Flowing => generate_flowing(seed),
        }
    }
}

fn rounded_polygon(kind: &str, seed: u64, width: fn(&mut Xoshiro256PlusPlus) -> u32) -> Track {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let corners = random.random_range(6..=20_u32);
    let width = f64::from(width(&mut random));
    loop {
        if let Some(layout) = round_off(&polygon(corners, &mut random), width, &mut random)
            && let Ok(track) = Track::new(format!("{kind}-{seed}.trk"), layout)
            && track.pit().defect(track.length()).is_none()
            && proximity::close_approach(&track, width + CLEARANCE).is_none()
        {
            return track;
        }
    }
}

/// Scattered points, joined in an order that does not cross, with the longest side first.
pub(super) fn polygon(corners: u32, random: &mut Xoshiro256PlusPlus) -> Vec<DVec2> {
    let side = random.random_range(550.0..1000.0) * f64::from(corners).sqrt();
    let area = DVec2::new(1.3 * side, side / 1.3);
    let mut points: Vec<DVec2> = Vec::new();
    while points.len() < corners as usize {
        let point = area * DVec2::new(random.random(), random.random());
        if points.iter().all(|other| other.distance(point) > 260.0) {
            points.push(point);
        }
    }
    while let Some((from, to)) = shortening_reversal(&points) {
        points[from..=to].reverse();
    }
    let side_length = |index: usize| points[index].distance(points[(index + 1) % points.len()]);
    let longest = (0..points.len()).max_by(|&a, &b| side_length(a).total_cmp(&side_length(b)));
    points.rotate_left(longest.unwrap_or(0));
    points
}

/// A stretch whose reversal shortens the tour (a 2-opt move). A tour that crosses always has one.
fn shortening_reversal(points: &[DVec2]) -> Option<(usize, usize)> {
    let count = points.len();
    let mut stretches = (1..count).flat_map(|from| (from + 1..count).map(move |to| (from, to)));
    stretches.find(|&(from, to)| {
        let (before, after) = (points[from - 1], points[(to + 1) % count]);
        before.distance(points[to]) + points[from].distance(after) + 1.0
            < before.distance(points[from]) + points[to].distance(after)
    })
}

/// Replaces each corner by an arc, unless one would be too tight or the main straight too short.
fn round_off(points: &[DVec2], width: f64, random: &mut Xoshiro256PlusPlus) -> Option<Layout> {
    let count = points.len();
    let side = |index: usize| points[(index + 1) % count] - points[index % count];
    // The arc at the end of each side, and how much it takes from the straights at its ends.
    let mut arcs = Vec::new();
    for index in 0..count {
        let (into, out) = (side(index), side(index + 1));
        let angle = libm::atan2(into.perp_dot(out), into.dot(out));
        let cut_per_radius = libm::tan(angle.abs() / 2.0);
        let widest = (0.49 * into.length().min(out.length()) / cut_per_radius).min(2000.0);
        let tightest = width / 2.0 + MIN_INNER_RADIUS;
        if widest < tightest {
            return None;
        }
        let radius = tightest * libm::pow(widest / tightest, random.random::<f64>().sqrt());
        let wall = (radius.copysign(angle) + width / 2.0).round();
        let cut = (wall - width / 2.0).abs() * cut_per_radius;
        arcs.push((Shape { radius: wall, size: rounded(angle.abs(), 1e9) }, cut));
    }
    let mut shapes = Vec::new();
    for (index, &(arc, cut)) in arcs.iter().enumerate() {
        let length = side(index).length() - cut - arcs[(index + count - 1) % count].1;
        shapes.extend([Shape { radius: 0.0, size: rounded(length, 1e4) }, arc]);
    }
    let main_straight = shapes[0].size;
    if main_straight < MIN_MAIN_STRAIGHT {
        return None;
    }

    let mut layout = Layout {
        width,
        start: Pose::default(),
        finish_fraction: 0.6,
        cars_per_row: if width < 100.0 { 2 } else { 3 },
        pit: PitLane::default(),
        shapes,
    };
    let lap = layout.length().round();
    layout.pit = PitLane {
        side: if random.random() { 1.0 } else { -1.0 },
        entry: lap - 780.0,
        start: lap - 250.0,
        end: 130.0,
        exit: 220.0,
        speed: 60.0,
    };
    Some(layout)
}
