//! The control problems, each behind one of [`learn`](crate::learn)'s traits, and the jobs that
//! train and evaluate them.
//!
//! A [`TaskKind`] names a task. [`job::train`] writes trained files, and [`eval::evaluate`] scores
//! them.

mod error;
pub mod eval;
pub mod job;
mod kind;
mod notice;
pub mod racecraft;
pub mod racer;
pub mod thesis;
pub mod tracking;

pub use error::TaskError;
pub use kind::TaskKind;
pub use notice::TaskNotice;
