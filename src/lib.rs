//! A racing simulator that follows the Robot Auto Racing Simulator (RARS) tick for tick.

pub mod cli;
pub mod files;
pub mod learn;
pub mod task;
pub mod text;
pub mod view;
