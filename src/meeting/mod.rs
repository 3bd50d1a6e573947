//! Running drivers through the simulator.
//!
//! A [`Session`] is one practice, qualifying run or race, and ends in a [`RaceResult`]. A [`Race`]
//! plans and runs one from its entrants. A meeting holds the sessions of a [`Programme`] at one track,
//! under its [`Regulations`].
//! A [`season`] strings meetings together, a [`league`] rates more entries than fit a grid,
//! [`compare`] weighs one driver against another,
//! [`mod@bench`] times one alone, and [`score`] gives one its standard score.
//!
//! ```
//! use chicane::driver::{Driver, Novice};
//! use chicane::meeting::Session;
//! use chicane::sim::Settings;
//!
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! let mut drivers: [Box<dyn Driver>; 1] = [Box::new(Novice::default())];
//! let mut session = Session::new(track.into(), Settings::race(1, 2), &mut drivers)?;
//! session.run();
//! assert_eq!(session.result(&["novice"], 0).cars[0].laps, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
pub mod bench;
pub mod check;
pub mod compare;
mod edits;
pub mod league;
mod planned_line;
mod programme;
mod provenance;
mod qualifying;
mod race;
mod race_job;
pub mod records;
pub mod score;
mod scoring;
pub mod season;
pub mod series;
mod start;
pub mod telemetry;
pub mod tune;

pub use planned_line::{PlannedLineError, planned_line};
pub use programme::Programme;
pub use provenance::Provenance;
pub use qualifying::{Cut, Qualifier, Qualifying, QualifyingMode, QualifyingRules};
pub use race::Race;
pub use race_job::{RaceError, RaceJob, RaceReport};
pub use scoring::Scoring;
pub use start::StartRefusal;

pub use crate::session::{
    CarResult, Grid, Length, Outcome, RaceResult, Regulations, Session, Unraceable, seed,
};
