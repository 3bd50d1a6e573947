//! Racecraft: finding a way through traffic, and back from the grass.
//!
//! A line is cut into a `route` of stations. A `manoeuvre` is an offset from the line at each of the
//! next few. The `search` keeps the best one that it knows and tries variations of it, pricing them
//! in `lanes` by a `rollout` along each one's `trajectory`.
//!
//! A rival's `habit` drives a `rival_model`, whose path is a `forecast`; each `encounter` with one has
//! a `risk`, and a rule for `following`. The `controller` holds the car on the winner, and `rejoin`
//! brings it back from the grass.

pub(super) mod controller;
mod encounter;
pub(super) mod following;
mod forecast;
mod habit;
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
use crate::sim::{Car, Controls, PitPhase, Situation};
use search::Search;

/// One car's racecraft, for one session.
pub struct Racecraft {
    search: Search,
    rejoin: Rejoin,
}

impl Racecraft {
    pub fn new(route: &Route, situation: &Situation) -> Self {
        Self { search: Search::new(route, situation), rejoin: Rejoin::default() }
    }

    /// Learns the habits of some cars, on a tick on which it does not drive.
    pub fn watch(&mut self, route: &Route, situation: &Situation, matters: impl Fn(&Car) -> bool) {
        self.search.watch(route, situation, matters);
    }

    /// Shows the manoeuvre and the forecasts, if they were what it drove by on this tick.
    pub fn debug(&self, situation: &Situation, data: &mut DebugData) {
        self.search.debug(situation, data);
    }

    /// Drives for a tick. A car that `is_homing` has nobody to pass, and makes for its line.
    pub fn controls(
        &mut self,
        route: &Route,
        situation: &Situation,
        is_homing: bool,
        tyres: &mut Tyres,
    ) -> Controls {
        let me = situation.me;
        self.watch(route, situation, |_| true);
        if me.pit.phase != PitPhase::None && me.pit.is_on_lane {
            // The rules are driving.
            return Controls::default();
        }
        self.rejoin.controls(route, situation, tyres).unwrap_or_else(|| {
            let target = self.search.choose(route, situation, is_homing);
            controller::controls(me, &target, tyres, &route.params)
        })
    }
}
