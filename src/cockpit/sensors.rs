//! Observations as plain numbers, for learners that need no derivatives.
//! `docs/python-observations.md` lists every value.

use std::sync::{Arc, LazyLock};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::features::{CrossSections, FeatureExtractor, InputSink};
use super::ray::RayHit;
use super::{Cockpit, Dual, Features, Motion, RoadPose, Scenario};
use crate::sim::math::lesser;
use crate::sim::{Car, MAX_CARS, RoadPosition, Surface};
use crate::simd::vectorised;
use crate::stop::{StopToken, Stopped};
use crate::track::{Measure, Track};

/// The most other cars in an observation.
pub const MAX_NEIGHBOURS: usize = 16;

/// The values for each other car.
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
    /// How the road is seen.
    #[serde(rename = "observation")]
    pub view: View,
    /// How many of the nearest cars are seen.
    pub neighbours: usize,
}

impl Sensors {
    /// Raised when any value changes its meaning, since a policy works only with its own inputs.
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
            View::Ahead => CrossSections::SIZE,
            View::Line => 47,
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
        Cockpit::for_scenario(Arc::clone(track), &scenario, surface, stop)
    }

    /// Writes what `me` sees among `cars`, after
    /// [`Simulator::observe`](crate::sim::Simulator::observe).
    pub fn observe(&self, cockpit: &Cockpit, me: &Car, cars: &[Car], observation: &mut [f32]) {
        self.observe_all(&[SensedCar { cockpit, me, cars }], observation);
    }

    /// Observes for several cars, one row each. Each stage runs over all the cars in turn, which lets
    /// the processor overlap their work.
    pub fn observe_all(&self, sensed: &[SensedCar], observations: &mut [f32]) {
        let (size, road_size) = (self.size(), self.road_size());
        assert_eq!(observations.len(), sensed.len() * size, "there is a row for each car");
        let motions: Vec<_> = sensed.iter().map(|car| Motion::from(car.me)).collect();
        let place = |(SensedCar { cockpit, me, .. }, motion): (&SensedCar, &Motion)| {
            let RoadPosition { to_end, to_right, direction, .. } = me.road;
            cockpit.road.place(motion, &Measure { to_end, to_right, direction })
        };
        let places: Vec<_> = sensed.iter().zip(&motions).map(place).collect();
        vectorised(
            #[inline(always)]
            || {
                for (at, row) in observations.chunks_exact_mut(size).enumerate() {
                    let (car, motion, place) = (&sensed[at], &motions[at], &places[at]);
                    match (&car.cockpit.extractor, row.first_chunk_mut()) {
                        (FeatureExtractor::Ahead(sections), Some(road)) => {
                            sections.measure::<f32>(motion, place, car.speed(motion), road);
                        }
                        _ => self.describe_road(car, motion, place, &mut row[..road_size]),
                    }
                }
                if self.view == View::Ahead {
                    for row in observations.chunks_exact_mut(size) {
                        CrossSections::finish::<f32>(
                            row.first_chunk_mut().expect("the road comes first"),
                        );
                    }
                }
                if self.neighbours > 0 {
                    for (at, row) in observations.chunks_exact_mut(size).enumerate() {
                        sensed[at].measure_traffic(motions[at].heading, &mut row[road_size..]);
                    }
                    for row in observations.chunks_exact_mut(size) {
                        finish_traffic(&mut row[road_size..]);
                    }
                }
            },
        );
    }

    /// Writes the road's values for any view but `Ahead`, clamped to the limit.
    #[inline(never)]
    fn describe_road(&self, car: &SensedCar, motion: &Motion, place: &RoadPose, road: &mut [f32]) {
        let (SensedCar { cockpit, me, .. }, values) =
            (car, &mut ValueSink { values: road, count: 0 });
        if self.view == View::Rays {
            super::features::describe_car(&cockpit.road, place, car.speed(motion), values);
            for ray in *RAYS {
                let along = Motion { heading: motion.heading.rotate(ray), ..*motion };
                let feet = RayHit::ahead_of(&along, cockpit.track()).distance as f32;
                values.symmetric(
                    Dual::from(if me.road.is_off_road() { 0.0 } else { feet }).squashed(200.0),
                );
            }
        } else {
            cockpit.extractor.describe(&cockpit.road, motion, place, cockpit.speed_unit, values);
        }
        road.iter_mut().for_each(|value| *value = value.clamp(-Self::LIMIT, Self::LIMIT));
    }
}

/// A car to observe for, with its surroundings.
#[derive(Clone, Copy)]
pub struct SensedCar<'a> {
    /// From [`Sensors::cockpit`].
    pub cockpit: &'a Cockpit,
    /// The car.
    pub me: &'a Car,
    /// Every car in the race, by index.
    pub cars: &'a [Car],
}

impl SensedCar<'_> {
    #[inline(always)]
    fn speed(&self, motion: &Motion) -> Dual {
        Dual::speed(motion) * (1.0 / self.cockpit.speed_unit) as f32
    }

    /// The cars that are nearest along the road, ahead or behind, and zeros where there are no more.
    #[inline(always)]
    fn measure_traffic(&self, heading: DVec2, values: &mut [f32]) {
        // A key is a distance with a car's index in its low bits, so sorting needs no branches.
        const INDEX: u64 = MAX_CARS.next_power_of_two() as u64 - 1;
        let (Self { me, cars, .. }, lap) = (*self, self.cockpit.track().length());
        let key = |apart: f64, car: &Car| apart.abs().to_bits() & !INDEX | car.index as u64;
        let rows = values.as_chunks_mut::<PER_NEIGHBOUR>().0;
        let mut nearest = [key(NEIGHBOUR_RANGE, me); MAX_NEIGHBOURS];
        let nearest = &mut nearest[..rows.len()];
        for other in cars {
            let apart = (other.road.distance - me.road.distance).abs();
            let is_seen = (other.index != me.index) & other.is_running();
            let mut candidate =
                if is_seen { key(lesser(apart, lap - apart), other) } else { u64::MAX };
            for held in &mut *nearest {
                (*held, candidate) = (candidate.min(*held), candidate.max(*held));
            }
        }
        let local = |vector: DVec2| (heading.dot(vector), heading.perp_dot(vector));
        for (row, &key) in rows.iter_mut().zip(&*nearest) {
            let (apart, other) = (f64::from_bits(key & !INDEX), &cars[(key & INDEX) as usize]);
            let (offset, closing) =
                (local(other.position - me.position), local(other.velocity - me.velocity));
            *row = [
                1.0 - (apart * (1.0 / NEIGHBOUR_RANGE)) as f32,
                (other.road.to_right - me.road.to_right) as f32,
                offset.0 as f32,
                offset.1 as f32,
                closing.0 as f32,
                closing.1 as f32,
            ];
        }
    }
}

/// Squashes all but the first value for each car.
#[inline(always)]
fn finish_traffic(values: &mut [f32]) {
    for [_, measured @ ..] in values.as_chunks_mut::<PER_NEIGHBOUR>().0 {
        for (value, scale) in measured.iter_mut().zip([20.0, 60.0, 20.0, 30.0, 15.0]) {
            *value = Dual::from(*value).squashed(scale).value;
        }
    }
}

/// Keeps only the inputs' values, so that their derivatives are never computed.
struct ValueSink<'a> {
    values: &'a mut [f32],
    count: usize,
}

impl InputSink for ValueSink<'_> {
    #[inline(always)]
    fn symmetric(&mut self, input: Dual) {
        self.values[self.count] = input.value;
        self.count += 1;
    }

    #[inline(always)]
    fn preview(&mut self, inputs: glam::Vec4) {
        inputs.to_array().into_iter().for_each(|input| self.symmetric(input.into()));
    }
}
