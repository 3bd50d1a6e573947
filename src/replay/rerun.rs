//! A replay's session run again, for what the frames do not hold.

use super::Replay;
use super::format::Block;
use super::packing::{self, Request};
use super::sampler::{CarEvent, CarEventKind};
use crate::sim::{Controls, Simulator};

/// Feet. Positions are stored to 1/64 ft.
const TOLERANCE: f64 = 0.02;

/// Drives the simulator with a replay's controls, a tick at a time.
pub struct Rerun<'a> {
    replay: &'a Replay,
    sim: Simulator,
    blocks: std::slice::Iter<'a, Block>,
    /// The current block's first frame, its requests frame by frame, and its events.
    block: (u64, Vec<Request>, &'a [CarEvent]),
}

/// Why a replay's session cannot be run again.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RerunError {
    /// The replay is a movie, or was never in a file.
    #[error("it holds no controls, so the race cannot be run again")]
    NoControls,
    /// The cars do not do what was recorded, from this tick on.
    #[error("from tick {0} on, its controls do not give the race that it shows")]
    Differs(u64),
}

impl<'a> Rerun<'a> {
    /// Puts the cars on the grid.
    pub fn new(replay: &'a Replay) -> Result<Self, RerunError> {
        if replay.blocks.iter().all(|block| block.requests.is_empty()) {
            return Err(RerunError::NoControls);
        }
        let sim = replay.header.on_grid(replay.header.rules).or(Err(RerunError::Differs(0)))?;
        Ok(Self { replay, sim, blocks: replay.blocks.iter(), block: (0, Vec::new(), &[]) })
    }

    /// The simulator, after the ticks so far.
    pub fn sim(&self) -> &Simulator {
        &self.sim
    }

    /// Runs one of the replay's ticks. `before_move` sees the cars once they have their controls.
    pub fn step(&mut self, before_move: impl FnOnce(&Simulator)) -> Result<(), RerunError> {
        let (frame, cars) = (self.sim.tick() + 1, self.replay.cars());
        let differs = || RerunError::Differs(frame - 1);
        while frame >= self.block.0 + (self.block.1.len() / cars) as u64 {
            let block = self.blocks.next().ok_or_else(differs)?;
            let requests = packing::unpack_requests(&block.requests, block.frames, cars);
            self.block = (block.first_frame, requests.ok_or_else(differs)?, &block.events);
        }
        let (first_frame, requests, events) = &self.block;
        let events: Vec<_> = events.iter().copied().filter(|event| event.frame == frame).collect();
        let requests = &requests[(frame - first_frame) as usize * cars..][..cars];
        apply_controls(&mut self.sim, requests, &events);
        before_move(&self.sim);
        self.sim.advance();
        let is_as_recorded = self.sim.order().iter().all(|&entry| {
            let (car, sample) = (&self.sim.cars()[entry], self.replay.sample(frame, entry));
            car.position.abs_diff_eq(sample.position, TOLERANCE) && car.damage == sample.damage
        });
        is_as_recorded.then_some(()).ok_or_else(differs)
    }
}

/// The first half of a tick, as it was recorded.
pub(super) fn apply_controls(sim: &mut Simulator, requests: &[Request], events: &[CarEvent]) {
    sim.observe();
    for (entry, &[alpha, vc]) in requests.iter().enumerate() {
        let mut controls = Controls::new(alpha, vc);
        for event in events.iter().filter(|event| event.entry == entry) {
            match event.kind {
                CarEventKind::StartingFuel(fuel) => controls.fuel = fuel,
                CarEventKind::PitOrder(order) => controls.pit = Some(order),
                CarEventKind::BadControls => controls.alpha = f64::NAN,
                CarEventKind::DriverFailed => sim.withdraw(entry),
                CarEventKind::Crossing { .. } => {}
            }
        }
        sim.control(entry, controls);
    }
}
