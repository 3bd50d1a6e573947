//! The control problems, each behind one of [`learn`](crate::learn)'s traits.

#![deny(missing_docs)]

pub mod racer;
pub mod thesis;
pub mod tracking;
