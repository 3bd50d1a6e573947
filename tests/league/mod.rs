//! Entries and leagues.

mod entries;
