//! Racecraft: finding a way through traffic, and back from the grass.
//!
//! A line is cut into a `route` of stations. A `manoeuvre` is an offset from the line at each of the
//! next stations. The `search` keeps the best manoeuvre and tries variations. It prices them in
//! vector `lanes`, by a `rollout` along each `trajectory`.
//!
//! A rival's `history` feeds a `rival_model`, whose path is a `forecast`. Each `encounter` with a
//! rival has a `risk`, and a rule for `following`. The `controller` holds the car on the best
//! manoeuvre, and `rejoin` brings the car back from the grass.
//!
//! The `stakes` say how much risk a pass is worth, the `guard` keeps a way out open whatever has
//! been chosen, and `coasting` saves fuel.

pub(super) mod coasting;
pub(super) mod controller;
mod encounter;
pub(super) mod following;
mod forecast;
mod forecaster;
pub(super) mod guard;
mod history;
mod lanes;
mod manoeuvre;
mod rejoin;
mod risk;
mod rival_model;
mod rollout;
mod route;
mod search;
pub(super) mod stakes;
mod trajectory;

pub use forecaster::Forecaster;
pub use rejoin::Rejoin;
pub use route::Route;
pub use search::TrafficPlanner;
