//! Care for other cars. A policy has only ever driven alone.

use glam::DVec2;

use crate::driver::traffic::{self, PASSING_ROOM};
use crate::line::Line;
use crate::sim::model::{self, CAR_LENGTH};
use crate::sim::{Car, Neighbour, RoadPosition, Situation};

/// Acceleration for each foot a second of error, in speed and in speed across the road.
const FOLLOWING_GAIN: f64 = 8.0;
const SWERVING_GAIN: f64 = 4.0;
/// A car is worth going round below this share of the line's speed or, with no line, this speed.
const SLOW_SHARE: f64 = 0.85;
const SLOW_SPEED: f64 = 40.0;
/// Above this share of the line's speed limit, a car needs the line to get round what is ahead.
const FREE_SHARE: f64 = 0.8;
/// Feet that a swerve leaves to the wall.
const WALL_ROOM: f64 = 6.0;

/// Changes the `wanted` acceleration as far as it takes to keep off the cars ahead and alongside.
pub fn mind_traffic(
    mut wanted: DVec2,
    situation: &Situation,
    line: Option<&Line>,
    grip: f64,
) -> DVec2 {
    let me = situation.me;
    let is_slow = |other: &Car| {
        other.speed < line.map_or(SLOW_SPEED, |line| SLOW_SHARE * line.node_at(&other.road).speed)
    };
    let is_free =
        line.is_none_or(|line| me.speed < FREE_SHARE * line.node_at(&me.road).speed_limit);
    let obstacle = situation.nearby.iter().find(|neighbour| {
        let closing = -neighbour.relative_velocity.y.min(0.0);
        let reach = 2.0 * CAR_LENGTH + 0.3 * me.speed + 2.5 * closing;
        is_alongside(neighbour)
            || is_free && neighbour.offset.y < reach && is_slow(&situation.cars[neighbour.entry])
    });
    if let Some(neighbour) = obstacle {
        let (side, least) = swerve(situation, neighbour);
        let lacking = (least - side * wanted.y).clamp(0.0, grip);
        // A policy that turns with all its grip has a wall to miss.
        if is_free || -side * wanted.y < 0.85 * grip {
            wanted.y = (wanted.y + side * lacking).clamp(-grip, grip);
        }
        if !is_free && lacking > 0.0 {
            wanted.x = wanted.x.min(-0.3 * grip);
        }
    }

    let intended = |other: &Car| match line {
        Some(line) if !is_free || obstacle.is_none() => nearest_pass(situation, line, other),
        _ => me.road.to_right,
    };
    let spare_speed = traffic::safe_speed(situation, intended) - me.speed;
    let allowed = FOLLOWING_GAIN * spare_speed + model::drag(me.speed, me.damage) / me.mass();
    // Steering keeps nearly all the grip that it asked for.
    let hardest = (1.05 * grip * grip - wanted.y * wanted.y).max(0.0).sqrt();
    wanted.with_x(wanted.x.min(allowed.max(-hardest)))
}

/// The line's distance from the right wall where it comes nearest to the `other` car's lane,
/// between here and where that car will have been passed.
fn nearest_pass(situation: &Situation, line: &Line, other: &Car) -> f64 {
    let (me, track) = (situation.me, situation.track);
    let gap = me.position.distance(other.position) + CAR_LENGTH;
    let seconds = (gap / (me.speed - other.speed).max(1.0)).min(2.0);
    let [first, middle, last] = [0.0, 0.5, 1.0].map(|share| {
        let (segment, fraction) =
            track.segment_at(other.road.distance + share * seconds * other.speed);
        let to_end = (1.0 - fraction) * track.segments()[segment].shape.size;
        line.node_at(&RoadPosition { segment, to_end, ..other.road }).to_right
    });
    other.road.to_right.max(first.min(middle).min(last)).min(first.max(middle).max(last))
}

fn is_alongside(neighbour: &Neighbour) -> bool {
    neighbour.offset.y < CAR_LENGTH + 5.0
}

/// The side on which to pass a car, 1 for its left, and the least acceleration that way.
fn swerve(situation: &Situation, neighbour: &Neighbour) -> (f64, f64) {
    let (me, other) = (situation.me, &situation.cars[neighbour.entry]);
    let room = |car: &Car, side: f64| if side > 0.0 { car.road.to_left } else { car.road.to_right };
    let gap = me.road.to_right - other.road.to_right;
    let is_shut =
        room(other, gap.signum()) < (PASSING_ROOM + WALL_ROOM).min(room(other, -gap.signum()));
    let side = if is_shut && !is_alongside(neighbour) { -gap.signum() } else { gap.signum() };

    let clear_of_car = side * other.road.cross_speed + 1.5 * (PASSING_ROOM + 2.0 - side * gap);
    let clear_of_wall = room(me, side) - WALL_ROOM;
    let cross_speed = clear_of_car.min(clear_of_wall).min(0.15 * me.speed + 5.0);
    let bend = me.speed.powi(2) * situation.segment(0).curvature(me.road.to_right);
    (side, side * bend + SWERVING_GAIN * (cross_speed - side * me.road.cross_speed))
}
