//! Animated GIFs, written a frame at a time.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::Canvas;
use crate::files::{FileError, PendingFile};
use crate::stop::StopToken;

type Pixel = [u8; 4];

/// The palette's first entry leaves a pixel as the last frame had it.
const UNCHANGED: u8 = 0;

/// Draws a looping GIF of `seconds`, or as much as is done before a `stop`. `draw` is given each
/// frame's time, in order, and `on_progress` the share that is done. The caller commits the file.
///
/// A GIF counts time in hundredths of a second, so `frames_per_second` should divide 100, and
/// viewers keep up with at most 50.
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
    let delay = 100 / frames_per_second.clamp(1, 50);
    let (width, height) = (canvas.width() as u16, canvas.height() as u16);
    let mut previous = vec![[0; 4]; canvas.pixels().len()];
    PendingFile::filled(path, |out| {
        let mut gif = Encoder::new(out, width, height, &[]).map_err(io::Error::other)?;
        gif.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
        for number in (0..frames).take_while(|&number| number == 0 || !stop.is_stopped()) {
            draw(number as f64 / rate, &mut canvas);
            let frame = Frame { delay, width, height, ..changes(canvas.pixels(), &previous) };
            gif.write_frame(&frame).map_err(io::Error::other)?;
            previous.copy_from_slice(canvas.pixels());
            on_progress(number as f64 / frames as f64);
        }
        gif.into_inner().map(drop).map_err(io::Error::other)
    })
}

/// A frame that stores only the `pixels` that differ from the `previous` ones.
fn changes(pixels: &[Pixel], previous: &[Pixel]) -> Frame<'static> {
    let pairs = || pixels.iter().zip(previous);
    let changed: Vec<_> = pairs().filter(|(new, old)| new != old).map(|(new, _)| *new).collect();
    let (palette, indices) = quantise(&changed);
    // A run of one colour needs only one look-up.
    let mut last = ([0; 4], UNCHANGED);
    let index = |(new, old): (&Pixel, &Pixel)| {
        if new != old && *new != last.0 {
            last = (*new, indices[new]);
        }
        if new == old { UNCHANGED } else { last.1 }
    };
    Frame {
        dispose: DisposalMethod::Keep,
        transparent: Some(UNCHANGED),
        palette: Some(palette),
        buffer: pairs().map(index).collect(),
        ..Frame::default()
    }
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
