//! Entries and leagues.

#[cfg(unix)]
mod changes;
mod commands;
mod entries;
mod ratings;
mod simulated;
mod site;
