//! Random circuits like real ones: narrow, with sweeps, chicanes and corners that tighten or open.

use glam::DVec2;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::generate::{CLEARANCE, MIN_INNER_RADIUS, MIN_MAIN_STRAIGHT, polygon};
use super::layout::MIN_SEGMENT;
use super::start_and_pits::add_start_and_pits;
use super::{Pose, Shape, Track, proximity};

/// Two arcs with less than this between them are made to meet.
const MIN_STRAIGHT: f64 = 70.0;
const MAX_RADIUS: f64 = 6000.0;

/// As [`generate`](super::generate), but 30 to 52 ft wide, and with arcs that run into each other.
pub fn generate_flowing(seed: u64) -> Track {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let corners = random.random_range(9..=18_u32);
    let width = f64::from(random.random_range(30..=52_u32));
    let name = format!("flowing-{seed}.trk");
    loop {
        let points = polygon(corners, &mut random);
        let points = cut_corners(&bend_sides(&points, &mut random), &mut random);
        if let Some(shapes) = round_off(&points, width, &mut random)
            && let finish = 0.65 * shapes[0].size
            && let Ok(track) =
                add_start_and_pits(&name, width, Pose::default(), shapes, finish, 0.0)
            && proximity::close_approach(&track, width + CLEARANCE).is_none()
        {
            return track;
        }
    }
}

/// Turns some sides, but never the first, into a sweep, esses or a chicane.
fn bend_sides(points: &[DVec2], random: &mut Xoshiro256PlusPlus) -> Vec<DVec2> {
    let mut bent = vec![points[0]];
    for (index, &from) in points.iter().enumerate().skip(1) {
        let side = points[(index + 1) % points.len()] - from;
        let (length, sign) = (side.length(), if random.random() { 1.0 } else { -1.0 });
        let at = |along: f64, across: f64| from + side * along + side.perp() * across * sign;
        let (middle, swing) = (random.random_range(0.4..0.6), random.random_range(0.03..0.14));
        bent.push(from);
        match random.random_range(0..10) {
            0..4 if length > 600.0 => bent.push(at(middle, swing)),
            4..6 if length > 900.0 => {
                bent.extend([at(middle - 0.17, swing), at(middle + 0.17, -swing)]);
            }
            6..8 if length > 900.0 => {
                let half = random.random_range(40.0..80.0) / length;
                bent.extend([at(middle - half / 2.0, half), at(middle + half / 2.0, -half)]);
            }
            _ => {}
        }
    }
    bent
}

/// Makes two corners of some sharp ones, so that the radius changes on the way round.
fn cut_corners(points: &[DVec2], random: &mut Xoshiro256PlusPlus) -> Vec<DVec2> {
    let count = points.len();
    let mut cut = Vec::new();
    for (index, &point) in points.iter().enumerate() {
        let sides = [count - 1, 1].map(|step| points[(index + step) % count] - point);
        let room = sides[0].length().min(sides[1].length());
        let is_sharp = sides[0].normalize().dot(sides[1].normalize()) > -0.7;
        if index > 0 && is_sharp && room > 350.0 && random.random_bool(0.6) {
            let reach = room * random.random_range(0.12..0.25);
            cut.extend(
                sides.map(|side| point + side.normalize() * reach * random.random_range(0.6..1.4)),
            );
        } else {
            cut.push(point);
        }
    }
    cut
}

/// Replaces each corner by an arc, unless one would be too tight or the main straight too short.
fn round_off(points: &[DVec2], width: f64, random: &mut Xoshiro256PlusPlus) -> Option<Vec<Shape>> {
    let count = points.len();
    let side = |index: usize| points[(index + 1) % count] - points[index % count];
    let mut shapes = Vec::new();
    // What the last arc took from the side that follows it.
    let mut taken = 0.0;
    for index in 0..count {
        let (into, out) = (side(index), side(index + 1));
        let angle = libm::atan2(into.perp_dot(out), into.dot(out));
        let cut_per_radius = libm::tan(angle.abs() / 2.0);
        let room = into.length() - taken;
        let least = (cut_per_radius * (width / 2.0 + MIN_INNER_RADIUS)).max(MIN_SEGMENT);
        let most = room.min(0.6 * out.length()).min(MAX_RADIUS * cut_per_radius);
        if most < least {
            return None;
        }
        // Gentle corners take most of their room, and sharp ones may be hairpins.
        taken = most * libm::pow(least / most, random.random::<f64>() * angle.abs().min(2.0) / 2.0);
        if room - taken < MIN_STRAIGHT && room < 0.8 * out.length() {
            taken = room;
        } else {
            shapes.push(Shape::along(room - taken, 0.0, width));
        }
        let radius = taken / cut_per_radius;
        shapes.push(Shape::along(radius * angle.abs(), angle.signum() / radius, width));
    }
    shapes[0] = Shape { size: shapes[0].size - taken, ..shapes[0] }.rounded();
    let is_long = |shape: &Shape| shape.length(width) >= MIN_SEGMENT;
    (shapes[0].size >= MIN_MAIN_STRAIGHT && shapes.iter().all(is_long)).then_some(shapes)
}
