//! A racing simulator that follows the Robot Auto Racing Simulator (RARS) tick for tick.

pub mod cli;
pub mod cockpit;
pub mod diff;
mod digest;
pub mod driver;
pub mod files;
pub mod learn;
pub mod line;
pub mod meeting;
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
