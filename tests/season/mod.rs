//! Meetings, seasons, lap records, `compare` and `classic`.

#[cfg(unix)]
mod changes;
mod classic;
mod compare;
pub mod drivers;
mod folder;
mod growth;
mod intervals;
mod meetings;
mod publishing;
mod records;
mod released;
mod report;
mod rules;
mod sessions;
