//! A racing simulator that follows the Robot Auto Racing Simulator (RARS) tick for tick, with a
//! harness for competitions and an engine that learns to drive.
//!
//! Start at [`driver`] to write a driver, at [`meeting`] to race it, and at [`learn`] to train one.
//!
//! The cargo features are all on by default: `cli` is the `chicane` program, `window` shows races
//! on the screen, and `external` runs C++ robots and other programs as drivers.

#![deny(missing_docs)]

mod band;
pub mod classic;
#[cfg(feature = "cli")]
pub mod cli;
pub mod cockpit;
mod delimited;
pub mod diff;
mod digest;
pub mod driver;
pub mod entry;
pub mod env;
pub mod external;
pub mod files;
pub mod learn;
pub mod line;
pub mod meeting;
pub mod one_or_many;
pub mod outputs;
pub mod replay;
pub mod report;
pub mod session;
pub mod sim;
mod simd;
pub mod stop;
pub mod task;
pub mod text;
pub mod track;
pub mod view;
