//! Searching for parameters.

mod commands;
mod search;
mod strategy;
