//! The starting fuel, stops and repairs that make the race shortest.

use super::Params;
use super::racecraft::Route;
use super::racecraft::coasting::{Coasting, MAX_SAVING};
use crate::line::{Envelope, Line};
use crate::sim::model::{FUEL_PER_WORK, MAX_POWER, TANK};
use crate::sim::{Controls, PitOrder, Situation};
use crate::track::{PitLane, Track};

/// The share of a lap's time that each pound of fuel and each point of damage cost, for a driver that
/// has no line to time. The figures are typical of the built-in tracks.
const WEIGHT_SHARE: f64 = 2e-5;
const DAMAGE_SHARE: f64 = 5e-7;

/// A stop may come early by so many laps of fuel, for the sake of clear air. The rules drive a
/// stopping car across the road, so no car should be so many seconds behind as it goes in, or
/// near as it comes out.
const STOP_WINDOW: f64 = 6.0;
const CLEAR_ENTRY: f64 = 7.0;
const CLEAR_EXIT: f64 = 3.0;
/// The share of fuel by which a plan to coast may turn out short.
const SAVING_DOUBT: f64 = 0.01;

/// Adds the starting fuel and pit orders to a driver's controls.
///
/// The crew plans the quickest number of equal stints, and repairs damage when that saves time. For a
/// built-in driver with a line it also looks for clear air, and may save a stop by coasting.
#[derive(Clone, Debug, Default)]
pub struct Crew {
    /// The strategy that the driver's line predicts, if there is a line.
    planned: Option<PitStrategy>,
    /// The planned strategy or a guess, corrected by the laps of this session.
    current: Option<PitStrategy>,
    coasting: Coasting,
}

impl Crew {
    /// A crew that works out its costs from the `line` that the driver will follow.
    pub(super) fn for_line(
        track: &Track,
        line: &Line,
        envelope: &Envelope,
        params: &Params,
    ) -> Self {
        let full = line.lap_time_with(envelope);
        let planned = PitStrategy {
            fuel_per_lap: line.fuel(envelope),
            weight_cost: (full - line.lap_time_with(&envelope.with_load(0.0, 0))) / TANK,
            damage_cost: (line.lap_time_with(&envelope.with_load(TANK, 3000)) - full) / 3000.0,
            ..PitStrategy::guess(track, full, params)
        };
        Self { planned: Some(planned), ..Self::default() }
    }

    /// The same crew, for a driver that coasts on its `route` when [asked to](Self::coasting).
    pub(super) fn coasting_on(mut self, route: &Route) -> Self {
        if let Some(strategy) = &mut self.planned {
            (strategy.coastings, strategy.max_saving) =
                (Coasting::table(route), route.params.max_saving);
        }
        self
    }

    /// How the driver must save fuel, to do without a stop.
    pub(super) fn coasting(&self) -> Coasting {
        self.coasting
    }

    /// Call this on every tick. `lap_time` is the driver's own estimate, in seconds.
    #[inline(always)]
    pub fn attend(&mut self, situation: &Situation, lap_time: f64, controls: &mut Controls) {
        let me = situation.me;
        if situation.is_starting()
            || me.timing.has_just_crossed
            || situation.track.pit().takes_requests_at(me.road.distance)
        {
            self.decide(situation, lap_time, controls);
        }
    }

    #[cold]
    fn decide(&mut self, situation: &Situation, lap_time: f64, controls: &mut Controls) {
        let (me, track, is_guess) = (situation.me, situation.track, self.planned.is_none());
        if situation.is_starting() {
            (self.current, self.coasting) = Default::default();
        }
        let strategy = self.current.get_or_insert_with(|| {
            self.planned.unwrap_or_else(|| PitStrategy::guess(track, lap_time, &Params::DEFAULT))
        });
        if me.timing.has_just_crossed {
            let error = me.timing.last_lap_fuel() - strategy.fuel_per_lap;
            strategy.fuel_per_lap += match me.timing.laps_done {
                1 if is_guess => error,
                ..=1 => 0.0,
                _ if error < 0.0 && self.coasting.cost > 0.0 => 0.0,
                // A lap in a slipstream burns less, and says little about the next.
                _ => error * if error > 0.0 { 0.5 } else { 0.05 },
            };
            let is_needless = self.coasting.cost == 0.0 && strategy.reaches_finish(situation);
            let coasting = strategy.coasting_to_save_a_stop(situation).filter(|_| !is_needless);
            self.coasting = coasting.unwrap_or_default();
        }
        if situation.is_starting() && is_guess {
            // A guess is too rough to plan stints by: take all that the race might need.
            let laps = 1.04 * situation.laps_left() + PitLane::laps_to_box(track.length());
            controls.fuel = (strategy.fuel_per_lap * laps + 0.6).clamp(1.0, TANK);
        } else if situation.is_starting() {
            // In qualifying, the start can lie on either side of the line.
            let laps = situation.laps_left().min(f64::from(situation.settings.laps) + 1.0);
            controls.fuel = strategy.stint_fuel(laps).max(1.0);
        } else if track.pit().takes_requests_at(me.road.distance) {
            if is_guess && me.timing.laps_done == 0 && me.road.distance > track.length() / 2.0 {
                // Most of a lap has been seen, and the lap may be too long for a guess to be safe.
                strategy.fuel_per_lap = me.fuel_burnt * track.length() / me.road.distance;
            }
            let has_company = situation.settings.grid.len() > 1;
            let is_early = !is_guess && has_company && strategy.is_good_time(situation);
            controls.pit = strategy.order(situation, is_early);
        }
    }
}

/// What things cost on one track, and the margins to keep.
#[derive(Clone, Copy, Debug)]
struct PitStrategy {
    /// Pounds.
    fuel_per_lap: f64,
    /// Seconds a lap, for each pound carried and for each point of damage.
    weight_cost: f64,
    damage_cost: f64,
    /// Seconds that a stop takes besides the work, or infinity if the pits cannot work.
    stop_cost: f64,
    /// These three are as in [`Params`].
    fuel_factor: f64,
    fuel_reserve: f64,
    fragile_damage: u32,
    /// The share of fuel that the driver can save, and how it saves each whole percentage.
    max_saving: f64,
    coastings: [Coasting; MAX_SAVING + 1],
}

impl PitStrategy {
    /// The strategy for a car that laps in `lap_time` at full power all the way.
    fn guess(track: &Track, lap_time: f64, params: &Params) -> Self {
        let (lane, lap) = (track.pit(), track.length());
        let lane_length =
            lane.exit_place(lap) + PitLane::MERGE - PitLane::unwrapped(lane.entry, lap);
        let stop =
            lane_length * (1.0 / lane.speed - lap_time / lap).max(0.0) + params.stop_and_go_time;
        Self {
            fuel_per_lap: lap_time * MAX_POWER * FUEL_PER_WORK,
            weight_cost: WEIGHT_SHARE * lap_time,
            damage_cost: DAMAGE_SHARE * lap_time,
            stop_cost: if lane.defect(lap).is_none() { stop } else { f64::INFINITY },
            fuel_factor: params.fuel_factor,
            fuel_reserve: params.fuel_reserve,
            fragile_damage: params.fragile_damage as u32,
            max_saving: 0.0,
            coastings: Default::default(),
        }
    }

    /// The order for a stop that is needed, or that `is_early` by choice.
    fn order(&self, situation: &Situation, is_early: bool) -> Option<PitOrder> {
        let Self { fuel_per_lap, damage_cost, stop_cost, fuel_reserve, fragile_damage, .. } = *self;
        let (me, laps) = (situation.me, situation.laps_left());
        let to_the_box = PitLane::laps_to_box(situation.track.length());
        let reaches_finish = self.reaches_finish(situation);
        let reaches_next_chance =
            me.fuel > fuel_per_lap * (self.fuel_factor + to_the_box) + fuel_reserve;
        let is_dry = !reaches_finish && !reaches_next_chance && me.fuel < TANK - 2.0;

        // Damage would be carried until the next stop anyway, or to the finish.
        let repair_time = PitOrder { fuel: 0.0, repair: me.damage }.seconds();
        let laps_carried = laps.min(me.fuel / fuel_per_lap);
        let is_worth_a_stop =
            f64::from(me.damage) * damage_cost * laps_carried > stop_cost + repair_time;
        let is_fragile = me.damage > fragile_damage && laps > 2.0 && stop_cost.is_finite();
        if !(is_dry || is_worth_a_stop || is_fragile || is_early) {
            return None;
        }
        // The pump stops up to a pound short.
        let fuel = (self.stint_fuel(laps) - me.fuel + 1.0).max(0.0);
        let pays_back = f64::from(me.damage) * damage_cost * laps > repair_time;
        let free = PitOrder::repair_within(fuel).max(me.damage.saturating_sub(fragile_damage / 2));
        Some(PitOrder { fuel, repair: if pays_back { me.damage } else { free } })
    }

    fn reaches_finish(&self, situation: &Situation) -> bool {
        situation.me.fuel > self.fuel_per_lap * situation.laps_left() + 0.15 * self.fuel_reserve
    }

    /// Whether a stop that is due within a few laps would come out in clear air now, at no cost.
    fn is_good_time(&self, situation: &Situation) -> bool {
        let (me, lap, laps) = (situation.me, situation.track.length(), situation.laps_left());
        let stops = |fuel: f64| (self.shortfall(fuel, laps) / self.refill(lap)).ceil();
        if me.fuel > STOP_WINDOW * self.fuel_per_lap
            || self.coasting_to_save_a_stop(situation).is_some()
            || self.reaches_finish(situation)
            || stops(TANK / self.fuel_factor) >= stops(me.fuel)
        {
            return false;
        }
        let fuel = self.stint_fuel(laps) - me.fuel;
        let lost = self.stop_cost + PitOrder { fuel, repair: 0 }.seconds();
        let mut others =
            situation.cars.iter().filter(|car| car.is_running() && car.index != me.index);
        lost.is_finite()
            && others.all(|car| {
                let behind = (me.road.distance - car.road.distance).rem_euclid(lap) / lap;
                let seconds = behind * car.timing.last_lap;
                seconds > CLEAR_ENTRY && (seconds - lost).abs() > CLEAR_EXIT
            })
    }

    /// The pounds that stops must add to `fuel`, for the car to go so many `laps`.
    fn shortfall(&self, fuel: f64, laps: f64) -> f64 {
        (self.fuel_per_lap * laps + self.fuel_reserve - fuel).max(0.0)
    }

    /// The pounds that one stop is sure to add, as the car comes in with up to a lap's fuel to spare.
    fn refill(&self, lap: f64) -> f64 {
        let spare = self.fuel_per_lap * (1.0 + PitLane::laps_to_box(lap)) + self.fuel_reserve;
        (TANK - 1.0 - spare).max(1.0)
    }

    /// The coasting that makes the last stop needless, if that is quicker than stopping.
    fn coasting_to_save_a_stop(&self, situation: &Situation) -> Option<Coasting> {
        let (lap, laps) = (situation.track.length(), situation.laps_left());
        let last_stop = self.shortfall(situation.me.fuel, laps) % self.refill(lap);
        self.coasting_for(last_stop / (self.fuel_per_lap * laps))
            .filter(|coasting| last_stop > 0.0 && coasting.cost * laps < self.stop_cost)
    }

    /// The coasting that saves a `share` of the fuel, if the driver can.
    fn coasting_for(&self, share: f64) -> Option<Coasting> {
        let percent = (100.0 * share).ceil() as usize;
        // The last lap's saving must fit in the reserve, or the car would be called in after all.
        let most = self.max_saving.min(0.8 * self.fuel_reserve / self.fuel_per_lap);
        self.coastings.get(percent).copied().filter(|_| share <= most)
    }

    /// The fuel to set out with for `laps`, split into the best number of equal stints.
    fn stint_fuel(&self, laps: f64) -> f64 {
        let Self { fuel_per_lap, weight_cost, stop_cost, .. } = *self;
        let fuel_for = |stints: f64| {
            // A stint that ends in the pits can only be whole laps, and goes on to the box.
            let stint = if stints > 1.0 { (laps / stints).ceil() + 1.0 } else { laps };
            self.fuel_factor * fuel_per_lap * stint + self.fuel_reserve
        };
        let cost = |stints: f64| {
            let pumping =
                PitOrder { fuel: fuel_per_lap * laps * (1.0 - 1.0 / stints), repair: 0 }.seconds();
            (stints - 1.0) * stop_cost.min(1e6)
                + pumping
                + laps * weight_cost * fuel_for(stints) / 2.0
        };
        let fewest = (self.fuel_factor * fuel_per_lap * laps / TANK).ceil().max(1.0);
        let choices = (0..=fewest.min(laps) as u32 + 4).map(|more| fewest + f64::from(more));
        let best = choices
            .filter(|&stints| fuel_for(stints) <= TANK)
            .min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
        let Some(best) = best else { return TANK };
        // A full tank and some coasting may do with one stint fewer.
        let saving = 1.0 - TANK * self.fuel_factor / fuel_for(best - 1.0);
        let is_quicker = |coasting: Coasting| cost(best - 1.0) + laps * coasting.cost < cost(best);
        let can_save = best > 1.0
            && self.max_saving > 0.0
            && self.coasting_for(saving + SAVING_DOUBT).is_some_and(is_quicker);
        if can_save { TANK } else { fuel_for(best) }
    }
}
