//! What one race says of a candidate. A point is about one per cent of speed.

use serde::{Deserialize, Serialize};

use crate::meeting::{CarResult, Outcome};

/// Points for each place lost to a rival.
const PLACE_COST: f64 = 2.0;
/// Points for each point of damage.
const DAMAGE_COST: f64 = 0.001;
/// Points for any damage alone on the track, where the start took none. The cost is high so that the
/// search keeps back from the limit, and does not settle where one race in ten goes wrong.
const MISHAP_COST: f64 = 20.0;
/// What a car that retires gets for nearly all the laps. Finishing at 2 mph is worth more.
const DISTANCE_WORTH: f64 = 50.0;

/// How a candidate's car did in one race.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RunFigures {
    /// The average speed, unless the car retired or never completed a lap.
    mph: Option<f64>,
    /// The share of the laps that the car completed.
    pub completed: f64,
    place: usize,
    damage: u32,
    /// Why the car retired.
    pub reason: Option<String>,
}

impl RunFigures {
    pub fn of(car: CarResult, laps: u32) -> Self {
        Self {
            mph: car.average_mph.filter(|_| car.status != Outcome::Retired),
            completed: car.laps as f64 / f64::from(laps),
            place: car.place,
            damage: car.damage_taken.unwrap_or(car.damage),
            reason: car.reason,
        }
    }

    /// Whether both runs went the same way. A reason's words may name a file that has moved.
    pub fn is_like(&self, other: &Self) -> bool {
        let figures = |run: &Self| (run.mph, run.completed, run.place, run.damage);
        figures(self) == figures(other)
    }

    /// How much better this run was than the `start`'s run in the same race.
    pub fn score(&self, start: &Self, is_solo: bool) -> f64 {
        let is_mishap = is_solo && self.damage > 0 && start.damage == 0;
        self.merit() - start.merit() - MISHAP_COST * f64::from(is_mishap)
    }

    fn merit(&self) -> f64 {
        let Some(mph) = self.mph else { return DISTANCE_WORTH * self.completed };
        100.0 * libm::log(mph.max(2.0))
            - PLACE_COST * self.place as f64
            - DAMAGE_COST * f64::from(self.damage)
    }
}
