//! Entries and leagues.

mod commands;
mod entries;
mod ratings;
mod simulated;
