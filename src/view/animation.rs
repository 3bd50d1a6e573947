//! Animated GIFs, written a frame at a time.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::Canvas;
use crate::files::{FileError, PendingFile};
use crate::stop::StopToken;

type Pixel = [u8; 4];

/// The palette's first entry leaves a pixel as the last frame had it.
const UNCHANGED: u8 = 0;

/// Streams canvases of one size into a GIF that loops. A frame stores only what has changed.
pub struct GifWriter<W: Write> {
    encoder: Encoder<W>,
    size: (u16, u16),
    /// The time between frames, in hundredths of a second.
    delay: u16,
    previous: Vec<Pixel>,
}

impl<W: Write> GifWriter<W> {
    /// Starts an animation with frames the size of `canvas`. A GIF counts time in hundredths of a
    /// second, so `frames_per_second` should divide 100, and viewers keep up with at most 50.
    pub fn new(sink: W, canvas: &Canvas, frames_per_second: u16) -> io::Result<Self> {
        let size = (canvas.width() as u16, canvas.height() as u16);
        let mut encoder = Encoder::new(sink, size.0, size.1, &[]).map_err(io::Error::other)?;
        encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
        let previous = vec![[0; 4]; canvas.pixels().len()];
        Ok(Self { encoder, size, delay: 100 / frames_per_second.clamp(1, 50), previous })
    }

    /// Adds a frame, which must have the size of the first.
    pub fn add(&mut self, canvas: &Canvas) -> io::Result<()> {
        assert_eq!(canvas.pixels().len(), self.previous.len(), "frames have one size");
        let pairs = || canvas.pixels().iter().zip(&self.previous);
        let changed: Vec<_> =
            pairs().filter(|(new, old)| new != old).map(|(new, _)| *new).collect();
        let (palette, indices) = quantise(&changed);
        let mut last = ([0; 4], UNCHANGED);
        let index = |(new, old): (&Pixel, &Pixel)| {
            if new != old && *new != last.0 {
                last = (*new, indices[new]);
            }
            if new == old { UNCHANGED } else { last.1 }
        };
        let frame = Frame {
            delay: self.delay,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            width: self.size.0,
            height: self.size.1,
            palette: Some(palette),
            buffer: pairs().map(index).collect(),
            ..Frame::default()
        };
        self.previous.copy_from_slice(canvas.pixels());
        self.encoder.write_frame(&frame).map_err(io::Error::other)
    }

    /// Ends the file, and gives the sink back.
    pub fn finish(self) -> io::Result<W> {
        self.encoder.into_inner().map_err(io::Error::other)
    }
}

/// Draws a GIF of `seconds`, or as much as is done before a `stop`. `draw` is given each frame's
/// time, in order, and `on_progress` the share that is done. The caller commits the file.
pub fn film(
    path: &Path,
    mut canvas: Canvas,
    frames_per_second: u16,
    seconds: f64,
    stop: &StopToken,
    mut on_progress: impl FnMut(f64),
    mut draw: impl FnMut(f64, &mut Canvas),
) -> Result<PendingFile, FileError> {
    let rate = f64::from(frames_per_second);
    let frames = (seconds * rate).round().max(1.0) as u64;
    PendingFile::filled(path, |out| {
        let mut gif = GifWriter::new(out, &canvas, frames_per_second)?;
        for frame in (0..frames).take_while(|&frame| frame == 0 || !stop.is_stopped()) {
            draw(frame as f64 / rate, &mut canvas);
            gif.add(&canvas)?;
            on_progress(frame as f64 / frames as f64);
        }
        gif.finish().map(drop)
    })
}

/// Chooses a palette, and an index into it for each colour. The colour that is worst served, by
/// its error times its count, is added next. So flat areas stay exact, where a quantiser that
/// averages would leave ghosts behind everything that moves.
fn quantise(pixels: &[Pixel]) -> (Vec<u8>, HashMap<Pixel, u8>) {
    let mut counts = BTreeMap::new();
    for run in pixels.chunk_by(|a, b| a == b) {
        *counts.entry(run[0]).or_insert(0) += run.len() as u64;
    }
    let counts: Vec<(Pixel, u64)> = counts.into_iter().collect();
    let mut nearest = vec![(1 << 20, UNCHANGED); counts.len()];
    let mut palette = vec![0; 3];
    for index in 1..=u8::MAX {
        let errors =
            counts.iter().zip(&nearest).map(|((colour, n), (error, _))| (n * error, colour));
        let Some((1.., chosen)) = errors.max() else { break };
        palette.extend(&chosen[..3]);
        for ((colour, _), nearest) in counts.iter().zip(&mut nearest) {
            let error = (0..3).map(|at| u64::from(colour[at].abs_diff(chosen[at])).pow(2)).sum();
            *nearest = (*nearest).min((error, index));
        }
    }
    let indices = counts.iter().zip(nearest).map(|((colour, _), (_, index))| (*colour, index));
    (palette, indices.collect())
}
