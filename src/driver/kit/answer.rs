//! A pilot's answer, and how its command reaches the wheel.

use std::sync::Arc;

use glam::DVec2;

use super::RacingLine;
use crate::driver::learned::OFF_ROAD_LIMIT;
use crate::driver::racecraft::controller::within_reach;
use crate::driver::{DebugData, Tyres};
use crate::sim::{self, Car, Controls, PitOrder, Surface};

/// How a pilot wants the car to move on one tick.
#[derive(Clone, Copy, Debug)]
pub enum Command {
    /// What the tyres are to give, drag aside: x along the velocity, y to its left.
    Acceleration(DVec2),
    /// The wheel's alpha (x) and vc (y).
    Wheel(DVec2),
}

/// A pilot's answer for one tick.
#[derive(Clone)]
pub struct Answer {
    /// How the car is to move.
    pub command: Command,
    /// Pounds of starting fuel, in place of the crew's choice.
    pub fuel: Option<f64>,
    /// A stop, in place of the crew's order.
    pub pit: Option<PitOrder>,
    /// What the pilot was thinking.
    pub debug: DebugData,
    /// The line that the command follows. The first answer's is shown as the driver's line.
    pub(super) line: Option<Arc<RacingLine>>,
    /// The controls of the built-in driver that gave the answer. Such a driver needs no assists.
    pub(super) built_in: Option<Controls>,
}

impl From<Command> for Answer {
    fn from(command: Command) -> Self {
        let (fuel, pit, debug, line, built_in) = Default::default();
        Self { command, fuel, pit, debug, line, built_in }
    }
}

/// Turns commands into controls. A rollout works with a copy, and so does as the car will.
#[derive(Clone)]
pub(super) struct CommandServo {
    tyres: Tyres,
    recovers: bool,
    is_lost: bool,
}

impl CommandServo {
    pub fn new(surface: Surface, recovers: bool) -> Self {
        Self { tyres: Tyres::new(surface), recovers, is_lost: false }
    }

    /// The controls that obey `command`, unless the car has to be led back to the road.
    #[inline(always)]
    pub fn controls(&mut self, car: &Car, command: Command) -> Controls {
        self.is_lost |= car.road.clearance() < -OFF_ROAD_LIMIT || car.road.backward;
        if self.recovers
            && self.is_lost
            && let Some(controls) = sim::recover(car)
        {
            return controls;
        }
        self.is_lost = false;
        self.obey(car, command)
    }

    #[inline(always)]
    pub fn obey(&mut self, car: &Car, command: Command) -> Controls {
        match command {
            Command::Acceleration(wanted) => within_reach(car, self.tyres.controls(car, wanted)),
            Command::Wheel(wheel) => Controls::new(wheel.x, wheel.y),
        }
    }
}
