//! An agent's reward.

use serde::{Deserialize, Serialize};

use crate::sim::math::shorter_way_round;
use crate::sim::model::TICK;
use crate::sim::{Car, PitPhase, Simulator};

/// What has happened to one car over some ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RewardTerms {
    /// Feet gained along the centre line.
    pub progress: f64,
    /// Seconds with the car's centre beyond a wall, pit stops aside.
    pub off_road: f64,
    /// New contacts, whoever was at fault.
    pub contact: f64,
    /// Points of damage taken.
    pub damage: f64,
    /// Places gained by passing, less places lost. A car that retires counts as neither.
    pub passing: f64,
}

/// The reward for one unit of each of the [`RewardTerms`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RewardWeights {
    /// For a foot. A second at racing speed brings a little over 1.
    pub progress: f64,
    /// For a second.
    pub off_road: f64,
    /// For a contact.
    pub contact: f64,
    /// For a point.
    pub damage: f64,
    /// For a place.
    pub passing: f64,
}

impl Default for RewardWeights {
    fn default() -> Self {
        Self { progress: 0.01, off_road: -5.0, contact: -0.5, damage: -0.001, passing: 0.5 }
    }
}

impl RewardWeights {
    /// The reward for each term, in the order of the fields. Their sum is the reward.
    #[inline]
    pub fn apply(&self, terms: &RewardTerms) -> [f64; 5] {
        [
            self.progress * terms.progress,
            self.off_road * terms.off_road,
            self.contact * terms.contact,
            self.damage * terms.damage,
            self.passing * terms.passing,
        ]
    }
}

/// Sums one car's terms, tick by tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct RewardTally {
    pub terms: RewardTerms,
    distance: f64,
    contacts: u32,
    damage: u32,
    /// A bit for each car that is ahead in the order.
    ahead: u64,
}

impl RewardTally {
    #[inline(always)]
    pub fn new(car: &Car, sim: &Simulator) -> Self {
        Self {
            terms: RewardTerms::default(),
            distance: car.road.distance,
            contacts: car.contacts,
            damage: car.damage_taken(),
            ahead: sim.order()[..car.place].iter().fold(0, |bits, index| bits | 1 << index),
        }
    }

    #[inline(always)]
    pub fn add_tick(&mut self, car: &Car, sim: &Simulator) {
        let (now, mut terms, lap) = (Self::new(car, sim), self.terms, sim.track().length());
        terms.progress += shorter_way_round(now.distance - self.distance, lap);
        let is_pitting = car.pit.phase != PitPhase::None;
        terms.off_road += if car.road.is_off_road() && !is_pitting { TICK } else { 0.0 };
        terms.contact += f64::from(now.contacts - self.contacts);
        terms.damage += f64::from(now.damage.saturating_sub(self.damage));
        if now.ahead != self.ahead {
            let is_ahead =
                |tally: &Self, car: &Car| f64::from((tally.ahead >> car.index) as u8 & 1);
            let running = sim.cars().iter().filter(|other| other.is_running());
            terms.passing +=
                running.map(|other| is_ahead(self, other) - is_ahead(&now, other)).sum::<f64>();
        }
        *self = Self { terms, ..now };
    }
}
