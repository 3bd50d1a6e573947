//! The car's forward acceleration as a table, for searches that cannot afford to solve for it.

use glam::DVec2;

use super::Envelope;
use crate::sim::math::{greater, lesser};

const SPEED_STEP: f64 = 8.0;
const SPEEDS: usize = 48;
const SHARES: usize = 33;

/// What the tyres give at full throttle, by speed and by the share of grip that cornering leaves.
pub(crate) struct Thrust {
    table: Vec<[f64; SHARES]>,
}

impl Thrust {
    pub fn new(envelope: &Envelope) -> Self {
        let cell = |row: usize, column: usize| {
            let lateral = envelope.spare_grip(envelope.grip * column as f64 / (SHARES - 1) as f64);
            let wanted = DVec2::new(envelope.spare_grip(lateral), lateral);
            envelope.within_power(greater(SPEED_STEP * row as f64, 1.0), wanted, 2.0).0
        };
        Self {
            table: (0..SPEEDS).map(|row| std::array::from_fn(|column| cell(row, column))).collect(),
        }
    }

    #[inline]
    pub fn at(&self, speed: f64, share: f64) -> f64 {
        let split = |place: f64, size: usize| {
            let place = lesser(place, size as f64 - 1.001);
            (place as u32 as usize, place - f64::from(place as u32))
        };
        let (row, down) = split(speed * (1.0 / SPEED_STEP), SPEEDS);
        let (column, right) = split(share * (SHARES - 1) as f64, SHARES);
        let along = |row: &[f64; SHARES]| row[column] + right * (row[column + 1] - row[column]);
        let (first, second) = (along(&self.table[row]), along(&self.table[row + 1]));
        first + down * (second - first)
    }
}
