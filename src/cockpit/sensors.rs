//! Observations as plain numbers, for learners that need no derivatives.
//! `docs/python-observations.md` lists every value.

use std::sync::{Arc, LazyLock};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::features::Sink;
use super::ray::Hit;
use super::{Cockpit, Dual, Features, Motion, Scenario};
use crate::sim::{Car, Surface};
use crate::stop::{StopToken, Stopped};
use crate::track::{Measure, Track};

/// The most other cars in an observation.
pub const MAX_NEIGHBOURS: usize = 16;

/// The values for each of those cars.
const PER_NEIGHBOUR: usize = 6;

/// Feet of centre line, ahead or behind, beyond which a car is not seen.
const NEIGHBOUR_RANGE: f64 = 500.0;

/// Degrees to the left of the velocity.
const RAY_ANGLES: [i8; 19] =
    [90, 75, 60, 45, 30, 20, 15, 10, 5, 0, -5, -10, -15, -20, -30, -45, -60, -75, -90];

static RAYS: LazyLock<[DVec2; RAY_ANGLES.len()]> = LazyLock::new(|| {
    RAY_ANGLES.map(|degrees| crate::sim::math::unit_vector(f64::from(degrees).to_radians()))
});

/// How the road is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    /// As [`Features::Ahead`].
    #[default]
    Ahead,
    /// l, v and θ, and the distance to the wall in 19 directions.
    Rays,
    /// As [`Features::Dac`], without z.
    Dac,
    /// As [`Features::Line`].
    Line,
}

/// What an agent sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sensors {
    /// Of the road.
    #[serde(rename = "observation")]
    pub view: View,
    /// How many of the nearest cars.
    pub neighbours: usize,
}

impl Sensors {
    /// It rises when any value changes its meaning, since a policy is only good for its own.
    pub const VERSION: u32 = 1;

    /// No value is further from 0 than this.
    pub const LIMIT: f32 = 8.0;

    /// How many values an observation has.
    #[inline]
    pub fn size(&self) -> usize {
        self.road_size() + PER_NEIGHBOUR * self.neighbours
    }

    #[inline]
    fn road_size(&self) -> usize {
        match self.view {
            View::Ahead | View::Line => 47,
            View::Rays => 3 + RAY_ANGLES.len(),
            View::Dac => 6,
        }
    }

    /// Prepares a track for [`observe`](Self::observe).
    pub fn cockpit(
        &self,
        track: &Arc<Track>,
        surface: Surface,
        stop: &StopToken,
    ) -> Result<Cockpit, Stopped> {
        let features = match self.view {
            View::Ahead => Features::Ahead,
            View::Rays | View::Dac => Features::Dac,
            View::Line => Features::Line,
        };
        let scenario = Scenario::new(features, Vec::new(), 0);
        Cockpit::plan_until(Arc::clone(track), &scenario, surface, stop)
    }

    /// Writes what `me` sees among `cars`, once the simulator has measured them.
    pub fn observe(&self, cockpit: &Cockpit, me: &Car, cars: &[Car], observation: &mut [f32]) {
        let (road, traffic) = observation.split_at_mut(self.road_size());
        let motion = Motion::from(me);
        let measure = Measure {
            to_end: me.road.to_end,
            to_right: me.road.to_right,
            direction: me.road.direction,
        };
        let place = cockpit.road.place(&motion, &measure);
        let values = &mut Values { values: road, count: 0 };
        if self.view == View::Rays {
            let speed = Dual::speed(&motion) * (1.0 / cockpit.unit) as f32;
            super::features::describe_car(&cockpit.road, &place, speed, values);
            for ray in *RAYS {
                let along = Motion { heading: motion.heading.rotate(ray), ..motion };
                let feet = Hit::ahead_of(&along, cockpit.track()).distance;
                values
                    .plain(squashed(if me.road.is_off_road() { 0.0 } else { feet }, 200.0).into());
            }
        } else {
            cockpit.viewpoint.describe(&cockpit.road, &motion, &place, cockpit.unit, values);
        }
        if !traffic.is_empty() {
            describe_traffic(me, motion.heading, cars, cockpit.track().length(), traffic);
        }
        observation.iter_mut().for_each(|value| *value = value.clamp(-Self::LIMIT, Self::LIMIT));
    }
}

/// The cars that are nearest along the road, ahead or behind, and zeros where there are no more.
#[inline]
fn describe_traffic(me: &Car, heading: DVec2, cars: &[Car], lap: f64, values: &mut [f32]) {
    let rows = values.as_chunks_mut::<PER_NEIGHBOUR>().0;
    let mut nearest = [(NEIGHBOUR_RANGE, me); MAX_NEIGHBOURS];
    let nearest = &mut nearest[..rows.len()];
    for other in cars.iter().filter(|other| other.entry != me.entry && other.is_running()) {
        let apart = (other.road.distance - me.road.distance).abs();
        let mut candidate = (crate::sim::math::lesser(apart, lap - apart), other);
        for held in &mut *nearest {
            if candidate.0 < held.0 {
                std::mem::swap(held, &mut candidate);
            }
        }
    }
    let local = |vector: DVec2| (heading.dot(vector), heading.perp_dot(vector));
    for (row, &(apart, other)) in rows.iter_mut().zip(&*nearest) {
        let (offset, closing) =
            (local(other.position - me.position), local(other.velocity - me.velocity));
        *row = [
            1.0 - (apart * (1.0 / NEIGHBOUR_RANGE)) as f32,
            squashed(other.road.to_right - me.road.to_right, 20.0),
            squashed(offset.0, 60.0),
            squashed(offset.1, 20.0),
            squashed(closing.0, 30.0),
            squashed(closing.1, 15.0),
        ];
    }
}

#[inline(always)]
fn squashed(value: f64, scale: f32) -> f32 {
    Dual::from(value as f32).squashed(scale).value
}

/// Keeps only the inputs' values, so that their derivatives are never worked out.
struct Values<'a> {
    values: &'a mut [f32],
    count: usize,
}

impl Sink for Values<'_> {
    #[inline(always)]
    fn plain(&mut self, input: Dual) {
        self.values[self.count] = input.value;
        self.count += 1;
    }

    #[inline(always)]
    fn outlook(&mut self, inputs: glam::Vec4) {
        inputs.to_array().into_iter().for_each(|input| self.plain(input.into()));
    }

    #[inline(always)]
    fn map<T: Copy, const N: usize>(items: &[T; N], work: impl Fn(T) -> Dual) -> [Dual; N] {
        /// By itself, this loop is compiled to vector instructions.
        #[inline(never)]
        fn fill<T: Copy, const N: usize>(
            values: &mut [f32; N],
            items: &[T; N],
            work: impl Fn(T) -> Dual,
        ) {
            values.iter_mut().zip(items).for_each(|(value, &item)| *value = work(item).value);
        }
        let mut values = [0.0; N];
        fill(&mut values, items, work);
        values.map(Dual::from)
    }
}
