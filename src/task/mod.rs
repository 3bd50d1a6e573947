//! The control problems, each behind one of [`learn`](crate::learn)'s traits.

pub mod racecraft;
pub mod racer;
pub mod thesis;
pub mod tracking;
