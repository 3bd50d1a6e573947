//! The kit: the champion's parts, for a driver that is written outside the library, as in Python.
//!
//! A [`Pilot`] is told of each [`KitSession`], is shown a [`CarView`] on each tick, and gives an
//! [`Answer`]. A [`KitEntrant`] makes a driver of it, with a crew, recovery from the grass and the
//! tyre inverse. A [`Circuit`] plans the [`RacingLine`]s that it may follow, and a [`Rollout`]
//! looks ahead.

mod adapter;
mod answer;
mod circuit;
mod racing_line;
mod rollout;
mod view;

use std::ops::RangeInclusive;

pub use adapter::{Assists, BuiltInPilot, KitEntrant, Pilot};
pub use answer::{Answer, Command};
pub use circuit::{Circuit, LineMethod};
pub use racing_line::RacingLine;
pub use rollout::Rollout;
pub use view::{CarView, KitSession};

/// What is wrong with a request for one of the kit's parts.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct KitError(String);

fn within(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, KitError> {
    let (least, most) = (range.start(), range.end());
    let refusal = || KitError(format!("{name} must be from {least} to {most}, not {value}"));
    range.contains(&value).then_some(value).ok_or_else(refusal)
}
