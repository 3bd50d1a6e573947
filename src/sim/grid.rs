//! Where the cars start.

use super::{Car, Settings, SetupError, Stage, Status};
use crate::track::Track;

const GRID_SPEED: f64 = 20.0;
/// Feet between two slots, and the extra between two rows.
const SPACING: f64 = 30.0;

/// Refuses a grid that is longer than the track.
pub(super) fn check(track: &Track, settings: &Settings) -> Result<(), SetupError> {
    let (cars, length_ft) = (settings.grid.len(), track.length());
    let needed_ft = behind_line(cars - 1, cars_per_row(track, settings));
    if needed_ft < length_ft {
        return Ok(());
    }
    Err(SetupError::GridTooLong { cars, needed_ft, track: track.name().into(), length_ft })
}

/// Replaces `cars` by new ones, and puts the starters in their grid slots.
pub(super) fn line_up(cars: &mut Vec<Car>, track: &Track, settings: &Settings) {
    let per_row = cars_per_row(track, settings);
    cars.clear();
    cars.extend((0..settings.entries).map(Car::absent));
    for (slot, &index) in settings.grid.iter().enumerate() {
        let car = &mut cars[index];
        (car.status, car.slot, car.place) = (Status::Running, slot, slot);
        if settings.stage == Stage::Qualifying {
            car.place_in(track, 0, 0.0, track.width() / 2.0, GRID_SPEED);
            continue;
        }
        let (distance, to_right) = slot_place(track, slot, per_row);
        let (segment, fraction) = track.segment_at(distance);
        car.place_in(track, segment, fraction, to_right, GRID_SPEED);
    }
}

/// A slot's distance round the lap, and from the right wall.
pub(crate) fn slot_place(track: &Track, slot: usize, per_row: usize) -> (f64, f64) {
    // The pole is on the inside of the first turn.
    let to_inside = track.width() * (slot % per_row + 1) as f64 / (per_row as f64 + 1.0);
    let turns_right = track.segments()[1].turn < 0.0;
    let to_right = if turns_right { to_inside } else { track.width() - to_inside };
    (track.length() - behind_line(slot, per_row), to_right)
}

fn cars_per_row(track: &Track, settings: &Settings) -> usize {
    settings.cars_per_row.unwrap_or(track.layout().cars_per_row)
}

fn behind_line(slot: usize, per_row: usize) -> f64 {
    SPACING * (slot + slot / per_row) as f64 + 10.0
}
