//! The kit for drivers in Python. `_native.pyi` documents each name.

pub mod answer;
pub mod car;
pub mod line;
pub mod pilot;
