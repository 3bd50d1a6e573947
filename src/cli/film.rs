//! Filming an animated GIF, with progress and Ctrl-C.

use std::path::Path;

use super::{interrupt, output};
use crate::files::{FileError, PendingFile};
use crate::view::{Canvas, GifWriter};

/// Films `seconds`. `draw` is given each frame's time, in order.
pub fn save_gif(
    path: &Path,
    mut canvas: Canvas,
    frames_per_second: u16,
    seconds: f64,
    mut draw: impl FnMut(f64, &mut Canvas),
) -> Result<(), FileError> {
    let rate = f64::from(frames_per_second);
    let frames = (seconds * rate).round().max(1.0) as u64;
    output::keep(PendingFile::filled(path, |out| {
        let mut gif = GifWriter::new(out, &canvas, frames_per_second)?;
        for frame in output::progress(frames, "frames").wrap_iter(0..frames) {
            draw(frame as f64 / rate, &mut canvas);
            gif.add(&canvas)?;
            if interrupt::requested() {
                break;
            }
        }
        gif.finish().map(drop)
    })?)
}
