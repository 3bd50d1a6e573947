//! The colours that all pictures share.

use super::Colour;

/// The background of every picture.
pub const BACKGROUND: Colour = Colour::hex(0x11151c);
/// The background of a panel or a chart.
pub const PANEL: Colour = Colour::hex(0x1a202a);
/// Rules and grid lines.
pub const GRID: Colour = Colour::hex(0x2b3340);
/// Ordinary text.
pub const TEXT: Colour = Colour::hex(0xf1f4f8);
/// Captions and other minor text.
pub const DIM_TEXT: Colour = Colour::hex(0x9aa6b6);
/// What should catch the eye.
pub const ACCENT: Colour = Colour::hex(0xffc83d);
pub(crate) const GOOD: Colour = Colour::hex(0x4fd68a);
pub(crate) const BAD: Colour = Colour::hex(0xff5d5d);

const SERIES: [u32; 16] = [
    0xff5348, 0x3da5ff, 0xffd23f, 0x3ddc84, 0xc77dff, 0xff9430, 0x35e0e0, 0xff7ac2, 0xf4f4f4,
    0xb4e33d, 0x7480ff, 0xc9925e, 0x1fa596, 0xd6339a, 0xaed4ff, 0xffc9b0,
];

/// One of 16 colours that are easy to tell apart on a dark background, then of three shades of them.
pub fn series(index: usize) -> Colour {
    let shades = [(TEXT, 0.0), (BACKGROUND, 0.42), (TEXT, 0.55), (DIM_TEXT, 0.55)];
    let (tint, share) = shades[index / SERIES.len() % shades.len()];
    Colour::hex(SERIES[index % SERIES.len()]).mix(tint, share)
}
