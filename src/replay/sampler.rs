//! Turning the simulator's state into frames and events.

use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

use super::incidents::IncidentDetector;
use super::progress::{LeaderHistory, Odometer};
use super::{CarState, Completeness, Replay, ReplayHeader, Sample};
use crate::driver::DebugData;
use crate::sim::{Car, PitOrder, PitPhase, Retirement, Simulator, Status, Surface};

/// Something that happened to a car on the tick that led to a frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct CarEvent {
    pub frame: u64,
    pub entry: usize,
    pub kind: CarEventKind,
}

/// A crossing of the line, or a rare part of the controls, which is kept only when it took effect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum CarEventKind {
    Crossing { microseconds: i64 },
    StartingFuel(f64),
    PitOrder(PitOrder),
    BadControls,
    DriverFailed,
}

/// Samples one session, which must be observed on the grid and after every tick.
pub(super) struct Sampler {
    odometers: Vec<Odometer>,
    leader: LeaderHistory,
    /// The latest frame, and what led to it.
    pub samples: Vec<Sample>,
    pub events: Vec<CarEvent>,
    /// Each car's count on the previous frame.
    laps_done: Vec<i32>,
}

impl Sampler {
    pub fn new(sim: &Simulator) -> Self {
        let odometer = |car: &Car| Odometer::new(sim.track(), car.road.segment, car.position);
        let mut sampler = Self {
            odometers: sim.cars().iter().map(odometer).collect(),
            leader: LeaderHistory::default(),
            samples: vec![Sample::default(); sim.cars().len()],
            events: Vec::new(),
            laps_done: sim.cars().iter().map(|car| car.timing.laps_done).collect(),
        };
        sampler.observe(sim);
        sampler
    }

    pub fn observe(&mut self, sim: &Simulator) {
        let track = sim.track();
        let mut furthest = f64::MIN;
        self.events.clear();
        for car in sim.cars().iter().filter(|car| car.status != Status::Absent) {
            let before = self.samples[car.index];
            let progress = self.odometers[car.index].read(track, car.position)
                - f64::from(car.timing.void_laps) * track.length();
            let laps =
                if before.has_finished { before.laps } else { car.timing.laps_done.max(0) as u32 };
            self.samples[car.index] =
                Sample { progress, laps, ..sample(car, sim.settings().surface) };
            self.note_events(car, &before, sim.tick());
            furthest = furthest.max(progress);
        }
        self.leader.advance(furthest, sim.time(), track.length());
        for (sample, car) in self.samples.iter_mut().zip(sim.cars()) {
            sample.gap = match sample.state {
                _ if sample.has_finished => car.timing.behind_leader.max(0.0),
                CarState::Absent | CarState::Retired(_) => 0.0,
                _ => self.leader.gap(sample.progress, sim.time()),
            };
        }
    }

    fn note_events(&mut self, car: &Car, before: &Sample, frame: u64) {
        let mut note = |kind| self.events.push(CarEvent { frame, entry: car.index, kind });
        let laps_before = std::mem::replace(&mut self.laps_done[car.index], car.timing.laps_done);
        if laps_before != car.timing.laps_done && !before.has_finished {
            note(CarEventKind::Crossing {
                microseconds: (car.timing.last_crossing * 1e6).round() as i64,
            });
        }
        if frame == 1 && car.request.fuel.is_finite() {
            note(CarEventKind::StartingFuel(car.request.fuel));
        }
        if let Some(order) = car.request.pit.filter(|_| car.pit.stops > before.stops) {
            note(CarEventKind::PitOrder(order));
        }
        match car.status {
            _ if before.state.is_retired() => {}
            Status::Retired(Retirement::BadControls) => note(CarEventKind::BadControls),
            Status::Retired(Retirement::DriverFailed) => note(CarEventKind::DriverFailed),
            _ => {}
        }
    }
}

/// The fields of a sample that depend on this car alone.
fn sample(car: &Car, surface: Surface) -> Sample {
    let body = car.body_direction();
    let (sin, cos) = libm::sincos(car.alpha);
    let (towards, slip) = dvec2(car.vc * cos - car.speed, car.vc * sin).normalize_and_length();
    let grip = towards * surface.friction(slip) / surface.peak_friction();
    Sample {
        position: car.position,
        heading: libm::atan2(body.y, body.x),
        speed: if car.is_running() { car.velocity.length() } else { 0.0 },
        alpha: car.alpha,
        grip: if car.is_running() && car.speed > 0.0 { grip } else { DVec2::ZERO },
        fuel: car.fuel_left(),
        damage: car.damage,
        place: car.place as u32,
        stops: car.pit.stops,
        state: match car.status {
            Status::Running if car.pit.phase == PitPhase::None => CarState::Running,
            Status::Running => CarState::Pitting,
            Status::InPitBox => CarState::InPitBox,
            Status::Retired(reason) => CarState::Retired(reason),
            Status::Absent => CarState::Absent,
        },
        has_finished: car.timing.has_finished,
        ..Sample::default()
    }
}

/// Makes a [`Replay`] grow with a session that is being run.
pub struct LiveRecorder(Sampler);

impl LiveRecorder {
    /// Starts with the session on its grid.
    pub fn start(sim: &Simulator, names: &[impl AsRef<str>], seed: u64) -> (Self, Replay) {
        let sampler = Sampler::new(sim);
        let mut replay = Replay::new(ReplayHeader::new(sim, names, seed), Completeness::Growing);
        replay.push(&sampler.samples);
        replay.detector = IncidentDetector::new(sim.track(), sampler.samples.clone()).into();
        (Self(sampler), replay)
    }

    /// Adds what a driver showed on the tick that is being run.
    pub fn record_debug(&self, tick: u64, entry: usize, data: &DebugData, replay: &mut Replay) {
        replay.debug.add(tick, entry, data);
    }

    /// Adds the tick that has just been run.
    pub fn record(&mut self, sim: &Simulator, replay: &mut Replay) {
        self.0.observe(sim);
        replay.push(&self.0.samples);
        replay.note_crossings(&self.0.events);
        if let Some(detector) = replay.detector.get_mut() {
            detector.observe(&replay.header, self.0.samples.clone(), Some(sim));
        }
        if sim.is_over() {
            replay.completeness = Completeness::Whole;
        }
    }
}
