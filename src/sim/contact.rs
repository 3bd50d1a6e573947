//! Collisions between cars, and the test for a car dead ahead.

use glam::DVec2;

use super::model::{CAR_LENGTH, CAR_WIDTH, GRAVITY};
use super::{Car, Edition, PitPhase, Stage, Status};
use crate::track::Track;

/// Cars further apart than their diagonal cannot touch.
const REACH_SQUARED: f64 = CAR_LENGTH * CAR_LENGTH + CAR_WIDTH * CAR_WIDTH;
/// A smaller overlap is only rounding error, left when two cars were parted.
const MIN_OVERLAP: f64 = 1e-9;
/// In RARS a car never hits one in the segment behind its own. That quirk is kept where the road's
/// radius changes, for overlaps of up to this many feet, so that races match the original's.
const MAX_GRAZE: f64 = 2.0;
/// Cars that lean on each other touch on tick after tick. A pause this long ends such a contact.
const CONTACT_SECONDS: f64 = 1.0;

/// The rules in force, and what else contact depends on besides the cars.
pub(super) struct ContactRules<'a> {
    pub track: &'a Track,
    pub stage: Stage,
    pub edition: Edition,
    pub time: f64,
}

/// Resolves each car's collisions with every other, in index order.
#[inline(always)]
pub(super) fn resolve(cars: &mut [Car], rules: &ContactRules) {
    for index in 0..cars.len() {
        if cars[index].status != Status::Absent {
            resolve_car(cars, index, rules);
        }
        cars[index].movie_position = cars[index].position;
    }
}

fn resolve_car(cars: &mut [Car], index: usize, rules: &ContactRules) {
    let (before, rest) = cars.split_at_mut(index);
    let Some((car, after)) = rest.split_first_mut() else { return };
    let segments = rules.track.segments();
    let in_sight = segments[car.road.segment].stretches;
    let mut test = DeadAheadTest::new(car);
    car.dead_ahead = false;
    for others in [before, after] {
        for other in others {
            let offset = other.position - car.position;
            let range_squared = offset.length_squared();
            if range_squared > test.range_squared || !other.is_running() {
                continue;
            }
            if !car.dead_ahead && in_sight.contains(&segments[other.road.segment].stretches[0]) {
                car.dead_ahead = test.sees(car, other, offset);
            }
            if range_squared <= REACH_SQUARED && hit(car, other, rules) {
                test.set_speed(car.velocity.length());
            }
        }
    }
}

impl ContactRules<'_> {
    /// Whether an `overlap` of two cars counts as a collision. `car` is the faster one.
    fn counts(&self, car: &Car, other: &Car, overlap: f64) -> bool {
        let track = self.track;
        if self.edition == Edition::First {
            let next = (car.road.segment + 1) % track.segments().len();
            return [car.road.segment, next].contains(&other.road.segment);
        }
        let [own, others] = [car, other].map(|car| track.segments()[car.road.segment].stretches);
        let is_behind_joint = others[1] == own[0] && !own.contains(&others[0]);
        let is_graze = overlap <= MAX_GRAZE && car.position.distance(other.position) > CAR_WIDTH;
        if is_behind_joint && is_graze {
            return false;
        }
        // Roads that cross are further apart along the track than the two sides of a hairpin.
        let neighbourhood = 2.0 * (track.width() + REACH_SQUARED.sqrt());
        let apart = libm::remainder(other.road.distance - car.road.distance, track.length());
        apart.abs() <= neighbourhood
    }
}

/// The cars that one car has touched since it was last clear of all for [`CONTACT_SECONDS`].
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Touches {
    /// A bit for each car's index.
    pub(super) cars: u64,
    pub(super) last_time: f64,
}

impl Touches {
    /// Records a touch, and returns whether that car is new to the contact.
    fn add(&mut self, index: usize, time: f64) -> bool {
        let known = self.known_at(time);
        *self = Self { cars: known | 1 << index, last_time: time };
        self.cars != known
    }

    fn known_at(&self, time: f64) -> u64 {
        if time - self.last_time > CONTACT_SECONDS { 0 } else { self.cars }
    }
}

impl Car {
    /// The cars in this car's contact, and the new ones among them, as a bit for each index. Both are
    /// 0 unless the car has been touched since its state `before`.
    pub(crate) fn touched_since(&self, before: &Self) -> (u64, u64) {
        let cars = if self.touches == before.touches { 0 } else { self.touches.cars };
        (cars, cars & !before.touches.known_at(self.touches.last_time))
    }
}

fn count_contact(car: &mut Car, other: &mut Car, time: f64) {
    if car.touches.add(other.index, time) | other.touches.add(car.index, time) {
        car.contacts += 1;
        other.contacts += 1;
    }
}

/// The test for `dead_ahead`.
struct DeadAheadTest {
    /// The velocity before this car's collisions are resolved.
    velocity: DVec2,
    /// `velocity` turned by alpha, computed on first use.
    facing: Option<DVec2>,
    speed: f64,
    /// The squared distance beyond which a car is neither seen nor touched.
    range_squared: f64,
}

impl DeadAheadTest {
    fn new(car: &Car) -> Self {
        let mut test =
            Self { velocity: car.velocity, facing: None, speed: 0.0, range_squared: 0.0 };
        test.set_speed(car.velocity.length());
        test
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
            let facing =
                self.facing.get_or_insert_with(|| self.velocity.rotate(car.wheel_direction()));
            facing.dot(offset) > 0.94 * self.speed * range
        }
    }
}

/// Parts the cars if `car` has run into `other`, and returns whether they collided.
#[inline(never)]
fn hit(car: &mut Car, other: &mut Car, rules: &ContactRules) -> bool {
    if car.velocity.length_squared() < other.velocity.length_squared() {
        return false;
    }
    let offset = other.position - car.position;
    let Some(towards) = offset.try_normalize() else { return false };
    let overlap =
        parting_distance(car.body_direction(), other.body_direction(), towards) - offset.length();
    if overlap <= MIN_OVERLAP || !rules.counts(car, other, overlap) {
        return false;
    }
    count_contact(car, other, rules.time);

    let (own, others) = (car.velocity.dot(towards), other.velocity.dot(towards));
    let closing = own - others;
    let restitution = libm::exp(-closing.abs() / 200.0);
    let (mean, rebound) = (own.midpoint(others), 0.5 * restitution * closing);
    car.velocity = (car.velocity - towards * own) * 0.99 + towards * (mean - rebound);
    other.velocity += towards * (mean + rebound - others);
    car.position -= towards * (overlap / 2.0);
    other.position += towards * (overlap / 2.0);

    let damage = 100.0 * (closing * (1.0 - restitution)).powi(2) - 10.0;
    if damage > 0.0 && car.pit.phase == PitPhase::None && rules.stage != Stage::Practice {
        car.damage = car.damage.saturating_add((damage / 2.0) as u32);
        other.damage = other.damage.saturating_add((damage / 4.0) as u32);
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
