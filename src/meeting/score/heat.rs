//! The races of the suite, and what each is worth.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::SuiteTrack;
use super::rival::{LADDER, LadderRival};
use crate::driver::{Driver, Entrant};
use crate::meeting::{Grid, Length, Outcome, Regulations};
use crate::replay::Recorder;
use crate::session::{Flow, GO_ON, Observer, SessionError, SessionSetup, briefing_of, optional};
use crate::sim::model::TANK;
use crate::sim::{PitPhase, Simulator, Status};
use crate::stop::StopToken;

/// A race's score is halved by this much damage.
const HALVING_DAMAGE: f64 = 1000.0;
/// A rival that leaves the road within so many seconds of being beside the driver was put off.
const BLAME_S: f64 = 3.0;
/// Feet between the centres of cars that are beside each other. Cars that touch are nearer.
const BESIDE_FT: f64 = 25.0;

/// The parts of the suite, which count alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SuiteEvent {
    /// Alone, against the minimum-time lap.
    TimeTrial,
    /// Against one rival, from ahead or from behind.
    Duels,
    /// From the back of the whole ladder, with too little fuel to finish.
    Endurance,
}

/// One race of the suite.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SuiteRace {
    /// The event that the race is part of.
    pub event: SuiteEvent,
    /// The track's name.
    pub track: String,
    /// The rivals, by their pace in the [`LADDER`] and in grid order.
    pub rivals: Vec<u8>,
    /// The driver's grid slot, from 1.
    pub start: usize,
    /// Decides the grip on each tick.
    pub seed: u64,
}

/// How the driver did in a race.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RaceScore {
    /// Which race it was.
    #[serde(flatten)]
    pub race: SuiteRace,
    /// From 0 to 100.
    pub score: f64,
    /// The finishing place, from 1. A car that retires is last.
    pub place: usize,
    /// The time of the quickest lap.
    pub best_lap_s: Option<f64>,
    /// All the damage that the car took, with repairs not subtracted.
    pub damage: u32,
    /// How often a rival left the road after being beside the car.
    pub rivals_put_off: u32,
    /// Why the car retired, if it did.
    pub reason: Option<String>,
    /// Where the race's replay is, if replays were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<PathBuf>,
}

impl SuiteEvent {
    /// The length and the conditions of the event's races.
    pub fn regulations(self) -> Regulations {
        let (length, fuel_lb) = match self {
            Self::TimeTrial => (Length::Laps(3), TANK),
            Self::Duels => (Length::Laps(3), 15.0),
            Self::Endurance => (Length::Miles(50.0), 15.0),
        };
        let (fuel_lb, cars_per_row) = (Some(fuel_lb), Some(1));
        Regulations { grid: Grid::Entry, fuel_lb, cars_per_row, ..Regulations::new(length) }
    }

    /// The event's grids: the rivals, and the driver's slot.
    pub(super) fn grids(self) -> Vec<(Vec<u8>, usize)> {
        match self {
            Self::TimeTrial => vec![(Vec::new(), 1)],
            Self::Duels => {
                LADDER.iter().flat_map(|&pace| [(vec![pace], 1), (vec![pace], 2)]).collect()
            }
            Self::Endurance => vec![(LADDER.into_iter().rev().collect(), LADDER.len() + 1)],
        }
    }
}

impl SuiteRace {
    /// Runs the race with a fresh `driver` of the `entrant`, and scores it.
    pub(super) fn run(
        &self,
        circuit: &Arc<SuiteTrack>,
        entrant: &Arc<dyn Entrant>,
        driver: Box<dyn Driver>,
        replay: Option<&Path>,
        stop: &StopToken,
    ) -> Result<RaceScore, SessionError> {
        let (mut drivers, mut briefing) = (vec![driver], briefing_of(&[&**entrant]));
        for &pace in &self.rivals {
            drivers.push(Box::new(LadderRival::new(circuit, pace)));
            briefing.names.push(format!("rival-{pace}"));
            briefing.liveries.push(None);
        }
        let mut setup =
            SessionSetup::new(&circuit.track, &self.event.regulations(), briefing, self.seed);
        setup.settings.grid[..self.start].rotate_left(1);

        let mut session = setup.start(&mut drivers)?;
        let (mut recorder, mut steward) = (
            setup.recorder(&session, replay)?,
            Steward { is_recorded: replay.is_some(), ..Steward::default() },
        );
        let mut observers = Vec::from_iter(optional(&mut recorder));
        observers.push(&mut steward);
        session.run_with(&mut observers, stop)?;
        let replay = recorder.map(Recorder::finish).transpose()?;

        let mut cars = setup.result(&session).cars.into_iter();
        let car = cars.find(|car| car.entry == 0).expect("the driver started");
        let merit = match (self.rivals.len(), car.best_lap_s) {
            _ if car.status == Outcome::Retired => 0.0,
            (0, lap_s) => {
                lap_s.map_or(0.0, |lap_s| libm::pow(circuit.min_lap_s / lap_s, 8.0).min(1.0))
            }
            (rivals, _) => (rivals + 1 - car.place) as f64 / rivals as f64,
        };
        let (damage, rivals_put_off) = (car.damage_taken.unwrap_or(car.damage), steward.put_off);
        let halvings = f64::from(damage) / HALVING_DAMAGE + f64::from(rivals_put_off);
        Ok(RaceScore {
            race: self.clone(),
            score: 100.0 * merit * libm::exp2(-halvings),
            place: if car.reason.is_some() { self.rivals.len() + 1 } else { car.place },
            best_lap_s: car.best_lap_s,
            damage,
            rivals_put_off,
            reason: car.reason,
            replay,
        })
    }
}

/// Counts the rivals that car 0 puts off the road.
#[derive(Default)]
struct Steward {
    /// When each rival was last on the road beside car 0.
    beside_s: [Option<f64>; LADDER.len()],
    put_off: u32,
    /// Only a replay needs the rest of a race from which car 0 has retired.
    is_recorded: bool,
}

impl Observer for Steward {
    fn after_tick(&mut self, sim: &Simulator) -> Flow {
        if matches!(sim.cars()[0].status, Status::Retired(_)) {
            return if self.is_recorded { GO_ON } else { Ok(ControlFlow::Break(())) };
        }
        for (car, beside_s) in sim.cars()[1..].iter().zip(&mut self.beside_s) {
            if car.pit.phase != PitPhase::None || car.timing.has_finished {
                *beside_s = None;
            } else if car.road.is_off_road() {
                let is_blamed = beside_s.take().is_some_and(|time| sim.time() < time + BLAME_S);
                self.put_off += u32::from(is_blamed);
            } else if car.position.distance(sim.cars()[0].position) < BESIDE_FT {
                *beside_s = Some(sim.time());
            }
        }
        GO_ON
    }
}
