//! The result of a session, which is also its JSON.

use serde::{Deserialize, Deserializer, Serialize};

use crate::driver::{Diagnosis, Failure};
use crate::session::{CarHistory, Session};
use crate::sim::{Car, Status};
use crate::track::{self, Track};

/// How a session ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RaceResult {
    /// The track's name.
    pub track: String,
    /// The length of the track's centre line.
    pub length_ft: f64,
    /// The seed that the grid and the traction were drawn from.
    pub seed: u64,
    /// How long the session ran.
    pub ticks: u64,
    /// The cars that started, in finishing order.
    pub cars: Vec<CarResult>,
}

/// How one car did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CarResult {
    /// The driver's name.
    pub driver: String,
    /// The car's entry, from 0.
    pub entry: usize,
    /// The grid slot, from 1.
    pub start: usize,
    /// The finishing place, from 1.
    pub place: usize,
    /// Whether the car finished.
    pub status: Outcome,
    /// Why the car retired, if it did.
    pub reason: Option<String>,
    /// The parts of `reason`, if Chicane saw the driver fail. Races stored by earlier versions do
    /// not have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Diagnosis>,
    /// The laps that the car completed.
    pub laps: usize,
    /// The time of each lap.
    pub lap_times_s: Vec<f64>,
    /// The time of the quickest lap.
    pub best_lap_s: Option<f64>,
    /// The speed of the quickest lap.
    pub best_mph: Option<f64>,
    /// The damage that the car ended with.
    pub damage: u32,
    /// All the damage, with repairs not subtracted. Races stored by version 0.1 do not have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage_taken: Option<u32>,
    /// How often the car touched another. Races stored by version 0.1 do not have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contacts: Option<u32>,
    /// The fuel that the car ended with.
    #[serde(deserialize_with = "not_negative")]
    pub fuel_lb: f64,
    /// The stops that the car made.
    pub pit_stops: u32,
    /// The clock when the car completed its last lap.
    pub time_s: Option<f64>,
    /// The car's average speed until the end of its last lap.
    pub average_mph: Option<f64>,
    /// The laps that the car completed in first place.
    pub laps_led: u32,
    /// The time that the car stood in its box.
    pub pit_time_s: f64,
    /// The lap on which the car last asked for a stop.
    pub last_stop_lap: Option<u32>,
}

/// How a car's session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The car took the flag.
    Finished,
    /// The session ended before the car's last crossing.
    Running,
    /// The car left before the flag.
    Retired,
}

impl Session<'_> {
    /// The result so far. `names` has one name for each entry; `seed` is only reported.
    pub fn result(&self, names: &[impl AsRef<str>], seed: u64) -> RaceResult {
        let (sim, track) = (self.sim(), self.sim().track());
        let car = |&entry: &usize| {
            CarResult::new(names[entry].as_ref(), &sim.cars()[entry], self.history(entry), track)
        };
        RaceResult {
            track: track.name().to_owned(),
            length_ft: track.length(),
            seed,
            ticks: sim.tick(),
            cars: sim.order().iter().map(car).collect(),
        }
    }
}

impl CarResult {
    fn new(driver: &str, car: &Car, history: &CarHistory, track: &Track) -> Self {
        let failure = history.failure.as_ref().filter(|_| !car.timing.has_finished);
        let (status, reason) = match (car.status, failure) {
            _ if car.timing.has_finished => (Outcome::Finished, None),
            (_, Some(failure)) => (Outcome::Retired, Some(failure.to_string())),
            (Status::Retired(reason), None) => (Outcome::Retired, Some(reason.to_string())),
            _ => (Outcome::Running, None),
        };
        let if_lapped = |value: f64| (!history.lap_times.is_empty()).then_some(value);
        Self {
            driver: driver.to_owned(),
            entry: car.index,
            start: car.slot + 1,
            place: car.place + 1,
            status,
            reason,
            failure: failure.and_then(Failure::diagnosis).cloned(),
            laps: history.lap_times.len(),
            lap_times_s: history.lap_times.clone(),
            best_lap_s: if_lapped(car.timing.best_lap),
            best_mph: if_lapped(track.lap_mph(car.timing.best_lap)),
            damage: car.damage,
            damage_taken: Some(car.damage_taken()),
            contacts: Some(car.contacts),
            fuel_lb: car.fuel_left(),
            pit_stops: car.pit.stops,
            time_s: if_lapped(car.timing.last_crossing),
            average_mph: if_lapped(track::mph(car.timing.average_speed)),
            laps_led: car.timing.laps_led,
            pit_time_s: car.pit.total_time,
            last_stop_lap: (car.pit.stops > 0).then_some(car.pit.last_stop_lap),
        }
    }
}

/// Version 0.1 stored slightly negative fuel for a car that had run dry.
fn not_negative<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(f64::deserialize(deserializer)?.max(0.0))
}
