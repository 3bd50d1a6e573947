//! What `--png`, `--gif` and `--watch` do, given something to draw.

use anyhow::Context;

use super::Args;
use crate::cli::{film, interrupt};
use crate::files;
use crate::view::{Canvas, Scene, Window};

const GIF_FRAMES_PER_SECOND: u16 = 25;
const WINDOW_SIZE: (u32, u32) = (1100, 640);

/// Each of these does nothing unless its flag was given.
impl Args {
    pub(super) fn save_png(&self, draw: impl FnOnce() -> Canvas) -> anyhow::Result<()> {
        let Some(path) = &self.png else { return Ok(()) };
        Ok(files::write_atomically(path, &draw().png())?)
    }

    /// Films `seconds`. `draw` is given each frame's time, in order.
    pub(super) fn save_gif(
        &self,
        (width, height): (u32, u32),
        seconds: f64,
        draw: impl FnMut(f64, &mut Canvas),
    ) -> anyhow::Result<()> {
        let Some(path) = &self.gif else { return Ok(()) };
        interrupt::catch()?;
        Ok(film::save_gif(path, Canvas::new(width, height), GIF_FRAMES_PER_SECOND, seconds, draw)?)
    }

    /// Shows a scene until its window is closed.
    pub(super) fn show<S: Scene>(&self, scene: impl FnOnce() -> S) -> anyhow::Result<()> {
        if !self.watch {
            return Ok(());
        }
        let title = format!("chicane: {}", self.file.display());
        let window = Window::open(&title, WINDOW_SIZE.0, WINDOW_SIZE.1);
        let mut window = window.context("cannot --watch (--png and --gif need no display)")?;
        let mut scene = scene();
        while window.show(&mut scene)? && !interrupt::requested() {}
        Ok(())
    }
}
