//! The starting fuel, stops and repairs that make the race shortest.

use crate::line::{Envelope, Line};
use crate::sim::model::{MAX_DAMAGE, TANK};
use crate::sim::{Controls, PitOrder, Situation};
use crate::track::{PitLane, Track};

/// Fuel is reckoned this much higher than expected, plus some pounds for a trip over the grass.
const SAFETY_FACTOR: f64 = 1.03;
const RESERVE: f64 = 0.8;
/// With more damage than this, one more mishap ends the race.
const FRAGILE: u32 = MAX_DAMAGE - 6000;
/// Seconds for slowing to the pit lane's speed, stopping in the box, and getting up to speed again.
const STOP_AND_GO: f64 = 7.0;

/// What things cost on one track, from the racing line.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// Pounds that a lap burns.
    appetite: f64,
    /// Seconds a lap, for each pound carried and for each point of damage.
    weight: f64,
    damage: f64,
    /// Seconds that a stop takes besides the work, or infinity if the pits cannot work.
    stop: f64,
}

impl Costs {
    pub fn new(track: &Track, line: &Line, envelope: &Envelope) -> Self {
        let full = line.lap_time_with(envelope);
        let (lane, lap) = (track.pit(), track.length());
        let lane_length =
            lane.exit_place(lap) + PitLane::MERGE - PitLane::unwrapped(lane.entry, lap);
        let stop = lane_length * (1.0 / lane.speed - full / lap).max(0.0) + STOP_AND_GO;
        Self {
            appetite: line.fuel(envelope),
            weight: (full - line.lap_time_with(&envelope.laden(0.0, 0))) / TANK,
            damage: (line.lap_time_with(&envelope.laden(TANK, 3000)) - full) / 3000.0,
            stop: if lane.defect(lap).is_none() { stop } else { f64::INFINITY },
        }
    }
}

pub struct Strategy {
    costs: Costs,
    burnt_by_last_crossing: f64,
}

impl Strategy {
    pub fn new(costs: Costs) -> Self {
        Self { costs, burnt_by_last_crossing: 0.0 }
    }

    /// Adds the starting fuel and pit orders to the controls.
    pub fn attend(&mut self, situation: &Situation, controls: &mut Controls) {
        let me = situation.me;
        if me.timing.has_just_crossed {
            let burnt =
                me.fuel_burnt - std::mem::replace(&mut self.burnt_by_last_crossing, me.fuel_burnt);
            // A lap in a slipstream burns less, and says nothing of the next.
            if me.timing.laps_done > 1 {
                self.costs.appetite += (burnt - self.costs.appetite)
                    * if burnt > self.costs.appetite { 0.5 } else { 0.05 };
            }
        }
        if situation.is_starting() {
            // In qualifying, the start can lie on either side of the line.
            let laps = situation.laps_left().min(f64::from(situation.settings.laps) + 1.0);
            controls.fuel = self.stint_fuel(laps).max(1.0);
        } else if situation.track.pit().takes_requests_at(me.road.distance) {
            controls.pit = self.order(situation);
        }
    }

    fn order(&self, situation: &Situation) -> Option<PitOrder> {
        let Costs { appetite, damage, stop, .. } = self.costs;
        let (me, laps) = (situation.me, situation.laps_left());
        let to_the_box = PitLane::laps_to_box(situation.track.length());
        let reaches_finish = me.fuel > appetite * laps + 0.15 * RESERVE;
        let reaches_next_chance = me.fuel > appetite * (SAFETY_FACTOR + to_the_box) + RESERVE;
        let is_dry = !reaches_finish && !reaches_next_chance && me.fuel < TANK - 2.0;

        // Damage would be carried until the next stop anyway, or to the finish.
        let repair_time = PitOrder { fuel: 0.0, repair: me.damage }.seconds();
        let laps_carried = laps.min(me.fuel / appetite);
        let is_worth_a_stop = f64::from(me.damage) * damage * laps_carried > stop + repair_time;
        let is_fragile = me.damage > FRAGILE && laps > 2.0 && stop.is_finite();
        if !(is_dry || is_worth_a_stop || is_fragile) {
            return None;
        }
        // The pump stops up to a pound short.
        let fuel = (self.stint_fuel(laps) - me.fuel + 1.0).max(0.0);
        let pays_back = f64::from(me.damage) * damage * laps > repair_time;
        let free = PitOrder::repair_within(fuel).max(me.damage.saturating_sub(FRAGILE / 2));
        Some(PitOrder { fuel, repair: if pays_back { me.damage } else { free } })
    }

    /// The fuel to set out with for so many laps, split into the best number of equal stints.
    fn stint_fuel(&self, laps: f64) -> f64 {
        let Costs { appetite, weight, stop, .. } = self.costs;
        let fuel_for = |stints: f64| {
            // A stint that ends in the pits can only be whole laps, and goes on to the box.
            let stint = if stints > 1.0 { (laps / stints).ceil() + 1.0 } else { laps };
            SAFETY_FACTOR * appetite * stint + RESERVE
        };
        let cost = |stints: f64| {
            let pumping =
                PitOrder { fuel: appetite * laps * (1.0 - 1.0 / stints), repair: 0 }.seconds();
            (stints - 1.0) * stop.min(1e6) + pumping + laps * weight * fuel_for(stints) / 2.0
        };
        let fewest = (SAFETY_FACTOR * appetite * laps / TANK).ceil().max(1.0);
        let choices = (0..=fewest as u32 + 4).map(|more| fewest + f64::from(more));
        let best = choices
            .filter(|&stints| fuel_for(stints) <= TANK)
            .min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
        best.map_or(TANK, fuel_for)
    }
}
