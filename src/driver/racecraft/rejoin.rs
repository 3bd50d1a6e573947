//! Brings a lost car back to the road. `sim::recover` would drive straight across the traffic. This
//! module first turns the car along the edge, and waits on the grass until the way is clear.

use glam::DVec2;

use super::history::is_racing;
use super::route::Route;
use crate::driver::{Params, Tyres};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH, TICK};
use crate::sim::{self, Car, Controls, PitPhase, Situation};

#[derive(Clone, Default)]
pub struct Rejoin {
    waited: f64,
}

impl Rejoin {
    /// The controls for a car that is in the pit lane, or too slow or too far off to race; otherwise `None`.
    pub fn controls(
        &mut self,
        route: &Route,
        situation: &Situation,
        tyres: &mut Tyres,
    ) -> Option<Controls> {
        let params = &route.params;
        let (me, width) = (situation.me, situation.track.width());
        if me.pit.phase != PitPhase::None && me.pit.is_on_lane {
            // The simulator is driving.
            return Some(Controls::default());
        }
        if !me.road.is_off_road() {
            self.waited = 0.0;
        }
        let recovery = sim::recover(me).filter(|_| is_lost(me, route))?;
        if me.speed < params.steering_speed || me.road.clearance() < -width {
            return Some(recovery);
        }
        let waits = me.road.is_off_road()
            && self.waited < params.max_wait
            && situation.cars.iter().any(|car| is_coming(car, situation, params));
        let shortfall = if waits {
            self.waited += TICK;
            -CAR_WIDTH.min(0.5 * width) - me.road.clearance()
        } else {
            (0.5 * CAR_WIDTH.min(width) - me.road.clearance()).max(0.0)
        };
        Some(tyres.controls(me, along_edge(me, shortfall, params)))
    }
}

/// The acceleration that takes the car along the road, and `inwards` feet towards the middle.
fn along_edge(me: &Car, inwards: f64, params: &Params) -> DVec2 {
    let leftwards = inwards * (me.road.to_left - me.road.to_right).signum();
    let heading = libm::atan2(me.road.cross_speed, me.velocity.dot(me.road.direction));
    let turn = (params.rejoin_angle_per_foot * leftwards)
        .clamp(-params.max_rejoin_angle, params.max_rejoin_angle)
        - heading;
    let speed = if turn.abs() < params.max_rejoin_angle {
        params.edging_speed
    } else {
        params.turning_speed
    };
    let drag = if me.road.is_off_road() { params.grass_drag } else { 0.0 };
    DVec2::new(params.rejoin_gain * (speed - me.speed) + drag, params.rejoin_gain * me.speed * turn)
}

/// Whether a car that `sim::recover` would take over really needs rescuing.
fn is_lost(me: &Car, route: &Route) -> bool {
    let params = &route.params;
    // `sim::recover` takes any slow car for a stuck one, even in a hairpin that allows no more.
    let pace = route.line.node_at(&me.road).speed;
    let is_at_pace = me.speed > params.crawling_pace * pace && me.road.clearance() > -params.verge;
    me.road.backward
        || me.road.clearance() < -params.deep_in_grass
        || (me.speed < params.manoeuvring_speed && !is_at_pace)
}

fn is_coming(car: &Car, &Situation { me, track, .. }: &Situation, params: &Params) -> bool {
    let behind = (me.road.distance + CAR_LENGTH - car.road.distance).rem_euclid(track.length());
    car.is_running() && is_racing(car) && behind < params.clear_time * (car.speed - me.speed)
}
