//! Two rules that keep a way out open, whatever a driver has chosen to do in traffic.
//!
//! Each looks at the car's best emergency manoeuvre, and steps in only when that manoeuvre is about
//! to stop working.

use glam::DVec2;

use super::history::is_racing;
use super::rival_model::PIT_CROSSING;
use super::route::{Place, Route, STEP, Station};
use super::stakes;
use crate::sim::math::shorter_way_round;
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH, TICK};
use crate::sim::{Car, PitPhase, Situation};

/// Steps of [`STEP`] seconds for which an emergency stop is followed.
const BRAKING_STEPS: usize = 32;

/// Feet between two centres at which cars touch, if one stands askew.
const SWEPT_WIDTH: f64 = CAR_WIDTH + 0.25 * CAR_LENGTH;

/// Seconds that a swerve from a wall may take. Further ahead, the road may bend back.
const MAX_SWERVE_TIME: f64 = 1.8;

/// The `wanted` acceleration, unless after a tick of it the car could no longer miss a wall.
///
/// A point mass overshoots a wall least by pushing straight away from one place on it, with all its
/// `grip`. The path is then a parabola, whose tip is abreast of that place.
#[inline]
pub fn stay_on_road(route: &Route, car: &Car, wanted: DVec2, grip: f64) -> DVec2 {
    let heading = car.velocity / car.speed.max(1.0);
    let change = heading.rotate(wanted.clamp_length_max(grip)) * TICK;
    let (position, velocity) =
        (car.position + (car.velocity + 0.5 * change) * TICK, car.velocity + change);
    let (drag, reach) = (0.5 * route.drag * car.speed, MAX_SWERVE_TIME * car.speed);
    let (gates, first) = (route.line.gates(), route.line.node_behind(&car.road));
    let mut was_beyond = true;
    for gate in gates[first..].iter().chain(&gates[..first]) {
        let (from_gate, crossing) = (position - gate.origin, velocity.dot(gate.across));
        let (along, onward) = (from_gate.perp_dot(gate.across), velocity.perp_dot(gate.across));
        let time = crossing.abs() / (grip + drag * crossing.abs());
        if time > MAX_SWERVE_TIME || onward < 0.0 || along < -reach {
            break;
        }
        let is_beyond = along + onward * time > 0.0;
        if std::mem::replace(&mut was_beyond, is_beyond) && !is_beyond {
            let tip = from_gate.dot(gate.across) + 0.5 * crossing * time;
            let margin = if crossing > 0.0 { gate.high - tip } else { tip - gate.low };
            if margin < route.params.guard_margin {
                let away = gate.across * -grip.copysign(crossing);
                return DVec2::new(heading.dot(away), heading.perp_dot(away));
            }
        }
    }
    wanted
}

/// The most that a car at `place` may accelerate, if braking is to keep any blow light.
///
/// `offset_at` gives the car's intended offset from the line, so many stations ahead.
pub fn max_acceleration(
    route: &Route,
    situation: &Situation,
    place: &Place,
    offset_at: impl Fn(f64) -> f64,
) -> f64 {
    let Situation { me, cars, track, .. } = *situation;
    let (params, reach) = (&route.params, 2.0 * CAR_LENGTH + me.speed * me.speed / route.grip);
    let mut room = f64::INFINITY;
    for car in cars {
        let ahead = car.road.distance - me.road.distance;
        let ahead = if ahead < 0.0 { ahead + track.length() } else { ahead };
        let is_away = !car.is_running() || car.pit.is_on_lane && !car.pit.is_rejoining;
        if ahead > reach || car.index == me.index || is_away {
            continue;
        }
        let pace = car.speed / route.line.node_at(&car.road).speed;
        let rival = WorstCase::of(route, car, pace);
        if me.speed * (1.0 - pace.min(rival.corner_pace)) > 0.5 * params.safe_impact {
            let ease = stakes::ease(situation, car, params);
            let impact = params.safe_impact * (1.0 - params.ease_impact * ease);
            let approach = Approach::new(route, place, route.locate(car));
            let clearance = approach.clearance(situation, car, &offset_at);
            room = room.min(approach.room(&rival, impact + params.impact_per_foot * clearance));
        }
    }
    // A car that is slower than this could not steer round anything.
    (params.guard_gain * room - route.grip)
        .max(params.following_gain * (params.crawl_speed - me.speed))
}

/// The slowest that a rival may go from here.
struct WorstCase {
    /// The rival's speed in corners, as a share of the line's limit.
    corner_pace: f64,
    braking: f64,
    /// The speed to which a rival that is not racing may slow anywhere.
    crawl: Option<f64>,
}

impl WorstCase {
    /// `pace` is the `car`'s speed as a share of the line's.
    fn of(route: &Route, car: &Car, pace: f64) -> Self {
        let params = &route.params;
        if !is_racing(car) {
            let is_on_grass = car.road.is_off_road() && car.pit.phase == PitPhase::None;
            let braking = if is_on_grass { params.grass_braking } else { params.rival_braking };
            let crawl = match car.pit.phase {
                PitPhase::GoingOut => car.speed,
                _ => car.speed.min(params.grass_speed),
            };
            return Self { corner_pace: 0.0, braking, crawl: Some(crawl) };
        }
        // A slow car loses most of its time in the corners.
        let lap_pace = match car.timing.laps_done {
            ..1 => params.unknown_pace,
            _ => route.line.lap_time() / car.timing.best_lap,
        };
        let mut corner_pace = (1.0 - params.corner_loss * (1.0 - lap_pace)).clamp(0.2, 1.0);
        if car.acceleration.x < 0.0 {
            // A car that brakes below the line's speed may have met trouble of its own.
            corner_pace = corner_pace.min(pace * pace);
        }
        Self { corner_pace, braking: params.rival_braking, crawl: None }
    }

    fn target_speed(&self, station: &Station) -> f64 {
        self.crawl.unwrap_or_else(|| self.corner_pace * station.limit_squared.sqrt())
    }
}

/// A car that is catching a rival.
struct Approach<'a> {
    route: &'a Route,
    own: &'a Place,
    rival: Place,
    /// Feet of line from the car's nose to the rival's tail.
    gap: f64,
}

impl<'a> Approach<'a> {
    fn new(route: &'a Route, own: &'a Place, rival: Place) -> Self {
        let apart = route.distance(&rival) - route.distance(own);
        let gap = shorter_way_round(apart, route.length()) - CAR_LENGTH;
        Self { route, own, rival, gap }
    }

    /// Feet between the cars' sides when they meet, whether the rival holds its course against the
    /// line or against the road, and wanders.
    fn clearance(&self, situation: &Situation, car: &Car, offset_at: impl Fn(f64) -> f64) -> f64 {
        let Self { route, own, rival, gap } = self;
        let time = (gap.max(0.0) / (own.speed - rival.speed).max(1.0) + 0.2).min(2.5);
        let stations = time * own.speed / route.stations[own.station].length;
        let met = &route.stations[route.index(own.station, (own.fraction + stations) as usize)];
        let middle = route.between(rival, |station| station.middle);
        let by_line = rival.offset + rival.drift * time.min(1.0);
        let crossing = match car.pit.phase {
            PitPhase::GoingIn => -situation.track.pit().side * PIT_CROSSING * time,
            _ => car.road.cross_speed * time.min(1.0),
        };
        let by_road = rival.offset - middle + met.middle + crossing;
        let wander = 0.5 * route.params.wander * time * time * (car.speed / 60.0).min(1.0);
        let offset = offset_at(stations);
        let apart = (by_line.min(by_road) - offset).max(offset - by_line.max(by_road));
        (apart - wander - SWEPT_WIDTH).max(0.0)
    }

    /// The feet that would be left when braking has brought the closing speed down to `impact`.
    fn room(&self, worst: &WorstCase, impact: f64) -> f64 {
        let route = self.route;
        let (mut own, mut rival, mut gap) = (*self.own, self.rival, self.gap);
        let mut room = f64::INFINITY;
        for _ in 0..BRAKING_STEPS {
            gap += self.advance(&mut rival) - self.advance(&mut own);
            let target = worst.target_speed(&route.stations[rival.station]);
            rival.speed = target.min(rival.speed).max(rival.speed - worst.braking * STEP);
            if own.speed - rival.speed > impact {
                room = gap;
            }
            if gap < -CAR_LENGTH || own.speed < impact {
                break;
            }
            let turning = own.speed.powi(2) * route.stations[own.station].curvature;
            let spare = (route.grip.powi(2) - turning * turning).max(0.02 * route.grip.powi(2));
            own.speed -= route.params.guard_braking * spare.sqrt() * STEP;
        }
        room
    }

    /// Moves a `place` on by a step, and returns the feet covered.
    fn advance(&self, place: &mut Place) -> f64 {
        let (distance, route) = (place.speed.max(0.0) * STEP, self.route);
        let reached = place.fraction + distance / route.stations[place.station].length;
        place.station = route.index(place.station, reached as usize);
        place.fraction = reached - reached as usize as f64;
        distance
    }
}
