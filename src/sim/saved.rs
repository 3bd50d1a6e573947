//! A simulator as it is stored.
//!
//! The changing state is a list of 64-bit words, which any format keeps exactly, NaN included. The
//! field lists in this file give the words' order, so changing a list needs a new version.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::contact::Touches;
use super::observe::LapProgress;
use super::timing::FinishLine;
use super::{
    Briefing, Car, Controls, Edition, MAX_NEARBY, Neighbour, Pit, PitOrder, PitPhase, RandomStream,
    Retirement, RoadPosition, Settings, Simulator, Situation, Status, Timing,
};
use crate::track::Track;

/// The version of a saved simulator, and of the words of a [`Situation`].
pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Saved")]
pub(super) struct SavedSimulator {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    rules: Edition,
    track: Track,
    settings: Settings,
    briefing: Briefing,
    state: Vec<u64>,
}

fn known_version<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(serde::de::Error::custom(format_args!(
            "the simulator was saved in format version {other}, and only {VERSION} can be read"
        ))),
    }
}

impl From<Simulator> for SavedSimulator {
    fn from(mut sim: Simulator) -> Self {
        let mut state = Vec::new();
        sim.exchange(&mut |word| {
            state.push(word);
            Some(word)
        });
        let Simulator { edition: rules, track, settings, .. } = sim;
        let (track, briefing) = (Track::clone(&track), settings.briefing.clone());
        Self { version: VERSION, rules, track, settings, briefing, state }
    }
}

impl TryFrom<SavedSimulator> for Simulator {
    type Error = Box<dyn std::error::Error>;

    fn try_from(saved: SavedSimulator) -> Result<Self, Self::Error> {
        let settings = Settings { briefing: saved.briefing, ..saved.settings };
        let mut sim = Self::with_edition(saved.rules, saved.track.into(), settings)?;
        let mut words = saved.state.into_iter();
        let is_whole = sim.exchange(&mut |_| words.next()).is_some() && words.len() == 0;
        let fits = |(index, car): (usize, &Car)| {
            car.index == index
                && car.slot.max(car.place) < sim.order.len()
                && car.road.segment < sim.track.segments().len()
                && car.timing.laps_done >= -1
        };
        let is_sound = sim.cars.iter().enumerate().all(fits)
            && sim.settings.grid.iter().all(|index| sim.order.contains(index));
        if is_whole && is_sound { Ok(sim) } else { Err("the saved simulator is damaged".into()) }
    }
}

/// The part of a [`Situation`] that changes from tick to tick, as another process rebuilds it.
pub struct TickState {
    pub time: f64,
    pub cars: Vec<Car>,
    pub nearby: Vec<Neighbour>,
}

#[cfg_attr(not(feature = "external"), expect(dead_code))]
impl TickState {
    /// The exact state of a `situation`.
    pub fn words(&Situation { time, cars, nearby, .. }: &Situation) -> Vec<u64> {
        let mut words = vec![nearby.len() as u64];
        Self { time, cars: cars.to_vec(), nearby: nearby.to_vec() }.exchange(&mut |word| {
            words.push(word);
            Some(word)
        });
        words
    }

    /// The state that gave these [`words`](Self::words), if they fit a session of `entries` cars.
    pub fn from_words(words: &[u64], entries: usize) -> Option<Self> {
        let mut words = words.iter().copied();
        let nearby = vec![Neighbour::default(); (words.next()? as usize).min(MAX_NEARBY)];
        let mut state = Self { time: 0.0, cars: vec![Car::default(); entries], nearby };
        state.exchange(&mut |_| words.next())?;
        (words.len() == 0).then_some(state)
    }
}

/// A value that is stored as a fixed number of words.
trait Words {
    /// Passes each word to `swap`, and takes the word that comes back, so one method both saves and
    /// restores. The result is `None` if a word is missing or out of range.
    fn exchange(&mut self, swap: &mut Swap) -> Option<()>;
}

type Swap<'a> = dyn FnMut(u64) -> Option<u64> + 'a;

/// Each type with its conversions to a word and back.
macro_rules! single_words {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl Words for $type {
            fn exchange(&mut self, swap: &mut Swap) -> Option<()> {
                *self = swap(Some(*self).map($to)?).and_then($from)?;
                Some(())
            }
        }
    )*};
}

single_words! {
    u64: |word| word, Some;
    u32: u64::from, |word| word.try_into().ok();
    usize: |index| index as u64, |word| word.try_into().ok();
    i32: |count| i64::from(count) as u64, |word| (word as i64).try_into().ok();
    f64: f64::to_bits, |word| Some(f64::from_bits(word));
    bool: u64::from, |word| (word < 2).then_some(word == 1);
    PitPhase: |phase| code(&PHASES, phase), |word| PHASES.get(word as usize).copied();
    Status: |status| code(&STATUSES, status), |word| STATUSES.get(word as usize).copied();
}

const PHASES: [PitPhase; 3] = [PitPhase::None, PitPhase::GoingIn, PitPhase::GoingOut];
const STATUSES: [Status; 9] = [
    Status::Absent,
    Status::Running,
    Status::InPitBox,
    Status::Retired(Retirement::Damage),
    Status::Retired(Retirement::OutOfFuel),
    Status::Retired(Retirement::Stalled),
    Status::Retired(Retirement::QualifyingDone),
    Status::Retired(Retirement::BadControls),
    Status::Retired(Retirement::DriverFailed),
];

fn code<T: PartialEq>(all: &[T], value: T) -> u64 {
    all.iter().position(|listed| *listed == value).expect("every value is listed") as u64
}

impl<T: Words> Words for [T] {
    fn exchange(&mut self, swap: &mut Swap) -> Option<()> {
        self.iter_mut().try_for_each(|item| item.exchange(swap))
    }
}

impl<T: Words + Default> Words for Option<T> {
    fn exchange(&mut self, swap: &mut Swap) -> Option<()> {
        let (mut is_some, mut value) = (self.is_some(), self.take().unwrap_or_default());
        is_some.exchange(swap)?;
        value.exchange(swap)?;
        *self = is_some.then_some(value);
        Some(())
    }
}

/// Each struct with all its fields, so that a new field fails to compile until listed.
macro_rules! structs {
    ($($type:ident { $($field:ident),* $(; except $($skipped:ident),*)? })*) => {$(
        impl Words for $type {
            fn exchange(&mut self, swap: &mut Swap) -> Option<()> {
                let Self { $($field,)* $($($skipped: _,)*)? } = self;
                $($field.exchange(swap)?;)*
                Some(())
            }
        }
    )*};
}

structs! {
    Simulator {
        cars, order, traction, finish_line, tick, time, ticks_run_out;
        except track, settings, edition, nearby
    }
    Car {
        index, slot, place, status, position, velocity, body_velocity, speed, road, dead_ahead, fuel,
        fuel_burnt, damage, damage_repaired, contacts, touches, request, alpha, vc, steered_alpha,
        acceleration, power, power_requested, side_vision, timing, pit, previous_velocity,
        previous_acceleration, movie_position, progress
    }
    RoadPosition { segment, to_end, to_left, to_right, distance, cross_speed, backward, direction }
    Touches { cars, last_time }
    Controls { alpha, vc, fuel, pit, side_vision }
    PitOrder { fuel, repair }
    Timing {
        laps_done, void_laps, has_just_crossed, has_finished, first_crossing, last_crossing,
        last_lap, best_lap, average_speed, laps_led, behind_leader, fuel_mileage,
        burnt_by_crossing, is_classified
    }
    Pit {
        phase, is_on_lane, is_rejoining, stops, last_stop_lap, total_time, order, fuel_target,
        release_time
    }
    LapProgress {
        awaits_crossing, lap_start, speed_sum, backward_ticks, distance, base, milestone,
        ticks_since_milestone
    }
    FinishLine { is_flag_out, has_extra_lap, lead_crossings, lead_time }
    TickState { time, cars, nearby }
    Neighbour { index, offset, relative_velocity }
    RandomStream { state }
    DVec2 { x, y }
}
