//! What a learner is paid, in seconds.

use serde::{Deserialize, Serialize};

use crate::learn::parameters;
use crate::line::corridor::{Corridor, STEP};
use crate::sim::{Car, Simulator};

/// Feet of lead over a rival at which most of a pass has been paid for.
const PASS_LENGTH: f64 = 30.0;
/// Points of damage that cost about as much as the weight for damage says.
const DAMAGE_UNIT: f64 = 300.0;
/// A car that leaves the road within so many seconds of a touch was put there by the other car.
const FOUL_TIME: f64 = 2.5;

parameters! {
    /// The weight of each term of the reward.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    pub struct RacecraftReward {
        /// For each second gained on the racing line.
        progress: f64 => "W" range(0.0..=100.0),
        /// For a pass, and against being passed.
        ///
        /// This is the weight in a duel. Among n rivals a pass earns 1/√n of it.
        passing: f64 => "W" range(0.0..=100.0),
        /// Against each second in contact.
        contact: f64 => "W" range(0.0..=100.0),
        /// Against a blow of 300 points.
        ///
        /// Smaller blows cost more for each point, and larger ones less.
        damage: f64 => "W" range(0.0..=100.0),
        /// Against each second off the road.
        off_road: f64 => "W" range(0.0..=100.0),
        /// Against putting a rival off the road.
        ///
        /// A foul should cost more than a pass gains.
        foul: f64 => "W" range(0.0..=100.0),
    }
}

impl Default for RacecraftReward {
    fn default() -> Self {
        Self { progress: 1.0, passing: 9.0, contact: 2.5, damage: 2.0, off_road: 2.0, foul: 10.0 }
    }
}

/// Each car's distance, damage and place on the road, at the last two updates.
pub struct ProgressTracker {
    before: Vec<CarProgress>,
    now: Vec<CarProgress>,
    /// The race time at each update.
    times: [f64; 2],
}

#[derive(Clone, Copy)]
struct CarProgress {
    /// Feet of road, and seconds of the line, that never wrap.
    distance: f64,
    line_time: f64,
    damage: u32,
    is_off_road: bool,
}

impl CarProgress {
    /// The progress of a `car`, taken to be within half a lap of any `earlier` progress.
    fn of(car: &Car, sim: &Simulator, corridor: &Corridor, earlier: Option<Self>) -> Self {
        let place = corridor.locate(car);
        let mut distance = car.road.distance;
        let mut line_time = (place.station as f64 + place.fraction) * STEP;
        if let Some(earlier) = earlier {
            let (lap, lap_time) = (sim.track().length(), corridor.stations.len() as f64 * STEP);
            distance += lap * ((earlier.distance - distance) / lap).round();
            line_time += lap_time * ((earlier.line_time - line_time) / lap_time).round();
        }
        let is_off_road = car.road.is_off_road() && !car.pit.is_on_lane;
        Self { distance, line_time, damage: car.damage_taken(), is_off_road }
    }
}

impl ProgressTracker {
    pub fn new(sim: &Simulator, corridor: &Corridor) -> Self {
        let first = CarProgress::of(&sim.cars()[0], sim, corridor, None);
        let now: Vec<_> =
            sim.cars().iter().map(|car| CarProgress::of(car, sim, corridor, Some(first))).collect();
        Self { before: now.clone(), now, times: [sim.time(); 2] }
    }

    pub fn update(&mut self, sim: &Simulator, corridor: &Corridor) {
        self.times = [self.times[1], sim.time()];
        for ((before, now), car) in self.before.iter_mut().zip(&mut self.now).zip(sim.cars()) {
            (*before, *now) = (*now, CarProgress::of(car, sim, corridor, Some(*now)));
        }
    }

    /// The rivals that a car has put off the road between the two updates.
    pub fn fouls(&self, sim: &Simulator, index: usize) -> usize {
        let cars = sim.cars().iter().zip(self.before.iter().zip(&self.now));
        cars.filter(|(_, (before, now))| now.is_off_road && !before.is_off_road)
            .filter_map(|(car, _)| car.last_touch_with(index))
            .filter(|touch| sim.time() - touch < FOUL_TIME)
            .count()
    }
}

/// From −1 to 1 for each rival, as a car is well behind or well ahead of it.
fn lead(cars: &[CarProgress], index: usize) -> f64 {
    let gaps = cars.iter().map(|other| cars[index].distance - other.distance);
    gaps.map(|gap| gap / (gap * gap + PASS_LENGTH * PASS_LENGTH).sqrt()).sum()
}

impl RacecraftReward {
    /// What a car has earned between the last two updates of the `tracker`.
    pub(super) fn earned(&self, tracker: &ProgressTracker, sim: &Simulator, index: usize) -> f64 {
        let ProgressTracker { before, now, times: [start, end] } = tracker;
        let (seconds, rivals) = (end - start, (now.len() - 1).max(1) as f64);
        let touch = |other| sim.cars()[index].last_touch_with(other);
        let has_touched = (0..now.len()).filter_map(touch).any(|time| time >= *start);
        let harm = f64::from(now[index].damage.saturating_sub(before[index].damage)) / DAMAGE_UNIT;
        self.progress * (now[index].line_time - before[index].line_time - seconds)
            + self.passing / 2.0 * (lead(now, index) - lead(before, index)) / rivals.sqrt()
            - self.contact * seconds * f64::from(has_touched)
            - self.damage * (libm::log1p(harm) + 0.3 * harm)
            - self.off_road * seconds * f64::from(now[index].is_off_road)
            - self.foul * tracker.fouls(sim, index) as f64
    }
}
