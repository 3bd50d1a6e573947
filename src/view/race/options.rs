//! How a replay is first shown, in a window, a picture or a page.

use glam::DVec2;

use super::{Framing, Player};
use crate::replay::{Replay, UnknownCar};
use crate::sim::model::TICK;
use crate::text::clock;

/// The part of a replay to show, and the camera to start with.
#[derive(Clone, Debug)]
pub struct ViewOptions {
    /// The first moment, in seconds.
    pub from: Option<f64>,
    /// The last moment of a page or an animation, if the replay goes on so long.
    pub to: Option<f64>,
    /// [Names of cars](Replay::find_cars). The first car is chosen, in place of the leader.
    pub cars: Vec<String>,
    /// Whether the camera follows the chosen car.
    pub follows: bool,
    /// A factor for the camera's usual scale.
    pub zoom: f64,
    /// Seconds of the race for each second of viewing.
    pub speed: f64,
}

/// Options that do not fit a replay.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ViewError {
    #[error("{time_s} s is after the replay's end, at {}", clock(*end_s))]
    AfterEnd { time_s: f64, end_s: f64 },
    #[error("the last moment must be later than the first")]
    EmptySpan,
    #[error(transparent)]
    Car(#[from] UnknownCar),
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self { from: None, to: None, cars: Vec::new(), follows: false, zoom: 1.0, speed: 1.0 }
    }
}

impl ViewOptions {
    /// A player that starts at `from`, or else at `default_time`.
    pub fn player(&self, replay: Replay, default_time: f64) -> Result<Player, ViewError> {
        let (time, chosen) = self.start(&replay, default_time)?;
        let mut player = Player::new(replay, time);
        player.playback.speed = self.speed;
        player.chosen = chosen.unwrap_or(player.chosen);
        player.framing = match self.follows {
            true => Framing::Follow { zoom: self.zoom },
            false => Framing::Track { zoom: self.zoom, offset: DVec2::ZERO },
        };
        Ok(player)
    }

    /// The first moment, and the entry that is chosen.
    pub(crate) fn start(
        &self,
        replay: &Replay,
        default_time: f64,
    ) -> Result<(f64, Option<usize>), ViewError> {
        let (time, end) = (self.from.unwrap_or(default_time), replay.duration());
        if time > end + TICK {
            return Err(ViewError::AfterEnd { time_s: time, end_s: end });
        } else if self.to.is_some_and(|to| to <= self.from.unwrap_or(0.0)) {
            return Err(ViewError::EmptySpan);
        }
        let entries: Result<Vec<_>, _> =
            self.cars.iter().map(|car| replay.find_cars(car)).collect();
        Ok((time.min(end), entries?.concat().first().copied()))
    }
}
