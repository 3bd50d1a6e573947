//! Where an episode's cars start.

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::{EnvError, check_range};
use crate::cockpit::safe_speed;
use crate::learn::Rng;
use crate::line::Envelope;
use crate::session::seed;
use crate::sim::Simulator;
use crate::track::Track;

/// The least and the most feet between two cars of a pack.
const MIN_GAP: f64 = 30.0;
const MAX_GAP: f64 = 90.0;

/// The highest starting speed in ft/s, which is above a car's top speed.
const MAX_SPEED: f64 = 300.0;

/// Where the cars are put. Away from the grid, the first lap begins when they reach the line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[serde(expecting = "it is \"grid\", \"pack\", or distance_ft, speed_fps and perhaps to_right_ft")]
pub enum Start {
    /// On the grid, as in a race.
    #[default]
    Grid,
    /// Rolling one behind another, at a random place and a speed that the next corner allows.
    Pack,
    /// The last car is at this place, and the others are in a row ahead of it.
    #[serde(untagged)]
    At {
        /// Past the finish line.
        distance_ft: f64,
        /// From the right wall; the middle if it is not given.
        to_right_ft: Option<f64>,
        /// Along the road.
        speed_fps: f64,
    },
}

impl Start {
    /// Refuses a place that is not on `track`. No row may straddle the line, as the cars beyond the
    /// line would count as a lap behind.
    pub(super) fn check(self, track: &Track, cars: usize) -> Result<(), EnvError> {
        if let Self::At { distance_ft, to_right_ft, speed_fps } = self {
            let furthest = (track.length() - MIN_GAP * (cars - 1) as f64).floor();
            check_range("distance_ft", distance_ft, 0.0..=furthest)?;
            check_range("to_right_ft", to_right_ft.unwrap_or(0.0), 0.0..=track.width())?;
            check_range("speed_fps", speed_fps, 1.0..=MAX_SPEED)?;
        }
        Ok(())
    }

    /// Moves the cars from the grid to their start, in grid order.
    pub(super) fn place(self, sim: &mut Simulator, seed: u64) {
        if self == Self::Grid {
            return;
        }
        let (track, cars) = (std::sync::Arc::clone(sim.track()), sim.cars().len());
        let (places, speed) = match self {
            Self::At { distance_ft, to_right_ft, speed_fps } => {
                let to_right = to_right_ft.unwrap_or(track.width() / 2.0);
                // On the line itself, rounding would decide whether it has been crossed.
                let place = |car| (distance_ft.max(1e-6) + MIN_GAP * car as f64, to_right);
                ((0..cars).map(place).collect(), speed_fps)
            }
            _ => pack(sim, &mut Rng::seed_from_u64(seed::derive(seed, 1))),
        };
        for (slot, (distance, to_right)) in places.into_iter().rev().enumerate() {
            let index = sim.settings().grid[slot];
            sim.car_mut(index).place(&track, distance, to_right, speed);
        }
    }
}

/// Distances from the line and from the right wall, from the last car forward, and their speed.
fn pack(sim: &Simulator, rng: &mut Rng) -> (Vec<(f64, f64)>, f64) {
    let (track, cars) = (sim.track(), sim.cars().len());
    // The grid fits on the track, and so does a pack at the least gap.
    let widest = (track.length() / cars as f64).clamp(MIN_GAP, MAX_GAP);
    let gaps: Vec<_> = (1..cars).map(|_| rng.random_range(MIN_GAP..=widest)).collect();
    let mut distance = rng.random::<f64>() * (track.length() - gaps.iter().sum::<f64>());
    let mut place = |gap: f64| {
        distance += gap;
        (distance, track.width() * rng.random_range(0.25..0.75))
    };
    let places: Vec<_> = [0.0].into_iter().chain(gaps).map(&mut place).collect();

    let grip = Envelope::new(sim.settings().surface, 1.0).grip;
    let fastest = |&(distance, _): &(f64, f64)| {
        let (segment, behind) = track.segment_at(distance);
        safe_speed(track, grip, segment, (1.0 - behind) * track.segments()[segment].shape.size)
    };
    let speed = places.iter().map(fastest).fold(MAX_SPEED, f64::min);
    (places, speed * rng.random_range(0.6..0.95))
}
