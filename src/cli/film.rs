//! Filming an animated GIF, with progress and Ctrl-C.

use std::path::Path;

use super::{interrupt, output};
use crate::files::FileError;
use crate::view::{Canvas, film};

/// Films `seconds`. `draw` is given each frame's time, in order.
pub fn save_gif(
    path: &Path,
    canvas: Canvas,
    frames_per_second: u16,
    seconds: f64,
    draw: impl FnMut(f64, &mut Canvas),
) -> Result<(), FileError> {
    let (stop, progress) = (interrupt::token(), output::percent_done());
    output::keep(film(path, canvas, frames_per_second, seconds, &stop, progress, draw)?)
}
