//! How an agent's episode ended.

use serde::{Deserialize, Serialize};

use crate::sim::model::MAX_DAMAGE;
use crate::sim::{Car, Retirement, Status};

/// How an agent's episode stands. `info` has the position in this list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AgentOutcome {
    /// The episode goes on, or was truncated.
    Racing,
    /// The car took the flag.
    Finished,
    /// The car passed the off-road limit.
    OffRoad,
    /// The car has too much damage.
    Wrecked,
    /// The tank is empty.
    OutOfFuel,
    /// The car gained less than 50 ft in 60 s.
    Stalled,
    /// The race ended before the car's last crossing.
    Unfinished,
}

impl AgentOutcome {
    /// For a car whose episode has just ended. A broken car pulls off the road, so its fault comes
    /// before whether it `is_lost`.
    pub(super) fn of(car: &Car, is_lost: bool) -> Self {
        match car.status {
            _ if car.timing.has_finished => Self::Finished,
            _ if car.damage > MAX_DAMAGE => Self::Wrecked,
            _ if car.fuel <= 0.0 => Self::OutOfFuel,
            Status::Retired(Retirement::Stalled) => Self::Stalled,
            _ if is_lost => Self::OffRoad,
            _ => Self::Unfinished,
        }
    }

    /// Whether the car is out, as a retired car is.
    pub fn is_out(self) -> bool {
        !matches!(self, Self::Racing | Self::Finished | Self::Unfinished)
    }
}
