//! The races by which a policy is scored. The policy starts each from the back of the grid.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::reward::ProgressTracker;
use super::{RacecraftSetup, RacecraftTrack};
use crate::driver::{self, Entrant};
use crate::env::{EnvError, Episode, EpisodeCars, EpisodeRules};
use crate::learn::ppo::PolicyNetwork;
use crate::replay::{LiveRecorder, Replay};
use crate::session::Length;
use crate::sim::{Car, Simulator};
use crate::stop::StopToken;

/// The rivals in a pack, from the pole back. A duel is with the first.
const FIELD: [&str; 5] = ["k1999", "k1999", "td", "novice", "novice"];

/// The laps of a race, unless they would take longer than so many seconds.
const LAPS: u32 = 10;
const MAX_DURATION: f64 = 1000.0;

/// The test races of a setup: packs and duels by turns, on each of its tracks but the generated ones.
pub struct TestRaces {
    tracks: Vec<RacecraftTrack>,
    races: usize,
}

/// How a policy did in its test.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RacecraftScores {
    /// The share of all the races that the policy won.
    pub score: f64,
    /// How many races there were. Half are in a pack, and half are duels.
    pub races: usize,
    /// The races won.
    pub wins: usize,
    /// The races won in a pack.
    pub pack_wins: usize,
    /// The duels won.
    pub duel_wins: usize,
    /// How often the policy's car touched another, in all the races.
    pub contacts: u32,
    /// How often such a car then left the road.
    pub rivals_put_off: usize,
    /// The median of the points of damage taken in a race.
    pub median_damage: u32,
    /// The most points of damage taken in a race.
    pub worst_damage: u32,
}

struct TestRaceResult {
    has_won: bool,
    contacts: u32,
    fouls: usize,
    damage: u32,
}

impl TestRaces {
    /// Plans for the races.
    pub fn new(setup: &RacecraftSetup, stop: &StopToken) -> Result<Self, EnvError> {
        let field = FIELD.map(|name| {
            Arc::new(driver::built_in(name).expect("the field is built in")) as Arc<dyn Entrant>
        });
        // Rivals of one name become one entrant, which is planned for once.
        let first_of_its_name = |rival: &Arc<dyn Entrant>| {
            Arc::clone(field.iter().find(|other| other.name() == rival.name()).unwrap_or(rival))
        };
        let mut tracks = super::named_tracks(setup);
        tracks.truncate(setup.test_races.div_ceil(2));
        let (rivals, cars) = (field.each_ref().map(first_of_its_name), FIELD.len() + 1);
        let tracks = RacecraftTrack::plan_each(tracks, setup.surface, &rivals, cars, stop)?;
        Ok(Self { tracks, races: setup.test_races })
    }

    /// Runs the races.
    pub fn figures(&self, network: &PolicyNetwork) -> RacecraftScores {
        let network = Arc::new(network.clone());
        let outcomes: Vec<_> =
            (0..self.races).into_par_iter().map(|race| self.run(race, &network, |_| ())).collect();
        // Even races are in a pack, and odd ones are duels.
        let wins =
            |kind: usize| outcomes.iter().skip(kind).step_by(2).filter(|race| race.has_won).count();
        let mut damages: Vec<_> = outcomes.iter().map(|race| race.damage).collect();
        damages.sort_unstable();
        RacecraftScores {
            score: (wins(0) + wins(1)) as f64 / self.races as f64,
            races: self.races,
            wins: wins(0) + wins(1),
            pack_wins: wins(0),
            duel_wins: wins(1),
            contacts: outcomes.iter().map(|race| race.contacts).sum(),
            rivals_put_off: outcomes.iter().map(|race| race.fouls).sum(),
            median_damage: damages[self.races / 2],
            worst_damage: damages[self.races - 1],
        }
    }

    /// Records the first race, which is in a pack. The policy's car is car 0, and has this `name`.
    pub fn record_first(&self, name: &str, network: &PolicyNetwork) -> Replay {
        let names = [&[name], &FIELD[..]].concat();
        let mut recording = None;
        self.run(0, &Arc::new(network.clone()), |sim| match &mut recording {
            None => recording = Some(LiveRecorder::start(sim, &names, 0)),
            Some((live, replay)) => live.record(sim, replay),
        });
        recording.expect("the start is recorded").1
    }

    fn run(
        &self,
        number: usize,
        network: &Arc<PolicyNetwork>,
        mut watch: impl FnMut(&Simulator),
    ) -> TestRaceResult {
        let planned = &self.tracks[number / 2 % self.tracks.len()];
        let rivals = if number.is_multiple_of(2) { FIELD.len() } else { 1 };
        let lineup = EpisodeCars { agents: 1, rivals: (0..rivals).collect() };
        let mut rules = EpisodeRules { agents_start_last: true, ..planned.rules(MAX_DURATION) };
        rules.regulations.length =
            Length::Laps(rules.regulations.laps_on(&planned.track).min(LAPS));
        let mut race =
            Episode::new(&planned.track, &planned.rivals, &lineup, &rules, number as u64)
                .expect("the field has been tried on each track");
        let (mut driver, route) =
            (planned.lines.driven_by(network).driver(), planned.lines.route());
        let (mut tracker, mut fouls) = (ProgressTracker::new(race.sim(), route), 0);
        watch(race.sim());
        while !race.is_over() {
            race.tick(|_, situation| driver.drive(situation).unwrap_or_default())
                .expect("built-in drivers can always be asked");
            tracker.update(race.sim(), route);
            fouls += tracker.fouls(race.sim(), 0);
            watch(race.sim());
        }
        let car = &race.sim().cars()[0];
        let has_won =
            car.timing.has_finished && !race.sim().cars().iter().any(|other| is_ahead(other, car));
        TestRaceResult { has_won, contacts: car.contacts, fouls, damage: car.damage_taken() }
    }
}

/// Whether one car took the flag before another.
fn is_ahead(first: &Car, second: &Car) -> bool {
    first.timing.has_finished && first.timing.last_crossing < second.timing.last_crossing
}
