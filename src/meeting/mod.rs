//! Running drivers through the simulator.
//!
//! A [`Session`] is one practice, qualifying run or race, and ends in a [`RaceResult`].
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
pub mod compare;
mod regulations;
mod result;
pub mod seed;
mod session;
pub mod telemetry;

pub use regulations::{Grid, Length, Regulations, ShouldStop, Unraceable, run_unless};
pub use result::{CarResult, Outcome, RaceResult};
pub use session::Session;
