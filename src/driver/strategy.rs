//! The starting fuel, stops and repairs that make the race shortest.

use super::Params;
use crate::line::{Envelope, Line};
use crate::sim::model::TANK;
use crate::sim::{Controls, PitOrder, Situation};
use crate::track::{PitLane, Track};

/// What things cost on one track, from the racing line.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// Pounds that a lap burns.
    fuel_per_lap: f64,
    /// Seconds a lap, for each pound carried and for each point of damage.
    weight: f64,
    damage: f64,
    /// Seconds that a stop takes besides the work, or infinity if the pits cannot work.
    stop: f64,
}

impl Costs {
    pub fn new(track: &Track, line: &Line, envelope: &Envelope, params: &Params) -> Self {
        let full = line.lap_time_with(envelope);
        let (lane, lap) = (track.pit(), track.length());
        let lane_length =
            lane.exit_place(lap) + PitLane::MERGE - PitLane::unwrapped(lane.entry, lap);
        let stop = lane_length * (1.0 / lane.speed - full / lap).max(0.0) + params.stop_and_go_time;
        Self {
            fuel_per_lap: line.fuel(envelope),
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
    pub fn attend(&mut self, situation: &Situation, controls: &mut Controls, params: &Params) {
        let me = situation.me;
        if me.timing.has_just_crossed {
            let burnt =
                me.fuel_burnt - std::mem::replace(&mut self.burnt_by_last_crossing, me.fuel_burnt);
            // A lap in a slipstream burns less, and says nothing of the next.
            if me.timing.laps_done > 1 {
                self.costs.fuel_per_lap += (burnt - self.costs.fuel_per_lap)
                    * if burnt > self.costs.fuel_per_lap { 0.5 } else { 0.05 };
            }
        }
        if situation.is_starting() {
            // In qualifying, the start can lie on either side of the line.
            let laps = situation.laps_left().min(f64::from(situation.settings.laps) + 1.0);
            controls.fuel = self.stint_fuel(laps, params).max(1.0);
        } else if situation.track.pit().takes_requests_at(me.road.distance) {
            controls.pit = self.order(situation, params);
        }
    }

    fn order(&self, situation: &Situation, params: &Params) -> Option<PitOrder> {
        let Costs { fuel_per_lap, damage, stop, .. } = self.costs;
        let (me, laps) = (situation.me, situation.laps_left());
        let to_the_box = PitLane::laps_to_box(situation.track.length());
        let reaches_finish = me.fuel > fuel_per_lap * laps + 0.15 * params.fuel_reserve;
        let reaches_next_chance =
            me.fuel > fuel_per_lap * (params.fuel_factor + to_the_box) + params.fuel_reserve;
        let is_dry = !reaches_finish && !reaches_next_chance && me.fuel < TANK - 2.0;

        // Damage would be carried until the next stop anyway, or to the finish.
        let repair_time = PitOrder { fuel: 0.0, repair: me.damage }.seconds();
        let laps_carried = laps.min(me.fuel / fuel_per_lap);
        let is_worth_a_stop = f64::from(me.damage) * damage * laps_carried > stop + repair_time;
        let is_fragile = me.damage > params.fragile_damage as u32 && laps > 2.0 && stop.is_finite();
        if !(is_dry || is_worth_a_stop || is_fragile) {
            return None;
        }
        // The pump stops up to a pound short.
        let fuel = (self.stint_fuel(laps, params) - me.fuel + 1.0).max(0.0);
        let pays_back = f64::from(me.damage) * damage * laps > repair_time;
        let free = PitOrder::repair_within(fuel)
            .max(me.damage.saturating_sub(params.fragile_damage as u32 / 2));
        Some(PitOrder { fuel, repair: if pays_back { me.damage } else { free } })
    }

    /// The fuel to set out with for so many laps, split into the best number of equal stints.
    fn stint_fuel(&self, laps: f64, params: &Params) -> f64 {
        let Costs { fuel_per_lap, weight, stop, .. } = self.costs;
        let fuel_for = |stints: f64| {
            // A stint that ends in the pits can only be whole laps, and goes on to the box.
            let stint = if stints > 1.0 { (laps / stints).ceil() + 1.0 } else { laps };
            params.fuel_factor * fuel_per_lap * stint + params.fuel_reserve
        };
        let cost = |stints: f64| {
            let pumping =
                PitOrder { fuel: fuel_per_lap * laps * (1.0 - 1.0 / stints), repair: 0 }.seconds();
            (stints - 1.0) * stop.min(1e6) + pumping + laps * weight * fuel_for(stints) / 2.0
        };
        let fewest = (params.fuel_factor * fuel_per_lap * laps / TANK).ceil().max(1.0);
        let choices = (0..=fewest as u32 + 4).map(|more| fewest + f64::from(more));
        let best = choices
            .filter(|&stints| fuel_for(stints) <= TANK)
            .min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
        best.map_or(TANK, fuel_for)
    }
}
