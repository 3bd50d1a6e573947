//! Racecraft: finding a way through traffic, and back from the grass.
//!
//! A line is cut into a `route` of stations. A `manoeuvre` is an offset from the line at each of the
//! next stations. The `search` keeps the best manoeuvre and tries variations. It prices them in
//! vector `lanes`, by a `rollout` along each `trajectory`.
//!
//! A rival's `history` feeds a `rival_model`, whose path is a `forecast`. Each `encounter` with a
//! rival has a `risk`, and a rule for `following`. The `controller` holds the car on the best
//! manoeuvre, and `rejoin` brings the car back from the grass.

pub(super) mod controller;
mod encounter;
pub(super) mod following;
mod forecast;
mod history;
mod lanes;
mod manoeuvre;
mod rejoin;
mod risk;
mod rival_model;
mod rollout;
mod route;
mod search;
mod trajectory;

pub use rejoin::Rejoin;
pub use route::Route;

use super::{DebugData, Tyres};
use crate::sim::{Car, Controls, Situation};
use search::ManoeuvreSearch;

/// Drives one car through traffic, for one session.
pub struct TrafficPlanner {
    search: ManoeuvreSearch,
    rejoin: Rejoin,
}

impl TrafficPlanner {
    pub fn new(route: &Route, situation: &Situation) -> Self {
        Self { search: ManoeuvreSearch::new(route, situation), rejoin: Rejoin::default() }
    }

    /// Updates the histories of the cars that `matters` picks, on a tick without driving.
    pub fn observe(
        &mut self,
        route: &Route,
        situation: &Situation,
        matters: impl Fn(&Car) -> bool,
    ) {
        self.search.observe(route, situation, matters);
    }

    /// Shows the manoeuvre and the forecasts, if they were used on this tick.
    pub fn debug(&self, situation: &Situation, data: &mut DebugData) {
        self.search.debug(situation, data);
    }

    /// Drives for a tick. A car that `is_homing` tries no pass, and returns to its line.
    pub fn controls(
        &mut self,
        route: &Route,
        situation: &Situation,
        is_homing: bool,
        tyres: &mut Tyres,
    ) -> Controls {
        self.observe(route, situation, |_| true);
        self.rejoin.controls(route, situation, tyres).unwrap_or_else(|| {
            let target = self.search.choose(route, situation, is_homing);
            controller::controls(situation.me, &target, tyres, &route.params)
        })
    }
}
