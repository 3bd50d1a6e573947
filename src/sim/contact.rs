//! Cars that touch, and cars that are about to.

use glam::DVec2;

use super::model::{CAR_LENGTH, CAR_WIDTH, GRAVITY};
use super::{Car, PitPhase, Stage, Status};
use crate::track::Track;

/// Cars further apart than their diagonal cannot touch.
const REACH_SQUARED: f64 = CAR_LENGTH * CAR_LENGTH + CAR_WIDTH * CAR_WIDTH;
/// A smaller overlap is what rounding leaves of cars that were just parted.
const MIN_OVERLAP: f64 = 1e-9;
/// Cars that lean on each other touch on tick after tick. A pause this long ends such a contact.
const CONTACT_SECONDS: f64 = 1.0;

/// Takes each car against those in its own segment and the next, in entry order.
#[inline(always)]
pub(super) fn resolve(cars: &mut [Car], track: &Track, stage: Stage, time: f64) {
    for entry in 0..cars.len() {
        if cars[entry].status != Status::Absent {
            take_turn(cars, entry, track.segments().len(), stage, time);
        }
        cars[entry].movie_position = cars[entry].position;
    }
}

fn take_turn(cars: &mut [Car], entry: usize, segment_count: usize, stage: Stage, time: f64) {
    let (before, rest) = cars.split_at_mut(entry);
    let Some((car, after)) = rest.split_first_mut() else { return };
    let segment = car.road.segment;
    let next = if segment + 1 == segment_count { 0 } else { segment + 1 };
    let mut lookout = Lookout::new(car);
    car.dead_ahead = false;
    for others in [before, after] {
        for other in others {
            if (other.road.segment != segment && other.road.segment != next) || !other.is_running()
            {
                continue;
            }
            let offset = other.position - car.position;
            let range_squared = offset.length_squared();
            if range_squared > lookout.range_squared {
                continue;
            }
            car.dead_ahead = car.dead_ahead || lookout.sees(car, other, offset);
            if range_squared <= REACH_SQUARED && hit(car, other, stage) {
                count_contact(car, other, time);
                lookout.set_speed(car.velocity.length());
                lookout.range_squared = lookout.range_squared.max(REACH_SQUARED);
            }
        }
    }
}

/// The cars that one car has touched since it was last clear of all for [`CONTACT_SECONDS`].
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Touches {
    /// A bit for each entry.
    entries: u64,
    last_time: f64,
}

impl Touches {
    /// Notes a touch, and says whether it is the first of that car.
    fn add(&mut self, entry: usize, time: f64) -> bool {
        let known = if time - self.last_time > CONTACT_SECONDS { 0 } else { self.entries };
        *self = Self { entries: known | 1 << entry, last_time: time };
        self.entries != known
    }
}

#[cold]
fn count_contact(car: &mut Car, other: &mut Car, time: f64) {
    if car.touches.add(other.entry, time) | other.touches.add(car.entry, time) {
        car.contacts += 1;
        other.contacts += 1;
    }
}

/// The test for `dead_ahead`.
struct Lookout {
    /// The velocity before any hit of this turn.
    velocity: DVec2,
    /// That velocity turned by alpha, once it is needed.
    gaze: Option<DVec2>,
    speed: f64,
    /// Beyond this a car is neither seen nor touched.
    range_squared: f64,
}

impl Lookout {
    fn new(car: &Car) -> Self {
        let mut lookout =
            Self { velocity: car.velocity, gaze: None, speed: 0.0, range_squared: 0.0 };
        lookout.set_speed(car.velocity.length());
        lookout
    }

    fn set_speed(&mut self, speed: f64) {
        self.speed = speed;
        self.range_squared = self.braking_range(0.0).powi(2).max(REACH_SQUARED);
    }

    fn braking_range(&self, cross_speed: f64) -> f64 {
        ((self.speed - 20.0).powi(2) - cross_speed * cross_speed) * (1.0 / (2.0 * 1.05 * GRAVITY))
    }

    fn sees(&mut self, car: &Car, other: &Car, offset: DVec2) -> bool {
        let range = offset.length();
        range <= self.braking_range(other.road.cross_speed) && {
            let gaze = self.gaze.get_or_insert_with(|| self.velocity.rotate(car.wheel_direction()));
            gaze.dot(offset) > 0.94 * self.speed * range
        }
    }
}

/// Parts the cars if `car` has run into `other`, and says whether it had.
#[inline(never)]
fn hit(car: &mut Car, other: &mut Car, stage: Stage) -> bool {
    if car.velocity.length_squared() < other.velocity.length_squared() {
        return false;
    }
    let offset = other.position - car.position;
    let Some(towards) = offset.try_normalize() else { return false };
    let overlap =
        parting_distance(car.body_direction(), other.body_direction(), towards) - offset.length();
    if overlap <= MIN_OVERLAP {
        return false;
    }

    let (own, others) = (car.velocity.dot(towards), other.velocity.dot(towards));
    let closing = own - others;
    let restitution = libm::exp(-closing.abs() / 200.0);
    let (mean, rebound) = (own.midpoint(others), 0.5 * restitution * closing);
    car.velocity = (car.velocity - towards * own) * 0.99 + towards * (mean - rebound);
    other.velocity += towards * (mean + rebound - others);
    car.position -= towards * (overlap / 2.0);
    other.position += towards * (overlap / 2.0);

    let harm = 100.0 * (closing * (1.0 - restitution)).powi(2) - 10.0;
    if harm > 0.0 && car.pit.phase == PitPhase::None && stage != Stage::Practice {
        car.damage = car.damage.saturating_add((harm / 2.0) as u32);
        other.damage = other.damage.saturating_add((harm / 4.0) as u32);
    }
    true
}

/// How far apart, along `towards`, the centres of two bodies are when they just touch. Rectangles
/// are apart as soon as they are along one of their four axes.
fn parting_distance(first: DVec2, second: DVec2, towards: DVec2) -> f64 {
    let half_extent = |body: DVec2, axis: DVec2| {
        (CAR_LENGTH * body.dot(axis).abs() + CAR_WIDTH * body.perp_dot(axis).abs()) / 2.0
    };
    [first, first.perp(), second, second.perp()]
        .map(|axis| {
            (half_extent(first, axis) + half_extent(second, axis)) / towards.dot(axis).abs()
        })
        .into_iter()
        .fold(f64::INFINITY, f64::min)
}
