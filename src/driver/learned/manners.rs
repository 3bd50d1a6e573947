//! Care for other cars. A policy has only ever driven alone.

use glam::DVec2;

use crate::driver::traffic::{self, PASSING_ROOM};
use crate::line::Line;
use crate::sim::model::{self, CAR_LENGTH};
use crate::sim::{Car, Neighbour, Situation};

/// Acceleration for each foot a second of error, in speed and in speed across the road.
const FOLLOWING_GAIN: f64 = 8.0;
const SWERVING_GAIN: f64 = 4.0;
/// A car is worth going round below this share of the line's speed or, with no line, this speed.
const SLOW_SHARE: f64 = 0.85;
const SLOW_SPEED: f64 = 40.0;
/// Feet that a swerve leaves to the wall.
const WALL_ROOM: f64 = 5.0;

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
    let obstacle = situation.nearby.iter().find(|neighbour| {
        let closing = -neighbour.relative_velocity.y.min(0.0);
        let reach = 2.0 * CAR_LENGTH + 0.3 * me.speed + 2.5 * closing;
        is_alongside(neighbour)
            || neighbour.offset.y < reach && is_slow(&situation.cars[neighbour.entry])
    });
    let mut is_swerving = false;
    if let Some(neighbour) = obstacle {
        let (side, least) = swerve(situation, neighbour);
        let lacking = (least - side * wanted.y).clamp(0.0, 0.6 * grip);
        is_swerving = lacking > 0.0;
        wanted.y = (wanted.y + side * lacking).clamp(-grip, grip);
    }

    let intended = |other: &Car| match line {
        Some(line) if obstacle.is_none() => line.node_at(&other.road).to_right,
        _ => me.road.to_right,
    };
    let spare_speed = traffic::safe_speed(situation, intended) - me.speed;
    let allowed = FOLLOWING_GAIN * spare_speed + model::drag(me.speed, me.damage) / me.mass();
    // Steering keeps nearly all the grip that it asked for.
    let hardest = (1.05 * grip * grip - wanted.y * wanted.y).max(0.0).sqrt();
    wanted.x = wanted.x.min(allowed.max(-hardest));
    // A car that is kept from its path in a bend needs some speed in hand.
    let bend = me.speed.powi(2) * situation.segment(0).curvature(me.road.to_right).abs();
    if is_swerving && bend > 0.9 * grip {
        wanted.x = wanted.x.min(-0.3 * grip);
    }
    wanted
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
