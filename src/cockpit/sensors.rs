//! Observations as plain numbers, for learners that need no derivatives.
//! `docs/train/python-observations.md` lists every value.

use std::iter::repeat_n;
use std::sync::{Arc, LazyLock};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::features::{CrossSections, FeatureExtractor, InputSink};
use super::ray::RayHit;
use super::{Cockpit, Dual, Features, Lidar, Motion, RoadPose, Scenario};
use crate::sim::math::{lesser, single_angle};
use crate::sim::{Car, MAX_CARS, RoadPosition, Surface};
use crate::simd::vectorised;
use crate::stop::{StopToken, Stopped};
use crate::track::{Measure, Track};

/// The most other cars in an observation.
pub const MAX_NEIGHBOURS: usize = 16;

/// The numbers in the widest vector.
const LANES: usize = 16;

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
    /// The car, the road and the nearest cars, in RARS's units.
    State,
    /// l, v and θ, and the ranges of a [`Lidar`].
    Lidar,
}

/// What an agent sees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sensors {
    /// The parts of an observation, in order.
    #[serde(rename = "observation", with = "crate::one_or_many")]
    pub views: Vec<View>,
    /// How many of the nearest cars are seen.
    pub neighbours: usize,
    /// The rays of [`View::Lidar`].
    #[serde(default, skip_serializing_if = "Lidar::is_default")]
    pub lidar: Lidar,
}

impl Default for Sensors {
    fn default() -> Self {
        Self { views: vec![View::default()], neighbours: 0, lidar: Lidar::default() }
    }
}

impl Sensors {
    /// Raised when any value changes its meaning, since a policy works only with its own inputs.
    pub const VERSION: u32 = 1;

    /// No scaled value is further from 0 than this.
    const LIMIT: f32 = 8.0;

    /// No raw value is further from 0 than this.
    pub const RAW_LIMIT: f32 = 1e8;

    /// Says which setting cannot work, if one cannot.
    pub fn check(&self) -> Result<(), String> {
        let (views, cars) = (&self.views, self.neighbours);
        if views.is_empty() || (1..views.len()).any(|at| views[..at].contains(&views[at])) {
            return Err("observation needs at least one kind, and no kind twice".into());
        } else if cars > MAX_NEIGHBOURS {
            return Err(format!("neighbours must be from 0 to {MAX_NEIGHBOURS}, not {cars}"));
        } else if !self.lidar.is_default() && !views.contains(&View::Lidar) {
            return Err("lidar is set, but the observation has no \"lidar\"".into());
        }
        self.lidar.check()
    }

    /// How many values an observation has.
    #[inline]
    pub fn size(&self) -> usize {
        self.views.iter().map(|&view| self.size_of(view)).sum::<usize>() + self.traffic_size()
    }

    /// How far from 0 each value can be.
    pub fn limits(&self) -> Vec<f32> {
        let limit = |view| if view == View::State { Self::RAW_LIMIT } else { Self::LIMIT };
        let views = self.views.iter().flat_map(|&view| repeat_n(limit(view), self.size_of(view)));
        views.chain(repeat_n(Self::LIMIT, self.traffic_size())).collect()
    }

    #[inline]
    fn size_of(&self, view: View) -> usize {
        match view {
            View::Ahead => CrossSections::SIZE,
            View::Line => 47,
            View::Rays => 3 + RAY_ANGLES.len(),
            View::Dac => 6,
            View::State => {
                SensedCar::STATE_SIZE + SensedCar::ROAD_SIZE + PER_NEIGHBOUR * self.neighbours
            }
            View::Lidar => 3 + self.lidar.rays,
        }
    }

    /// The scaled values of the nearest cars follow the views, unless the only view is raw.
    #[inline]
    fn traffic_size(&self) -> usize {
        if self.views == [View::State] { 0 } else { PER_NEIGHBOUR * self.neighbours }
    }

    /// Prepares a track for each view.
    pub fn cockpits(
        &self,
        track: &Arc<Track>,
        surface: Surface,
        stop: &StopToken,
    ) -> Result<Vec<Cockpit>, Stopped> {
        let cockpit = |view: &View| {
            let features = match view {
                View::Ahead => Features::Ahead,
                View::Rays | View::Dac | View::State | View::Lidar => Features::Dac,
                View::Line => Features::Line,
            };
            let scenario = Scenario::new(features, Vec::new(), 0);
            Cockpit::for_scenario(Arc::clone(track), &scenario, surface, stop)
        };
        self.views.iter().map(cockpit).collect()
    }

    /// Writes a row for each car, after [`Simulator::observe`](crate::sim::Simulator::observe).
    /// Each stage runs over all the cars in turn, which lets the processor overlap their work.
    pub fn observe(&self, sensed: &[SensedCar], observations: &mut [f32]) {
        let size = self.size();
        assert_eq!(observations.len(), sensed.len() * size, "there is a row for each car");
        let motions: Vec<_> = sensed.iter().map(|car| Motion::from(car.me)).collect();
        vectorised(
            #[inline(always)]
            || {
                let thetas = thetas(sensed, &motions);
                let mut start = 0;
                for (index, &view) in self.views.iter().enumerate() {
                    let end = start + self.size_of(view);
                    for (at, row) in observations.chunks_exact_mut(size).enumerate() {
                        let (car, motion, theta) =
                            (&sensed[at], &motions[at], thetas.as_flattened()[at]);
                        let values = &mut row[start..end];
                        match (&car.cockpits[index].extractor, values.first_chunk_mut()) {
                            (FeatureExtractor::Ahead(sections), Some(road)) => {
                                let place = &car.place(motion, theta);
                                sections.measure::<f32>(motion, place, car.speed(motion), road);
                            }
                            _ if view == View::State => car.describe_raw(motion.heading, values),
                            _ => self.describe_road(index, car, motion, theta, values),
                        }
                    }
                    if view == View::Ahead {
                        for row in observations.chunks_exact_mut(size) {
                            CrossSections::finish::<f32>(
                                row[start..].first_chunk_mut().expect("the view fits its row"),
                            );
                        }
                    }
                    start = end;
                }
                if start < size {
                    for (at, row) in observations.chunks_exact_mut(size).enumerate() {
                        sensed[at].measure_traffic(motions[at].heading, &mut row[start..]);
                    }
                    for row in observations.chunks_exact_mut(size) {
                        finish_traffic(&mut row[start..]);
                    }
                }
            },
        );
    }

    /// Writes the scaled values of the view with this `index`, clamped to the limit.
    #[inline(never)]
    fn describe_road(
        &self,
        index: usize,
        car: &SensedCar,
        motion: &Motion,
        theta: f32,
        road: &mut [f32],
    ) {
        let (view, cockpit, me) = (self.views[index], &car.cockpits[index], car.me);
        let place = &car.place(motion, theta);
        let (track, values) = (cockpit.track(), &mut ValueSink { values: road, count: 0 });
        if let View::Rays | View::Lidar = view {
            super::features::describe_car(&cockpit.road, place, car.speed(motion), values);
            let mut add = |feet: f64| {
                let feet = if me.road.is_off_road() { 0.0 } else { feet as f32 };
                values.symmetric(Dual::from(feet).squashed(200.0));
            };
            if view == View::Lidar {
                self.lidar.ranges(track, motion, me, car.cars).for_each(add);
            } else {
                for ray in *RAYS {
                    let along = Motion { heading: motion.heading.rotate(ray), ..*motion };
                    add(RayHit::ahead_of(&along, track).distance);
                }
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
    /// From [`Sensors::cockpits`].
    pub cockpits: &'a [Cockpit],
    /// The car.
    pub me: &'a Car,
    /// Every car in the race, by index.
    pub cars: &'a [Car],
    /// The session's length.
    pub laps: u32,
    /// The car's fuel. Before the first tick, this is what the tank will be filled with.
    pub fuel: f64,
}

impl SensedCar<'_> {
    #[inline(always)]
    fn place(&self, motion: &Motion, theta: f32) -> RoadPose {
        let RoadPosition { to_end, to_right, direction, .. } = self.me.road;
        self.cockpits[0].road.place(motion, &Measure { to_end, to_right, direction }, theta)
    }

    #[inline(always)]
    fn speed(&self, motion: &Motion) -> Dual {
        Dual::speed(motion) * (1.0 / self.cockpits[0].speed_unit) as f32
    }

    /// Writes the values of [`View::State`].
    #[inline(never)]
    fn describe_raw(&self, heading: DVec2, values: &mut [f32]) {
        let (own, rest) = values.split_at_mut(Self::STATE_SIZE);
        let (road, traffic) = rest.split_at_mut(Self::ROAD_SIZE);
        own.copy_from_slice(&self.state());
        road.copy_from_slice(self.road_ahead().as_flattened());
        self.measure_traffic(heading, traffic);
        traffic.iter_mut().step_by(PER_NEIGHBOUR).for_each(|nearness| *nearness = nearness.ceil());
    }

    /// The cars that are nearest along the road, ahead or behind, and zeros where there are no more.
    #[inline(always)]
    fn measure_traffic(&self, heading: DVec2, values: &mut [f32]) {
        // A key is a distance with a car's index in its low bits, so sorting needs no branches.
        const INDEX: u64 = MAX_CARS.next_power_of_two() as u64 - 1;
        let (Self { me, cars, .. }, lap) = (*self, self.cockpits[0].track().length());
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

/// Each car's angle to the road, worked out a vector at a time.
#[inline(always)]
fn thetas(sensed: &[SensedCar], motions: &[Motion]) -> Vec<[f32; LANES]> {
    let mut thetas = Vec::with_capacity(sensed.len().div_ceil(LANES));
    for (cars, motions) in sensed.chunks(LANES).zip(motions.chunks(LANES)) {
        let (mut along, mut across) = ([1.0; LANES], [0.0; LANES]);
        for (at, (car, motion)) in cars.iter().zip(motions).enumerate() {
            (along[at], across[at]) = motion.local(car.me.road.direction).as_vec2().into();
        }
        for at in 0..LANES {
            along[at] = -single_angle(along[at], across[at]);
        }
        thetas.push(along);
    }
    thetas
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
