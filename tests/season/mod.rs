//! Meetings, seasons, lap records, `compare` and `classic`.

mod classic;
mod compare;
pub mod drivers;
mod folder;
mod meetings;
mod records;
mod report;
mod rules;
