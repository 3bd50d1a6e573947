//! Pictures of a replay, which need no display.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};

use super::shot::{Shot, Size, seconds};
use crate::cli::{UsageError, film};
use crate::files;
use crate::replay::Replay;
use crate::view::race::Player;
use crate::view::{Canvas, Scene, sheet};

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
    #[arg(long, value_name = "OUT")]
    gif: Option<PathBuf>,
    /// Plot the cars' best laps against distance: speed, and time gained or lost
    #[arg(long, value_name = "OUT")]
    laps_png: Option<PathBuf>,
    /// Where --gif ends [default: after 20 seconds of playing]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "gif")]
    to: Option<f64>,
}

impl Pictures {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.png, &self.gif, &self.laps_png].into_iter().flatten()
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
        if let Some(path) = &self.laps_png {
            write_laps(&replay, shot.entries(&replay)?, canvas(Size(1400, 900)), path)?;
        }
        if let Some(path) = &self.png {
            let (end, mut canvas) = (replay.duration(), canvas(Size::WINDOW));
            let mut player = player(replay, end)?;
            player.draw(&mut canvas);
            files::write_atomically(path, &canvas.png())?;
            replay = player.replay;
        }
        if let Some(path) = &self.gif {
            write_gif(player(replay, 0.0)?, self.to, canvas(Size(800, 450)), path)?;
        }
        Ok(())
    }
}

/// With no `entries`, every car's lap is drawn and the quickest is the reference. Otherwise the
/// first entry's is.
fn write_laps(
    replay: &Replay,
    entries: Vec<usize>,
    mut canvas: Canvas,
    path: &Path,
) -> anyhow::Result<()> {
    let best = |entry| replay.best_lap(entry, f64::INFINITY);
    let mut laps: Vec<_> = (0..replay.cars()).filter_map(best).collect();
    laps.sort_by(|a, b| a.seconds().total_cmp(&b.seconds()));
    if let Some(&lapless) = entries.iter().find(|&&entry| best(entry).is_none()) {
        bail!("{} completed no lap", replay.header().labels()[lapless]);
    } else if !entries.is_empty() {
        laps = entries.into_iter().filter_map(best).collect();
    }
    ensure!(!laps.is_empty(), "no car completed a lap, so there are no laps to compare");
    sheet::draw_laps(replay, &laps, &mut canvas);
    Ok(files::write_atomically(path, &canvas.png())?)
}

fn write_gif(
    mut player: Player,
    to: Option<f64>,
    canvas: Canvas,
    path: &Path,
) -> anyhow::Result<()> {
    let (from, speed) = (player.playback.time, player.playback.speed);
    if to.is_some_and(|to| to <= from) {
        bail!(UsageError("--to must be later than --from".into()));
    }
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
