//! Watching a race.
//!
//! A [`Player`] is a replay with all that the viewer has chosen: a [`Playback`] for the time, a
//! [`Framing`] for the camera, and a car. A player is a [`Scene`](super::Scene), so the window, a
//! picture and a test all drive it with the same calls. [`ViewOptions`] set a player up, and a
//! [`LiveWindow`] feeds one from a running session. Most other files draw one part of a frame, from a
//! `FrameState` and a place in the `ScreenLayout`.

pub(crate) mod board;
pub(crate) mod cars;
pub(crate) mod debug;
mod framing;
mod help;
mod human;
pub(crate) mod incidents;
mod input;
pub(crate) mod instruments;
mod layout;
mod live;
mod options;
mod playback;
mod player;
mod tags;
pub(crate) mod timeline;

pub(crate) use board::GapLabel;
pub use board::{gap, standings};
pub use framing::Framing;
pub use human::{DrivingKey, Human};
pub(crate) use input::HELP;
pub use live::LiveWindow;
pub use options::{ViewError, ViewOptions};
pub use playback::Playback;
pub use player::Player;

use super::{Area, Canvas, Colour, ColourScale, TextStyle, theme};
use crate::replay::{CarState, Replay, Sample};

/// What the parts of a frame are drawn from.
struct FrameState<'a> {
    replay: &'a Replay,
    time: f64,
    /// The cars, by entry.
    cars: Vec<Sample>,
    labels: &'a [String],
    /// The entries that take part, from the leader back.
    order: Vec<usize>,
    chosen: usize,
    /// The scale of the interface: 1 in a window of 1280 × 720.
    unit: f64,
}

impl FrameState<'_> {
    fn text(&self, size: f64, colour: Colour) -> TextStyle {
        TextStyle::new(size * self.unit, colour)
    }

    fn draw_panel(&self, area: Area, canvas: &mut Canvas) {
        canvas.rounded_rectangle(area, 8.0 * self.unit, theme::BACKGROUND);
    }
}

/// The entries that take part, from the leader back. Equal cars keep their entry order.
pub(crate) fn order(cars: &[Sample]) -> Vec<usize> {
    let mut order: Vec<_> =
        (0..cars.len()).filter(|&entry| cars[entry].state != CarState::Absent).collect();
    order.sort_by_key(|&entry| cars[entry].place);
    order
}

/// The colours of the trail and the speedometer, in miles an hour.
pub(crate) fn speed_scale() -> ColourScale {
    ColourScale::speed(20.0, 140.0)
}
