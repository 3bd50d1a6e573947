//! Keeping a safe speed behind other cars.

use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};
use crate::sim::{Car, Neighbour, Situation};

/// Centres that pass this far apart leave room for bodies that point a little sideways.
const PASSING_ROOM: f64 = CAR_WIDTH + 5.0;
/// Slower than this, a car could not steer round an obstacle.
const CRAWL: f64 = 18.0;
/// A car whose speed exceeds its speed along the road by more than this share is sliding off.
const MAX_CROSSING: f64 = 0.3;

/// How much room a car leaves for the one ahead to slow down.
#[derive(Clone, Copy)]
pub(super) struct FollowingStyle {
    /// The deceleration that is counted on. The figure is low because the car may be cornering.
    braking: f64,
    /// The seconds for which the other car is expected to go on braking.
    anticipation: f64,
    /// The share of the other car's motion across the road that counts as getting away.
    crossing_share: f64,
}

impl FollowingStyle {
    pub const WARY: Self = Self { braking: 12.0, anticipation: 0.3, crossing_share: 0.0 };
    /// For a car on a racing line, which crosses the road and brakes much where the one ahead does.
    pub const CLOSE: Self = Self { braking: 18.0, anticipation: 0.15, crossing_share: 1.0 };
}

/// The highest speed from which this car will not run into one ahead; infinite in clear air.
///
/// `intended` gives this car's planned distance from the right wall at another car's place.
#[inline]
pub fn safe_speed(situation: &Situation, intended: impl Fn(&Car) -> f64) -> f64 {
    safe_speed_in(FollowingStyle::WARY, situation, intended)
}

/// The [`safe_speed`] of a car that follows in this `style`.
#[inline]
pub(super) fn safe_speed_in(
    style: FollowingStyle,
    situation: &Situation,
    intended: impl Fn(&Car) -> f64,
) -> f64 {
    let mut safe_squared = f64::INFINITY;
    for neighbour in situation.nearby {
        let other = &situation.cars[neighbour.index];
        let squared = following_speed_squared(style, situation.me, other, neighbour);
        if squared < safe_squared
            && squared < (situation.me.speed + 10.0).powi(2)
            && neighbour.offset.y > 0.0
            && is_in_the_way(situation.me, other, neighbour, intended(other))
        {
            safe_squared = squared;
        }
    }
    safe_squared.max(CRAWL * CRAWL).sqrt()
}

#[inline]
fn following_speed_squared(
    style: FollowingStyle,
    me: &Car,
    other: &Car,
    neighbour: &Neighbour,
) -> f64 {
    let along = other.velocity.dot(other.road.direction);
    let crossing = (other.speed - along).min(MAX_CROSSING * along);
    let other_speed = along
        + style.crossing_share * crossing
        + style.anticipation * other.acceleration.x.min(0.0);
    let room = neighbour.offset.length() - CAR_LENGTH - 6.0 - 0.1 * me.speed;
    other_speed.max(0.0).powi(2) + 2.0 * style.braking * room * if room < 0.0 { 3.0 } else { 1.0 }
}

/// Whether the other car is, or is about to be, between this car's present and intended positions.
#[inline]
fn is_in_the_way(me: &Car, other: &Car, neighbour: &Neighbour, intended: f64) -> bool {
    let now = other.road.to_right - me.road.to_right;
    let soon = now + 0.7 * (other.road.cross_speed - me.road.cross_speed);
    let on_arrival = other.road.to_right - intended;
    if neighbour.offset.y > 2.0 * CAR_LENGTH - 2.0 * neighbour.relative_velocity.y.min(0.0) {
        return on_arrival.abs() < PASSING_ROOM;
    }
    now.min(soon).min(on_arrival) < PASSING_ROOM && now.max(soon).max(on_arrival) > -PASSING_ROOM
}
