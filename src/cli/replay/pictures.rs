//! Pictures of a replay, which need no display.

use std::path::{Path, PathBuf};

use anyhow::bail;

use super::shot::{Shot, Size};
use crate::cli::{UsageError, film};
use crate::files;
use crate::replay::Replay;
use crate::view::race::Player;
use crate::view::{Canvas, Scene};

const GIF_FRAMES_PER_SECOND: u16 = 20;
/// Seconds of viewing: in a GIF with no end given, and at the most.
const DEFAULT_GIF_S: f64 = 20.0;
const MAX_GIF_S: f64 = 1800.0;

#[derive(clap::Args)]
pub struct Pictures {
    /// Draw one moment
    #[arg(long, value_name = "OUT")]
    png: Option<PathBuf>,
    /// Draw an animation
    #[arg(long, value_name = "OUT", group = "span")]
    gif: Option<PathBuf>,
}

impl Pictures {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.png, &self.gif].into_iter().flatten()
    }

    pub fn write(&self, mut replay: Replay, shot: &Shot) -> anyhow::Result<()> {
        let canvas = |usual| {
            let Size(width, height) = shot.size.unwrap_or(usual);
            Canvas::new(width, height)
        };
        let player = |replay, time| {
            shot.player(replay, time).map(|mut player| {
                player.is_interactive = false;
                player
            })
        };
        if let Some(path) = &self.png {
            let (end, mut canvas) = (replay.duration(), canvas(Size::WINDOW));
            let mut player = player(replay, end)?;
            player.draw(&mut canvas);
            files::write_atomically(path, &canvas.png())?;
            replay = player.replay;
        }
        if let Some(path) = &self.gif {
            write_gif(player(replay, 0.0)?, shot.to, canvas(Size(800, 450)), path)?;
        }
        Ok(())
    }
}

fn write_gif(
    mut player: Player,
    to: Option<f64>,
    canvas: Canvas,
    path: &Path,
) -> anyhow::Result<()> {
    let (from, speed) = (player.playback.time, player.playback.speed);
    let viewing_s =
        (to.unwrap_or(from + DEFAULT_GIF_S * speed).min(player.replay.duration()) - from) / speed;
    if viewing_s > MAX_GIF_S {
        bail!(UsageError(
            "a GIF lasts at most 30 minutes; shorten the span or raise --speed".into()
        ));
    }
    Ok(film::save_gif(path, canvas, GIF_FRAMES_PER_SECOND, viewing_s, |_, canvas| {
        player.draw(canvas);
        player.advance(1.0 / f64::from(GIF_FRAMES_PER_SECOND));
    })?)
}
