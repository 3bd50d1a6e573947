//! What has been seen of how another car drives.

use glam::DVec2;

use super::route::{Place, Route, STEP};
use crate::sim::model::TICK;
use crate::sim::{Car, PitPhase, Situation};

/// Where and how fast a car passes a station.
#[derive(Clone, Copy, Default)]
pub struct StationSample {
    pub offset: f32,
    pub speed: f32,
}

/// What a car is doing now, and what it usually does at each station.
#[derive(Clone)]
pub struct DrivingHistory {
    pub place: Place,
    pub acceleration: DVec2,
    /// The seconds for which the car has lately held the observer up.
    pub held_up: f64,
    samples: Vec<Option<StationSample>>,
}

impl DrivingHistory {
    pub fn new(route: &Route) -> Self {
        Self {
            place: Place::default(),
            acceleration: DVec2::ZERO,
            held_up: 0.0,
            samples: vec![None; route.stations.len()],
        }
    }

    #[inline]
    pub fn observe(&mut self, route: &Route, car: &Car, &Situation { me, time, .. }: &Situation) {
        let params = &route.params;
        let apart = car.position - me.position;
        self.held_up = if time > params.spreading_time
            && apart.length_squared() < params.holding_range.powi(2)
            && apart.dot(me.velocity) > 0.0
        {
            (self.held_up + TICK).min(params.max_held_up)
        } else {
            self.held_up * params.held_up_kept
        };
        let last = std::mem::replace(&mut self.place, route.locate(car));
        self.acceleration += params.acceleration_smoothing * (car.acceleration - self.acceleration);
        let moved = route.lead(last.station, self.place.station);
        if (1..=3).contains(&moved) && time > params.settling_time && is_racing(car) {
            // A station is recorded as the car leaves, so that a forecast never mixes two laps.
            let Place { offset, speed, drift, fraction, .. } = self.place;
            let since = STEP * (1.0 + fraction);
            let sample = StationSample {
                offset: (offset - drift * since) as f32,
                speed: (speed - self.acceleration.x * since).max(1.0) as f32,
            };
            (0..moved as usize)
                .for_each(|ahead| self.record(route.index(last.station, ahead), sample));
        }
    }

    fn record(&mut self, index: usize, sample: StationSample) {
        let usual = self.samples[index].get_or_insert(sample);
        // A slow sample probably comes from being held up, and says less about the next lap.
        let weight = if sample.speed > 0.98 * usual.speed { 0.6 } else { 0.2 };
        usual.offset += weight * (sample.offset - usual.offset);
        usual.speed += weight * (sample.speed - usual.speed);
    }

    /// What to expect at a station, if the car has been seen there.
    #[inline]
    pub fn seen(&self, index: usize) -> Option<StationSample> {
        self.samples[index]
    }
}

/// Whether a car is on the road, under its driver's control, and going the right way.
pub fn is_racing(car: &Car) -> bool {
    car.pit.phase == PitPhase::None
        && car.road.clearance() > 0.0
        && !car.road.backward
        && !car.timing.has_finished
}
