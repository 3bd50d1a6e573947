//! Rays that stop at walls and at other cars.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::Motion;
use super::ray::RayHit;
use crate::sim::Car;
use crate::sim::math::unit_vector;
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};
use crate::track::Track;

const MAX_RAYS: usize = 2048;

/// A fan of rays, from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a dict with rays and spread_deg")]
pub struct Lidar {
    /// How many rays there are.
    pub rays: usize,
    /// The width of the fan. Each ray is in the middle of an equal share, so 360 has no ray twice.
    pub spread_deg: f64,
}

impl Default for Lidar {
    fn default() -> Self {
        Self { rays: 27, spread_deg: 270.0 }
    }
}

impl Lidar {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn check(self) -> Result<(), String> {
        let Self { rays, spread_deg } = self;
        if !(1..=MAX_RAYS).contains(&rays) {
            return Err(format!("lidar takes 1 to {MAX_RAYS} rays, not {rays}"));
        } else if !(1.0..=360.0).contains(&spread_deg) {
            return Err(format!("lidar's spread_deg must be from 1 to 360, not {spread_deg}"));
        }
        Ok(())
    }

    /// The feet along each ray to a wall or a running car.
    pub(super) fn ranges(
        self,
        track: &Track,
        motion: &Motion,
        me: &Car,
        cars: &[Car],
    ) -> impl Iterator<Item = f64> {
        let step = self.spread_deg.to_radians() / self.rays as f64;
        (0..self.rays).map(move |index| {
            let angle = step * ((self.rays - 1) as f64 / 2.0 - index as f64);
            let ray = Motion { heading: motion.heading.rotate(unit_vector(angle)), ..*motion };
            let wall = match ray.heading.dot(me.road.direction) < 0.0 {
                true => RayHit::behind(&ray, track),
                false => RayHit::ahead_of(&ray, track),
            };
            let others = cars.iter().filter(|car| car.index != me.index && car.is_running());
            others.filter_map(|car| distance_to(car, &ray)).fold(wall.distance, f64::min)
        })
    }
}

/// Where a ray enters a car, which is a box along its velocity: the slab method.
fn distance_to(car: &Car, ray: &Motion) -> Option<f64> {
    let (half, offset) = (DVec2::new(CAR_LENGTH, CAR_WIDTH) / 2.0, car.position - ray.position);
    if offset.perp_dot(ray.heading).abs() > half.length() {
        return None;
    }
    let axis = car.velocity.normalize_or(car.road.direction);
    let local = |vector: DVec2| DVec2::new(axis.dot(vector), axis.perp_dot(vector));
    let [first, second] = [-half, half].map(|side| (local(offset) + side) / local(ray.heading));
    let enters = first.min(second).max_element().max(0.0);
    (enters <= first.max(second).min_element()).then_some(enters)
}
