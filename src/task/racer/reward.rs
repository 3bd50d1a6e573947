//! What a racer is paid for: progress, less what it costs to be near a wall or away from the line.
//!
//! Progress is counted in seconds: those that the planned line would take, or else feet of centre
//! line at a usual speed. A car that keeps up earns 0.

use glam::{DVec2, Vec4Swizzles};
use serde::{Deserialize, Serialize};

use crate::cockpit::{Dual, Observation, RoadPose};
use crate::learn::parameters;

/// This many feet into a cushion, its cost stops growing faster than the depth.
const CUSHION_KNEE: f32 = 8.0;

/// The distance from the line at which the cost of straying levels off. A car that is further away
/// rejoins the line where that is quickest.
const STRAYING_REACH: f32 = 8.0;

parameters! {
    /// The size of the reward, and of the cushions: the strips along the walls that cost time.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct RacerReward {
        /// The value of being a second ahead.
        ///
        /// This scale gives the network's slopes a size that is easy to learn.
        second: f64 => "V" name("reward_scale") range(0.0..=1000.0),
        /// How far a cushion reaches from each wall; more is safer and slower.
        cushion_ft: f32 => "FT" name("cushion") alias("cushion-ft") range(0.0..=100.0),
        /// Seconds lost each second for each square foot of depth in a cushion.
        stiffness: f32 => "K" range(0.0..=10.0),
        /// The same for the distance from the planned line.
        straying: f32 => "K" range(0.0..=10.0),
        /// Seconds lost by hitting a wall, when values alone are learned.
        crash_s: f64 => "S" name("crash") range(0.0..=1000.0),
    }
}

impl Default for RacerReward {
    fn default() -> Self {
        Self { second: 10.0, cushion_ft: 12.0, stiffness: 0.01, straying: 0.006, crash_s: 0.0 }
    }
}

impl RacerReward {
    /// The reward, and its gradient with respect to the position when progress is paid for by
    /// the distance made (see `costates`).
    pub(super) fn at(
        &self,
        speed: f64,
        place: &RoadPose,
        observation: &Observation,
        s_gamma: f64,
    ) -> (f64, DVec2) {
        let stray = observation.line_offset.squashed(STRAYING_REACH);
        let loss = stray * stray * (STRAYING_REACH * STRAYING_REACH * self.straying)
            + self.cushion(place.to_left)
            + self.cushion(place.to_right);
        let reward = speed * observation.pace.x - 1.0 - f64::from(loss.value);
        let slope = s_gamma * observation.pace - loss.slope.xy().as_dvec2();
        (self.second / s_gamma * reward, self.second / s_gamma * slope)
    }

    fn cushion(&self, clearance: Dual) -> Dual {
        let depth = Dual::from(self.cushion_ft) - clearance;
        if depth.value <= 0.0 {
            return Dual::default();
        }
        depth * depth.squashed(CUSHION_KNEE) * (CUSHION_KNEE * self.stiffness)
    }
}
