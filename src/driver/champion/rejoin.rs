//! Brings a lost car back to the road. The recovery helper would drive it straight across the
//! traffic; this turns it along the edge first, and keeps it on the grass until the way is clear.

use glam::DVec2;

use super::course::{CRAWLING, Course};
use super::habit::is_racing;
use crate::driver::Tyres;
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH, GRAVITY, TICK};
use crate::sim::{self, Car, Controls, Situation};

/// Above this speed, a manoeuvre can steer back from the edge of the grass.
const MANOEUVRING_SPEED: f64 = 30.0;
/// Feet off the road: from which a slow car can manoeuvre, and from which no car can.
const VERGE: f64 = 2.0;
const DEEP_IN_GRASS: f64 = 15.0;

/// Below this speed the tyres cannot slip enough to steer against the grass, so the helper drives.
const STEERING_SPEED: f64 = 8.0;
/// The speeds at which the car turns round, and at which it goes along the edge.
const TURNING_SPEED: f64 = 12.0;
const EDGING_SPEED: f64 = 27.0;
/// The angle to the road for each foot from where the car wants to be, and its limit.
const ANGLE_PER_FOOT: f64 = 0.06;
const MAX_ANGLE: f64 = 0.6;
/// Per second, for errors in heading and in speed.
const GAIN: f64 = 4.0;
/// It waits for any car that is fewer seconds than these away, but no longer than these in all.
const CLEAR_TIME: f64 = 2.5;
const MAX_WAIT: f64 = 8.0;
/// The deceleration that grass causes at such speeds.
const GRASS_DRAG: f64 = 0.8 * GRAVITY;

#[derive(Default)]
pub struct Rejoin {
    waited: f64,
}

impl Rejoin {
    /// The controls for a car that is too slow or too far off to race; otherwise `None`.
    pub fn controls(
        &mut self,
        course: &Course,
        situation: &Situation,
        tyres: &mut Tyres,
    ) -> Option<Controls> {
        let (me, width) = (situation.me, situation.track.width());
        if !me.road.is_off_road() {
            self.waited = 0.0;
        }
        let helper = sim::recover(me).filter(|_| is_lost(me, course))?;
        if me.speed < STEERING_SPEED || me.road.clearance() < -width {
            return Some(helper);
        }
        let waits = me.road.is_off_road()
            && self.waited < MAX_WAIT
            && situation.cars.iter().any(|car| is_coming(car, situation));
        let shortfall = if waits {
            self.waited += TICK;
            -CAR_WIDTH.min(0.5 * width) - me.road.clearance()
        } else {
            (0.5 * CAR_WIDTH.min(width) - me.road.clearance()).max(0.0)
        };
        Some(tyres.controls(me, edging(me, shortfall)))
    }
}

/// The acceleration that takes the car along the road, and so many feet towards its middle.
fn edging(me: &Car, inwards: f64) -> DVec2 {
    let leftwards = inwards * (me.road.to_left - me.road.to_right).signum();
    let heading = libm::atan2(me.road.cross_speed, me.velocity.dot(me.road.direction));
    let turn = (ANGLE_PER_FOOT * leftwards).clamp(-MAX_ANGLE, MAX_ANGLE) - heading;
    let speed = if turn.abs() < MAX_ANGLE { EDGING_SPEED } else { TURNING_SPEED };
    let drag = if me.road.is_off_road() { GRASS_DRAG } else { 0.0 };
    DVec2::new(GAIN * (speed - me.speed) + drag, GAIN * me.speed * turn)
}

/// Whether a car that the recovery helper would take over is better off with help.
fn is_lost(me: &Car, course: &Course) -> bool {
    // The helper takes any slow car for a stuck one, even in a hairpin that allows no more.
    let pace = course.line.nodes()[course.line.node_behind(&me.road)].speed;
    let is_at_pace = me.speed > CRAWLING * pace && me.road.clearance() > -VERGE;
    me.road.backward
        || me.road.clearance() < -DEEP_IN_GRASS
        || (me.speed < MANOEUVRING_SPEED && !is_at_pace)
}

fn is_coming(car: &Car, &Situation { me, track, .. }: &Situation) -> bool {
    let behind = (me.road.distance + CAR_LENGTH - car.road.distance).rem_euclid(track.length());
    car.is_running() && is_racing(car) && behind < CLEAR_TIME * (car.speed - me.speed)
}
