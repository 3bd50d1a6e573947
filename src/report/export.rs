//! The files that are made from a replay.

use std::error::Error;
use std::path::{Path, PathBuf};

use super::page::{self, PageError};
use crate::files::{self, FileError, PendingFile};
use crate::meeting::telemetry::Telemetry;
use crate::replay::{LapAnalysis, Movie, Replay, Rerun};
use crate::session::Observer;
use crate::stop::StopToken;
use crate::view::race::{Player, ViewError, ViewOptions};
use crate::view::{Canvas, Scene, film, sheet};

const GIF_FRAMES_PER_SECOND: u16 = 20;
/// Seconds of viewing in a GIF that is given no end.
const DEFAULT_GIF_S: f64 = 20.0;
const MAX_GIF_S: f64 = 1800.0;

/// Where to write each kind of file, if it is wanted.
#[derive(Clone, Debug, Default)]
pub struct Exports {
    /// A RARS movie.
    pub movie: Option<PathBuf>,
    /// A page that plays the race.
    pub html: Option<PathBuf>,
    /// Each car's state and controls on each tick.
    pub telemetry: Option<PathBuf>,
    /// A picture of one moment, by default the last.
    pub png: Option<PathBuf>,
    /// An animation.
    pub gif: Option<PathBuf>,
    /// A picture of the laps compared.
    pub laps_png: Option<PathBuf>,
    /// A page of the laps compared.
    pub laps_html: Option<PathBuf>,
    /// The width and height of every picture, in place of its usual ones.
    pub size: Option<(u32, u32)>,
}

/// Why a file was not made.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ExportError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    View(#[from] ViewError),
    #[error(transparent)]
    Page(PageError),
    #[error("the replay gives no telemetry: {0}")]
    Telemetry(Box<dyn Error + Send + Sync>),
    #[error("a GIF lasts at most {} minutes", MAX_GIF_S / 60.0)]
    GifTooLong,
}

impl Exports {
    /// Writes the files. `on_progress` is told the share of a long one that is done. The telemetry
    /// and the GIF, which a `stop` can cut short, are handed to `keep` to be committed.
    pub fn write(
        &self,
        mut replay: Replay,
        laps: Option<&LapAnalysis>,
        view: &ViewOptions,
        stop: &StopToken,
        on_progress: impl Fn(f64),
        keep: impl Fn(PendingFile) -> Result<(), FileError>,
    ) -> Result<(), ExportError> {
        let canvas = |usual| {
            let (width, height) = self.size.unwrap_or(usual);
            Canvas::new(width, height)
        };
        let player_at = |time, replay| {
            view.player(replay, time).map(|mut player| {
                player.is_interactive = false;
                player
            })
        };
        if let Some(name) = &self.movie {
            Movie::from_replay(&replay).save(name)?;
        }
        if let Some(path) = &self.html {
            match page::race(&replay, view, page::MAX_BYTES, stop, &on_progress) {
                Ok(html) => files::write_atomically(path, html.as_bytes())?,
                Err(PageError::Stopped) => {}
                Err(PageError::View(error)) => return Err(error.into()),
                Err(error) => return Err(ExportError::Page(error)),
            }
        }
        if let Some(path) = &self.telemetry {
            keep(telemetry(&replay, path, stop, &on_progress).map_err(ExportError::Telemetry)?)?;
        }
        if let Some(path) = &self.png {
            let (mut player, mut canvas) =
                (player_at(replay.duration(), replay)?, canvas(Player::SIZE));
            player.draw(&mut canvas);
            canvas.save_png(path)?;
            replay = player.replay;
        }
        if let Some(path) = &self.gif {
            let mut player = player_at(0.0, replay)?;
            let from = player.playback.time;
            let to = view.to.unwrap_or(from + DEFAULT_GIF_S * view.speed);
            let seconds = (to.min(player.replay.duration()) - from) / view.speed;
            if seconds > MAX_GIF_S {
                return Err(ExportError::GifTooLong);
            }
            let draw = |_, canvas: &mut Canvas| {
                player.draw(canvas);
                player.advance(1.0 / f64::from(GIF_FRAMES_PER_SECOND));
            };
            let canvas = canvas((800, 450));
            keep(film(path, canvas, GIF_FRAMES_PER_SECOND, seconds, stop, on_progress, draw)?)?;
        }
        if let (Some(path), Some(laps)) = (&self.laps_png, laps) {
            let mut canvas = canvas((1400, (150 * sheet::lap_charts(laps).len() as u32).max(900)));
            sheet::draw_laps(laps, &mut canvas);
            canvas.save_png(path)?;
        }
        if let (Some(path), Some(laps)) = (&self.laps_html, laps) {
            files::write_atomically(path, page::laps(laps).as_bytes())?;
        }
        Ok(())
    }
}

/// Runs the race again, to write the telemetry that the race itself would have written.
fn telemetry(
    replay: &Replay,
    path: &Path,
    stop: &StopToken,
    on_progress: impl Fn(f64),
) -> Result<PendingFile, Box<dyn Error + Send + Sync>> {
    let mut rerun = Rerun::new(replay)?;
    let mut telemetry = Telemetry::create(path, &replay.header().names, replay.has_debug())?;
    for tick in (0..replay.ticks()).take_while(|_| !stop.is_stopped()) {
        for entry in 0..replay.cars() {
            replay.debug(tick, entry).inspect(|data| telemetry.on_debug(tick, entry, data));
        }
        rerun.step(|sim| telemetry.before_move(sim))?;
        _ = telemetry.after_tick(rerun.sim())?;
        on_progress(tick as f64 / replay.ticks() as f64);
    }
    Ok(telemetry.close()?)
}
