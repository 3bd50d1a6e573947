//! What has been seen of how another car drives.

use super::course::{Course, Place};
use crate::sim::{Car, PitPhase};

/// The seconds after a start in which no car drives as it usually does.
const SETTLING: f64 = 6.0;

/// Where and how fast a car usually passes each station. Until it has been seen at one, it is
/// expected to do there what it has done elsewhere: follow the racing line to some degree.
#[derive(Clone)]
pub struct Habit {
    pub place: Place,
    /// Offset and speed, by station; a speed of 0 marks one that has not been seen.
    passes: Vec<[f32; 2]>,
    /// The running sums of a regression of its offset on the middle of the road's.
    covariance: f64,
    variance: f64,
    /// Its speed as a share of the line's.
    pace: f64,
}

impl Habit {
    pub fn new() -> Self {
        Self {
            place: Place::default(),
            passes: Vec::new(),
            covariance: 1000.0,
            variance: 4000.0,
            pace: 0.97,
        }
    }

    #[inline]
    pub fn observe(&mut self, course: &Course, car: &Car, time: f64) {
        let last = std::mem::replace(&mut self.place, course.locate(car));
        let moved = course.lead(last.station, self.place.station);
        if (1..=3).contains(&moved) && time > SETTLING && is_racing(car) {
            (1..=moved as usize)
                .for_each(|ahead| self.note(course, course.index(last.station, ahead)));
        }
    }

    fn note(&mut self, course: &Course, index: usize) {
        let (station, Place { offset, speed, .. }) = (&course.stations[index], self.place);
        self.covariance = 0.98 * self.covariance + offset * station.middle;
        self.variance = 0.98 * self.variance + station.middle * station.middle + 1.0;
        self.pace += 0.03 * (speed / station.speed - self.pace);

        self.passes.resize(course.stations.len(), [0.0; 2]);
        let [usual_offset, usual_speed] = &mut self.passes[index];
        // A slow pass was probably held up, and says less about the next one.
        let weight = if *usual_speed == 0.0 {
            1.0
        } else if speed as f32 > 0.98 * *usual_speed {
            0.6
        } else {
            0.2
        };
        *usual_offset += weight * (offset as f32 - *usual_offset);
        *usual_speed += weight * (speed as f32 - *usual_speed);
    }

    /// The offset and speed to expect at a station, if the car has been seen there.
    #[inline]
    pub fn seen(&self, index: usize) -> Option<(f64, f64)> {
        self.passes
            .get(index)
            .filter(|[_, speed]| *speed > 0.0)
            .map(|&[offset, speed]| (offset.into(), speed.into()))
    }

    /// The same, for a car that has not.
    #[inline]
    pub fn guess(&self, course: &Course, index: usize) -> (f64, f64) {
        let station = &course.stations[index];
        (
            (self.covariance / self.variance).clamp(0.0, 1.0) * station.middle,
            self.pace * station.speed,
        )
    }
}

/// Whether a car is on the road, under its driver's control, and going the right way.
pub fn is_racing(car: &Car) -> bool {
    car.pit.phase == PitPhase::None
        && car.road.clearance() > -1.0
        && !car.road.backward
        && !car.timing.has_finished
}
