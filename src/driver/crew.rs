//! Starting fuel, and when to stop.

use crate::sim::model::{FUEL_PER_WORK, MAX_DAMAGE, MAX_POWER, TANK};
use crate::sim::{Controls, PitOrder, Situation};
use crate::track::PitLane;

/// Fuel is reckoned this much higher than measured, plus a few pounds for a trip over the grass.
const SAFETY_FACTOR: f64 = 1.04;
const RESERVE: f64 = 0.6;
/// Damage worth a stop of its own: by now it has doubled the drag.
const REPAIR_FROM: u32 = MAX_DAMAGE / 2;
/// A repair takes longer than it gains if the race has fewer seconds than this to run.
const REPAIR_PAYBACK: f64 = 900.0;

/// Adds the starting fuel and pit orders to a driver's controls.
#[derive(Clone, Debug, Default)]
pub struct Crew {
    /// Pounds a lap: the most that one has taken, or an overestimate until a lap has been timed.
    appetite: f64,
    burnt_by_last_crossing: f64,
}

impl Crew {
    /// `lap_time` is the driver's own estimate, used until a lap has been timed.
    #[inline(always)]
    pub fn attend(&mut self, situation: &Situation, lap_time: f64, controls: &mut Controls) {
        let me = situation.me;
        if situation.is_starting() {
            *self = Self { appetite: lap_time * MAX_POWER * FUEL_PER_WORK, ..Self::default() };
            controls.fuel = self.fuel_for(situation, situation.laps_left()).clamp(1.0, TANK);
        }
        if me.timing.has_just_crossed {
            let burnt = me.fuel_burnt - self.burnt_by_last_crossing;
            self.burnt_by_last_crossing = me.fuel_burnt;
            match me.timing.laps_done {
                0 => {}
                1 => self.appetite = burnt,
                _ => self.appetite = self.appetite.max(burnt),
            }
        }
        if situation.track.pit().takes_requests_at(me.road.distance) && !situation.is_starting() {
            controls.pit = self.order(situation, lap_time);
        }
    }

    #[cold]
    fn order(&self, situation: &Situation, lap_time: f64) -> Option<PitOrder> {
        let (me, track) = (situation.me, situation.track);
        let laps_left = situation.laps_left();
        let appetite = match me.timing.laps_done {
            // Most of a lap has been seen, and it is too long to go by a guess.
            0 if me.road.distance > track.length() / 2.0 => {
                me.fuel_burnt * track.length() / me.road.distance
            }
            _ => self.appetite,
        };
        let crew = Self { appetite, ..*self };
        // The next chance is a lap away, and the box is some way beyond it.
        let is_dry = me.fuel < (appetite * laps_left).min(crew.fuel_for(situation, 1.0));
        let is_wrecked = me.damage > REPAIR_FROM
            && laps_left > 3.0
            && track.pit().defect(track.length()).is_none();
        let is_fuller_after = me.fuel < TANK - 2.0;
        if !(is_dry && is_fuller_after || is_wrecked) {
            return None;
        }
        let fuel = (crew.fuel_for(situation, laps_left).min(TANK) - me.fuel + 1.0).max(0.0);
        let repair = if is_wrecked || laps_left * lap_time > REPAIR_PAYBACK {
            me.damage
        } else {
            PitOrder::repair_within(fuel)
        };
        Some(PitOrder { fuel, repair })
    }

    fn fuel_for(&self, situation: &Situation, laps: f64) -> f64 {
        let to_the_box = PitLane::laps_to_box(situation.track.length());
        self.appetite * (SAFETY_FACTOR * laps + to_the_box) + RESERVE
    }
}
