//! The life cycle that both kinds of external driver share.

use std::io;
use std::sync::Arc;

use super::log::{Log, Source};
use super::process::Deadline;
use super::{Options, TimeLimits};
use crate::driver::{Conditions, Driver, Entrant, Failure, Plan};
use crate::sim::{Car, Controls, Settings, Situation};
use crate::track::Track;

/// The tick of the message that opens a session, and of its reply.
pub const NEW_SESSION: i64 = -1;

/// The seed of a driver's own random numbers, which differs from car to car.
pub fn own_seed(car: &Car, settings: &Settings) -> u32 {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    settings.traction_seed.unwrap_or(0) ^ (car.entry as u32 + 1).wrapping_mul(GOLDEN_RATIO)
}

/// Something that can be started once for each car.
pub trait Program: Send + Sync {
    fn start(&self, log: Source) -> io::Result<Box<dyn Dialogue>>;
}

/// The talk with one running program. Dropping it ends the program.
pub trait Dialogue: Send {
    /// Tells it the track and the settings, and waits until it is ready.
    fn open_session(&mut self, situation: &Situation, by: Deadline) -> Result<(), Failure>;

    fn ask(&mut self, situation: &Situation, by: Deadline) -> Result<Controls, Failure>;
}

/// A program as an entrant. It plans in its own process, so here it is its own plan.
#[derive(Clone)]
pub struct External {
    name: String,
    fingerprint: String,
    program: Arc<dyn Program>,
    log: Arc<Log>,
    limits: TimeLimits,
}

impl External {
    pub fn entrant(
        name: String,
        fingerprint: String,
        program: impl Program + 'static,
        options: &Options,
    ) -> Arc<dyn Entrant> {
        let log = Arc::new(Log::new(&name, options));
        let (program, limits) = (Arc::new(program), options.limits);
        Arc::new(Self { name, fingerprint, program, log, limits })
    }

    fn start(&self, situation: &Situation) -> Result<Box<dyn Dialogue>, Failure> {
        let heading = format!("{}, entry {}", situation.track.name(), situation.me.entry);
        let started = self.program.start(self.log.source(heading));
        started.map_err(|cause| Failure(format!("the driver could not be started: {cause}")))
    }
}

impl Entrant for External {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn plan(&self, _: &Arc<Track>, _: Conditions) -> Arc<dyn Plan> {
        Arc::new(self.clone())
    }
}

impl Plan for External {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(Seat { entrant: self, dialogue: None })
    }
}

/// One car's place for a program. One that fails is ended, and started afresh in the next session.
struct Seat {
    entrant: Arc<External>,
    dialogue: Option<Box<dyn Dialogue>>,
}

impl Driver for Seat {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let limits = &self.entrant.limits;
        let is_opening = situation.is_starting() || self.dialogue.is_none();
        let mut dialogue =
            self.dialogue.take().map_or_else(|| self.entrant.start(situation), Ok)?;
        if is_opening {
            dialogue.open_session(situation, Deadline::after(limits.start, NEW_SESSION))?;
        }
        let limit = if is_opening { limits.first_tick } else { limits.tick };
        let controls = dialogue.ask(situation, Deadline::after(limit, situation.tick as i64))?;
        self.dialogue = Some(dialogue);
        Ok(controls)
    }
}
