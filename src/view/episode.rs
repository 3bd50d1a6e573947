//! A picture of an environment as it stands.

use super::learning::Diagram;
use super::race::{Framing, Player};
use super::{Canvas, Scene};
use crate::env::{Episode, MechanismEnv};
use crate::task::thesis::System;

/// Follows the first agent of an episode that [keeps its frames](Episode::keep_frames).
pub fn draw_race(episode: &mut Episode, canvas: &mut Canvas) {
    episode.lend_frames(|replay| {
        let now = replay.duration();
        let mut player = Player::new(replay, now);
        (player.framing, player.chosen, player.is_interactive) = (Framing::FOLLOW, 0, false);
        player.draw(canvas);
        player.replay
    });
}

/// Draws a mechanism that has been reset.
pub fn draw_mechanism(system: System, environment: &MechanismEnv, canvas: &mut Canvas) {
    let diagram = Diagram::new(system, environment.state(), canvas.area());
    diagram.draw_scenery(canvas);
    diagram.draw_body(environment.state(), environment.control(), canvas);
}
