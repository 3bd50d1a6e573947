//! What a [season](super::season) and a [league](super::league) share.
//!
//! Each hands its races to one runner, keeps the results in a [`Store`], and has one audit find out
//! whether today's drivers would still drive the stored races.

pub(super) mod archive;
pub(super) mod audit;
pub mod calendar;
mod error;
mod options;
pub mod public;
mod race_file;
pub(super) mod runner;
mod shard;
mod store;

pub use archive::{FRONT_PAGE, PAGES};
pub use calendar::Calendar;
pub use error::{DriverChange, SeriesError};
pub(super) use options::changed_settings;
pub use options::{RunOptions, SeriesEvent, SeriesOptions};
pub(super) use race_file::RaceLabel;
pub use runner::SessionInfo;
pub use shard::Shard;
pub use store::{FinishedRace, Revision, Spool, Store};
