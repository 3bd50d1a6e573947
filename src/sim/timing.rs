//! Lap times and the chequered flag.

use super::model::TICK;
use super::{Car, Settings, Stage};
use crate::track::{FEET_PER_MILE, Track};

/// A car's record at the finish line. Times are in seconds, and 0 until there is one to give.
#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    /// −1 until the line is first crossed. Only this field changes after the car has finished.
    pub laps_done: i32,
    /// Crossings that did not count, because the car had not driven the lap.
    pub(crate) void_laps: u32,
    /// Whether the car was seen to cross the line on this tick.
    pub has_just_crossed: bool,
    /// Whether the car has taken the flag.
    pub has_finished: bool,
    /// The clock when the first lap began.
    pub first_crossing: f64,
    /// The clock when the car last crossed the line.
    pub last_crossing: f64,
    /// The time of the latest lap.
    pub last_lap: f64,
    /// The time of the quickest lap.
    pub best_lap: f64,
    /// Feet a second from the start of the session to the last crossing.
    pub average_speed: f64,
    /// The laps completed in first place.
    pub laps_led: u32,
    /// Seconds behind the leader at the last crossing or, if negative, laps.
    pub behind_leader: f64,
    /// Miles for each pound of fuel, over the last three laps.
    pub fuel_mileage: f64,
    /// Fuel burnt by each of the last three crossings, latest first.
    pub(super) burnt_by_crossing: [f64; 3],
    /// Set a tick after finishing, from when the car cannot be passed.
    pub(super) is_classified: bool,
}

impl Timing {
    /// The pounds that were burnt between the last two crossings.
    pub fn last_lap_fuel(&self) -> f64 {
        self.burnt_by_crossing[0] - self.burnt_by_crossing[1]
    }
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            laps_done: -1,
            void_laps: 0,
            has_just_crossed: false,
            has_finished: false,
            first_crossing: 0.0,
            last_crossing: 0.0,
            last_lap: 0.0,
            best_lap: 0.0,
            average_speed: 0.0,
            laps_led: 0,
            behind_leader: 0.0,
            fuel_mileage: 0.0,
            burnt_by_crossing: [0.0; 3],
            is_classified: false,
        }
    }
}

/// The state of the chequered flag, and the leader's last crossing.
#[derive(Clone, Debug, Default)]
pub(super) struct FinishLine {
    /// Whether the chequered flag is out, as it is once any car has finished.
    pub is_flag_out: bool,
    /// Whether any car has gone on to complete one more lap than the session has.
    pub has_extra_lap: bool,
    /// The most crossings that any car has made, and when they were first reached.
    pub(super) lead_crossings: i32,
    pub(super) lead_time: f64,
}

impl FinishLine {
    /// Records that `car` crossed the line at `time`.
    #[cold]
    pub fn count_crossing(&mut self, car: &mut Car, time: f64, track: &Track, settings: &Settings) {
        let timing = &mut car.timing;
        timing.laps_done += 1;
        self.has_extra_lap |= timing.laps_done > settings.laps as i32;
        if timing.has_finished {
            return;
        }
        let crossings = timing.laps_done + 1;
        if crossings > self.lead_crossings {
            (self.lead_crossings, self.lead_time) = (crossings, time);
        }
        let laps_down = self.lead_crossings - crossings;
        timing.behind_leader =
            if laps_down > 0 { -f64::from(laps_down) } else { (time - self.lead_time).max(0.0) };

        if timing.laps_done == 0 {
            timing.first_crossing = time;
        } else {
            timing.last_lap = (time - timing.last_crossing).max(TICK);
            if timing.laps_done == 1 || timing.last_lap < timing.best_lap {
                timing.best_lap = timing.last_lap;
            }
            timing.average_speed = track.length() * f64::from(timing.laps_done) / time.max(TICK);
            timing.laps_led += u32::from(car.place == 0);

            let laps = timing.laps_done.min(3);
            let burnt = car.fuel_burnt - timing.burnt_by_crossing[laps as usize - 1];
            if burnt > 0.0 {
                timing.fuel_mileage = f64::from(laps) * track.length() / FEET_PER_MILE / burnt;
            }
        }
        timing.last_crossing = time;
        timing.burnt_by_crossing.rotate_right(1);
        timing.burnt_by_crossing[0] = car.fuel_burnt;

        timing.has_finished = timing.laps_done >= settings.laps as i32
            || (self.is_flag_out && settings.stage != Stage::Practice);
        self.is_flag_out |= timing.has_finished;
    }
}
