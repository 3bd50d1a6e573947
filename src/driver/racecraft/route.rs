//! The corridor in which manoeuvres are planned, with the tables for pricing them.

use std::f64::consts::TAU;
use std::ops::Deref;

use super::risk::Reciprocals;
use crate::driver::Params;
use crate::line::corridor::Corridor;
pub use crate::line::corridor::{Place, STEP, Station};
use crate::line::{Envelope, Line, Thrust};

/// The stations that a manoeuvre covers. The car is between numbers 1 and 2.
pub const HORIZON: usize = 40;

pub type Stations = [Station; HORIZON];

/// All that the cars of one driver share on a track.
pub struct Route {
    corridor: Corridor,
    pub params: Params,
    pub reciprocals: Reciprocals,
    pub thrust: Thrust,
    /// Deceleration by the air for each (ft/s)², with a full tank.
    pub drag: f64,
    /// The whole turns that the line makes in a lap, left and right together: 1 on an oval.
    pub winding: f64,
}

impl Route {
    pub fn new(line: Line, envelope: &Envelope, params: &Params) -> Self {
        let turning = line.nodes().iter().map(|node| (node.curvature * node.length).abs());
        Self {
            winding: turning.sum::<f64>() / TAU,
            corridor: Corridor::new(line, envelope, params.wall_margin),
            params: params.clone(),
            reciprocals: Reciprocals::new(params),
            thrust: Thrust::new(envelope),
            drag: envelope.drag(1.0),
        }
    }
}

impl Deref for Route {
    type Target = Corridor;

    #[inline(always)]
    fn deref(&self) -> &Corridor {
        &self.corridor
    }
}
